#include <algorithm>

#include "catalog/json_names.h"
#include "catalog/json_place.h"
#include "catalog/statistics_loader.h"
#include "parser/scanner.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

constexpr int format_version = 1;

void read_scan(const Catalog& catalog, const Place& place, ScanCapabilities& scan) {
  place.for_each_field([&](const Place& field) {
    if (field.is("filters")) {
      Vec<std::string_view> names;
      for (const std::string_view name : field.names()) names.push_back(scan_filter_named(catalog, name));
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

const Completeness* read_completeness(const Place& place) {
  place.require(place.value.is_object() && place.value.size() == 1 &&
                    (place.value.front().is_string() || place.value.front().is_number_integer()),
                R"(one column and a time, such as {"day": "2026-01-01"})");
  const Json& time = place.value.front();
  return make<Completeness>(Completeness{Name(keep(place.value.begin().key())),
                                         keep(time.is_string() ? time.get<std::string>() : time.dump())});
}

// `complete_until` is null for a table that is neither a cube's nor a materialized view's.
void read_facts(const Catalog& catalog, const Place& place, Table& table, const Completeness** complete_until) {
  place.for_each_field([&](const Place& field) {
    if (field.is("rows")) {
      table.rows = field.count();
    } else if (field.is("completeUntil")) {
      place.require(complete_until != nullptr, "a cube or a materialized view, since it has completeUntil");
      *complete_until = read_completeness(field);
    } else if (field.is("columns")) {
      Vec<TableColumn> columns(table.columns);
      field.for_each_field([&](const Place& column) {
        read_column_statistics(column, columns[get_column(table, Name(column.key), {})]);
      });
      table.columns = columns.list();
    } else if (field.is("partitionedBy") || field.is("sortedBy")) {
      Vec<uint32_t> ordinals;
      for (const std::string_view name : field.names()) ordinals.push_back(get_column(table, Name(name), {}));
      (field.is("sortedBy") ? table.sorted_by : table.partitioned_by) = ordinals.list();
    } else if (field.is("scan")) {
      read_scan(catalog, field, table.scan);
    } else if (field.is("replicated")) {
      table.replicated = field.truth();
    } else if (field.is("useApproximateFunction")) {
      table.use_approximate_function = field.truth();
    } else {
      field.fail_unknown({"rows", "columns", "partitionedBy", "sortedBy", "replicated", "useApproximateFunction",
                          "scan", "completeUntil"});
    }
  });
  place.require(!table.replicated || table.partitioned_by.empty(), "replicated or partitioned, not both");
}

void read_materialized_view(const Catalog& catalog, const Place& place, Table& view, DescribeView describe) {
  Table& stored = *make<Table>(view.stored != nullptr ? *view.stored : Table{.path = view.path});
  if (view.stored == nullptr) {
    stored.columns = describe(catalog, view);
    index_columns(stored, {});
  }
  read_facts(catalog, place, stored, &view.complete_until);
  view.stored = &stored;
  if (view.complete_until != nullptr)
    time_of(*view.complete_until, stored.columns[get_column(stored, view.complete_until->column, {})].type);
}

void set_completeness(StoredCube& cube, const Completeness* completeness) {
  if (completeness == cube.complete_until) return;
  cube.owned = std::make_shared<Arena>(Arena::StartSmall());
  const Workspace workspace(*cube.owned);
  cube.complete_until = keep(completeness);
}

void read_cube_facts(const Place& place, StoredCube& cube) {
  place.for_each_field([&](const Place& field) {
    if (field.is("rows")) {
      cube.rows = field.count();
    } else if (field.is("completeUntil")) {
      set_completeness(cube, read_completeness(field));
    } else {
      field.fail_unknown({"rows", "completeUntil"});
    }
  });
}

void read_table(Catalog& catalog, const Place& place, DescribeView describe) {
  const auto cube = std::ranges::find_if(catalog.cubes, [&](const StoredCube& each) { return place.is(each.name); });
  const bool is_cube = cube != catalog.cubes.end();
  if (is_cube && catalog.tables_named(Name(cube->name.substr(cube->name.rfind('.') + 1)), 1).empty())
    return read_cube_facts(place, *cube);
  Table table = table_with_key(catalog, place.key);
  // Its columns are not known. A query that names it gets the reason, and the other tables keep their facts.
  if (!table.why_unusable.empty()) return;
  place.require(table.view.empty() || table.is_materialized, "a table or a materialized view, not a view");
  // A provider's table becomes the catalog's own, and a materialized view gets its columns.
  const bool adds_more_than_facts =
      catalog.find_exactly(table.path) == nullptr || (table.is_materialized && table.stored == nullptr);
  const Workspace workspace(adds_more_than_facts ? catalog.begin_file() : Workspace::arena());
  const Completeness* complete_until = nullptr;
  if (table.is_materialized) {
    read_materialized_view(catalog, place, table, describe);
    complete_until = table.complete_until;
  } else {
    read_facts(catalog, place, table, is_cube ? &complete_until : nullptr);
    if (is_cube && table.rows) cube->rows = table.rows;
  }
  if (is_cube && complete_until != nullptr) set_completeness(*cube, complete_until);
  if (adds_more_than_facts) {
    catalog.put(table);
  } else {
    catalog.put_facts(table);
  }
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

// The offset of the byte at which parsing stopped.
size_t offset_of(const Json::exception& error) {
  const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
  return syntax == nullptr ? 0 : syntax->byte - 1;
}

// `start` is where in `text` parsing began.
[[noreturn]] void fail_as_invalid_json(const Json::exception& error, std::string_view text, size_t start) {
  const auto at = static_cast<uint32_t>(std::min(start + offset_of(error), text.size()));
  const std::string_view message = error.what();
  // The library's message starts with its own identifier, and ends with raw input.
  const std::string_view cause = message.substr(0, message.find("; last read"));
  const bool has_position = dynamic_cast<const Json::parse_error*>(&error) != nullptr;
  fail(Code::BadCatalog, {at, at},
       format("invalid JSON: {}", cause.substr(cause.find(has_position ? ": " : "] ") + 2)));
}

// Moves `start` past the document there. The library reads only one, and stops at the brace of the next.
Json parse_next_document(std::string_view text, size_t& start) {
  const std::string_view rest = text.substr(start);
  try {
    Json last = Json::parse(rest, nullptr, true, true);
    start = text.size();
    return last;
  } catch (const Json::exception& error) {
    const size_t end = offset_of(error);
    if (end >= rest.size() || rest[end] != '{') fail_as_invalid_json(error, text, start);
    Json document = Json::parse(rest.substr(0, end), nullptr, false, true);
    if (document.is_discarded()) fail_as_invalid_json(error, text, start);
    start += end;
    return document;
  }
}

void read_document(Catalog& catalog, const Json& document, std::string_view file, DescribeView describe) {
  const Place root{document, "the catalog"};
  if (read_pinot_file(catalog, root, file)) return;
  root.for_each_field([&](const Place& field) {
    if (field.is("tables")) {
      field.for_each_field([&](const Place& table) { read_table(catalog, table, describe); });
    } else if (field.is("workerAggregates")) {
      const Workspace lasting(catalog.begin_file());
      catalog.worker_aggregates = read_worker_aggregates(field);
    } else if (field.is("engineFeatures")) {
      read_engine_features(field, catalog.engine);
    } else if (field.is("cubes")) {
      const Workspace lasting(catalog.begin_file());
      read_cubes(catalog, field);
    } else if (field.is("version")) {
      field.require(field.value == format_version, format("{}, the format that this release reads", format_version));
    } else {
      field.fail_unknown({"version", "tables", "cubes", "workerAggregates", "engineFeatures"});
    }
  });
}

}  // namespace

Json parse_json(std::string_view text) {
  check_not_wide(text);
  try {
    return Json::parse(text, nullptr, true, true);
  } catch (const Json::exception& error) {
    fail_as_invalid_json(error, text, 0);
  }
}

void load_json(Catalog& catalog, std::string_view text, std::string_view file, DescribeView describe) {
  // What must last is put in an arena of the catalog's.
  Arena scratch;
  const Workspace workspace(scratch);
  check_not_wide(text);
  size_t start = 0;
  do {
    read_document(catalog, parse_next_document(text, start), file, describe);
  } while (start < text.size());
}

}  // namespace tufa::core
