#include <algorithm>

#include "catalog/json_place.h"

// Pinot's schema and table config. They have many fields that do not concern a planner, which are passed over.
namespace tufa::core {
namespace {

Type pinot_type(const Place& spec) {
  const std::string name = upper(spec.at("dataType").text());
  if (name == "BIG_DECIMAL") return Type::decimal(max_precision, 18);
  return name == "MAP" || name == "LIST" || name == "STRUCT" || name == "OPEN_STRUCT" || name == "UNKNOWN"
             ? Type::opaque(keep(name))
             : parse_type(name);
}

void read_schema(Catalog& catalog, const Place& schema, std::string_view name) {
  const bool has_nulls = schema.flag("enableColumnBasedNullHandling", false);
  Vec<TableColumn> columns;
  const auto add = [&](const Place& spec) {
    TableColumn column{.name = Name(keep(spec.at("name").text())),
                       .not_null = !has_nulls || spec.flag("notNull", false)};
    column.type = pinot_type(spec);
    if (!spec.flag("singleValueField", true)) column.type = column.type.array();
    columns.push_back(column);
  };
  schema.for_each_field([&](const Place& field) {
    if (field.is("timeFieldSpec"))
      add(field.at(field.has("outgoingGranularitySpec") ? "outgoingGranularitySpec" : "incomingGranularitySpec"));
    if (!field.key.ends_with("FieldSpecs")) return;
    field.require(field.value.is_array(), "a list");
    for (const Json& spec : field.value) add({spec, field.key, &schema});
  });
  // As Pinot lists them for SELECT *.
  std::ranges::sort(columns, {}, [](const TableColumn& column) { return column.name.text; });
  Table table{.path = keep({Name(keep(name))}), .columns = columns.list(), .nulls_follow_config = !has_nulls};
  index_columns(table, {});
  if (const Table* earlier = catalog.find_exactly(table.path)) catalog.remove(earlier->id);
  catalog.put(table);
}

// segmentPartitionConfig is not taken for partitionedBy: its function need not be the one that exchanges use.
void read_table_config(Catalog& catalog, const Place& config) {
  std::string_view name = config.at("tableName").text();
  for (const std::string_view suffix : {"_OFFLINE", "_REALTIME"})
    name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
  if (catalog.find({{Name(name)}}, {}) == nullptr) {
    fail(Code::UnknownTable, {}, format("unknown table {}", excerpt(name)), "give its schema before its table config");
  }
  Table table = catalog.get({{Name(name)}}, {});
  table.replicated |= config.flag("isDimTable", false);
  // The schema's own word on each column is the stronger.
  if (table.nulls_follow_config && config.has("tableIndexConfig") &&
      config.at("tableIndexConfig").flag("nullHandlingEnabled", false)) {
    Vec<TableColumn> columns(table.columns);
    for (TableColumn& column : columns) column.not_null = false;
    table.columns = columns.list();
  }
  if (config.has("query") && config.at("query").has("useApproximateFunction")) {
    // A hybrid table has an OFFLINE and a REALTIME config. It approximates only if neither says false.
    table.use_approximate_function =
        config.at("query").flag("useApproximateFunction", false) && table.use_approximate_function.value_or(true);
  }
  catalog.put(table);
}

// Pinot's own are called orders_schema.json or orders.schema.
std::string_view name_of_file(std::string_view file) {
  std::string_view name = file.substr(file.find_last_of('/') + 1);
  name = name.substr(0, name.find('.'));
  if (name.ends_with("_schema") || name.ends_with("-schema")) name.remove_suffix(std::string_view("_schema").size());
  if (name.empty()) fail(Code::BadCatalog, {}, "a Pinot schema that is not in a file needs a schemaName");
  return name;
}

}  // namespace

bool read_pinot_file(Catalog& catalog, const Place& document, std::string_view file) {
  if (document.has("schemaName") || document.has("dimensionFieldSpecs") || document.has("metricFieldSpecs") ||
      document.has("dateTimeFieldSpecs")) {
    const Workspace lasting(catalog.begin_file());
    read_schema(catalog, document, document.has("schemaName") ? document.at("schemaName").text() : name_of_file(file));
    return true;
  }
  if (document.has("tableName")) {
    const Workspace lasting(catalog.begin_file());
    read_table_config(catalog, document);
    return true;
  }
  // As the controller's API returns a table.
  for (const char* half : {"OFFLINE", "REALTIME"}) {
    if (!document.has(half)) continue;
    const Workspace lasting(catalog.begin_file());
    read_table_config(catalog, document.at(half));
  }
  return document.has("OFFLINE") || document.has("REALTIME");
}

}  // namespace tufa::core
