#pragma once

#include <tufa/definitions.h>
#include <tufa/error.h>
#include <tufa/settings.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tufa {

namespace core {
class Catalog;
struct Access;
}  // namespace core

struct Connector;

struct TableInfo {
  std::string name;
  std::vector<std::string> columns;
};

// A statement of DDL that was not applied.
struct SkippedStatement {
  std::string file;
  size_t line = 0;
  std::string statement;  // Its first words.
  std::string reason;
  std::string table;  // Empty, unless a table or a view cannot be used because of it.
};

struct DdlOptions {
  std::string file = {};   // For messages.
  bool strict = false;     // A statement that cannot be read fails the call, and makes no table unusable.
  Settings settings = {};  // Under which the query of a CREATE TABLE AS is read, sql.dialect above all.
};

// Tables, views, their statistics, and the engine's functions. Copies are cheap, and independent of each other.
class TUFA_API Catalog {
 public:
  Catalog();

  // A new catalog from one file.
  static Result<Catalog> load(const std::string& path);

  // Each adds to what is there, or fails and changes nothing. A file is DDL, or JSON if it starts with a brace.
  Result<void> add_file(const std::string& path);
  Result<void> add_file(const std::string& path, const Settings& settings);
  Result<void> add_text(std::string_view ddl_or_json);
  Result<void> add_ddl(std::string_view ddl);
  Result<void> add_ddl(std::string_view ddl, const DdlOptions& options);
  Result<void> add_json(std::string_view json);
  Result<void> add_function(const ScalarFunction& function);
  Result<void> add_function(const AggregateFunction& function);
  Result<void> add_function(const TableFunction& function);
  // A table belongs to the first connector that claims it.
  Result<void> add_connector(const Connector& connector);

  // Asked, perhaps by several threads, for a table that the catalog lacks. `path` is any schema and then the table,
  // in lower case, but for quoted names under sql.exactQuotedNames. Its answers are kept; setting it again forgets
  // them.
  using TableProvider = std::function<std::optional<TableDefinition>(const std::vector<std::string>& path)>;
  void set_table_provider(TableProvider provider);

  // Without those of the provider.
  std::vector<TableInfo> tables() const;
  // How many statements of its DDL did not concern a planner.
  size_t skipped_statements() const;
  // Those, and the ones that could not be read, in the order of their files.
  std::vector<SkippedStatement> skipped() const;

 private:
  friend struct core::Access;
  std::shared_ptr<const core::Catalog> tables_;
};

}  // namespace tufa
