#include "value.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace interpreter {
namespace {

// A month equals 30 days.
Int128 micros_in(Interval it) { return (Int128{it.months} * 30 + it.days) * micros_per_day + it.micros; }

// The two zeros are one value, and so are all NaNs, which are above every number.
double canonical(double number) { return std::isnan(number) ? NAN : number + 0.0; }

std::weak_ordering compare_rows(const Row& a, const Row& b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                [](const Value& x, const Value& y) { return compare(x, y); });
}

bool has_type(const Value& value, const view::Type& type) {
  if (value.is_null()) return true;
  switch (type.kind()) {
    case TypeKind::Boolean: return value.is<bool>();
    case TypeKind::TinyInt: return value.is<int64_t>() && std::in_range<int8_t>(value.as<int64_t>());
    case TypeKind::SmallInt: return value.is<int64_t>() && std::in_range<int16_t>(value.as<int64_t>());
    case TypeKind::Integer: return value.is<int64_t>() && std::in_range<int32_t>(value.as<int64_t>());
    case TypeKind::BigInt: return value.is<int64_t>();
    case TypeKind::Decimal:
      return value.is<Decimal>() && value.as<Decimal>().scale == type.scale() &&
             value.as<Decimal>().unscaled / power_of_ten(type.precision()) == 0;
    case TypeKind::Real:
    case TypeKind::Double: return value.is<double>();
    case TypeKind::Varchar:
      if (!type.collation().empty()) refuse("a collation");
      return value.is<std::string>();
    case TypeKind::Varbinary: refuse("VARBINARY");
    case TypeKind::Date: return value.is<Date>();
    case TypeKind::Time: return value.is<Time>();
    case TypeKind::Timestamp: return value.is<Timestamp>();
    case TypeKind::Interval: return value.is<Interval>();
    case TypeKind::Array:
      return value.is<Row>() &&
             std::ranges::all_of(value.as<Row>(), [&](const Value& item) { return has_type(item, type.element()); });
    case TypeKind::Row:
      return value.is<Row>() && std::ranges::equal(value.as<Row>(), type.fields(), has_type, {}, &view::Field::type);
    case TypeKind::Map:
    case TypeKind::TimestampTz:
    case TypeKind::Json:
    case TypeKind::Uuid:
    case TypeKind::Enum:
    case TypeKind::Opaque: break;
  }
  refuse(type.to_string());
}

}  // namespace

Int128 power_of_ten(int exponent) { return exponent > 0 ? 10 * power_of_ten(exponent - 1) : 1; }

Value copy_of(const view::Value& literal) {
  return std::visit<Value>(
      Overloaded{[](auto plain) { return plain; }, [](std::string_view text) { return std::string(text); },
                 [](view::Bytes /*bytes*/) -> Value { refuse("VARBINARY"); },
                 [](view::Items<view::Value> items) {
                   Row copies;
                   for (const view::Value item : items) copies.push_back(copy_of(item));
                   return copies;
                 }},
      literal);
}

std::string to_text(const Value& value) {
  return std::visit<std::string>(
      Overloaded{
          [](const auto& plain) { return fmt::to_string(plain); }, [](std::monostate /*null*/) { return "NULL"; },
          [](Decimal it) {
            std::string digits = fmt::format("{:0{}}", it.unscaled, it.scale + (it.unscaled < 0 ? 2 : 1));
            return it.scale > 0 ? digits.insert(digits.size() - it.scale, ".") : digits;
          },
          [](Date it) { return fmt::format("{:%F}", instant_of({it.days * micros_per_day})); },
          [](Time it) { return fmt::format("{:%T}", instant_of({it.micros})); },
          [](Timestamp it) { return fmt::format("{:%F %T}", instant_of(it)); },
          [](Interval it) { return fmt::format("{} months {} days {} microseconds", it.months, it.days, it.micros); },
          [](const Row& items) {
            std::vector<std::string> texts;
            std::ranges::transform(items, std::back_inserter(texts), to_text);
            return fmt::format("[{}]", fmt::join(texts, ", "));
          }},
      value);
}

void check_type(const Value& value, const view::Type& type) {
  if (!has_type(value, type)) fail(to_text(value) + " does not fit " + type.to_string());
}

std::weak_ordering compare(const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return a.is_null() <=> b.is_null();
  // The plan casts both operands to one type, so nothing is converted here.
  if (a.index() != b.index() || (a.is<Decimal>() && a.as<Decimal>().scale != b.as<Decimal>().scale))
    fail(to_text(a) + " and " + to_text(b) + " differ in type");
  return std::visit<std::weak_ordering>(
      Overloaded{[&]<class Plain>(const Plain& it) { return it <=> b.as<Plain>(); },
                 [&](Decimal it) { return it.unscaled <=> b.as<Decimal>().unscaled; },
                 [&](double it) { return std::weak_order(canonical(it), canonical(b.as<double>())); },
                 [&](Date it) { return it.days <=> b.as<Date>().days; },
                 [&](Time it) { return it.micros <=> b.as<Time>().micros; },
                 [&](Timestamp it) { return it.micros <=> b.as<Timestamp>().micros; },
                 [&](Interval it) { return micros_in(it) <=> micros_in(b.as<Interval>()); },
                 [&](const Row& items) { return compare_rows(items, b.as<Row>()); }},
      a);
}

std::weak_ordering compare(const Value& a, const Value& b, const view::SortKey& key) {
  const bool is_reversed = a.is_null() || b.is_null() ? key.nulls_first : key.descending;
  return is_reversed ? compare(b, a) : compare(a, b);
}

size_t hash(const Value& value) {
  if (value.is<double>()) return std::hash<double>()(canonical(value.as<double>()));
  if (value.is<Interval>()) return static_cast<size_t>(micros_in(value.as<Interval>()));
  if (!value.is<Row>()) return std::hash<std::string>()(to_text(value));
  size_t combined = 0;
  for (const Value& item : value.as<Row>()) combined = combined * 31 + hash(item);
  return combined;
}

bool RowLess::operator()(const Row& a, const Row& b) const { return std::is_lt(compare_rows(a, b)); }

Row pick(const Row& row, view::Ordinals ordinals) {
  Row picked;
  for (const uint32_t ordinal : ordinals) picked.push_back(row.at(ordinal));
  return picked;
}

Row concatenate(Row left, const Row& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace interpreter
