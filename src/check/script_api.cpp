#include <tufa/script.h>

#include "base/errors.h"
#include "check/definitions.h"
#include "check/savepoints.h"
#include "parser/request.h"
#include "planner/api/access.h"

namespace tufa {

StatementKind statement_kind(std::string_view statement) {
  using Kind = core::Outline::Kind;
  const core::Outline outline = core::outline_of(statement);
  switch (outline.kind) {
    case Kind::Query: return StatementKind::Query;
    case Kind::CreateTableAs: return StatementKind::CreateTableAs;
    case Kind::PassedOver: return StatementKind::PassedOver;
    case Kind::CreateView:
      return outline.is_materialized ? StatementKind::CreateMaterializedView : StatementKind::CreateView;
    case Kind::Drop:
    case Kind::OtherDefinition: break;
  }
  return StatementKind::Definition;
}

Result<Catalog> catalog_after(const Planner& planner, std::string_view statement) {
  const auto snapshot = core::Access::snapshot(planner);
  return core::guarded(statement, [&] {
    const core::Outline outline = core::outline_of(statement);
    if (outline.kind != core::Outline::Kind::Query) core::check_non_query(statement, outline, *snapshot);
    if (!outline.is_definition()) return core::Access::wrap(snapshot->catalog);
    if (outline.kind == core::Outline::Kind::CreateView && outline.query.known())
      core::compile_statement(statement, outline, *snapshot->catalog, *snapshot, {.last_phase = {}});
    const auto changed = std::make_shared<core::Catalog>(*snapshot->catalog);
    core::apply_definition(*changed, statement, outline, *snapshot);
    return core::Access::wrap(changed);
  });
}

Error StatementWithOptions::locate(Error error) const {
  if (error.line > added_lines) {
    error.line -= added_lines;
  } else if (error.line > 0) {
    // Its excerpt still shows the SET at fault.
    error.line = error.column = 1;
    error.length = 0;
  }
  return error;
}

StatementWithOptions PendingOptions::pass(std::string_view statement) {
  using Kind = core::Outline::Kind;
  const core::Outline outline = core::outline_of(statement);
  const bool is_query = outline.kind == Kind::Query || outline.kind == Kind::CreateTableAs;
  const std::string_view added = is_query || outline.kind == Kind::CreateView ? std::string_view(sets_) : "";
  core::TextPosition end;
  end.advance(added);
  StatementWithOptions result{std::string(added).append(statement), end.line - 1};
  if (is_query) {
    sets_.clear();
  } else if (outline.begin > 0) {
    core::Arena arena;
    const core::Workspace workspace(arena);
    // One that cannot be read is this statement's fault alone.
    const Result<core::List<core::QueryOption>> own =
        core::guarded({}, [&] { return core::options_of(statement, outline); });
    for (const core::QueryOption& option : own ? *own : core::List<core::QueryOption>())
      sets_.append(statement.substr(option.span.begin, option.span.end - option.span.begin)).append(";\n");
  }
  return result;
}

struct Transaction::State {
  core::Savepoints<Catalog> savepoints;
};

Transaction::Transaction() : state_(std::make_unique<State>()) {}
Transaction::~Transaction() = default;

void Transaction::follow(Planner& planner, std::string_view statement) {
  const core::Outline outline = core::outline_of(statement);
  if (const std::optional<Catalog> earlier = state_->savepoints.follow(outline.transaction, planner.catalog()))
    planner.set_catalog(*earlier);
}

}  // namespace tufa
