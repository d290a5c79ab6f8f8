#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "rules/builtin.h"
#include "rules/joins/join_graph.h"

// Greedy operator ordering (Fegaras, 1998): of all pairs that a condition connects, join the one that gives
// the fewest rows, and repeat.
namespace tufa::core {
namespace {

// A class of equal columns, as one part has it. Its members within the part are equal already.
struct ClassInPart {
  uint32_t index;
  ColumnId column;
  double distinct;
};

// Some relations, joined.
struct Part {
  const Node* plan;
  double rows;
  double largest_table;
  BitSet relations;
  BitSet open_predicates;  // They read these relations and others.
  BitSet class_set;
  Vec<ClassInPart> classes;  // By index.
  const JoinGraph::Relation* dependent = nullptr;
  bool is_joined = false;
};

struct Candidate {
  double rows;
  uint32_t first;
  uint32_t second;

  auto operator<=>(const Candidate&) const = default;
};

class Greedy {
 public:
  Greedy(const JoinGraph& graph, Query& query) : graph_(graph), query_(query) {}

  const Node* order() {
    start_parts();
    for (uint32_t i = 0; i < parts_.size(); ++i) offer_pairs(i);
    for (size_t left = parts_.size(); left > 1; --left) {
      const Candidate best = take_best();
      parts_.push_back(join(parts_[best.first], parts_[best.second], best.rows));
      offer_pairs(static_cast<uint32_t>(parts_.size() - 1));
    }
    return parts_.back().plan;
  }

 private:
  const Expr* equal(ColumnId a, ColumnId b) const {
    return make_test(Op::Equal, {query_.reference(a), query_.reference(b)});
  }

  // A filter on a table does not shrink the range from which its keys are drawn.
  double distinct_values(const Expr& value, uint32_t relation) const {
    return estimate_distinct(value, parts_[relation].largest_table, query_);
  }

  void start_parts() {
    parts_.reserve(2 * graph_.relations.size());
    for (const JoinGraph::Relation& relation : graph_.relations) {
      const Node* table = relation.plan;
      while (table->kind == Kind::Filter || table->kind == Kind::Project) table = table->input();
      parts_.push_back({relation.plan, estimate_rows(*relation.plan, query_), estimate_rows(*table, query_),
                        BitSet{static_cast<uint32_t>(parts_.size())}});
      if (relation.join != nullptr) parts_.back().dependent = &relation;
    }
    predicates_.append(graph_.predicates.list());
    for (uint32_t index = 0; index < graph_.classes.size(); ++index) {
      for (const auto [column, relation] : graph_.classes[index]) {
        Part& part = parts_[relation];
        if (part.class_set.contains(index)) {
          predicates_.push_back({equal(part.classes.back().column, column), BitSet{relation}});
        } else {
          part.class_set.add(index);
          part.classes.push_back({index, column, distinct_values(*query_.reference(column), relation)});
        }
      }
    }
    for (uint32_t index = 0; index < predicates_.size(); ++index) {
      predicates_[index].relations.for_each([&](uint32_t relation) { parts_[relation].open_predicates.add(index); });
      selectivities_.push_back(selectivity(predicates_[index]));
    }
    for (Part& part : parts_) {
      if (part.dependent == nullptr) part.plan = make_filter(part.plan, close_predicates(part).list());
    }
  }

  double selectivity(const JoinGraph::Predicate& predicate) const {
    const Expr& conjunct = *predicate.conjunct;
    const List<uint32_t> relations = predicate.relations.list();
    if ((conjunct.op != Op::Equal && conjunct.op != Op::Same) || relations.size() < 2)
      return estimate_selectivity({&predicate.conjunct, 1}, query_);
    const uint32_t larger =
        std::ranges::max(relations, {}, [&](uint32_t relation) { return parts_[relation].largest_table; });
    return 1 / std::max(distinct_values(conjunct.arg(0), larger), distinct_values(conjunct.arg(1), larger));
  }

  // Takes the predicates that the part can now evaluate.
  Vec<const Expr*> close_predicates(Part& part) const {
    Vec<const Expr*> conjuncts;
    BitSet closed;
    part.open_predicates.for_each([&](uint32_t index) {
      if (!predicates_[index].relations.subset_of(part.relations)) return;
      conjuncts.push_back(predicates_[index].conjunct);
      closed.add(index);
    });
    part.open_predicates -= closed;
    return conjuncts;
  }

  static const ClassInPart& class_in(const Part& part, uint32_t index) {
    return *std::ranges::lower_bound(part.classes, index, {}, &ClassInPart::index);
  }

