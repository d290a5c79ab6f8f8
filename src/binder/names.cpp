#include <algorithm>

#include "binder/bind.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

std::string dotted(List<ast::Identifier> path) {
  return excerpt(join(path, ".", [](const ast::Identifier& part) { return part.name.text; }));
}

[[noreturn]] void fail_unknown_qualifier(List<ast::Identifier> qualifier, const Block& start) {
  NearestName nearest(qualifier.back().name.text);
  for (const Block* block = &start; block != nullptr; block = block->scope.outer) {
    for (const Relation* relation : block->visible) nearest.consider(relation->name.text);
  }
  fail(Code::UnknownTable, qualifier[0].span.through(qualifier.back().span),
       format("no table {} is in reach here", dotted(qualifier)), nearest.hint());
}

[[noreturn]] void fail_unknown_column(const ast::Expr& name, const Block& start) {
  const List<ast::Identifier> qualifier = name.path.first(name.path.size() - 1);
  NearestName nearest(name.path.back().name.text);
  for (const Block* block = &start; block != nullptr; block = block->scope.outer) {
    for (const Relation* relation : block->visible) {
      if (!qualifier.empty() && !relation->answers_to(qualifier)) continue;
      for (size_t i = 0; i < relation->size(); ++i) nearest.consider(relation->column_name(i).text);
    }
  }
  const auto is_it = [&](const SelectItem& item) { return item.is_aliased && item.name == name.path[0].name; };
  fail(Code::UnknownColumn, name.span, format("unknown column {}", dotted(name.path)),
       qualifier.empty() && std::ranges::any_of(start.items, is_it)
           ? "an alias of the select list works only in GROUP BY, HAVING, QUALIFY and ORDER BY"
           : nearest.hint());
}

SelectItem* find_alias(const ast::Expr& name, Block& block) {
  SelectItem* found = nullptr;
  for (SelectItem& item : block.items) {
    if (!(item.name == name.path[0].name) || item.is_being_bound) continue;
    if (found != nullptr && (!found->id || found->id != item.id)) {
      fail(Code::AmbiguousName, name.span, format("the select list has two columns named {}", dotted(name.path)),
           "give them different names, or use a position");
    }
    found = &item;
  }
  return found;
}

// Aliases count only where no column of the block has the name.
const Expr* bind_alias(const ast::Expr& name, Block& block) {
  if (name.path.size() > 1 || !block.sees_aliases) return nullptr;
  SelectItem* item = find_alias(name, block);
  if (item == nullptr) return nullptr;
  const bool is_key_in_reach = item->is_key && block.clause != Clause::AggregateArgument;
  if (item->id && (follows_select_list(block.clause) || is_key_in_reach || item->syntax == nullptr))
    return block.query.reference(*item->id);
  // This clause is evaluated before the select list, so it needs a copy of the expression.
  item->is_being_bound = true;
  const Expr* value = bind_expr(*item->syntax, block);
  item->is_being_bound = false;
  if (value->is_volatile) refuse(name.span, "the alias of a volatile expression here", "compute it in a subquery");
  return value;
}

// HAVING cannot read such a column, so in SUM(x) AS x ... HAVING x > 1 the name can only mean the alias.
bool is_lost_to_grouping(ColumnId column, const Block& block) {
  const auto reads_it = [&](const Computed& key) { return key.value->columns.contains(column); };
  return block.clause == Clause::Having && !block.key_set.contains(column) &&
         std::ranges::none_of(block.computed_keys, reads_it);
}

void expand_star(const ast::Expr& star, Block& block) {
  Vec<ColumnPlace> places;
  if (star.path.empty()) {
    if (block.visible.empty()) fail(Code::InvalidQuery, star.span, "SELECT * needs a FROM clause");
    places.append(all_columns(block.visible));
  }
  for (Block* owner = &block; places.empty(); owner = owner->scope.outer) {
    if (owner == nullptr) fail_unknown_qualifier(star.path, block);
    for (Relation* relation : owner->visible) {
      for (uint32_t i = 0; i < relation->size() && relation->answers_to(star.path); ++i) {
        places.push_back({relation, i});
        note_reference(places.back().id(), star.span, block, *owner);
      }
    }
  }
  for (const ColumnPlace& place : places)
    block.items.push_back({.name = place.name(), .span = star.span, .id = place.id()});
}

