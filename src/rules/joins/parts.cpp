#include "rules/joins/parts.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/guards.h"
#include "plan/keys.h"
#include "plan/properties.h"

namespace tufa::core {
namespace {

// An engine with an optimizer of its own orders fewer as well as tufa does. It knows little of the rows of a shared
// plan, and held to a fixed order it then joins them by nested loops.
constexpr size_t many_relations = 7;

const JoinParts::Class& class_in(const JoinParts::Part& part, uint32_t index) {
  return *std::ranges::lower_bound(part.classes, index, {}, &JoinParts::Class::index);
}

}  // namespace

JoinParts::JoinParts(const JoinGraph& graph, const ColumnSet& needed, bool may_lose_duplicates, Query& query)
    : graph_(graph), query_(query), may_lose_duplicates_(may_lose_duplicates) {
  is_measured_ = graph.relations.size() >= many_relations &&
                 std::ranges::none_of(graph.relations, [](const JoinGraph::Relation& relation) {
                   return relation.plan->contains(Kind::SharedScan);
                 });
  parts_.reserve(2 * graph.relations.size());
  for (const JoinGraph::Relation& relation : graph.relations)
    parts_.push_back({relation.plan, estimate_rows(*relation.plan, query), BitSet{size()}});
  for (uint32_t i = 0; i < size(); ++i) {
    const Join* join = graph.relations[i].join;
    if (join == nullptr) continue;
    const Node& right = *parts_[i].plan;
    parts_[i].dependent = &graph.relations[i];
    parts_[i].fan_out = estimate_fan_out(
        join->type, join->conjuncts, columns_of(join->conjuncts) - output_of(right),
        [&](const Expr& value) { return distinct_of(value); }, right, query);
  }
  for (const JoinGraph::Predicate& predicate : graph.predicates)
    predicates_.push_back({predicate.conjunct, predicate.relations, predicate.guards});
  for (uint32_t index = 0; index < graph.classes.size(); ++index) add_class(index);
  for (uint32_t index = 0; index < predicates_.size(); ++index) {
    predicates_[index].relations.for_each([&](uint32_t relation) { parts_[relation].open_predicates.add(index); });
    predicates_[index].selectivity = selectivity_of(predicates_[index]);
  }
  ColumnSet carried = needed;
  for (const Predicate& predicate : predicates_) carried |= predicate.conjunct->columns;
  for (const JoinGraph::Relation& relation : graph.relations) {
    if (relation.join != nullptr) carried |= columns_of(relation.join->conjuncts);
  }
  for (Part& part : parts_) {
    part.carried_values = estimate_width(carried & output_of(*part.plan), query);
    if (part.dependent != nullptr) continue;
    const ReadyPredicates ready = take_ready_predicates(part);
    part.plan = make_guarded_filter(make_filter(part.plan, ready.now.list()), ready.afterwards.list());
  }
}

const Expr* JoinParts::equal(ColumnId a, ColumnId b) const {
  return make_test(Op::Equal, {query_.reference(a), query_.reference(b)});
}

// Estimated in the relation that has the expression's first column.
Distinct JoinParts::distinct_of(const Expr& value) const {
  if (value.columns.empty()) return {1, 1, 1, 1, true};
  return estimate_distinct(value, *graph_.relations[graph_.relation_of(value.columns.first())].plan, query_);
}

// The member with the smallest range is taken to lie within the others, and their filters to select from it:
// if a date table spans centuries and sales cover five years, a filter on one year keeps a fifth of the sales.
void JoinParts::add_class(uint32_t index) {
  const List<JoinGraph::Member> members = graph_.classes[index];
  const auto distinct = [&](const JoinGraph::Member& member) {
    return estimate_distinct(member.column, *graph_.relations[member.relation].plan, query_);
  };
  double narrowest = distinct(members[0]).span();
  double most = 1;
  for (const JoinGraph::Member& member : members) {
    const Distinct own = distinct(member);
    is_measured_ &= own.measured;
    narrowest = std::min(narrowest, own.span());
    most = std::max(most, own.domain);
  }
  narrowest = std::min(narrowest, most);
  for (const JoinGraph::Member& member : members) {
    Part& part = parts_[member.relation];
    if (part.class_set.contains(index)) {
      predicates_.push_back({equal(part.classes.back().column, member.column), BitSet{member.relation}});
      continue;
    }
    const Distinct own = distinct(member);
    part.class_set.add(index);
    if (may_lose_duplicates_ && is_unique_on(*part.plan, {member.column})) part.unique_classes.add(index);
    part.classes.push_back({index, member.column, std::max(narrowest, own.present), own.not_null});
    part.largest_table = std::max(part.largest_table, own.table_rows);
  }
}

double JoinParts::selectivity_of(const Predicate& predicate) const {
  const Expr& conjunct = *predicate.conjunct;
  if ((conjunct.op != Op::Equal && conjunct.op != Op::Same) || predicate.relations.size() < 2)
    return estimate_selectivity({&predicate.conjunct, 1}, query_);
  const Distinct a = distinct_of(conjunct.arg(0));
  const Distinct b = distinct_of(conjunct.arg(1));
  return 1 / join_domain_size(a, b);
}

// Takes the predicates that the part can now evaluate. One that can fail waits until the part is made, unless it is a
// key of the inner join of `left` and `right` that makes it, and its guards have all been applied within those.
JoinParts::ReadyPredicates JoinParts::take_ready_predicates(Part& part, const Part* left, const Part* right) const {
  const auto can_be_key = [&](const Predicate& predicate) {
    if (left == nullptr || right->dependent != nullptr) return false;
    const auto is_applied = [&](const BitSet& guard) {
      return guard.subset_of(left->relations) || guard.subset_of(right->relations);
    };
    return std::ranges::all_of(predicate.guards, is_applied) &&
           as_equality(*predicate.conjunct, output_of(*left->plan), output_of(*right->plan));
  };
  ReadyPredicates ready;
  BitSet taken;
  part.open_predicates.for_each([&](uint32_t index) {
    const Predicate& predicate = predicates_[index];
    if (!predicate.relations.subset_of(part.relations)) return;
    taken.add(index);
    (!predicate.conjunct->needs_guard || can_be_key(predicate) ? ready.now : ready.afterwards)
        .push_back(predicate.conjunct);
  });
  part.open_predicates -= taken;
  return ready;
}

std::optional<double> JoinParts::joined_rows(const Part& a, const Part& b) const {
  if (a.dependent != nullptr || b.dependent != nullptr) {
    const auto [kept, joined] = a.dependent != nullptr ? std::pair(&b, &a) : std::pair(&a, &b);
    if (kept->dependent != nullptr || !joined->dependent->needs.subset_of(kept->relations)) return std::nullopt;
    return kept->rows * joined->fan_out;
  }
  bool connected = a.class_set.intersects(b.class_set);
  if (!connected && !a.open_predicates.intersects(b.open_predicates)) return std::nullopt;
  JoinKeyDomain key;
  double not_null = 1;
  (a.class_set & b.class_set).for_each([&](uint32_t index) {
    key.add(std::max(class_in(a, index).distinct, class_in(b, index).distinct));
    not_null *= class_in(a, index).not_null * class_in(b, index).not_null;
  });
  double rows = a.rows * b.rows * not_null / key.count(a.largest_table, b.largest_table);
  (a.open_predicates & b.open_predicates).for_each([&](uint32_t index) {
    if (!(predicates_[index].relations - a.relations).subset_of(b.relations)) return;
    connected = true;
    rows *= predicates_[index].selectivity;
  });
  return connected ? std::optional(rows) : std::nullopt;
}

uint32_t JoinParts::join(uint32_t first, uint32_t second, double rows, Method method) {
  Part& a = parts_[first];
  Part& b = parts_[second];
  // The smaller input goes on the right, where an engine builds its hash table unless told otherwise.
  const bool swaps = a.dependent != nullptr || (b.dependent == nullptr && !method.is_semi && a.rows < b.rows);
  const Part& left = swaps ? b : a;
  const Part& right = swaps ? a : b;
  a.is_joined = b.is_joined = true;
  Part both{nullptr,
            std::clamp(rows, 1.0, 1e30),
            a.relations | b.relations,
            std::max(a.largest_table, b.largest_table),
            a.open_predicates | b.open_predicates,
            a.class_set | b.class_set};
  Vec<const Expr*> conjuncts;
  both.classes.reserve(a.classes.size() + b.classes.size());
  both.class_set.for_each([&](uint32_t index) {
    const bool in_left = left.class_set.contains(index);
    both.classes.push_back(class_in(in_left ? left : right, index));
    if (!in_left || !right.class_set.contains(index)) return;
    const Class& other = class_in(right, index);
    conjuncts.push_back(equal(both.classes.back().column, other.column));
    both.classes.back().distinct = std::min(both.classes.back().distinct, other.distinct);
    both.classes.back().not_null = 1;
  });
  const Join* outer = right.dependent != nullptr ? right.dependent->join : nullptr;
  const ReadyPredicates ready = take_ready_predicates(both, &left, &right);
  conjuncts.append(ready.now.list());
  auto* join = make_node<Join>(keep({left.plan, right.plan}));
  join->type = outer != nullptr ? outer->type : method.is_semi ? JoinType::Semi : JoinType::Inner;
  join->conjuncts = outer != nullptr ? outer->conjuncts : conjuncts.list();
  join->selectivity = outer != nullptr ? right.fan_out : both.rows / (left.rows * (method.is_semi ? 1 : right.rows));
  join->is_measured = is_measured_;
  if (method.hashed_class) join->hashed_by = class_in(left, *method.hashed_class).column;
  both.plan = outer != nullptr ? make_filter(join, conjuncts.list()) : join;
  both.plan = make_guarded_filter(both.plan, ready.afterwards.list());
  assume_rows(*both.plan, both.rows);
  parts_.push_back(std::move(both));
  return size() - 1;
}

}  // namespace tufa::core
