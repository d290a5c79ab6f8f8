#pragma once

#include <list>
#include <unordered_map>

#include "planner/compile.h"
#include "planner/per_thread.h"

namespace tufa::core {

// Optimized plans by template, for one set of settings.
//
// A new template waits in a short queue, and joins the main one only if it is hit before its turn comes,
// so that a stream of one-off queries pushes out only its own kind.
class PlanCache {
 public:
  PlanCache(std::shared_ptr<const Catalog> catalog, size_t most_templates, size_t most_bytes)
      : most_templates_(most_templates), most_bytes_(most_bytes), catalog_(std::move(catalog)) {}

  enum class Outcome : uint8_t { Hit, Miss, Uncacheable };

  // The template, for one user and search path.
  static std::string_view key_of(const Scanned& statement, std::string_view identity);

  // On a hit, sets `compiled` and `values`, allocating in the current workspace. It locks only this thread's index.
  Outcome find(std::string_view key, const Scanned& statement, const Options& options, BoundPlan& into) const;
  // The same for a text that is a stored plan's but for its literals and spacing. It also sets that plan's options.
  bool find_by_text(std::string_view sql, std::string_view identity, BoundPlan& into) const;
  // False where the plan failed its check or is too large: the template is then marked as uncacheable.
  bool store(std::string_view key, const std::shared_ptr<const CompiledPlan>& plan);
  void evict(std::string_view key);
  // Drops the plans that might differ under the new catalog. False if any might, and a new cache is needed.
  bool move_to(const std::shared_ptr<const Catalog>& catalog);
  size_t size() const;

 private:
  // A hit writes to both of these, so each thread's have cache lines of their own.
  struct alignas(128) Variant {
    std::shared_ptr<const CompiledPlan> plan;
    uint64_t hits = 0;
  };

  // One thread's copy of a template.
  struct alignas(128) Indexed {
    std::vector<Variant> variants;
    bool is_uncacheable = false;
    bool was_used = false;
  };

  struct Index {
    std::unordered_map<std::string_view, Indexed> by_template;
    std::unordered_multimap<size_t, Indexed*> by_start;  // Of the text that each was first stored with.
  };

  struct Entry {
    std::string key;
    size_t start_hash;
    std::vector<size_t> variant_bytes;
    bool is_proven = false;
    std::vector<uint32_t> table_names = {};  // The hashes of those that its plans have looked up.
    bool reads_whole_catalog = false;

    size_t bytes() const;
  };

  struct Queue {
    std::list<Entry> entries;
    size_t bytes = 0;
  };

  using Position = std::list<Entry>::iterator;

  Queue& queue_of(const Entry& entry) { return entry.is_proven ? proven_ : waiting_; }
  void drop_least_used_variant(Entry& entry);
  void make_room();
  static void note_tables(const Query& query, Entry& entry);
  void remove(Position entry);

  size_t most_templates_;
  size_t most_bytes_;
  PerThread<Index> indexes_;

  mutable std::mutex writer_;
  std::shared_ptr<const Catalog> catalog_;  // The newest.
  std::unordered_map<std::string_view, Position> positions_;
  Queue waiting_;
  Queue proven_;
};

}  // namespace tufa::core
