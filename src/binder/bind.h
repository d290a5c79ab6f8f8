#pragma once

#include "binder/block.h"
#include "binder/clause_observer.h"
#include "parser/parser.h"
#include "plan/extensions.h"
#include "types/coercion.h"

// The binder's parts, which call each other as SQL nests.
namespace tufa::core {

// binder.cpp
Bound bind_statement(const Parsed& parsed, const Catalog& catalog, Query& query);
// Tells the query what the catalog says of the engine.
void use_catalog(const Catalog& catalog, Query& query);
// Makes it the query's plan, and checks what only the whole can show.
void set_result(const Bound& bound, Span span, Query& query);

// describe.cpp
// The query of a view, by itself.
Bound bind_described(const Table& view, const Catalog& catalog, Query& query);

// queries.cpp
Bound bind_query(const ast::Query& syntax, Scope scope);
void check_depth(const Node& plan, Span span, const Query& query);
// Gives each column an id of its own, and the names of `alias`.
Relation* as_relation(Bound& bound, const ast::Alias& alias, Query& query);
// The name of a column that has none.
std::string_view unnamed_column(size_t position);

// writes.cpp
// The rows that the statement writes. It sets the query's target.
Bound bind_write(const ast::Write& syntax, Binding& binding);
// In the VALUES of an INSERT, each value takes the type of its column, and not that of the values above and below it.
Vec<const Expr*> bind_inserted_row(ast::Exprs syntax, Block& block);
// In the select list of an INSERT, a value without a type of its own takes that of its column.
const Expr* typed_for_insert(const Expr* value, size_t position, Span span, Block& block);

// assignment.cpp
// `value` as that column is to hold it. A declared length and a collation are left to the engine.
const Expr* assign(const Expr* value, const TableColumn& column, Span span, Block& block);
// The type that CREATE TABLE AS gives a column of such values. No table can have a column without a type.
Type type_of_new_column(Type type, const Options& options);

// named_queries.cpp
NamedQuery* define_with_clauses(List<ast::With> clauses, Scope scope);
Bound use_named_query(NamedQuery& named, Binding& binding);
// `bound` is what was shared.
Bound read_under_new_ids(Shared* shared, const Bound& bound, Query& query);
Bound use_view(const Table& view, Binding& binding, Span span);

// recursion.cpp
// Nothing if it does not read itself, and so is a plain WITH.
std::optional<Bound> bind_recursion(const NamedQuery& named, Binding& binding);
// `syntax` is the UNION, whose last operand is the step.
Bound bind_rounds(const ast::Query& syntax, const ast::Query& first_syntax, const ast::Alias& alias, Scope scope);
Bound read_working_table(const NamedQuery& named, Query& query);

// select.cpp
struct Source;
Bound bind_select(const ast::Query& syntax, Scope scope);
// All of a SELECT but its FROM.
Bound bind_clauses(const ast::Query& syntax, const Source& from, Block& block);

// select_list.cpp
// Lists the items, with those that a * stands for, and binds none.
void expand_select_list(Block& block);
void bind_select_list(Block& block);
// The item's expression, with the names that it has in its own place. Each call makes a new copy.
const Expr* bind_select_item(const SelectItem& item, Block& block);

// stars.cpp
void expand_star(const ast::SelectItem& star, Block& block);

// order.cpp
List<SortKey> bind_order(List<ast::SortItem> items, Block& block);
// An item of the select list by its name or position, or else an expression. Nothing for a constant.
std::optional<ColumnId> bind_sort_column(const ast::Expr& syntax, Block& block);
const Node* bind_limit(const ast::Query& syntax, const Node* plan, List<SortKey> order, Scope scope);
SortKey sort_key(const ast::SortItem& item, const Expr* value, const Options& options);
// Adds a window with one call of ROW_NUMBER or its kin, and returns that call's column.
const Expr* add_ranking(std::string_view function, const Node*& plan, Columns partition, List<SortKey> order,
                        Query& query);

// from.cpp
struct Source {
  const Node* plan;
  Relations relations;
  List<SortKey> order;
};
Source bind_from(List<const ast::Source*> sources, Block& block);
// `lateral` is what stands to its left.
Source bind_source(const ast::Source& syntax, Relations lateral, Block& block);
void check_distinct_names(Relations left, Relations right);
Source as_source(Bound bound, const ast::Source& syntax, Name default_name, Query& query);

void find_connector(Scan& scan, Span span, Query& query);
// The table or view that a name in a query means, or null.
const Table* find_table(List<Name> path, Span span, const Binding& binding);

// policies.cpp
// Empty for a table that the user sees whole.
TablePolicy policy_of(const Table& table, Span span, const Binding& binding);
Bound use_view_under_policy(const TablePolicy& policy, const Table& view, Binding& binding, Span span);
// What the user sees of `plan`. It gives the masked columns of `relation` their new ids.
const Node* apply_policy(const TablePolicy& policy, const Table& table, const Node* plan, Relation& relation, Span span,
                         Query& query);
// Null if it is no such name, or the query has no user.
const Expr* bind_current_user(const ast::Identifier& name, Query& query);

// overloads.cpp
// A call of a built-in scalar function that the engine has overloaded.
const Expr* bind_overloaded_call(const ast::Expr& syntax, List<const Function*> overloads, Block& block);

// decimal_division.cpp
// Whether sql.exactDecimalDivision makes their quotient a DECIMAL.
bool divides_as_decimals(Type dividend, Type divisor, const Options& options);
const Expr* divide_decimals(const Expr* dividend, const Expr* divisor, Span span, Query& query);
// Null unless it is an AVG under that setting.
const Expr* bind_decimal_average(const ast::Expr& syntax, const Function& function, Block& block);

// table_functions.cpp
Source bind_table_function(const ast::Source& syntax, Block& block);

// pivot.cpp
Source bind_pivot(const ast::Source& syntax, Relations lateral, Block& block);

// unpivot.cpp
// `block` is its own, and sees the columns of `input`.
Bound bind_unpivot(const ast::Source& syntax, const Node* input, Block& block);

// joins.cpp
Source bind_join(const ast::Source& syntax, Relations lateral, Block& block);
struct Condition;
// Where ON has subqueries, the matches of a left row are a lateral subquery.
const Node* join_laterally(JoinType type, const Node* left, const Node* right, Condition& on);

// asof.cpp
// What makes a plain join find only the nearest match.
struct NearestMatch {
  const Node* right;
  Exprs conjuncts;
  bool is_lateral = false;
};
NearestMatch bind_asof(const ast::Source& syntax, const Node* left, const Node* right, Exprs conjuncts, Block& block);

// names.cpp
const Expr* bind_name(const ast::Expr& name, Block& block);
// `reader` is `owner`, or a block within it.
void note_reference(ColumnId column, Span span, Block& reader, Block& owner);
// The item with that alias among the first `count`, if any.
SelectItem* find_earlier_alias(const ast::Identifier& name, size_t count, Block& block);
// The column or the field that `path` stands for, if any.
const Expr* find_value(List<ast::Identifier> path, Span span, Block& block);
[[noreturn]] void fail_unknown_qualifier(List<ast::Identifier> qualifier, const Block& start);
// The select item that a name or an ordinal stands for, if it is one of those.
SelectItem* find_select_item(const ast::Expr& syntax, Block& block);

// grouping.cpp
void bind_group_by(Block& block);
const Expr* bind_grouping_call(const ast::Expr& syntax, Block& block);
// Adds the Aggregate, once nothing more will be bound, and checks what is read above it.
const Node* build_aggregate(const Node* input, Block& block);

// expressions.cpp
const Expr* bind_expr(const ast::Expr& syntax, Block& block);
// The same, whatever sql.dialect says of its outermost operator.
const Expr* bind_as_standard(const ast::Expr& syntax, Block& block);
Vec<const Expr*> bind_all(ast::Exprs syntax, Block& block);
const Expr* make_row(Exprs fields, Span span);

// literals.cpp
const Expr* bind_literal(const ast::Expr& syntax, Block& block);
// As bind_expr, but a number that fits `type` takes it at once, and the plan then needs only that it fits.
const Expr* bind_beside(const ast::Expr& syntax, Type type, Block& block);
bool is_negative_literal(const Expr& expr, Query& query);
const Expr* bind_interval(const ast::Expr& syntax, Block& block);
const Expr* bind_in_set(const ast::Expr& syntax, Block& block);

// casts.cpp
const Expr* bind_cast(const ast::Expr& syntax, Block& block);
const Expr* bind_collate(const ast::Expr& syntax, Block& block);

// rows.cpp
const Expr* bind_struct(const ast::Expr& syntax, Block& block);
const Expr* make_struct(List<std::string_view> names, Exprs values, Span span);
// Of a row. The key of a map, or of JSON, may be written so too.
const Expr* bind_field(const Expr* value, const ast::Identifier& name, Block& block);
const Expr* make_field(const Expr* row, size_t position, Query& query);
// row['name'] or row[1].
const Expr* bind_row_item(const Expr* row, const ast::Expr& index, Block& block);

// nested_calls.cpp
const Expr* bind_nested_call(const ast::Expr& syntax, List<const Function*> candidates, Block& block);
// value[index], for anything but a row.
const Expr* bind_item(const Expr* value, const Expr* index, Span span, Block& block);
const Expr* bind_slice(const ast::Expr& syntax, Block& block);
const Expr* bind_map(const ast::Expr& syntax, Block& block);

// select_arrays.cpp
const Expr* bind_select_unnest(const ast::Expr& syntax, Block& block);
const Expr* bind_unnest_argument(const ast::Expr& syntax, Block& block);
const Expr* add_unnest(const Expr* array, Span span, Block& block);
// Adds `qualify`, then the block's Unnest, each with the pending steps that it needs, and then the other steps.
const Node* build_unnest(const Node* input, Exprs qualify, Span span, Block& block);
const Expr* bind_array_subquery(const ast::Expr& syntax, Block& block);

// special_calls.cpp
const Expr* bind_special_call(const ast::Expr& syntax, List<const Function*> candidates, Block& block);
[[noreturn]] void fail_unknown_function(const ast::Identifier& name);

// symbols.cpp
// An operator that stands for a function.
const Expr* bind_symbol(const ast::Expr& syntax, Block& block);

// clock.cpp
// CURRENT_DATE and its kin, which need no parentheses. Null for any other name.
const Expr* bind_clock(const ast::Identifier& name, Block& block);
const Expr* bind_now(Span span, Block& block);

// opaque.cpp
// Fails where the plan compares, sorts or computes with a value of a type that tufa does not know.
void check_opaque_values(Query& query, Span span);

// unsigned_values.cpp
// Fails where the result would depend on the width of an unsigned integer.
void check_unsigned_values(Query& query, Span span);

// conversion_calls.cpp
const Expr* bind_conversion_call(const ast::Expr& syntax, const Function& function, Block& block);

// dialect.cpp
// What sql.dialect makes of an expression. Null where that is what standard SQL makes of it.
const Expr* bind_in_dialect(const ast::Expr& syntax, Block& block);

// arithmetic.cpp
const Expr* bind_chain(const ast::Expr& syntax, Block& block);
const Expr* bind_concat(const ast::Expr& syntax, Block& block);
const Expr* bind_sign(Op op, const Expr* operand, Span span, Query& query);
const Expr* arithmetic(Op op, const Expr* left, const Expr* right, Span span, Query& query);

// comparisons.cpp
const Expr* bind_comparison(const ast::Expr& syntax, Block& block);
const Expr* bind_between(const ast::Expr& syntax, Block& block);
const Expr* bind_in_list(const ast::Expr& syntax, Block& block);
const Expr* bind_null_if(const ast::Expr& syntax, const Function& function, Block& block);
const Expr* bind_quantified_list(const ast::Expr& syntax, Block& block);
// What both sides are converted to.
Type comparison_type(const Expr& left, const Expr& right, Span span, Purpose purpose = Purpose::Compare);
const Expr* comparison(Op op, const Expr* left, const Expr* right, Span span, Block& block,
                       Purpose purpose = Purpose::Compare);

// subqueries.cpp
bool has_at_most_one_row(const Node* plan, Query& query);
const Expr* bind_scalar_subquery(const ast::Expr& syntax, Block& block, bool may_be_row = false);
const Expr* bind_exists(const ast::Expr& syntax, Block& block);
const Expr* bind_quantified(const ast::Expr& syntax, Block& block);
// Whether `test` holds for any row of `plan`: NULL where it does not, but is NULL for some.
const Expr* mark_any(const Node* plan, const Expr* test, Block& block);
struct Condition {
  Exprs plain;  // Conjuncts that need none of the steps.
  Steps steps;
  Exprs rest;
};
Condition bind_condition(const ast::Expr& syntax, Block& block);
const Node* apply_condition(const Node* plan, Condition& condition);

// references.cpp
// These are called only where the binding keeps references.
void note_named_column(ColumnId column, const Binding& binding);
void note_excluded_column(ColumnPlace place, const Binding& binding);
void note_table(const Table& table, const Scan& scan, const Binding& binding);
void note_view(const Table& view, List<OutputColumn> columns, Relation& relation, const Binding& binding);
void note_renaming(Columns from, Columns to, const Binding& binding);
void note_join_condition(const Condition& on, const Binding& binding);
// Once the block's plan is built. A definition in its WINDOW clause is otherwise bound only if a call uses it.
void note_named_windows(Block& block);

// calls.cpp
const Expr* bind_call(const ast::Expr& syntax, Block& block);
// Fails for a call that has OVER, DISTINCT, FILTER or the like.
void check_plain(const ast::Expr& syntax, std::string_view what_it_is = "a scalar function");
struct ResolvedCall {
  const Function* function;
  Exprs args;
  Type type;
  CallArguments arguments;
};
Vec<Argument> arguments_of(Exprs args);
ResolvedCall resolve_call(List<const Function*> candidates, Exprs args, Span span, Query& query);
// A call of a scalar function, by its signatures.
const Expr* make_call(List<const Function*> candidates, Exprs args, Span span, Query& query);

// aggregates.cpp
const Expr* bind_aggregate(const ast::Expr& syntax, List<const Function*> candidates, Exprs suffix, Block& block);
void bind_tuning(Call& call, const CallArguments& arguments);
const Expr* add_aggregate(Call call, Type type, Block& block);
// All but its output column and its OVER clause.
struct CallTypes {
  Type computed;
  Type seen;  // By the query. It differs where instants are aggregated as timestamps in UTC.
};
Call bind_call_parts(const ast::Expr& syntax, List<const Function*> candidates, Exprs suffix, Block& block,
                     CallTypes& types);

// windows.cpp
const Expr* bind_window_call(const ast::Expr& syntax, List<const Function*> candidates, Exprs suffix, Block& block);
const Node* build_windows(const Node* input, Block& block);

}  // namespace tufa::core
