#include <cmath>
#include <iomanip>
#include <map>
#include <sstream>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/query_log.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

std::vector<std::string> read_sketch_tables(const Arguments& arguments) {
  std::vector<std::string> texts;
  for (const std::string& path : arguments.sketch_tables) {
    texts.emplace_back();
    read_input(path, [&](std::string_view bytes) { texts.back() += bytes; });
    if (const Result<std::string> table = sketch_table(texts); !table) {
      Error error = table.error();
      error.file = path;
      throw UsageError{error};
    }
  }
  return texts;
}

// Escapes control characters, as JSON does.
std::string shown(const Json& text) {
  const std::string json = dump(text);
  return text.is_string() ? json.substr(1, json.size() - 2) : json;
}

std::string cube_text(const Json& cube) {
  std::ostringstream out;
  out << "Cube " << shown(cube["name"]) << '\n' << std::setprecision(3);
  for (const Json& metric : cube["metrics"]) {
    out << "  " << shown(metric["name"]) << ": " << shown(metric["strategy"]);
    if (metric.contains("table")) out << " in " << shown(metric["table"]);
    if (metric.contains("size"))
      out << ", " << shown(metric["sketch"]) << " of size " << metric["size"] << ", "
          << 100 * metric["expectedError"].get<double>() << "% " << shown(metric["errorKind"]);
    out << "\n    " << shown(metric["reason"]) << '\n';
    for (const Json& warning : metric.value("warnings", Json::array()))
      out << "    Warning: " << shown(warning) << '\n';
  }
  for (const Json& statement : cube["build"]) out << '\n' << statement.get<std::string>() << ";\n";
  if (cube.contains("ingestion")) out << "\nFor Druid's ingestion:\n" << dump(cube["ingestion"], 2) << '\n';
  out << "\nFor --catalog:\n" << dump(cube["catalog"]);
  return out.str();
}

std::string sketches_text(const Json& table) {
  std::ostringstream out;
  for (const Json& sketch : table["sketches"]) {
    out << shown(sketch["name"]) << ": " << shown(sketch["family"]) << " of size " << sketch["size"] << ", "
        << shown(sketch["error"]) << "; format " << shown(sketch["format"]) << "; items";
    for (const Json& item : sketch["items"]) out << ' ' << shown(item);
    for (const auto& engine : sketch["engines"].items()) {
      out << "\n  " << shown(engine.key()) << " (" << shown(engine.value()["evidence"]) << ")";
      for (const char* field : {"hashing", "write", "merge", "read", "ingest", "load", "caveat"}) {
        if (engine.value().contains(field))
          out << "\n    " << std::left << std::setw(9) << field << shown(engine.value()[field]);
      }
    }
    out << "\n\n";
  }
  std::map<std::pair<std::string, std::string>, std::string> matrix;
  for (const Json& way : table["portability"]) {
    std::string& cell = matrix[{shown(way["writer"]), shown(way["reader"])}];
    cell += (cell.empty() ? "" : ", ") + shown(way["family"]) + " (" + shown(way["evidence"]) +
            (way["readable"] == true ? ")" : "; not in SQL)");
  }
  out << "Portability. A pair that is not listed shares no sketch.\n"
      << std::setw(15) << "writer" << std::setw(15) << "reader" << "sketches";
  for (const auto& [pair, cell] : matrix)
    out << '\n' << std::setw(14) << pair.first << ' ' << std::setw(14) << pair.second << ' ' << cell;
  return out.str();
}

std::vector<LoggedQuery> read_logs(const std::vector<std::string>& paths) {
  std::vector<LoggedQuery> log;
  const auto add_record = [&](const Json& record) {
    const bool has_sql = record.contains("sql") && record["sql"].is_string();
    log.push_back({record[has_sql ? "sql" : "template"], !has_sql});
  };
  for (const std::string& path : paths) {
    std::string text;
    read_input(path, [&](std::string_view bytes) { text += bytes; });
    if (is_query_log(text)) {
      for_each_log_record(text, path, add_record, "sql");
      continue;
    }
    StatementReader reader;
    reader.feed(text);
    reader.finish();
    while (const std::optional<Statement> statement = reader.next()) log.push_back({statement->text});
  }
  return log;
}

std::string proposals_text(const Json& proposals) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(0) << "-- These answer " << proposals["answered"] << " of "
      << proposals["queries"] << " queries.";
  if (proposals["unplanned"] != 0)
    out << " " << proposals["unplanned"] << " could not be planned, as for: " << shown(proposals["firstError"]);
  if (proposals["cubes"].empty())
    out << "\n-- No cube for them would be far smaller than its facts, by the catalog's statistics. tufa analyze "
           "gathers those.";
  for (const Json& cube : proposals["cubes"]) {
    out << "\n\n-- " << 100 * cube["share"].get<double>() << "% of the queries. About "
        << cube["estimatedRows"].get<double>() << " rows and " << std::ceil(cube["estimatedBytes"].get<double>() / 1000)
        << " kB, for " << cube["factRows"].get<double>() << " facts.\n"
        << cube["sql"].get<std::string>() << ';';
  }
  return out.str();
}

}  // namespace

int run_cube(const Arguments& arguments) {
  CubeOptions options{arguments.dialect.empty() ? Dialect::Spark : or_exit(dialect_named(arguments.dialect)),
                      {},
                      arguments.sketches,
                      read_sketch_tables(arguments)};
  for (const std::string& reader : arguments.readers) options.readers.push_back(or_exit(dialect_named(reader)));
  Session session(arguments);
  if (!arguments.logs.empty()) {
    if (options.readers.empty()) options.readers = {options.writer};
    const std::string proposals =
        or_exit(propose_cubes(session.planner, read_logs(arguments.logs), options, arguments.most_cubes));
    print(arguments.wants_json() ? proposals : proposals_text(Json::parse(proposals)), arguments.wants_json());
    return session.finish();
  }
  session.script.designs_cubes = true;
  session.for_each_statement([&](const std::string& sql) -> Result<std::string> {
    const Result<std::string> cube = design_cube(session.planner.catalog(), sql, options);
    return !cube || arguments.wants_json() ? cube : cube_text(Json::parse(*cube));
  });
  return session.finish();
}

int list_sketches(const Arguments& arguments) {
  const std::string table = or_exit(sketch_table(read_sketch_tables(arguments)));
  print(arguments.wants_json() ? table : sketches_text(Json::parse(table)), arguments.wants_json());
  return planned;
}

}  // namespace tufa::cli
