#include <algorithm>

#include "binder/bind.h"
#include "binder/binder.h"
#include "binder/conversion.h"
#include "plan/build.h"

// INSERT and CREATE TABLE AS.
namespace tufa::core {
namespace {

List<Name> path_of_target(const ast::Write& syntax, const Binding& binding) {
  Vec<Name> path;
  // A new table goes in the first schema of the search path.
  const Requester* requester = binding.query.requester;
  if (syntax.mode != WriteMode::Insert && !syntax.temporary && syntax.table.size() == 1 && requester != nullptr &&
      !requester->search_path.empty())
    path.push_back(requester->search_path[0]);
  for (const ast::Identifier& part : syntax.table) path.push_back(part.name);
  return path.list();
}

// A policy does not say which rows may be stored or replaced.
void refuse_under_policy(const Table& table, Span span, const Binding& binding) {
  if (!policy_of(table, span, binding).empty())
    refuse(span, format("writing to {}, which has a policy for this user,", excerpt(table.full_name())));
}

std::string counted(size_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// Those that an INSERT without a list fills. DuckDB passes over a generated column, and PostgreSQL does not.
List<uint32_t> default_ordinals(const Table& table, const Query& query) {
  const bool skips_generated = query.options.dialect != InputDialect::Postgres;
  Vec<uint32_t> ordinals;
  for (uint32_t ordinal = 0; ordinal < table.columns.size(); ++ordinal) {
    const TableColumn& column = table.columns[ordinal];
    if (!column.is_invisible && !(column.is_generated && skips_generated)) ordinals.push_back(ordinal);
  }
  return ordinals.list();
}

void check_writable(const TableColumn& column, Span span) {
  if (!column.is_generated) return;
  fail(Code::InvalidQuery, span,
       format("the column {} is generated, and cannot take a value", excerpt(column.name.text)),
       "name the other columns: INSERT INTO table (columns)");
}

List<uint32_t> ordinals_by_name(List<ast::Identifier> names, const Table& table) {
  Vec<uint32_t> ordinals;
  BitSet seen;
  for (const ast::Identifier& name : names) {
    ordinals.push_back(get_column(table, name.name, name.span));
    if (seen.contains(ordinals.back()))
      fail(Code::DuplicateName, name.span, format("INSERT names the column {} twice", excerpt(name.name.text)));
    seen.add(ordinals.back());
  }
  return ordinals.list();
}

const ast::Query& without_parentheses(const ast::Query& query) {
  const ast::Query* inner = &query;
  while (inner->kind == ast::Query::Kind::Nested && inner->order.empty()) inner = inner->operands[0];
  return *inner;
}

// The item of the select list that makes this column, where that is plain to see.
Span span_of_column(const ast::Query& query, size_t position) {
  const auto is_star = [](const ast::SelectItem& item) { return item.value->kind == ast::Expr::Kind::Star; };
  const bool is_listed = query.kind == ast::Query::Kind::Select && position < query.select->items.size() &&
                         std::ranges::none_of(query.select->items.list().first(position), is_star);
  return is_listed ? query.select->items[position].value->span : query.span;
}

// The columns that the query's columns go to.
List<uint32_t> match_columns(const ast::Write& syntax, List<uint32_t> listed, const Bound& bound, const Table& table,
                             const Query& query) {
  if (syntax.by_name) {
    Vec<ast::Identifier> names;
    for (const OutputColumn& column : bound.columns)
      names.push_back({column.name, span_of_column(*syntax.query, names.size())});
    return ordinals_by_name(names.list(), table);
  }
  const size_t given = bound.columns.size();
  const bool may_stop_early = syntax.columns.empty() && query.options.dialect == InputDialect::Postgres;
  if (given == listed.size() || (given < listed.size() && may_stop_early)) return listed.first(given);
  fail(Code::InvalidQuery, syntax.query->span,
       format("{} {}, but each row has {}", syntax.columns.empty() ? excerpt(table.name()) + " has" : "INSERT names",
              counted(listed.size(), "column"), counted(given, "value")),
       syntax.columns.empty() && given < listed.size() ? "name the columns to fill: INSERT INTO table (columns)" : "");
}

// A row must go to the worker that its keys hash to, so the plan must be able to hash them.
void check_partition_keys(const WriteTarget& target, Span span, const Query& query) {
  if (query.options.single_node || target.table->replicated) return;
  for (const uint32_t ordinal : target.table->partitioned_by) {
    const TableColumn& key = target.table->columns[ordinal];
    const auto refuse_key = [&](std::string_view reason) {
      refuse(span, format("writing to a table that is partitioned by {}", excerpt(key.name.text)), std::string(reason));
    };
    if (key.is_generated) refuse_key("the engine computes it, so tufa cannot tell where a row belongs");
    if (key.rounds_time) refuse_key("the engine rounds it to fewer digits, so tufa cannot tell where a row belongs");
    if (std::ranges::find(target.ordinals, ordinal) == target.ordinals.end()) {
      refuse(span, format("an INSERT that leaves out the partition column {}", excerpt(key.name.text)),
             "its default decides where each row belongs, and tufa does not know it. Give the column a value");
    }
    if (!is_hashable(key.type) || (key.is_padded && query.options.dialect == InputDialect::Postgres))
      refuse_key("padded text and text with a collation cannot be hashed");
  }
}

// Gives the columns of `bound` the names and types of the target's.
void assign_columns(Bound& bound, const WriteTarget& target, const ast::Query& syntax, Binding& binding) {
  Query& query = binding.query;
  Block block({binding}, Clause::Values);
  Vec<OutputColumn> columns;
  Vec<Computed> converted;
  for (size_t i = 0; i < bound.columns.size(); ++i) {
    const TableColumn& stored = target.table->columns[target.ordinals[i]];
    check_writable(stored, span_of_column(syntax, i));
    const Expr* value = assign(query.reference(bound.columns[i].id), stored, span_of_column(syntax, i), block);
    if (!value->is_column()) {
      converted.push_back({query.add_column({stored.name.text, value->type, target.table->name()}), value});
    } else if (query.column(value->id).name == unnamed_column(i)) {
      query.rename_column(value->id, stored.name.text, target.table->name());
    }
    columns.push_back({stored.name, value->is_column() ? value->id : converted.back().id});
  }
  bound.plan = make_project(apply_steps(bound.plan, block.pending), converted.list());
  bound.columns = columns.list();
}

Bound bind_insert(const ast::Write& syntax, WriteTarget& target, Binding& binding) {
  const Span span = syntax.table_span();
  const List<Name> path = path_of_target(syntax, binding);
  const Table* found = find_table(path, span, binding);
  const Table& table = found != nullptr ? *found : binding.catalog.get(path, span);
  refuse_under_policy(table, span, binding);
  if (!table.view.empty())
    refuse(span, format("INSERT into the view {}", excerpt(table.name())), "write to the table that it reads");
  if (syntax.by_name && !syntax.columns.empty())
    fail(Code::Syntax, span, "this INSERT has both BY NAME and a list of columns");
  const List<uint32_t> listed =
      syntax.columns.empty() ? default_ordinals(table, binding.query) : ordinals_by_name(syntax.columns, table);
  Vec<const TableColumn*> columns;
  for (const uint32_t ordinal : listed) columns.push_back(&table.columns[ordinal]);
  binding.inserted_columns = columns.list();
  if (const ast::Query& rows = without_parentheses(*syntax.query); !syntax.by_name) {
    // ORDER BY sorts values as they were written.
    if (rows.kind == ast::Query::Kind::Values && rows.order.empty()) binding.inserted_values = &rows;
    if (rows.kind == ast::Query::Kind::Select) binding.inserted_select = rows.select;
  }

  Bound bound = bind_query(*syntax.query, {binding});
  target.table = &table;
  target.ordinals = match_columns(syntax, listed, bound, table, binding.query);
  assign_columns(bound, target, *syntax.query, binding);
  return bound;
}

// Later queries may be planned with what the catalog says of the old table, or without it. Hashed rows suit both.
void inherit_layout(const Table& old, Table& table, Span span, Query& query) {
  if (query.options.single_node) return;
  if (old.replicated) {
    refuse(span, format("replacing the replicated table {}", excerpt(old.name())),
           "a new table is not replicated. Empty the old one, and fill it with INSERT");
  }
  Vec<uint32_t> keys;
  for (const uint32_t ordinal : old.partitioned_by) {
    const std::optional<uint32_t> key = table.find_column(old.columns[ordinal].name);
    if (!key) {
      return query.warn(format("the new {} has no column {}, so the catalog's partitionedBy will no longer hold",
                               excerpt(old.name()), excerpt(old.columns[ordinal].name.text)));
    }
    keys.push_back(*key);
  }
  table.partitioned_by = keys.list();
}

// On the engine, a new table may hide or replace one that a policy guards or reads, though tufa tells the two apart.
void refuse_to_shadow(const Table& table, bool is_temporary, Span span, const Binding& binding) {
  if (binding.query.requester == nullptr || !binding.query.requester->has_provider) return;
  refuse_under_policy(table, span, binding);
  if ((is_temporary && binding.catalog.provider != nullptr) ||
      !binding.catalog.tables_named(Name(table.name()), 1).empty())
    refuse(span, format("under policies, a new table {} that could hide another of that name", excerpt(table.name())));
}

void meet_namesake(const ast::Write& syntax, Table& table, Binding& binding) {
  const Span span = syntax.table_span();
  // A temporary table hides a lasting one.
  const Table* old = syntax.temporary ? nullptr : find_namesake(table.path, binding.catalog, span);
  if (old == nullptr) refuse_to_shadow(table, syntax.temporary, span, binding);
  if (old == nullptr) return;
  const std::string name = excerpt(old->full_name());
  if (syntax.mode == WriteMode::CreateIfNotExists)
    return binding.query.warn(format("{} is already in the catalog, so this will write nothing", name));
  if (!old->view.empty()) fail(Code::DuplicateName, span, format("{} is already in the catalog, as a view", name));
  if (syntax.mode == WriteMode::Create) {
    fail(Code::DuplicateName, span, format("{} is already in the catalog", name),
         "write CREATE OR REPLACE to replace it");
  }
  refuse_under_policy(*old, span, binding);
  inherit_layout(*old, table, span, binding.query);
}

Bound bind_create(const ast::Write& syntax, WriteTarget& target, Binding& binding) {
  Query& query = binding.query;
  Bound bound = bind_query(*syntax.query, {binding});
  if (syntax.columns.size() > bound.columns.size()) {
    fail(Code::InvalidQuery, syntax.columns[bound.columns.size()].span,
         format("CREATE TABLE names {}, but its query has {}", counted(syntax.columns.size(), "column"),
                bound.columns.size()));
  }
  Vec<TableColumn> columns;
  Vec<OutputColumn> written(bound.columns);
  Vec<Computed> typed_nulls;
  for (OutputColumn& column : written) {
    if (columns.size() < syntax.columns.size()) column.name = syntax.columns[columns.size()].name;
    if (const Expr* value = query.reference(column.id); value->type.innermost().is(TypeId::Null)) {
      const Type type = type_of_new_column(value->type, query.options);
      column.id = query.add_column({column.name.text, type});
      typed_nulls.push_back({column.id, coerce(value, type, query, syntax.query->span)});
    }
    columns.push_back({column.name, query.column(column.id).type});
  }
  auto* table = make<Table>(Table{.path = path_of_target(syntax, binding), .columns = columns.list()});
  index_columns(*table, syntax.table_span());
  meet_namesake(syntax, *table, binding);
  target.table = table;
  target.ordinals = default_ordinals(*table, query);
  if (!syntax.with_data) bound = {make_filter(bound.plan, keep({make_truth(false)}))};
  return {make_project(bound.plan, typed_nulls.list()), written.list(), bound.order};
}

}  // namespace

// A new table without a schema goes in the default one, so a namesake in another is not in its way.
const Table* find_namesake(List<Name> path, const Catalog& catalog, Span span) {
  if (const Table* same = catalog.find_exactly(path)) return same;
  const Name schema = Table{.path = path}.schema();
  for (const Table* other : catalog.tables_named(path.back())) {
    if (other->schema() == schema && std::max(other->path.size(), path.size()) <= 2) return other;
  }
  return catalog.provider != nullptr ? catalog.provider->find(catalog, path, span) : nullptr;
}

const Expr* typed_for_insert(const Expr* value, size_t position, Span span, Block& block) {
  const List<const TableColumn*> columns = block.scope.binding.inserted_columns;
  const bool is_untyped = is_untyped_parameter(*value) ||
                          (block.query.options.dialect == InputDialect::Postgres && is_string_literal(*value));
  return is_untyped && position < columns.size() ? assign(value, *columns[position], span, block) : value;
}

Vec<const Expr*> bind_inserted_row(ast::Exprs syntax, Block& block) {
  const List<const TableColumn*> columns = block.scope.binding.inserted_columns;
  Vec<const Expr*> values;
  for (const ast::Expr* item : syntax) {
    if (item->kind == ast::Expr::Kind::Name && item->path.size() == 1 && item->path[0].name.is_bare &&
        item->path[0].name.is("DEFAULT")) {
      refuse(item->span, "DEFAULT in VALUES", "leave the column out of the list of INSERT");
    }
    const Expr* value = bind_expr(*item, block);
    // A row of the wrong length is an error later, and a better one than a type that does not fit.
    const bool may_fit = syntax.size() == columns.size() ||
                         (syntax.size() < columns.size() && block.query.options.dialect == InputDialect::Postgres);
    values.push_back(may_fit ? assign(value, *columns[values.size()], item->span, block) : value);
  }
  return values;
}

Bound bind_write(const ast::Write& syntax, Binding& binding) {
  Query& query = binding.query;
  if (!query.options.multistage && !query.options.single_node)
    refuse(syntax.table_span(), "writing in a single-stage plan", "SET useMultistageEngine = true");
  auto* target = make<WriteTarget>(WriteTarget{.mode = syntax.mode, .temporary = syntax.temporary});
  const Bound bound =
      syntax.mode == WriteMode::Insert ? bind_insert(syntax, *target, binding) : bind_create(syntax, *target, binding);
  check_partition_keys(*target, syntax.table_span(), query);
  target->count = query.add_column({"count", TypeId::BigInt, "written"});
  query.write = target;
  return bound;
}

}  // namespace tufa::core
