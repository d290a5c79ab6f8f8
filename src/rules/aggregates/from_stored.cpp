#include "rules/builtin.h"

// src/views has the matching, and why it is valid.
namespace tufa::core {

bool answer_from_cubes(RuleContext& cx) {
  StoredViews* stored = cx.query.stored_views;
  if (stored != nullptr && cx.query.options.uses_materialized_views && cx.is_on("AnswerFromView")) {
    cx.decline("AnswerFromView weighs cubes and materialized views together");
    return false;
  }
  cx.decline(stored == nullptr ? "the catalog has no cube" : "no cube fits");
  return stored != nullptr &&
         stored->answer({.cubes = true, .views = false, .foreign_keys = cx.is_on("DropJoinByForeignKey")});
}

bool answer_from_views(RuleContext& cx) {
  StoredViews* stored = cx.query.stored_views;
  if (!cx.query.options.uses_materialized_views || stored == nullptr) {
    cx.decline(cx.query.options.uses_materialized_views ? "the catalog has no materialized view"
                                                        : "useMaterializedViews is off");
    return false;
  }
  cx.decline("no materialized view or cube fits");
  return stored->answer(
      {.cubes = cx.is_on("AnswerFromCube"), .views = true, .foreign_keys = cx.is_on("DropJoinByForeignKey")});
}

}  // namespace tufa::core
