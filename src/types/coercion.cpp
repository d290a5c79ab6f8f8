#include "types/coercion.h"

#include <algorithm>

namespace tufa::core {
namespace {

Type common_decimal(Type a, Type b, int extra_digits) {
  const int scale = std::max(a.scale, b.scale);
  return Type::decimal(std::max(a.precision - a.scale, b.precision - b.scale) + extra_digits + scale, scale);
}

Type common_number(Type a, Type b) {
  const TypeId wider = std::max(a.id, b.id);
  return wider == TypeId::Decimal ? common_decimal(a.as_decimal(), b.as_decimal(), 0) : Type(wider);
}

std::optional<Type> common_row(Type a, Type b) {
  if (a.length != b.length) return std::nullopt;
  Vec<Field> fields(a.fields());
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Type> type = common_type(fields[i].type, b.fields()[i].type);
    if (!type) return std::nullopt;
    fields[i].type = *type;
  }
  return Type::row(fields.list());
}

std::optional<Arithmetic> number_arithmetic(Op op, Type left, Type right) {
  const bool has_decimal = left.is(TypeId::Decimal) || right.is(TypeId::Decimal);
  if (op == Op::Divide && has_decimal) return Arithmetic{TypeId::Double, TypeId::Double, TypeId::Double};
  const Type common = common_number(left, right);
  if (!common.is(TypeId::Decimal) || op == Op::Modulo) return Arithmetic{common, common, common};
  left = left.as_decimal();
  right = right.as_decimal();
  if (op != Op::Multiply) return Arithmetic{left, right, common_decimal(left, right, 1)};
  if (left.scale + right.scale > max_precision) return std::nullopt;
  return Arithmetic{left, right, Type::decimal(left.precision + right.precision, left.scale + right.scale)};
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

std::optional<Type> common_type(Type a, Type b) {
  if (a == b || b.is(TypeId::Null)) return a;
  if (a.is(TypeId::Null)) return b;
  if (a.is_array() || b.is_array()) {
    const auto element = a.is_array() && b.is_array() ? common_type(a.element(), b.element()) : std::nullopt;
    return element ? std::optional(element->array()) : std::nullopt;
  }
  if (a.is_number() && b.is_number()) return common_number(a, b);
  if (a.has_date() && b.has_date()) return TypeId::Timestamp;
  if (a.is(TypeId::Boolean) && b.is_integer()) return b;
  if (b.is(TypeId::Boolean) && a.is_integer()) return a;
  if (a.id != b.id) return std::nullopt;
  if (a.id == TypeId::Row) return common_row(a, b);
  a.length = a.length == 0 || b.length == 0 ? 0 : std::max(a.length, b.length);
  a.precision = std::max(a.precision, b.precision);
  return a;
}

bool castable(Type from, Type to) {
  if (from.is(TypeId::Varchar) || to.is(TypeId::Varchar) || from.is(TypeId::Null)) return true;
  if (from.is_array() && to.is_array()) return castable(from.element(), to.element());
  const auto numeric = [](Type type) { return type.is_number() || type.is(TypeId::Boolean); };
  if (numeric(from) && numeric(to)) return true;
  return (from.is(TypeId::Timestamp) && to.is(TypeId::Time)) || common_type(from, to);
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
