#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/failure.h"
#include "base/workspace.h"

namespace tufa::core {

// Numbers are listed in the order in which they widen.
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
  Row,
};

constexpr int max_precision = 38;

struct Field;

// Whether a value can be NULL is not part of this: it differs above and below an outer join, so plans derive it.
struct Type {
  TypeId id = TypeId::Null;
  uint8_t dimensions : 7 = 0;  // Above zero, this is an array of what the other members describe.
  // A DECIMAL that stands for an integer beyond BIGINT. It may not be divided as other decimals are.
  bool is_huge_integer : 1 = false;
  uint8_t precision = 0;  // For an INTERVAL, 1 where it may hold a part of a day.
  uint8_t scale = 0;
  uint32_t length = 0;  // Declared length of text or bytes (0: none), or the number of a row's fields.
  const Field* first_field = nullptr;

  constexpr Type() = default;
  constexpr Type(TypeId type_id) : id(type_id) {}

  static Type decimal(int precision, int scale);
  static Type interval(bool with_time);
  static Type row(List<Field> fields);

  constexpr bool is(TypeId other) const { return id == other && dimensions == 0; }
  constexpr bool is_array() const { return dimensions > 0; }
  constexpr bool is_integer() const { return between(TypeId::TinyInt, TypeId::BigInt); }
  constexpr bool is_exact() const { return between(TypeId::TinyInt, TypeId::Decimal); }
  constexpr bool is_floating() const { return between(TypeId::Real, TypeId::Double); }
  constexpr bool is_number() const { return between(TypeId::TinyInt, TypeId::Double); }
  constexpr bool is_temporal() const { return between(TypeId::Date, TypeId::Interval); }
  constexpr bool has_date() const { return is(TypeId::Date) || is(TypeId::Timestamp); }

  Type array() const;
  Type element() const;
  List<Field> fields() const;
  // An integer type as the DECIMAL that holds all of it.
  Type as_decimal() const;

  bool operator==(const Type& other) const;

 private:
  constexpr bool between(TypeId first, TypeId last) const { return id >= first && id <= last && dimensions == 0; }
};

struct Field {
  std::string_view name;
  Type type;
};

// True where values pass from one type to the other as they are: the types differ at most in a declared length.
bool same_representation(Type a, Type b);

// Whether equal values are interchangeable. 0.0 equals -0.0 and a month equals 30 days, yet expressions tell them
// apart.
bool equal_means_identical(Type type);

// A number that differs for any two types that a literal can have, for the guards of the plan cache.
constexpr int64_t fingerprint(Type type) {
  return int64_t{type.is_huge_integer} << 24 | static_cast<int64_t>(type.id) << 16 | type.precision << 8 | type.scale;
}

// As SQL writes it.
std::string to_string(Type type);

bool is_type_name(std::string_view name);
// Empty where none is near.
std::string_view nearest_type_name(std::string_view name);
// Reads a type from its words, joined by single spaces, and the numbers in its parentheses.
Type type_named(std::string_view name, List<int64_t> sizes, Span span);

}  // namespace tufa::core
