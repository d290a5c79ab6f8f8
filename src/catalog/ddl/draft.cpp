#include "catalog/ddl/draft.h"

#include <algorithm>

namespace tufa::core {
namespace {

std::string_view default_suffix(Constraint::Kind kind) {
  switch (kind) {
    case Constraint::Kind::NotNull: return "_not_null";
    case Constraint::Kind::PrimaryKey: return "_pkey";
    case Constraint::Kind::Unique: return "_key";
    case Constraint::Kind::UniqueIndex: return "_idx";
    case Constraint::Kind::Other: break;
  }
  return "";
}

// The kind of constraint that PostgreSQL or MySQL would give this name. Where it is taken, they add a number.
std::optional<Constraint::Kind> kind_by_suffix(const Name& name) {
  using enum Constraint::Kind;
  std::string stem = lower(name.text);
  stem.erase(stem.find_last_not_of("0123456789") + 1);
  for (const Constraint::Kind kind : {NotNull, PrimaryKey, Unique, UniqueIndex}) {
    if (stem.ends_with(default_suffix(kind))) return kind;
  }
  for (const std::string_view suffix : {"_fkey", "_check", "_excl", "_ibfk_", "_chk_"}) {
    if (stem.ends_with(suffix)) return Other;
  }
  return std::nullopt;
}

bool has_column(const Constraint& constraint, uint32_t id) {
  return std::ranges::count(constraint.columns, id) + std::ranges::count(constraint.included, id) > 0;
}

}  // namespace

TableDraft::TableDraft(const Table& from) : table(from), columns_(from.columns.begin(), from.columns.end()) {
  const TableDeclaration* declared = from.declaration;
  position_of_id_.resize((declared != nullptr ? declared->last_column_id : columns_.size()) + 1);
  for (uint32_t i = 0; i < columns_.size(); ++i) columns_[i].id = from.column_id(i);
  index_names();
  for (const uint32_t ordinal : from.partitioned_by) partitioned_by_.push_back(columns_[ordinal].id);
  for (const uint32_t ordinal : from.sorted_by) sorted_by_.push_back(columns_[ordinal].id);
  if (declared != nullptr) {
    foreign_keys.assign(declared->foreign_keys.begin(), declared->foreign_keys.end());
    constraints.assign(declared->constraints.begin(), declared->constraints.end());
    parents.assign(declared->parents.begin(), declared->parents.end());
    children.assign(declared->children.begin(), declared->children.end());
    options = declared->options;
    return;
  }
  // It came from Pinot's schema or from a provider.
  for (const TableColumn& column : columns_) {
    if (column.not_null) add_constraint({.kind = Constraint::Kind::NotNull, .columns = keep({column.id})});
  }
  for (const List<uint32_t> key : from.keys) {
    add_constraint({.kind = Constraint::Kind::Unique,
                    .columns = map_list(key, [&](uint32_t ordinal) { return columns_[ordinal].id; })});
  }
}

void TableDraft::index_names() {
  positions_.clear();
  for (uint32_t i = 0; i < columns_.size(); ++i) {
    positions_.emplace(columns_[i].name, i);
    position_of_id_[columns_[i].id] = i;
  }
}

TableColumn* TableDraft::find(const Name& column) {
  const auto found = positions_.find(column);
  return found == positions_.end() ? nullptr : &columns_[found->second];
}

TableColumn& TableDraft::get(const Name& column, Span span) {
  if (TableColumn* found = find(column)) return *found;
  NearestName nearest(column.text);
  for (const TableColumn& each : columns_) nearest.consider(each.name.text);
  fail(Code::UnknownColumn, span, format("{} has no column {}", excerpt(table.name()), excerpt(column.text)),
       nearest.hint());
}

void TableDraft::check_new_name(const Name& name, Span span) {
  const TableColumn* other = find(name);
  if (other == nullptr) return;
  if (may_differ_by_case(other->name, name))
    refuse(span, format("a second column named {} in another letter case", excerpt(name.text)));
  fail(Code::DuplicateName, span, format("{} has two columns named {}", excerpt(table.name()), excerpt(name.text)),
       "names match in any letter case");
}

TableColumn& TableDraft::add_column(TableColumn column, Span span) {
  check_new_name(column.name, span);
  column.id = static_cast<uint32_t>(position_of_id_.size());
  column.statistics = {};
  position_of_id_.push_back(static_cast<uint32_t>(columns_.size()));
  positions_.emplace(column.name, columns_.size());
  return columns_.emplace_back(column);
}

void TableDraft::forget_facts_of(uint32_t column_id) {
  if (std::ranges::find(partitioned_by_, column_id) != partitioned_by_.end()) partitioned_by_.clear();
  sorted_by_.erase(std::ranges::find(sorted_by_, column_id), sorted_by_.end());
  std::erase_if(foreign_keys,
                [&](const DeclaredForeignKey& each) { return std::ranges::count(each.key.columns, column_id) > 0; });
  const auto is_key_with_it = [&](const Constraint& each) { return each.is_key() && has_column(each, column_id); };
  if (std::ranges::any_of(constraints, is_key_with_it)) ++table.key_version;
}

void TableDraft::drop_column(const Name& column) {
  const uint32_t position = positions_.at(column);
  const uint32_t id = columns_[position].id;
  forget_facts_of(id);
  std::erase_if(constraints, [&](const Constraint& constraint) { return has_column(constraint, id); });
  columns_.erase(columns_.begin() + position);
  index_names();
}

void TableDraft::rename_column(const Name& column, const Name& new_name, Span span) {
  TableColumn& renamed = get(column, span);
  if (!(new_name == column)) check_new_name(new_name, span);
  const uint32_t position = positions_.extract(column).mapped();
  renamed.name = new_name;
  positions_.emplace(new_name, position);
}

void TableDraft::move_column(const Name& column, const Name& after, Span span) {
  const ptrdiff_t from = &get(column, span) - columns_.data();
  const ptrdiff_t to = after.empty() ? 0 : &get(after, span) - columns_.data() + 1;
  const auto first = columns_.begin();
  if (to <= from) std::rotate(first + to, first + from, first + from + 1);
  if (to > from) std::rotate(first + from, first + from + 1, first + to);
  index_names();
}

void TableDraft::retype_column(TableColumn& column, const TableColumn& like) {
  TableColumn retyped = like;
  retyped.name = column.name;
  retyped.id = column.id;
  retyped.is_inherited = column.is_inherited;
  retyped.statistics = {};
  column = retyped;
  forget_facts_of(column.id);
}

List<Name> TableDraft::names_of(List<uint32_t> column_ids) const {
  Vec<Name> names;
  for (const uint32_t id : column_ids) names.push_back(columns_[position_of_id_[id]].name);
  return names.list();
}

void TableDraft::add_constraint(Constraint constraint) {
  if (constraint.name.empty()) {
    if (constraint.kind == Constraint::Kind::Other) return;
    std::string name(table.name());
    for (const uint32_t id : constraint.kind == Constraint::Kind::PrimaryKey ? List<uint32_t>() : constraint.columns)
      name += format("_{}", columns_[position_of_id_[id]].name.text);
    constraint.name = Name(keep(name.append(default_suffix(constraint.kind))));
    constraint.is_unnamed = true;
  }
  constraints.push_back(constraint);
}

void TableDraft::allow_null(const TableColumn& column) {
  std::erase_if(constraints, [&](const Constraint& constraint) {
    return constraint.kind == Constraint::Kind::NotNull && has_column(constraint, column.id);
  });
}

std::vector<Constraint*> TableDraft::constraints_where(FunctionRef<bool(const Constraint&)> matches) {
  std::vector<Constraint*> found;
  for (Constraint& constraint : constraints) {
    if (matches(constraint)) found.push_back(&constraint);
  }
  return found;
}

std::vector<Constraint*> TableDraft::constraints_named(const Name& name, bool may_be_absent,
                                                       bool (*is_candidate)(const Constraint&)) {
  std::vector<Constraint*> exact =
      constraints_where([&](const Constraint& each) { return is_candidate(each) && each.is_named(name); });
  // In MySQL a foreign key and an index may both have the name of a column.
  if (!exact.empty() && find(name) == nullptr) return exact;
  const std::optional<Constraint::Kind> kind = kind_by_suffix(name);
  const std::string start = upper(name.text.substr(0, 4));
  // MySQL names a key after its first column; Oracle and SQL Server number theirs.
  const bool is_generated = find(name) != nullptr || start == "SYS_" || start == "PK__" || start == "UQ__";
  const std::string first_column =
      format("_{}_", lower(name.text.substr(0, name.text.find_last_not_of("_0123456789") + 1)));
  return constraints_where([&](const Constraint& each) {
    if (!is_candidate(each)) return false;
    if (each.is_named(name) || !each.is_unnamed) return each.is_named(name);
    if (each.is_key() && lower(each.name.text).find(first_column) != std::string::npos) return true;
    if (!exact.empty()) return false;
    if (kind && !is_generated) return each.kind == *kind;
    return (is_generated || !may_be_absent) && (each.is_key() || start == "SYS_");
  });
}

void TableDraft::drop_constraints(const std::vector<Constraint*>& dropped) {
  std::vector<Constraint> kept;
  for (Constraint& constraint : constraints) {
    if (std::ranges::find(dropped, &constraint) == dropped.end()) kept.push_back(constraint);
  }
  // A foreign key goes with the key that it refers to, and does not come back with it.
  if (std::ranges::any_of(dropped, &Constraint::is_key)) ++table.key_version;
  constraints = std::move(kept);
}

void TableDraft::drop_foreign_keys(const Name& name) {
  const bool is_known = std::ranges::any_of(constraints, [&](const Constraint& each) { return each.is_named(name); });
  std::erase_if(foreign_keys, [&](const DeclaredForeignKey& each) {
    return !is_known || (!each.name.empty() && Constraint{.name = each.name}.is_named(name));
  });
}

void TableDraft::end_foreign_keys() {
  foreign_keys.clear();
  ++table.key_version;
}

bool TableDraft::is_key_of_each_child(const Constraint& key, const Catalog& catalog) const {
  return std::ranges::all_of(children, [&](TableId id) {
    const Table& child = *catalog.find_by_id(id);
    const auto same_column = [&](uint32_t ordinal, uint32_t own) {
      return child.columns[ordinal].name == columns_[position_of_id_[own]].name;
    };
    return std::ranges::any_of(
        child.keys, [&](List<uint32_t> other) { return std::ranges::equal(other, key.columns, same_column); });
  });
}

Table TableDraft::finish(const Catalog& catalog) const {
  auto* declared = make<TableDeclaration>(TableDeclaration{keep(List<Constraint>(constraints)),
                                                           keep(List<TableId>(parents)), keep(List<TableId>(children)),
                                                           options, static_cast<uint32_t>(position_of_id_.size() - 1)});
  declared->is_enforced_below =
      options.enforces_not_null && table.why_unusable.empty() && std::ranges::all_of(children, [&](TableId child) {
        return catalog.find_by_id(child)->declaration->is_enforced_below;
      });
  Vec<TableColumn> columns{List<TableColumn>(columns_)};
  for (TableColumn& column : columns) column.not_null = false;
  // A query of a parent reads its children's rows too. Unless they are partitions, its constraints do not cover those.
  const bool has_heirs = !children.empty() && !options.is_partitioned;
  const auto is_null_in_heir = [&](const Name& name) {
    return has_heirs && std::ranges::any_of(children, [&](TableId id) {
             const Table& child = *catalog.find_by_id(id);
             const std::optional<uint32_t> ordinal = child.find_column(name);
             return !ordinal || !child.columns[*ordinal].not_null;
           });
  };
  const auto ordinals_of = [&](List<uint32_t> ids) {
    Vec<uint32_t> ordinals;
    for (const uint32_t id : ids) ordinals.push_back(position_of_id_[id]);
    return ordinals.list();
  };
  Vec<List<uint32_t>> keys;
  for (const Constraint& constraint : declared->is_enforced_below ? declared->constraints : List<Constraint>()) {
    for (const uint32_t id : constraint.forbids_null() ? constraint.columns : List<uint32_t>())
      columns[position_of_id_[id]].not_null = !is_null_in_heir(columns[position_of_id_[id]].name);
    if (!constraint.is_key() || constraint.holds != Constraint::Holds::Always || has_heirs || !options.enforces_keys)
      continue;
    if (!constraint.passes_to_children && !is_key_of_each_child(constraint, catalog)) continue;
    // DuckDB's index compares bytes, so it lets in two values that a collation calls equal.
    const List<uint32_t> ordinals = ordinals_of(constraint.columns);
    if (std::ranges::all_of(ordinals, [&](uint32_t ordinal) { return is_hashable(columns[ordinal].type); }))
      keys.push_back(ordinals);
  }
  declared->foreign_keys = keep(List<DeclaredForeignKey>(foreign_keys));
  Vec<ForeignKey> trusted;
  for (const DeclaredForeignKey& each : foreign_keys) {
    if (each.holds == Constraint::Holds::Always && declared->is_enforced_below && options.enforces_foreign_keys &&
        !has_heirs)
      trusted.push_back(each.key);
  }
  Table finished = table;
  finished.foreign_keys = trusted.list();
  finished.sorted_by = ordinals_of(sorted_by_);
  finished.columns = columns.list();
  finished.keys = keys.list();
  finished.partitioned_by = ordinals_of(partitioned_by_);
  finished.declaration = declared;
  index_columns(finished, {});
  return finished;
}

}  // namespace tufa::core
