#include "catalog/table_provider.h"

#include <mutex>

#include "catalog/json_names.h"

namespace tufa::core {

const Table* TableProvider::find(const Catalog& catalog, List<Name> path, Span span) {
  std::vector<std::string> key;
  Vec<Name> lowered;
  for (const Name& part : path) {
    key.push_back(part.is_exact ? std::string(part.text) : lower(part.text));
    lowered.push_back(Name(keep(key.back())));
  }
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) return found->second->table;
  }
  // Outside the lock, since the engine may be slow. If two threads ask at once, the first answer stands.
  auto entry = std::make_unique<Entry>();
  const auto fail_because = [&](std::string_view reason) {
    fail(Code::BadCatalog, span, format("cannot get table {}: {}", excerpt(key.back()), reason));
  };
  try {
    const Workspace workspace(entry->arena);
    if (std::optional<Table> table = source_(lowered.list())) {
      table->scan.filters =
          map_list(table->scan.filters, [&](std::string_view name) { return scan_filter_named(catalog, name); });
      entry->table = make<Table>(*table);
    }
  } catch (const Failure& failure) {
    fail_because(failure.message);
  }
  if (entry->table == nullptr) return nullptr;
  const std::unique_lock lock(mutex_);
  return known_.try_emplace(std::move(key), std::move(entry)).first->second->table;
}

}  // namespace tufa::core
