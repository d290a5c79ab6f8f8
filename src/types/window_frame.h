#pragma once

#include <cstdint>

namespace tufa::core {

enum class FrameUnit : uint8_t { Rows, Range, Groups };
// In order: a frame cannot end at an earlier edge than it starts.
enum class FrameEdge : uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
enum class FrameExclusion : uint8_t { None, CurrentRow, Group, Ties };

}  // namespace tufa::core
