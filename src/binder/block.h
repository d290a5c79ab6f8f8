#pragma once

#include "binder/computed_keys.h"
#include "binder/relation.h"
#include "catalog/catalog.h"

namespace tufa::core {

struct Block;
struct NamedQuery;

// The clauses of one WITH, by name.
struct WithClauses {
  List<NamePosition> index;
  Vec<NamedQuery*> defined;  // So far.
};

// A WITH clause or a view.
struct NamedQuery {
  ast::Alias alias;
  const ast::Query* query = nullptr;
  const Table* view = nullptr;
  // What its own text can name.
  Block* outer = nullptr;
  NamedQuery* previous = nullptr;

  Bound bound = {};
  Shared* shared = nullptr;  // Null where each use binds it again.
  bool is_used = false;
  bool may_recurse = false;
  const Recursion* recursion = nullptr;  // Set in place of `query` for the name as its own step sees it.
  const WithClauses* siblings = nullptr;
  uint32_t position = 0;  // Among those.
};

// The innermost of that name, from `last` backwards.
NamedQuery* find_named_query(NamedQuery* last, const Name& name);

// What all the blocks of a query have in common.
struct Binding {
  Query& query;
  const Catalog& catalog;
  Vec<NamedQuery*> views = {};
  int view_depth = 0;
  int64_t correlated_copies = 0;      // Of WITH clauses that read an outer row.
  const Table* view = nullptr;        // The one whose text is being bound.
  const Table* described = nullptr;   // See describe.h. Unlike other views, it may have parameters.
  Vec<const Node*> query_plans = {};  // Those bound so far. A hint does not reach into a subquery.
  // See clock.cpp.
  bool clock_has_zone = false;
  bool now_is_milliseconds = false;
  bool reads_now = false;
  // See writes.cpp. The VALUES or the SELECT of an INSERT, and the columns that it is for.
  const ast::Query* inserted_values = nullptr;
  const ast::Select* inserted_select = nullptr;
  List<const TableColumn*> inserted_columns = {};
  // See built.h.
  bool is_building = false;
  ast::Exprs parameters = {};
  bool is_in_policy = false;  // Its text is trusted: no policy or search path applies to the tables that it names.
  Binding* of_guarded_views = nullptr;  // See policies.cpp.

  bool keeps_references() const { return query.references != nullptr; }
};

// Where a query stands: the block whose columns it may read, and the innermost WITH clause.
struct Scope {
  Binding& binding;
  Block* outer = nullptr;
  NamedQuery* named = nullptr;
};

// `value op ANY (array)`, which is planned as a subquery over the array's items.
struct ArraySearch {
  Op op;
  const Expr* value;
  const Expr* array;

  ColumnSet columns() const { return value->columns | array->columns; }
};

// A computed column or a subquery, which must be added to the plan before an expression can read it.
struct Step {
  ColumnId column = 0;
  const Expr* value = nullptr;  // What `column` is computed as. Null for a subquery.
  const Node* subquery = nullptr;
  JoinType type = JoinType::Inner;
  Exprs conjuncts;
  const ArraySearch* search = nullptr;  // In GROUP BY, what `column` answers for every row.
};

using Steps = Vec<Step>;

const Node* apply_steps(const Node* plan, Steps& steps);

enum class Clause : uint8_t {
  From,
  On,
  Where,
  GroupBy,
  AggregateArgument,
  Values,
  Limit,
  Scalar,  // An expression by itself.
  Having,
  WindowArgument,
  Select,
  Qualify,
  OrderBy
};

// What is evaluated before a clause.
constexpr bool follows_select_list(Clause clause) { return clause == Clause::Qualify || clause == Clause::OrderBy; }
constexpr bool allows_windows(Clause clause) { return clause == Clause::Select || follows_select_list(clause); }
constexpr bool follows_grouping(Clause clause) {
  return clause == Clause::Having || clause == Clause::WindowArgument || allows_windows(clause);
}

struct SelectItem {
  const ast::Expr* syntax = nullptr;  // Null for a column that * stands for.
  Name name;
  Span span;
  bool is_aliased = false;
  std::optional<ColumnId> id;
  const Expr* value = nullptr;
  bool is_key = false;
};

struct LambdaVariable {
  Name name;
  const Expr* value;
};

struct WindowCall {
  Columns partition;
  Call call;
};

// One SELECT while it is being bound. An expression elsewhere, as in VALUES or LIMIT, gets an empty block.
struct Block {
  explicit Block(const Scope& where, Clause first_clause)
      : scope(where), query(where.binding.query), clause(first_clause) {}

  // For a subquery in it.
  Scope inner_scope() { return {scope.binding, this, scope.named}; }
  bool is_above_grouping() const { return follows_grouping(clause); }

  // Puts the group keys in place of the expressions that they compute, and notes what else is read.
  const Expr* over_groups(const Expr* expr);
  // Whether it can be computed from the group keys.
  bool is_grouped(const Expr* expr);
  // The column of this block that holds `expr`, computed by a step if need be.
  ColumnId as_column(const Expr* expr, std::string_view name, Span span);
  // For an operand that its operator evaluates so many times. A volatile or a large one becomes a column.
  const Expr* evaluated_once(const Expr* expr, size_t uses = 2);
  void add_subquery(JoinType type, const Node* plan, Exprs conjuncts = {}, ColumnId mark = 0);

  Scope scope;
  Query& query;
  Clause clause;
  Relations visible;
  ColumnSet outer_references;
  const ColumnSet* built_input = nullptr;   // For a builder, the columns that are not an outer query's.
  const ColumnSet* built_hidden = nullptr;  // Those of them that its input has dropped.
  uint32_t lateral_references = 0;
  bool is_lateral_implied = false;  // A subquery in its FROM is being bound, and sees `visible` without a LATERAL.
  const ast::Select* select = nullptr;
  Vec<SelectItem> items;
  bool sees_aliases = false;           // Those of all the items, and ahead of an outer query's columns.
  size_t earlier_items = 0;            // Otherwise, how many items' aliases count where no column has the name.
  ColumnSet* named_columns = nullptr;  // If set, it collects the columns of this block that the query names.
  Vec<LambdaVariable> variables;       // Of the lambdas being bound, outermost first.

  Steps pending;  // For the clause being bound.
  Steps before_grouping;
  Steps before_windows;

  Vec<ColumnId> keys;
  ColumnSet key_set;
  ComputedKeys computed_keys;
  Vec<ColumnSet> sets;
  Vec<Call> aggregates;
  Vec<WindowCall> windows;
  Vec<Computed> unnested;  // For each UNNEST in the select list, its column and its array.
  ColumnSet read_above_grouping;
  Vec<std::pair<ColumnId, Span>> mentions;  // Of its columns above grouping, for the error.

  Steps& steps();

 private:
  struct Operand {
    Computed column;
    Clause clause;
  };

  bool can_compute_ahead(const Expr& expr) const;
  const Expr* large_operand(const Expr* expr);

  Vec<Operand> large_operands_;
};

// Binds part of a block as another clause.
class InClause {
 public:
  InClause(Block& block, Clause clause) : block_(block), outer_(std::exchange(block.clause, clause)) {}
  InClause(const InClause&) = delete;
  InClause& operator=(const InClause&) = delete;
  ~InClause() { block_.clause = outer_; }

 private:
  Block& block_;
  Clause outer_;
};

std::string_view describe(Clause clause);

}  // namespace tufa::core
