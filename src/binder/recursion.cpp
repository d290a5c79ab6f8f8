#include "plan/recursion.h"

#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/table_mentions.h"
#include "plan/build.h"

// WITH RECURSIVE. The last branch of its UNION is the step, and the others give the first rows.
namespace tufa::core {
namespace {

bool has_own_clauses(const ast::Query& syntax) {
  return !syntax.order.empty() || syntax.limit != nullptr || syntax.offset != nullptr;
}

// The query within any parentheses, each of which may have a WITH.
struct UnwrappedQuery {
  const ast::Query* query;
  Vec<List<ast::With>> withs = {};
  bool is_sorted_or_limited = false;

  explicit UnwrappedQuery(const ast::Query& outermost) : query(&outermost) {
    for (;; query = query->operands[0]) {
      withs.push_back(query->with);
      is_sorted_or_limited |= has_own_clauses(*query);
      if (query->kind != ast::Query::Kind::Nested) break;
    }
  }

  bool step_reads(const Name& name) const {
    const auto hides = [&](List<ast::With> clauses) {
      return std::ranges::any_of(clauses, [&](const ast::With& clause) { return clause.alias.name.name == name; });
    };
    return query->kind == ast::Query::Kind::Union && std::ranges::none_of(withs, hides) &&
           mentions_table(*query->operands.back(), name);
  }
};

// Outside the step, the name means what it did before this WITH.
void check_not_circular(const ast::Query& part, const NamedQuery& named, const Catalog& catalog) {
  const ast::Identifier& name = named.alias.name;
  if (!mentions_table(part, name.name) || catalog.find({&name.name, 1}, name.span) != nullptr) return;
  if (find_named_query(named.previous, name.name) != nullptr) return;
  fail(Code::InvalidQuery, name.span,
       format("{} reads itself outside the last branch of a UNION", excerpt(name.name.text)),
       "write it as: first rows UNION [ALL] (the query that reads it)");
}

const ast::Query& without_last_branch(const ast::Query& set_operation) {
  const List<const ast::Query*> operands = set_operation.operands.list();
  if (operands.size() == 2) return *operands[0];
  auto* rest =
      make<ast::Query>(ast::Query{.kind = set_operation.kind, .all = set_operation.all, .span = set_operation.span});
  rest->operands.append(operands.first(operands.size() - 1));
  return *rest;
}

// The first rows decide a column's type, except that text may grow.
Type recursive_type(Type first, const Name& column, bool is_compared, Span span) {
  if (first.is(TypeId::Null)) return TypeId::Integer;
  if (first.contains([](Type each) { return each.is(TypeId::Null); })) {
    fail(Code::TypeMismatch, span, format("the first rows give {} no full type", excerpt(column.text)),
         "CAST it there");
  }
  if (is_compared && (!is_hashable(first) || first.contains([](Type each) { return each.is(TypeId::Opaque); })))
    refuse(span, format("a recursive UNION over {}", excerpt(to_string(first))), "write UNION ALL");
  return unconstrained(first);
}

// Converts the branch to the Recursion's types, and returns its column for each.
Columns convert_branch(Bound& branch, Columns columns, Span span, Query& query) {
  Vec<Computed> converted;
  Vec<ColumnId> sources;
  for (const OutputColumn& column : branch.columns) {
    const ColumnId target = columns[sources.size()];
    const Type type = query.column(target).type;
    const Expr* value = query.reference(column.id);
    if (!common_type(value->type, type)) {
      fail(Code::TypeMismatch, span,
           format("{} is {} in the first rows, and {} in the step", excerpt(query.column(target).name), to_string(type),
                  to_string(value->type)),
           "CAST it in the first rows");
    }
    if (!same_representation(value->type, type))
      converted.push_back({query.copy_column(target), explicit_cast(value, type, query, span)});
    sources.push_back(same_representation(value->type, type) ? column.id : converted.back().id);
  }
  branch.plan = make_project(branch.plan, converted.list());
  return sources.list();
}

}  // namespace

Bound bind_rounds(const ast::Query& syntax, const ast::Query& first_syntax, const ast::Alias& alias, Scope scope) {
  Query& query = scope.binding.query;
  Bound first = bind_query(first_syntax, scope);
  Relation names(first.columns);
  names.apply(alias);
  Vec<OutputColumn> output;
  Vec<ColumnId> columns;
  for (size_t i = 0; i < names.size(); ++i) {
    const Name& name = names.column_name(i);
    const Type type = recursive_type(query.column(names.id(i)).type, name, !syntax.all, first_syntax.span);
    columns.push_back(query.add_column({name.text, type, alias.name.name.text}));
    output.push_back({name, columns.back()});
  }
  auto* recursion = make<Recursion>();
  recursion->working_table = ++query.working_tables;
  recursion->all = syntax.all;
  recursion->columns = columns.list();

  const ast::Query& step_syntax = *syntax.operands.back();
  scope.named = make<NamedQuery>(
      NamedQuery{.alias = alias, .previous = scope.named, .bound = {.columns = output.list()}, .recursion = recursion});
  Bound step = bind_query(step_syntax, scope);
  if (step.columns.size() != columns.size()) {
    fail(Code::InvalidQuery, step_syntax.span,
         format("this query has {} columns, but the first has {}", step.columns.size(), columns.size()));
  }
  if (!working_tables_read_by(*step.plan).contains(recursion->working_table))
    refuse(step_syntax.span, "a recursive WITH that names itself only in a WITH that nothing reads");
  recursion->sources = keep({convert_branch(first, columns.list(), first_syntax.span, query),
                             convert_branch(step, columns.list(), step_syntax.span, query)});
  link(*recursion, Kind::Recursion, keep({first.plan, step.plan}));
  check_depth(*recursion, syntax.span, query);
  return {recursion, output.list()};
}

std::optional<Bound> bind_recursion(const NamedQuery& named, Binding& binding) {
  const UnwrappedQuery body(*named.query);
  if (!body.step_reads(named.alias.name.name)) {
    check_not_circular(*named.query, named, binding.catalog);
    return std::nullopt;
  }
  if (body.is_sorted_or_limited)
    refuse(named.query->span, "ORDER BY, LIMIT or OFFSET on a recursive WITH",
           "put it in the query that reads the WITH");
  if (body.query->by_name) refuse(body.query->span, "UNION BY NAME in a recursive WITH");
  const ast::Query& first = without_last_branch(*body.query);
  check_not_circular(first, named, binding.catalog);
  Scope scope{binding, named.outer, named.previous};
  for (const List<ast::With> clauses : body.withs) scope.named = define_with_clauses(clauses, scope);
  return bind_rounds(*body.query, first, named.alias, scope);
}

Bound read_working_table(const NamedQuery& named, Query& query) {
  Vec<OutputColumn> output(named.bound.columns);
  Vec<ColumnId> columns;
  Vec<uint32_t> ordinals;
  for (OutputColumn& column : output) {
    column.id = query.copy_column(column.id);
    ordinals.push_back(static_cast<uint32_t>(columns.size()));
    columns.push_back(column.id);
  }
  auto* scan = make_node<WorkingScan>();
  scan->working_table = named.recursion->working_table;
  scan->columns = columns.list();
  scan->ordinals = ordinals.list();
  return {scan, output.list()};
}

}  // namespace tufa::core
