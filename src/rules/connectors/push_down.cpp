#include "rules/connectors/push_down.h"

#include "plan/build.h"
#include "plan/extensions.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

// From the scans up, each operator whose inputs one connector computes is offered to that connector. It is then
// evaluated over the same rows as before, so the result is the same.
namespace tufa::core {
namespace {

const ConnectorScan* run_by(const Connector* connector, const Node* pushed) {
  auto* scan = make_node<ConnectorScan>();
  scan->connector = connector;
  scan->pushed = pushed;
  scan->columns = scan->sources = ordered_output(*pushed);
  return scan;
}

bool can_be_regrouped(const Node& node) {
  const Exprs conjuncts = conjuncts_in(node);
  return node.kind == Kind::Join && node.to<Join>().type == JoinType::Inner && node.hints == nullptr &&
         all_movable(conjuncts) && !any_needs_guard(conjuncts);
}

class ConnectorPushDown {
 public:
  explicit ConnectorPushDown(Query& query) : query_(query) {}

  const Node* push(const Node* node, bool is_under_inner_join = false) {
    if (!node->contains(Kind::Scan)) return node;
    Workspace::check_stack();
    const auto* scan = (node->kind == Kind::Filter ? node->input() : node)->as<Scan>();
    if (scan != nullptr) {
      if (scan->remote == nullptr) return node;
      const Node* read = read_through_connector(*scan, conjuncts_in(*node), query_);
      return node == scan ? read : offer_filter(conjuncts_in(*node), read);
    }
    const bool is_inner_join = can_be_regrouped(*node);
    node = with_inputs(*node, map_list(node->inputs, [&](const Node* input) { return push(input, is_inner_join); }));
    if (node->kind == Kind::Filter) return offer_filter(conjuncts_in(*node), node->input());
    if (is_inner_join && !query_.options.keep_join_order) return is_under_inner_join ? node : offer_inner_joins(*node);
    if (node->kind == Kind::Sort) return offer_sort(node->to<Sort>());
    const bool is_offered = (mask_of(node->kind) & mask_of(Kind::Project, Kind::Aggregate, Kind::Join)) != 0;
    return is_offered ? offer(node) : node;
  }

 private:
  const Node* offer(const Node* node) {
    const auto* first = node->input()->as<ConnectorScan>();
    const auto* last = node->inputs.back()->as<ConnectorScan>();
    if (first == nullptr || last == nullptr || first->connector != last->connector || node->hints != nullptr ||
        is_volatile(*node))
      return node;
    const Node* top =
        with_inputs(*node, map_list(node->inputs, [](const Node* input) { return input->to<ConnectorScan>().pushed; }));
    return first->connector->absorbs(*top, query_) ? run_by(first->connector, top) : node;
  }

  const Node* offer_filter(Exprs conjuncts, const Node* input) {
    const auto* scan = input->as<ConnectorScan>();
    if (scan == nullptr) return make_filter(input, conjuncts);
    Vec<const Expr*> pushed;
    Vec<const Expr*> kept;
    // One that can fail goes only where all the others, which may guard it, are applied too.
    for (const bool can_fail : {false, true}) {
      for (const Expr* conjunct : conjuncts) {
        if (conjunct->needs_guard != can_fail) continue;
        const bool may_go = conjunct->is_movable() && (!can_fail || kept.empty());
        const auto answer =
            may_go ? scan->connector->filters(*conjunct, *scan->pushed, query_) : Connector::Filtering::No;
        if (answer != Connector::Filtering::No) pushed.push_back(conjunct);
        // The estimate of the pushed plan already counts an inexact one.
        if (answer != Connector::Filtering::Exact)
          kept.push_back(answer == Connector::Filtering::No ? conjunct
                                                            : with_redundancy(*conjunct, Redundancy::PushedDown));
      }
    }
    if (pushed.empty()) return make_filter(scan, conjuncts);
    return make_filter(run_by(scan->connector, make_filter(scan->pushed, pushed.list())), kept.list());
  }

  // A projection keeps each row, so a top-N by its input's columns can be taken first.
  const Node* offer_sort(const Sort& sort) {
    const auto* project = sort.input()->as<Project>();
    if (project == nullptr) return offer(&sort);
    if (!used_columns(sort).subset_of(output_of(*project->input()))) return &sort;
    const Node* below = offer_sort(with_input(sort, project->input())->to<Sort>());
    return below->kind != Kind::Sort ? with_input(*project, below) : &sort;
  }

  void flatten(const Node& node, Vec<const Node*>& parts, Vec<const Expr*>& conjuncts) {
    if (!can_be_regrouped(node)) return parts.push_back(&node);
    Workspace::check_stack();
    for (const Node* input : node.inputs) flatten(*input, parts, conjuncts);
    conjuncts.append(conjuncts_in(node));
  }

  // Takes those that read only these columns out of `conjuncts`.
  static Exprs take_within(const ColumnSet& columns, Exprs& conjuncts) {
    const Split split = split_movable(conjuncts, [&](const Expr& each) { return each.columns.subset_of(columns); });
    conjuncts = split.rest;
    return split.chosen;
  }

  // Inner joins commute, so two tables of one source can be joined there though another is written between them. Two
  // that no conjunct relates are not offered: their product is larger than both.
  const Node* offer_inner_joins(const Node& root) {
    Vec<const Node*> parts;
    Vec<const Expr*> all;
    flatten(root, parts, all);
    Exprs pending = all.list();
    const size_t written = parts.size();
    for (const Expr* conjunct : all) {
      const auto is_read = [&](const Node* part) { return conjunct->columns.intersects(output_of(*part)); };
      const Nodes pair = filter_list(parts.list(), is_read);
      if (pair.size() != 2) continue;
      Exprs rest = pending;
      const Node* joined = offer(
          make_join(JoinType::Inner, pair[0], pair[1], take_within(output_of(*pair[0]) | output_of(*pair[1]), rest)));
      if (joined->kind != Kind::ConnectorScan) continue;
      pending = rest;
      const Node* second = pair[1];
      *std::ranges::find(parts, pair[0]) = joined;
      parts.truncate(std::ranges::remove(parts, second).begin() - parts.begin());
    }
    if (parts.size() == written) return &root;
    const Node* plan = parts[0];
    for (const Node* part : parts.list().subspan(1))
      plan = make_join(JoinType::Inner, plan, part, take_within(output_of(*plan) | output_of(*part), pending));
    return make_filter(plan, pending);
  }

  Query& query_;
};

}  // namespace

const Node* read_through_connector(const Scan& scan, Exprs filter, Query& query) {
  const Connector* connector = scan.remote->connector;
  const auto partitions = connector->partitions(*make_filter(&scan, filter), query);
  if (!partitions) return run_by(connector, &scan);
  if (partitions->empty()) return make_empty(scan.columns);
  Scan* pruned = copy_node(scan);
  pruned->remote = make<ConnectorTable>(ConnectorTable{connector, scan.remote->path, partitions});
  return run_by(connector, pruned);
}

bool push_into_connectors(RuleContext& cx) {
  ConnectorPushDown push_down(cx.query);
  return rewrite_roots(cx.query, [&](const Node* root) { return push_down.push(root); });
}

}  // namespace tufa::core
