#include "views/range_index.h"

#include <algorithm>

#include "rules/simplify/ranges.h"
#include "rules/simplify/simplifier.h"

namespace tufa::core {
namespace {

bool is_below(const Value& a, const Value& b) { return compare(a, b) < 0; }

List<Value> listed(const Value& value) {
  return value.kind == Value::Kind::Array ? value.items : List<Value>(&value, 1);
}

// A pattern is one point on an axis of patterns.
std::optional<Restriction> as_range(const Expr& conjunct) {
  if (is_like(conjunct.op) && conjunct.args.size() == 2 && is_ordered_literal(conjunct.arg(1), conjunct.arg(0).type))
    return Restriction{&conjunct, Op::Equal, conjunct.args[1]};
  const std::optional<Restriction> range = as_restriction(conjunct);
  return range && range->op != Op::NotEqual ? range : std::nullopt;
}

// It leaves out which columns are read, since a query may have equal ones in their place.
uintptr_t shape_without_columns(const Expr& expr) {
  Workspace::check_stack();
  uintptr_t shape = static_cast<uintptr_t>(expr.op) + reinterpret_cast<uintptr_t>(expr.function);
  for (const Expr* arg : expr.args) shape = shape * 31 + shape_without_columns(*arg);
  return shape;
}

std::pair<uintptr_t, TypeId> subject_of(const Expr& subject, const Expr& literal, const Query& query) {
  return {subject.is_column() ? reinterpret_cast<uintptr_t>(query.column(subject.id).source)
                              : shape_without_columns(subject),
          literal.type.element().id};
}

// The least and the greatest rank, in one number.
int64_t probe_ranks(List<Value> values, Type /*type*/, const void* subject) {
  const auto& constants = *static_cast<const std::vector<Value>*>(subject);
  int64_t low = INT32_MAX;
  int64_t high = 0;
  for (const Value& item : listed(values[0])) {
    const auto next = std::ranges::lower_bound(constants, item, is_below);
    const int64_t rank = 2 * (next - constants.begin()) + (next != constants.end() && !is_below(item, *next) ? 1 : 0);
    low = std::min(low, rank);
    high = std::max(high, rank);
  }
  return low << 32 | high;
}

// A table that a query need not have gives no gate.
Exprs ranges_of(const StoredView& view) {
  ColumnSet required;
  for (const StoredSource& source : view.sources) {
    if (!source.is_optional) required |= ColumnSet(source.scan->columns);
  }
  return filter_list(with_date_ranges(view.conjuncts, view.definition->literals),
                     [&](const Expr* each) { return each->columns.subset_of(required) && as_range(*each); });
}

}  // namespace

void RangeIndex::add(const StoredView& view) {
  for (const Expr* conjunct : ranges_of(view)) {
    const Restriction range = as_range(*conjunct).value_or(Restriction{});
    const List<Value> items = listed(view.definition->literals.values()[range.literal->id]);
    std::vector<Value>& constants = axes_[subject_of(*range.subject, *range.literal, *view.definition)].constants;
    constants.insert(constants.end(), items.begin(), items.end());
  }
}

void RangeIndex::finish() {
  uint32_t count = 0;
  for (auto& [subject, axis] : axes_) {
    axis.number = ++count;
    std::ranges::sort(axis.constants, is_below);
    const auto is_equal = [](const Value& a, const Value& b) { return compare(a, b) == 0; };
    axis.constants.erase(std::ranges::unique(axis.constants, is_equal).begin(), axis.constants.end());
  }
}

RangeIndex::Gate RangeIndex::gate_of(const StoredView& view) const {
  Bounds bounds;
  const Axis* best = nullptr;
  for (const Expr* conjunct : ranges_of(view)) {
    narrow(bounds, *conjunct, {}, *view.definition);
    const Restriction range = as_range(*conjunct).value_or(Restriction{});
    const Axis& axis = axes_.at(subject_of(*range.subject, *range.literal, *view.definition));
    if (best == nullptr || axis.constants.size() > best->constants.size()) best = &axis;
  }
  return best != nullptr ? *std::ranges::find(bounds, best->number, &Gate::axis) : Gate();
}

// It takes an OR for an AND, and all mentions of a table for one. That only narrows the bounds, so more views pass.
void RangeIndex::narrow(Bounds& bounds, const Expr& conjunct, const EqualColumns& equal, Query& query) const {
  if (conjunct.op == Op::And || conjunct.op == Op::Or) {
    Workspace::check_stack();
    for (const Expr* operand : conjunct.args) narrow(bounds, *operand, equal, query);
    return;
  }
  const std::optional<Restriction> range = as_range(conjunct);
  if (!range) return;
  const auto narrow_for = [&](const Expr& subject) {
    const auto found = axes_.find(subject_of(subject, *range->literal, query));
    if (found == axes_.end()) return;
    const Axis& axis = found->second;
    const int64_t both = query.literals.observe(probe_ranks, {&range->literal->id, 1},
                                                "its place among the constants of views", {}, &axis.constants);
    const auto low = static_cast<int32_t>(both >> 32);
    const auto high = static_cast<int32_t>(both);
    if (std::ranges::count(bounds, axis.number, &Gate::axis) == 0) bounds.push_back({axis.number, {}});
    Ranks& ranks = std::ranges::find(bounds, axis.number, &Gate::axis)->ranks;
    if (!is_upper_bound(range->op)) ranks.low = std::max(ranks.low, low + (range->op == Op::Greater ? low % 2 : 0));
    if (!is_lower_bound(range->op)) ranks.high = std::min(ranks.high, high - (range->op == Op::Less ? high % 2 : 0));
  };
  if (!range->subject->is_column()) return narrow_for(*range->subject);
  equal.class_of(range->subject->id).for_each([&](ColumnId column) { narrow_for(*query.reference(column)); });
}

RangeIndex::Bounds RangeIndex::bounds_of(const QueryPart& part) const {
  Bounds bounds;
  if (axes_.empty()) return bounds;
  for (const Expr* conjunct : part.premises.all()) narrow(bounds, *conjunct, part.equal, part.query);
  return bounds;
}

bool RangeIndex::passes(const Gate& gate, const Bounds& bounds) {
  return gate.axis == 0 || std::ranges::any_of(bounds, [&](const Gate& each) {
           return each.axis == gate.axis && each.ranks.is_within(gate.ranks);
         });
}

}  // namespace tufa::core
