#include <bit>

#include "substrait/schema.h"
#include "substrait/terms.h"
#include "types/calendar.h"

// Types, and literals of them.
namespace tufa::core::substrait {
namespace {

constexpr int micro_digits = 6;

// 0 for a type with parameters.
uint32_t simple_kind(Type type, const Target& target) {
  switch (type.id) {
    case TypeId::Boolean: return pb::kind::boolean;
    case TypeId::TinyInt: return pb::kind::i8;
    case TypeId::SmallInt: return pb::kind::i16;
    case TypeId::Null:
    case TypeId::Integer: return pb::kind::i32;
    case TypeId::BigInt: return pb::kind::i64;
    case TypeId::Real: return pb::kind::fp32;
    case TypeId::Double: return pb::kind::fp64;
    case TypeId::Varchar: return pb::kind::string;
    case TypeId::Varbinary: return pb::kind::binary;
    case TypeId::Date: return pb::kind::date;
    case TypeId::Timestamp: return target.has_precision_timestamps() ? 0 : pb::kind::timestamp;
    case TypeId::Uuid: return pb::type::uuid;
    default: return 0;
  }
}

std::string bytes_of_hex(std::string_view digits) {
  std::string bytes;
  bool is_high = true;
  for (const char digit : digits) {
    if (digit == '-') continue;
    const int value = is_digit(digit) ? digit - '0' : to_lower(digit) - 'a' + 10;
    is_high ? bytes.push_back(static_cast<char>(value << 4))
            : void(bytes.back() = static_cast<char>(bytes.back() | value));
    is_high = !is_high;
  }
  return bytes;
}

Message decimal_literal(const Value& value, Type type) {
  const Int128 unscaled = value.scale <= type.scale ? value.exact * power_of_ten(type.scale - value.scale)
                                                    : value.exact / power_of_ten(value.scale - type.scale);
  const auto bytes = std::bit_cast<std::array<char, sizeof unscaled>>(unscaled);
  return Message()
      .text(pb::decimal::value, {bytes.data(), bytes.size()})
      .number(pb::decimal::precision, type.precision)
      .number(pb::decimal::scale, type.scale);
}

Message interval_literal(Interval value, const Target& target) {
  const int64_t seconds = value.micros / micros_per_second;
  if (seconds < INT32_MIN || seconds > INT32_MAX) target.cannot_say("an interval of so many seconds");
  const Message months =
      Message().number(pb::months::years, value.months / 12).number(pb::months::months, value.months % 12);
  const Message days = Message()
                           .number(pb::days::days, value.days)
                           .number(pb::days::seconds, seconds)
                           .number(pb::days::precision, micro_digits)
                           .number(pb::days::subseconds, value.micros % micros_per_second);
  return Message().message(pb::interval::months, months).message(pb::interval::days, days);
}

Message empty_list_literal(Type type, const Terms& terms) {
  constexpr uint32_t nullability = 3;
  return Message().message(
      pb::literal::empty_list,
      Message().message(pb::first, terms.type(type.element(), true)).number(nullability, pb::Nullable));
}

// Returns `out`.
Message& add_literal(const Value& value, Type type, bool nullable, const Terms& terms, Message& out) {
  Workspace::check_stack();
  if (value.is_null()) return out.message(pb::literal::null, terms.type(type, true));
  if (nullable) out.number(pb::literal::nullable, 1);
  const uint32_t kind = simple_kind(type, terms.target);
  const auto instant = [&](uint32_t field) -> Message& {
    return out.message(field, Message()
                                  .number(pb::instant::precision, micro_digits)
                                  .number(pb::instant::value, static_cast<int64_t>(value.exact)));
  };
  switch (type.id) {
    case TypeId::Real: return out.real(kind, static_cast<float>(value.to_double()));
    case TypeId::Double: return out.real(kind, value.to_double());
    case TypeId::Varchar: return out.text(kind, value.text);
    case TypeId::Varbinary: return out.text(kind, bytes_of_hex(value.text));
    case TypeId::Uuid: return out.text(pb::literal::uuid, bytes_of_hex(value.text));
    case TypeId::Decimal: return out.message(pb::kind::decimal, decimal_literal(value, type));
    case TypeId::Time: return instant(pb::literal::precision_time);
    case TypeId::TimestampTz: return instant(pb::literal::precision_timestamp_tz);
    case TypeId::Interval:
      return out.message(pb::literal::interval_compound, interval_literal(value.interval, terms.target));
    case TypeId::Array:
    case TypeId::Row: {
      if (value.items.empty()) return out.fields_of(empty_list_literal(type, terms));
      Message items;
      for (size_t i = 0; i < value.items.size(); ++i)
        items.message(pb::first, terms.bare_literal(value.items[i], type.child(i)));
      return out.message(type.is_array() ? pb::literal::list : pb::kind::row, items);
    }
    default:
      return kind == 0 ? instant(pb::literal::precision_timestamp)
                       : out.number(kind, static_cast<int64_t>(value.exact));
  }
}

}  // namespace

bool Terms::has_type(Type type) const {
  if (type.is_number() || type.has_date() || (type.is_string() && !type.is_collated())) return true;
  Workspace::check_stack();
  if (type.is_collated() || type.is(TypeId::Json) || type.is(TypeId::Enum) || type.is(TypeId::Opaque)) return false;
  if (type.is_nested()) {
    return !target.is_minimal && (target.is_specification || !type.is(TypeId::Map)) &&
           std::ranges::all_of(type.children(), [&](const Field& child) { return has_type(child.type); });
  }
  return target.is_specification || operand_kind(type) != OtherTypes || type.is(TypeId::Varbinary);
}

Message Terms::type(Type type, bool nullable) const {
  if (type.is(TypeId::Decimal) || type.is_nested() || type.is_collated()) return written_type(type, nullable);
  const Message*& known = flat_types_[static_cast<size_t>(type.id)][nullable ? 1 : 0];
  if (known == nullptr) known = make<Message>(written_type(type, nullable));
  return *known;
}

// Each kind of type has its parameters, then a variation, then its nullability.
Message Terms::written_type(Type type, bool nullable) const {
  if (!has_type(type)) target.cannot_say(format("the type {}", excerpt(to_string(type))));
  Message details;
  const auto of_kind = [&](uint32_t kind, uint32_t parameters) {
    return details.number(parameters + 2, nullable ? pb::Nullable : pb::Required).enclose(kind);
  };
  if (const uint32_t kind = simple_kind(type, target); kind != 0) return of_kind(kind, 0);
  if (type.is(TypeId::Decimal)) {
    details.number(pb::decimal_type::scale, type.scale).number(pb::decimal_type::precision, type.precision);
    return of_kind(pb::kind::decimal, 2);
  }
  if (type.is(TypeId::Interval)) {
    constexpr uint32_t precision = 3;
    details.number(precision, micro_digits);
    return of_kind(pb::type::interval_compound, 0);
  }
  if (type.is(TypeId::Map)) {
    details.message(1, this->type(type.child(0), false)).message(2, this->type(type.child(1), true));
    return of_kind(pb::type::map, 2);
  }
  if (type.is_nested()) {
    for (const Field& child : type.children()) details.message(pb::first, this->type(child.type, true));
    return of_kind(type.is_array() ? pb::type::list : pb::kind::row, 1);
  }
  details.number(pb::first, micro_digits);
  return of_kind(type.is(TypeId::Time)        ? pb::type::precision_time
                 : type.is(TypeId::Timestamp) ? pb::type::precision_timestamp
                                              : pb::type::precision_timestamp_tz,
                 1);
}

Message Terms::bare_literal(const Value& value, Type type) const {
  Message literal;
  return add_literal(value, type, true, *this, literal);
}

Term Terms::literal(const Value& value, Type type) const {
  // An engine has intervals only to add them.
  const bool can_say = type.is(TypeId::Interval) ? !target.is_minimal : has_type(type) && !type.is(TypeId::Map);
  if (!can_say) target.cannot_say(format("a literal of the type {}", excerpt(to_string(type))));
  Message literal;
  return {add_literal(value, type, false, *this, literal).enclose(pb::expression::literal),
          type,
          value.is_null(),
          {},
          make<Value>(value)};
}

}  // namespace tufa::core::substrait
