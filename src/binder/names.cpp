#include <algorithm>

#include "binder/bind.h"

namespace tufa::core {
namespace {

std::string dotted(List<ast::Identifier> path) {
  return excerpt(join(path, ".", [](const ast::Identifier& part) { return part.name.text; }));
}

bool has_table(List<ast::Identifier> qualifier, const Block& start) {
  const auto is_it = [&](const Relation* relation) { return relation->answers_to(qualifier); };
  for (const Block* block = &start; block != nullptr; block = block->scope.outer) {
    if (std::ranges::any_of(block->visible, is_it)) return true;
  }
  return false;
}

[[noreturn]] void fail_unknown_column(List<ast::Identifier> path, Span span, const Block& start) {
  const List<ast::Identifier> qualifier = path.first(path.size() - 1);
  NearestName nearest(path.back().name.text);
  for (const Block* block = &start; block != nullptr; block = block->scope.outer) {
    for (const Relation* relation : block->visible) {
      if (!qualifier.empty() && !relation->answers_to(qualifier)) continue;
      for (size_t i = 0; i < relation->size(); ++i) nearest.consider(relation->column_name(i).text);
    }
  }
  if (qualifier.empty() && has_table(path, start)) {
    fail(Code::UnknownColumn, span, format("unknown column {}", dotted(path)),
         format("a table's name is no value. To name its columns, write AS {} (name, ...)", dotted(path)));
  }
  const auto is_it = [&](const SelectItem& item) { return item.is_aliased && item.name == path[0].name; };
  fail(Code::UnknownColumn, span, format("unknown column {}", dotted(path)),
       qualifier.empty() && std::ranges::any_of(start.items, is_it)
           ? "in the select list, an alias works only after the item that it names"
           : nearest.hint());
}

[[noreturn]] void fail_unknown_name(const ast::Expr& name, const Block& block) {
  if (name.path.size() == 1) fail_unknown_column(name.path, name.span, block);
  for (size_t length = name.path.size(); length > 1; --length) {
    if (has_table(name.path.first(length - 1), block)) fail_unknown_column(name.path.first(length), name.span, block);
  }
  fail_unknown_qualifier(name.path.first(name.path.size() - 1), block);
}

SelectItem* find_item(const ast::Identifier& name, std::span<SelectItem> items, bool only_aliases) {
  SelectItem* found = nullptr;
  for (SelectItem& item : items) {
    if (!(item.name == name.name) || (only_aliases && !item.is_aliased)) continue;
    if (found != nullptr && (!found->id || found->id != item.id)) {
      fail(Code::AmbiguousName, name.span, format("the select list has two columns named {}", excerpt(name.name.text)),
           "give them different names, or use a position");
    }
    found = &item;
  }
  return found;
}

// Whether the item's column exists where the clause being bound is evaluated.
bool is_in_reach(const SelectItem& item, const Block& block) {
  if (!item.id) return false;
  const bool is_key_in_reach = item.is_key && block.clause != Clause::AggregateArgument;
  return block.clause == Clause::Select || follows_select_list(block.clause) || is_key_in_reach ||
         (item.syntax == nullptr && item.value == nullptr);
}

const Expr* read_item(const SelectItem& item, Span span, Block& block) {
  if (is_in_reach(item, block)) return block.query.reference(item.id.value_or(0));
  // This clause is evaluated before the select list, so it needs a copy of the expression.
  const Expr* value = item.syntax != nullptr ? bind_select_item(item, block) : item.value;
  if (value->is_volatile) refuse(span, "the alias of a volatile expression here", "compute it in a subquery");
  return value;
}

// Aliases count only where no column of the block has the name.
const Expr* bind_alias(List<ast::Identifier> path, Span span, Block& block) {
  if (path.size() > 1 || !block.sees_aliases) return nullptr;
  const SelectItem* item = find_item(path[0], block.items, false);
  return item != nullptr ? read_item(*item, span, block) : nullptr;
}

// An alias in WHERE or in the select list. It is sought from `block` outwards, up to but not in `end`.
const Expr* bind_earlier_alias(const ast::Identifier& name, Block& block, const Block* end) {
  bool is_in_aggregate = false;
  for (Block* owner = &block; owner != end; owner = owner->scope.outer) {
    is_in_aggregate |= owner->clause == Clause::AggregateArgument;
    const SelectItem* item = find_earlier_alias(name, owner->earlier_items, *owner);
    if (item == nullptr) continue;
    if (owner == &block) return read_item(*item, name.span, block);
    // An aggregate of the alias alone would belong to the owner, and so come before its select list.
    if (is_in_aggregate || !is_in_reach(*item, *owner))
      refuse(name.span, "an alias of an outer select list here", "repeat its expression");
    note_reference(item->id.value_or(0), name.span, block, *owner);
    return block.query.reference(item->id.value_or(0));
  }
  return nullptr;
}

// HAVING cannot read such a column, so in SUM(x) AS x ... HAVING x > 1 the name can only mean the alias.
bool is_lost_to_grouping(ColumnId column, const Block& block) {
  const auto reads_it = [&](const Computed& key) { return key.value->columns.contains(column); };
  return block.clause == Clause::Having && !block.key_set.contains(column) &&
         std::ranges::none_of(block.computed_keys.list(), reads_it);
}

bool has_fields(Type type) { return type.is(TypeId::Row) || type.is(TypeId::Map) || type.is(TypeId::Json); }

bool has_column(const Name& name, const Block& block) {
  bool found = false;
  for (const Relation* relation : block.visible) relation->find(name, [&](uint32_t /*position*/) { found = true; });
  return found;
}

bool has_column_with_fields(const Name& name, const Block& block) {
  bool found = false;
  for (Relation* relation : block.visible) {
    relation->find(name,
                   [&](uint32_t position) { found |= has_fields(block.query.column(relation->id(position)).type); });
  }
  return found;
}

// Null where no column or alias has that name. Standard SQL has no aliases in WHERE or in the select list, so there
// they come after every column that it could mean, and only before those of an implied LATERAL.
const Expr* bind_column(List<ast::Identifier> path, Span span, Block& block) {
  const bool is_qualified = path.size() > 1;
  bool known_qualifier = false;
  for (Block* owner = &block; owner != nullptr && !known_qualifier; owner = owner->scope.outer) {
    if (owner->is_lateral_implied && !is_qualified && block.clause != Clause::AggregateArgument &&
        has_column(path[0].name, *owner)) {
      if (const Expr* value = bind_earlier_alias(path[0], block, owner)) return value;
    }
    if (const std::optional<ColumnPlace> place = find_column(owner->visible, path, span, &known_qualifier)) {
      const ColumnId id = place->id();
      if (const Expr* value =
              owner == &block && is_lost_to_grouping(id, block) ? bind_alias(path, span, block) : nullptr)
        return value;
      note_reference(id, span, block, *owner);
      return block.query.reference(id);
    }
    // In standard SQL this table is out of reach, so it hides no outer one that has the column.
    if (owner->is_lateral_implied) known_qualifier = false;
    // Such a column hides an outer table of its name.
    if (is_qualified && has_column_with_fields(path[0].name, *owner)) return nullptr;
    if (const Expr* value = owner == &block ? bind_alias(path, span, block) : nullptr) return value;
  }
  return is_qualified ? nullptr : bind_earlier_alias(path[0], block, nullptr);
}

const Expr* bind_fields(const Expr* value, List<ast::Identifier> fields, Block& block) {
  for (const ast::Identifier& field : fields) value = bind_field(value, field, block);
  return value;
}

}  // namespace

void fail_unknown_qualifier(List<ast::Identifier> qualifier, const Block& start) {
  NearestName nearest(qualifier.back().name.text);
  for (const Block* block = &start; block != nullptr; block = block->scope.outer) {
    for (const Relation* relation : block->visible) nearest.consider(relation->name.text);
  }
  fail(Code::UnknownTable, qualifier[0].span.through(qualifier.back().span),
       format("no table {} is in reach here", dotted(qualifier)), nearest.hint());
}

void note_reference(ColumnId column, Span span, Block& reader, Block& owner) {
  for (Block* block = &reader; block != &owner; block = block->scope.outer) block->outer_references.add(column);
  if (owner.clause == Clause::From) ++owner.lateral_references;
  if (owner.is_above_grouping()) owner.mentions.push_back({column, span});
  if (owner.named_columns != nullptr) owner.named_columns->add(column);
  if (owner.scope.binding.keeps_references()) note_named_column(column, owner.scope.binding);
}

// In a.b, a is a table if one of that name has such a column, and otherwise a column that has fields.
const Expr* find_value(List<ast::Identifier> path, Span span, Block& block) {
  for (size_t i = block.variables.size(); i-- > 0;) {
    if (block.variables[i].name == path[0].name) return bind_fields(block.variables[i].value, path.subspan(1), block);
  }
  for (size_t length = path.size(); length > 0; --length) {
    const Expr* value = bind_column(path.first(length), span, block);
    if (value == nullptr) continue;
    if (length < path.size() && !has_fields(value->type) && has_table(path.first(length), block)) return nullptr;
    return bind_fields(value, path.subspan(length), block);
  }
  return nullptr;
}

const Expr* bind_name(const ast::Expr& name, Block& block) {
  if (const Expr* value = find_value(name.path, name.span, block)) return value;
  if (const Expr* clock = name.path.size() == 1 ? bind_clock(name.path[0], block) : nullptr) return clock;
  if (const Expr* user = name.path.size() == 1 ? bind_current_user(name.path[0], block.query) : nullptr) return user;
  fail_unknown_name(name, block);
}

SelectItem* find_earlier_alias(const ast::Identifier& name, size_t count, Block& block) {
  return find_item(name, {block.items.begin(), count}, true);
}

SelectItem* find_select_item(const ast::Expr& syntax, Block& block) {
  if (syntax.kind == ast::Expr::Kind::Name && syntax.path.size() == 1)
    return find_item(syntax.path[0], block.items, false);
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
