#pragma once

#include <cstdint>

namespace tufa::core {

enum class FrameUnit : uint8_t { Rows, Range, Groups };
enum class FrameEdge : uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
enum class FrameExclusion : uint8_t { None, CurrentRow, Group, Ties };

// Where an edge lies among the rows. A frame cannot end at a lower rank than it starts.
constexpr int rank_of(FrameEdge edge) {
  switch (edge) {
    case FrameEdge::UnboundedPreceding: return -2;
    case FrameEdge::Preceding: return -1;
    case FrameEdge::CurrentRow: return 0;
    case FrameEdge::Following: return 1;
    case FrameEdge::UnboundedFollowing: return 2;
  }
  return 0;
}

}  // namespace tufa::core
