#include "rules/joins/join_graph.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/guards.h"
#include "plan/properties.h"

namespace tufa::core {
namespace {

using Member = JoinGraph::Member;

class GraphBuilder {
 public:
  JoinGraph build(const Node& root) {
    add(root);
    for (uint32_t i = 0; i < graph_.relations.size(); ++i) {
      output_of(*graph_.relations[i].plan).for_each([&](ColumnId id) { graph_.members.push_back({id, i}); });
    }
    std::ranges::sort(graph_.members, {}, &Member::column);
    for (uint32_t i = 0; i < graph_.members.size(); ++i) leaders_.push_back(i);
    const auto can_fail = [](const Step& step) { return any_needs_guard(conjuncts_in(*step.node)); };
    keeps_conditions_ = std::ranges::any_of(steps_, can_fail);
    for (const Step& step : steps_) add_step(step);
    collect_classes();
    return std::move(graph_);
  }

 private:
  // A join or a filter of the tree, over the relations from `first` to `last`.
  struct Step {
    const Node* node;
    uint32_t first;
    uint32_t last;
  };

  void add(const Node& node) {
    Workspace::check_stack();
    if (!starts_join_graph(node)) return graph_.relations.push_back({&node});
    const auto first = static_cast<uint32_t>(graph_.relations.size());
    add(*node.input());
    if (const auto* join = node.as<Join>()) {
      if (join->type == JoinType::Inner) {
        add(*join->right());
      } else {
        graph_.relations.push_back({join->right(), join});
      }
    }
    steps_.push_back({&node, first, static_cast<uint32_t>(graph_.relations.size() - 1)});
  }

  void add_step(const Step& step) {
    const Exprs conjuncts = conjuncts_in(*step.node);
    JoinGraph::Relation& last = graph_.relations[step.last];
    const size_t earlier = conditions_.size();
    if (last.join == step.node) {
      const BitSet own{step.last};
      last.needs = (any_needs_guard(conjuncts) ? all_under(step) : relations_of(columns_of(conjuncts))) - own;
      // A join that reads nothing of its left side may drop all of it, and so guard it.
      if (keeps_conditions_ && last.needs.empty()) last.needs = all_under(step) - own;
      if (keeps_conditions_) conditions_.push_back(last.needs | own);
      return;
    }
    for (const Expr* conjunct : conjuncts) {
      if (conjunct->needs_guard) continue;
      add_conjunct(conjunct);
      if (keeps_conditions_) conditions_.push_back(relations_of(conjunct->columns));
    }
    if (keeps_conditions_) add_guarded_conjuncts(step, conditions_.list().first(earlier));
  }

  // A conjunct that can fail must run after the joins that may guard it. For a join key, those are only the joins
  // connected with its own tables, so that it can still serve as a key. For any other, they are all the joins below it.
  void add_guarded_conjuncts(const Step& step, List<BitSet> earlier) {
    Vec<BitSet> added;
    for (const Expr* conjunct : conjuncts_in(*step.node)) {
      if (!conjunct->needs_guard) continue;
      added.push_back(may_be_join_key(*conjunct) ? with_guards(relations_of(conjunct->columns)) : all_under(step));
      const auto is_near = [&](const BitSet& condition) { return condition.intersects(added.back()); };
      graph_.predicates.push_back({conjunct, added.back(), filter_list(earlier, is_near)});
    }
    conditions_.append(added.list());
  }

  static BitSet all_under(const Step& step) {
    BitSet relations;
    for (uint32_t i = step.first; i <= step.last; ++i) relations.add(i);
    return relations;
  }

  // These relations, and all that the conditions so far connect with them.
  BitSet with_guards(BitSet relations) const {
    for (bool grew = true; grew;) {
      grew = false;
      for (const BitSet& condition : conditions_) {
        if (!condition.intersects(relations) || condition.subset_of(relations)) continue;
        relations |= condition;
        grew = true;
      }
    }
    return relations;
  }

  uint32_t index_of(ColumnId column) const {
    return static_cast<uint32_t>(std::ranges::lower_bound(graph_.members, column, {}, &Member::column) -
                                 graph_.members.begin());
  }

  BitSet relations_of(const ColumnSet& columns) const {
    BitSet relations;
    columns.for_each([&](ColumnId id) { relations.add(graph_.members[index_of(id)].relation); });
    return relations;
  }

  uint32_t leader_of(uint32_t index) {
    while (leaders_[index] != index) index = leaders_[index] = leaders_[leaders_[index]];
    return index;
  }

  void add_conjunct(const Expr* conjunct) {
    BitSet relations = relations_of(conjunct->columns);
    if (conjunct->op == Op::Equal && conjunct->arg(0).is_column() && conjunct->arg(1).is_column() &&
        relations.size() == 2) {
      const uint32_t a = leader_of(index_of(conjunct->arg(0).id));
      const uint32_t b = leader_of(index_of(conjunct->arg(1).id));
      leaders_[std::max(a, b)] = std::min(a, b);
      return;
    }
    // The first relation is never a dependent one.
    if (relations.empty()) relations.add(0);
    graph_.predicates.push_back({conjunct, std::move(relations)});
  }

  void collect_classes() {
    Vec<std::pair<uint32_t, uint32_t>> followers;
    for (uint32_t i = 0; i < graph_.members.size(); ++i) {
      if (leader_of(i) != i) followers.push_back({leader_of(i), i});
    }
    std::ranges::sort(followers);
    for (const auto* next = followers.begin(); next != followers.end();) {
      Vec<Member> members;
      const uint32_t leader = next->first;
      members.push_back(graph_.members[leader]);
      for (; next != followers.end() && next->first == leader; ++next) members.push_back(graph_.members[next->second]);
      graph_.classes.push_back(members.list());
    }
  }

  JoinGraph graph_;
  Vec<Step> steps_;                // Inputs first.
  bool keeps_conditions_ = false;  // Whether conditions_ is filled, which is needed only if a conjunct can fail.
  Vec<BitSet> conditions_;         // For each condition applied so far, the relations that it reads.
  Vec<uint32_t> leaders_;          // A union-find forest over graph_.members.
};

}  // namespace

bool starts_join_graph(const Node& node) {
  const Node& join = node.kind == Kind::Filter && all_movable(conjuncts_in(node)) ? *node.input() : node;
  return join.kind == Kind::Join && join.to<Join>().type != JoinType::Full && join.hints == nullptr &&
         all_movable(conjuncts_in(join));
}

uint32_t JoinGraph::relation_of(ColumnId column) const {
  return std::ranges::lower_bound(members, column, {}, &Member::column)->relation;
}

JoinGraph make_join_graph(const Node& root) { return GraphBuilder().build(root); }

}  // namespace tufa::core
