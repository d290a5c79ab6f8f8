#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/build.h"

// UNPIVOT unnests, in step, an array of the listed columns' names and an array of their values.
namespace tufa::core {
namespace {

// One entry of the list after IN, which becomes one row for each row of the input.
struct UnpivotedRow {
  const Expr* label;
  Exprs values;
};

// `used` gains the columns that it reads.
UnpivotedRow bind_unpivoted_row(const ast::PivotItem& item, size_t width, List<ColumnPlace> places, ColumnSet& used,
                                Block& block) {
  const ast::Expr& syntax = *item.value;
  const bool is_row = syntax.kind == ast::Expr::Kind::Operator && syntax.op == Op::Row;
  const ast::Exprs parts = is_row ? syntax.args : ast::Exprs(&item.value, 1);
  if (parts.size() != width)
    fail(Code::InvalidQuery, syntax.span, format("this has {} columns, where UNPIVOT makes {}", parts.size(), width));
  Vec<const Expr*> values;
  Vec<std::string_view> names;
  for (const ast::Expr* part : parts) {
    block.named_columns = make<ColumnSet>();
    values.push_back(bind_expr(*part, block));
    const auto is_named = [&](const ColumnPlace& place) { return block.named_columns->contains(place.id()); };
    const List<ColumnPlace> named = filter_list(places, is_named);
    if (named.size() != 1) fail(Code::InvalidQuery, part->span, "UNPIVOT takes a column here, or an expression of one");
    used.add(named[0].id());
    names.push_back(named[0].name().text);
  }
  if (item.label != nullptr) return {bind_expr(*item.label, block), values.list()};
  return {block.query.text(item.alias.empty() ? keep(join(names, "_")) : item.alias.name.text), values.list()};
}

Computed unnest_of(Vec<const Expr*> items, const ast::Identifier& name, Block& block) {
  const Type type = unify(items, "the columns of this UNPIVOT", block.query, name.span);
  return {block.query.add_column({name.name.text, type}),
          block.evaluated_once(make_expr(Op::Array, type.array(), items.list()))};
}

}  // namespace

Bound bind_unpivot(const ast::Source& syntax, const Node* input, Block& block) {
  const ast::Pivot& pivot = *syntax.pivot;
  const ast::PivotColumn& listed = pivot.columns[0];
  if (pivot.columns.size() > 1 || listed.names.size() > 1) refuse(syntax.span, "UNPIVOT with several names after FOR");
  if (!pivot.group_by.empty()) fail(Code::Syntax, pivot.group_by[0]->span, "UNPIVOT takes no GROUP BY");
  if (listed.list != nullptr) fail(Code::InvalidQuery, listed.list->span, "UNPIVOT takes columns here, not literals");
  const List<ColumnPlace> places = all_columns(block.visible);
  ColumnSet used;
  Vec<UnpivotedRow> rows;
  for (const ast::PivotItem& item : listed.items)
    rows.push_back(bind_unpivoted_row(item, pivot.value_names.size(), places, used, block));

  Vec<OutputColumn> columns;
  for (const ColumnPlace& place : places) {
    if (!used.contains(place.id())) columns.push_back({place.name(), place.id()});
  }
  Vec<Computed> items;
  Vec<const Expr*> not_null;
  for (const ast::Identifier& name : concat(listed.names, pivot.value_names)) {
    const bool is_label = items.empty();
    Vec<const Expr*> values;
    for (const UnpivotedRow& row : rows) values.push_back(is_label ? row.label : row.values[items.size() - 1]);
    items.push_back(unnest_of(std::move(values), name, block));
    columns.push_back({name.name, items.back().id});
    if (!is_label && !pivot.keeps_nulls)
      not_null.push_back(make_test(Op::IsNotNull, {block.query.reference(items.back().id)}));
  }
  auto* unnest = make_node<Unnest>(apply_steps(input, block.pending));
  unnest->items = items.list();
  return {make_filter(unnest, not_null.list()), columns.list()};
}

}  // namespace tufa::core
