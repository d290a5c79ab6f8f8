#pragma once

#include <array>
#include <string>

#include "base/failure.h"

namespace tufa::core {

enum class WarningCode : uint8_t { CrossProduct, EmptyFilter, NullableNotIn, UnboundedAggregate, UnknownOption, Plan };

// The spellings that users' programs match on.
constexpr auto warning_code_names = std::to_array<std::string_view>(
    {"CROSS_PRODUCT", "EMPTY_FILTER", "NULLABLE_NOT_IN", "UNBOUNDED_AGGREGATE", "UNKNOWN_OPTION", "PLAN_WARNING"});
static_assert(warning_code_names.size() == static_cast<size_t>(WarningCode::Plan) + 1);

struct Warning {
  WarningCode code;
  Span span;  // Unknown where it concerns the whole statement.
  std::string message;
  std::string hint;
};

}  // namespace tufa::core
