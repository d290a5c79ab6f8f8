#include "cubes/design.h"

#include "catalog/json_place.h"
#include "cubes/layout.h"
#include "views/components.h"

namespace tufa::core {
namespace {

// Reads CREATE MATERIALIZED VIEW name AS, and gives the token after it.
size_t read_cube_name(const Scanned& statement, std::vector<Name>& path) {
  size_t next = 0;
  const auto takes = [&](std::string_view word) {
    const bool is_next = statement.is_word(statement.tokens[next], word);
    next += is_next ? 1 : 0;
    return is_next;
  };
  const auto require = [&](bool holds) {
    if (!holds) fail(Code::Syntax, statement.tokens[next].span, "expected CREATE MATERIALIZED VIEW name AS SELECT ...");
  };
  require(takes("CREATE") && (!takes("OR") || takes("REPLACE")) && takes("MATERIALIZED") && takes("VIEW") &&
          (!takes("IF") || (takes("NOT") && takes("EXISTS"))));
  for (;; ++next) {
    require(statement.tokens[next].kind == Tok::NAME);
    path.push_back(statement.name_of(statement.tokens[next++]));
    if (statement.tokens[next].kind != Tok::DOT) break;
  }
  require(takes("AS"));
  return next;
}

// Assigns each call to a table. A call that needs a finer grain gets a table of its own, so the others stay small.
class CubeDesigner {
 public:
  CubeDesigner(const CubeSource& source, std::vector<Name> path, const CubeRequest& request,
               const SketchTable& sketches)
      : source_(source),
        request_(request),
        sketches_(sketches),
        path_(std::move(path)),
        definition_(bind_cube_definition(source.statement, source.first_token, source.catalog, query_)) {}

  std::string design() {
    check_preferences();
    // The table at the cube's own grain comes first, so that queries try it first.
    table_named("");
    nlohmann::ordered_json out{{"name", full_name(path_)}, {"metrics", Json::array()}, {"build", Json::array()}};
    for (size_t item = 0; item < definition_.items.size(); ++item) {
      if (!definition_.items[item].calls.empty()) out["metrics"].push_back(place_metric(item));
    }
    const Span text = source_.statement.tokens[source_.first_token].span.through(
        source_.statement.tokens[source_.statement.tokens.size() - 2].span);
    Json cube{{"name", full_name(path_)},
              {"definition", source_.statement.text_of(text)},
              {"facts", query_.tables[0]->name()},
              {"tables", Json::array()}};
    for (const PlannedTable& table : tables_) {
      const bool has_metrics = std::ranges::any_of(
          table.columns, [&](const PlannedColumn& column) { return !definition_.items[column.item].calls.empty(); });
      if (!has_metrics && !definition_.aggregate->calls.empty()) continue;
      out["build"].push_back(build_statement(table, source_));
      if (std::ranges::count(request_.readers, Target::Druid) > 0 &&
          (request_.writer != Target::Druid || table.ships_rows))
        out["ingestion"].push_back(nlohmann::ordered_json(druid_ingestion(table, definition_, query_)));
      cube["tables"].push_back(catalog_entry(table, definition_, source_.engines));
    }
    out["catalog"] = {{"version", 1}, {"cubes", Json::array({cube})}};
    return out.dump();
  }

 private:
  static std::string full_name(const std::vector<Name>& path) {
    return join(path, ".", [](const Name& part) { return part.text; });
  }

  // Splits METRIC=SKETCH. The metric is empty for a bare SKETCH, which applies to the whole cube.
  static std::pair<std::string_view, std::string_view> read_preference(std::string_view preference) {
    const size_t equals = preference.rfind('=');
    return {equals == std::string_view::npos ? "" : trim(preference.substr(0, equals)),
            trim(preference.substr(equals + 1))};
  }

