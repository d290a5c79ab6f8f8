#include <algorithm>

#include "binder/bind.h"
#include "binder/hints.h"
#include "plan/build.h"

namespace tufa::core {
namespace {

[[noreturn]] void fail_unknown_table(List<Name> path, const ast::Source& syntax, const Block& block) {
  NearestName nearest(path.back().text);
  for (const NamedQuery* named = block.scope.named; named != nullptr; named = named->previous) {
    nearest.consider(named->alias.name.name.text);
  }
  if (nearest.best().empty()) block.scope.binding.catalog.get(path, syntax.span);
  fail(Code::UnknownTable, syntax.span, format("unknown table {}", excerpt(path.back().text)), nearest.hint());
}

// A view keeps the columns that its table had when it was made, under the names that they had.
List<OutputColumn> columns_as_they_were(const Table& original, const Table& table, Relation& relation,
                                        bool is_postgres) {
  Vec<OutputColumn> columns;
  for (uint32_t before = 0; before < original.columns.size(); ++before) {
    const Name& name = original.columns[before].name;
    // PostgreSQL follows a column through a change of name. Other engines look the name up again.
    std::optional<uint32_t> position = table.find_column(name);
    for (uint32_t now = 0; now < table.columns.size(); ++now) {
      if (table.column_id(now) != original.column_id(before)) continue;
      if (position && position != now && !is_postgres) {
        fail(Code::AmbiguousName, relation.span,
             format("{} was renamed after the view was made, and another column took its name", excerpt(name.text)),
             "engines differ in which of them it reads; make the view again, or set sql.dialect to postgres");
      }
      position = now;
    }
    if (position && !original.columns[before].is_invisible) columns.push_back({name, relation.id(*position)});
  }
  return columns.list();
}

// A view that another reads may have been replaced by a wider one.
Bound with_only(Bound bound, List<TableColumn> columns) {
  Vec<OutputColumn> kept;
  for (const TableColumn& column : columns) {
    const auto found = std::ranges::find(bound.columns, column.name, &OutputColumn::name);
    if (found != bound.columns.end()) kept.push_back(*found);
  }
  bound.columns = kept.list();
  return bound;
}

// No option of a query may choose what a policy reads.
Bound use_stored_or_view(const Table& view, Binding& binding, Span span) {
  Query& query = binding.query;
  const bool may_be_stored = view.is_materialized && query.stored_views != nullptr && !binding.is_in_policy &&
                             binding.of_guarded_views != &binding;
  const std::optional<StoredViews::Rows> rows = may_be_stored ? query.stored_views->read(view) : std::nullopt;
  if (!rows) return use_view(view, binding, span);
  Vec<OutputColumn> columns;
  for (const ColumnId id : rows->columns) columns.push_back({query.column(id).source->name, id});
  return {rows->plan, columns.list()};
}

[[gnu::noinline]] Source bind_table(const ast::Source& syntax, Block& block) {
  Binding& binding = block.scope.binding;
  constexpr std::string_view not_stored = "only a stored table has a layout";
  const Name& name = syntax.path.back().name;
  if (NamedQuery* named = syntax.path.size() == 1 ? find_named_query(block.scope.named, name) : nullptr) {
    ignore_hints(syntax.hints, not_stored, block.query);
    return as_source(use_named_query(*named, binding), syntax, named->alias.name.name, block.query);
  }
  Vec<Name> path;
  for (const ast::Identifier& part : syntax.path) path.push_back(part.name);
  const bool is_postgres = block.query.options.dialect == InputDialect::Postgres;
  const ViewSource* known = binding.view != nullptr ? binding.view->find_source(path.list()) : nullptr;
  const Table* table = known != nullptr ? binding.catalog.follow(*known, is_postgres, syntax.span)
                                        : find_table(path.list(), syntax.span, binding);
  if (table == nullptr) fail_unknown_table(path.list(), syntax, block);
  const TablePolicy policy = policy_of(*table, syntax.span, binding);
  if (!table->view.empty()) {
    ignore_hints(syntax.hints, not_stored, block.query);
    block.query.views.push_back(table);
    Bound bound = policy.empty() ? use_stored_or_view(*table, binding, syntax.span)
                                 : use_view_under_policy(policy, *table, binding, syntax.span);
    if (known != nullptr && !known->view_columns.empty()) bound = with_only(bound, known->view_columns);
    const Source source = as_source(bound, syntax, name, block.query);
    if (binding.keeps_references()) note_view(*table, bound.columns, *source.relations[0], binding);
    return source;
  }
  auto* scan = make_node<Scan>();
  if (!policy.empty()) ignore_hints(syntax.hints, "the table has a policy", block.query);
  scan->table =
      syntax.hints.empty() || !policy.empty() ? table : hinted_table(*table, syntax.hints, syntax.span, block.query);
  if (!binding.catalog.connectors.empty()) find_connector(*scan, syntax.span, block.query);
  block.query.tables.push_back(table);
  if (binding.keeps_references()) note_table(*table, *scan, binding);
  auto* relation = make<Relation>(*scan, block.query);
  relation->span = syntax.span;
  const Node* plan = policy.empty() ? scan : apply_policy(policy, *table, scan, *relation, syntax.span, block.query);
  if (known != nullptr && known->original->id == table->id && !has_same_columns(*known->original, *table))
    return as_source({plan, columns_as_they_were(*known->original, *table, *relation, is_postgres)}, syntax, name,
                     block.query);
  // A view may know it by an earlier name.
  relation->apply(syntax.alias.name.empty() && !(name == table->path.back()) ? ast::Alias{syntax.path.back()}
                                                                             : syntax.alias);
  return {plan, keep({relation})};
}

Source bind_derived_table(const ast::Source& syntax, Relations lateral, Block& block) {
  // In the other dialects, a name that is not the subquery's own means a column of an outer query.
  block.visible = syntax.lateral || block.query.options.dialect == InputDialect::Standard ? lateral : Relations();
  block.is_lateral_implied = !syntax.lateral;
  const Bound bound = bind_query(*syntax.query, block.inner_scope());
  block.is_lateral_implied = false;
  return as_source(bound, syntax, {}, block.query);
}

// (a JOIN b) AS t hides a and b.
[[gnu::noinline]] Source rename_join(const Source& join, const ast::Source& syntax, Query& query) {
  Vec<OutputColumn> columns;
  for (const ColumnPlace& place : all_columns(join.relations)) columns.push_back({place.name(), place.id()});
  return as_source({join.plan, columns.list()}, syntax, {}, query);
}

}  // namespace

void find_connector(Scan& scan, Span span, Query& query) {
  for (const auto& connector : query.catalog->connectors) {
    if (const std::optional<List<Name>> path = connector->path_of(*scan.table, span)) {
      scan.remote = make<ConnectorTable>(ConnectorTable{connector.get(), *path});
      query.has_connectors = true;
      return;
    }
  }
}

// A view's names mean the same for everyone.
const Table* find_table(List<Name> path, Span span, const Binding& binding) {
  const Requester* requester = binding.query.requester;
  if (requester == nullptr || requester->search_path.empty() || path.size() > 1 || binding.view != nullptr ||
      binding.is_in_policy)
    return binding.catalog.find(path, span);
  const Table* table = binding.catalog.find_along(requester->search_path, path[0], span);
  if (table == nullptr && !binding.catalog.tables_named(path[0], 1).empty())
    fail(Code::UnknownTable, span, format("no schema of the search path has a table {}", dotted(path)));
  return table;
}

Source as_source(Bound bound, const ast::Source& syntax, Name default_name, Query& query) {
  ast::Alias alias = syntax.alias;
  if (alias.name.empty()) alias.name = {default_name, syntax.span};
  Relation* relation = as_relation(bound, alias, query);
  return {bound.plan, keep({relation}), bound.order};
}

Source bind_source(const ast::Source& syntax, Relations lateral, Block& block) {
  Workspace::check_stack();
  switch (syntax.kind) {
    case ast::Source::Kind::Table: return bind_table(syntax, block);
    case ast::Source::Kind::Function: block.visible = lateral; return bind_table_function(syntax, block);
    case ast::Source::Kind::Subquery: return bind_derived_table(syntax, lateral, block);
    case ast::Source::Kind::Pivot: return bind_pivot(syntax, lateral, block);
    case ast::Source::Kind::Join: break;
  }
  const Source join = bind_join(syntax, lateral, block);
  return syntax.alias.name.empty() ? join : rename_join(join, syntax, block.query);
}

Source bind_from(List<const ast::Source*> sources, Block& block) {
  if (sources.empty()) return {make_one_row()};
  Source all = bind_source(*sources[0], {}, block);
  if (ClauseObserver* observer = clause_observer_of(block)) observer->source(*sources[0], *all.plan);
  Vec<Relation*> relations(sources.size() > 1 ? all.relations : Relations());
  for (const ast::Source* syntax : sources.subspan(1)) {
    const uint32_t references = block.lateral_references;
    const Source next = bind_source(*syntax, relations.list(), block);
    if (ClauseObserver* observer = clause_observer_of(block)) observer->source(*syntax, *next.plan);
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
