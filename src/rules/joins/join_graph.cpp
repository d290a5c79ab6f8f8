#include "rules/joins/join_graph.h"

#include <algorithm>

#include "plan/build.h"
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
    for (uint32_t i = 0; i < graph_.relations.size(); ++i) {
      JoinGraph::Relation& relation = graph_.relations[i];
      if (relation.join != nullptr) relation.needs = relations_of(columns_of(relation.join->conjuncts)) - BitSet{i};
    }
    for (const Expr* conjunct : conjuncts_) add_conjunct(conjunct);
    collect_classes();
    return std::move(graph_);
  }

 private:
  void add(const Node& node) {
    Workspace::check_stack();
    if (!starts_join_graph(node)) return graph_.relations.push_back({&node});
    add(*node.input());
    const auto* join = node.as<Join>();
    if (join != nullptr && join->type != JoinType::Inner) return graph_.relations.push_back({join->right(), join});
    if (join != nullptr) add(*join->right());
    conjuncts_.append(conjuncts_in(node));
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
  Vec<const Expr*> conjuncts_;
  Vec<uint32_t> leaders_;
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
