#pragma once

#include <map>
#include <vector>

#include "views/match.h"

namespace tufa::core {

// Tells quickly that a view filters by a range or a value that a query does not stay within. Views that differ only
// in a tenant or a month are many, and a query's literal is looked up once among all of theirs. So the plan cache too
// has one guard for it, and not one for each view.
class RangeIndex {
 public:
  // Places among an axis's constants, where each of those has an odd number and each gap between two an even one.
  struct Ranks {
    int32_t low = -1;
    int32_t high = INT32_MAX;

    bool is_within(Ranks other) const { return low >= other.low && high <= other.high; }
  };
  // What a query must stay within for one view. The axis 0 lets any pass.
  struct Gate {
    uint32_t axis = 0;
    Ranks ranks;
  };
  using Bounds = Vec<Gate>;

  // First for all the views, and then `finish`.
  void add(const StoredView& view);
  void finish();
  // On the axis that tells most views apart.
  Gate gate_of(const StoredView& view) const;

  // Where the part may be, or something narrower.
  Bounds bounds_of(const QueryPart& part) const;
  static bool passes(const Gate& gate, const Bounds& bounds);

 private:
  // A stored column, or the shape of an expression; and the type of its constants.
  using Subject = std::pair<uintptr_t, TypeId>;
  struct Axis {
    uint32_t number = 0;
    std::vector<Value> constants;  // Ascending.
  };

  void narrow(Bounds& bounds, const Expr& conjunct, const EqualColumns& equal, Query& query) const;

  std::map<Subject, Axis> axes_;
};

}  // namespace tufa::core
