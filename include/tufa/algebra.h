#pragma once

#include <tufa/constant.h>
#include <tufa/error.h>
#include <tufa/view.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

// Expressions and operators of a logical plan, as builders, rules and connectors see them. They are immutable handles.
// Those that a rule or a connector is given are valid until it returns. A misuse throws BadResult.
namespace tufa {

namespace core {
struct Expr;
struct Node;
struct BuiltRelation;
class Workbench;
struct Handles;
namespace ast {
struct Expr;
}
}  // namespace core

class TUFA_API Expression {
 public:
  // Moving copies it, so that none is ever empty.
  Expression(const Expression&) = default;
  Expression& operator=(const Expression&) = default;

  // COLUMN, LITERAL, PARAMETER, NULL, TRUE or FALSE; or an operator or function as the JSON plan names it.
  std::string name() const;
  view::ExprKind kind() const;
  std::string type() const;
  view::Type data_type() const;
  std::vector<Expression> args() const;
  // Those that it reads, each once.
  std::vector<Expression> columns() const;
  // Of a literal. The plan cache then reuses the plan only for that value.
  Constant value() const;

  // It must not be moved or repeated.
  bool is_volatile() const;
  // It raises an error for some values, overflow aside, so it must not move below what may keep them from it.
  bool needs_guard() const;
  // It raises no error at all.
  bool never_fails() const;

  // Whether both are one handle. Two that are the same column always are.
  bool operator==(const Expression& other) const { return expr_ == other.expr_; }

 private:
  friend struct core::Handles;
  Expression() = default;

  std::shared_ptr<core::Workbench> bench_;
  const core::Expr* expr_ = nullptr;
  const core::ast::Expr* syntax_ = nullptr;
};

// A column, and what it is computed as.
struct ColumnValue {
  Expression column;
  Expression value;
};

struct Ordering {
  Expression value;
  bool descending = false;
  std::optional<bool> nulls_first = {};  // Nothing leaves it to the setting sql.nullOrder.
};

struct WindowFrame {
  view::FrameUnit unit = view::FrameUnit::Range;
  view::FrameEdge start = view::FrameEdge::UnboundedPreceding;
  std::optional<Expression> start_offset = {};
  view::FrameEdge end = view::FrameEdge::CurrentRow;
  std::optional<Expression> end_offset = {};
  view::FrameExclusion exclusion = view::FrameExclusion::NoOthers;
};

// A call of an aggregate or a window function. COUNT(*) has no arguments.
struct FunctionCall {
  std::string function;
  std::vector<Expression> args = {};
  std::string name = {};  // Of its column.
  bool distinct = false;
  std::optional<Expression> filter = {};
  std::vector<Ordering> order = {};  // ORDER BY within the call, or WITHIN GROUP.

  // Only in a window.
  std::vector<Ordering> window_order = {};
  std::optional<WindowFrame> frame = {};
  bool ignore_nulls = false;

  std::optional<Expression> column = {};  // Where it is read from an operator: that of its result.
};

// The bounds that a filter puts on a column. An end that is NULL is open.
struct ValueRange {
  Constant low = {};
  Constant high = {};
  bool includes_low = true;
  bool includes_high = false;
};

// A member that is about another kind of operator gives nothing.
class TUFA_API Operator {
 public:
  // Moving copies it, so that none is ever empty.
  Operator(const Operator&) = default;
  Operator& operator=(const Operator&) = default;

  // Scan, Values, Filter, Project, Aggregate, Window, Sort, Unnest, Join, SetOp, Recursion, WorkingScan or Custom; or,
  // where a rule cannot look inside, SharedScan, Apply, Barrier or ConnectorScan.
  std::string name() const;
  std::vector<Operator> inputs() const;

  // A column keeps its identity wherever it moves. In a rule, a Project has its input's columns and then its own.
  std::vector<Expression> columns() const;
  std::vector<std::string> column_names() const;
  Expression column(const std::string& name) const;
  // Whether this operator yields every column that the expression reads.
  bool provides(const Expression& expression) const;

  // Of a Scan.
  std::string table() const;
  // Of a Values.
  std::vector<std::vector<Expression>> rows() const;
  // Of a Join: INNER, LEFT, FULL, SEMI or ANTI.
  std::string join_type() const;
  // Of a Filter or a Join.
  std::vector<Expression> conjuncts() const;
  // Of a Project, the columns that it adds. Of an Unnest, each item's column and its array.
  std::vector<ColumnValue> computed() const;
  // Of an Aggregate, its group keys. Of a Window, those of its partition.
  std::vector<Expression> keys() const;
  // Of an Aggregate. None stands for the one set of all keys.
  std::vector<std::vector<Expression>> grouping_sets() const;
  // Of an Aggregate or a Window.
  std::vector<FunctionCall> calls() const;
  std::vector<std::string> functions() const;
  // Of a Sort, or of a whole result. A rule sees a Sort only where rows are cut.
  std::vector<Ordering> order() const;
  std::optional<Expression> limit() const;
  std::optional<Expression> offset() const;
  // Of a Sort, an Aggregate: it does part of the work of one above it, and may leave more rows than it says.
  bool is_partial() const;
  // Of a SetOp: UNION ALL, INTERSECT, INTERSECT ALL, EXCEPT or EXCEPT ALL. Of a Recursion: UNION or UNION ALL.
  std::string set_operation() const;
  // Of either: for each input, its column for each of this operator's.
  std::vector<std::vector<Expression>> sources() const;
  // Of a Custom.
  std::string custom_name() const;
  std::string payload() const;
  std::vector<Expression> args() const;

  // Some sets of columns on which no two rows agree. An empty one means at most one row.
  std::vector<std::vector<Expression>> unique_keys() const;
  bool may_be_null(const Expression& expression) const;
  double estimated_rows() const;
  double estimated_distinct(const Expression& expression) const;

  // What the filters at the top of this operator say of a column, by its name. The plan then depends on those values.
  ValueRange range_of(const std::string& column) const;
  // False only if they rule out every value in `range`. The plan then depends only on the answer.
  bool may_overlap(const std::string& column, const ValueRange& range) const;

 private:
  friend struct core::Handles;
  Operator() = default;

  std::shared_ptr<core::Workbench> bench_;
  const core::Node* node_ = nullptr;
  const core::BuiltRelation* relation_ = nullptr;
};

}  // namespace tufa
