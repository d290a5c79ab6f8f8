#include "check/cross_products.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

// The tables of one FROM, and which of them its conditions connect.
class FromGraph {
 public:
  struct Input {
    const ast::Source* syntax;
    const Node* plan;
    ColumnId tag;  // An id that is no column's. It stands for the input, since a query may name none of its columns.
  };

  FromGraph(const ast::Select& select, const BoundClauses& clauses, const Query& query)
      : clauses_(clauses), first_tag_(static_cast<ColumnId>(query.column_count())) {
    for (const ast::Source* source : select.from) add_source(*source);
    add_condition(clauses.condition(select.where));
  }

  List<Input> inputs() const { return inputs_.list(); }
  Exprs conjuncts() const { return conjuncts_.list(); }
  const ColumnSet* group_of(const Input& input) const {
    return std::ranges::find_if(groups_, [&](const ColumnSet& group) { return group.contains(input.tag); });
  }

 private:
  void connect(ColumnSet columns) {
    if (columns.empty()) return;
    for (size_t i = groups_.size(); i-- > 0;) {
      if (!groups_[i].intersects(columns)) continue;
      columns = std::move(groups_[i] |= columns);
      groups_[i] = std::move(groups_.back());
      groups_.pop_back();
    }
    groups_.push_back(std::move(columns));
  }

  void add_condition(const BoundCondition& condition) {
    conjuncts_.append(condition.conjuncts);
    for (const Expr* conjunct : condition.conjuncts) connect(conjunct->columns);
    for (const Step& step : condition.steps) {
      ColumnSet columns = step.value != nullptr
                              ? step.value->columns
                              : outer_columns(*step.subquery) | output_of(*step.subquery) | columns_of(step.conjuncts);
      if (step.value != nullptr || step.type == JoinType::Mark) columns.add(step.column);
      connect(std::move(columns));
    }
  }

  void add_join(const ast::Source& join, ColumnId left, ColumnId right) {
    const Node* plan = clauses_.sources.at(&join);
    // A full join has columns of its own, made from both sides.
    if (join.join == ast::JoinType::Full && plan->kind != Kind::Join)
      connect(output_of(*plan) | ColumnSet{left, right});
    const BoundCondition on = join.on != nullptr ? clauses_.condition(join.on) : BoundCondition{conjuncts_in(*plan)};
    add_condition(on);
    // CROSS JOIN and ON TRUE say that every pair is meant. The other kinds do not yield every pair.
    const bool is_meant = !join.natural && on.steps.empty() && columns_of(on.conjuncts).empty();
    if (is_meant || join.asof || join.join == ast::JoinType::Semi || join.join == ast::JoinType::Anti)
      connect({left, right});
  }

  // Gives the tag of its first input.
  ColumnId add_source(const ast::Source& source) {
    Workspace::check_stack();
    // A run of joins leans left, and can be longer than the stack is deep.
    Vec<const ast::Source*> joins;
    const ast::Source* first = &source;
    for (; first->kind == ast::Source::Kind::Join; first = first->left) joins.push_back(first);
    const Input input{first, clauses_.sources.at(first), first_tag_ + static_cast<ColumnId>(inputs_.size())};
    inputs_.push_back(input);
    connect(output_of(*input.plan) | outer_columns(*input.plan) | ColumnSet{input.tag});
    for (; !joins.empty(); joins.pop_back()) add_join(*joins.back(), input.tag, add_source(*joins.back()->right));
    return input.tag;
  }

  const BoundClauses& clauses_;
  ColumnId first_tag_;
  Vec<Input> inputs_;
  Vec<const Expr*> conjuncts_;
  Vec<ColumnSet> groups_;  // They share no column.
};

