#pragma once

#include <memory>
#include <unordered_map>

#include "emit/dialects/duckdb_writer.h"
#include "emit/plan_instance.h"

namespace tufa::core {

// Operators fill the clauses of a SELECT from the bottom. One whose clause is taken, or would run too early,
// starts a new SELECT around it. Every column is qualified, so no alias can capture a name.
class SqlWriter {
 public:
  SqlWriter(const PlanInstance& instance, Target target,
            DuckDbWriter::Sketches sketches = DuckDbWriter::Sketches::Exact);

  // For a stage that writes, the query of its rows.
  std::string stage(const lowered::Stage& stage);
  // What comes before that query, such as INSERT INTO t (a). Empty for any other stage.
  std::string write_head(const lowered::Stage& stage) const;
  std::string rows_of(const lowered::Node& root);
  std::string shared_query(const lowered::Stage& shared);
  bool replaced_a_sketch() const { return exprs_->replaced_a_sketch(); }

 private:
  struct Select {
    std::string hints;
    std::string from;
    bool joins = false;
    std::string where;
    std::string group_by;
    std::string order_by;
    List<SortKey> order;
    std::string limit;
    std::vector<ColumnId> columns;
    std::optional<ColumnSet> totals;  // Where only an aggregate in the select list makes it one row: their columns.
    ColumnSet computed;               // Whose text is an expression, not a name.

    bool is_plain() const {
      return group_by.empty() && !totals && order_by.empty() && limit.empty() && computed.empty();
    }
  };

  // On the heap, so that a deep plan takes little stack.
  using Selected = std::unique_ptr<Select>;

  struct ColumnText {
    std::unordered_map<ColumnId, std::string> text;
    std::string_view operator()(ColumnId id) const { return text.at(id); }
  };

  struct WrittenJoin;

  // sql_writer.cpp
  std::string label_sql(std::string_view name) const;
  std::string table_sql(List<Name> path) const;
  std::string_view label(ColumnId id) const;
  std::string render(const Select& select, Columns columns, FunctionRef<std::string_view(size_t)> name_at) const;
  void read(Select& select, std::string table, Columns columns, FunctionRef<std::string_view(size_t)> name_at);
  void read_labelled(Select& select, std::string table, Columns columns, Columns named_after);
  [[gnu::noinline]] void wrap(Select& select, const ColumnSet& needed);
  void fence(Select& select, const lowered::Node& input, Exprs conjuncts, const ColumnSet& needed);
  void compute(Select& select, ColumnId id, std::string text);
  void sort(Select& select, List<SortKey> keys, const ColumnSet& needed);
  [[gnu::noinline]] Selected select_from(std::string_view table, const lowered::Node& node, Columns named_after);

  // sql_operators.cpp
  static ColumnSet with_sort_columns(Columns columns, List<SortKey> order);
  void state_order(Select& top, List<SortKey> order, const ColumnSet& needed);
  std::string result(const lowered::Node& root);
  [[gnu::noinline]] Selected select(const lowered::Values& values, const lowered::Node& node, const ColumnSet& needed);
  [[gnu::noinline]] Selected select(const lowered::Scan& scan, const lowered::Node& node, const ColumnSet& needed);
  Selected select(const lowered::SharedScan& scan, const lowered::Node& node, const ColumnSet& needed);
  Selected select(const lowered::Receive& receive, const lowered::Node& node, const ColumnSet& needed);
  [[gnu::noinline]] Selected select(const lowered::SetOp& set_op, const lowered::Node& node, const ColumnSet& needed);
  [[gnu::noinline]] void add(const lowered::Aggregate& aggregate, const lowered::Node& node, Select& select,
                             const ColumnSet& below);
  void check_arrays(const lowered::Node& node, const ColumnSet& needed) const;
  void add_row_for_no_input(Select& select, const lowered::Aggregate& aggregate);
  [[gnu::noinline]] void add(const lowered::Sort& limited, const lowered::Node& node, Select& select,
                             const ColumnSet& below);
  [[gnu::noinline]] void add(const lowered::Project& project, const lowered::Node& node, Select& select,
                             const ColumnSet& below);
  [[gnu::noinline]] void add(const lowered::Filter& filter, const lowered::Node& node, Select& select,
                             const ColumnSet& below);
  [[gnu::noinline]] void add(const lowered::Window& window, const lowered::Node& node, Select& select,
                             const ColumnSet& below);
  [[gnu::noinline]] static const ColumnSet& needed_below(const lowered::Node& node, const ColumnSet& needed);
  template <class Operator>
  Selected select(const Operator& op, const lowered::Node& node, const ColumnSet& needed);
  static Selected select(const lowered::Apply& apply, const lowered::Node& node, const ColumnSet& needed);
  Selected select(const lowered::Node& node, const ColumnSet& needed);

  // sql_joins.cpp
  std::string constant_key(Select& side);
  void add_array_join(Select& select, const lowered::Unnest& unnest, Columns made, const ColumnSet& needed);
  void add_exists(Select& left, Select& right, const WrittenJoin& join);
  [[gnu::noinline]] void add_join(Select& left, Select& right, const WrittenJoin& join, const ColumnSet& needed);
  void add_lateral_unnest(Select& select, const lowered::Unnest& unnest, Columns made, const ColumnSet& below);
  bool is_table_function(const Expr& array) const;
  std::string series_in_from(const Expr& series);
  [[gnu::noinline]] void add_unnest(Select& select, const lowered::Unnest& unnest, const lowered::Node& node,
                                    const ColumnSet& needed, const ColumnSet& below);
  Selected select(const lowered::Unnest& unnest, const lowered::Node& node, const ColumnSet& needed);
  Selected select(const lowered::Join& op, const lowered::Node& node, const ColumnSet& needed);

  // sql_extensions.cpp
  void fence_barrier(const lowered::Project& barrier, Select& select, const ColumnSet& needed);
  [[gnu::noinline]] Selected select(const lowered::Custom& custom, const lowered::Node& node, const ColumnSet& needed);
  [[gnu::noinline]] Selected select(const lowered::ConnectorScan& scan, const lowered::Node& node,
                                    const ColumnSet& needed);

  // sql_writes.cpp
  std::string written_rows(const lowered::Write& write, const lowered::Node& input);
  static Selected select(const lowered::Write& write, const lowered::Node& node, const ColumnSet& needed);

  // sql_recursion.cpp
  [[gnu::noinline]] Selected select(const lowered::Recursion& recursion, const lowered::Node& node,
                                    const ColumnSet& needed);
  [[gnu::noinline]] Selected select(const lowered::WorkingScan& scan, const lowered::Node& node,
                                    const ColumnSet& needed);

  const PlanInstance& instance_;
  const lowered::Plan& plan_;
  ColumnText column_text_;
  const SqlDialect& dialect_;
  std::unique_ptr<DialectWriter> exprs_;

  uint32_t aliases_ = 0;
  ColumnSet fenced_row_numbers_;
};

}  // namespace tufa::core
