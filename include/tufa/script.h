#pragma once

#include <tufa/planner.h>

// Scripts, in which a table or a view that one statement makes is there for the next. docs/scripts.md is the guide.
namespace tufa {

enum class StatementKind {
  Query,          // For Planner::plan, which refuses by name what it does not plan, such as UPDATE.
  CreateTableAs,  // For Planner::plan, and then for catalog_after.
  CreateView,
  CreateMaterializedView,
  Definition,  // Any other CREATE, and ALTER, DROP and RENAME.
  PassedOver,  // COMMIT, GRANT, COMMENT and the like.
};

// Both take one statement after any number of SETs, as a StatementReader gives it.
TUFA_API StatementKind statement_kind(std::string_view statement);
// The planner's catalog as the statement would leave it. The query of a view is checked at once.
TUFA_API Result<Catalog> catalog_after(const Planner& planner, std::string_view statement);

}  // namespace tufa
