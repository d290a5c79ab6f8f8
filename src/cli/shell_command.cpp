#include <cstdio>
// It needs FILE declared first.
#include <editline.h>
#include <strings.h>
#include <unistd.h>

#include <cstring>
#include <iostream>
#include <set>

#include "cli/commands.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

constexpr const char* shell_help =
    "End a query with ; to see its plan. CREATE, ALTER and DROP change the catalog.\n"
    "Tab completes tables and columns.\n"
    "  .load FILE       add a catalog file\n"
    "  .set KEY=VALUE   change a setting\n"
    "  .tables          list the tables\n"
    "  .quit            leave, as Ctrl-D does\n";

// The editor's callbacks take no context.
std::set<std::string>& completable_names() {
  static std::set<std::string> names;
  return names;
}

void learn_names(const Catalog& catalog) {
  completable_names().clear();
  for (const TableInfo& table : catalog.tables()) {
    completable_names().insert(table.name);
    completable_names().insert(table.columns.begin(), table.columns.end());
  }
}

// The name being typed ends at the cursor.
std::string typed_prefix() {
  const std::string line(rl_line_buffer, static_cast<size_t>(rl_point));
  return line.substr(line.find_last_of(" \t,.()=<>+-*/") + 1);
}

std::vector<std::string> completions(const std::string& prefix) {
  std::vector<std::string> found;
  for (const std::string& name : completable_names()) {
    if (strncasecmp(name.c_str(), prefix.c_str(), prefix.size()) == 0) found.push_back(name);
  }
  return found;
}

// What all the candidates go on with.
char* complete(char* /*token*/, int* is_unique) {
  const std::string prefix = typed_prefix();
  const std::vector<std::string> found = completions(prefix);
  std::string common = found.empty() ? prefix : found[0];
  for (const std::string& name : found) common.erase(std::ranges::mismatch(common, name).in1, common.end());
  *is_unique = found.size() == 1 ? 1 : 0;
  return common.size() > prefix.size() ? strdup(common.c_str() + prefix.size()) : nullptr;
}

int list_completions(char* /*token*/, char*** list) {
  const std::vector<std::string> found = completions(typed_prefix());
  *list = found.empty() ? nullptr : static_cast<char**>(std::calloc(found.size(), sizeof(char*)));
  for (size_t i = 0; i < found.size() && *list != nullptr; ++i) (*list)[i] = strdup(found[i].c_str());
  return *list == nullptr ? 0 : static_cast<int>(found.size());
}

Result<void> run_dot_command(const std::string& line, Planner& planner, const Arguments& arguments) {
  const std::string command = line.substr(0, line.find(' '));
  const std::string argument = line.substr(std::min(line.find_first_not_of(' ', command.size()), line.size()));
  if (command == ".load") {
    Catalog catalog = planner.catalog();
    if (Result<void> added = add_catalog_file(catalog, argument, planner.settings(), arguments.list_skipped); !added)
      return added;
    planner.set_catalog(catalog);
    learn_names(catalog);
  } else if (command == ".set") {
    Settings settings = planner.settings();
    const Result<void> done = set_pair(settings, argument);
    return done ? planner.set_settings(settings) : done;
  } else if (command == ".tables") {
    for (const TableInfo& table : planner.catalog().tables()) std::cout << table.name << '\n';
  } else {
    std::cout << shell_help;
  }
  return {};
}

}  // namespace

int run_shell(const Arguments& arguments) {
  Planner planner = make_planner(arguments);
  learn_names(planner.catalog());
  // The editor would take input that cannot be read for its end.
  if (char unused = 0; read(STDIN_FILENO, &unused, 0) < 0) fail_io("cannot read standard input");
  const char* home = std::getenv("HOME");
  const std::string history = std::string(home != nullptr ? home : ".") + "/.tufa_history";
  el_hist_size = 1000;
  rl_set_complete_func(complete);
  rl_set_list_possib_func(list_completions);
  rl_initialize();
  read_history(history.c_str());
  std::cout << "tufa " << version() << ". .help lists the commands.\n";
  flush_output();

  ScriptRunner script(planner);
  StatementReader reader;
  bool is_inside_query = false;
  bool keeps_history = true;
  while (char* typed = readline(is_inside_query ? "  ... " : "tufa> ")) {
    const std::string line = typed;
    std::free(typed);
    if (keeps_history && write_history(history.c_str()) != 0) {
      std::cerr << "warning: cannot write " << history << '\n';
      keeps_history = false;
    }
    if (!is_inside_query && line.starts_with('.')) {
      if (line == ".quit" || line == ".exit") break;
      if (const Result<void> done = run_dot_command(line, planner, arguments); !done)
        std::cout << done.error().to_string() << '\n';
    } else {
      reader.feed(line + "\n");
      is_inside_query |= line.find_first_not_of(" \t") != std::string::npos;
    }
    while (const std::optional<Statement> statement = reader.next()) {
      const Result<std::string> text =
          script.run(statement->text, [&](const std::string& sql) { return explain({sql}, planner, arguments); });
      if (statement_kind(statement->text) != StatementKind::Query) learn_names(planner.catalog());
      std::cout << (text ? *text : text.error().to_string() + "\n");
      is_inside_query = false;
    }
    flush_output();
  }
  return planned;
}

}  // namespace tufa::cli
