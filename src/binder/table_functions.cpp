#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "binder/time_zones.h"
#include "plan/build.h"
#include "plan/series.h"
#include "types/registry.h"
#include "types/time_zone.h"

// Functions in FROM. A built-in one is an Unnest of arrays. Arguments are read as a lateral subquery would read them.
namespace tufa::core {
namespace {

Exprs bind_unnested_arrays(const ast::Source& syntax, Block& arguments) {
  if (syntax.args.empty()) fail(Code::BadCall, syntax.span, "UNNEST takes an array");
  Vec<const Expr*> arrays;
  for (const ast::Expr* argument : syntax.args) {
    const Expr* array = bind_expr(*argument, arguments);
    if (array->op == Op::Null && !array->type.is_array()) array = make_null(array->type.array());
    if (!array->type.is_array()) {
      fail(Code::TypeMismatch, argument->span, format("UNNEST takes an array, not {}", to_string(array->type)));
    }
    arrays.push_back(array);
  }
  return arrays.list();
}

bool may_be_built_in(List<ast::Identifier> path) {
  return path.size() == 1 || (path.size() == 2 && (path[0].name.is("pg_catalog") || is_default_schema(path[0].name)));
}

int64_t probe_no_step(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return is_zero_step(values[0]) ? 1 : 0;
}

// Instants are counted in UTC, where no day is longer than another.
const Expr* bind_series(const ast::Source& syntax, Exprs args, Query& query) {
  const Function& function = builtin(keep(upper(syntax.path.back().name.text)));
  args = map_list(args, [&](const Expr* arg) {
    if (!is_instant(arg->type)) return arg;
    if (!is_utc(query.options.time_zone))
      refuse(syntax.span, format("{} of TIMESTAMP WITH TIME ZONE outside UTC", function.name),
             "CAST its bounds to TIMESTAMP");
    return local_time(arg, query);
  });
  const Expr* series = bind_array_series({function, args, syntax.span, query});
  const Expr* step = is_series(*series) && series->args.size() == 3 ? series->args[2] : nullptr;
  if (step != nullptr && step->op == Op::Literal &&
      query.literals.observe(probe_no_step, {&step->id, 1}, "whether the step is zero") != 0)
    fail(Code::InvalidQuery, syntax.args[2]->span, "the step of a series cannot be zero");
  return series;
}

// Null if the engine has declared none of that name.
const Custom* bind_declared_table_function(const ast::Source& syntax, Block& block) {
  Query& query = block.query;
  Vec<const Function*> signatures;
  for (const auto& function : query.catalog->table_functions) {
    if (syntax.path.back().name.is(function->signature->name)) signatures.push_back(function->signature);
  }
  if (signatures.empty()) return nullptr;
  if (syntax.ordinality) refuse(syntax.span, format("WITH ORDINALITY on {}", signatures[0]->name));
  Block& arguments = *make<Block>(block.inner_scope(), Clause::From);
  const ResolvedCall call =
      resolve_call(signatures.list(), bind_all(syntax.args, arguments).list(), syntax.span, query);
  const TableFunction& function = **std::ranges::find(query.catalog->table_functions, call.function,
                                                      [](const auto& each) { return each->signature; });
  auto* traits = make<CustomTraits>(CustomTraits{
      .name = call.function->name,
      .passes_input = !columns_of(call.args).empty(),
      .is_table_function = true,
      .is_volatile = call.function->is_volatile,
      .needs = columns_of(call.args).empty() ? CustomTraits::Needs::OnePlace : CustomTraits::Needs::Anywhere,
      .rows_per_input_row = function.rows,
      .memory_bytes = 0});
  Vec<ColumnId> columns;
  for (const TableColumn& column : function.columns(call.args, syntax.span, query)) {
    if (column.not_null) traits->not_null.add(static_cast<uint32_t>(columns.size()));
    columns.push_back(query.add_column({column.name.text, column.type}));
  }
  auto* custom =
      traits->passes_input ? make_node<Custom>(apply_steps(make_one_row(), arguments.pending)) : make_node<Custom>();
  custom->traits = traits;
  custom->columns = columns.list();
  custom->args = call.args;
  return custom;
}

}  // namespace

Source bind_table_function(const ast::Source& syntax, Block& block) {
  Query& query = block.query;
  const Name& function = syntax.path.back().name;
  if (const Custom* custom = bind_declared_table_function(syntax, block)) {
    Vec<OutputColumn> columns;
    for (const ColumnId id : custom->columns) columns.push_back({Name(query.column(id).name), id});
    return as_source({custom, columns.list()}, syntax, Name(keep(lower(function.text))), query);
  }
  const bool unnests = function.is("UNNEST");
  if (!may_be_built_in(syntax.path) || !(unnests || function.is("RANGE") || function.is("GENERATE_SERIES"))) {
    refuse(syntax.span,
           format("the table function {}",
                  excerpt(join(syntax.path, ".", [](const ast::Identifier& part) { return part.name.text; }))),
           "there are UNNEST, RANGE and GENERATE_SERIES");
  }
  Block& arguments = *make<Block>(block.inner_scope(), Clause::From);
  const Exprs args = unnests ? bind_unnested_arrays(syntax, arguments) : bind_all(syntax.args, arguments).list();
  const Exprs arrays = unnests ? args : keep({bind_series(syntax, args, query)});
  const Name own_name(keep(lower(function.text)));
  // With one array, the table's alias names the column too, as in PostgreSQL.
  const bool takes_alias = arrays.size() == 1 && !syntax.alias.name.empty() && syntax.alias.columns.empty() &&
                           (unnests || query.options.dialect == InputDialect::Postgres);
  const Name name = takes_alias ? syntax.alias.name.name : own_name;
  Vec<Computed> items;
  Vec<OutputColumn> columns;
  for (const Expr* array : arrays) {
    items.push_back({query.add_column({name.text, array->type.element()}), arguments.evaluated_once(array)});
    columns.push_back({name, items.back().id});
  }
  auto* unnest = make_node<Unnest>(apply_steps(make_one_row(), arguments.pending));
  unnest->items = items.list();
  if (syntax.ordinality) {
    columns.push_back({Name("ordinality"), query.add_column({"ordinality", TypeId::BigInt})});
    unnest->ordinality = columns.back().id;
  }
  const Node* plan = unnest;
  if (std::ranges::any_of(args, is_instant, &Expr::type)) {
    columns[0].id = query.add_column({name.text, TypeId::TimestampTz});
    plan = make_project(unnest, keep({Computed{columns[0].id, instant_of(query.reference(items[0].id), query)}}));
  }
  const Source source = as_source({plan, columns.list()}, syntax, own_name, query);
  if (!(name == own_name)) source.relations[0]->synonym = own_name;
  return source;
}

}  // namespace tufa::core
