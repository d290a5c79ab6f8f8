// The rule of vector_search_rule.h puts an operator of the engine's own in a plan, and the engine reads it back.
#include <iostream>

#include "vector_search_rule.h"

namespace {

void find_searches(const tufa::view::Node& node) {
  for (const tufa::view::Node& input : node.inputs) find_searches(input);
  if (node.op != tufa::view::Op::Custom) return;
  const auto search = node.as<tufa::view::Custom>();
  std::cout << "the engine runs " << search.name << " with " << search.payload << " for "
            << std::get<int64_t>(search.args[2].value()) << " rows\n";
}

}  // namespace

int main() try {
  tufa::Planner planner(vector_catalog());
  planner.add_rule(vector_search_rule()).value();
  const tufa::Plan plan =
      planner.plan("SELECT title FROM documents ORDER BY distance(embedding, [0.1, 0.9]) LIMIT 5").value();
  std::cout << plan.to_text().value();
  for (const tufa::view::Stage& stage : plan.view().stages) find_searches(stage.root);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
