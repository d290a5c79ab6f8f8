#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/hints.h"
#include "plan/build.h"

namespace tufa::core {
namespace {

Source as_source(Bound bound, const ast::Source& syntax, Name default_name, Query& query) {
  ast::Alias alias = syntax.alias;
  if (alias.name.empty()) alias.name = {default_name, syntax.span};
  Relation* relation = as_relation(bound, alias, query);
  return {bound.plan, keep({relation}), bound.order};
}

[[noreturn]] void fail_unknown_table(List<Name> path, const ast::Source& syntax, const Block& block) {
  NearestName nearest(path.back().text);
  for (const NamedQuery* named = block.scope.named; named != nullptr; named = named->previous) {
    nearest.consider(named->alias.name.name.text);
  }
  if (nearest.best().empty()) block.scope.binding.catalog.get(path, syntax.span);
  fail(Code::UnknownTable, syntax.span, format("unknown table {}", excerpt(path.back().text)), nearest.hint());
}

[[gnu::noinline]] Source bind_table(const ast::Source& syntax, Block& block) {
  Binding& binding = block.scope.binding;
  constexpr std::string_view not_stored = "only a stored table has a layout";
  const Name& name = syntax.path.back().name;
  for (NamedQuery* named = block.scope.named; named != nullptr && syntax.path.size() == 1; named = named->previous) {
    if (named->alias.name.name == name) {
      ignore_hints(syntax.hints, not_stored, block.query);
      return as_source(use_named_query(*named, binding), syntax, named->alias.name.name, block.query);
    }
  }
  Vec<Name> path;
  for (const ast::Identifier& part : syntax.path) path.push_back(part.name);
  const Table* table = binding.catalog.find(path.list(), syntax.span);
  if (table == nullptr) fail_unknown_table(path.list(), syntax, block);
  if (!table->view.empty()) {
    ignore_hints(syntax.hints, not_stored, block.query);
    return as_source(use_view(*table, binding, syntax.span), syntax, table->path.back(), block.query);
  }
  auto* scan = make_node<Scan>();
  scan->table = syntax.hints.empty() ? table : hinted_table(*table, syntax.hints, syntax.span, block.query);
  block.query.tables.push_back(table);
  auto* relation = make<Relation>(*scan, block.query);
  relation->span = syntax.span;
  relation->apply(syntax.alias);
  return {scan, keep({relation})};
}

[[gnu::noinline]] Source bind_unnest(const ast::Source& syntax, Block& block) {
  const Name& function = syntax.path.back().name;
  if (syntax.path.size() > 1 || !function.is("UNNEST")) {
    refuse(syntax.span, format("the table function {}", excerpt(function.text)), "UNNEST is the only one");
  }
  // The arrays are read as a lateral subquery would read them.
  Block& arguments = *make<Block>(block.inner_scope(), Clause::From);
  Vec<Computed> items;
  Vec<OutputColumn> columns;
  for (const ast::Expr* argument : syntax.args) {
    const Expr* array = bind_expr(*argument, arguments);
    if (array->op == Op::Null && !array->type.is_array()) array = make_null(array->type.array());
    if (!array->type.is_array()) {
      fail(Code::TypeMismatch, argument->span, format("UNNEST takes an array, not {}", to_string(array->type)));
    }
    // With one array and no column names, the table's alias names the column too, as in PostgreSQL.
    const Name name = syntax.args.size() == 1 && !syntax.alias.name.empty() ? syntax.alias.name.name : Name("unnest");
    items.push_back({block.query.add_column({name.text, array->type.element()}), arguments.evaluated_once(array)});
    columns.push_back({name, items.back().id});
  }
  auto* unnest = make_node<Unnest>(apply_steps(make_one_row(), arguments.pending));
  unnest->items = items.list();
  if (syntax.ordinality) {
    columns.push_back({Name("ordinality"), block.query.add_column({"ordinality", TypeId::BigInt})});
    unnest->ordinality = columns.back().id;
  }
  return as_source({unnest, columns.list()}, syntax, Name("unnest"), block.query);
}

// (a JOIN b) AS t hides a and b.
[[gnu::noinline]] Source rename_join(const Source& join, const ast::Source& syntax, Query& query) {
  Vec<OutputColumn> columns;
  for (const ColumnPlace& place : all_columns(join.relations)) columns.push_back({place.name(), place.id()});
  return as_source({join.plan, columns.list()}, syntax, {}, query);
}

}  // namespace

Source bind_source(const ast::Source& syntax, Relations lateral, Block& block) {
  Workspace::check_stack();
  switch (syntax.kind) {
    case ast::Source::Kind::Table: return bind_table(syntax, block);
    case ast::Source::Kind::Function: block.visible = lateral; return bind_unnest(syntax, block);
    case ast::Source::Kind::Subquery:
      block.visible = syntax.lateral ? lateral : Relations();
      return as_source(bind_query(*syntax.query, block.inner_scope()), syntax, {}, block.query);
    case ast::Source::Kind::Pivot: return bind_pivot(syntax, lateral, block);
    case ast::Source::Kind::Join: break;
  }
  const Source join = bind_join(syntax, lateral, block);
  return syntax.alias.name.empty() ? join : rename_join(join, syntax, block.query);
}

Source bind_from(List<const ast::Source*> sources, Block& block) {
  if (sources.empty()) return {make_one_row()};
  Source all = bind_source(*sources[0], {}, block);
  Vec<Relation*> relations(sources.size() > 1 ? all.relations : Relations());
  for (const ast::Source* syntax : sources.subspan(1)) {
    const uint32_t references = block.lateral_references;
    const Source next = bind_source(*syntax, relations.list(), block);
    check_distinct_names(relations.list(), next.relations);
    relations.append(next.relations);
    all = {block.lateral_references == references ? make_join(JoinType::Inner, all.plan, next.plan)
                                                  : make_apply(JoinType::Inner, all.plan, next.plan),
           relations.list()};
    check_depth(*all.plan, syntax->span, block.query);
  }
  return all;
}

void check_distinct_names(Relations left, Relations right) {
  for (const Relation* added : right) {
    for (const Relation* earlier : left) {
      if (added->name.empty() || !(added->name == earlier->name) || added->differs_in_schema(*earlier)) continue;
      fail(Code::DuplicateName, added->span, format("FROM has two tables named {}", excerpt(added->name.text)),
           "give one an alias");
    }
  }
}

}  // namespace tufa::core
