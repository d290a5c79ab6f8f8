#include "binder/binder.h"

#include "binder/bind.h"
#include "plan/properties.h"

namespace tufa::core {

void bind(const Parsed& parsed, const Catalog& catalog, Query& query) {
  query.parameter_types.resize(parsed.parameters, Type());
  query.parameter_names = parsed.parameter_names;
  query.catalog = &catalog;
  query.engine = catalog.engine;
  query.worker_aggregates = catalog.worker_aggregates;
  Binding binding{query, catalog};
  const Bound bound = bind_query(*parsed.query, {binding});
  for (size_t i = 0; i < query.parameter_types.size(); ++i) {
    if (!query.parameter_types[i].is(TypeId::Null)) continue;
    fail(Code::TypeMismatch, parsed.query->span, format("nothing gives parameter {} a type", i + 1),
         "write CAST(? AS type)");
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
}

}  // namespace tufa::core
