#include <algorithm>

#include "cubes/definition.h"
#include "cubes/sketch_table.h"
#include "types/parameters.h"
#include "views/components.h"

// A cube of the catalog as a StoredView.
namespace tufa::core {
namespace {

Function sketch_function(std::string_view verb, const StoredSketch& sketch, const Family& family,
                         List<EnginePattern> sql) {
  return {.name = keep(format("{}_{}", upper(sketch.format), verb)),
          .nulls = Nulls::Any,
          .kind = Function::Kind::Aggregate,
          .intermediate = {sketch.format,
                           [](Type, Type) { return Type(TypeId::Varbinary); },
                           Growth::Sketch,
                           family.memory,
                           {sketch.size}},
          .engine_sql = sql};
}

const Function* reader_of(const StoredSketch& sketch, const Family& family) {
  using builtins::takes, builtins::bytes, builtins::fraction;
  const bool counts = family.estimates == Estimate::DistinctCount;
  for (const EnginePattern& each : sketch.read) {
    if (counts && !has_only_codes(each.pattern, "1")) fail(Code::BadCatalog, {}, "a distinct count has no quantile");
  }
  if (family.memory == &sketches::hll) check_size(sketches::hll, sketch.size, {});
  auto* reader = make<Function>(sketch_function(counts ? "ESTIMATE" : "QUANTILE", sketch, family, sketch.read));
  reader->signatures = counts ? takes<bytes> : takes<bytes, fraction>;
  reader->nulls = counts ? Nulls::Never : Nulls::Any;
  reader->measures = reader->estimates = family.estimates;
  return reader;
}

// Where the fragment does not say how its sketches are written, the table of sketches does.
List<EnginePattern> write_patterns(const StoredSketch& sketch) {
  if (!sketch.write.empty()) return sketch.write;
  static const SketchTable built_in({});
  Vec<EnginePattern> patterns;
  for (const nlohmann::json& known : built_in.sketches()) {
    for (const EnginePattern& reader : known["format"] == sketch.format ? sketch.read : List<EnginePattern>()) {
      if (const nlohmann::json* write = capability_of(known, reader.engine, "write"))
        patterns.push_back({reader.engine, keep(with_size(*write, sketch.size))});
    }
  }
  return patterns.list();
}

class CubeTableBinder {
 public:
  CubeTableBinder(const StoredCube& cube, const CubeDefinition& definition, const SelectProjectJoin& facts,
                  Query& query)
      : cube_(cube), definition_(definition), facts_(facts), query_(query) {}

  StoredTable bind(const StoredCubeTable& stored) {
    // The columns point into it.
    calls_.reserve(stored.columns.size());
    Vec<StoredColumn> columns;
    Vec<TableColumn> declared;
    for (const StoredCubeColumn& column : stored.columns) {
      columns.push_back(bind(column));
      declared.push_back({Name(column.name), columns.back().value->type});
    }
    return {make<Table>(Table{.path = stored.path, .columns = declared.list(), .rows = cube_.rows, .is_of_cube = true}),
            columns.list(), keys_.list(), calls_.list()};
  }

 private:
  StoredColumn dimension(std::string_view name, const Expr* value) {
    keys_.push_back({query_.add_column({name, value->type}), facts_.normalize(value)});
    return {query_.reference(keys_.back().id), keys_.back().value};
  }

  StoredColumn measure(std::string_view name, Call call, Type type, const StoredSketches* sketches) {
    call.output = query_.add_column({name, type});
    calls_.push_back(facts_.normalize(call));
    return {query_.reference(call.output), nullptr, &calls_.back(), sketches};
  }

  StoredColumn bind(const StoredCubeColumn& stored) {
    const auto require = [&](bool holds) {
      if (!holds)
        fail(Code::BadCatalog, {}, format("its column {} does not match its definition", excerpt(stored.name)));
    };
    const auto item = std::ranges::find(definition_.items, stored.item, &CubeDefinition::Item::name);
    require(item != definition_.items.end() && (item->calls.empty() || stored.call < item->calls.size()));
    if (item->calls.empty()) return dimension(stored.name, query_.reference(item->id));
    const Call& call = *item->calls[stored.call];
    if (const StoredSketch* sketch = stored.sketch) {
      const Family* family = find_family(sketch->family);
      require(family != nullptr && family->estimates == call.function->estimates && sketch->size > 0);
      auto* sketches = make<StoredSketches>(
          StoredSketches{reader_of(*sketch, *family),
                         nullptr,
                         {},
                         keep(format("{} with {}", family->name, describe_error(*family, sketch->size, 0.5)))});
      if (cube_.complete_until != nullptr) {
        sketches->writer = make<Function>(sketch_function("BUILD", *sketch, *family, write_patterns(*sketch)));
        require(!sketch->item.empty());
        sketches->item = parse_type(sketch->item);
      }
      return measure(stored.name, call, TypeId::Varbinary, sketches);
    }
    require(!stored.component.empty() || !call.args.empty());
    if (stored.component.empty()) return dimension(stored.name, call.args[0]);
    const List<Component> components = components_of(call);
    const auto component = std::ranges::find(components, stored.component, &Component::name);
    require(component != components.end());
    const auto [part, type] = component_call(call, *component, query_.column(call.output).type);
    return measure(stored.name, part, type, nullptr);
  }

  const StoredCube& cube_;
  const CubeDefinition& definition_;
  const SelectProjectJoin& facts_;
  Query& query_;
  Vec<Computed> keys_;
  Vec<Call> calls_;
};

}  // namespace

const StoredView* bind_cube(const StoredCube& stored, const Catalog& catalog, const Options& options) {
  Query& query = *make<Query>(options);
  const CubeDefinition definition =
      bind_cube_definition(Scanner(stored.definition).next_statement(), 0, catalog, query);
  const SelectProjectJoin facts(*definition.aggregate->input(), query, SelectProjectJoin::Opens::All);
  auto* view = make<StoredView>(StoredView{.name = stored.name,
                                           .is_cube = true,
                                           .definition = &query,
                                           .reads = concat(query.tables.list(), query.views.list()),
                                           .is_grouped = true});
  set_facts(*view, facts);
  Vec<StoredTable> tables;
  for (const StoredCubeTable& table : stored.tables)
    tables.push_back(CubeTableBinder(stored, definition, facts, query).bind(table));
  view->tables = tables.list();
  if (tables.empty()) view->why_unmatchable = "it has no table";
  if (definition.reads_clock)
    view->why_unmatchable = "its definition reads the clock, which has moved on since it was built";
  if (const Completeness* completeness = stored.complete_until) {
    set_completeness(*view, *completeness, [&](size_t table) -> std::optional<uint32_t> {
      const List<StoredCubeColumn> columns = stored.tables[table].columns;
      const auto found = std::ranges::find_if(
          columns, [&](const StoredCubeColumn& each) { return completeness->column.is(each.name); });
      return found != columns.end() ? std::optional(static_cast<uint32_t>(found - columns.begin())) : std::nullopt;
    });
  }
  query.root = definition.aggregate;
  view->rows = stored.rows ? *stored.rows : estimate_stored_rows(*view);
  return view;
}

}  // namespace tufa::core
