#include "types/coercion.h"

#include <algorithm>

namespace tufa::core {
namespace {

int whole_digits(Type a, Type b) { return std::max(a.precision - a.scale, b.precision - b.scale); }

bool holds_integers(Type type) { return type.is_integer() || type.is_huge_integer; }

// The type of something that is made of the exact numbers `a` and `b`.
Type decimal_from(Type a, Type b, int precision, int scale) {
  Type type = Type::decimal(precision, scale);
  type.is_huge_integer = holds_integers(a) && holds_integers(b);
  return type;
}

Type common_number(Type a, Type b, Purpose purpose) {
  if (a.is_floating() || b.is_floating())
    return a.is(TypeId::Double) || b.is(TypeId::Double) ? TypeId::Double : TypeId::Real;
  if (a.is_integer() && b.is_integer()) return a.bits() < b.bits() ? b : a;
  const int whole = whole_digits(a.as_decimal(), b.as_decimal());
  int scale = std::max(a.scale, b.scale);
  // An integer seldom uses all the digits of its type, so it takes none from the fraction.
  if (purpose == Purpose::Hold && !holds_integers(a) && !holds_integers(b))
    scale = std::min(scale, max_precision - whole);
  return decimal_from(a, b, whole + scale, scale);
}

// Fields go by position, and take their names from a STRUCT if there is one.
std::optional<Type> common_row(Type a, Type b, Purpose purpose) {
  if (a.fields().size() != b.fields().size()) return std::nullopt;
  Vec<Field> fields(b.is_struct() ? b.fields() : a.fields());
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Type> type = common_type(a.child(i), b.child(i), purpose);
    if (!type) return std::nullopt;
    fields[i].type = *type;
  }
  return a.is_struct() || b.is_struct() ? Type::structure(fields.list()) : Type::row(fields.list());
}

// It has the fields of both.
std::optional<Type> common_struct(Type a, Type b, Purpose purpose) {
  Vec<Field> fields(a.fields());
  for (const Field& field : b.fields()) {
    const std::optional<size_t> position = a.find_field(field.name);
    if (!position) {
      fields.push_back(field);
      continue;
    }
    const std::optional<Type> type = common_type(a.child(*position), field.type, purpose);
    if (!type) return std::nullopt;
    fields[*position].type = *type;
  }
  return Type::structure(fields.list());
}

std::optional<Type> common_map(Type a, Type b, Purpose purpose) {
  const std::optional<Type> key = common_type(a.child(0), b.child(0), purpose);
  const std::optional<Type> value = common_type(a.child(1), b.child(1), purpose);
  return key && value ? std::optional(Type::map(*key, *value)) : std::nullopt;
}

// A collation wins over none, and two different ones leave the order open.
std::optional<Type> common_text(Type a, Type b) {
  if (a.is_collated() && b.is_collated() && !same_representation(a, b)) return std::nullopt;
  Type text = b.is_collated() ? b : a;
  text.length = a.length == 0 || b.length == 0 ? 0 : std::max(a.length, b.length);
  return text;
}

// For two different types, of which `a` is JSON, a UUID or an enum.
std::optional<Type> common_with_text_like(Type a, Type b, Purpose purpose) {
  if (a.is(TypeId::Enum) && b.is(TypeId::Enum)) return TypeId::Varchar;
  if (!b.is(TypeId::Varchar)) return std::nullopt;
  // One UUID has many spellings.
  return a.is(TypeId::Uuid) && purpose == Purpose::Compare ? a : without_length(b);
}

bool castable_row(Type from, Type to) {
  if (!from.is_struct() || !to.is_struct())
    return std::ranges::equal(from.fields(), to.fields(), castable, &Field::type, &Field::type);
  bool any_matches = false;
  for (const Field& field : to.fields()) {
    const std::optional<size_t> position = from.find_field(field.name);
    if (position && !castable(from.child(*position), field.type)) return false;
    any_matches |= position.has_value();
  }
  return any_matches;
}

std::optional<Arithmetic> number_arithmetic(Op op, Type left, Type right) {
  const Type common = common_number(left, right, Purpose::Compare);
  constexpr Arithmetic floating{TypeId::Double, TypeId::Double, TypeId::Double};
  if (op == Op::Divide && (left.is(TypeId::Decimal) || right.is(TypeId::Decimal))) return floating;
  if (!common.is(TypeId::Decimal)) return Arithmetic{common, common, common};
  const Type a = left.as_decimal();
  const Type b = right.as_decimal();
  const int digits = whole_digits(a, b) + common.scale;
  if (op == Op::Modulo) return digits > max_precision ? floating : Arithmetic{common, common, common};
  if (op != Op::Multiply) return Arithmetic{a, b, decimal_from(left, right, digits + 1, common.scale)};
  if (a.scale + b.scale > max_precision) return std::nullopt;
  return Arithmetic{a, b, decimal_from(left, right, a.precision + b.precision, a.scale + b.scale)};
}

std::optional<Arithmetic> temporal_arithmetic(Op op, Type left, Type right) {
  const Type with_time = Type::interval(true);
  if (left.is(TypeId::Interval) && right.is_number() && (op == Op::Multiply || op == Op::Divide)) {
    if (right.is_integer()) return Arithmetic{left, right, op == Op::Multiply ? left : with_time};
    return Arithmetic{left, TypeId::Double, with_time};
  }
  if (op != Op::Add && op != Op::Subtract) return std::nullopt;
  if (left.is(TypeId::Date) && right.is_integer()) return Arithmetic{left, TypeId::Integer, left};
  if (left.is_temporal() && right.is(TypeId::Interval)) {
    if (right.precision == 0) return Arithmetic{left, right, left};
    return Arithmetic{left, right, left.is(TypeId::Interval) ? with_time : left.has_date() ? TypeId::Timestamp : left};
  }
  if (op == Op::Add && left.is(TypeId::Date) && right.is(TypeId::Time)) {
    return Arithmetic{left, right, TypeId::Timestamp};
  }
  if (op == Op::Subtract && left.has_date() && right.has_date()) {
    if (left.is(TypeId::Date) && right.is(TypeId::Date)) return Arithmetic{left, right, TypeId::BigInt};
    return Arithmetic{TypeId::Timestamp, TypeId::Timestamp, with_time};
  }
  return std::nullopt;
}

// What a bare NULL or a parameter is taken for, beside `other`.
Type partner_of(Op op, Type other) {
  if (other.is(TypeId::Null) || other.is(TypeId::Date)) return TypeId::Integer;
  if (other.is(TypeId::Interval) && op != Op::Add && op != Op::Subtract) return TypeId::BigInt;
  return other.is_temporal() ? Type::interval(true) : other;
}

}  // namespace

