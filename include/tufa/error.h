#pragma once

#include <tufa/api.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace tufa {

struct TUFA_API Error {
  std::string code;  // Stable, such as UNKNOWN_COLUMN. docs/errors.md lists them.
  std::string message;
  std::string hint;     // May be empty.
  std::string file;     // Empty unless the text came from one.
  size_t line = 0;      // From 1; 0 where the error has no place in a text.
  size_t column = 0;    // From 1, in characters.
  size_t length = 0;    // Of the text at fault, in characters.
  std::string excerpt;  // That line, and a line of carets under the fault.

  // All of the above for a terminal, on several lines.
  std::string to_string() const;
  // {"error": {...}}, on one line.
  std::string to_json() const;
};

// What value() throws on a Result that has none, and a Builder on a misuse. tufa itself throws nothing else.
class TUFA_API BadResult : public std::runtime_error {
 public:
  explicit BadResult(const Error& error) : std::runtime_error(error.to_string()), error_(error) {}

  const Error& error() const { return error_; }

 private:
  Error error_;
};

// A value, or the error that prevented it.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return value_.has_value(); }
  const T& value() const& { return value_ ? *value_ : throw BadResult(error()); }
  T value() && { return value_ ? std::move(*value_) : throw BadResult(error()); }
  const T& operator*() const& { return value(); }
  const T* operator->() const { return &value(); }
  const Error& error() const { return error_ ? *error_ : throw std::logic_error("this result has no error"); }

 private:
  std::optional<T> value_;
  std::optional<Error> error_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  void value() const {
    if (error_) throw BadResult(*error_);
  }
  const Error& error() const { return error_ ? *error_ : throw std::logic_error("this result has no error"); }

 private:
  std::optional<Error> error_;
};

}  // namespace tufa
