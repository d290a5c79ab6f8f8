#include "binder/describe.h"

#include <algorithm>

#include "binder/bind.h"
#include "binder/dialect.h"
#include "catalog/ddl/declared_types.h"
#include "types/time_zone.h"

namespace tufa::core {

// As in a statement, NOW() is a count of milliseconds where the query makes sense only so.
Bound bind_described(const Table& view, const Catalog& catalog, Query& query) {
  const bool clock_has_zone = !is_utc(query.options.time_zone);
  Binding binding{.query = query, .catalog = catalog, .described = &view, .clock_has_zone = clock_has_zone};
  try {
    return use_view(view, binding, {});
  } catch (const Failure& as_timestamp) {
    if (!binding.reads_now || as_timestamp.code == Code::LimitExceeded) throw;
    query.parameter_types.truncate(0);
    Binding again{.query = query,
                  .catalog = catalog,
                  .described = &view,
                  .clock_has_zone = clock_has_zone,
                  .now_is_milliseconds = true};
    try {
      return use_view(view, again, {});
    } catch (const Failure&) {
      throw Failure(as_timestamp);
    }
  }
}

List<TableColumn> describe_view(const Table& view, const Catalog& catalog, const Options& options) {
  Arena& lasting = Workspace::arena();
  Arena scratch(static_cast<size_t>(options.planning_bytes));
  const Workspace binding_space(scratch, static_cast<size_t>(options.stack_bytes));
  Query& query = *make<Query>(options);
  query.catalog = &catalog;
  List<OutputColumn> bound;
  try {
    bound = bind_described(view, catalog, query).columns;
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
    TableColumn column =
        is_stored ? *value.source : TableColumn{.type = copy_of(type_of_new_column(value.type, options), catalog)};
    column.is_unsigned |= reads_unsigned && (!is_stored || column.type.is_exact());
    column.name = Name(keep(output.name.text));
    column.name.is_bare = output.name.is_bare;
    column.is_invisible = column.is_generated = column.is_inherited = false;
    columns.push_back(column);
  }
  return columns.list();
}

}  // namespace tufa::core
