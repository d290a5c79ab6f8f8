#include <algorithm>

#include "binder/bind.h"

// What a * in the select list stands for, with its EXCLUDE, REPLACE and RENAME.
namespace tufa::core {
namespace {

// A column of a relation, or a field of a row.
struct StarColumn {
  SelectItem item;
  std::optional<ColumnPlace> place;
  Block* owner = nullptr;
  bool is_excluded = false;
  bool is_changed = false;
};

void add_table_columns(const ast::Expr& star, Block& block, Vec<StarColumn>& columns) {
  const auto add = [&](ColumnPlace place, Block* owner) {
    columns.push_back({{.name = place.name(), .span = star.span}, place, owner});
  };
  if (star.path.empty()) {
    if (block.visible.empty()) fail(Code::InvalidQuery, star.span, "SELECT * needs a FROM clause");
    for (const ColumnPlace& place : all_columns(block.visible)) add(place, &block);
    if (columns.empty()) refuse(star.span, "* over tables with no column");
    return;
  }
  for (Block* owner = &block; owner != nullptr && columns.empty(); owner = owner->scope.outer) {
    for (Relation* relation : owner->visible) {
      for (uint32_t i = 0; i < relation->size() && relation->answers_to(star.path); ++i) {
        if (!relation->is_invisible(i)) add({relation, i}, owner);
      }
    }
  }
}

// Each field becomes an item as if it had been written.
void add_row_fields(const ast::Expr& star, Block& block, Vec<StarColumn>& columns) {
  const Expr* value = find_value(star.path, star.span, block);
  if (value == nullptr) fail_unknown_qualifier(star.path, block);
  if (!value->type.is(TypeId::Row))
    fail(Code::TypeMismatch, star.span, format(".* takes a table or a row, not {}", to_string(value->type)));
  const ast::Expr* row = make<ast::Expr>(ast::Expr{.span = star.span, .path = star.path});
  for (const Field& field : value->type.fields()) {
    const ast::Identifier name{Name(field.name), star.span};
    const ast::Expr syntax{
        .kind = ast::Expr::Kind::Field, .span = star.span, .args = keep({row}), .path = keep({name})};
    columns.push_back({{make<ast::Expr>(syntax), name.name, star.span}});
  }
}

// Calls `change` for each column that `path` names, and returns how many those are.
size_t change_columns(List<ast::Identifier> path, std::string_view word, std::span<StarColumn> columns,
                      FunctionRef<void(StarColumn&)> change) {
  const List<ast::Identifier> qualifier = path.first(path.size() - 1);
  const Span span = path[0].span.through(path.back().span);
  size_t count = 0;
  for (StarColumn& column : columns) {
    const Name& name = column.place ? column.place->name() : column.item.name;
    if (!(name == path.back().name)) continue;
    if (!qualifier.empty() && !(column.place && column.place->relation->answers_to(qualifier))) continue;
    if (std::exchange(column.is_changed, true))
      fail(Code::DuplicateName, span, format("EXCLUDE, REPLACE and RENAME name {} twice", excerpt(name.text)));
    change(column);
    ++count;
  }
  if (count > 0) return count;
  NearestName nearest(path.back().name.text);
  for (const StarColumn& column : columns) nearest.consider(column.item.name.text);
  fail(Code::UnknownColumn, span, format("this * has no column {} to {}", excerpt(path.back().name.text), word),
       qualifier.empty() ? nearest.hint() : "a column of USING takes no table's name");
}

void apply_changes(const ast::StarChanges& changes, std::span<StarColumn> columns) {
  for (const List<ast::Identifier> path : changes.excluded)
    change_columns(path, "EXCLUDE", columns, [](StarColumn& column) { column.is_excluded = true; });
  for (const ast::SelectItem& replaced : changes.replaced) {
    const auto replace = [&](StarColumn& column) {
      column.item = {replaced.value, column.item.name, replaced.value->span, true};
    };
    if (change_columns({&replaced.alias, 1}, "REPLACE", columns, replace) == 1) continue;
    fail(Code::AmbiguousName, replaced.alias.span,
         format("this * has two columns named {}", excerpt(replaced.alias.name.text)), "write table.* REPLACE (...)");
  }
  for (const ast::StarChanges::Renamed& renamed : changes.renamed) {
    change_columns(renamed.path, "RENAME", columns, [&](StarColumn& column) {
      column.item.name = renamed.name.name;
      column.item.is_aliased = true;
    });
  }
}

void note_star(List<StarColumn> columns, const Binding& binding) {
  for (const StarColumn& column : columns) {
    if (column.item.id) {
      note_named_column(*column.item.id, binding);
    } else if (column.place) {
      note_excluded_column(*column.place, binding);
    }
  }
}

}  // namespace

void expand_star(const ast::SelectItem& star, Block& block) {
  Vec<StarColumn> columns;
  add_table_columns(*star.value, block, columns);
  if (columns.empty()) add_row_fields(*star.value, block, columns);
  if (star.changes != nullptr) apply_changes(*star.changes, columns);
  // Only now do they get ids, so that a scan reads none that is left out.
  for (StarColumn& column : columns) {
    if (column.is_excluded) continue;
    if (column.place && column.item.syntax == nullptr) {
      column.item.id = column.place->id();
      if (column.owner != &block) note_reference(column.place->id(), star.value->span, block, *column.owner);
    }
    block.items.push_back(column.item);
  }
  if (block.scope.binding.keeps_references()) note_star(columns.list(), block.scope.binding);
}

}  // namespace tufa::core
