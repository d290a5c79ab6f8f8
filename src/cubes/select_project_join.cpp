#include "cubes/select_project_join.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/traverse.h"
#include "rules/simplify/simplifier.h"

namespace tufa::core {

std::optional<SelectProjectJoin> SelectProjectJoin::of(const Node& input, Query& query) {
  SelectProjectJoin facts(query);
  Vec<const Expr*> conjuncts;
  if (!facts.add(input, conjuncts)) return std::nullopt;
  facts.conjuncts_ = conjuncts.list();
  return facts;
}

void SelectProjectJoin::define(ColumnId id, const Expr* value) {
  if (value->is_column() && value->id == id) return;
  definitions_.push_back({id, value});
  defined_.add(id);
}

// Filters and inner joins can all be applied after the left joins, so one list holds their conjuncts.
bool SelectProjectJoin::add(const Node& node, Vec<const Expr*>& conjuncts) {
  constexpr size_t most_sources = 64;
  constexpr uint32_t largest_value = 10'000;
  Workspace::check_stack();
  if (is_volatile(node) || sources_.size() > most_sources) return false;
  if (const auto* scan = node.as<Scan>()) {
    // A view that is read twice has the same columns both times.
    if (std::ranges::find(sources_, scan, &Source::scan) != sources_.end()) return false;
    sources_.push_back({scan});
    return true;
  }
  if (const auto* reader = node.as<SharedScan>()) {
    for (size_t i = 0; i < reader->columns.size(); ++i)
      define(reader->columns[i], query_->reference(reader->sources[i]));
    return add(*reader->shared->root, conjuncts);
  }
  const auto* join = node.as<Join>();
  if ((join == nullptr && node.kind != Kind::Filter && node.kind != Kind::Project) || !add(*node.input(), conjuncts))
    return false;
  if (const auto* project = node.as<Project>()) {
    for (const Computed& column : project->computed) {
      if (normalize(column.value)->size > largest_value) return false;
      define(column.id, normalize(column.value));
    }
  }
  if (join == nullptr || join->type == JoinType::Inner) {
    conjuncts.append(conjuncts_in(node));
    return join == nullptr || add(*join->right(), conjuncts);
  }
  Vec<const Expr*> on(join->conjuncts);
  const bool is_one_table = (join->right()->kinds & ~mask_of(Kind::Scan, Kind::Filter)) == 0;
  if (join->type != JoinType::Left || !is_one_table || !add(*join->right(), on)) return false;
  sources_.back().on = on.list();
  return true;
}

const Expr* SelectProjectJoin::normalize(const Expr* expr) const {
  Workspace::check_stack();
  const auto value_of = [&](ColumnId id) {
    return normalize(std::ranges::find(definitions_, id, &Computed::id)->value);
  };
  return simplify(substitute(expr, defined_, value_of), query_->literals);
}

Exprs SelectProjectJoin::normalize(Exprs conjuncts) const {
  return simplify_conjuncts(map_list(conjuncts, [&](const Expr* each) { return normalize(each); }), query_->literals);
}

std::optional<Exprs> SelectProjectJoin::without(Exprs all, Exprs some) const {
  const auto has = [&](Exprs list, const Expr* wanted) {
    const Expr* turned =
        is_comparison(wanted->op) ? make_test(mirrored(wanted->op), {wanted->args[1], wanted->args[0]}) : wanted;
    return std::ranges::any_of(list, [&](const Expr* each) {
      return same_expr(*each, *wanted, query_->literals) || same_expr(*each, *turned, query_->literals);
    });
  };
  if (!std::ranges::all_of(some, [&](const Expr* each) { return has(all, each); })) return std::nullopt;
  return filter_list(all, [&](const Expr* each) { return !has(some, each); });
}

std::optional<Exprs> SelectProjectJoin::compensation_for(const SelectProjectJoin& other) {
  if (sources_.size() != other.sources_.size()) return std::nullopt;
  BitSet taken;
  Vec<std::pair<Exprs, Exprs>> left_joins;
  for (const Source& own : sources_) {
    uint32_t index = 0;
    const auto fits = [&](const Source& each) {
      return each.scan->table == own.scan->table && each.on.has_value() == own.on.has_value();
    };
    while (index < sources_.size() && (taken.contains(index) || !fits(other.sources_[index]))) ++index;
    if (index == sources_.size()) return std::nullopt;
    taken.add(index);
    const Scan& theirs = *other.sources_[index].scan;
    for (size_t i = 0; i < own.scan->columns.size(); ++i) {
      const auto same = std::ranges::find(theirs.ordinals, own.scan->ordinals[i]);
      if (same != theirs.ordinals.end())
        define(own.scan->columns[i], query_->reference(theirs.columns[same - theirs.ordinals.begin()]));
    }
    left_joins.push_back({own.on.value_or(Exprs()), other.sources_[index].on.value_or(Exprs())});
  }
  for (const auto& [own, theirs] : left_joins) {
    const std::optional<Exprs> more = without(other.normalize(theirs), normalize(own));
    if (!more || !more->empty()) return std::nullopt;
  }
  return without(other.normalize(other.conjuncts_), normalize(conjuncts_));
}

}  // namespace tufa::core
