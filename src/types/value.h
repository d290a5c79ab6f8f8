#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace tufa::core {

__extension__ using Int128 = __int128;

struct Interval {
  int32_t months;
  int32_t days;
  int64_t micros;

  bool operator==(const Interval&) const = default;
};

// A constant. Text and the items of an array or a row point into an arena.
struct Value {
  enum class Kind : uint8_t { Exact, Floating, Text, Boolean, Date, Time, Timestamp, Interval, Null, Array, Row };

  Kind kind = Kind::Exact;
  uint8_t scale = 0;
  bool has_point = false;  // Written as 5. or 5.0 and so a DECIMAL, whatever its value.
  union {
    Int128 exact = 0;  // Unscaled. Also a truth value, days since 1970, or microseconds.
    double floating;
    std::string_view text;
    Interval interval;
    List<Value> items;  // Of an array or a row.
  };

  Value() : exact(0) {}
  static Value of(Kind kind, Int128 count) {
    Value value;
    value.kind = kind;
    value.exact = count;
    return value;
  }
  static Value of_integer(Int128 integer) { return of(Kind::Exact, integer); }
  static Value of_decimal(Int128 unscaled, int scale);
  static Value of_boolean(bool truth) { return of(Kind::Boolean, truth ? 1 : 0); }
  static Value of_floating(double number);
  static Value of_text(std::string_view text);
  static Value of_interval(Interval interval);
  static Value null() { return of(Kind::Null, 0); }
  static Value of_array(List<Value> items);
  static Value of_row(List<Value> fields);

  bool is_null() const { return kind == Kind::Null; }
  bool is_nested() const { return kind == Kind::Array || kind == Kind::Row; }

  // Exact numbers are rounded; dates and times give their count.
  double to_double() const;
};

Int128 power_of_ten(int exponent);

// The same constant, down to scale and sign of zero.
bool identical(const Value& a, const Value& b);

// Negative, zero or positive, as ORDER BY has it: NULL is above every value, and arrays and rows go item by item.
// Both have one type, with no interval in it.
int compare(const Value& a, const Value& b);

// The type that a constant has when nothing around it asks for another.
Type natural_type(const Value& value);

// Reads an optionally signed SQL number. One with an exponent, or too long for a DECIMAL, is floating.
std::optional<Value> parse_number(std::string_view text);

// Digits, a date as ISO 8601 writes it, or the text itself: no quotes and no type. An array is [1, NULL] and a row
// (1, 'a'), with quotes around the text in them.
std::string to_string(const Value& value, Type type);

}  // namespace tufa::core
