#include "c/c_json.h"

#include "base/errors.h"
#include "catalog/json_place.h"

namespace tufa::core {
namespace {

template <class Read>
auto read_json(std::string_view text, std::string_view what, Read read) {
  return guarded(text, [&] {
    Arena arena;
    const Workspace workspace(arena);
    const Json document = parse_json(text);
    return read(Place{document, what});
  });
}

std::vector<std::string> strings_at(const Place& place) {
  const List<std::string_view> names = place.names();
  return {names.begin(), names.end()};
}

template <class Read>
auto items_at(const Place& place, Read read) {
  place.require(place.value.is_array(), "a list");
  std::vector<decltype(read(place))> items;
  items.reserve(place.value.size());
  for (const Json& item : place.value) items.push_back(read(Place{item, place.key, place.parent}));
  return items;
}

void require_known_fields(const Place& place, std::initializer_list<std::string_view> known) {
  place.for_each_field([&](const Place& field) {
    if (std::ranges::count(known, field.key) == 0) field.fail_unknown(known);
  });
}

std::optional<double> count_at(const Place& place, const char* field) {
  return place.has(field) ? std::optional(place.at(field).count()) : std::nullopt;
}

std::vector<std::string> optional_strings_at(const Place& place, const char* field) {
  return place.has(field) ? strings_at(place.at(field)) : std::vector<std::string>();
}

ColumnDefinition column_at(const Place& place) {
  require_known_fields(place, {"name", "type", "nullable", "distinct", "nulls", "min", "max"});
  const auto extreme = [&](const char* field) -> std::optional<double> {
    if (!place.has(field)) return std::nullopt;
    place.at(field).require(place.value[field].is_number(), "a number");
    return place.value[field].get<double>();
  };
  return {std::string(place.at("name").text()),
          std::string(place.at("type").text()),
          place.flag("nullable", true),
          count_at(place, "distinct"),
          count_at(place, "nulls"),
          extreme("min"),
          extreme("max")};
}

TableDefinition table_at(const Place& place) {
  if (place.has("error")) fail(Code::BadCatalog, {}, place.at("error").at("message").text());
  require_known_fields(place, {"columns", "uniqueKeys", "rows", "partitionedBy", "sortedBy", "replicated", "scan"});
  TableDefinition table{.columns = items_at(place.at("columns"), column_at),
                        .rows = count_at(place, "rows"),
                        .partitioned_by = optional_strings_at(place, "partitionedBy"),
                        .replicated = place.flag("replicated", false),
                        .sorted_by = optional_strings_at(place, "sortedBy")};
  if (place.has("uniqueKeys")) table.unique_keys = items_at(place.at("uniqueKeys"), strings_at);
  if (place.has("scan")) {
    const Place scan = place.at("scan");
    require_known_fields(scan, {"filters", "columns", "limit", "fields"});
    table.scan = {optional_strings_at(scan, "filters"), scan.flag("columns", true), scan.flag("limit", false),
                  scan.flag("fields", false)};
  }
  return table;
}

Result<void> add_function_at(tufa::Catalog& catalog, const Place& place) {
  const std::string_view kind = place.has("kind") ? place.at("kind").text() : "scalar";
  const std::string name(place.at("name").text());
  const std::vector<std::string> arguments = optional_strings_at(place, "argumentTypes");
  const bool is_variadic = place.flag("variadic", false);
  if (kind == "table") {
    require_known_fields(place, {"kind", "name", "argumentTypes", "variadic", "columns", "rows", "volatile"});
    tufa::TableFunction function{name, arguments, items_at(place.at("columns"), column_at), is_variadic};
    function.rows = count_at(place, "rows").value_or(function.rows);
    function.is_volatile = place.flag("volatile", false);
    return catalog.add_function(function);
  }
  const std::string result(place.at("returnType").text());
  if (kind == "aggregate") {
    require_known_fields(place, {"kind", "name", "argumentTypes", "variadic", "returnType", "intermediateFormat",
                                 "intermediateType", "stateBytes"});
    AggregateFunction function{
        .name = name, .argument_types = arguments, .return_type = result, .is_variadic = is_variadic};
    if (place.has("intermediateFormat")) function.intermediate_format = place.at("intermediateFormat").text();
    if (place.has("intermediateType")) function.intermediate_type = place.at("intermediateType").text();
    if (const std::optional<double> bytes = count_at(place, "stateBytes"))
      function.state_bytes = static_cast<int64_t>(std::min(*bytes, 1e18));
    return catalog.add_function(function);
  }
  place.require(kind == "scalar", "of the kind scalar, aggregate or table");
  require_known_fields(
      place, {"kind", "name", "argumentTypes", "variadic", "returnType", "volatile", "followsNull", "neverFails"});
  return catalog.add_function(ScalarFunction{name, arguments, result, place.flag("volatile", false),
                                             place.flag("followsNull", false), place.flag("neverFails", false),
                                             is_variadic});
}

Constant constant_at(const Place& place) {
  Workspace::check_stack();
  const Json& value = place.value;
  if (value.is_array()) return items_at(place, constant_at);
  if (value.is_null()) return {};
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_float()) return value.get<double>();
  if (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX) return view::Decimal{value.get<uint64_t>(), 0};
  if (value.is_number()) return value.get<int64_t>();
  place.require(value.is_string(), "nulls, truth values, numbers, strings and lists");
  return value.get<std::string>();
}

}  // namespace

Result<void> add_function_from_json(tufa::Catalog& catalog, std::string_view json) {
  const Result<Result<void>> added =
      read_json(json, "a function", [&](const Place& place) { return add_function_at(catalog, place); });
  return added ? *added : Result<void>(added.error());
}

Result<TableDefinition> table_from_json(std::string_view json) { return read_json(json, "a table", table_at); }

Result<std::vector<Constant>> constants_from_json(std::string_view json) {
  const auto constants = read_json(json, "the values", [](const Place& place) { return items_at(place, constant_at); });
  return constants ? constants : Error{"BAD_LITERAL", constants.error().message};
}

}  // namespace tufa::core
