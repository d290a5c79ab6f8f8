#pragma once

#include <functional>
#include <map>
#include <shared_mutex>

#include "catalog/table.h"

namespace tufa::core {

class Catalog;

// Asks the engine for a table when it is first named, and remembers the answer, so that one catalog always
// means the same. That there is no such table is not remembered: it may be created.
class TableProvider {
 public:
  // It makes the table in the current workspace.
  using Source = std::function<std::optional<Table>(List<Name> path)>;

  explicit TableProvider(Source source) : source_(std::move(source)) {}

  // `catalog` has the functions that its scan may name.
  const Table* find(const Catalog& catalog, List<Name> path, Span span);

 private:
  struct Entry {
    Arena arena;
    const Table* table = nullptr;
  };

  Source source_;
  std::shared_mutex mutex_;
  std::map<std::vector<std::string>, std::unique_ptr<Entry>> known_;
};

}  // namespace tufa::core