// Leaves out each input whose key is fixed by constants, or by the inputs that are left out.
void drop_single_rows(std::vector<FromGraph::Input>& inputs, Exprs conjuncts) {
  for (size_t before = 0; before != inputs.size();) {
    before = inputs.size();
    ColumnSet varying;
    for (const FromGraph::Input& input : inputs) varying |= output_of(*input.plan);
    std::erase_if(inputs, [&](const FromGraph::Input& input) {
      const ColumnSet others = varying - output_of(*input.plan);
      const auto is_fixed = [&](const Expr* conjunct) { return !conjunct->columns.intersects(others); };
      return matches_at_most_once(*input.plan, filter_list(conjuncts, is_fixed));
    });
  }
}

std::string source_name(const ast::Source& source) {
  if (!source.alias.name.empty()) return excerpt(source.alias.name.name.text);
  return source.path.empty() ? "a subquery" : excerpt(source.path.back().name.text);
}

}  // namespace

bool CrossProductSearch::is_small(const Node& plan, const Query& query) {
  Workspace::check_stack();
  if ((plan.kinds & mask_of(Kind::Scan, Kind::SharedScan)) == 0 || is_unique_on(plan, {})) return true;
  if (const auto* scan = plan.as<SharedScan>()) {
    if (!small_shared_.contains(scan->shared))
      small_shared_.emplace(scan->shared, is_small(*scan->shared->root, query));
    return small_shared_.at(scan->shared);
  }
  const Expr* limit = plan.kind == Kind::Sort ? plan.to<Sort>().limit : nullptr;
  if (limit != nullptr && limit->op == Op::Literal && query.literals.values()[limit->id].exact <= 1) return true;
  if (const auto* join = plan.as<Join>();
      join != nullptr && join->type != JoinType::Full && matches_at_most_once(*join->right(), join->conjuncts))
    return is_small(*join->left(), query);
  const Nodes inputs = plan.kind == Kind::Join || plan.kind == Kind::Apply ? passed_inputs(plan) : plan.inputs;
  return !inputs.empty() && std::ranges::all_of(inputs, [&](const Node* input) { return is_small(*input, query); });
}

std::vector<Warning> CrossProductSearch::in_select(const ast::Select& select, const BoundClauses& clauses,
                                                   const Query& query) {
  if (select.from.empty() || (select.from.size() == 1 && select.from[0]->kind != ast::Source::Kind::Join)) return {};
  const FromGraph graph(select, clauses, query);
  const auto in_first_group = [&](const FromGraph::Input& input) {
    return graph.group_of(graph.inputs()[0])->contains(input.tag);
  };
  if (std::ranges::all_of(graph.inputs(), in_first_group)) return {};

  std::vector<FromGraph::Input> large;
  for (const FromGraph::Input& input : graph.inputs()) {
    if (!is_small(*input.plan, query)) large.push_back(input);
  }
  drop_single_rows(large, graph.conjuncts());
  std::vector<Warning> warnings;
  ColumnSet seen;
  for (const FromGraph::Input& input : large) {
    if (seen.contains(input.tag)) continue;
    if (!seen.empty()) {
      warnings.push_back({WarningCode::CrossProduct, input.syntax->span,
                          format("no condition joins {} to {}, so every pair of their rows is made",
                                 source_name(*input.syntax), source_name(*large[0].syntax)),
                          "write CROSS JOIN if that is meant"});
    }
    seen |= *graph.group_of(input);
  }
  return warnings;
}

bool CrossProductSearch::remains_in(Query& query) {
  bool found = false;
  const auto look_at = [&](const Node& join) {
    const auto reads_both = [&](const Expr* conjunct) {
      return conjunct->columns.intersects(output_of(*join.left())) &&
             conjunct->columns.intersects(output_of(*join.right()));
    };
    found = found || (std::ranges::none_of(conjuncts_in(join), reads_both) && !is_small(*join.left(), query) &&
                      !is_small(*join.right(), query));
  };
  for (const Shared* shared : query.shared_plans()) for_each_node(*shared->root, mask_of(Kind::Join), look_at);
  for_each_node(*query.root, mask_of(Kind::Join), look_at);
  return found;
}

}  // namespace tufa::core
