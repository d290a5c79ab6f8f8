// A key-value store that has an index on user_id, and can count and take the top rows by itself.
#include <tufa/tufa.h>

#include <algorithm>
#include <iostream>

namespace {

using Filtering = tufa::Connector::Filtering;

bool is_column(const tufa::Expression& value, const tufa::Operator& rows, const std::string& name) {
  const std::vector<std::string> names = rows.column_names();
  return std::ranges::count(names, name) == 1 && value == rows.column(name);
}

Filtering filters(const tufa::Expression& conjunct, const tufa::Operator& rows) {
  const std::vector<tufa::Expression> args = conjunct.args();
  if (rows.name() != "Scan" || args.size() != 2 || args[1].name() != "LITERAL") return Filtering::No;
  if (conjunct.name() == "EQUALS" && is_column(args[0], rows, "user_id")) return Filtering::Exact;
  // It skips whole blocks by their first and last days, so other days' rows can remain.
  return conjunct.name() == "GREATER_THAN" && is_column(args[0], rows, "day") ? Filtering::Inexact : Filtering::No;
}

bool absorbs(const tufa::Operator& top) {
  const auto counts_rows = [](const tufa::FunctionCall& call) {
    return call.function == "COUNT" && call.args.empty() && !call.filter;
  };
  if (top.name() == "Aggregate") return top.grouping_sets().empty() && std::ranges::all_of(top.calls(), counts_rows);
  return top.name() == "Sort" && !top.offset();
}

// It names no literal, so one cached plan serves every user_id. The engine reads those in the plan.
std::string handle(const tufa::Operator& pushed) {
  if (pushed.name() == "Scan") return pushed.table();
  return handle(pushed.inputs()[0]) + (pushed.name() == "Filter" ? "|seek"
                                       : pushed.name() == "Sort" ? "|top"
                                                                 : "|count");
}

}  // namespace

int main() try {
  tufa::Catalog catalog;
  catalog.add_ddl("CREATE TABLE clicks (user_id BIGINT, day DATE, page VARCHAR)").value();
  const auto tables = [](const std::vector<std::string>& path) {
    return path.back() == "clicks" ? std::optional(path) : std::nullopt;
  };
  catalog.add_connector({.name = "store", .tables = tables, .filters = filters, .absorbs = absorbs, .handle = handle})
      .value();
  const tufa::Planner planner(catalog);
  for (const char* sql :
       {"SELECT page, COUNT(*) AS n FROM clicks WHERE user_id = 7 GROUP BY page ORDER BY n DESC LIMIT 3",
        "SELECT COUNT(*) FROM clicks WHERE user_id = 7 AND day > DATE '2026-01-01' AND page LIKE '/docs%'"})
    std::cout << sql << '\n' << planner.plan(sql).value().to_text().value() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
