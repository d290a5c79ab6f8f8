#pragma once

#include "plan/query.h"

// The binder puts a table's policy under a Barrier. Stored rows and columns exist only behind it, so these hold:
//   - No rule of an engine's own sees what is behind it, and no aggregate there becomes approximate.
//   - Only a conjunct that cannot fail moves behind it, and nothing moves out.
//   - SQL keeps the engine's own optimizer from moving anything else.
namespace tufa::core {

// Whether it raises no error on any value. Unlike `cannot_fail`, it counts a date that is too late for a TIMESTAMP.
bool is_leakproof(const Expr& expr);
// Whether the expression of any column that is computed in the plan, or in a shared plan that it reads, is not.
bool computes_what_can_fail(const Node& plan);

// Sets Shared::is_behind_barrier. Rules make shared plans, so it holds only until the next one fires.
void mark_shared_behind_barriers(Query& query);

// As transform_up, but for what is behind a barrier.
const Node* transform_up_to_barriers(const Node* root, KindMask kinds, FunctionRef<const Node*(const Node*)> change);

// Whether an engine that reorders operators could evaluate an expression of the query on a hidden row, and fail there.
// `roots` are those of one statement of SQL: any shared plans, and then their reader.
bool could_fail_on_hidden_rows(Nodes roots);

}  // namespace tufa::core
