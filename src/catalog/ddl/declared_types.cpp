#include "catalog/ddl/declared_types.h"

#include <algorithm>

#include "catalog/ddl/column_types.h"
#include "catalog/ddl/statements.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

// Two schemas may have types that are equal, yet not the same.
bool is_same_declaration(Type a, Type b) {
  if (a.id != b.id) return false;
  return a.is(TypeId::Enum) ? a.labels().data() == b.labels().data()
                            : a.is(TypeId::Row) && a.fields().data() == b.fields().data();
}

bool holds_declaration(Type type, Type declared) {
  Workspace::check_stack();
  return is_same_declaration(type, declared) || std::ranges::any_of(type.children(), [&](const Field& child) {
           return holds_declaration(child.type, declared);
         });
}

// Builds it again, with what `replace` gives for a part in the place of that part.
Type rebuilt(Type type, FunctionRef<std::optional<Type>(Type)> replace) {
  Workspace::check_stack();
  if (const std::optional<Type> other = replace(type)) return *other;
  if (type.is_array()) return rebuilt(type.element(), replace).array();
  if (type.is(TypeId::Map)) return Type::map(rebuilt(type.child(0), replace), rebuilt(type.child(1), replace));
  if (type.is(TypeId::Row)) {
    Vec<Field> fields;
    for (const Field& field : type.fields()) fields.push_back({keep(field.name), rebuilt(field.type, replace)});
    return type.is_struct() ? Type::structure(fields.list()) : Type::row(fields.list());
  }
  if (type.is(TypeId::Enum)) {
    Vec<std::string_view> labels;
    for (const Field& label : type.labels()) labels.push_back(keep(label.name));
    return Type::enumeration(keep(type.name()), labels.list());
  }
  if (type.is(TypeId::Opaque)) return Type::opaque(keep(type.name()));
  return type.is_collated() ? with_collation(type, keep(type.name())) : type;
}

// Calls `change` for each column that passes `test`.
void for_each_column(History& history, FunctionRef<bool(const TableColumn&)> test,
                     FunctionRef<void(TableDraft&, TableColumn&)> change) {
  history.publish();
  for (const Table* table : history.catalog.tables()) {
    for (const TableColumn& column : table->columns) {
      if (!test(column)) continue;
      TableDraft& draft = history.edit(table->id);
      change(draft, *draft.find(column.name));
    }
  }
}

void replace_type(History& history, Type old_type, Type new_type) {
  std::vector<std::pair<Type, Type>> changes{{old_type, new_type}};
  const auto changed = [&](Type type) {
    return rebuilt(type, [&](Type part) -> std::optional<Type> {
      const auto change =
          std::ranges::find_if(changes, [&](const auto& each) { return is_same_declaration(part, each.first); });
      if (change != changes.end()) return change->second;
      return holds_declaration(part, old_type) ? std::nullopt : std::optional(part);
    });
  };
  // In the order of their making, so that a type within another is replaced first.
  std::vector<DeclaredType*> holders;
  for (auto& [name, type] : history.catalog.declared_types) {
    if (holds_declaration(type.like.type, old_type)) holders.push_back(&type);
  }
  std::ranges::sort(holders, {}, &DeclaredType::id);
  for (DeclaredType* holder : holders) {
    const Type after = changed(holder->like.type);
    changes.emplace_back(std::exchange(holder->like.type, after), after);
  }
  for_each_column(
      history, [&](const TableColumn& column) { return holds_declaration(column.type, old_type); },
      [&](TableDraft& draft, TableColumn& column) {
        TableColumn like = column;
        like.type = changed(column.type);
        draft.retype_column(column, like);
      });
}

void erase_type(Catalog& catalog, uint32_t id) {
  std::erase_if(catalog.declared_types, [&](const auto& entry) { return entry.second.id == id; });
}

// With the domains over it, the columns that have it and the tables OF it.
void drop_with_users(History& history, const DeclaredType& dropped) {
  Workspace::check_stack();
  const uint32_t id = dropped.id;
  const Type type = dropped.like.type;
  const bool is_domain = dropped.like.declared_type != 0;
  erase_type(history.catalog, id);
  for (auto user = history.catalog.declared_types.begin(); user != history.catalog.declared_types.end();) {
    const bool is_user = user->second.like.declared_type == id;
    if (is_user) drop_with_users(history, user->second);
    user = is_user ? history.catalog.declared_types.begin() : std::next(user);
  }
  for_each_column(
      history,
      [&](const TableColumn& column) {
        return column.declared_type == id || (!is_domain && is_same_declaration(column.type.innermost(), type));
      },
      [](TableDraft& draft, TableColumn& column) { draft.drop_column(Name(column.name)); });
  for (const Table* table : history.catalog.tables()) {
    if (table->declaration != nullptr && table->declaration->options.of_type == id &&
        history.catalog.find_by_id(table->id) != nullptr)
      history.drop(table->id, true);
  }
  // A field of another type may have had it.
  if (!is_domain) replace_type(history, type, Type::opaque("dropped"));
  history.catalog.has_unseen_changes = true;
}

const DeclaredType* read_declared_type(const History& history, DdlCursor& in) {
  const Span start = in.peek().span;
  const List<Name> path = in.path();
  const DeclaredType* type = history.catalog.find_type(path, history.search_path, in.since(start));
  return type != nullptr && (path.size() == 1 || type->schema == history.schema_of(path)) ? type : nullptr;
}

void declare(History& history, const DeclaredType& type) {
  const auto [first, end] = history.catalog.declared_types.equal_range(type.like.name);
  const auto rival = std::find_if(first, end, [&](const auto& entry) { return entry.second.schema == type.schema; });
  if (rival != end) history.catalog.declared_types.erase(rival);
  history.catalog.declared_types.emplace(type.like.name, type);
}

