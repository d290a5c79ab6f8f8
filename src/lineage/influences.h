#pragma once

#include <tufa/lineage.h>

#include <unordered_map>

#include "base/function_ref.h"
#include "binder/references.h"

namespace tufa::core {

// How one thing bears on another: as a part of its value, or in a role.
using Influence = std::optional<Lineage::Role>;

// What each column of a bound plan, and each operator's set of rows, depends on directly. A shared plan is in it once,
// and a recursion is a cycle. Nothing here recurses.
class InfluenceGraph {
 public:
  // Called for each column that is reached, once for each way. On a path with several roles, the last one counts,
  // since it says what the query does with that column itself.
  using Found = FunctionRef<void(ColumnId, Influence)>;

  InfluenceGraph(const Node& root, Query& query);

  // What decides the root's rows, and their order. Call it first: later searches leave out what it finds.
  void search_rows(List<SortKey> order, Found found);
  void search_column(ColumnId column, Found found);

 private:
  // A column's id, or a higher number for the rows of an operator.
  using Vertex = uint32_t;

  struct Edge {
    Vertex to;
    Influence influence;
  };

  struct Unvisited {
    const Node* node;
    Vertex rows;
  };

  Vertex rows_of(const Node& node);
  void add_operator(const Node& node, Vertex rows);
  void add_shared_scan(const SharedScan& scan, Vertex rows);
  void add_call(const Call& call, Vertex input_rows);
  void add_unnest(const Unnest& unnest, Vertex rows);
  void add_apply(const Apply& apply, Vertex rows);
  void add_set_operation(const SetOp& set_op, Vertex rows);
  void add_conjuncts(Vertex rows, Exprs conjuncts, Lineage::Role role);

  void depend(Vertex vertex, Columns columns, Influence influence);
  void depend(Vertex vertex, const Expr* expr, Influence influence);
  void depend(Vertex vertex, List<SortKey> order);
  void depend_pairwise(Columns columns, Columns sources);
  void depend_on_rows(Vertex vertex, Vertex rows);

  void search(Vertex start, Found found);

  Query& query_;
  Vec<Vec<Edge>> edges_;  // By vertex.
  Vec<Unvisited> unvisited_;
  std::unordered_map<const Shared*, Vertex> shared_rows_;
  Vec<const Recursion*> recursions_;  // By working table.
  Vertex root_rows_ = 0;

  Vec<uint32_t> reached_in_;  // For each vertex and influence, the number of the last search that got there.
  Vec<Edge> frontier_;
  uint32_t searches_ = 0;
  int64_t steps_ = 0;
};

}  // namespace tufa::core
