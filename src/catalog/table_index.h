#pragma once

#include <set>

#include "base/copy_on_write.h"
#include "base/function_ref.h"
#include "catalog/table.h"

namespace tufa::core {

// Tables by the hashes of their names, so a caller compares the names themselves. A copy shares what it does not
// change.
class TableIndex {
 public:
  void add(List<Name> path, TableId id);
  void remove(List<Name> path, TableId id);

  // These visit until `visit` returns false. The first takes any schema; an empty `schema` means that none is written.
  using Visit = FunctionRef<bool(TableId)>;
  void for_each_named(const Name& name, Visit visit) const;
  void for_each_at(const Name& schema, const Name& name, Visit visit) const;

 private:
  struct Entry {
    uint32_t name;
    uint32_t schema;
    TableId id;

    auto operator<=>(const Entry&) const = default;
  };

  static constexpr size_t shard_count = 64;

  static Entry entry_of(List<Name> path, TableId id);
  void scan(Entry first, bool in_any_schema, Visit visit) const;

  std::array<CopyOnWrite<std::set<Entry>>, shard_count> shards_;
};

}  // namespace tufa::core