// A column keeps the spelling of its definition, so that the result does not depend on how the query types it.
Name name_of_item(const ast::Expr& value, size_t position, const Block& start) {
  if (value.kind == ast::Expr::Kind::Name) {
    for (const Block* block = &start; block != nullptr; block = block->scope.outer) {
      if (const std::optional<ColumnPlace> place = find_column(block->visible, value.path, value.span))
        return place->name();
    }
  }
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

}  // namespace

void note_reference(ColumnId column, Span span, Block& reader, Block& owner) {
  for (Block* block = &reader; block != &owner; block = block->scope.outer) block->outer_references.add(column);
  if (owner.clause == Clause::From) ++owner.lateral_references;
  if (owner.is_above_grouping()) owner.mentions.push_back({column, span});
}

const Expr* bind_name(const ast::Expr& name, Block& block) {
  for (size_t i = block.variables.size(); i-- > 0;) {
    if (!(block.variables[i].name == name.path[0].name)) continue;
    const Expr* value = block.variables[i].value;
    for (const ast::Identifier& field : name.path.subspan(1)) value = bind_field(value, field, block);
    return value;
  }
  bool known_qualifier = false;
  for (Block* owner = &block; owner != nullptr; owner = owner->scope.outer) {
    if (const std::optional<ColumnPlace> place = find_column(owner->visible, name.path, name.span, &known_qualifier)) {
      const ColumnId id = place->id();
      if (const Expr* value = owner == &block && is_lost_to_grouping(id, block) ? bind_alias(name, block) : nullptr)
        return value;
      note_reference(id, name.span, block, *owner);
      return block.query.reference(id);
    }
    if (known_qualifier) fail_unknown_column(name, block);
    if (const Expr* value = owner == &block ? bind_alias(name, block) : nullptr) return value;
  }
  if (name.path.size() > 1) fail_unknown_qualifier(name.path.first(name.path.size() - 1), block);
  if (const Expr* clock = bind_clock(name.path[0], block)) return clock;
  fail_unknown_column(name, block);
}

void expand_select_list(Block& block) {
  block.items.reserve(block.select->items.size());
  for (const ast::SelectItem& item : block.select->items) {
    if (item.value->kind == ast::Expr::Kind::Star) {
      if (!item.alias.empty()) fail(Code::Syntax, item.alias.span, "* cannot have an alias");
      expand_star(*item.value, block);
    } else {
      const Name name = item.alias.empty() ? name_of_item(*item.value, block.items.size(), block) : item.alias.name;
      block.items.push_back({item.value, name, item.value->span, !item.alias.empty()});
    }
  }
}

SelectItem* find_select_item(const ast::Expr& syntax, Block& block) {
  if (syntax.kind == ast::Expr::Kind::Name && syntax.path.size() == 1) return find_alias(syntax, block);
  const bool is_negated = syntax.kind == ast::Expr::Kind::Operator && syntax.op == Op::Negate;
  const ast::Expr& number = is_negated ? *syntax.args[0] : syntax;
  if (number.kind != ast::Expr::Kind::Literal || block.query.literals.is_text(number.slot)) return nullptr;
  const Value position = block.query.literals.pin(number.slot, "the select item at that position");
  if (position.kind != Value::Kind::Exact || position.has_point) return nullptr;
  if (is_negated || position.exact < 1 || position.exact > static_cast<Int128>(block.items.size())) {
    fail(Code::InvalidQuery, syntax.span, format("the select list has positions 1 to {}", block.items.size()));
  }
  return &block.items[static_cast<size_t>(position.exact) - 1];
}

}  // namespace tufa::core
