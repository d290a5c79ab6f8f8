#pragma once

#include <tufa/planner.h>

#include <string>
#include <vector>

// Plans files of SQL for their errors and warnings alone. docs/check.md is the guide.
namespace tufa {

struct SqlFile {
  std::string name;
  std::string text;
  // The planner's catalog was loaded from it. Then its views are checked, and nothing in it is applied again.
  bool is_in_catalog = false;
};

struct TUFA_API Diagnostic {
  enum class Severity { Error, Warning };

  Severity severity = Severity::Error;
  Error detail;  // It always has a file, a line and a column.

  // file:line:column: error: message [CODE], on one line.
  std::string to_string() const;
  // {"error": {...}} or {"warning": {...}}, on one line.
  std::string to_json() const;
};

struct CheckReport {
  std::vector<Diagnostic> diagnostics;  // By file, in the order given, and then by place.
  size_t statements = 0;
};

// Reads the files, and the *.sql in the folders and below them in order of name, each only once. Those that are also
// among `catalog_paths` get is_in_catalog.
TUFA_API Result<std::vector<SqlFile>> read_sql_files(const std::vector<std::string>& paths,
                                                     const std::vector<std::string>& catalog_paths = {});

// A file may read what another makes, whatever their order. The planner does not change, nor do its cache and meters.
TUFA_API Result<CheckReport> check(const Planner& planner, const std::vector<SqlFile>& files);

// Every code that a warning can have.
TUFA_API std::vector<std::string> warning_codes();

}  // namespace tufa
