// tufa-interpret: plans the queries on standard input, runs them, and prints a line of JSON for each.
//
//   echo 'SELECT SUM(a) FROM t' | tufa-interpret --catalog schema.sql --tables tables.json
//
// tables.json gives each table's rows as a query, and its layout, which must be the one that the catalog states:
//
//   {"t": {"query": "VALUES (1, 'x'), (2, NULL)", "partitionedBy": ["a"], "replicated": false}}
#include <tufa/planner.h>
#include <tufa/statements.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "interpreter.h"

namespace interpreter {
namespace {

using Json = nlohmann::json;

Table load_table(const tufa::Planner& planner, const std::string& name, const Json& description) {
  const tufa::Plan whole = planner.plan("TABLE " + name).value();
  const tufa::Plan contents = planner.plan(description.at("query").get<std::string>()).value();
  const view::Items<view::Column> columns = whole.view().result_schema;
  Table table{.rows = Cluster().run(contents.view()), .replicated = description.value("replicated", false)};
  for (Row& row : table.rows) {
    if (row.size() != columns.size()) fail("the rows of " + name + " have the wrong number of columns");
    for (size_t ordinal = 0; ordinal < row.size(); ++ordinal) row[ordinal] = cast(row[ordinal], columns[ordinal].type);
  }
  for (const std::string& key : description.value("partitionedBy", std::vector<std::string>())) {
    const auto found = std::ranges::find(columns, key, &view::Column::name);
    if (found == columns.end()) fail("no column is called " + key);
    table.partitioned_by.push_back(static_cast<uint32_t>(std::distance(columns.begin(), found)));
  }
  return table;
}

// Values are text, which keeps every digit.
Json to_json(const Value& value) {
  if (value.is_null()) return nullptr;
  if (!value.is<Row>()) return to_text(value);
  Json items = Json::array();
  for (const Value& item : value.as<Row>()) items.push_back(to_json(item));
  return items;
}

Json answer(const tufa::Planner& planner, const Cluster& cluster, const std::string& sql) {
  try {
    const tufa::Plan plan = planner.plan(sql).value();
    Json types = Json::array(), rows = Json::array();
    for (const view::Column column : plan.view().result_schema) types.push_back(column.type.to_string());
    for (const Row& row : cluster.run(plan.view())) rows.push_back(to_json(row));
    return {{"types", types}, {"rows", rows}, {"fromCache", plan.from_cache()}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

int run(int argc, char** argv) {
  std::vector<std::string> catalog_files, assignments;
  std::string tables_file;
  Cluster cluster{.workers = 3};
  CLI::App app("Runs the queries on standard input, by interpreting tufa's plans");
  app.add_option("--catalog", catalog_files, "DDL or JSON");
  app.add_option("--set", assignments, "A setting, as key=value");
  app.add_option("--tables", tables_file, "The rows of the tables")->required()->check(CLI::ExistingFile);
  app.add_option("--workers", cluster.workers, "How many to simulate. With singleNode, give 1")
      ->check(CLI::Range(1, 1000));
  CLI11_PARSE(app, argc, argv);

  tufa::Catalog catalog;
  for (const std::string& file : catalog_files) catalog.add_file(file).value();
  tufa::Settings settings;
  for (const std::string& assignment : assignments) settings.override_with(tufa::Settings::parse(assignment).value());
  const tufa::Planner planner(catalog, settings);
  const Json tables = Json::parse(std::ifstream(tables_file));
  for (const auto& [name, description] : tables.items()) cluster.tables[name] = load_table(planner, name, description);

  tufa::StatementReader reader;
  reader.feed(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  reader.finish();
  bool all_ran = true;
  while (const std::optional<tufa::Statement> statement = reader.next()) {
    const Json outcome = answer(planner, cluster, statement->text);
    all_ran = all_ran && !outcome.contains("error");
    std::cout << outcome << '\n';
  }
  if (!std::cout.flush()) fail("cannot write the output");
  return all_ran ? 0 : 1;
}

}  // namespace
}  // namespace interpreter

int main(int argc, char** argv) {
  try {
    return interpreter::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
