#include "lineage/influences.h"

#include <algorithm>

#include "binder/bind.h"
#include "plan/keys.h"
#include "plan/properties.h"

namespace tufa::core {
namespace {

using Use = Lineage::Role;

constexpr Influence as_value = std::nullopt;
constexpr size_t influence_count = 5;
constexpr uint32_t search_of_rows = 1;
// Each column is searched by itself, so very many of them over one very long computation are quadratic.
constexpr int64_t most_search_steps = 100'000'000;

// Whether each left row comes out exactly once, so that the right input only gives it more columns.
bool only_adds_columns(const Apply& apply, Query& query) {
  if (apply.type == JoinType::Mark) return true;
  if (!apply.conjuncts.empty()) return false;
  return (apply.type == JoinType::Inner && has_exactly_one_row(*apply.right())) ||
         (apply.type == JoinType::Left && has_at_most_one_row(apply.right(), query));
}

}  // namespace

InfluenceGraph::InfluenceGraph(const Node& root, Query& query)
    : query_(query), recursions_(query.working_tables + 1, nullptr) {
  edges_.reserve(2 * query.column_count());
  while (edges_.size() < query.column_count()) edges_.push_back({});
  root_rows_ = rows_of(root);
  while (!unvisited_.empty()) {
    const auto [node, rows] = unvisited_.back();
    unvisited_.pop_back();
    add_operator(*node, rows);
  }
  reached_in_.resize(edges_.size() * influence_count, 0);
}

InfluenceGraph::Vertex InfluenceGraph::rows_of(const Node& node) {
  unvisited_.push_back({&node, static_cast<Vertex>(edges_.size())});
  edges_.push_back({});
  return unvisited_.back().rows;
}

void InfluenceGraph::add_operator(const Node& node, Vertex rows) {
  if (node.kind == Kind::Apply) return add_apply(node.to<Apply>(), rows);
  Vertex input_rows = 0;
  for (const Node* input : node.inputs) {
    input_rows = rows_of(*input);
    depend_on_rows(rows, input_rows);
  }
  switch (node.kind) {
    case Kind::Scan:
    case Kind::Values:
    case Kind::Receive:
    case Kind::Barrier:
    case Kind::ConnectorScan:
    case Kind::Apply: break;
    case Kind::Custom:
      for (const Expr* arg : node.to<Custom>().args) {
        add_conjuncts(rows, {&arg, 1}, Use::Filter);
        for (const ColumnId column : node.to<Custom>().columns) depend(column, arg, as_value);
      }
      break;
    case Kind::SharedScan: add_shared_scan(node.to<SharedScan>(), rows); break;
    case Kind::Filter: add_conjuncts(rows, node.to<Filter>().conjuncts, Use::Filter); break;
    case Kind::Join: add_conjuncts(rows, node.to<Join>().conjuncts, Use::Join); break;
    case Kind::Project:
      for (const Computed& column : node.to<Project>().computed) depend(column.id, column.value, as_value);
      break;
    case Kind::Aggregate:
      depend(rows, node.to<Aggregate>().keys, Use::Group);
      for (const Call& call : node.to<Aggregate>().calls) add_call(call, input_rows);
      break;
    case Kind::Window:
      for (const Call& call : node.to<Window>().calls) {
        add_call(call, input_rows);
        depend(call.output, node.to<Window>().partition, Use::Group);
      }
      break;
    case Kind::Sort: depend(rows, node.to<Sort>().keys); break;
    case Kind::Unnest: add_unnest(node.to<Unnest>(), rows); break;
    case Kind::SetOp: add_set_operation(node.to<SetOp>(), rows); break;
    case Kind::Recursion: {
      const auto& recursion = node.to<Recursion>();
      recursions_[recursion.working_table] = &recursion;
      for (const Columns sources : recursion.sources) depend_pairwise(recursion.columns, sources);
      if (!recursion.all) depend(rows, recursion.columns, Use::Group);
      break;
    }
    case Kind::WorkingScan: {
      // Its Recursion is above it, and so has been visited. Whatever reads that depends on its rows already.
      const auto& scan = node.to<WorkingScan>();
      const Columns all = recursions_[scan.working_table]->columns;
      depend_pairwise(scan.columns, map_list(scan.ordinals, [&](uint32_t ordinal) { return all[ordinal]; }));
      break;
    }
  }
}

void InfluenceGraph::add_shared_scan(const SharedScan& scan, Vertex rows) {
  const auto [entry, is_new] = shared_rows_.try_emplace(scan.shared);
  if (is_new) entry->second = rows_of(*scan.shared->root);
  depend_on_rows(rows, entry->second);
  depend_pairwise(scan.columns, scan.sources);
}

void InfluenceGraph::add_call(const Call& call, Vertex input_rows) {
  depend_on_rows(call.output, input_rows);
  // GROUPING tells which keys a row has, and nothing of their values.
  for (const Expr* arg : call.args) depend(call.output, arg, call.is_grouping() ? Use::Group : as_value);
  depend(call.output, call.filter, Use::Filter);
  depend(call.output, call.order);
  depend(call.output, call.window_order);
  depend(call.output, call.frame_start, Use::Filter);
  depend(call.output, call.frame_end, Use::Filter);
}

void InfluenceGraph::add_unnest(const Unnest& unnest, Vertex rows) {
  for (const Computed& item : unnest.items) {
    depend(item.id, item.value, as_value);
    // A row is joined to its array's items. Where those are listed, as for UNPIVOT, their number is fixed.
    if (item.value->op != Op::Array) depend(rows, item.value, Use::Join);
  }
  if (unnest.ordinality) depend_on_rows(*unnest.ordinality, rows);
}

void InfluenceGraph::add_apply(const Apply& apply, Vertex rows) {
  depend_on_rows(rows, rows_of(*apply.left()));
  const Vertex right_rows = rows_of(*apply.right());
  if (!only_adds_columns(apply, query_)) {
    depend_on_rows(rows, right_rows);
    add_conjuncts(rows, apply.conjuncts, yields_right_columns(apply.type) ? Use::Join : Use::Filter);
  } else if (apply.type == JoinType::Mark) {
    depend_on_rows(apply.marks[0], right_rows);
    for (const Expr* conjunct : apply.conjuncts) depend(apply.marks[0], conjunct, as_value);
  } else {
    output_of(*apply.right()).for_each([&](ColumnId column) { depend_on_rows(column, right_rows); });
  }
}

void InfluenceGraph::add_set_operation(const SetOp& set_op, Vertex rows) {
  const bool only_first_gives_values = set_op.type == SetOp::Type::Except;
  for (const Columns sources : only_first_gives_values ? set_op.sources.first(1) : set_op.sources)
    depend_pairwise(set_op.columns, sources);
  if (set_op.type == SetOp::Type::Union) return;
  for (const Columns sources : set_op.sources) depend(rows, sources, Use::Filter);
}

void InfluenceGraph::add_conjuncts(Vertex rows, Exprs conjuncts, Use role) {
  for (const Expr* conjunct : conjuncts)
    depend(rows, conjunct, query_.references->join_conjuncts.contains(conjunct) ? Use::Join : role);
}

void InfluenceGraph::depend(Vertex vertex, Columns columns, Influence influence) {
  for (const ColumnId column : columns) edges_[vertex].push_back({column, influence});
}

void InfluenceGraph::depend(Vertex vertex, const Expr* expr, Influence influence) {
  if (expr != nullptr) expr->columns.for_each([&](ColumnId column) { edges_[vertex].push_back({column, influence}); });
}

void InfluenceGraph::depend(Vertex vertex, List<SortKey> order) {
  for (const SortKey& key : order) depend(vertex, key.value, Use::Order);
}

void InfluenceGraph::depend_pairwise(Columns columns, Columns sources) {
  for (size_t i = 0; i < columns.size(); ++i) edges_[columns[i]].push_back({sources[i], as_value});
}

// Every edge from a set of rows has a role of its own, so this one's only has to be always the same.
void InfluenceGraph::depend_on_rows(Vertex vertex, Vertex rows) { edges_[vertex].push_back({rows, Use::Filter}); }

void InfluenceGraph::search_rows(List<SortKey> order, Found found) {
  depend(root_rows_, order);
  search(root_rows_, found);
}

void InfluenceGraph::search_column(ColumnId column, Found found) { search(column, found); }

void InfluenceGraph::search(Vertex start, Found found) {
  ++searches_;
  frontier_.push_back({start, as_value});
  while (!frontier_.empty()) {
    const auto [vertex, influence] = frontier_.back();
    frontier_.pop_back();
    uint32_t& reached = reached_in_[vertex * influence_count + (influence ? 1 + static_cast<size_t>(*influence) : 0)];
    if (reached == searches_ || reached == search_of_rows) continue;
    reached = searches_;
    if (vertex < query_.column_count()) found(vertex, influence);
    steps_ += static_cast<int64_t>(edges_[vertex].size());
    if (steps_ > most_search_steps)
      fail(Code::LimitExceeded, {}, format("tracing these columns takes more than {} steps", most_search_steps));
    for (const Edge& edge : edges_[vertex]) frontier_.push_back({edge.to, edge.influence ? edge.influence : influence});
  }
}

}  // namespace tufa::core