  void check_preferences() const {
    for (const std::string& preference : request_.sketches) {
      const auto [metric, sketch] = read_preference(preference);
      const Family& family = family_named(sketches_, sketch);
      const auto takes_it = [&](const CubeDefinition::Item& item) {
        return (metric.empty() || equal_ignoring_case(metric, item.name)) &&
               std::ranges::any_of(item.calls,
                                   [&](const Call* call) { return call->function->estimates == family.estimates; });
      };
      if (std::ranges::any_of(definition_.items, takes_it)) continue;
      fail(Code::BadSetting, {},
           format("{} serves {}, and the cube has no such metric{}{}", family.name,
                  family.estimates == Estimate::Quantile ? "APPROX_PERCENTILE" : "APPROX_COUNT_DISTINCT",
                  metric.empty() ? "" : " named ", excerpt(metric)));
    }
  }

  std::string_view wanted_for(std::string_view name, Estimate estimates) const {
    std::string_view for_cube;
    for (const std::string& preference : request_.sketches) {
      const auto [metric, sketch] = read_preference(preference);
      if (family_named(sketches_, sketch).estimates != estimates) continue;
      if (equal_ignoring_case(metric, name)) return sketch;
      if (metric.empty()) for_cube = sketch;
    }
    return for_cube;
  }

  PlannedTable& table_named(const std::string& suffix) {
    std::vector<Name> path = path_;
    path.back() = Name(keep(std::string(path.back().text) + suffix));
    if (const auto known = std::ranges::find(tables_, path, &PlannedTable::path); known != tables_.end()) return *known;
    tables_.push_back({path});
    for (size_t item = 0; item < definition_.items.size(); ++item) {
      if (definition_.items[item].calls.empty())
        tables_.back().columns.push_back({std::string(definition_.items[item].name), item});
    }
    return tables_.back();
  }

  const Call& call_of(const PlannedColumn& column) const { return *definition_.items[column.item].calls[column.call]; }

  bool hold_the_same(const PlannedColumn& a, const PlannedColumn& b) {
    const auto stored = [&](const PlannedColumn& column) {
      const Call& call = call_of(column);
      if (column.component != nullptr)
        return component_call(call, *column.component, query_.column(call.output).type).first;
      return Call{.args = call.args.first(1), .filter = column.sketch ? call.filter : nullptr};
    };
    if (definition_.items[a.item].calls.empty() ||
        a.sketch.value_or(SketchChoice()).sketch != b.sketch.value_or(SketchChoice()).sketch)
      return false;
    return stored(a).function == stored(b).function && same_exprs(stored(a).args, stored(b).args, query_.literals) &&
           same_optional_expr(stored(a).filter, stored(b).filter, query_.literals);
  }

  // Metrics share what they can: any quantile comes from the one sketch, at the largest size that any needs.
  void store(PlannedTable& table, PlannedColumn column) {
    const auto known =
        std::ranges::find_if(table.columns, [&](const PlannedColumn& each) { return hold_the_same(each, column); });
    if (known != table.columns.end()) {
      std::optional<SketchChoice>& shared = known->sketch;
      if (shared && column.sketch) shared->size = std::max(shared->size, column.sketch->size);
      return;
    }
    while (std::ranges::any_of(table.columns,
                               [&](const PlannedColumn& each) { return equal_ignoring_case(each.name, column.name); }))
      column.name += "_";
    table.columns.push_back(std::move(column));
  }

  // A second distinct count of the same values shares the first one's table.
  PlannedTable& table_with_argument(const PlannedColumn& column) {
    const auto has_it = [&](const PlannedTable& table) {
      return std::ranges::any_of(table.columns, [&](const PlannedColumn& each) { return hold_the_same(each, column); });
    };
    const auto known = std::ranges::find_if(tables_, has_it);
    return known != tables_.end()
               ? *known
               : table_named(format("_by_{}{}", column.name, column.call > 0 ? format("_{}", column.call) : ""));
  }

