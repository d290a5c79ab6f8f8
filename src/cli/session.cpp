#include "cli/session.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <iostream>
#include <span>

#include "cli/json.h"
#include "cli/terminal.h"

namespace tufa::cli {

void fail_io(const std::string& what, int cause) {
  throw UsageError{{"IO_ERROR", what + ": " + std::generic_category().message(cause)}};
}

Result<void> set_pair(Settings& settings, const std::string& pair) {
  const size_t equals = pair.find('=');
  if (equals == std::string::npos) return Error{"BAD_SETTING", "a setting is KEY=VALUE, not " + pair};
  return settings.set(pair.substr(0, equals), pair.substr(equals + 1));
}

Result<void> add_catalog_file(Catalog& catalog, const std::string& path, const Settings& settings, bool lists_skipped) {
  const size_t earlier = catalog.skipped().size();
  if (Result<void> added = catalog.add_file(path, settings); !added) return added;
  // An export that failed leaves such a file.
  if (std::error_code error; std::filesystem::file_size(path, error) == 0)
    std::cerr << path + ": warning: the file is empty\n";
  const std::vector<SkippedStatement> skipped = catalog.skipped();
  size_t unlisted = 0;
  for (const SkippedStatement& each : std::span(skipped).subspan(earlier)) {
    const std::string place = each.file + ":" + std::to_string(each.line) + ": ";
    if (!each.table.empty()) {
      std::cerr << place + "warning: " + each.table + " cannot be used: " + each.reason + "\n";
    } else if (lists_skipped) {
      std::cerr << place + "skipped " + each.statement + ": " + each.reason + "\n";
    } else {
      ++unlisted;
    }
  }
  if (unlisted > 0) {
    std::cerr << path << ": skipped " << unlisted << (unlisted == 1 ? " statement that does" : " statements that do")
              << " not concern a planner; see --list-skipped\n";
  }
  return {};
}

Planner make_planner(const Arguments& arguments) {
  Settings settings;
  if (arguments.command == "rewrite")
    or_exit(settings.set("sql.target", arguments.dialect.empty() ? "duckdb" : arguments.dialect));
  for (const std::string& path : arguments.configs) settings.override_with(or_exit(Settings::load(path)));
  for (const std::string& pair : arguments.settings) or_exit(set_pair(settings, pair));
  // The columns of a CREATE TABLE AS depend on sql.dialect, which any level may set.
  Settings strongest = settings;
  if (!arguments.cluster_config.empty())
    strongest.override_with(or_exit(Settings::load(arguments.cluster_config, Settings::UnknownKeys::Ignore)));
  Catalog catalog;
  for (const std::string& path : arguments.catalogs)
    or_exit(add_catalog_file(catalog, path, strongest, arguments.list_skipped));
  Planner planner(catalog);
  or_exit(planner.set_settings(settings));
  return planner;
}

void read_input(const std::string& path, const std::function<void(std::string_view)>& use, size_t most_bytes) {
  // Unlike a stream, read() returns what a pipe has without waiting for more.
  const int file = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY);
  if (file < 0) fail_io("cannot read " + path);
  std::array<char, 1 << 16> buffer;
  size_t total = 0;
  while (const ssize_t size = read(file, buffer.data(), buffer.size())) {
    if (size < 0) fail_io("cannot read " + path);
    use({buffer.data(), static_cast<size_t>(size)});
    total += static_cast<size_t>(size);
    if (total > most_bytes) break;
  }
  if (file != STDIN_FILENO) close(file);
}

void print(const std::string& text, bool is_json) {
  std::cout << (is_json && is_terminal(STDOUT_FILENO) ? dump(Json::parse(text), 2) : text)
            << (text.ends_with('\n') ? "" : "\n");
  flush_output();
}

void flush_output() {
  if (!std::cout.flush()) fail_io("cannot write the output");
}

Session::Session(const Arguments& given) : arguments(given), planner(make_planner(given)) {
  if (arguments.queries.empty() && arguments.inputs.empty() && arguments.logs.empty()) {
    throw UsageError{{"BAD_SETTING", "there is no SQL to plan", "give -e SQL, a file, or - for standard input"}};
  }
  if (!arguments.cluster_config.empty()) {
    cluster_ = or_exit(Settings::load(arguments.cluster_config, Settings::UnknownKeys::Ignore));
    or_exit(planner.set_cluster_settings(cluster_));
  }
  if (!arguments.query_log.empty()) open_query_log();
}

