// Adds the rule of prefix_rule.h to a planner.
#include <iostream>

#include "prefix_rule.h"

int main() try {
  tufa::Catalog catalog;
  catalog.add_ddl("CREATE TABLE visits (page VARCHAR)").value();
  tufa::Planner planner(catalog);
  planner.add_rule(prefix_rule()).value();
  std::cout << planner.plan("SELECT page FROM visits WHERE page LIKE '/docs/%'").value().to_text().value();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
