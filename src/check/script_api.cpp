#include <tufa/script.h>

#include "base/errors.h"
#include "check/definitions.h"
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
    if (outline.kind == core::Outline::Kind::PassedOver) core::check_passed_over(statement, outline, *snapshot);
    if (!outline.is_definition()) return core::Access::wrap(snapshot->catalog);
    if (outline.kind == core::Outline::Kind::CreateView && outline.query.known())
      core::compile_statement(statement, outline, *snapshot->catalog, *snapshot, {.last_phase = {}});
    const auto changed = std::make_shared<core::Catalog>(*snapshot->catalog);
    core::apply_definition(*changed, statement, outline, *snapshot);
    return core::Access::wrap(changed);
  });
}

}  // namespace tufa
