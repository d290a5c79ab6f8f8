#include <algorithm>

#include "catalog/ddl/statements.h"
#include "catalog/ddl/table_items.h"

// Indexes, and constraints by their names. A unique index is a key like any other.
namespace tufa::core {
namespace {

bool is_index(const Constraint& constraint) { return constraint.kind != Constraint::Kind::NotNull; }

// PostgreSQL's statements name an index without its table. Where none has that name, it may be any unnamed one.
void for_each_table_with(History& history, List<Name> index,
                         FunctionRef<void(TableDraft&, const std::vector<Constraint*>&)> change) {
  history.publish();
  const auto is_it = [&](const Constraint& each) { return each.is_named(index.back()); };
  const auto may_be_it = [](const Constraint& each) { return each.is_unnamed && each.is_key(); };
  const auto change_all = [&](const auto& matches) {
    bool found = false;
    for (const Table* table : history.catalog.tables()) {
      // SQL Server puts the table's name before an index's.
      const bool in_schema = index.size() == 1 || table->path.back() == index[index.size() - 2] ||
                             table->path.size() == 1 || table->schema() == history.schema_of(index);
      if (!in_schema || table->declaration == nullptr || std::ranges::none_of(table->declaration->constraints, matches))
        continue;
      TableDraft& draft = history.edit(table->id);
      change(draft, draft.constraints_named(index.back(), true, is_index));
      found = true;
    }
    return found;
  };
  if (change_all(is_it)) return;
  // A default name starts with the table's, which may be cut short. So does the one that tufa has made up.
  constexpr size_t shortest_cut = 19;
  change_all([&](const Constraint& each) {
    const size_t size = std::min(each.name.text.find('_'), shortest_cut);
    return may_be_it(each) && equal_ignoring_case(each.name.text.substr(0, size), index.back().text.substr(0, size)) &&
           (index.back().text.size() >= 60 || is_digit(index.back().text.back()) ||
            each.kind == Constraint::Kind::UniqueIndex);
  });
}

}  // namespace

std::vector<Constraint*> find_constraints(TableDraft& draft, const Name& name, bool may_be_absent, bool names_index) {
  if (name.is("PRIMARY"))
    return draft.constraints_where([](const Constraint& each) { return each.kind == Constraint::Kind::PrimaryKey; });
  const auto may_be_index = [](const Constraint& each) {
    return is_index(each) && !(each.kind == Constraint::Kind::PrimaryKey && each.is_unnamed);
  };
  std::vector<Constraint*> found = draft.constraints_named(
      name, may_be_absent, names_index ? +may_be_index : [](const Constraint&) { return true; });
  NearestName nearest(name.text);
  for (const Constraint& each :
       found.empty() && !may_be_absent ? List<Constraint>(draft.constraints) : List<Constraint>()) {
    if (!each.is_unnamed && each.kind != Constraint::Kind::Other) nearest.consider(each.name.text);
  }
  if (!nearest.best().empty())
    fail(Code::Unsupported, {}, format("the table has no constraint {}", excerpt(name.text)), nearest.hint());
  return found;
}

void drop_with_children(History& history, TableDraft& draft, const std::vector<Constraint*>& dropped) {
  for (TableDraft* child : dropped.empty() ? std::vector<TableDraft*>() : history.descendants(draft)) {
    std::erase_if(child->constraints, [&](const Constraint& own) {
      return std::ranges::any_of(dropped, [&](const Constraint* constraint) {
        const bool is_like =
            constraint->is_key() ? own.is_key() && draft.options.is_partitioned : own.kind == constraint->kind;
        return is_like && !own.columns.empty() &&
               std::ranges::equal(child->names_of(own.columns), draft.names_of(constraint->columns));
      });
    });
  }
  draft.drop_constraints(dropped);
}

void rename_constraints(TableDraft& draft, const std::vector<Constraint*>& meant, const Name& old_name,
                        const Name& new_name) {
  if (meant.size() != 1 || !meant[0]->is_named(old_name)) return draft.drop_constraints(meant);
  meant[0]->name = new_name;
  meant[0]->is_unnamed = false;
}

Outcome create_index(History& history, DdlCursor& in, const ScriptStatement& statement) {
  in.take({"CONCURRENTLY"});
  const bool may_exist = in.take({"IF", "NOT", "EXISTS"});
  ConstraintItem item;
  if (!in.at("ON")) item.constraint.name = in.path().back();
  while (!in.take(Tok::ON)) in.skip();
  item.constraint.passes_to_children = !in.take({"ONLY"});
  const Span start = in.peek().span;
  const List<Name> path = in.path();
  const Table* table = history.find(path, in.since(start));
  if (table == nullptr) return Outcome::UnknownTable;
  TableDraft& draft = history.edit(table->id);
  if (statement.has_modifier("REPLACE"))
    drop_with_children(history, draft, find_constraints(draft, item.constraint.name, true, true));
  const bool is_unique = statement.has_modifier("UNIQUE");
  // An index of that name may be on any table of the schema.
  if (may_exist && is_unique && history.has_constraint(item.constraint.name, table->schema())) return Outcome::Applied;
  while (in.peek().kind != Tok::OPEN && !in.at_end()) in.skip();
  if (!history.scan_failure && !in.at_end()) item.columns = read_key_columns(in);
  bool is_whole = true;
  while (is_unique && !history.scan_failure && is_whole && !in.at_end()) {
    is_whole = !is_near(in.word(), "WHERE") && !in.at("UNUSABLE");
    if (in.take({"INCLUDE"})) {
      item.included = read_key_columns(in);
    } else {
      in.skip();
    }
  }
  const auto is_column = [&](const Name& name) { return draft.find(name) != nullptr; };
  if (is_unique && is_whole && history.is_certain && table->view.empty() && !item.columns.empty() &&
      std::ranges::all_of(concat(item.columns, item.included), is_column)) {
    item.constraint.kind = Constraint::Kind::UniqueIndex;
  } else if (item.constraint.name.empty()) {
    item.constraint.name = Name(
        keep(format("{}_{}_idx", table->name(), join(item.columns, "_", [](const Name& name) { return name.text; }))));
  }
  add_constraint(draft, item);
  return item.constraint.is_key() ? Outcome::Applied : Outcome::OfNoConcern;
}

Outcome alter_index(History& history, DdlCursor& in, const ScriptStatement& /*statement*/) {
  in.take({"IF", "EXISTS"});
  const bool is_all = in.take({"ALL"});
  const List<Name> index = is_all ? List<Name>() : in.path();
  if (in.take({"RENAME", "TO"}) && !is_all) {
    const Name new_name = in.name();
    for_each_table_with(history, index, [&](TableDraft& draft, const std::vector<Constraint*>& meant) {
      history.is_certain ? rename_constraints(draft, meant, index.back(), new_name) : draft.drop_constraints(meant);
    });
    return Outcome::Applied;
  }
  if (!in.has_later("DISABLE UNUSABLE")) return Outcome::OfNoConcern;
  if (!is_all) {
    for_each_table_with(history, index, [](TableDraft& draft, const std::vector<Constraint*>& meant) {
      draft.drop_constraints(meant);
    });
  } else if (const Table* table = in.take(Tok::ON) ? history.find(in.path(), {}) : nullptr) {
    std::erase_if(history.edit(table->id).constraints, [](const Constraint& each) { return each.is_key(); });
  }
  return Outcome::Applied;
}

Outcome drop_indexes(History& history, DdlCursor& in, const ScriptStatement& /*statement*/) {
  in.take({"CONCURRENTLY"});
  const bool may_be_absent = in.take({"IF", "EXISTS"});
  do {
    const List<Name> index = in.path();
    if (!in.take(Tok::ON)) {
      for_each_table_with(history, index, [&](TableDraft& draft, const std::vector<Constraint*>& meant) {
        drop_with_children(history, draft, meant);
      });
    } else if (const Table* table = history.find(in.path(), {})) {
      history.concerned.clear();
      TableDraft& draft = history.concern(history.edit(table->id));
      drop_with_children(history, draft, find_constraints(draft, index.back(), may_be_absent, true));
    }
  } while (in.take(Tok::COMMA));
  return Outcome::Applied;
}

}  // namespace tufa::core
