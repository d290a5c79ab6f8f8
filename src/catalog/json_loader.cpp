#include <algorithm>

#include "catalog/json_place.h"
#include "parser/scanner.h"
#include "types/fold.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

constexpr int format_version = 1;

// Bounds serve estimates of numbers and dates alone.
std::optional<double> read_bound(const Place& place, Type type) {
  if (!type.is_number() && !type.has_date() && !type.is(TypeId::TimestampTz)) return std::nullopt;
  if (place.value.is_number() && type.is_number()) return place.value.get<double>();
  const std::optional<Value> value =
      place.value.is_string() ? convert(Value::of_text(place.value.get_ref<const std::string&>()), type) : std::nullopt;
  place.require(value.has_value(), format("a value of type {}", to_string(type)));
  return value ? std::optional(value->to_double()) : std::nullopt;
}

void read_column(const Place& place, TableColumn& column) {
  place.for_each_field([&](const Place& field) {
    if (field.is("distinct")) {
      column.statistics.distinct = field.count();
    } else if (field.is("nulls")) {
      column.statistics.nulls = field.count();
    } else if (field.is("min") || field.is("max")) {
      (field.is("min") ? column.statistics.min : column.statistics.max) = read_bound(field, column.type);
    } else {
      field.fail_unknown({"distinct", "nulls", "min", "max"});
    }
  });
}

void read_scan(const Place& place, ScanCapabilities& scan) {
  place.for_each_field([&](const Place& field) {
    if (field.is("filters")) {
      Vec<std::string_view> names;
      for (const std::string_view name : field.names()) names.push_back(keep(upper(name)));
      scan.filters = names.list();
    } else if (field.is("columns") || field.is("limit")) {
      (field.is("limit") ? scan.limits : scan.selects_columns) = field.truth();
    } else if (field.is("fields")) {
      scan.selects_fields = field.truth();
    } else {
      field.fail_unknown({"filters", "columns", "fields", "limit"});
    }
  });
}

void read_table(Catalog& catalog, const Place& place) {
  Vec<Name> path;
  path.push_back(Name(place.key));
  if (catalog.find(path.list(), {}) == nullptr) {
    path.pop_back();
    for (const std::string_view part : split(place.key, '.')) path.push_back(Name(part));
  }
  Table table = catalog.get(path.list(), {});
  place.require(table.view.empty(), "a table, not a view");
  place.for_each_field([&](const Place& field) {
    if (field.is("rows")) {
      table.rows = field.count();
    } else if (field.is("columns")) {
      Vec<TableColumn> columns(table.columns);
      field.for_each_field(
          [&](const Place& column) { read_column(column, columns[get_column(table, Name(column.key), {})]); });
      table.columns = columns.list();
    } else if (field.is("partitionedBy")) {
      Vec<uint32_t> ordinals;
      for (const std::string_view name : field.names()) ordinals.push_back(get_column(table, Name(name), {}));
      table.partitioned_by = ordinals.list();
    } else if (field.is("scan")) {
      read_scan(field, table.scan);
    } else if (field.is("replicated")) {
      table.replicated = field.truth();
    } else if (field.is("useApproximateFunction")) {
      table.use_approximate_function = field.truth();
    } else {
      field.fail_unknown({"rows", "columns", "partitionedBy", "replicated", "useApproximateFunction", "scan"});
    }
  });
  place.require(!table.replicated || table.partitioned_by.empty(), "replicated or partitioned, not both");
  catalog.put(table);
}

void read_engine_features(const Place& place, EngineFeatures& engine) {
  for (const std::string_view name : place.names()) {
    const auto is_it = [&](const EngineFeatureName& each) { return equal_ignoring_case(each.name, name); };
    const auto* known = std::ranges::find_if(engine_feature_names, is_it);
    if (known == engine_feature_names.end()) {
      fail(Code::BadCatalog, {}, format("engineFeatures: unknown feature {}", excerpt(name)),
           format("this release knows {}",
                  join(engine_feature_names, ", ", [](const auto& each) { return each.name; })));
    }
    engine.*known->feature = true;
  }
}

// Workers may have functions that tufa does not know; no query can call those.
List<std::string_view> read_worker_aggregates(const Place& place) {
  Vec<std::string_view> canonical;
  for (const std::string_view name : place.names()) {
    for (const Function* function : find_functions(name)) canonical.push_back(function->name);
  }
  return canonical.list();
}

}  // namespace

Json parse_json(std::string_view text) {
  check_not_wide(text);
  try {
    return Json::parse(text, nullptr, true, true);
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    const auto at = static_cast<uint32_t>(syntax == nullptr ? 0 : std::min(syntax->byte - 1, text.size()));
    const std::string_view message = error.what();
    // The library's message starts with its own identifier, and ends with raw input.
    const std::string_view cause = message.substr(0, message.find("; last read"));
    fail(Code::BadCatalog, {at, at}, format("invalid JSON: {}", cause.substr(cause.find(syntax ? ": " : "] ") + 2)));
  }
}

void load_json(Catalog& catalog, std::string_view text) {
  const Workspace workspace(catalog.begin_file());
  const Json document = parse_json(text);
  const Place root{document, "the catalog"};
  if (read_pinot_file(catalog, root)) return;
  root.for_each_field([&](const Place& field) {
    if (field.is("tables")) {
      field.for_each_field([&](const Place& table) { read_table(catalog, table); });
    } else if (field.is("workerAggregates")) {
      catalog.worker_aggregates = read_worker_aggregates(field);
    } else if (field.is("engineFeatures")) {
      read_engine_features(field, catalog.engine);
    } else if (field.is("cubes")) {
      read_cubes(catalog, field);
    } else if (field.is("version")) {
      field.require(field.value == format_version, format("{}, the format that this release reads", format_version));
    } else {
      field.fail_unknown({"version", "tables", "cubes", "workerAggregates", "engineFeatures"});
    }
  });
}

}  // namespace tufa::core