  SketchChoice place_call(size_t item, size_t index, nlohmann::ordered_json& metric) {
    const std::string name(definition_.items[item].name);
    const Call& call = *definition_.items[item].calls[index];
    const Function& function = *call.function;
    const auto note_table = [&](const PlannedTable& table) { metric["table"] = full_name(table.path); };
    const List<Component> components = components_of(call);
    for (const Component& component : components) {
      store(tables_[0],
            {components.size() == 1 ? name : format("{}_{}", name, component.name), item, index, &component});
    }
    if (!components.empty()) {
      note_table(tables_[0]);
      return {.strategy = Strategy::PreAggregated, .reason = "its components merge exactly"};
    }
    if (function.estimates == Estimate::DistinctCount || (function.estimates == Estimate::Quantile && !call.distinct)) {
      const double quantile = call.args.size() > 1 ? query_.literals.pin(call.args[1]->id, "").to_double() : 0.5;
      SketchChoice choice = choose_sketch(sketches_, source_.engines, function.estimates, call.args[0]->type, quantile,
                                          wanted_for(name, function.estimates));
      if (choice.sketch == nullptr) return choice;
      PlannedTable& table = table_named(choice.strategy == Strategy::IngestTime ? "_ingested" : "");
      table.ships_rows = choice.strategy == Strategy::IngestTime;
      store(table, {name + "_sketch", item, index, nullptr, choice});
      note_table(table);
      const Family& family = family_of(*choice.sketch);
      metric.update({{"sketch", family.name},
                     {"format", (*choice.sketch)["format"]},
                     {"size", choice.size},
                     {"expectedError", family.error(static_cast<double>(choice.size), quantile)},
                     {"errorKind", family.error_kind}});
      return choice;
    }
    if ((call.distinct || function.ignores_duplicates) && !call.args.empty() && call.filter == nullptr &&
        call.order.empty()) {
      const PlannedColumn argument{name, item, index};
      PlannedTable& table = table_with_argument(argument);
      store(table, argument);
      note_table(table);
      return {.strategy = Strategy::PreAggregated,
              .reason = "it keeps its argument in the grain, in a table of its own"};
    }
    return {.reason =
                format("this {} cannot be put together from parts; APPROX_PERCENTILE and APPROX_COUNT_DISTINCT can",
                       function.name)};
  }

  nlohmann::ordered_json place_metric(size_t item) {
    const auto cost = [](const SketchChoice& choice) { return std::pair(rank_of(choice.strategy), choice.size); };
    nlohmann::ordered_json metric{
        {"name", definition_.items[item].name}, {"strategy", nullptr}, {"sketch", nullptr}, {"reason", nullptr}};
    SketchChoice worst;
    for (size_t index = 0; index < definition_.items[item].calls.size(); ++index) {
      const SketchChoice choice = place_call(item, index, metric);
      for (const std::string& warning : choice.warnings) metric["warnings"].push_back(warning);
      if (index == 0 || cost(choice) > cost(worst)) worst = choice;
    }
    metric["strategy"] = name_of(worst.strategy);
    metric["reason"] = worst.reason;
    if (definition_.reads_clock)
      metric["warnings"].push_back("the cube's definition reads the clock, so tufa will answer no query from it");
    return metric;
  }

  const CubeSource& source_;
  const CubeRequest& request_;
  const SketchTable& sketches_;
  std::vector<Name> path_;
  Query query_{Options()};
  CubeDefinition definition_;
  std::vector<PlannedTable> tables_;
};

}  // namespace

std::string design_cube(std::string_view sql, const Catalog& catalog, const CubeRequest& request,
                        const SketchTable& sketches) {
  if (request.readers.empty()) fail(Code::BadSetting, {}, "a cube needs a reader");
  if (request.writer == Target::Pinot) refuse({}, "Pinot as the writer of a cube", "its SQL creates no tables");
  Scanner scanner(sql);
  const Scanned statement = scanner.next_statement();
  if (!scanner.at_end()) fail(Code::Syntax, {}, "expected one statement");
  std::vector<Name> path;
  const size_t first = read_cube_name(statement, path);
  const CubeEngines engines{request.writer, request.readers};
  return CubeDesigner({catalog, statement, first, engines}, path, request, sketches).design();
}

}  // namespace tufa::core
