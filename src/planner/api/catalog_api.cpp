#include <tufa/catalog.h>

#include "base/callback.h"
#include "base/errors.h"
#include "base/files.h"
#include "binder/describe.h"
#include "catalog/ddl/loader.h"
#include "parser/scanner.h"
#include "planner/api/access.h"
#include "planner/api/definitions.h"
#include "planner/setting_table.h"

namespace tufa {
namespace {

using Loader = void (*)(core::Catalog&, std::string_view, const DdlOptions&);

Result<void> add(std::shared_ptr<const core::Catalog>& tables, Loader load, std::string_view text,
                 const DdlOptions& options = {}) {
  const Result<void> added = core::guarded(text, [&] {
    auto changed = std::make_shared<core::Catalog>(*tables);
    load(*changed, text, options);
    tables = std::move(changed);
  });
  if (added) return {};
  Error error = added.error();
  error.file = options.file;
  return error;
}

auto describer(const Settings& settings) {
  return [&settings](const core::Catalog& tables, const core::Table& view) {
    core::Options query_options;
    for (const auto& [key, value] : core::Access::values(settings))
      core::apply_setting(*core::find_setting(key), value, core::SettingLevel::Process, {}, query_options);
    return core::describe_view(view, tables, query_options);
  };
}

void load_as_json(core::Catalog& catalog, std::string_view text, const DdlOptions& options) {
  core::load_json(catalog, text, options.file, describer(options.settings));
}

void load_as_ddl(core::Catalog& catalog, std::string_view text, const DdlOptions& options) {
  core::load_ddl(catalog, {text, options.file, options.strict, describer(options.settings)});
}

void load_either(core::Catalog& catalog, std::string_view text, const DdlOptions& options) {
  core::Scanner scanner(text);
  const std::string_view start = scanner.at_end() ? "" : text.substr(scanner.position());
  const bool is_json = start.starts_with('{') || start.starts_with('[') || start.starts_with("//");
  (is_json ? load_as_json : load_as_ddl)(catalog, text, options);
}

template <class Definition>
Result<void> declare(std::shared_ptr<const core::Catalog>& tables, const Definition& definition) {
  return core::guarded({}, [&] {
    auto changed = std::make_shared<core::Catalog>(*tables);
    const core::Workspace workspace(changed->begin_file());
    changed->add_function(core::make_function(definition, *changed));
    tables = std::move(changed);
  });
}

}  // namespace

Catalog::Catalog() : tables_(std::make_shared<core::Catalog>()) {}

Result<Catalog> Catalog::load(const std::string& path) {
  Catalog catalog;
  if (const Result<void> added = catalog.add_file(path); !added) return added.error();
  return catalog;
}

Result<void> Catalog::add_file(const std::string& path) { return add_file(path, {}); }

Result<void> Catalog::add_file(const std::string& path, const Settings& settings) {
  const Result<std::string> text = core::guarded({}, [&] { return core::read_file(path); });
  if (!text) return text.error();
  return add(tables_, load_either, *text, {.file = path, .settings = settings});
}

Result<void> Catalog::add_function(const ScalarFunction& function) { return declare(tables_, function); }
Result<void> Catalog::add_function(const AggregateFunction& function) { return declare(tables_, function); }

void Catalog::set_table_provider(TableProvider provider) {
  auto changed = std::make_shared<core::Catalog>(*tables_);
  changed->provider =
      std::make_shared<core::TableProvider>([provider = std::move(provider)](core::List<core::Name> path) {
        std::vector<std::string> parts;
        for (const core::Name& part : path) parts.emplace_back(part.text);
        const std::optional<TableDefinition> definition = core::call_back(
            {core::Code::BadCatalog, "the table provider"}, [&] { return provider ? provider(parts) : std::nullopt; });
        return definition ? std::optional(core::make_table(path, *definition)) : std::nullopt;
      });
  tables_ = std::move(changed);
}

std::vector<TableInfo> Catalog::tables() const {
  std::vector<TableInfo> all;
  for (const core::Table* table : tables_->tables()) {
    TableInfo& info = all.emplace_back(TableInfo{std::string(table->name())});
    for (const core::TableColumn& column : table->columns) info.columns.emplace_back(column.name.text);
  }
  return all;
}

size_t Catalog::skipped_statements() const {
  size_t count = 0;
  for (const core::List<core::SkippedDdl> file : tables_->skipped)
    count += static_cast<size_t>(std::ranges::count(file, "", &core::SkippedDdl::table));
  return count;
}

std::vector<SkippedStatement> Catalog::skipped() const {
  std::vector<SkippedStatement> all;
  for (const core::List<core::SkippedDdl> file : tables_->skipped) {
    for (const core::SkippedDdl& each : file) {
      all.push_back({std::string(each.file), each.line, core::printable(each.start), core::printable(each.reason),
                     core::printable(each.table)});
    }
  }
  return all;
}

Result<void> Catalog::add_text(std::string_view ddl_or_json) { return add(tables_, load_either, ddl_or_json); }
Result<void> Catalog::add_ddl(std::string_view ddl) { return add(tables_, load_as_ddl, ddl); }
Result<void> Catalog::add_ddl(std::string_view ddl, const DdlOptions& options) {
  return add(tables_, load_as_ddl, ddl, options);
}
Result<void> Catalog::add_json(std::string_view json) { return add(tables_, load_as_json, json); }

}  // namespace tufa