void Session::open_query_log() {
  if (arguments.query_log != "-") log_.open(arguments.query_log, std::ios::app);
  if (!log_) fail_io("cannot write " + arguments.query_log);
  planner.set_query_log([this](const QueryLogRecord& record) {
    Json line{{"template", record.query_template},
              {"planningMicros", record.planning_micros},
              {"approximateFunctionApplied", record.approximate_function_applied},
              {"cacheHit", record.from_cache}};
    if (!record.error_code.empty()) line["error"] = record.error_code;
    std::ostream& log = log_.is_open() ? log_ : std::cerr;
    // The planner is the caller here, so the failure is raised once the query has its answer.
    if (log && !(log << dump(line) + "\n" << std::flush)) log_failure_ = errno;
  });
}

// The file is read for every statement: two changes can fall within one tick of its modification time.
void Session::reload_cluster_config() {
  const Result<Settings> loaded = Settings::load(arguments.cluster_config, Settings::UnknownKeys::Ignore);
  const Result<void> done = !loaded               ? loaded.error()
                            : *loaded == cluster_ ? Result<void>()
                                                  : planner.set_cluster_settings(*loaded);
  const std::string error = done ? "" : done.error().to_string();
  if (!done && error != last_reload_error_)
    std::cerr << "warning: keeping the last good cluster config\n" << error << '\n';
  last_reload_error_ = error;
  if (done) cluster_ = *loaded;
}

Planner Session::planner_with_cache(bool enabled) const {
  Settings cluster = cluster_;
  or_exit(cluster.set("query.plan.cache.enabled", enabled ? "true" : "false"));
  Planner other = planner.fork();
  or_exit(other.set_cluster_settings(cluster));
  return other;
}

void Session::report(const Error& error) {
  any_refused_ = true;
  // Standard output is then a file that nobody looks at.
  if (arguments.format == "substrait" && arguments.stage_folder.empty()) std::cerr << error.to_string() << '\n';
  arguments.wants_json() ? print(error.to_json(), true) : void(std::cerr << error.to_string() << '\n');
}

namespace {

Error too_long(const Planner& planner) {
  return {"LIMIT_EXCEEDED", "the query is longer than " + std::to_string(planner.most_text_bytes()) + " bytes",
          "the setting query.max.text.bytes is the limit"};
}

}  // namespace

void Session::drain(StatementReader& reader, const std::string& file, const Answer& answer) {
  while (const std::optional<Statement> statement = reader.next()) {
    if (!arguments.cluster_config.empty()) reload_cluster_config();
    const Result<std::string> output = statement->is_too_long ? too_long(planner) : script.run(statement->text, answer);
    if (!output) {
      Error error = output.error();
      if (error.line == 0) error.line = error.column = 1;
      error.file = file == "-" ? "" : file;
      report(statement->locate(error));
    } else if (!output->empty()) {
      print(*output, arguments.wants_json());
    }
    if (log_failure_) fail_io("cannot write " + arguments.query_log, *log_failure_);
  }
}

void Session::run_script(std::string_view text, const std::string& file, const Answer& answer) {
  StatementReader reader;
  reader.feed(text);
  reader.finish();
  drain(reader, file, answer);
  script.end_file();
}

void Session::for_each_statement(const Answer& answer) {
  for (const std::string& text : arguments.queries) run_script(text, "", answer);
  for (const std::string& path : arguments.inputs) {
    StatementReader reader(planner.most_text_bytes());
    read_input(path, [&](std::string_view bytes) {
      reader.feed(bytes);
      drain(reader, path, answer);
    });
    reader.finish();
    drain(reader, path, answer);
    script.end_file();
  }
}

void Session::for_each_query(const std::function<Result<std::string>(const Query&)>& answer) {
  if (arguments.input_format != "substrait") {
    for_each_statement([&](const std::string& sql) { return answer({sql}); });
    return;
  }
  if (!arguments.queries.empty()) throw UsageError{{"BAD_SETTING", "--from substrait takes files, and no -e"}};
  for (const std::string& path : arguments.inputs) {
    if (!arguments.cluster_config.empty()) reload_cluster_config();
    std::string bytes;
    read_input(path, [&](std::string_view more) { bytes += more; }, most_substrait_bytes);
    const Result<std::string> output = answer({bytes, true});
    if (!output) {
      Error error = output.error();
      error.file = path == "-" ? "" : path;
      report(error);
    } else if (!output->empty()) {
      print(*output, arguments.wants_json());
    }
    if (log_failure_) fail_io("cannot write " + arguments.query_log, *log_failure_);
  }
}

int Session::finish() const {
  if (arguments.metrics) std::cerr << dump(planner.meters()) << '\n';
  return any_refused_ ? refused : planned;
}

}  // namespace tufa::cli
