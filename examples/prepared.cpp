// One prepared query over recent and archived rows. Its plan reads the archive only for values that reach back to it.
#include <tufa/tufa.h>

#include <iostream>

int main() try {
  tufa::Catalog catalog;
  catalog
      .add_ddl(R"(
    CREATE TABLE hot (ts TIMESTAMP, page VARCHAR);
    CREATE TABLE cold (ts TIMESTAMP, page VARCHAR);
    CREATE VIEW events AS SELECT * FROM hot WHERE ts >= TIMESTAMP '2026-01-01'
                UNION ALL SELECT * FROM cold WHERE ts < TIMESTAMP '2026-01-01')")
      .value();
  const tufa::Planner planner(catalog);
  const tufa::Prepared query = planner.prepare("SELECT page, COUNT(*) FROM events WHERE ts > ? GROUP BY page").value();
  std::cout << "the parameter is a " << query.parameters()[0].type << '\n';
  for (const char* since : {"2026-06-01", "2026-07-15", "2025-03-01", "2026-09-30"}) {
    const tufa::Plan plan = query.bind({since}).value();
    const bool reads_cold = plan.to_text().value().find("Scan cold") != std::string::npos;
    std::cout << since << ": " << (plan.from_cache() ? "reused" : "planned")
              << (reads_cold ? ", hot and cold\n" : ", hot alone\n");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
