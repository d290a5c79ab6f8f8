#include "views/select_project_join.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/simplify/simplifier.h"

namespace tufa::core {

SelectProjectJoin::SelectProjectJoin(const Node& root, Query& query, Opens opens)
    : query_(&query), opens_(opens), is_divisible_(!query.options.keep_join_order) {
  Vec<const Expr*> written;
  add(root, written, false);
  if (is_too_large_) {
    sources_ = Vec<Source>(1, {&root});
    leaves_ = Vec<const Node*>(1, &root);
    defined_ = {};
    return;
  }
  conjuncts_ = normalize(written.list());
  not_null_ = null_rejected_by(conjuncts_);
  ColumnSet declared;
  // A left join whose padded rows are all rejected is an inner one. Its condition may then reject an earlier one's.
  for (size_t i = sources_.size(); i-- > 0;) {
    Source& source = sources_[i];
    if (source.on) source.on = normalize(*source.on);
    if (source.on && not_null_.intersects(output_of(*source.node))) {
      not_null_ |= null_rejected_by(*source.on);
      conjuncts_ = concat(*source.on, conjuncts_);
      source.on.reset();
    }
    if (!source.on) declared |= not_null_columns(*source.node);
  }
  conjuncts_ = filter_list(conjuncts_, [&](const Expr* each) {
    return each->op != Op::IsNotNull || !each->arg(0).is_column() || !declared.contains(each->arg(0).id);
  });
  not_null_ |= declared;
}

bool SelectProjectJoin::is_part(const Node& node) const {
  if (const auto* reader = node.as<SharedScan>()) {
    constexpr KindMask plain = mask_of(Kind::Scan, Kind::Filter, Kind::Project, Kind::Join, Kind::SharedScan);
    // It would have the same columns both times.
    if (std::ranges::find(opened_, reader->shared) != opened_.end()) return false;
    return opens_ == Opens::All || (opens_ == Opens::OfTables && (reader->shared->root->kinds & ~plain) == 0);
  }
  const auto* join = node.as<Join>();
  if (join != nullptr ? join->type != JoinType::Inner && join->type != JoinType::Left
                      : node.kind != Kind::Filter && node.kind != Kind::Project)
    return false;
  bool is_movable = true;
  for_each_expr(node, [&](const Expr& expr) { is_movable &= expr.is_movable(); });
  return is_movable;
}

void SelectProjectJoin::add_source(const Node& node, bool is_shared) {
  sources_.push_back({&node});
  if (!is_shared) leaves_.push_back(&node);
}

// Filters and inner joins can all be applied after the left joins, so one list holds their conjuncts.
void SelectProjectJoin::add(const Node& node, Vec<const Expr*>& conjuncts, bool is_shared) {
  constexpr size_t most_operators = 256;
  is_too_large_ |= ++operators_ > most_operators;
  if (is_too_large_) return;
  if (!is_part(node)) return add_source(node, is_shared);
  Workspace::check_stack();
  if (const auto* reader = node.as<SharedScan>()) {
    opened_.push_back(reader->shared);
    is_divisible_ = false;
    add(*reader->shared->root, conjuncts, true);
    for (size_t i = 0; i < reader->columns.size(); ++i)
      define(reader->columns[i], query_->reference(reader->sources[i]));
    return;
  }
  add(*node.input(), conjuncts, is_shared);
  if (const auto* project = node.as<Project>()) {
    for (const Computed& column : project->computed) define(column.id, column.value);
  }
  const auto* join = node.as<Join>();
  if (join != nullptr && join->hints != nullptr) is_divisible_ = false;
  if (join != nullptr && join->type == JoinType::Left) {
    // A filter on the right side is one more condition of the join.
    Exprs on = join->conjuncts;
    const Node* right = join->right();
    for (; right->kind == Kind::Filter && is_part(*right); right = right->input())
      on = concat(conjuncts_in(*right), on);
    add_source(*right, is_shared);
    sources_.back().on = on;
    return;
  }
  if (join != nullptr) add(*join->right(), conjuncts, is_shared);
  conjuncts.append(conjuncts_in(node));
}

void SelectProjectJoin::define(ColumnId id, const Expr* value) {
  constexpr uint32_t largest_value = 10'000;
  constexpr size_t most_definitions = 2'000;
  if (is_too_large_ || (value->is_column() && value->id == id)) return;
  definitions_.push_back({id, inlined(value)});
  defined_.add(id);
  is_too_large_ |= definitions_.back().value->size > largest_value || definitions_.size() > most_definitions;
}

const Expr* SelectProjectJoin::inlined(const Expr* expr) const {
  return substitute(expr, defined_,
                    [&](ColumnId id) { return std::ranges::find(definitions_, id, &Computed::id)->value; });
}

const Expr* SelectProjectJoin::normalize(const Expr* expr) const { return simplify(inlined(expr), query_->literals); }

Exprs SelectProjectJoin::normalize(Exprs conjuncts) const {
  return simplify_conjuncts(map_list(conjuncts, [&](const Expr* each) { return inlined(each); }), query_->literals);
}

Call SelectProjectJoin::normalize(const Call& call) const {
  if (call.is_grouping()) return call;
  return without_needless_argument(map_exprs(call, [&](const Expr* expr) { return normalize(expr); }), not_null_);
}

Call without_needless_argument(Call call, const ColumnSet& not_null) {
  if (call.function->counts_values && !call.function->takes_only_arrays && !call.distinct && call.args.size() == 1 &&
      cannot_fail(*call.args[0]) && !may_be_null(*call.args[0], not_null))
    call.args = {};
  return call;
}

}  // namespace tufa::core
