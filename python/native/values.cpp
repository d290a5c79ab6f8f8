#include "bindings.h"

namespace tufa::python {
namespace {

constexpr int deepest_list = 100;

bool is_a(nb::handle value, const char* module, const char* type) {
  return nb::isinstance(value, nb::module_::import_(module).attr(type));
}

int64_t integer_at(nb::handle value, const char* name) { return nb::cast<int64_t>(value.attr(name)); }

int64_t micros_of_day(nb::handle time) {
  return ((integer_at(time, "hour") * 60 + integer_at(time, "minute")) * 60 + integer_at(time, "second")) * 1'000'000 +
         integer_at(time, "microsecond");
}

int32_t days_of(nb::handle date) {
  constexpr int32_t ordinal_of_1970 = 719'163;
  return nb::cast<int32_t>(date.attr("toordinal")()) - ordinal_of_1970;
}

// Takes an int or a Decimal.
Constant decimal_of(nb::handle value) {
  const nb::object number = nb::module_::import_("decimal").attr("Decimal")(value);
  const auto too_wide = [&] { return BadResult({"BAD_LITERAL", "a number must be finite, with at most 38 digits"}); };
  if (!nb::cast<bool>(number.attr("is_finite")()) || std::abs(nb::cast<int64_t>(number.attr("adjusted")())) > 38)
    throw too_wide();
  view::Decimal decimal{0, 0};
  int digits = 0;
  bool is_past_point = false;
  const auto text = nb::cast<std::string>(number.attr("__format__")("f"));
  for (const char c : text) {
    is_past_point |= c == '.';
    if (c == '.' || c == '-') continue;
    digits += digits > 0 || c != '0' || is_past_point ? 1 : 0;
    if (digits > 38) throw too_wide();
    decimal = {decimal.unscaled * 10 + (c - '0'), decimal.scale + (is_past_point ? 1 : 0)};
  }
  if (text.starts_with('-')) decimal.unscaled = -decimal.unscaled;
  return decimal;
}

Constant temporal_of(nb::handle value) {
  constexpr int64_t micros_per_day = 86'400'000'000;
  if (is_a(value, "datetime", "timedelta"))
    return view::Interval{0, nb::cast<int32_t>(value.attr("days")),
                          integer_at(value, "seconds") * 1'000'000 + integer_at(value, "microseconds")};
  if (is_a(value, "datetime", "datetime")) {
    // Its offset goes with it, as in a literal.
    if (is_instant(value)) return nb::cast<std::string>(value.attr("isoformat")(" "));
    return view::Timestamp{days_of(value) * micros_per_day + micros_of_day(value)};
  }
  if (is_a(value, "datetime", "date")) return view::Date{days_of(value)};
  if (is_a(value, "datetime", "time")) {
    if (!value.attr("tzinfo").is_none()) throw BadResult({"BAD_LITERAL", "a time of day cannot have a zone"});
    return view::Time{micros_of_day(value)};
  }
  if (is_a(value, "uuid", "UUID")) return nb::cast<std::string>(nb::str(value));
  throw nb::type_error(("SQL has no value for a " + nb::cast<std::string>(nb::inst_name(value))).c_str());
}

Constant constant_at_depth(nb::handle value, int depth) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (int64_t integer = 0; PyIndex_Check(value.ptr()) != 0)
    return nb::try_cast(nb::int_(value), integer) ? Constant(integer) : decimal_of(nb::int_(value));
  if (nb::isinstance<nb::bytes>(value)) {
    const auto bytes = nb::borrow<nb::bytes>(value);
    const auto* first = static_cast<const std::byte*>(bytes.data());
    return std::vector<std::byte>(first, first + bytes.size());
  }
  if (nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value)) {
    if (depth == deepest_list) throw BadResult({"LIMIT_EXCEEDED", "a list is nested too deeply"});
    std::vector<Constant> items;
    for (const nb::handle item : value) items.push_back(constant_at_depth(item, depth + 1));
    return items;
  }
  return is_a(value, "decimal", "Decimal") ? decimal_of(value) : temporal_of(value);
}

}  // namespace

std::string describe(const nb::python_error& error) {
  const nb::gil_scoped_acquire held;
  std::string text = "an exception";
  try {
    text = nb::type_name(error.type()).c_str();
    text.append(": ").append(nb::str(error.value()).c_str());
  } catch (const nb::python_error&) {
    text += ", which cannot be shown";
  }
  if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
  return text;
}

bool is_instant(nb::handle value) {
  return is_a(value, "datetime", "datetime") && !value.attr("utcoffset")().is_none();
}

Constant constant_of(nb::handle value) { return constant_at_depth(value, 0); }

}  // namespace tufa::python
