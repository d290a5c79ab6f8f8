#pragma once

#include <fmt/ranges.h>
#include <unistd.h>

#include <filesystem>

#include "examples/engine/cluster.h"
#include "tests/unit/support.h"

namespace tufa::test {

// Each row as text, sorted.
using Lines = std::vector<std::string>;

inline const char* const company_ddl = R"(
  CREATE TABLE people (id INTEGER PRIMARY KEY, name VARCHAR NOT NULL, ssn VARCHAR NOT NULL, salary INTEGER, code VARCHAR,
                       manager VARCHAR, team INTEGER, hired DATE, skills VARCHAR[]);
  CREATE TABLE teams (team INTEGER PRIMARY KEY, title VARCHAR, budget DECIMAL(9,2), parent INTEGER);
  CREATE TABLE grants (who VARCHAR, team INTEGER);
  CREATE VIEW payroll AS SELECT id, name, ssn, salary, code FROM people;
  CREATE VIEW totals AS SELECT team, SUM(salary) AS paid, MAX(ssn) AS ssn FROM people GROUP BY team;)";

// The rows that kim does not manage have values on which expressions fail.
inline const char* const company_rows = R"(
  INSERT INTO people VALUES
    (1, 'Ann', '111-11-1111', 100, '7', 'kim', 1, '2020-01-05', ['sql', 'c']), (2, 'Bo', '222-22-2222', 250, '8', 'kim', 1, '2021-06-01', []),
    (3, 'Cy', '333-33-3333', NULL, '9', 'kim', 2, '2023-02-11', NULL), (4, 'Di', '444-44-4444', 2000000000, 'secret', 'lee', 2, '2019-12-31', ['go']),
    (5, 'Ed', '555-55-5555', 0, 'x', 'lee', 3, '2024-03-01', ['c']), (6, 'Flo', '666-66-6666', 250, '7', 'kim', NULL, NULL, ['sql']),
    (7, 'Gus', '777-77-7777', -5, '', NULL, 3, '2024-01-01', ['c', 'go']);
  INSERT INTO teams VALUES (1, 'core', 1000.50, NULL), (2, 'tools', 20.00, 1), (3, 'labs', -7.25, 2), (4, 'idle', NULL, 1);
  INSERT INTO grants VALUES ('kim', 1), ('lee', 2), ('lee', 3);)";

inline Catalog company() {
  Catalog catalog;
  catalog.add_ddl(company_ddl).value();
  return catalog;
}

// DuckDB with some rows. It runs SQL as written, and plans both as one query and stage by stage on three workers.
class Database {
 public:
  explicit Database(const std::string& setup) {
    static int count = 0;
    path_ = std::filesystem::temp_directory_path() / fmt::format("tufa-test-{}-{}.duckdb", getpid(), ++count);
    {
      engine::Owned<duckdb_database, duckdb_close> file;
      duckdb_open(path_.c_str(), &file.handle);
      engine::Connection(file).execute(setup);
    }
    cluster_ = std::make_unique<engine::Cluster>(path_, 3, Json::object());
    duckdb_open(nullptr, &memory_.handle);
    connection_ = std::make_unique<engine::Connection>(memory_);
    connection_->execute(setup);
  }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  Lines rows_of(const std::string& sql) {
    connection_->execute("SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
    Lines rows = query(sql);
    connection_->execute("RESET integer_division; RESET default_null_order");
    return rows;
  }
  Lines rows_as_one_query(const Plan& plan) { return query(plan.to_sql(Dialect::DuckDb).value()); }

  Lines rows_in_stages(const Plan& plan) try {
    physical::Plan staged = plan.to_physical(Dialect::DuckDb).value();
    for (physical::Stage& stage : staged.stages) read_connectors_in_place(stage);
    return lines_of(cluster_->run(staged, false).rows);
  } catch (const engine::Failure& failure) {
    return {failure.error.to_string()};
  }

  void expect_rows(const Result<Plan>& plan, const Lines& expected) {
    ASSERT_TRUE(plan) << error_of(plan);
    EXPECT_EQ(rows_as_one_query(*plan), expected) << plan->to_sql(Dialect::DuckDb).value();
    EXPECT_EQ(rows_in_stages(*plan), expected) << plan->to_text().value();
  }

  void expect_rows_of(const Result<Plan>& plan, const std::string& sql) {
    SCOPED_TRACE(sql);
    const Lines expected = rows_of(sql);
    ASSERT_FALSE(!expected.empty() && expected[0].starts_with("ENGINE_ERROR")) << expected[0];
    expect_rows(plan, expected);
  }

 private:
  static std::string text_of(const engine::Cell& cell) {
    if (!cell.items) return cell.text.value_or("NULL");
    std::vector<std::string> items;
    for (const engine::Cell& item : *cell.items) items.push_back(text_of(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }

  static Lines lines_of(const engine::Rows& rows) {
    Lines lines;
    for (const auto& row : rows) {
      std::vector<std::string> cells;
      cells.reserve(row.size());
      for (const engine::Cell& cell : row) cells.push_back(text_of(cell));
      lines.push_back(fmt::format("{}", fmt::join(cells, "|")));
    }
    std::ranges::sort(lines);
    return lines;
  }

  Lines query(const std::string& sql) try {
    return lines_of(connection_->query(fmt::format("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ({})", sql)));
  } catch (const engine::Failure& failure) {
    return {failure.error.to_string()};
  }

  // A worker sees its share of each table, and a stage that runs once sees all, just as their connector would.
  static void read_connectors_in_place(physical::Stage& stage) {
    std::vector<std::string> sources;
    engine::for_each_node(stage.root, [&](const physical::Node& node) {
      const auto* scan = node.other_op ? std::get_if<physical::ConnectorScan>(&*node.other_op) : nullptr;
      if (scan == nullptr) return;
      std::vector<std::string> names;
      names.reserve(scan->columns.size());
      for (const physical::Column& column : scan->columns) names.push_back(engine::quoted(column.name));
      sources.push_back(
          fmt::format("{}({}) AS MATERIALIZED ({})", scan->name, fmt::join(names, ", "), scan->sql.value_or("")));
    });
    if (sources.empty()) return;
    for (std::optional<std::string>* sql : {&stage.sql, &stage.accumulator_sql}) {
      if (*sql) *sql = fmt::format("WITH {} {}", fmt::join(sources, ", "), **sql);
    }
  }

  std::filesystem::path path_;
  std::unique_ptr<engine::Cluster> cluster_;
  engine::Owned<duckdb_database, duckdb_close> memory_;
  std::unique_ptr<engine::Connection> connection_;
};

// One for many tests. It is closed after the last, since DuckDB cannot be once a thread's own objects are gone.
inline Database& lasting_database(const std::string& setup) {
  struct Owner : ::testing::Environment {
    void TearDown() override { database.reset(); }
    std::unique_ptr<Database> database;
  };
  auto* owner = new Owner;
  ::testing::AddGlobalTestEnvironment(owner);
  owner->database = std::make_unique<Database>(setup);
  return *owner->database;
}

inline Database& company_database() {
  static Database& database = lasting_database(std::string(company_ddl) + company_rows);
  return database;
}

// The error of a builder's call, or "no error".
template <class Build>
std::string thrown_by(Build&& build) {
  try {
    build();
    return "no error";
  } catch (const BadResult& bad) {
    return bad.error().to_string();
  }
}

}  // namespace tufa::test
