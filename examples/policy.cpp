// Each manager sees the people whom they manage, with most of the SSN masked. The auditor sees all.
#include <tufa/tufa.h>

#include <iostream>

int main() try {
  tufa::Catalog catalog;
  catalog
      .add_ddl(R"(
    CREATE TABLE people (name VARCHAR, ssn VARCHAR, salary INTEGER, manager VARCHAR);
    CREATE VIEW payroll AS SELECT name, ssn, salary FROM people)")
      .value();
  tufa::Planner planner(catalog, tufa::Settings::parse("query.plan.cache.enabled=true").value());
  planner.set_policy_provider([](const std::string& user, const std::vector<std::string>& table) -> tufa::Policy {
    if (table.back() != "people" || user == "auditor") return {};
    return {.row_filter = "manager = CURRENT_USER", .masks = {{"ssn", "'***-**-' || RIGHT(ssn, 4)"}}};
  });

  // The division could fail, and so waits until the hidden rows are gone.
  const char* sql = "SELECT name, ssn FROM payroll WHERE name <> 'Lee' AND 100000 / salary > 1";
  for (const char* user : {"auditor", "kim"}) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    const tufa::Plan plan = planner.plan(sql, {.user = user, .cancellation = {deadline}}).value();
    std::cout << "for " << user << ":\n" << plan.to_text().value();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
