#include "binder/describe.h"

#include <algorithm>

#include "binder/bind.h"
#include "binder/dialect.h"
#include "catalog/ddl/declared_types.h"
#include "types/time_zone.h"

namespace tufa::core {

List<TableColumn> describe_view(const Table& view, const Catalog& catalog, const Options& options) {
  Arena& lasting = Workspace::arena();
  Arena scratch(static_cast<size_t>(options.planning_bytes));
  const Workspace binding_space(scratch, static_cast<size_t>(options.stack_bytes));
  Query& query = *make<Query>(options);
  query.catalog = &catalog;
  Binding binding{.query = query, .catalog = catalog, .clock_has_zone = !is_utc(options.time_zone)};
  List<OutputColumn> bound;
  try {
    bound = use_view(view, binding, {}).columns;
  } catch (Failure& failure) {
    const std::string as_view = format("in view {}: ", excerpt(view.name()));
    if (failure.message.starts_with(as_view)) failure.message.erase(0, as_view.size());
    throw;
  }
  const bool reads_unsigned = std::ranges::any_of(
      query.tables, [](const Table* table) { return std::ranges::any_of(table->columns, &TableColumn::is_unsigned); });

  const Workspace building(lasting);
  Vec<TableColumn> columns;
  for (const OutputColumn& output : bound) {
    const Column& value = query.column(output.id);
    // A stored column keeps what it was declared with. One that is computed may be unsigned.
    const bool is_postgres = options.dialect == InputDialect::Postgres;
    const bool is_stored =
        value.source != nullptr && value.type == (is_postgres ? postgres_type_of(*value.source) : value.source->type);
    TableColumn column = is_stored ? *value.source : TableColumn{.type = copy_of(value.type, catalog)};
    column.is_unsigned |= reads_unsigned && (!is_stored || column.type.is_exact());
    column.name = Name(keep(output.name.text));
    column.name.is_bare = output.name.is_bare;
    column.is_invisible = column.is_inherited = false;
    columns.push_back(column);
  }
  return columns.list();
}

}  // namespace tufa::core