// After ADD VALUE or RENAME VALUE.
Type with_changed_labels(Type enumeration, DdlCursor& in, bool renames) {
  const Span start = in.peek().span;
  std::vector<std::string_view> labels;
  for (const Field& label : enumeration.labels()) labels.push_back(label.name);
  const auto find_label = [&] {
    const auto found = std::ranges::find(labels, in.string());
    if (found == labels.end()) refuse(in.since(start), "a change to a value that the enum does not have");
    return found;
  };
  if (renames) {
    const auto label = find_label();
    if (!in.take({"TO"})) in.fail_expected("TO");
    *label = in.string();
  } else {
    in.take({"IF", "NOT", "EXISTS"});
    const std::string_view added = in.string();
    if (std::ranges::find(labels, added) != labels.end()) return enumeration;
    labels.insert(in.take({"BEFORE"}) ? find_label() : in.take({"AFTER"}) ? find_label() + 1 : labels.end(), added);
  }
  return checked_enumeration(enumeration.name(), labels, in.since(start));
}

}  // namespace

Type copy_of(Type type, const Catalog& catalog) {
  return rebuilt(type, [&](Type part) -> std::optional<Type> {
    if (part.is(TypeId::Null)) return TypeId::Integer;
    // The query's intervals may all be whole days, but later rows need not be.
    if (part.is(TypeId::Interval)) return Type::interval(true);
    if (!part.is(TypeId::Enum) && !part.is(TypeId::Row)) return std::nullopt;
    const auto is_it = [&](const auto& entry) { return is_same_declaration(entry.second.like.type, part); };
    return std::ranges::any_of(catalog.declared_types, is_it) ? std::optional(part) : std::nullopt;
  });
}

Outcome create_type(History& history, DdlCursor& in, const ScriptStatement& statement) {
  const bool may_exist = in.take({"IF", "NOT", "EXISTS"}) || !history.is_certain;
  if (DdlCursor ahead = in; may_exist && read_declared_type(history, ahead) != nullptr) return Outcome::Applied;
  const List<Name> path = in.path();
  DeclaredType type{history.schema_of(path), ++history.catalog.last_type_id, {.type = Type::opaque(path.back().text)}};
  try {
    if (!history.scan_failure && (in.take(Tok::AS) || is_one_of(statement.object, "DOMAIN")))
      type.like = read_type_definition(in, {history.catalog, history.search_path}, path.back());
  } catch (const Typo&) {
    throw;
  } catch (const Failure& failure) {
    // What tufa cannot read is still a type, whose values can be passed on.
    if (failure.code != Code::Syntax && failure.code != Code::Unsupported && !history.catalog.has_unseen_changes) throw;
  }
  type.like.name = path.back();
  declare(history, type);
  return Outcome::Applied;
}

Outcome alter_type(History& history, DdlCursor& in, const ScriptStatement& statement) {
  const DeclaredType* found = read_declared_type(history, in);
  if (found == nullptr) return Outcome::OfNoConcern;
  DeclaredType type = *found;
  const Type before = type.like.type;
  const bool is_own_enum = before.is(TypeId::Enum) && type.like.declared_type == 0;
  if (history.is_certain && in.take({"RENAME", "TO"})) {
    type.like.name = in.name();
    erase_type(history.catalog, type.id);
    declare(history, type);
    if (!is_own_enum) return Outcome::Applied;
    Vec<std::string_view> labels;
    for (const Field& label : before.labels()) labels.push_back(label.name);
    replace_type(history, before, Type::enumeration(type.like.name.text, labels.list()));
  } else if (history.is_certain && in.take({"SET", "SCHEMA"})) {
    type.schema = history.schema_of(keep({in.name(), type.like.name}));
    erase_type(history.catalog, type.id);
    declare(history, type);
  } else if (is_one_of(statement.object, "DOMAIN") || in.at_any("OWNER SET")) {
    return Outcome::OfNoConcern;
  } else {
    // Values of a type whose change cannot be followed can still be passed on.
    Type after = Type::opaque(type.like.name.text);
    const Span start = in.peek().span;
    try {
      if (is_own_enum && history.is_certain && in.at("VALUE", 1) && in.at_any("ADD RENAME")) {
        const bool renames = in.name().is("RENAME");
        in.skip();
        after = with_changed_labels(before, in, renames);
      }
    } catch (const Typo&) {
      throw;
    } catch (const Failure&) {
      if (history.source.is_strict) throw;
    }
    replace_type(history, before, after);
    for (const Table* table : history.catalog.tables()) {
      if (table->declaration != nullptr && table->declaration->options.of_type == type.id)
        history.concerned.push_back(table->id);
    }
    if (!history.concerned.empty()) refuse(start, "a change to the type that a table is OF");
  }
  return Outcome::Applied;
}

Outcome drop_types(History& history, DdlCursor& in, const ScriptStatement& /*statement*/) {
  in.take({"IF", "EXISTS"});
  const bool cascades = in.has_later("CASCADE");
  do {
    const DeclaredType* type = read_declared_type(history, in);
    if (type != nullptr) cascades ? drop_with_users(history, *type) : erase_type(history.catalog, type->id);
  } while (in.take(Tok::COMMA));
  return Outcome::Applied;
}

void drop_types_in(History& history, const Name& schema) {
  const auto& types = history.catalog.declared_types;
  const auto is_in_it = [&](const auto& entry) { return entry.second.schema == schema; };
  for (auto type = std::ranges::find_if(types, is_in_it); type != types.end();
       type = std::ranges::find_if(types, is_in_it))
    drop_with_users(history, type->second);
}

}  // namespace tufa::core
