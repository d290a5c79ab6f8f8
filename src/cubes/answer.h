#pragma once

#include "cubes/bound_cube.h"
#include "plan/query.h"

namespace tufa::core {

class BoundCubes final : public QueryCubes {
 public:
  // They are tried in this order.
  explicit BoundCubes(List<const BoundCube*> cubes);

  const Node* answer(const Aggregate& aggregate, Query& query) const override;

 private:
  List<const BoundCube*> cubes_;
};

}  // namespace tufa::core
