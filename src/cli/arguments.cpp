#include "cli/arguments.h"

#include <tufa/check.h>
#include <tufa/reference.h>

#include <CLI/CLI.hpp>

#include "cli/terminal.h"

namespace tufa::cli {
namespace {

void add_repeated(CLI::App& command, const std::string& name, std::vector<std::string>& values, const std::string& type,
                  const std::string& help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_choice(CLI::App& command, const std::string& name, std::string& value, const std::vector<std::string>& choices,
                const std::string& help) {
  command.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void add_configuration(CLI::App& command, Arguments& into) {
  add_repeated(command, "--catalog", into.catalogs, "FILE",
               "DDL, or statistics as JSON; later files add to earlier ones");
  command.add_flag("--list-skipped", into.list_skipped, "List the catalog's statements that were passed over");
  add_repeated(command, "--config", into.configs, "FILE", "Settings, as a properties file");
  add_repeated(command, "--set", into.settings, "KEY=VALUE", "A setting, over those of --config");
}

CLI::App& add_query_command(CLI::App& app, const std::string& name, const std::string& help, Arguments& into) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("inputs", into.inputs, "Files of SQL, or - for standard input")->type_name("FILE");
  add_repeated(command, "-e,--execute", into.queries, "SQL", "SQL given here");
  add_configuration(command, into);
  command
      .add_option("--cluster-config", into.cluster_config, "Settings over all those, read again when the file changes")
      ->type_name("FILE");
  command.add_option("--query-log", into.query_log, "Append a line of JSON for each query; - is standard error")
      ->type_name("FILE");
  command.add_flag("--metrics", into.metrics, "End standard error with the meters, as JSON");
  return command;
}

}  // namespace

std::optional<int> parse_arguments(int argc, char** argv, Arguments& into) {
  CLI::App app("tufa plans SQL queries for a distributed engine.", "tufa");
  app.set_version_flag("--version", "tufa " + version());
  app.require_subcommand(0, 1);

  CLI::App& explain = add_query_command(app, "explain", "Print the plan for a person", into);
  add_choice(explain, "--format", into.format, {"text", "dot", "html"}, "Output format");
  explain.add_flag("--trace", into.trace, "Show each rule that fired, as a diff");
  std::vector<std::string> rule_names;
  for (const RuleInfo& rule : rules()) rule_names.push_back(rule.name);
  add_choice(explain, "--why-not", into.why_not, rule_names, "Say why this rule declined");
  explain.get_option("--why-not")->option_text("RULE");

  explain.add_option("--actuals", into.actuals, "Show a run's figures on the page, from tufa-run --actuals")
      ->type_name("FILE");

  CLI::App& diff = add_query_command(app, "diff", "Compare a query's plans under two settings or catalogs", into);
  add_repeated(diff, "--other-catalog", into.other_catalogs, "FILE",
               "The second plan's catalog, in place of --catalog");
  add_repeated(diff, "--other-config", into.other_configs, "FILE", "More settings for the second plan");
  add_repeated(diff, "--other-set", into.other_settings, "KEY=VALUE", "One more setting for the second plan");

  CLI::App& shell =
      *app.add_subcommand("shell", "Explain queries as they are typed; tufa alone on a terminal does this");
  add_configuration(shell, into);
  add_configuration(app, into);
  for (CLI::App* command : {&explain, &diff, &shell}) {
    add_choice(*command, "--phase", into.phase,
               {"BIND", "BASIC", "FILTER_PUSHDOWN", "PROJECT_PUSHDOWN", "PRUNE", "JOIN_ORDER", "POST_LOGICAL"},
               "Stop after this phase");
    command->add_flag("--estimates", into.estimates, "Show estimated rows");
    add_choice(*command, "--color", into.color, {"auto", "always", "never"},
               "By default on a terminal, unless NO_COLOR is set");
    command->add_option("--width", into.width, "Cut lines to this many characters, or not at all with 0");
  }

  CLI::App& plan = add_query_command(app, "plan", "Print the physical plan as JSON or Substrait", into);
  add_choice(plan, "--sql", into.dialect, {"duckdb"}, "Add each stage's SQL");
  plan.add_flag_callback(
      "--estimates", [&into] { into.settings.emplace_back("includeEstimates=true"); },
      "Add each stage's estimated rows");
  add_choice(plan, "--format", into.format, {"json", "substrait"}, "Output format");
  add_choice(plan, "--for", into.substrait_target, {"spec", "datafusion", "acero"},
             "Who is to read the Substrait; spec by default");
  plan.add_option("--stages", into.stage_folder,
                  "Write Substrait for each stage here, and print the JSON that joins them")
      ->type_name("FOLDER");

  const std::vector<std::string> dialects{"duckdb", "spark", "trino", "postgres", "druid", "pinot", "clickhouse"};
  CLI::App& rewrite = add_query_command(app, "rewrite", "Print the optimized query as SQL", into);
  add_choice(rewrite, "--dialect", into.dialect, dialects, "The engine that is to run it");
  for (CLI::App* command : {&explain, &diff, &plan, &rewrite})
    add_choice(*command, "--from", into.input_format, {"sql", "substrait"},
               "With substrait, each file is one binary plan");

  CLI::App& normalize =
      add_query_command(app, "normalize", "Print the template, the literals, and what the plan needs of them", into);
  normalize.add_flag("--summary", into.summary, "Group the queries, or the lines of a query log, by template");

  CLI::App& bench = add_query_command(app, "bench", "Time planning, afresh and through the plan cache", into);
  CLI::App& functions = *app.add_subcommand("functions", "List the functions");
  CLI::App& rule_list = *app.add_subcommand("rules", "List the rules");
  CLI::App& cube =
      add_query_command(app, "cube", "Design the tables of a CREATE MATERIALIZED VIEW, with sketches", into);
  add_choice(cube, "--writer", into.dialect, dialects, "The engine that builds it");
  add_repeated(cube, "--reader", into.readers, "ENGINE", "An engine that is to query it");
  add_repeated(cube, "--sketch", into.sketches, "[METRIC=]FAMILY", "Use this sketch, or refuse");
  add_repeated(cube, "--from-log", into.logs, "FILE", "Propose cubes for these queries: SQL, or a query log");
  cube.add_option("--max-cubes", into.most_cubes, "Propose no more than this; 5 by default")
      ->check(CLI::PositiveNumber)
      ->needs("--from-log");
  for (const char* name : {"inputs", "--execute"}) cube.get_option("--from-log")->excludes(cube.get_option(name));
  cube.callback([&into] {
    if (into.logs.empty() && (into.dialect.empty() || into.readers.empty()))
      throw CLI::RequiredError(into.dialect.empty() ? "--writer" : "--reader");
  });
  CLI::App& sketches = *app.add_subcommand("sketches", "List which engine writes and reads which sketch");
  for (CLI::App* command : {&cube, &sketches})
    add_repeated(*command, "--sketch-table", into.sketch_tables, "FILE", "More sketches or engines, as JSON");
  for (CLI::App* command : {&cube, &sketches, &rewrite, &normalize, &bench, &functions, &rule_list})
    add_choice(*command, "--format", into.format, {"text", "json"}, "Output format");

  CLI::App& lineage =
      add_query_command(app, "lineage", "Print what a statement reads, and each column's sources", into);
  add_choice(lineage, "--format", into.format, {"text", "json", "dot"}, "Output format");

  CLI::App& check = add_query_command(app, "check", "Plan files and folders, and print only errors and warnings", into);
  check.get_option("inputs")->description("Files, folders of *.sql, or - for standard input")->type_name("PATH");
  check.remove_option(check.get_option("--query-log"));
  add_choice(check, "--format", into.format, {"text", "json"}, "Output format");
  std::vector<std::string> codes = warning_codes();
  codes.emplace_back("all");
  add_repeated(check, "--fail-on", into.failing_warnings, "CODE", "Exit with 1 if there is such a warning");
  add_repeated(check, "--ignore", into.ignored_warnings, "CODE", "Leave out such warnings");
  for (const char* name : {"--fail-on", "--ignore"})
    check.get_option(name)->delimiter(',')->transform(CLI::IsMember(codes, CLI::ignore_case));

  CLI::App& analyze = *app.add_subcommand("analyze", "Print SQL whose rows are the statistics of the catalog's tables");
  add_configuration(analyze, into);
  add_choice(analyze, "--dialect", into.dialect, {"duckdb", "postgres"}, "The engine that is to run it");
  analyze.get_option("--dialect")->required();
  add_repeated(analyze, "--table", into.tables, "NAME", "Measure this table; by default, all of them");
  analyze.add_option("--sample-rows", into.sample_rows, "Read about this many rows of a larger table, or all with 0")
      ->check(CLI::NonNegativeNumber);
  analyze.add_flag("--from-pg-stats", into.from_pg_stats, "Read PostgreSQL's own statistics, and no table");

  CLI::App& golden = *app.add_subcommand("golden", "Run golden-plan files");
  golden.add_option("paths", into.inputs, "Files, or folders of *.test and *.golden files")->required();
  golden.add_flag("--update", into.update, "Fill in or rewrite the expected text");
  golden.add_option("--filter", into.filter, "Run only blocks with this text in their FILE:LINE, command or SQL");
  golden.add_option("--junit", into.junit, "Write the results as JUnit XML")->type_name("FILE");
  add_configuration(golden, into);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? planned : misused;
  }
  if (app.get_subcommands().empty() && !is_terminal(STDIN_FILENO)) {
    std::cerr << app.help();
    return misused;
  }
  into.command = app.get_subcommands().empty() ? "shell" : app.get_subcommands()[0]->get_name();
  return std::nullopt;
}

}  // namespace tufa::cli
