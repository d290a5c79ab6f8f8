#pragma once

#include <tufa/view.h>

#include <chrono>
#include <compare>
#include <stdexcept>
#include <vector>

namespace interpreter {

namespace view = tufa::view;
using view::Date, view::Decimal, view::Interval, view::Time, view::Timestamp, view::TypeKind;

struct Value;
using Row = std::vector<Value>;  // Also the items of an array.
using Rows = std::vector<Row>;

// Like view::Value, but it owns its text and items.
struct Value
    : std::variant<std::monostate, bool, int64_t, Decimal, double, std::string, Date, Time, Timestamp, Interval, Row> {
  using variant::variant;

  template <class T>
  bool is() const {
    return std::holds_alternative<T>(*this);
  }
  template <class T>
  const T& as() const {
    return std::get<T>(*this);
  }
  bool is_null() const { return is<std::monostate>(); }
  bool is_true() const { return !is_null() && as<bool>(); }
};

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

[[noreturn]] inline void fail(const std::string& message) { throw std::runtime_error(message); }
[[noreturn]] inline void refuse(std::string_view name) { fail("the interpreter lacks " + std::string(name)); }

constexpr int64_t micros_per_day = 86'400'000'000;
using Instant = std::chrono::sys_time<std::chrono::microseconds>;
inline Instant instant_of(Timestamp timestamp) { return Instant(std::chrono::microseconds(timestamp.micros)); }
inline Timestamp timestamp_of(Instant instant) { return {instant.time_since_epoch().count()}; }

__extension__ using Int128 = __int128;
Int128 power_of_ten(int exponent);

Value copy_of(const view::Value& literal);
std::string to_text(const Value& value);
// Fails unless the value is NULL or of this type. That finds overflow, and any fault in the plan's types.
void check_type(const Value& value, const view::Type& type);

// A total order of the values of one type. NULL equals NULL, and is above all others.
std::weak_ordering compare(const Value& a, const Value& b);
std::weak_ordering compare(const Value& a, const Value& b, const view::SortKey& key);
// Values that compare equal have one hash.
size_t hash(const Value& value);

struct RowLess {
  bool operator()(const Row& a, const Row& b) const;
};

Row pick(const Row& row, view::Ordinals ordinals);
Row concatenate(Row left, const Row& right);

}  // namespace interpreter
