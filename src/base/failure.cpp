#include "base/failure.h"

#include <array>

namespace tufa::core {

std::string_view name_of(Code code) {
  static constexpr auto names = std::to_array<std::string_view>({"SYNTAX_ERROR",
                                                                 "BAD_ENCODING",
                                                                 "UNSUPPORTED",
                                                                 "UNKNOWN_TABLE",
                                                                 "UNKNOWN_COLUMN",
                                                                 "UNKNOWN_FUNCTION",
                                                                 "UNKNOWN_TYPE",
                                                                 "UNKNOWN_WINDOW",
                                                                 "AMBIGUOUS_NAME",
                                                                 "DUPLICATE_NAME",
                                                                 "TYPE_MISMATCH",
                                                                 "BAD_CALL",
                                                                 "BAD_LITERAL",
                                                                 "GROUPING_ERROR",
                                                                 "INVALID_QUERY",
                                                                 "LIMIT_EXCEEDED",
                                                                 "BAD_SETTING",
                                                                 "BAD_CATALOG",
                                                                 "IO_ERROR",
                                                                 "UNSUPPORTED_BY_WORKERS",
                                                                 "MEMORY_BOUND",
                                                                 "BAD_PLAN",
                                                                 "BAD_RULE",
                                                                 "MEMORY_BUDGET_EXCEEDED",
                                                                 "GROUPS_LIMIT_EXCEEDED",
                                                                 "BAD_STATE",
                                                                 "BAD_POLICY",
                                                                 "CALLBACK_FAILED",
                                                                 "CANCELLED",
                                                                 "DEADLINE_EXCEEDED",
                                                                 "INTERNAL_ERROR"});
  static_assert(names.size() == static_cast<size_t>(Code::Internal) + 1);
  return names[static_cast<size_t>(code)];
}

void fail(Code code, Span span, std::string_view message, std::string_view hint) {
  throw Failure{code, span, std::string(message), std::string(hint)};
}

void refuse(Span span, std::string_view feature, std::string_view hint) {
  fail(Code::Unsupported, span, format("{} is not supported", feature), hint);
}

}  // namespace tufa::core
