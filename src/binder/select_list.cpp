#include <algorithm>

#include "binder/bind.h"
#include "types/registry.h"

// The items of a select list: their names, and their values.
namespace tufa::core {
namespace {

// A column keeps the spelling of its definition, so that the result does not depend on how the query types it.
Name name_of_item(const ast::Expr& value, size_t position, Block& start) {
  if (value.kind == ast::Expr::Kind::Name) {
    for (const Block* block = &start; block != nullptr; block = block->scope.outer) {
      if (const std::optional<ColumnPlace> place = find_column(block->visible, value.path, value.span))
        return place->name();
    }
    if (value.path.size() > 1) return value.path.back().name;
    if (const SelectItem* item = find_earlier_alias(value.path[0], start.items.size(), start)) return item->name;
  }
  if (value.kind == ast::Expr::Kind::Field) return value.path[0].name;
  if (value.kind == ast::Expr::Kind::Call && value.args.size() == 1) {
    const List<const Function*> found = find_functions(value.call->name.name.text);
    const Function& approximate = builtin("APPROX_COUNT_DISTINCT");
    if (value.call->approximate || (!found.empty() && found[0] == &approximate)) {
      const ast::Expr& argument = *value.args[0];
      return Name(keep(format("approx_count_distinct_p{}({})", approximate.intermediate.tuning.size,
                              name_of_item(argument, position, start).text)));
    }
  }
  return Name(unnamed_column(position));
}

void list_star(const ast::SelectItem& item, Block& block) {
  const ast::Expr& star = *item.value;
  if (!item.alias.empty()) fail(Code::Syntax, item.alias.span, "* cannot have an alias");
  if (star.args.empty()) return expand_star(item, block);
  if (star.args[0]->kind == ast::Expr::Kind::Name) {
    const ast::Expr named{.kind = ast::Expr::Kind::Star, .span = star.span, .path = star.args[0]->path};
    return expand_star({&named, {}, item.changes}, block);
  }
  if (item.changes != nullptr)
    refuse(star.span, "EXCLUDE, REPLACE or RENAME on the fields of an expression", "give it a name in a subquery");
  block.items.push_back({&star, Name(unnamed_column(block.items.size())), star.span});
}

bool is_unnest(const ast::Expr& syntax, const Block& block) {
  return syntax.kind == ast::Expr::Kind::Call && syntax.call->name.name.is("UNNEST") && syntax.call->schema.empty() &&
         block.query.catalog->functions_named("UNNEST").empty();
}

// (row).* and UNNEST(row) are an item for each field. Only binding the row tells how many those are.
void replace_by_fields(size_t position, const Expr* row, Block& block) {
  const ast::Expr* syntax = block.items[position].syntax;
  const Span span = syntax->span;
  if (!row->type.is(TypeId::Row))
    fail(Code::TypeMismatch, span, format(".* takes a table or a row, not {}", to_string(row->type)));
  if (block.items[position].is_aliased) fail(Code::Syntax, span, "UNNEST of a row cannot have an alias");
  const Vec<SelectItem> later(block.items.list().subspan(position + 1));
  if (!block.select->group_by_all && std::ranges::any_of(later, &SelectItem::is_key))
    refuse(span, "the fields of an expression before an item that GROUP BY names", "select them last");
  row = block.evaluated_once(row);
  block.items.truncate(position);
  for (const Field& field : row->type.fields()) {
    const Expr* value = make_field(row, block.items.size() - position, block.query);
    block.items.push_back({.syntax = syntax, .name = Name(field.name), .span = span, .value = value});
  }
  for (size_t i = 0; i < later.size(); ++i) {
    const bool is_unnamed = !later[i].is_aliased && later[i].name.text == unnamed_column(position + 1 + i);
    block.items.push_back(later[i]);
    if (is_unnamed) block.items.back().name = Name(unnamed_column(block.items.size() - 1));
  }
}

// Sets the value of the item at `position`, which may become several.
void bind_item_value(size_t position, Block& block) {
  SelectItem& item = block.items[position];
  if (item.id) {
    // A * or GROUP BY has already bound it.
    item.value = block.query.reference(*item.id);
    block.mentions.push_back({*item.id, item.span});
  } else if (item.syntax->kind == ast::Expr::Kind::Star) {
    replace_by_fields(position, bind_expr(*item.syntax->args[0], block), block);
  } else if (is_unnest(*item.syntax, block)) {
    const Expr* argument = bind_unnest_argument(*item.syntax, block);
    if (argument->type.is(TypeId::Row)) return replace_by_fields(position, argument, block);
    item.value = add_unnest(argument, item.span, block);
  } else {
    item.value = bind_expr(*item.syntax, block);
    if (block.select == block.scope.binding.inserted_select)
      item.value = typed_for_insert(item.value, position, item.span, block);
  }
}

}  // namespace

void expand_select_list(Block& block) {
  block.items.reserve(block.select->items.size());
  for (const ast::SelectItem& item : block.select->items) {
    if (item.value->kind == ast::Expr::Kind::Star) {
      list_star(item, block);
    } else {
      const Name name = item.alias.empty() ? name_of_item(*item.value, block.items.size(), block) : item.alias.name;
      block.items.push_back({item.value, name, item.value->span, !item.alias.empty()});
    }
  }
  if (block.items.empty()) fail(Code::InvalidQuery, block.select->items[0].value->span, "EXCLUDE leaves no column");
}

void bind_select_list(Block& block) {
  block.clause = Clause::Select;
  block.sees_aliases = false;
  for (size_t i = 0; i < block.items.size(); ++i) {
    block.earlier_items = i;
    const auto first_new = static_cast<ColumnId>(block.query.column_count());
    if (block.items[i].value == nullptr) bind_item_value(i, block);
    SelectItem& item = block.items[i];
    const ColumnId id = item.id.emplace(block.as_column(item.value, item.name.text, item.span));
    const bool is_own = id >= first_new && block.query.column(id).source == nullptr;
    if (is_own && item.is_aliased) block.query.rename_column(id, item.name.text);
  }
  block.earlier_items = block.items.size();
  block.sees_aliases = true;
}

const Expr* bind_select_item(const SelectItem& item, Block& block) {
  const bool saw_aliases = std::exchange(block.sees_aliases, false);
  const size_t earlier_items = std::exchange(block.earlier_items, &item - block.items.begin());
  Vec<LambdaVariable> variables = std::exchange(block.variables, {});
  const Expr* value = bind_expr(*item.syntax, block);
  block.variables = std::move(variables);
  block.earlier_items = earlier_items;
  block.sees_aliases = saw_aliases;
  return value;
}

}  // namespace tufa::core
