#pragma once

#include "plan/node.h"

namespace tufa::core {

// Whether it matters to the result how often an operator yields a row.
enum class Duplicates : uint8_t {
  Count,
  DoNotCount,
  CostTime,  // They do not count, but a join on the way up would multiply them.
};

Duplicates duplicates_below(const Node& node, size_t input, Duplicates above);

}  // namespace tufa::core
