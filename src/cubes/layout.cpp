#include "cubes/layout.h"

#include "catalog/json_place.h"
#include "emit/dialects/sql_dialect.h"
#include "emit/sql.h"
#include "physical/lower.h"
#include "plan/build.h"
#include "rules/driver.h"
#include "views/components.h"

namespace tufa::core {
namespace {

const Function* writer_of(const SketchChoice& choice, Target engine) {
  const std::string pattern = with_size(*capability_of(*choice.sketch, name_of(engine), "write"), choice.size);
  return make<Function>(Function{.name = "SKETCH",
                                 .nulls = Nulls::Any,
                                 .kind = Function::Kind::Aggregate,
                                 .engine_sql = keep({EnginePattern{name_of(engine), keep(pattern)}})});
}

Type stored_type(const PlannedColumn& column, const CubeDefinition& definition, const Query& query) {
  const CubeDefinition::Item& item = definition.items[column.item];
  if (item.calls.empty()) return query.column(item.id).type;
  const Call& call = *item.calls[column.call];
  if (column.component != nullptr)
    return component_call(call, *column.component, query.column(call.output).type).second;
  return column.sketch ? TypeId::Varbinary : call.args[0]->type;
}

}  // namespace

std::string build_statement(const PlannedTable& table, const CubeSource& source) {
  Query query{Options()};
  const Target writer = source.engines.writer;
  const CubeDefinition definition = bind_cube_definition(source.statement, source.first_token, source.catalog, query);
  Vec<ColumnId> keys(definition.aggregate->keys);
  Vec<Computed> computed;
  Vec<Call> calls;
  Vec<ResultColumn> result;
  for (const PlannedColumn& column : table.columns) {
    const CubeDefinition::Item& item = definition.items[column.item];
    const auto add_column = [&](Type type) {
      result.push_back({column.name, query.add_column({column.name, type}), type});
      return result.back().id;
    };
    if (item.calls.empty()) {
      result.push_back({column.name, item.id, query.column(item.id).type});
      continue;
    }
    const Call& call = *item.calls[column.call];
    if (column.component != nullptr) {
      auto [part, type] = component_call(call, *column.component, query.column(call.output).type);
      part.output = add_column(type);
      calls.push_back(part);
    } else if (column.sketch && !table.ships_rows) {
      calls.push_back({.function = writer_of(*column.sketch, writer),
                       .output = add_column(TypeId::Varbinary),
                       .args = keep({sketched_value(call, column.sketch->item)})});
    } else {
      const Expr* value = column.sketch ? sketched_value(call, column.sketch->item) : call.args[0];
      keys.push_back(add_column(value->type));
      computed.push_back({keys.back(), value});
    }
  }
  const Node* rows = make_project(definition.aggregate->input(), computed.list());
  query.root = table.ships_rows ? rows : make_aggregate(rows, keys.list(), calls.list());
  query.result = result.list();

  optimize(query, *RuleSet::builtin(), Phase::JoinOrder, nullptr);

  const std::string name =
      join(table.path, ".", [&](const Name& part) { return quoted_name(dialect_of(writer), part.text); });
  const PlanInstance plan{lower_logical(query, query.shared_plans(), source.catalog.unused_prefix()),
                          query.literals.values()};
  if (writer == Target::Druid)
    return query_sql(plan, writer, format("REPLACE INTO {} OVERWRITE ALL ", name)) + " PARTITIONED BY ALL";
  return query_sql(plan, writer, format("CREATE TABLE {} AS ", name));
}

Json catalog_entry(const PlannedTable& table, const CubeDefinition& definition, const CubeEngines& engines) {
  Json entry;
  for (const Name& part : table.path) entry["table"].push_back(part.text);
  for (const PlannedColumn& column : table.columns) {
    Json json{{"name", column.name}, {"item", definition.items[column.item].name}};
    if (column.call > 0) json["call"] = column.call;
    if (column.component != nullptr) json["component"] = column.component->name;
    if (column.sketch) {
      const Json& sketch = *column.sketch->sketch;
      const int64_t size = column.sketch->size;
      json["sketch"] = {{"format", sketch["format"]},
                        {"family", sketch["family"]},
                        {"size", size},
                        {"item", to_string(column.sketch->item)},
                        {"read", Json::object()}};
      std::vector<Target> holders = engines.readers;
      if (!table.ships_rows) holders.push_back(engines.writer);
      for (const Target engine : holders) {
        if (const Json* write = capability_of(sketch, name_of(engine), "write"))
          json["sketch"]["write"][name_of(engine)] = with_size(*write, size);
        if (const Json* read = capability_of(sketch, name_of(engine), "read"))
          json["sketch"]["read"][name_of(engine)] = with_size(
              with_code(*read, "$m", capability_of(sketch, name_of(engine), "merge")->get<std::string>()), size);
      }
    }
    entry["columns"].push_back(json);
  }
  return entry;
}

Json druid_ingestion(const PlannedTable& table, const CubeDefinition& definition, const Query& query) {
  // Druid needs a time for each row. Where the column is missing or NULL, it takes this one.
  Json time{{"column", "__no_time"}, {"format", "millis"}, {"missingValue", "1970-01-01T00:00:00Z"}};
  const auto is_time = [](Type type) { return type.has_date() || type.is(TypeId::TimestampTz); };
  const auto first_time = std::ranges::find_if(table.columns, [&](const PlannedColumn& column) {
    return definition.items[column.item].calls.empty() && is_time(stored_type(column, definition, query));
  });
  if (first_time != table.columns.end()) time["column"] = first_time->name;
  Json spec{{"dataSource", table.path.back().text},
            {"timestampSpec", time},
            {"rollup", table.ships_rows},
            {"dimensions", Json::array()},
            {"metricsSpec", Json::array()}};
  for (const PlannedColumn& column : table.columns) {
    const Json* pattern =
        column.sketch ? capability_of(*column.sketch->sketch, "druid", table.ships_rows ? "ingest" : "load") : nullptr;
    if (!column.sketch || pattern == nullptr) {
      // One without a type is a string.
      const Type type = stored_type(column, definition, query);
      const bool is_long = type.is_integer() || is_time(type) || type.is(TypeId::Boolean);
      spec["dimensions"].push_back(is_long || type.is_number()
                                       ? Json{{"name", column.name}, {"type", is_long ? "long" : "double"}}
                                       : Json(column.name));
      continue;
    }
    const int64_t size = column.sketch->size;
    Json metric = *pattern;
    for (Json& value : metric) {
      if (value == "$k" || value == "$K") value = std::stoll(with_size(value, size));
    }
    metric["name"] = metric["fieldName"] = column.name;
    spec["metricsSpec"].push_back(metric);
  }
  return spec;
}

}  // namespace tufa::core
