#include "binder/binder.h"

#include <algorithm>

#include "binder/bind.h"
#include "plan/properties.h"
#include "types/time_zone.h"

namespace tufa::core {
namespace {

Bound bind_once(const Parsed& parsed, Binding& binding) {
  return parsed.write != nullptr ? bind_write(*parsed.write, binding) : bind_query(*parsed.query, {binding});
}

}  // namespace

// NOW() is a timestamp. Pinot's is a count of milliseconds, and a query that makes sense only so gets that.
Bound bind_statement(const Parsed& parsed, const Catalog& catalog, Query& query) {
  const size_t tables = query.tables.size();
  const size_t warnings = query.warnings.size();
  const Options options = query.options;
  const bool clock_has_zone = parsed.converts_zones || !is_utc(query.options.time_zone);
  Binding binding{.query = query, .catalog = catalog, .clock_has_zone = clock_has_zone};
  try {
    return bind_once(parsed, binding);
  } catch (const Failure& as_timestamp) {
    if (!binding.reads_now || as_timestamp.code == Code::LimitExceeded) throw;
    query.tables.truncate(tables);
    query.warnings.truncate(warnings);
    query.options = options;
    std::ranges::fill(query.parameter_types, Type());
    Binding again{.query = query, .catalog = catalog, .clock_has_zone = clock_has_zone, .now_is_milliseconds = true};
    try {
      return bind_once(parsed, again);
    } catch (const Failure& as_count) {
      // The reading that got further is the one that was meant.
      if (as_count.span.begin > as_timestamp.span.begin) throw;
    }
    throw;
  }
}

void use_catalog(const Catalog& catalog, Query& query) {
  query.catalog = &catalog;
  query.engine = catalog.engine;
  query.worker_aggregates = catalog.worker_aggregates;
}

void bind(const Parsed& parsed, const Catalog& catalog, Query& query) {
  query.parameter_types.resize(parsed.parameters, Type());
  query.parameter_names = parsed.parameter_names;
  use_catalog(catalog, query);
  set_result(bind_statement(parsed, catalog, query), parsed.query->span, query);
}

void set_result(const Bound& bound, Span span, Query& query) {
  for (size_t i = 0; i < query.parameter_types.size(); ++i) {
    if (!query.parameter_types[i].is(TypeId::Null)) continue;
    fail(Code::TypeMismatch, span, format("nothing gives parameter {} a type", i + 1), "write CAST(? AS type)");
  }

  // Fixed here, so that the result's schema does not depend on which rules run.
  const ColumnSet& not_null = not_null_columns(*bound.plan);
  Vec<ResultColumn> result;
  result.reserve(bound.columns.size());
  for (const OutputColumn& column : bound.columns) {
    result.push_back({column.name.text, column.id, query.column(column.id).type, !not_null.contains(column.id)});
  }
  query.root = bound.plan;
  query.result = result.list();
  query.order = bound.order;
  // What follows is about running the statement, which lineage does not do.
  if (query.references != nullptr) return;
  check_opaque_values(query, span);
  check_unsigned_values(query, span);
}

}  // namespace tufa::core
