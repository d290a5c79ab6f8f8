#include <tufa/cubes.h>

#include <cmath>

#include "base/errors.h"
#include "catalog/json_place.h"
#include "cubes/design.h"
#include "cubes/proposals.h"
#include "parser/request.h"
#include "planner/api/access.h"
#include "planner/api/targets.h"
#include "planner/engine.h"

namespace tufa {
namespace {

// An error here has its position in one of the extensions, not in the SQL.
Result<core::SketchTable> read_sketch_table(const std::vector<std::string>& extensions) {
  return core::guarded({}, [&] {
    core::Arena arena;
    const core::Workspace workspace(arena);
    return core::SketchTable(extensions);
  });
}

// Each distinct query of a log, as SQL, with how often it occurs.
class DistinctQueries {
 public:
  DistinctQueries(const std::vector<LoggedQuery>& log, const core::Snapshot& snapshot) : snapshot_(snapshot) {
    for (const LoggedQuery& query : log)
      ++counts_[{query.is_template ? core::with_stand_ins(query.text) : query.text, query.is_template}];
  }

  // Calls `visit` with each that can be planned up to `last_phase`, and returns how many of the log cannot.
  size_t for_each(const Catalog& catalog, std::optional<core::Phase> last_phase,
                  core::FunctionRef<void(core::Query&, bool is_template, size_t count)> visit) {
    struct Observer : core::RuleObserver {
      std::function<void(core::Query&)> see;
      void finished(core::Query& query) override { see(query); }
    } observer;
    observer.watches_rules = false;
    size_t unread = 0;
    for (const auto& entry : counts_) {
      observer.see = [&](core::Query& query) { visit(query, entry.first.second, entry.second); };
      const Result<void> planned = core::guarded({}, [&] {
        core::compile(entry.first.first, core::Access::tables(catalog), snapshot_.options, *snapshot_.rules,
                      {.last_phase = last_phase, .observer = &observer});
      });
      if (!planned && unread == 0) first_error = planned.error().message;
      unread += planned ? 0 : entry.second;
    }
    return unread;
  }

  std::string first_error;

 private:
  const core::Snapshot& snapshot_;
  std::map<std::pair<std::string, bool>, size_t> counts_;
};

// A sketch is taken at its full size.
double bytes_of_cube_row(const core::Json& fragment) {
  double bytes = 0;
  for (const core::Json& column : fragment["cubes"][0]["tables"][0]["columns"]) {
    const core::Json sketch = column.value("sketch", core::Json());
    const double size = sketch.is_null() ? 0 : sketch["size"].get<double>();
    const core::Family* family = sketch.is_null() ? nullptr : core::find_family(sketch["family"].get<std::string>());
    bytes += family == nullptr ? 8 : family->estimates == core::Estimate::DistinctCount ? std::exp2(size) : 24 * size;
  }
  return bytes;
}

}  // namespace

Result<std::string> propose_cubes(const Planner& planner, const std::vector<LoggedQuery>& log,
                                  const CubeOptions& options, size_t most_cubes) {
  const std::shared_ptr<const core::Snapshot> snapshot = core::Access::snapshot(planner);
  Catalog catalog = core::Access::wrap(snapshot->catalog);
  if (const Result<core::SketchTable> sketches = read_sketch_table(options.sketch_tables); !sketches)
    return sketches.error();
  return core::guarded({}, [&] {
    DistinctQueries queries(log, *snapshot);
    std::vector<core::QueryNeeds> needs;
    const size_t unread =
        queries.for_each(catalog, std::nullopt, [&](core::Query& query, bool is_template, size_t count) {
          needs.push_back({core::needs_of(query, is_template), static_cast<double>(count)});
        });
    auto cubes = nlohmann::ordered_json::array();
    size_t number = 0;
    for (const core::CubeNeeds& cube : core::choose_cubes(needs, most_cubes)) {
      std::string name;
      const auto has_name = [&](const core::StoredCube& known) { return core::equal_ignoring_case(known.name, name); };
      do {
        name = core::format("{}_cube_{}", cube.facts, ++number);
      } while (!snapshot->catalog->tables_named(core::Name(name), 1).empty() ||
               std::ranges::any_of(snapshot->catalog->cubes, has_name));
      const Result<std::string> design = design_cube(catalog, cube.definition(name), options);
      const core::Json fragment = design ? core::Json::parse(*design)["catalog"] : core::Json();
      if (!design || fragment["cubes"][0]["tables"].empty() || !catalog.add_json(fragment.dump())) continue;
      cubes.push_back({{"name", name},
                       {"sql", cube.definition(name)},
                       {"queries", 0},
                       {"share", 0},
                       {"estimatedRows", std::round(cube.estimated_rows())},
                       {"estimatedBytes", std::round(cube.estimated_rows() * bytes_of_cube_row(fragment))},
                       {"factRows", cube.fact_rows}});
    }
    // The shares are what the matcher does with all of them in the catalog.
    size_t answered = 0;
    queries.for_each(catalog, core::Phase::Basic, [&](core::Query& query, bool /*is_template*/, size_t count) {
      if (query.stored_views == nullptr) return;
      bool is_answered = false;
      for (auto& cube : cubes) {
        const std::string name = cube["name"];
        const auto is_its = [&](const core::Table* table) {
          return table->name() == name || table->name().starts_with(name + "_");
        };
        if (std::ranges::none_of(query.stored_views->tables_read, is_its)) continue;
        cube["queries"] = cube["queries"].get<size_t>() + count;
        cube["share"] = cube["queries"].get<double>() / static_cast<double>(log.size());
        is_answered = true;
      }
      answered += is_answered ? count : 0;
    });
    cubes.erase(std::remove_if(cubes.begin(), cubes.end(), [](const auto& cube) { return cube["queries"] == 0; }),
                cubes.end());
    return nlohmann::ordered_json{{"queries", log.size()},
                                  {"unplanned", unread},
                                  {"firstError", queries.first_error},
                                  {"answered", answered},
                                  {"cubes", cubes}}
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  });
}

Result<std::string> design_cube(const Catalog& catalog, std::string_view sql, const CubeOptions& options) {
  const Result<core::SketchTable> sketches = read_sketch_table(options.sketch_tables);
  if (!sketches) return sketches.error();
  return core::guarded(sql, [&] {
    const core::Limits limits;
    core::check_text_size(sql, limits);
    core::Arena arena(static_cast<size_t>(limits.planning_bytes));
    const core::Workspace workspace(arena);
    core::CubeRequest request{core::target_of(options.writer), {}, options.sketches};
    for (const Dialect reader : options.readers) request.readers.push_back(core::target_of(reader));
    return core::design_cube(sql, *core::Access::tables(catalog), request, *sketches);
  });
}

Result<std::string> sketch_table(const std::vector<std::string>& extensions) {
  const Result<core::SketchTable> sketches = read_sketch_table(extensions);
  if (!sketches) return sketches.error();
  return core::guarded({}, [&] { return sketches->to_json(); });
}

}  // namespace tufa
