// Walks a plan as a scheduler would, and reads it back from JSON as a worker would.
#include <tufa/tufa.h>

#include <iostream>

namespace {

void list_tables(const tufa::physical::Node& node) {
  if (const auto* scan = std::get_if<tufa::physical::Scan>(&node.op)) std::cout << ", scans " << scan->table.back();
  for (const tufa::physical::Node& input : node.inputs) list_tables(input);
}

}  // namespace

int main() try {
  const tufa::Planner planner{tufa::Catalog::load("shop.sql").value()};
  const tufa::Plan plan = planner.plan("SELECT day, COUNT(*) FROM visits GROUP BY day").value();
  const tufa::physical::Plan physical = plan.to_physical().value();
  for (const tufa::physical::Stage& stage : physical.stages) {
    std::cout << "stage " << stage.id << (stage.parallel ? " on every worker" : " once");
    for (const tufa::physical::Stage::Input& input : stage.inputs)
      std::cout << ", " << input.distribution << " from " << input.stage;
    list_tables(stage.root);
    std::cout << '\n';
  }
  const std::string json = plan.to_json().value();
  std::cout << (tufa::physical::Plan::from_json(json).value().to_json().value() == json ? "same bytes\n" : "changed\n");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
