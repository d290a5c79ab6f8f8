#include <algorithm>

#include "plan/barriers.h"
#include "plan/build.h"
#include "plan/equality.h"
#include "plan/properties.h"
#include "rules/builtin.h"

// Filters below operators other than joins. Volatile conjuncts, and those that check a row count, never move.
// One that can fail moves only below an operator that removes none of the values that it reads.
namespace tufa::core {
namespace {

Rewrite push_below(const Node& under, const Split& conjuncts, std::string_view why_not, RuleContext& cx) {
  if (conjuncts.chosen.empty()) return cx.decline(why_not);
  return make_filter(with_input(under, make_filter(under.input(), conjuncts.chosen)), conjuncts.rest);
}

// Chooses the conjuncts that have the same value for all rows that are equal in `keys`.
Split split_by_keys(const Filter& filter, const ColumnSet& keys) {
  return split_for_same_values(filter.conjuncts, [&](const Expr& each) {
    return each.columns.subset_of(keys) && respects_equality(each, keys);
  });
}

}  // namespace

Rewrite merge_filters(const Node& node, RuleContext& cx) {
  const auto* lower = node.input()->as<Filter>();
  if (lower == nullptr) return no_match;
  const auto [moved, kept] = split_movable(node.to<Filter>().conjuncts, [](const Expr& /*conjunct*/) { return true; });
  if (moved.empty()) return cx.decline("the upper filter must see only the rows that pass the lower");
  return make_filter(make_filter(lower->input(), concat(lower->conjuncts, moved)), kept);
}

// A computed column is replaced by its expression, if evaluating that twice gives the same value.
Rewrite filter_below_project(const Node& node, RuleContext& cx) {
  const auto* project = node.input()->as<Project>();
  if (project == nullptr) return no_match;
  // Through a stack of projections, each copy of an expression could double the next.
  constexpr uint32_t most_growth = 200;
  const ComputedIndex computed(project->computed);
  Vec<const Expr*> below;
  Vec<const Expr*> above;
  for (const Expr* conjunct : node.to<Filter>().conjuncts) {
    const Expr* inlined = conjunct->is_movable() ? computed.inline_into(conjunct) : conjunct;
    const bool leaves_guard = conjunct->needs_guard && !above.empty();
    const bool moves =
        inlined->is_movable() && !leaves_guard && (inlined->size <= most_growth || inlined->size <= conjunct->size);
    (moves ? below : above).push_back(moves ? inlined : conjunct);
  }
  if (below.empty()) return cx.decline("the conjuncts read volatile or very large expressions");
  return make_filter(with_input(*project, make_filter(project->input(), below.list())), above.list());
}

// A conjunct on keys that every set has keeps or drops whole groups. The row of an empty set would survive it.
Rewrite filter_below_aggregate(const Node& node, RuleContext& cx) {
  const auto* aggregate = node.input()->as<Aggregate>();
  if (aggregate == nullptr) return no_match;
  if (aggregate->has_empty_set()) return cx.decline("a total has a row even for no input");
  return push_below(*aggregate, split_by_keys(node.to<Filter>(), aggregate->common_keys()),
                    "no conjunct reads group keys alone", cx);
}

// It keeps or drops whole partitions, so no surviving row's value changes.
Rewrite filter_below_window(const Node& node, RuleContext& cx) {
  const auto* window = node.input()->as<Window>();
  if (window == nullptr) return no_match;
  return push_below(*window, split_by_keys(node.to<Filter>(), ColumnSet(window->partition)),
                    "no conjunct reads partition keys alone", cx);
}

Rewrite filter_below_unnest(const Node& node, RuleContext& cx) {
  if (node.input()->kind != Kind::Unnest) return no_match;
  // An empty array drops its row, and so may be a guard.
  const ColumnSet& below = output_of(*node.input()->input());
  const auto reads_no_item = [&](const Expr& each) { return each.columns.subset_of(below); };
  return push_below(*node.input(), split_movable(node.to<Filter>().conjuncts, reads_no_item),
                    "every conjunct reads an item, or can fail", cx);
}

// Behind the barrier a conjunct may meet hidden rows, and an error would tell of them. Even overflow counts here. A
// mask may fail too, so a conjunct that reads one stays above.
Rewrite filter_below_barrier(const Node& node, RuleContext& cx) {
  const auto* barrier = node.input()->as<Barrier>();
  if (barrier == nullptr) return no_match;
  const auto is_harmless = [&](const Expr& each) {
    return each.columns.subset_of(barrier->unmasked) && (!barrier->hides_rows || is_leakproof(each));
  };
  return push_below(*barrier, split_movable(node.to<Filter>().conjuncts, is_harmless),
                    "every conjunct reads a masked column, or can fail", cx);
}

// The operator has declared that this keeps its rows. It may drop rows, and so may be a guard.
Rewrite filter_below_custom(const Node& node, RuleContext& cx) {
  const auto* custom = node.input()->as<Custom>();
  if (custom == nullptr || !custom->traits->passes_input) return no_match;
  const ColumnSet& open = custom->traits->is_table_function ? output_of(*custom->input()) : custom->filterable;
  const auto [below, above] = split_movable(node.to<Filter>().conjuncts, [&](const Expr& each) {
    return !each.columns.empty() && each.columns.subset_of(open) &&
           (custom->traits->is_table_function || respects_equality(each, open));
  });
  if (below.empty()) return cx.decline("no conjunct reads only columns by which the operator lets filters pass");
  Vec<const Node*> inputs(custom->inputs);
  inputs[0] = make_filter(inputs[0], below);
  return make_filter(with_inputs(*custom, inputs.list()), above);
}

namespace {

constexpr size_t most_copied_terms = 200'000;

int64_t probe_too_long_to_copy(List<Value> values, Type /*type*/, const void* subject) {
  return values[0].items.size() * static_cast<const SetOp*>(subject)->inputs.size() > most_copied_terms ? 1 : 0;
}

// A list is one term in a plan, but each copy of it is written out in full.
bool has_list_too_long_to_copy(const Expr& expr, const SetOp& set_op, Literals& literals) {
  if (expr.op == Op::InSet &&
      literals.observe(probe_too_long_to_copy, {&expr.arg(1).id, 1}, "whether the list is very long", {}, &set_op) != 0)
    return true;
  Workspace::check_stack();
  return std::ranges::any_of(expr.args,
                             [&](const Expr* arg) { return has_list_too_long_to_copy(*arg, set_op, literals); });
}

}  // namespace

// Equal rows pass or fail together, so the counts that INTERSECT and EXCEPT compare stay in step.
Rewrite filter_below_set_op(const Node& node, RuleContext& cx) {
  const auto* set_op = node.input()->as<SetOp>();
  if (set_op == nullptr) return no_match;
  constexpr size_t few_inputs = 4;
  const ColumnSet columns(set_op->columns);
  const bool keeps_all_rows = set_op->type == SetOp::Type::Union;
  const auto can_be_copied = [&](const Expr& each) {
    return each.size * set_op->inputs.size() <= most_copied_terms &&
           (keeps_all_rows || respects_equality(each, columns)) &&
           (set_op->inputs.size() <= few_inputs || !has_list_too_long_to_copy(each, *set_op, cx.query.literals));
  };
  const auto [below, above] =
      (keeps_all_rows ? split_for_same_values : split_movable)(node.to<Filter>().conjuncts, can_be_copied);
  if (below.empty()) return cx.decline("the conjuncts must see only its own rows, or are too large to copy");
  Vec<const Node*> inputs;
  for (const Columns sources : set_op->sources) {
    const auto source_of = [&](ColumnId id) { return cx.query.reference(sources[position_in(set_op->columns, id)]); };
    const Exprs renamed = map_list(below, [&](const Expr* each) { return substitute(each, columns, source_of); });
    inputs.push_back(make_filter(set_op->inputs[inputs.size()], renamed));
  }
  return make_filter(with_inputs(*set_op, inputs.list()), above);
}

}  // namespace tufa::core
