#include <algorithm>

#include "catalog/catalog.h"

// How one version of a catalog becomes the next, and what they share.
namespace tufa::core {
namespace {

ValuePoint kept_point(ValuePoint point) { return {point.number, keep(point.text)}; }

template <class T, class Copy>
List<T> kept_items(List<T> items, Copy copy) {
  Vec<T> kept;
  kept.reserve(items.size());
  for (const T& item : items) kept.push_back(copy(item));
  return kept.list();
}

TableColumn with_kept_statistics(TableColumn column) {
  const ValueDistribution* known = column.statistics.distribution;
  if (known == nullptr) return column;
  const auto kept_common = [](const CommonValue& each) { return CommonValue{kept_point(each.value), each.share}; };
  column.statistics.distribution =
      make<ValueDistribution>(ValueDistribution{kept_items(known->common, kept_common), known->common_share,
                                                kept_items(known->bounds, kept_point), keep(known->alphabet)});
  return column;
}

// But for its columns.
Table* with_kept_facts(const Table& table) {
  Table* copy = make<Table>(table);
  copy->partitioned_by = keep(table.partitioned_by);
  copy->sorted_by = keep(table.sorted_by);
  copy->scan.filters = kept_items(table.scan.filters, [](std::string_view name) { return keep(name); });
  copy->complete_until = keep(table.complete_until);
  return copy;
}

List<TableColumn> stored_columns(const Table& table) {
  return table.is_materialized ? table.stored->columns : table.columns;
}

}  // namespace

Arena& Catalog::begin_file() {
  // What a file adds may point to any table as it is now.
  for (TableId id = 0; has_own_facts_ && id < tables_.size(); ++id) {
    if (tables_[id].facts == nullptr) continue;
    arenas_.push_back(std::move(tables_.edit(id).facts));
    arenas_.push_back(std::move(tables_.edit(id).columns));
  }
  has_own_facts_ = false;
  const auto arena = std::make_shared<Arena>(Arena::StartSmall());
  arenas_.push_back(arena);
  return *arena;
}

const Table& Catalog::put(const Table& table) {
  const Table* known = find_exactly(table.path);
  const TableId id = known != nullptr ? known->id : reserve_id();
  store(table, id);
  return *find_by_id(id);
}

void Catalog::put_facts(const Table& table) {
  Place place = tables_[table.id];
  List<TableColumn> columns = stored_columns(table);
  if (columns.data() != stored_columns(*place.table).data()) {
    place.columns = std::make_shared<Arena>(Arena::StartSmall());
    const Workspace workspace(*place.columns);
    columns = kept_items(columns, with_kept_statistics);
  }
  place.facts = std::make_shared<Arena>(Arena::StartSmall());
  const Workspace workspace(*place.facts);
  Table* copy = with_kept_facts(table);
  Table* stored = table.is_materialized ? with_kept_facts(*table.stored) : copy;
  stored->columns = columns;
  if (table.is_materialized) copy->stored = stored;
  place.table = copy;
  derived.clear();
  tables_.edit(copy->id) = std::move(place);
  has_own_facts_ = true;
}

TableId Catalog::reserve_id() {
  tables_.push_back({});
  return static_cast<TableId>(tables_.size() - 1);
}

void Catalog::update(const Table& table) { store(table, table.id); }

void Catalog::store(const Table& table, TableId id) {
  auto* stored = make<Table>(table);
  stored->id = id;
  remove(id);
  // A longer prefix still differs from the earlier tables' names.
  while (equal_ignoring_case(table.name().substr(0, unused_prefix_.size()), unused_prefix_)) unused_prefix_ += '_';
  by_name_.add(stored->path, id);
  tables_.edit(id).table = stored;
  materialized_views += table.is_materialized ? 1 : 0;
}

void Catalog::remove(TableId id) {
  const Table* table = std::exchange(tables_.edit(id).table, nullptr);
  derived.clear();
  if (table == nullptr) return;
  materialized_views -= table->is_materialized ? 1 : 0;
  by_name_.remove(table->path, id);
}

std::optional<std::vector<uint32_t>> Catalog::names_changed_since(const Catalog& old) const {
  const bool has_same_files = arenas_.size() == old.arenas_.size() &&
                              (arenas_.size() == 0 || arenas_[arenas_.size() - 1] == old.arenas_[arenas_.size() - 1]);
  const bool has_same_types = has_same_files || (declared_types.empty() && old.declared_types.empty());
  const bool has_same_workers = worker_aggregates && old.worker_aggregates
                                    ? std::ranges::equal(*worker_aggregates, *old.worker_aggregates)
                                    : !worker_aggregates && !old.worker_aggregates;
  if (!has_same_types || !has_same_workers || provider != old.provider || connectors != old.connectors ||
      table_functions != old.table_functions || functions_ != old.functions_ || engine != old.engine ||
      unused_prefix_ != old.unused_prefix_ || cubes.size() != old.cubes.size() ||
      materialized_views != old.materialized_views)
    return std::nullopt;
  std::vector<uint32_t> names;
  tables_.for_each_unshared(old.tables_, [&](size_t id) {
    const Table* now = id < tables_.size() ? tables_[id].table : nullptr;
    const Table* before = id < old.tables_.size() ? old.tables_[id].table : nullptr;
    for (const Table* table : {now, before}) {
      if (now != before && table != nullptr) names.push_back(table->path.back().hash);
    }
  });
  std::ranges::sort(names);
  return names;
}

}  // namespace tufa::core
