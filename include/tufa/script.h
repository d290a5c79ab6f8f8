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

// A statement, after the SETs that earlier ones have left for it.
struct TUFA_API StatementWithOptions {
  std::string text;
  size_t added_lines = 0;

  // Turns an error's place in `text` into its place in the statement alone.
  Error locate(Error error) const;
};

// Keeps each SET for the next query, past BEGIN and DDL. The query of a view gets it too, but does not use it up.
class TUFA_API PendingOptions {
 public:
  // Takes each statement in turn.
  StatementWithOptions pass(std::string_view statement);

 private:
  std::string sets_;
};

// Undoes what a script has changed in the catalog, at a ROLLBACK.
class TUFA_API Transaction {
 public:
  Transaction();
  ~Transaction();

  // Takes each statement in turn. It sets the planner's catalog back if the statement says so.
  void follow(Planner& planner, std::string_view statement);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tufa
