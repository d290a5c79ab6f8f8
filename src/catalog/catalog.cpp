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
  const Table* found = nullptr;
  by_name_.for_each_at(path.size() > 1 ? path[path.size() - 2] : Name(), path.back(), [&](TableId id) {
    if (std::ranges::equal(find_by_id(id)->path, path)) found = find_by_id(id);
    return found == nullptr;
  });
  return found;
}

std::vector<const Table*> Catalog::tables_named(const Name& name, size_t most) const {
  std::vector<const Table*> found;
  by_name_.for_each_named(name, [&](TableId id) {
    if (find_by_id(id)->path.back() == name) found.push_back(find_by_id(id));
    return found.size() < most;
  });
  return found;
}

std::vector<const Table*> Catalog::tables_at(const Name& schema, const Name& name) const {
  std::vector<const Table*> found;
  by_name_.for_each_at(schema, name, [&](TableId id) {
    const List<Name> path = find_by_id(id)->path;
    if (schema.empty() ? path.size() == 1 && path[0] == name : ends_with(path, {{schema, name}}))
      found.push_back(find_by_id(id));
    return true;
  });
  return found;
}

const Table* Catalog::find_in_schema(const Name& schema, const Name& name) const {
  const auto find_under = [&](const Name& written) -> const Table* {
    const std::vector<const Table*> tables = tables_at(written, name);
    const auto found = std::ranges::find(tables, schema, &Table::schema);
    return found == tables.end() ? nullptr : *found;
  };
  if (const Table* table = find_under({})) return table;
  if (!schema.empty()) return find_under(schema);
  for (const std::string_view written : default_schemas) {
    if (const Table* table = find_under(Name(written))) return table;
  }
  return nullptr;
}

std::vector<const Table*> Catalog::tables() const {
  std::vector<const Table*> all;
  for (TableId id = 0; id < tables_.size(); ++id) {
    if (const Table* table = find_by_id(id)) all.push_back(table);
  }
  return all;
}

const Table* Catalog::find_declared(List<Name> path, Span span) const {
  if (const Table* table = find_exactly(path)) return table;
  if (const Table* table = path.size() == 2 ? find_exactly(path.last(1)) : nullptr) {
    if (is_default_schema(path[0]) || table->implied_schema == path[0]) return table;
  }
  std::vector<const Table*> found =
      path.size() > 1 ? tables_at(path[path.size() - 2], path.back()) : tables_named(path[0]);
  std::erase_if(found, [&](const Table* table) { return !ends_with(table->path, path); });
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
  if (const Table* table = find_in_schema({}, name)) return if_usable(table, span);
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
  const std::vector<const Table*> all = tables();
  for (const Table* table : all) nearest.consider(table->name());
  fail(Code::UnknownTable, span, format("unknown table {}", dotted(path)),
       all.empty() && provider == nullptr ? "the catalog has no tables" : nearest.hint());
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

const Completeness* keep(const Completeness* completeness) {
  if (completeness == nullptr) return nullptr;
  return make<Completeness>(Completeness{Name(keep(completeness->column.text)), keep(completeness->time)});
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