std::optional<Type> common_type(Type a, Type b, Purpose purpose) {
  if (a == b || b.is(TypeId::Null)) return a;
  if (a.is(TypeId::Null)) return b;
  if (a.is_array() || b.is_array()) {
    const auto element = a.is_array() && b.is_array() ? common_type(a.element(), b.element(), purpose) : std::nullopt;
    return element ? std::optional(element->array()) : std::nullopt;
  }
  if (a.is_number() && b.is_number()) return common_number(a, b, purpose);
  if (a.has_date() && b.has_date()) return TypeId::Timestamp;
  if (a.is(TypeId::Boolean) && b.is_integer()) return b;
  if (b.is(TypeId::Boolean) && a.is_integer()) return a;
  if (a.is_text_like()) return common_with_text_like(a, b, purpose);
  // NOLINTNEXTLINE(readability-suspicious-call-argument): the order does not count.
  if (b.is_text_like()) return common_with_text_like(b, a, purpose);
  if ((a.is(TypeId::TimestampTz) && b.has_date()) || (a.has_date() && b.is(TypeId::TimestampTz)))
    return TypeId::TimestampTz;
  if (a.id != b.id || a.is(TypeId::Opaque)) return std::nullopt;
  if (a.is(TypeId::Varchar)) return common_text(a, b);
  if (a.is(TypeId::Map)) return common_map(a, b, purpose);
  if (a.is(TypeId::Row))
    return a.is_struct() && b.is_struct() ? common_struct(a, b, purpose) : common_row(a, b, purpose);
  a.length = a.length == 0 || b.length == 0 ? 0 : std::max(a.length, b.length);
  a.precision = std::max(a.precision, b.precision);
  return a;
}

Type without_length(Type type) {
  if (type.is_array()) return without_length(type.element()).array();
  type.length = 0;
  return type;
}

Type unconstrained(Type type) {
  if (type.is_array()) return unconstrained(type.element()).array();
  return type.is(TypeId::Interval) ? Type::interval(true) : without_length(type);
}

// Six places, or those of an operand that has more, and all the digits that can stand before the point.
Type decimal_quotient_type(Type dividend, Type divisor) {
  constexpr int least_scale = 6;
  const int scale = std::min(std::max<int>({least_scale, dividend.scale, divisor.scale}), max_precision - 1);
  return Type::decimal(std::min(dividend.precision - dividend.scale + divisor.scale + scale, int{max_precision}),
                       scale);
}

bool divides_huge_integers(Type left, Type right) {
  return (left.is_huge_integer || right.is_huge_integer) && holds_integers(left) && holds_integers(right);
}

bool castable(Type from, Type to) {
  if (from.is(TypeId::Varchar) || to.is(TypeId::Varchar) || from.is(TypeId::Null)) return true;
  if (from.is(TypeId::Json) || to.is(TypeId::Json)) return true;
  if (from.is_array() && to.is_array()) return castable(from.element(), to.element());
  if (from.is(TypeId::Row) && to.is(TypeId::Row)) return castable_row(from, to);
  if (from.is(TypeId::Map) && to.is(TypeId::Map))
    return castable(from.child(0), to.child(0)) && castable(from.child(1), to.child(1));
  const auto numeric = [](Type type) { return type.is_number() || type.is(TypeId::Boolean); };
  if (numeric(from) && numeric(to)) return true;
  return ((from.is(TypeId::Timestamp) || from.is(TypeId::TimestampTz)) && to.is(TypeId::Time)) || common_type(from, to);
}

std::optional<Arithmetic> resolve_arithmetic(Op op, Type left, Type right) {
  if (left.is(TypeId::Null)) left = op == Op::Subtract && right.has_date() ? right : partner_of(op, right);
  if (right.is(TypeId::Null)) right = partner_of(op, left);
  if (left.is_number() && right.is_number()) return number_arithmetic(op, left, right);
  if (const auto direct = temporal_arithmetic(op, left, right)) return direct;
  if (op != Op::Add && op != Op::Multiply) return std::nullopt;
  // NOLINTNEXTLINE(readability-suspicious-call-argument): these two commute.
  const auto swapped = temporal_arithmetic(op, right, left);
  return swapped ? std::optional(Arithmetic{swapped->right, swapped->left, swapped->result}) : std::nullopt;
}

}  // namespace tufa::core
