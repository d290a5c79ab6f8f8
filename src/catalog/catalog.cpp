#include "catalog/catalog.h"

#include <algorithm>

#include "types/declared.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

bool ends_with(List<Name> path, List<Name> suffix) {
  return path.size() >= suffix.size() && std::ranges::equal(path.last(suffix.size()), suffix);
}

const Table* if_usable(const Table* table, Span span) {
  if (table == nullptr || table->why_unusable.empty()) return table;
  fail(Code::BadCatalog, span, format("{} cannot be used: {}", dotted(table->path), table->why_unusable));
}

}  // namespace

bool has_same_columns(const Table& a, const Table& b) {
  if (a.columns.size() != b.columns.size()) return false;
  for (uint32_t i = 0; i < a.columns.size() && a.columns.data() != b.columns.data(); ++i) {
    if (a.column_id(i) != b.column_id(i) || !(a.columns[i].name == b.columns[i].name)) return false;
  }
  return true;
}

std::string dotted(List<Name> path) {
  return excerpt(join(path, ".", [](const Name& part) { return part.text; }));
}

const Table* Catalog::find_exactly(List<Name> path) const {
  for (auto [entry, end] = by_name_.equal_range(path.back()); entry != end; ++entry) {
    if (std::ranges::equal(tables_[entry->second]->path, path)) return tables_[entry->second];
  }
  return nullptr;
}

std::vector<const Table*> Catalog::tables_named(const Name& name) const {
  std::vector<const Table*> found;
  for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) found.push_back(tables_[entry->second]);
  return found;
}

std::vector<const Table*> Catalog::tables() const {
  std::vector<const Table*> all = tables_;
  std::erase(all, nullptr);
  return all;
}

const Table* Catalog::find_declared(List<Name> path, Span span) const {
  if (const Table* table = find_exactly(path)) return table;
  if (const Table* table = path.size() == 2 ? find_exactly(path.last(1)) : nullptr) {
    if (is_default_schema(path[0]) || table->implied_schema == path[0]) return table;
  }
  Vec<const Table*> found;
  for (auto [entry, end] = by_name_.equal_range(path.back()); entry != end; ++entry) {
    if (ends_with(tables_[entry->second]->path, path)) found.push_back(tables_[entry->second]);
  }
  if (found.empty()) return provider != nullptr ? provider->find(*this, path, span) : nullptr;
  if (found.size() == 1) return found[0];
  std::ranges::sort(found, {}, &Table::id);
  fail(Code::AmbiguousName, span, format("table {} is in several schemas", dotted(path)),
       format("write {}", join(found, " or ", [](const Table* table) { return table->full_name(); })));
}

const Table* Catalog::find(List<Name> path, Span span) const { return if_usable(find_declared(path, span), span); }

const Table* Catalog::find_along(List<Name> search_path, const Name& name, Span span) const {
  for (const Name& schema : search_path) {
    if (const Table* table = find({{schema, name}}, span)) return table;
  }
  for (const Table* table : tables_named(name)) {
    if (table->schema().empty()) return if_usable(table, span);
  }
  return provider != nullptr ? provider->find(*this, {&name, 1}, span) : nullptr;
}

// PostgreSQL's views follow a table through a change of name. Where it was dropped, engines look the name up again.
const Table* Catalog::follow(const ViewSource& source, bool is_postgres, Span span) const {
  const Table& before = *source.original;
  const Table* table = find_by_id(before.id);
  if (table == nullptr) return find(source.path, span);
  const auto took_the_name = [&](const Table* other) { return other != table && other->schema() == before.schema(); };
  const bool has_moved = !(table->path.back() == before.path.back() && table->schema() == before.schema());
  if (has_moved && !is_postgres && std::ranges::any_of(tables_named(before.path.back()), took_the_name)) {
    fail(Code::AmbiguousName, span,
         format("{} became {} after the view was made, and another table took its name", dotted(source.path),
                dotted(table->path)),
         "engines differ in which of them it reads; make the view again, or set sql.dialect to postgres");
  }

  return if_usable(table, span);
}

const Table& Catalog::get(List<Name> path, Span span) const {
  if (const Table* table = find(path, span)) return *table;
  NearestName nearest(path.back().text);
  for (const auto& [name, id] : by_name_) nearest.consider(name.text);
  fail(Code::UnknownTable, span, format("unknown table {}", dotted(path)),
       by_name_.empty() && provider == nullptr ? "the catalog has no tables" : nearest.hint());
}

