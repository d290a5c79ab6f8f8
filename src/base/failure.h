#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

namespace tufa::core {

// Byte offsets into the text being read.
struct Span {
  static constexpr uint32_t nowhere = UINT32_MAX;
  uint32_t begin = nowhere;
  uint32_t end = nowhere;

  bool known() const { return begin != nowhere; }
  Span through(Span last) const { return {begin, last.end}; }
};

enum class Code : uint8_t {
  Syntax,
  BadEncoding,
  Unsupported,
  UnknownTable,
  UnknownColumn,
  UnknownFunction,
  UnknownType,
  UnknownWindow,
  AmbiguousName,
  DuplicateName,
  TypeMismatch,
  BadCall,
  BadLiteral,
  Grouping,
  InvalidQuery,
  LimitExceeded,
  BadSetting,
  BadCatalog,
  Io,
  UnsupportedByWorkers,
  MemoryBound,
  BadPlan,
  BadRule,
  OverBudget,
  TooManyGroups,
  BadState,
  BadPolicy,
  CallbackFailed,
  Cancelled,
  DeadlineExceeded,
  Internal,
};

// The spelling that users' programs match on.
std::string_view name_of(Code code);

// Thrown inside the library, and turned into a tufa::Error before it reaches a caller.
struct Failure {
  Code code;
  Span span;
  std::string message;
  std::string hint;
};

// The query is no longer wanted. It is no Failure, so that nothing that recovers from one goes on planning.
struct Interrupted {
  Code code;
};

[[noreturn]] void fail(Code code, Span span, std::string_view message, std::string_view hint = {});
[[noreturn]] void refuse(Span span, std::string_view feature, std::string_view hint = {});

}  // namespace tufa::core
