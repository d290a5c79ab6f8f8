#include "planner/cache/plan_cache.h"

#include <numeric>

#include "parser/normalizer.h"
#include "parser/rescan.h"

namespace tufa::core {
namespace {

constexpr size_t most_variants = 8;
// Texts that start alike are tried one by one. Further ones are found by their templates.
constexpr size_t most_alike = 8;
constexpr size_t entry_overhead = 1024;

std::optional<List<Value>> rebind(const CompiledPlan& plan, const Scanned& statement) {
  for (const Spelling& spelling : plan.spellings) {
    if (statement.text_of(statement.tokens[spelling.token].span) != spelling.text) return std::nullopt;
  }
  return plan.query->literals.rebind(statement.literals.list());
}

// The plan is immutable, so with the same values it gives the same bytes.
bool reproduces_itself(const CompiledPlan& plan) {
  const Literals& literals = plan.query->literals;
  if (!literals.replayable()) return false;
  Arena scratch;
  const Workspace workspace(scratch);
  const std::optional<List<Value>> values = rebind(plan, plan.request.statement);
  return values && std::ranges::equal(*values, literals.values(), identical);
}

size_t hash_of_start(std::string_view sql, std::string_view identity) {
  return hash_before_literals(sql) + (identity.empty() ? 0 : std::hash<std::string_view>()(identity));
}

}  // namespace

// No template has a NUL, so the last one in a key ends the identity.
std::string_view PlanCache::key_of(const Scanned& statement, std::string_view identity) {
  const std::string_view text = template_of(statement);
  return identity.empty() ? text : keep(format("{}{}{}", identity, '\0', text));
}

size_t PlanCache::Entry::bytes() const {
  return std::reduce(variant_bytes.begin(), variant_bytes.end(), key.size() + entry_overhead);
}

PlanCache::Outcome PlanCache::find(std::string_view key, const Scanned& statement, const Options& options,
                                   BoundPlan& into) const {
  return indexes_.with_own([&](Index& index) {
    const auto found = index.by_template.find(key);
    if (found == index.by_template.end()) return Outcome::Miss;
    found->second.was_used = true;
    for (Variant& variant : found->second.variants) {
      if (variant.plan->requested.options != options) continue;
      if (const std::optional<List<Value>> values = rebind(*variant.plan, statement)) {
        ++variant.hits;
        into.compiled = variant.plan;
        into.values = *values;
        return Outcome::Hit;
      }
    }
    return found->second.is_uncacheable ? Outcome::Uncacheable : Outcome::Miss;
  });
}

bool PlanCache::find_by_text(std::string_view sql, std::string_view identity, BoundPlan& into) const {
  const size_t start_hash = hash_of_start(sql, identity);
  return indexes_.with_own([&](Index& index) {
    for (auto [each, end] = index.by_start.equal_range(start_hash); each != end; ++each) {
      for (Variant& variant : each->second->variants) {
        const CompiledPlan& plan = *variant.plan;
        if (plan.identity() != identity) continue;
        std::optional<List<Value>> values =
            plan.literal_places ? rescan(sql, plan.text, *plan.literal_places) : std::nullopt;
        if (!values && plan.literal_places && plan.request.options.empty())
          values = rescan_respaced(sql, plan.request.statement);
        if (values) values = plan.query->literals.rebind(*values);
        if (!values) continue;
        each->second->was_used = true;
        ++variant.hits;
        into.compiled = variant.plan;
        into.values = *values;
        into.passed = plan.requested.passed;
        into.warnings = plan.requested.warnings;
        return true;
      }
    }
    return false;
  });
}

bool PlanCache::store(std::string_view key, const std::shared_ptr<const CompiledPlan>& plan) {
  const size_t bytes = plan->arena.heap_bytes();
  const bool is_sound = reproduces_itself(*plan);
  // Another query of its template may be small enough.
  if (most_templates_ == 0 || (is_sound ? bytes : 0) + key.size() + entry_overhead > most_bytes_) return false;
  const std::scoped_lock lock(writer_);
  // It was planned while the catalog changed.
  if (plan->catalog != catalog_) return true;
  auto known = positions_.find(key);
  if (known != positions_.end() && !is_sound) {
    remove(known->second);
    known = positions_.end();
  }
  if (known == positions_.end()) {
    const auto added = waiting_.entries.insert(waiting_.entries.end(),
                                               {std::string(key), hash_of_start(plan->text, plan->identity())});
    waiting_.bytes += added->bytes();
    known = positions_.emplace(added->key, added).first;
    indexes_.with_each([&](Index& index) {
      Indexed& indexed = index.by_template[added->key];
      indexed.is_uncacheable = !is_sound;
      if (index.by_start.count(added->start_hash) < most_alike) index.by_start.emplace(added->start_hash, &indexed);
    });
  }
  note_tables(*plan->query, *known->second);
  if (Entry& entry = *known->second; is_sound) {
    if (entry.variant_bytes.size() == most_variants) drop_least_used_variant(entry);
    entry.variant_bytes.push_back(bytes);
    queue_of(entry).bytes += bytes;
    indexes_.with_each([&](Index& index) { index.by_template[entry.key].variants.push_back({with_own_count(plan)}); });
  }
  make_room();
  return is_sound;
}

void PlanCache::note_tables(const Query& query, Entry& entry) {
  // Any view may come to answer it, and a new table's name may come to be taken. A connector knows more than the
  // catalog.
  entry.reads_whole_catalog |= query.stored_views != nullptr || query.write != nullptr || query.has_connectors;
  std::vector<uint32_t>& names = entry.table_names;
  for (const Table* table : concat(query.tables.list(), query.views.list())) {
    names.push_back(table->path.back().hash);
    for (const ViewSource& source : table->view_sources)
      names.insert(names.end(), {source.path.back().hash, source.original->path.back().hash});
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
}

bool PlanCache::move_to(const std::shared_ptr<const Catalog>& catalog) {
  std::shared_ptr<const Catalog> old;
  const std::scoped_lock lock(writer_);
  const std::optional<std::vector<uint32_t>> changed = catalog->names_changed_since(*catalog_);
  if (!changed) return false;
  const auto has_changed = [&](uint32_t name) { return std::ranges::binary_search(*changed, name); };
  for (Queue* queue : {&waiting_, &proven_}) {
    for (auto next = queue->entries.begin(); next != queue->entries.end();) {
      const auto entry = next++;
      if (entry->reads_whole_catalog || std::ranges::any_of(entry->table_names, has_changed)) remove(entry);
    }
  }
  old = std::exchange(catalog_, catalog);
  return true;
}

void PlanCache::drop_least_used_variant(Entry& entry) {
  std::vector<uint64_t> hits(entry.variant_bytes.size());
  indexes_.with_each([&](Index& index) {
    // Halving lets a variant that was once hot give way.
    std::vector<Variant>& variants = index.by_template[entry.key].variants;
    for (size_t i = 0; i < hits.size(); ++i) hits[i] += std::exchange(variants[i].hits, variants[i].hits / 2);
  });
  const auto least = std::ranges::min_element(hits) - hits.begin();
  indexes_.with_each([&](Index& index) {
    index.by_template[entry.key].variants.erase(index.by_template[entry.key].variants.begin() + least);
  });
  queue_of(entry).bytes -= entry.variant_bytes[least];
  entry.variant_bytes.erase(entry.variant_bytes.begin() + least);
}

void PlanCache::make_room() {
  // Readers can mark entries as fast as this clears them, so second chances are counted.
  size_t chances = positions_.size();
  while (positions_.size() > most_templates_ || waiting_.bytes + proven_.bytes > most_bytes_) {
    const bool too_many_wait = waiting_.entries.size() > std::max<size_t>(most_templates_ / 10, 1) ||
                               (waiting_.bytes > most_bytes_ / 10 && waiting_.bytes + proven_.bytes > most_bytes_);
    Queue& queue = too_many_wait || proven_.entries.empty() ? waiting_ : proven_;
    const auto oldest = queue.entries.begin();
    bool was_used = false;
    indexes_.with_each(
        [&](Index& index) { was_used |= std::exchange(index.by_template[oldest->key].was_used, false); });
    if (!was_used || chances == 0) {
      remove(oldest);
      continue;
    }
    --chances;
    queue.bytes -= oldest->bytes();
    proven_.bytes += oldest->bytes();
    oldest->is_proven = true;
    proven_.entries.splice(proven_.entries.end(), queue.entries, oldest);
  }
}

void PlanCache::remove(Position entry) {
  indexes_.with_each([&](Index& index) {
    const auto [first, last] = index.by_start.equal_range(entry->start_hash);
    const auto own =
        std::find_if(first, last, [&](const auto& each) { return each.second == &index.by_template[entry->key]; });
    if (own != last) index.by_start.erase(own);
    index.by_template.erase(entry->key);
  });
  positions_.erase(entry->key);
  Queue& queue = queue_of(*entry);
  queue.bytes -= entry->bytes();
  queue.entries.erase(entry);
}

void PlanCache::evict(std::string_view key) {
  const std::scoped_lock lock(writer_);
  if (const auto known = positions_.find(key); known != positions_.end()) remove(known->second);
}

size_t PlanCache::size() const {
  const std::scoped_lock lock(writer_);
  return positions_.size();
}

}  // namespace tufa::core