const DeclaredType* Catalog::find_type(List<Name> path, List<Name> search_path, Span span) const {
  const auto [first, end] = declared_types.equal_range(path.back());
  const auto in_schema = [first = first, end = end](const Name& schema) -> const DeclaredType* {
    const Name wanted = is_default_schema(schema) ? Name() : schema;
    const auto found = std::find_if(first, end, [&](const auto& entry) { return entry.second.schema == wanted; });
    return found == end ? nullptr : &found->second;
  };
  for (const Name& schema : path.size() > 1 ? path.last(2).first(1) : search_path) {
    if (const DeclaredType* type = in_schema(schema)) return type;
  }
  // One that was declared without a schema is in whichever was current then.
  if (const DeclaredType* type = in_schema({})) return type;
  if (first == end || path.size() > 1) return nullptr;
  if (std::next(first) == end) return &first->second;
  fail(Code::AmbiguousName, span, format("type {} is in several schemas", dotted(path)), "write its schema");
}

List<const Function*> Catalog::functions_named(std::string_view name) const {
  Vec<const Function*> own;
  for (const Function* function : functions_) {
    if (equal_ignoring_case(function->name, name)) own.push_back(function);
  }
  return own.empty() ? find_functions(name) : own.list();
}

void Catalog::add_function(const Function* function) {
  for (const Function* known : functions_named(function->name)) {
    const Declaration& added = *function->declaration;
    const bool is_hidden = known->declaration == nullptr && added.has_built_in_namesake && !added.overloads_built_in;
    const bool is_overload =
        known->kind == function->kind &&
        (known->declaration == nullptr ? added.overloads_built_in
                                       : known->declaration->overloads_built_in == added.overloads_built_in &&
                                             describe_parameters(*known->declaration) != describe_parameters(added));
    if (is_hidden || is_overload) continue;
    fail(Code::DuplicateName, {}, format("there is already a function {}", known->name),
         known->declaration == nullptr ? "if_built_in can overload a built-in of the same kind, or replace any" : "");
  }
  functions_.push_back(function);
}

Arena& Catalog::begin_file() { return *arenas_.emplace_back(std::make_shared<Arena>()); }

const Table& Catalog::put(const Table& table) {
  const Table* known = find_exactly(table.path);
  const TableId id = known != nullptr ? known->id : reserve_id();
  store(table, id);
  return *tables_[id];
}

TableId Catalog::reserve_id() {
  tables_.push_back(nullptr);
  return static_cast<TableId>(tables_.size() - 1);
}

void Catalog::update(const Table& table) { store(table, table.id); }

void Catalog::store(const Table& table, TableId id) {
  auto* stored = make<Table>(table);
  stored->id = id;
  remove(id);
  // A longer prefix still differs from the earlier tables' names.
  while (equal_ignoring_case(table.name().substr(0, unused_prefix_.size()), unused_prefix_)) unused_prefix_ += '_';
  by_name_.emplace(stored->path.back(), id);
  tables_[id] = stored;
  materialized_views += table.is_materialized ? 1 : 0;
}

void Catalog::remove(TableId id) {
  const Table* table = std::exchange(tables_[id], nullptr);
  derived.clear();
  if (table == nullptr) return;
  materialized_views -= table->is_materialized ? 1 : 0;
  const auto [first, end] = by_name_.equal_range(table->path.back());
  by_name_.erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == id; }));
}

void index_columns(Table& table, Span span) {
  if (std::ranges::any_of(table.columns, &Name::empty, &TableColumn::name))
    fail(Code::BadCatalog, span, "a column needs a name");
  Vec<NamePosition> index;
  index.reserve(table.columns.size());
  for (uint32_t i = 0; i < table.columns.size(); ++i) index.push_back({table.columns[i].name.hash, i});
  std::ranges::sort(index);
  table.column_index = index.list();
  for (uint32_t i = 0; i < table.columns.size(); ++i) {
    if (table.find_column(table.columns[i].name) == i) continue;
    fail(Code::DuplicateName, span,
         format("{} has two columns named {}", excerpt(table.name()), excerpt(table.columns[i].name.text)),
         "names match in any letter case");
  }
}

Value time_of(const Completeness& completeness, Type type) {
  const bool is_time = type.has_date() || type.is(TypeId::TimestampTz) || type.is_integer();
  const std::optional<Value> time = is_time ? convert(Value::of_text(completeness.time), type) : std::nullopt;
  if (time) return *time;
  fail(Code::BadCatalog, {},
       is_time ? format("completeUntil: '{}' is no {}", excerpt(completeness.time), to_string(type))
               : format("completeUntil: {} is no date, timestamp or integer", excerpt(completeness.column.text)));
}

uint32_t get_column(const Table& table, const Name& name, Span span) {
  if (const std::optional<uint32_t> ordinal = table.find_column(name)) return *ordinal;
  NearestName nearest(name.text);
  for (const TableColumn& column : table.columns) nearest.consider(column.name.text);
  fail(Code::UnknownColumn, span, format("{} has no column {}", excerpt(table.name()), excerpt(name.text)),
       nearest.hint());
}

}  // namespace tufa::core
