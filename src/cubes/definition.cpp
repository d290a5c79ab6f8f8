#include "cubes/definition.h"

#include <algorithm>

#include "binder/bind.h"
#include "cubes/answer.h"
#include "cubes/families.h"
#include "cubes/select_project_join.h"
#include "parser/parser.h"
#include "plan/traverse.h"
#include "types/parameters.h"

namespace tufa::core {
namespace {

void add_calls_in(const Expr& expr, const Aggregate& aggregate, List<Computed> above, Vec<const Call*>& calls) {
  Workspace::check_stack();
  for (const Expr* arg : expr.args) add_calls_in(*arg, aggregate, above, calls);
  if (!expr.is_column()) return;
  if (const auto computed = std::ranges::find(above, expr.id, &Computed::id); computed != above.end())
    add_calls_in(*computed->value, aggregate, above, calls);
  if (const auto call = std::ranges::find(aggregate.calls, expr.id, &Call::output); call != aggregate.calls.end())
    calls.push_back(&*call);
}

bool reads_clock(const Expr& expr) {
  Workspace::check_stack();
  return (expr.op == Op::Call && expr.function->reads_clock) ||
         std::ranges::any_of(expr.args, [](const Expr* arg) { return reads_clock(*arg); });
}

bool reads_clock(const Node& plan) {
  bool reads = false;
  for_each_node(plan, plan.kinds, [&](const Node& node) {
    for_each_expr(node, [&](const Expr& expr) { reads = reads || reads_clock(expr); });
    if (const auto* reader = node.as<SharedScan>()) reads = reads || reads_clock(*reader->shared->root);
  });
  return reads;
}

const Function* reader_of(const StoredSketch& sketch, const Family& family) {
  using builtins::takes, builtins::bytes, builtins::fraction;
  const bool counts = family.estimates == Estimate::DistinctCount;
  for (const EnginePattern& each : sketch.read) {
    if (counts && !has_only_codes(each.pattern, "1")) fail(Code::BadCatalog, {}, "a distinct count has no quantile");
  }
  if (family.memory == &sketches::hll) check_size(sketches::hll, sketch.size, {});
  return make<Function>(Function{.name = keep(format("{}_{}", upper(sketch.format), counts ? "ESTIMATE" : "QUANTILE")),
                                 .signatures = counts ? takes<bytes> : takes<bytes, fraction>,
                                 .nulls = counts ? Nulls::Never : Nulls::Any,
                                 .kind = Function::Kind::Aggregate,
                                 .intermediate = {sketch.format,
                                                  [](Type, Type) { return Type(TypeId::Varbinary); },
                                                  Growth::Sketch,
                                                  family.memory,
                                                  {sketch.size}},
                                 .measures = family.estimates,
                                 .estimates = family.estimates,
                                 .engine_sql = sketch.read});
}

std::pair<CubeColumn, Type> bind_cube_column(const StoredCubeColumn& stored, const CubeDefinition& definition,
                                             Query& query) {
  const auto require = [&](bool holds) {
    if (!holds) fail(Code::BadCatalog, {}, format("its column {} does not match its definition", excerpt(stored.name)));
  };
  const auto item = std::ranges::find(definition.items, stored.item, &CubeDefinition::Item::name);
  require(item != definition.items.end() && (item->calls.empty() || stored.call < item->calls.size()));
  if (item->calls.empty()) return {{query.reference(item->id)}, query.column(item->id).type};
  const Call& call = *item->calls[stored.call];
  if (stored.sketch != nullptr) {
    const Family* family = find_family(stored.sketch->family);
    require(family != nullptr && family->estimates == call.function->estimates && stored.sketch->size > 0);
    const std::string accuracy = format("{} with {}", family->name, describe_error(*family, stored.sketch->size, 0.5));
    return {{nullptr, call, reader_of(*stored.sketch, *family), keep(accuracy)}, TypeId::Varbinary};
  }
  require(!stored.component.empty() || !call.args.empty());
  if (stored.component.empty()) return {{call.args[0]}, call.args[0]->type};
  const List<Component> components = components_of(call);
  const auto component = std::ranges::find(components, stored.component, &Component::name);
  require(component != components.end());
  const auto [part, type] = component_call(call, *component, query.column(call.output).type);
  return {{nullptr, part}, type};
}

// A query in PostgreSQL's SQL gives these columns other types than a cube's definition does.
bool differs_in_postgres(const Table* table) {
  return std::ranges::any_of(table->columns,
                             [](const TableColumn& column) { return column.is_padded || column.is_unsized_numeric; });
}

// A statement that fills a cube must read the facts, and not what the cube had before.
bool is_written(const StoredCube& cube, const Query& query) {
  return query.write != nullptr && std::ranges::any_of(cube.tables, [&](const StoredCubeTable& table) {
           return table.path.back() == query.write->table->path.back();
         });
}

const BoundCube* bind_cube(const StoredCube& stored, const Catalog& catalog, Query& query) {
  const CubeDefinition definition =
      bind_cube_definition(Scanner(stored.definition).next_statement(), 0, catalog, query);
  Vec<CubeTable> tables;
  for (const StoredCubeTable& each : stored.tables) {
    Vec<CubeColumn> columns;
    Vec<TableColumn> declared;
    for (const StoredCubeColumn& column : each.columns) {
      const auto [bound, type] = bind_cube_column(column, definition, query);
      columns.push_back(bound);
      declared.push_back({Name(column.name), type});
    }
    tables.push_back({make<Table>(Table{.path = each.path, .columns = declared.list()}), columns.list()});
  }
  return make<BoundCube>(BoundCube{stored.name, definition.aggregate->input(), tables.list(), definition.reads_clock});
}

}  // namespace

CubeDefinition bind_cube_definition(const Scanned& statement, size_t first, const Catalog& catalog, Query& query) {
  const auto first_slot = static_cast<Slot>(query.literals.values().size());
  for (const Value& literal : statement.literals) query.literals.constant(literal);
  const Parsed parsed = parse_query(statement, first, first_slot, query.options.nesting);
  const Span span = parsed.query->span;
  if (parsed.parameters > 0) refuse(span, "a parameter in a cube");
  query.catalog = &catalog;
  // What is stored has one meaning, whatever the settings of the query that reads it.
  query.options.take_meaning_of({});
  const Bound bound = bind_statement(parsed, catalog, query);
  Vec<Computed> above;
  const Node* top = bound.plan;
  for (; top->kind == Kind::Project; top = top->input()) above.append(top->to<Project>().computed);
  const auto* aggregate = top->as<Aggregate>();
  if (aggregate == nullptr || !aggregate->sets.empty())
    refuse(span, "this form of cube",
           "write SELECT dimensions, metrics FROM ... GROUP BY dimensions, without HAVING, grouping sets, windows or "
           "LIMIT");
  if (!SelectProjectJoin::of(*aggregate->input(), query) || query.tables.empty())
    refuse(span, "a cube over more than tables, filters and inner or left joins");
  // A cube's tables and sketches tell text apart by its bytes.
  const auto is_by_bytes = [&](ColumnId key) { return is_hashable(query.column(key).type); };
  const auto takes_bytes = [](const Call& call) { return std::ranges::all_of(call.args, is_hashable, &Expr::type); };
  if (!std::ranges::all_of(aggregate->keys, is_by_bytes) || !std::ranges::all_of(aggregate->calls, takes_bytes))
    refuse(span, "text with a collation as a dimension or a metric of a cube");
  Vec<CubeDefinition::Item> items;
  ColumnSet unselected(aggregate->keys);
  for (const OutputColumn& column : bound.columns) {
    Vec<const Call*> calls;
    add_calls_in(*query.reference(column.id), *aggregate, above.list(), calls);
    if (calls.empty() && std::ranges::find(aggregate->keys, column.id) == aggregate->keys.end())
      fail(Code::InvalidQuery, span, format("{} is neither a key of GROUP BY nor a metric", excerpt(column.name.text)));
    if (std::ranges::any_of(items, [&](const CubeDefinition::Item& item) { return column.name.is(item.name); }))
      fail(Code::DuplicateName, span, format("the cube has two columns named {}", excerpt(column.name.text)));
    unselected -= ColumnSet{column.id};
    items.push_back({column.name.text, column.id, calls.list()});
  }
  if (!unselected.empty()) fail(Code::InvalidQuery, span, "a cube must select each key of its GROUP BY");
  return {aggregate, items.list(), reads_clock(*aggregate)};
}

void bind_cubes(const Catalog& catalog, Query& query) {
  if (query.options.dialect == InputDialect::Postgres && std::ranges::any_of(query.tables, differs_in_postgres)) return;
  // A cube holds the totals of all rows and of stored values.
  if (query.has_barriers) return query.cube_notes.push_back("none is used, since a policy applies to the query");
  Vec<const BoundCube*> cubes;
  // Its definition means the same for every user.
  Requester* const requester = std::exchange(query.requester, nullptr);
  const size_t own_tables = query.tables.size();
  const Options options = query.options;
  for (const StoredCube& stored : catalog.cubes) {
    if (std::ranges::none_of(query.tables, [&](const Table* table) { return table->path.back() == stored.facts; }))
      continue;
    if (is_written(stored, query)) continue;
    try {
      cubes.push_back(bind_cube(stored, catalog, query));
    } catch (const Failure& failure) {
      if (failure.code == Code::LimitExceeded) throw Failure{failure.code, {}, failure.message, failure.hint};
      query.warn(format("the cube {} is left out: {}", excerpt(stored.name), failure.message));
    }
    query.tables.truncate(own_tables);
    query.options = options;
  }
  query.requester = requester;
  std::ranges::stable_sort(cubes, {}, [](const BoundCube* cube) {
    return cube->tables.empty() ? 0 : std::ranges::count_if(cube->tables[0].columns, [](const CubeColumn& each) {
      return each.dimension != nullptr;
    });
  });
  if (!cubes.empty()) query.cubes = make<BoundCubes>(cubes.list());
}

}  // namespace tufa::core
