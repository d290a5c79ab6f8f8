#include <tufa/connector.h>

#include <cmath>

#include "base/callback.h"
#include "emit/sql.h"
#include "extensions/workbench.h"
#include "physical/lower.h"
#include "plan/build.h"
#include "planner/api/access.h"
#include "planner/api/definitions.h"
#include "planner/api/targets.h"

// Connectors and table functions, whose callbacks see expressions and operators.
namespace tufa::core {
namespace {

// Calls the host with handles that last as long as the call.
template <class Call>
auto with_handles(const CallbackName& callback, Query& query, Call&& call) {
  const LentHandles handles(query);
  return call_back(callback, [&] { return call(handles); });
}

std::string_view kept_text(const std::string& text) {
  check_utf8(text);
  return keep(text);
}

std::vector<std::string> path_as_stored(const Table& table) {
  std::vector<std::string> path;
  for (const Name& part : table.path) path.push_back(part.is_bare ? lower(part.text) : std::string(part.text));
  return path;
}

class CallbackConnector final : public Connector {
 public:
  explicit CallbackConnector(tufa::Connector definition) : own_(std::move(definition)) {
    name = own_.name;
    if (own_.dialect) dialect = target_of(*own_.dialect);
    is_parallel = own_.is_parallel;
  }

  std::optional<List<Name>> path_of(const Table& table, Span span) const override {
    return call_back({Code::CallbackFailed, "tables of connector", name, span}, [&]() -> std::optional<List<Name>> {
      const std::optional<std::vector<std::string>> path = own_.tables(path_as_stored(table));
      if (!path) return std::nullopt;
      require_of_caller(!path->empty() && std::ranges::none_of(*path, &std::string::empty), "a table needs a name");
      Vec<Name> parts;
      for (const std::string& part : *path) parts.push_back(Name(kept_text(part)));
      return parts.list();
    });
  }

  Filtering filters(const Expr& conjunct, const Node& rows, Query& query) const override {
    using Answer = tufa::Connector::Filtering;
    if (!own_.filters || !can_say(*make_filter(&rows, keep({&conjunct})), query)) return Filtering::No;
    const Answer answer = with_handles(callback("filters of connector"), query, [&](const Handles& handles) {
      return own_.filters(handles.wrap(&conjunct), handles.wrap(rows));
    });
    return answer == Answer::Exact ? Filtering::Exact : answer == Answer::Inexact ? Filtering::Inexact : Filtering::No;
  }

  bool absorbs(const Node& top, Query& query) const override {
    return own_.absorbs && can_say(top, query) &&
           with_handles(callback("absorbs of connector"), query,
                        [&](const Handles& handles) { return own_.absorbs(handles.wrap(top)); });
  }

  std::optional<List<std::string_view>> partitions(const Node& rows, Query& query) const override {
    if (!own_.partitions) return std::nullopt;
    return with_handles(callback("partitions of connector"), query,
                        [&](const Handles& handles) -> std::optional<List<std::string_view>> {
                          const std::optional<std::vector<std::string>> chosen = own_.partitions(handles.wrap(rows));
                          if (!chosen) return std::nullopt;
                          Vec<std::string_view> names;
                          for (const std::string& partition : *chosen) names.push_back(kept_text(partition));
                          return names.list();
                        });
  }

  std::optional<double> estimated_rows(const Node& pushed, Query& query) const override {
    if (!own_.estimated_rows) return std::nullopt;
    return with_handles(callback("estimated_rows of connector"), query, [&](const Handles& handles) {
      const std::optional<double> rows = own_.estimated_rows(handles.wrap(pushed));
      require_of_caller(rows.value_or(0) >= 0, "an estimate must be a number, and not negative");
      return rows;
    });
  }

  std::string_view handle(const Node& pushed, Columns columns, Query& query) const override {
    if (!own_.handle) return {};
    Vec<OutputColumn> read;
    for (const ColumnId id : columns) read.push_back({Name(query.column(id).name), id});
    const Bound shown{&pushed, read.list(), pushed.kind == Kind::Sort ? pushed.to<Sort>().keys : List<SortKey>()};
    return with_handles(callback("handle of connector"), query,
                        [&](const Handles& handles) { return kept_text(own_.handle(handles.wrap(shown))); });
  }

 private:
  CallbackName callback(std::string_view which) const { return {Code::CallbackFailed, which, name}; }

  bool can_say(const Node& root, const Query& query) const {
    if (!dialect) return true;
    Arena scratch(static_cast<size_t>(query.options.planning_bytes));
    const Workspace workspace(scratch, Workspace::stack_bytes_left());
    try {
      const lowered::Plan* plan = lower_subtree(query, root);
      pushed_sql({plan, query.literals.values()}, *plan->stages[0].root, *dialect);
      return true;
    } catch (const Failure& failure) {
      if (failure.code != Code::Unsupported) throw;
      return false;
    }
  }

  tufa::Connector own_;
};

class CallbackTableFunction final : public TableFunction {
 public:
  explicit CallbackTableFunction(const tufa::TableFunction& definition)
      : columns_of_(definition.columns_of), columns_(typed_columns(definition.columns)) {
    if (columns_.empty() && !columns_of_) fail(Code::BadCatalog, {}, "a table function needs columns");
    if (std::isnan(definition.rows) || definition.rows < 0) fail(Code::BadCatalog, {}, "rows cannot be negative");
    auto* declaration = make<Declaration>();
    declare_parameters(definition.argument_types, definition.is_variadic, *declaration);
    signature = make<Function>(Function{
        .name = plain_word(definition.name), .is_volatile = definition.is_volatile, .declaration = declaration});
    rows = definition.rows;
  }

  List<TableColumn> columns(Exprs args, Span span, Query& query) const override {
    if (!columns_of_) return columns_;
    return with_handles({Code::CallbackFailed, "columns_of of", signature->name, span}, query,
                        [&](const Handles& handles) {
                          const List<TableColumn> typed = typed_columns(columns_of_(handles.wrap(args)));
                          require_of_caller(!typed.empty(), "a table function needs columns");
                          return typed;
                        });
  }

 private:
  decltype(tufa::TableFunction::columns_of) columns_of_;
  List<TableColumn> columns_;
};

}  // namespace
}  // namespace tufa::core

namespace tufa {

Result<void> Catalog::add_connector(const Connector& connector) {
  return core::guarded({}, [&] {
    core::check_plain_word(connector.name, core::Code::BadCatalog);
    if (!connector.tables) fail(core::Code::BadCatalog, {}, "a connector must say which tables it has");
    if (std::ranges::any_of(tables_->connectors, [&](const auto& known) { return known->name == connector.name; }))
      fail(core::Code::DuplicateName, {}, core::format("there is already a connector {}", connector.name));
    auto changed = std::make_shared<core::Catalog>(*tables_);
    changed->connectors.push_back(std::make_shared<core::CallbackConnector>(connector));
    tables_ = std::move(changed);
  });
}

Result<void> Catalog::add_function(const TableFunction& function) {
  return core::guarded({}, [&] {
    auto changed = std::make_shared<core::Catalog>(*tables_);
    const core::Workspace workspace(changed->begin_file());
    const auto added = std::make_shared<core::CallbackTableFunction>(function);
    for (const auto& known : changed->table_functions) {
      if (describe_signatures(*known->signature) == describe_signatures(*added->signature))
        fail(core::Code::DuplicateName, {},
             core::format("there is already a table function {}", known->signature->name));
    }
    changed->table_functions.push_back(added);
    tables_ = std::move(changed);
  });
}

}  // namespace tufa
