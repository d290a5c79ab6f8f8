#include "cubes/definition.h"

#include <algorithm>

#include "binder/bind.h"
#include "parser/parser.h"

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
  const SelectProjectJoin facts(*aggregate->input(), query, SelectProjectJoin::Opens::All);
  if (!std::ranges::all_of(facts.sources(),
                           [](const SelectProjectJoin::Source& each) { return each.scan() != nullptr; }))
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

}  // namespace tufa::core
