#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/failure.h"
#include "base/workspace.h"

namespace tufa::core {

// The order means nothing.
enum class TypeId : uint8_t {
  Null,  // A bare NULL, or a parameter whose type is not known yet.
  Boolean,
  TinyInt,
  SmallInt,
  Integer,
  BigInt,
  Decimal,
  Real,
  Double,
  Varchar,
  Varbinary,
  Date,
  Time,
  Timestamp,
  Interval,
  Array,
  Row,
  Map,
  TimestampTz,  // An instant. A plan never depends on a session's zone: see binder/time_zones.h.
  Json,
  Uuid,
  Enum,
  Opaque,  // A type that tufa does not know. Its values can only be passed on.
};

constexpr int max_precision = 38;

struct Field;

// A nested type points to its children, which are in the arena of the Workspace that made it. So it lives as long as
// a List made there: a plan may hold a catalog's types, and what outlives its Workspace may hold only flat ones.
// Whether a value can be NULL is not part of a type: it differs above and below an outer join, so plans derive it.
class Type {
 public:
  TypeId id = TypeId::Null;
  // A DECIMAL that stands for an integer beyond BIGINT. It may not be divided as other decimals are.
  bool is_huge_integer = false;
  uint8_t precision = 0;  // For an INTERVAL, 1 where it may hold a part of a day. For a row, 1 where it is a STRUCT.
  uint8_t scale = 0;
  uint32_t length = 0;  // The declared length of text or bytes, or 0 for none.

  constexpr Type() = default;
  // For a flat type.
  constexpr Type(TypeId type_id) : id(type_id) {}

  static Type decimal(int precision, int scale);
  static Type huge_integer(int digits);
  static Type interval(bool with_time);
  // Its fields go by their positions.
  static Type row(List<Field> fields);
  // A row whose fields go by their names.
  static Type structure(List<Field> fields);
  static Type map(Type key, Type value);
  static Type enumeration(std::string_view name, List<std::string_view> labels);
  static Type opaque(std::string_view name);
  // Text that does not compare by its bytes.
  static Type collated(std::string_view collation);
  // An array of this.
  Type array() const;

  constexpr bool is(TypeId other) const { return id == other; }
  constexpr bool is_array() const { return is(TypeId::Array); }
  constexpr bool is_nested() const { return is_array() || is(TypeId::Row) || is(TypeId::Map); }
  constexpr bool is_struct() const { return is(TypeId::Row) && precision == 1; }
  constexpr bool is_collated() const { return is(TypeId::Varchar) && children_ != nullptr; }
  // It becomes a VARCHAR wherever text is needed.
  constexpr bool is_text_like() const { return is(TypeId::Json) || is(TypeId::Uuid) || is(TypeId::Enum); }
  constexpr bool is_integer() const {
    return is(TypeId::TinyInt) || is(TypeId::SmallInt) || is(TypeId::Integer) || is(TypeId::BigInt);
  }
  constexpr bool is_exact() const { return is_integer() || is(TypeId::Decimal); }
  constexpr bool is_floating() const { return is(TypeId::Real) || is(TypeId::Double); }
  constexpr bool is_number() const { return is_exact() || is_floating(); }
  constexpr bool is_string() const { return is(TypeId::Varchar) || is(TypeId::Varbinary); }
  constexpr bool has_date() const { return is(TypeId::Date) || is(TypeId::Timestamp); }
  constexpr bool is_temporal() const { return has_date() || is(TypeId::Time) || is(TypeId::Interval); }
  // Its values are each one number or one string, and are ordered as that is. An interval is three numbers.
  constexpr bool is_primitive() const {
    return is(TypeId::Null) || is(TypeId::Boolean) || is_number() || (is_string() && !is_collated()) || has_date() ||
           is(TypeId::Time) || is(TypeId::TimestampTz) || is(TypeId::Uuid);
  }

  // An array's element, a row's fields, or a map's key and value.
  List<Field> children() const;
  List<Field> fields() const;
  std::optional<size_t> find_field(std::string_view field_name) const;
  // Of an opaque type, a collation, or an enum that was declared with one.
  std::string_view name() const;
  // Of an enum, in their order. Only their names count.
  List<Field> labels() const;
  // Whether `test` holds for it, or for a type within it.
  bool contains(bool (*test)(Type)) const;
  // Of an array. Any other type is its own.
  Type element() const;
  // The type of the item at that position of an array or a row. A map has its key and its value.
  Type child(size_t position) const;
  // What is left after all the levels of an array, and how many those are.
  Type innermost() const;
  int dimensions() const;

  // An integer type as the DECIMAL that holds all of it.
  Type as_decimal() const;
  // Of an integer type.
  int bits() const;

  bool operator==(const Type& other) const {
    return id == other.id && is_huge_integer == other.is_huge_integer && precision == other.precision &&
           scale == other.scale && length == other.length && (children_ == other.children_ || same_children(other));
  }

 private:
  Type(TypeId type_id, List<Field> children);
  bool same_children(const Type& other) const;

  const List<Field>* children_ = nullptr;  // Where it is not nested: its name, then any labels.
};
static_assert(sizeof(Type) == 16);

struct Field {
  std::string_view name;  // Empty for an array's element.
  Type type;
};

inline List<Field> Type::children() const { return is_nested() ? *children_ : List<Field>(); }
inline List<Field> Type::fields() const { return is(TypeId::Row) ? *children_ : List<Field>(); }
inline Type Type::element() const { return is_array() ? children_->front().type : *this; }
inline Type Type::child(size_t position) const {
  return is_array() || !is_nested() ? element() : children()[position].type;
}
inline std::string_view Type::name() const {
  return is_nested() || children_ == nullptr ? "" : children_->front().name;
}
inline List<Field> Type::labels() const { return is(TypeId::Enum) ? children_->subspan(1) : List<Field>(); }

// The name of a field that has none: f1, f2 and so on.
std::string_view unnamed_field(size_t position);

// True where values pass from one type to the other as they are: the types differ at most in a declared length.
bool same_representation(Type a, Type b);

// Whether equal values are interchangeable. 0.0 equals -0.0, a month equals 30 days, and under a collation 'a' may
// equal 'A', yet expressions tell them apart.
bool equal_means_identical(Type type);

// A number that differs for any two flat types that a literal can have, for the guards of the plan cache.
constexpr int64_t fingerprint(Type type) {
  return int64_t{type.is_huge_integer} << 24 | static_cast<int64_t>(type.id) << 16 | type.precision << 8 | type.scale;
}

// Whether equal values have equal hashes in any engine. A collation's need not.
bool is_hashable(Type type);

// For Type::contains.
constexpr bool is_opaque(Type type) { return type.is(TypeId::Opaque); }

// As SQL writes it.
std::string to_string(Type type);

}  // namespace tufa::core
