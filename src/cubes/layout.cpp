#include "cubes/layout.h"

#include "catalog/json_place.h"
#include "cubes/bound_cube.h"
#include "emit/dialects/sql_dialect.h"
#include "emit/sql.h"
#include "physical/lower.h"
#include "plan/build.h"
#include "rules/driver.h"

namespace tufa::core {
namespace {

// Fills in a pattern: $k becomes the size, and $K two to the power of the size.
std::string sized(const Json& pattern, int64_t size) {
  return with_code(with_code(pattern, "$k", std::to_string(size)), "$K",
                   std::to_string(int64_t{1} << std::min<int64_t>(size, 62)));
}

// The value to feed the sketch. It is NULL in the rows that the call's filter drops, since every sketch skips NULLs.
const Expr* sketched_value(const Call& call, Type item) {
  const Expr* value =
      same_representation(call.args[0]->type, item) ? call.args[0] : make_expr(Op::Cast, item, {call.args[0]});
  return call.filter == nullptr ? value : make_expr(Op::Case, item, {call.filter, value, make_null(item)});
}

const Function* writer_of(const SketchChoice& choice, Target engine) {
  const std::string pattern = sized(*capability_of(*choice.sketch, name_of(engine), "write"), choice.size);
  return make<Function>(Function{.name = "SKETCH",
                                 .nulls = Nulls::Any,
                                 .kind = Function::Kind::Aggregate,
                                 .engine_sql = keep({EnginePattern{name_of(engine), keep(pattern)}})});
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
        if (const Json* read = capability_of(sketch, name_of(engine), "read"))
          json["sketch"]["read"][name_of(engine)] =
              sized(with_code(*read, "$m", capability_of(sketch, name_of(engine), "merge")->get<std::string>()), size);
      }
    }
    entry["columns"].push_back(json);
  }
  return entry;
}

Json druid_ingestion(const PlannedTable& table) {
  Json spec{{"dataSource", table.path.back().text},
            {"rollup", table.ships_rows},
            {"dimensions", Json::array()},
            {"metricsSpec", Json::array()}};
  for (const PlannedColumn& column : table.columns) {
    const Json* pattern =
        column.sketch ? capability_of(*column.sketch->sketch, "druid", table.ships_rows ? "ingest" : "load") : nullptr;
    if (!column.sketch || pattern == nullptr) {
      spec["dimensions"].push_back(column.name);
      continue;
    }
    const int64_t size = column.sketch->size;
    Json metric = *pattern;
    for (Json& value : metric) {
      if (value == "$k" || value == "$K") value = std::stoll(sized(value, size));
    }
    metric["name"] = metric["fieldName"] = column.name;
    spec["metricsSpec"].push_back(metric);
  }
  return spec;
}

}  // namespace tufa::core
