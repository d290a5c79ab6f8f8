#include "physical/labels.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tufa::core {
namespace {

// A count for each name, in the arena.
class NameCounts {
 public:
  explicit NameCounts(size_t most_names) : slots_(std::bit_ceil(2 * most_names + 2), 0) {
    entries_.reserve(most_names);
  }

  bool contains(std::string_view name) { return slot_of(name) != 0; }

  uint32_t& operator[](std::string_view name) {
    uint32_t& slot = slot_of(name);
    if (slot == 0) {
      entries_.push_back({name});
      slot = static_cast<uint32_t>(entries_.size());
    }
    return entries_[slot - 1].count;
  }

 private:
  struct Entry {
    std::string_view name;
    uint32_t count = 0;
  };

  // Eight bytes at a time, and the same in any letter case.
  static uint64_t hash_of(std::string_view name) {
    constexpr uint64_t lower_case = 0x2020202020202020;
    constexpr uint64_t odd = 0x9E3779B97F4A7C15;
    uint64_t word = 0;
    if (name.size() < sizeof word) return Name(name).hash * odd;
    uint64_t hash = name.size();
    for (size_t at = 0; at < name.size(); at += sizeof word) {
      std::memcpy(&word, name.data() + std::min(at, name.size() - sizeof word), sizeof word);
      hash = (std::rotl(hash, 29) ^ (word | lower_case)) * odd;
    }
    return hash;
  }

  uint32_t& slot_of(std::string_view name) {
    for (size_t i = hash_of(name) >> (64 - std::countr_zero(slots_.size()));; ++i) {
      uint32_t& slot = slots_[i & (slots_.size() - 1)];
      if (slot == 0 || equal_ignoring_case(entries_[slot - 1].name, name)) return slot;
    }
  }

  Vec<uint32_t> slots_;  // Positions in `entries_`, counted from 1.
  Vec<Entry> entries_;   // They never move, so a count can be held on to.
};

std::string_view joined(std::string_view first, char separator, std::string_view second) {
  char* text = allocate<char>(first.size() + 1 + second.size());
  *std::ranges::copy(first, text).out = separator;
  std::ranges::copy(second, text + first.size() + 1);
  return {text, first.size() + 1 + second.size()};
}

}  // namespace

List<lowered::Declared> label_columns(const Query& query, Columns defined) {
  Vec<lowered::Declared> labels;
  labels.reserve(query.column_count());
  for (ColumnId id = 0; id < query.column_count(); ++id)
    labels.push_back({query.column(id).name, query.column(id).type, query.column(id).labelled_as});
  if (defined.empty()) return labels.list();

  Vec<bool> is_defined(query.column_count(), false);
  for (const ColumnId id : defined) is_defined[labels[id].labelled_as] = true;
  NameCounts wanted(defined.size());
  Vec<std::pair<ColumnId, const uint32_t*>> rivals;  // Each column, and how many want its name.
  rivals.reserve(defined.size());
  size_t clashes = 0;
  for (ColumnId id = 0; id < query.column_count(); ++id) {
    if (!is_defined[id]) continue;
    rivals.push_back({id, &++wanted[labels[id].name]});
    clashes += *rivals.back().second > 1 ? 1 : 0;
  }
  if (clashes == 0) return labels.list();

  // At most two columns share each clash, and each takes a stem and perhaps a numbered name.
  NameCounts taken(4 * clashes);
  for (const auto& [id, count] : rivals) {
    if (*count == 1) continue;
    const Column& column = query.column(id);
    const std::string_view stem = column.qualifier.empty() ? column.name : joined(column.qualifier, '.', column.name);
    uint32_t& uses = taken[stem];
    if (uses == 0 && !column.qualifier.empty() && wanted.contains(stem)) uses = 1;
    labels[id].name = stem;
    while (++uses > 1) {
      labels[id].name = joined(stem, '_', std::to_string(uses));
      if (wanted.contains(labels[id].name) || taken.contains(labels[id].name)) continue;
      taken[labels[id].name] = 1;
      break;
    }
  }
  for (lowered::Declared& label : labels) label.name = labels[label.labelled_as].name;
  return labels.list();
}

}  // namespace tufa::core
