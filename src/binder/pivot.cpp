#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/build.h"

// PIVOT is an aggregate with a FILTER for each listed value, grouped by the columns that it does not name.
namespace tufa::core {
namespace {

constexpr size_t most_pivoted_columns = 10'000;
constexpr std::string_view names_a_column = "its value, which names a column";

// The rows that go into one column, for each of the aggregates.
struct Heading {
  std::string_view name;
  Exprs conjuncts;
};

std::string_view joined_names(std::string_view first, std::string_view second) {
  return keep(format("{}_{}", first, second));
}

std::string_view name_of_constant(const Expr& value, Span span, Query& query) {
  if (value.op == Op::Literal) return keep(to_string(query.literals.pin(value.id, names_a_column), value.type));
  if (!value.is_constant()) refuse(span, "a value of PIVOT that is neither a literal nor has an alias");
  return value.op == Op::Null ? "NULL" : value.op == Op::True ? "true" : "false";
}

// As with IS NOT DISTINCT FROM, a listed NULL matches.
const Expr* matches(const Expr* column, const Expr* value, Span span, Block& block) {
  if (value->op == Op::Null) return make_test(Op::IsNull, {column});
  return comparison(value->is_constant() ? Op::Equal : Op::Same, column, value, span, block);
}

Heading bind_heading(const ast::PivotItem& item, Exprs columns, Block& block) {
  const ast::Expr& syntax = *item.value;
  const bool is_row = columns.size() > 1 && syntax.kind == ast::Expr::Kind::Operator && syntax.op == Op::Row;
  const ast::Exprs parts = is_row ? syntax.args : ast::Exprs(&item.value, 1);
  if (parts.size() != columns.size())
    fail(Code::InvalidQuery, syntax.span, format("FOR has {} columns, so this needs as many values", columns.size()));
  Heading heading{item.alias.name.text};
  if (item.label != nullptr) heading.name = name_of_constant(*bind_expr(*item.label, block), syntax.span, block.query);
  Vec<const Expr*> conjuncts;
  for (const ast::Expr* part : parts) {
    const Expr* value = part->kind == ast::Expr::Kind::Name ? nullptr : bind_expr(*part, block);
    if (value == nullptr || !value->columns.empty() || value->is_volatile)
      refuse(part->span, "a value of PIVOT that is not a constant", "text takes single quotes");
    if (item.alias.empty() && item.label == nullptr) {
      const std::string_view name = name_of_constant(*value, part->span, block.query);
      heading.name = conjuncts.empty() ? name : joined_names(heading.name, name);
    }
    conjuncts.push_back(matches(columns[conjuncts.size()], value, part->span, block));
  }
  heading.conjuncts = conjuncts.list();
  return heading;
}

Vec<Heading> bind_listed_headings(const ast::Expr& list, Exprs columns, Block& block) {
  Query& query = block.query;
  if (columns.size() > 1)
    fail(Code::InvalidQuery, list.span, format("FOR has {} columns, so this needs as many values", columns.size()));
  Vec<Heading> headings;
  for (const Value& item : query.literals.pin(list.slot, "its values, which name columns").items) {
    const Expr* value = make_leaf(Op::Literal, natural_type(item), query.literals.constant(item));
    const bool is_typed = list.type != nullptr && list.type->words != "VARCHAR";
    if (is_typed) value = coerce(value, resolve_type(*list.type, query), query, list.span);
    headings.push_back(
        {name_of_constant(*value, list.span, query), keep({matches(columns[0], value, list.span, block)})});
  }
  return headings;
}

Vec<Heading> bind_column_headings(const ast::PivotColumn& syntax, Block& block) {
  Vec<const Expr*> columns;
  for (const ast::Identifier& name : syntax.names)
    columns.push_back(bind_name({.span = name.span, .path = {&name, 1}}, block));
  if (syntax.list != nullptr) return bind_listed_headings(*syntax.list, columns.list(), block);
  Vec<Heading> headings;
  for (const ast::PivotItem& item : syntax.items) headings.push_back(bind_heading(item, columns.list(), block));
  return headings;
}

// Several lists of values give a column for each combination.
Vec<Heading> bind_headings(const ast::Source& syntax, Block& block) {
  const InClause in_filter(block, Clause::AggregateArgument);
  Vec<Heading> headings;
  for (const ast::PivotColumn& column : syntax.pivot->columns) {
    Vec<Heading> next = bind_column_headings(column, block);
    if (std::max<size_t>(headings.size(), 1) * next.size() * syntax.pivot->values.size() > most_pivoted_columns)
      fail(Code::LimitExceeded, syntax.span, format("this PIVOT makes more than {} columns", most_pivoted_columns));
    Vec<Heading> combined;
    for (const Heading& first : headings) {
      for (const Heading& second : next)
        combined.push_back({joined_names(first.name, second.name), concat(first.conjuncts, second.conjuncts)});
    }
    headings = std::move(headings.empty() ? next : combined);
  }
  return headings;
}

// One of the expressions before FOR, in terms of the block's aggregates.
struct Measure {
  const Expr* value;
  std::string_view name;  // Empty where the heading alone names the column.
};

Measure bind_measure(const ast::PivotItem& item, bool is_alone, Block& block) {
  const Span span = item.value->span;
  const Expr* value = bind_expr(*item.value, block);
  ColumnSet results;
  for (const Call& call : block.aggregates) results.add(call.output);
  if (!value->columns.intersects(results) || !value->columns.subset_of(results | block.outer_references) ||
      !block.pending.empty()) {
    fail(Code::Grouping, span, "PIVOT takes an aggregate here, with no column, window or subquery outside it");
  }
  if (item.label != nullptr) return {value, name_of_constant(*bind_expr(*item.label, block), span, block.query)};
  if (is_alone || !item.alias.empty()) return {value, item.alias.name.text};
  const ColumnId first = (value->columns & results).first();
  return {value, block.query.column(first).name};
}

List<OutputColumn> bind_pivot_keys(const ast::Pivot& pivot, const ColumnSet& named, const Block& block) {
  Vec<OutputColumn> keys;
  for (const ast::Expr* key : pivot.group_by) {
    const std::optional<ColumnPlace> place =
        key->kind == ast::Expr::Kind::Name ? find_column(block.visible, key->path, key->span) : std::nullopt;
    if (!place) fail(Code::UnknownColumn, key->span, "in PIVOT, GROUP BY takes columns of its table");
    keys.push_back({place->name(), place->id()});
  }
  if (!keys.empty()) return keys.list();
  for (const ColumnPlace& place : all_columns(block.visible)) {
    if (!named.contains(place.id())) keys.push_back({place.name(), place.id()});
  }
  return keys.list();
}

// The measure over the heading's rows alone. It adds the calls that this takes.
const Expr* measure_under(const Heading& heading, const Expr* measure, Vec<Call>& calls, Block& block) {
  for (Call call : block.aggregates) {
    if (!measure->columns.contains(call.output)) continue;
    ColumnSet original;
    original.add(call.output);
    call.output = block.query.copy_column(call.output);
    call.filter =
        make_and(call.filter == nullptr ? heading.conjuncts : concat(heading.conjuncts, conjuncts_of(call.filter)));
    calls.push_back(call);
    measure = substitute(measure, original, [&](ColumnId) { return block.query.reference(call.output); });
  }
  return measure;
}

Bound bind_aggregates_by_value(const ast::Source& syntax, const Node* input, Block& block) {
  const ast::Pivot& pivot = *syntax.pivot;
  block.named_columns = make<ColumnSet>();
  Vec<Measure> measures;
  for (const ast::PivotItem& item : pivot.values)
    measures.push_back(bind_measure(item, pivot.values.size() == 1, block));
  const Vec<Heading> headings = bind_headings(syntax, block);
  Vec<OutputColumn> columns(bind_pivot_keys(pivot, *block.named_columns, block));
  ColumnSet keys;
  for (const OutputColumn& key : columns) keys.add(key.id);
  if (block.scope.binding.keeps_references())
    keys.for_each([&](ColumnId key) { note_named_column(key, block.scope.binding); });

  Vec<Call> calls;
  Vec<Computed> computed;
  for (const Heading& heading : headings) {
    for (const Measure& measure : measures) {
      const Expr* value = measure_under(heading, measure.value, calls, block);
      std::string_view name = measure.name.empty() ? heading.name : joined_names(heading.name, measure.name);
      if (name.empty()) name = unnamed_column(columns.size());
      if (!value->is_column()) computed.push_back({block.query.add_column({name, value->type}), value});
      columns.push_back({Name(name), value->is_column() ? value->id : computed.back().id});
    }
  }
  const Node* aggregate = make_aggregate(apply_steps(input, block.before_grouping), keys.list(), calls.list());
  return {make_project(aggregate, computed.list()), columns.list()};
}

}  // namespace

Source bind_pivot(const ast::Source& syntax, Relations lateral, Block& block) {
  const Source input = bind_source(*syntax.left, lateral, block);
  // Its expressions are read as those of a lateral subquery over the input would be.
  block.visible = lateral;
  Block& own = *make<Block>(block.inner_scope(), syntax.pivot->is_unpivot ? Clause::From : Clause::Select);
  own.visible = input.relations;
  Bound bound = syntax.pivot->is_unpivot ? bind_unpivot(syntax, input.plan, own)
                                         : bind_aggregates_by_value(syntax, input.plan, own);
  Relation* relation = as_relation(bound, syntax.alias, block.query);
  return {bound.plan, keep({relation})};
}

}  // namespace tufa::core
