#include "catalog/table_index.h"

namespace tufa::core {

TableIndex::Entry TableIndex::entry_of(List<Name> path, TableId id) {
  return {path.back().hash, path.size() > 1 ? path[path.size() - 2].hash : Name().hash, id};
}

void TableIndex::add(List<Name> path, TableId id) {
  shards_[path.back().hash % shard_count].edit().insert(entry_of(path, id));
}

void TableIndex::remove(List<Name> path, TableId id) {
  shards_[path.back().hash % shard_count].edit().erase(entry_of(path, id));
}

void TableIndex::scan(Entry first, bool in_any_schema, Visit visit) const {
  const std::set<Entry>& entries = shards_[first.name % shard_count].get();
  for (auto each = entries.lower_bound(first); each != entries.end() && each->name == first.name; ++each) {
    if ((!in_any_schema && each->schema != first.schema) || !visit(each->id)) return;
  }
}

void TableIndex::for_each_named(const Name& name, Visit visit) const { scan({name.hash, 0, 0}, true, visit); }

void TableIndex::for_each_at(const Name& schema, const Name& name, Visit visit) const {
  scan({name.hash, schema.hash, 0}, false, visit);
}

}  // namespace tufa::core
