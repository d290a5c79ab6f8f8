#include "catalog/catalog.h"

#include <algorithm>

#include "types/registry.h"

namespace tufa::core {
namespace {

bool ends_with(List<Name> path, List<Name> suffix) {
  return path.size() >= suffix.size() && std::ranges::equal(path.last(suffix.size()), suffix);
}

std::string dotted(List<Name> path) {
  return excerpt(join(path, ".", [](const Name& part) { return part.text; }));
}

}  // namespace

const Table* Catalog::find_exactly(List<Name> path) const {
  for (auto [entry, end] = by_name_.equal_range(path.back()); entry != end; ++entry) {
    if (std::ranges::equal(tables_[entry->second]->path, path)) return tables_[entry->second];
  }
  return nullptr;
}

const Table* Catalog::find(List<Name> path, Span span) const {
  if (const Table* table = find_exactly(path)) return table;
  if (path.size() == 2 && is_default_schema(path[0])) {
    if (const Table* table = find_exactly(path.last(1))) return table;
  }
  Vec<size_t> found;
  for (auto [entry, end] = by_name_.equal_range(path.back()); entry != end; ++entry) {
    if (ends_with(tables_[entry->second]->path, path)) found.push_back(entry->second);
  }
  if (found.empty()) return provider != nullptr ? provider->find(path, span) : nullptr;
  if (found.size() == 1) return tables_[found[0]];
  std::ranges::sort(found);
  fail(Code::AmbiguousName, span, format("table {} is in several schemas", dotted(path)),
       format("write {}", join(found, " or ", [&](size_t index) { return tables_[index]->full_name(); })));
}

const Table& Catalog::get(List<Name> path, Span span) const {
  if (const Table* table = find(path, span)) return *table;
  NearestName nearest(path.back().text);
  for (const Table* table : tables_) nearest.consider(table->name());
  fail(Code::UnknownTable, span, format("unknown table {}", dotted(path)),
       tables_.empty() && provider == nullptr ? "the catalog has no tables" : nearest.hint());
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
    if (known->declaration == nullptr || known->kind != function->kind ||
        std::ranges::equal(known->declaration->parameters, function->declaration->parameters)) {
      fail(Code::DuplicateName, {}, format("there is already a function {}", known->name));
    }
  }
  functions_.push_back(function);
}

Arena& Catalog::begin_file() { return *arenas_.emplace_back(std::make_shared<Arena>()); }

void Catalog::put(const Table& table) {
  const Table* stored = make<Table>(table);
  for (auto [entry, end] = by_name_.equal_range(table.path.back()); entry != end; ++entry) {
    if (std::ranges::equal(tables_[entry->second]->path, table.path)) {
      tables_[entry->second] = stored;
      return;
    }
  }
  // A longer prefix still differs from the earlier tables' names.
  while (equal_ignoring_case(table.name().substr(0, unused_prefix_.size()), unused_prefix_)) unused_prefix_ += '_';
  by_name_.emplace(table.path.back(), tables_.size());
  tables_.push_back(stored);
}

void Catalog::remove(const Table& table) {
  const auto position = static_cast<size_t>(std::ranges::find(tables_, &table) - tables_.begin());
  if (position == tables_.size()) return;
  tables_.erase(tables_.begin() + static_cast<std::ptrdiff_t>(position));
  std::erase_if(by_name_, [&](const auto& entry) { return entry.second == position; });
  for (auto& entry : by_name_) entry.second -= entry.second > position ? 1 : 0;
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

uint32_t get_column(const Table& table, const Name& name, Span span) {
  if (const std::optional<uint32_t> ordinal = table.find_column(name)) return *ordinal;
  NearestName nearest(name.text);
  for (const TableColumn& column : table.columns) nearest.consider(column.name.text);
  fail(Code::UnknownColumn, span, format("{} has no column {}", excerpt(table.name()), excerpt(name.text)),
       nearest.hint());
}

}  // namespace tufa::core
