// Plans a query over the schema `crm` of a PostgreSQL server and the schema `lake` of a DuckDB file, and prints the
// JSON. scripts/try_federation.py runs such plans on both. Usage: federation [SQL]
#include <tufa/tufa.h>

#include <iostream>

namespace {

// A database does all that its dialect can say.
tufa::Connector database(const std::string& schema, const std::string& own_schema, tufa::Dialect dialect) {
  const auto tables = [=](const std::vector<std::string>& path) {
    return path.front() == schema ? std::optional(std::vector{own_schema, path.back()}) : std::nullopt;
  };
  return {.name = schema,
          .tables = tables,
          .filters = [](const tufa::Expression& /*conjunct*/,
                        const tufa::Operator& /*rows*/) { return tufa::Connector::Filtering::Exact; },
          .absorbs = [](const tufa::Operator& /*top*/) { return true; },
          .dialect = dialect};
}

}  // namespace

int main(int argc, char** argv) try {
  tufa::Catalog catalog;
  catalog
      .add_ddl(R"(
    CREATE TABLE crm.customers (id INTEGER PRIMARY KEY, name VARCHAR NOT NULL, country VARCHAR, credit DECIMAL(9,2));
    CREATE TABLE crm.countries (code VARCHAR PRIMARY KEY, region VARCHAR);
    CREATE TABLE lake.orders (customer INTEGER, day DATE, total DECIMAL(9,2)))")
      .value();
  catalog.add_connector(database("crm", "public", tufa::Dialect::Postgres)).value();
  catalog.add_connector(database("lake", "main", tufa::Dialect::DuckDb)).value();
  const char* sample = R"(
    SELECT region, SUM(spent) AS spent FROM crm.customers
    JOIN (SELECT customer, SUM(total) AS spent FROM lake.orders WHERE day >= DATE '2026-03-01' GROUP BY customer) ON id = customer
    JOIN crm.countries ON country = code WHERE name LIKE 'A%' GROUP BY region)";
  std::cout << tufa::Planner(catalog).plan(argc > 1 ? argv[1] : sample).value().to_json(tufa::Dialect::DuckDb).value()
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
