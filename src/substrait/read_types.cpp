#include <cstring>

#include "binder/bind.h"
#include "substrait/reader.h"
#include "types/calendar.h"

// Types, and literals of them.
namespace tufa::core::substrait {
namespace {

std::optional<Type> type_without_parameters(uint32_t kind) {
  switch (kind) {
    case pb::kind::boolean: return TypeId::Boolean;
    case pb::kind::i8: return TypeId::TinyInt;
    case pb::kind::i16: return TypeId::SmallInt;
    case pb::kind::i32: return TypeId::Integer;
    case pb::kind::i64: return TypeId::BigInt;
    case pb::kind::fp32: return TypeId::Real;
    case pb::kind::fp64: return TypeId::Double;
    case pb::kind::string: return TypeId::Varchar;
    case pb::kind::binary: return TypeId::Varbinary;
    case pb::kind::date: return TypeId::Date;
    case pb::kind::time: return TypeId::Time;
    case pb::kind::timestamp: return TypeId::Timestamp;
    default: return std::nullopt;
  }
}

Type checked_decimal(int64_t precision, int64_t scale) {
  if (precision < 1 || precision > max_precision || scale < 0 || scale > precision)
    refuse({}, format("the type DECIMAL({},{})", precision, scale));
  return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

void require_in_range(bool holds) {
  if (!holds) fail(Code::BadLiteral, {}, "a literal of the Substrait plan is out of its type's range");
}

// Of a count of units with that many digits after the second.
Int128 as_micros(int64_t count, int64_t digits) {
  constexpr int micro_digits = 6;
  constexpr int most_digits = 12;
  require_in_range(digits >= 0 && digits <= most_digits);
  const auto scale = static_cast<int>(digits);
  if (scale <= micro_digits) return count * power_of_ten(micro_digits - scale);
  if (count % power_of_ten(scale - micro_digits) != 0) refuse({}, "a time that is finer than a microsecond");
  return count / power_of_ten(scale - micro_digits);
}

Value time_value(Int128 micros, Type type) {
  require_in_range(type.is(TypeId::Time) ? micros >= 0 && micros < micros_per_day : is_in_calendar(micros));
  return Value::of(type.is(TypeId::Time) ? Value::Kind::Time : Value::Kind::Timestamp, micros);
}

Interval interval_value(const Fields& months, const Fields& days) {
  const Int128 all_months = Int128{months.number(pb::months::years)} * 12 + months.number(pb::months::months);
  const Int128 micros = as_micros(days.number(pb::days::seconds), 0) + days.number(pb::days::microseconds) +
                        as_micros(days.number(pb::days::subseconds), days.number(pb::days::precision));
  require_in_range(all_months >= INT32_MIN && all_months <= INT32_MAX && micros >= INT64_MIN && micros <= INT64_MAX &&
                   std::in_range<int32_t>(days.number(pb::days::days)));
  return {static_cast<int32_t>(all_months), static_cast<int32_t>(days.number(pb::days::days)),
          static_cast<int64_t>(micros)};
}

std::string hex_of(std::string_view bytes) {
  return join(bytes, "", [](char byte) { return format("{:02x}", static_cast<uint8_t>(byte)); });
}

}  // namespace

std::optional<Type> Reader::read_type(const Fields& type, List<std::string_view>* names) const {
  const uint32_t kind = type.choice();
  if (kind == 0) fail_malformed("a type is missing");
  if (kind == pb::type::user_defined) return std::nullopt;
  const Fields details = type.message(kind);
  if (const std::optional<Type> simple = type_without_parameters(kind)) {
    // Producers use variations for how text is stored, and DataFusion for unsigned integers.
    if (details.number(pb::first) == 0 || simple->is_string() || simple->has_date()) return simple;
    return is_from_datafusion_ && simple->is_integer() ? std::optional<Type>(TypeId::BigInt) : std::nullopt;
  }
  switch (kind) {
    case pb::kind::fixed_char:
    case pb::kind::varchar: {
      Type text = TypeId::Varchar;
      text.length = static_cast<uint32_t>(std::clamp<int64_t>(details.number(pb::first), 0, INT32_MAX));
      return text;
    }
    case pb::kind::fixed_binary: return TypeId::Varbinary;
    case pb::kind::decimal:
      return checked_decimal(details.number(pb::decimal_type::precision), details.number(pb::decimal_type::scale));
    case pb::type::precision_time: return TypeId::Time;
    case pb::type::precision_timestamp: return TypeId::Timestamp;
    case pb::type::timestamp_tz:
    case pb::type::precision_timestamp_tz: return TypeId::TimestampTz;
    case pb::type::uuid: return TypeId::Uuid;
    case pb::kind::interval_year: return Type::interval(false);
    case pb::kind::interval_day:
    case pb::type::interval_compound: return Type::interval(true);
    case pb::type::list: {
      const std::optional<Type> item = read_type(details.message(pb::first), names);
      return item ? std::optional(item->array()) : std::nullopt;
    }
    case pb::type::map: {
      const std::optional<Type> key = read_type(details.message(1), names);
      const std::optional<Type> value = read_type(details.message(2), names);
      return key && value ? std::optional(Type::map(*key, *value)) : std::nullopt;
    }
    case pb::kind::row: break;
    default: return std::nullopt;
  }
  Vec<Field> fields;
  const List<Fields> children = details.messages(pb::first);
  for (const Fields& child : children) {
    const std::string_view name = names != nullptr ? take_name(*names) : unnamed_field(fields.size());
    if (const std::optional<Type> own = read_type(child, names)) fields.push_back({name, *own});
  }
  if (fields.empty() || fields.size() < children.size()) return std::nullopt;
  return names != nullptr ? Type::structure(fields.list()) : Type::row(fields.list());
}

// Each kind of type has its parameters, then a variation, then its nullability.
bool is_required(const Fields& type) {
  const uint32_t kind = type.choice();
  const bool has_two = kind == pb::kind::decimal || kind == pb::type::map;
  const bool has_none = type_without_parameters(kind) || kind == pb::type::timestamp_tz || kind == pb::type::uuid ||
                        kind == pb::kind::interval_year || kind == pb::kind::interval_day ||
                        kind == pb::type::interval_compound;
  return type.message(kind).number(has_two ? 4 : has_none ? 2 : 3) == pb::Required;
}

std::string_view take_name(List<std::string_view>& names) {
  if (names.empty() || names[0].empty()) fail_malformed("a schema lacks the name of a field");
  return std::exchange(names, names.subspan(1))[0];
}

Type Reader::known_type(const Fields& type) const {
  const std::optional<Type> known = read_type(type);
  if (!known) refuse({}, format("a user-defined or unknown type, in field {} of Substrait's Type,", type.choice()));
  return *known;
}

Expression Reader::constant(const Value& value, Type type) {
  Literals& literals = handles_.query().literals;
  return handles_.wrap(make_constant(type, literals.constant(value), literals));
}

Expression Reader::cast(const Expression& value, Type to) {
  const Type from = type_of(value);
  // A struct's fields have no names in a type within a plan, and go by their places.
  const bool has_fields = to.contains([](Type each) { return each.is(TypeId::Row); });
  if (from == to || (has_fields && from.contains([](Type each) { return each.is_struct(); }))) return value;
  return builder_.cast(value, to_string(to));
}

Expression Reader::read_literal(const Fields& literal) {
  const uint32_t kind = literal.choice({pb::literal::nullable, pb::literal::type_variation});
  const auto instant = [&](Type type) {
    const Fields parts = literal.message(kind);
    return constant(time_value(as_micros(parts.number(pb::instant::value), parts.number(pb::instant::precision)), type),
                    type);
  };
  const auto interval = [&](const Fields& months, const Fields& days) {
    const Interval value = interval_value(months, days);
    return constant(Value::of_interval(value), Type::interval(value.micros != 0));
  };
  const bool is_varied = literal.number(pb::literal::type_variation) != 0;
  switch (kind) {
    case pb::kind::boolean: return builder_.literal(literal.number(kind) != 0);
    case pb::kind::i8:
    case pb::kind::i16:
    case pb::kind::i32:
    case pb::kind::i64: {
      const Type type = is_varied ? TypeId::BigInt : type_without_parameters(kind).value_or(Type());
      const int64_t number = literal.number(kind);
      const Int128 limit = Int128{1} << (type.bits() - 1);
      require_in_range(number >= (is_varied ? 0 : -limit) && number < limit);
      return constant(Value::of_integer(number), type);
    }
    case pb::kind::fp32: return cast(builder_.literal(literal.real(kind)), TypeId::Real);
    case pb::kind::fp64: return cast(builder_.literal(literal.real(kind)), TypeId::Double);
    case pb::kind::string:
    case pb::kind::fixed_char: return builder_.literal(std::string(literal.text(kind)));
    case pb::kind::varchar: return builder_.literal(std::string(literal.message(kind).text(pb::first)));
    case pb::kind::binary:
    case pb::kind::fixed_binary: return constant(Value::of_text(keep(hex_of(literal.bytes(kind)))), TypeId::Varbinary);
    case pb::literal::uuid: return builder_.literal(hex_of(literal.bytes(kind)), "UUID");
    case pb::kind::date:
      require_in_range(is_in_calendar(Int128{literal.number(kind)} * micros_per_day));
      return constant(Value::of(Value::Kind::Date, literal.number(kind)), TypeId::Date);
    case pb::kind::time:
    case pb::kind::timestamp:
    case pb::literal::timestamp_tz: {
      if (is_varied) refuse({}, "a literal of a variation of Substrait's timestamp");
      const Type type = type_without_parameters(kind).value_or(TypeId::TimestampTz);
      return constant(time_value(literal.number(kind), type), type);
    }
    case pb::literal::precision_time: return instant(TypeId::Time);
    case pb::literal::precision_timestamp: return instant(TypeId::Timestamp);
    case pb::literal::precision_timestamp_tz: return instant(TypeId::TimestampTz);
    case pb::kind::interval_year: return interval(literal.message(kind), {});
    case pb::kind::interval_day: return interval({}, literal.message(kind));
    case pb::literal::interval_compound:
      return interval(literal.message(kind).message(pb::interval::months),
                      literal.message(kind).message(pb::interval::days));
    case pb::kind::decimal: {
      const Fields parts = literal.message(kind);
      const Type type = checked_decimal(parts.number(pb::decimal::precision), parts.number(pb::decimal::scale));
      Int128 unscaled = 0;
      if (parts.bytes(pb::decimal::value).size() != sizeof unscaled) fail_malformed("a decimal does not have 16 bytes");
      std::memcpy(&unscaled, parts.bytes(pb::decimal::value).data(), sizeof unscaled);
      require_in_range(unscaled < power_of_ten(type.precision) && unscaled > -power_of_ten(type.precision));
      return constant(Value::of_decimal(unscaled, type.scale), type);
    }
    case pb::literal::null: {
      // DataFusion gives a bare NULL a type of its own.
      const std::optional<Type> type = read_type(literal.message(kind));
      return handles_.wrap(make_null(type.value_or(Type())));
    }
    case pb::literal::empty_list:
      return cast(builder_.call("ARRAY", {}), known_type(literal.message(kind).message(pb::first)).array());
    case pb::literal::list:
    case pb::kind::row: {
      Values items;
      const Fields nested = literal.message(kind);
      for (const Fields& item : nested.messages(pb::first)) items.push_back(read_literal(item));
      return builder_.call(kind == pb::kind::row ? "ROW" : "ARRAY", items);
    }
    default: refuse({}, format("field {} of Substrait's Literal", kind));
  }
}

}  // namespace tufa::core::substrait
