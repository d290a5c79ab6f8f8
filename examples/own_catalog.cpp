// Tables come from the engine's own metadata when a query first names them, and say what their scans can do.
#include <tufa/tufa.h>

#include <iostream>

namespace {

std::optional<tufa::TableDefinition> find_table(const std::vector<std::string>& path) {
  if (path.back() != "visits") return std::nullopt;
  return tufa::TableDefinition{
      .columns = {{.name = "page", .type = "VARCHAR", .nullable = false, .distinct = 45'000},
                  {.name = "latency_ms", .type = "INTEGER"}},
      .rows = 5e9,
      .scan = {.filters = {"EQUALS", "IN_SET", "GREATER_THAN"}, .limit = true},
  };
}

}  // namespace

int main() try {
  tufa::Catalog catalog;
  catalog.set_table_provider(find_table);
  const tufa::Planner planner(catalog);
  std::cout << planner.plan("SELECT page FROM visits WHERE latency_ms > 900 LIMIT 5").value().to_text().value();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
