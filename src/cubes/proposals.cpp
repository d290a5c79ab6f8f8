#include "cubes/proposals.h"

#include <algorithm>

namespace tufa::core {
namespace {

// Aggregates with the same tables and dimensions, and how many queries have them.
struct Shape {
  CubeNeeds needs;
  double count = 0;
};

std::vector<Shape> shapes_in(const std::vector<QueryNeeds>& log) {
  std::map<std::string, Shape> by_text;
  for (const QueryNeeds& query : log) {
    for (const CubeNeeds& needs : query.aggregates) {
      CubeNeeds grain = needs;
      grain.metrics.clear();
      Shape& shape = by_text.try_emplace(grain.definition(""), Shape{grain}).first->second;
      shape.needs.add(needs);
      shape.count += query.count / static_cast<double>(query.aggregates.size());
    }
  }
  std::vector<Shape> shapes;
  shapes.reserve(by_text.size());
  for (auto& [text, shape] : by_text) shapes.push_back(std::move(shape));
  std::ranges::stable_sort(shapes, std::greater(), &Shape::count);
  return shapes;
}

bool is_small(const CubeNeeds& cube) {
  // A sketch takes the room of hundreds of facts.
  return cube.estimated_rows() <= std::max(cube.fact_rows / (cube.has_sketches ? 5000 : 10), 1.0);
}

struct Proposal {
  Shape cube;
  std::vector<size_t> served;
};

// Adds the commonest shapes first, as long as the cube stays small.
Proposal grow_from(size_t seed, const std::vector<Shape>& shapes) {
  Proposal proposal{shapes[seed], {seed}};
  for (size_t other = 0; other < shapes.size(); ++other) {
    if (other == seed || shapes[other].needs.from != proposal.cube.needs.from) continue;
    CubeNeeds wider = proposal.cube.needs;
    wider.add(shapes[other].needs);
    if (!is_small(wider)) continue;
    proposal.cube = {std::move(wider), proposal.cube.count + shapes[other].count};
    proposal.served.push_back(other);
  }
  return proposal;
}

}  // namespace

std::vector<CubeNeeds> choose_cubes(const std::vector<QueryNeeds>& log, size_t most_cubes) {
  constexpr size_t most_seeds = 50;
  constexpr double least_share = 0.01;
  double total = 0;
  for (const QueryNeeds& query : log) total += query.count;
  std::vector<Shape> shapes = shapes_in(log);
  std::erase_if(shapes, [](const Shape& shape) { return !is_small(shape.needs); });
  std::vector<CubeNeeds> cubes;
  while (cubes.size() < most_cubes && !shapes.empty()) {
    Proposal best = grow_from(0, shapes);
    for (size_t seed = 1; seed < std::min(shapes.size(), most_seeds); ++seed) {
      Proposal other = grow_from(seed, shapes);
      if (other.cube.count > best.cube.count) best = std::move(other);
    }
    if (best.cube.count < least_share * total) break;
    cubes.push_back(best.cube.needs);
    for (const size_t served : best.served) shapes[served].count = 0;
    std::erase_if(shapes, [](const Shape& shape) { return shape.count == 0; });
  }
  return cubes;
}

}  // namespace tufa::core