  // Nothing where no condition connects them.
  std::optional<double> joined_rows(const Part& a, const Part& b) const {
    if (a.dependent != nullptr && b.dependent != nullptr) return std::nullopt;
    if (a.dependent != nullptr || b.dependent != nullptr) {
      const auto [kept, dependent] = a.dependent != nullptr ? std::pair(&b, a.dependent) : std::pair(&a, b.dependent);
      if (!dependent->needs.subset_of(kept->relations)) return std::nullopt;
      return kept->rows * estimate_rows(*dependent->join, query_) / estimate_rows(*dependent->join->left(), query_);
    }
    bool connected = a.class_set.intersects(b.class_set);
    if (!connected && !a.open_predicates.intersects(b.open_predicates)) return std::nullopt;
    double strongest = 1;
    double product = 1;
    (a.class_set & b.class_set).for_each([&](uint32_t index) {
      const double distinct = std::max(class_in(a, index).distinct, class_in(b, index).distinct);
      strongest = std::max(strongest, distinct);
      product *= distinct;
    });
    // The parts of a compound key are not independent: together they have no more values than a table has rows.
    double rows = a.rows * b.rows / std::max(strongest, std::min({product, a.largest_table, b.largest_table}));
    (a.open_predicates & b.open_predicates).for_each([&](uint32_t index) {
      if (!(predicates_[index].relations - a.relations).subset_of(b.relations)) return;
      connected = true;
      rows *= selectivities_[index];
    });
    return connected ? std::optional(rows) : std::nullopt;
  }

  void offer_pairs(uint32_t newest) {
    for (uint32_t other = 0; other < newest; ++other) {
      if (parts_[other].is_joined) continue;
      if (const std::optional<double> rows = joined_rows(parts_[other], parts_[newest])) {
        candidates_.push_back({std::clamp(*rows, 1.0, 1e30), other, newest});
        std::ranges::push_heap(candidates_, std::greater());
      }
    }
  }

  Candidate take_best() {
    while (!candidates_.empty()) {
      std::ranges::pop_heap(candidates_, std::greater());
      const Candidate best = candidates_.back();
      candidates_.pop_back();
      if (!parts_[best.first].is_joined && !parts_[best.second].is_joined) return best;
    }
    // Nothing is connected, so a cross product is due: of the two smallest.
    Vec<uint32_t> free;
    for (uint32_t i = 0; i < parts_.size(); ++i) {
      if (!parts_[i].is_joined && parts_[i].dependent == nullptr) free.push_back(i);
    }
    std::ranges::partial_sort(free, free.begin() + 2, {}, [&](uint32_t i) { return std::pair(parts_[i].rows, i); });
    return {std::min(parts_[free[0]].rows * parts_[free[1]].rows, 1e30), free[0], free[1]};
  }

  Part join(Part& a, Part& b, double rows) {
    // Engines build their hash table from the right input.
    const bool swaps = a.dependent != nullptr || (b.dependent == nullptr && a.rows < b.rows);
    const Part& left = swaps ? b : a;
    const Part& right = swaps ? a : b;
    a.is_joined = b.is_joined = true;
    Part both{nullptr,
              rows,
              std::max(a.largest_table, b.largest_table),
              a.relations | b.relations,
              a.open_predicates | b.open_predicates,
              a.class_set | b.class_set};
    Vec<const Expr*> conjuncts;
    both.class_set.for_each([&](uint32_t index) {
      const bool in_left = left.class_set.contains(index);
      both.classes.push_back(class_in(in_left ? left : right, index));
      if (!in_left || !right.class_set.contains(index)) return;
      const ClassInPart& other = class_in(right, index);
      conjuncts.push_back(equal(both.classes.back().column, other.column));
      both.classes.back().distinct = std::min(both.classes.back().distinct, other.distinct);
    });
    conjuncts.append(close_predicates(both).list());
    const Join* outer = right.dependent != nullptr ? right.dependent->join : nullptr;
    both.plan = outer == nullptr
                    ? make_join(JoinType::Inner, left.plan, right.plan, conjuncts.list())
                    : make_filter(make_join(outer->type, left.plan, right.plan, outer->conjuncts), conjuncts.list());
    assume_rows(*both.plan, rows);
    return both;
  }

  const JoinGraph& graph_;
  Query& query_;
  Vec<Part> parts_;
  Vec<JoinGraph::Predicate> predicates_;
  Vec<double> selectivities_;
  Vec<Candidate> candidates_;
};

const Node* reorder(const Node* node, Query& query) {
  if (!node->contains(Kind::Join)) return node;
  Workspace::check_stack();
  if (!starts_join_graph(*node))
    return with_inputs(*node, map_list(node->inputs, [&](const Node* input) { return reorder(input, query); }));
  JoinGraph graph = make_join_graph(*node);
  for (JoinGraph::Relation& relation : graph.relations) relation.plan = reorder(relation.plan, query);
  return Greedy(graph, query).order();
}

}  // namespace

bool order_joins(RuleContext& cx) {
  return rewrite_roots(cx.query, [&](const Node* root) {
    const Node* ordered = reorder(root, cx.query);
    // Producers come first, so a reader finds this known, however long the chain.
    if (root != cx.query.root) estimate_rows(*ordered, cx.query);
    return ordered;
  });
}

}  // namespace tufa::core
