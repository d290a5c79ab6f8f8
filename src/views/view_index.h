#pragma once

#include <deque>
#include <unordered_map>

#include "views/range_index.h"

namespace tufa::core {

// A catalog's cubes and materialized views, arranged so that a query spends a few instructions on each that has other
// tables, lacks one of its columns or is filtered more narrowly. It lets some through that then do not match.
class ViewIndex {
 public:
  // Columns are bits of a word. Several may share one.
  struct ColumnBits {
    uint64_t detail = 0;  // Read for each fact: in keys, filters and joins, or where there is no GROUP BY.
    uint64_t any = 0;     // Those, and the ones that are aggregated.
  };
  struct Entry {
    ColumnBits has;
    RangeIndex::Gate gate;
    const StoredView* view;
  };
  struct Member {
    const Table* table;
    bool is_optional;

    auto operator<=>(const Member&) const = default;
  };
  // Views over the same tables, those with the fewest rows first.
  struct Group {
    std::vector<Member> members;  // Sorted.
    bool is_grouped;
    std::vector<Entry> entries = {};
    std::vector<Entry> runs = {};  // For each run of entries, one that lets through all that any of them does.
  };
  static constexpr size_t run_length = 32;
  // One that can answer nothing.
  struct LeftOut {
    std::string name;
    bool is_cube;
    std::string why;
    bool is_broken;  // It does not even bind.
  };

  // Each view is bound in an arena of its own.
  Arena& new_arena(size_t most_bytes) { return arenas_.emplace_back(most_bytes); }
  // `declared` is null for a cube.
  void add(const StoredView& view, const Table* declared);
  // `table` is the name of one that it reads.
  void leave_out(const Name& table, LeftOut view) { left_out_.emplace(table, std::move(view)); }
  void finish();

  // Each group is listed under one table that all its queries have.
  List<Group> groups_under(const Table* table) const;
  const StoredView* stored_for(const Table& declared) const;
  auto left_out_over(const Name& table) const { return left_out_.equal_range(table); }
  const RangeIndex& ranges() const { return ranges_; }

  static uint64_t bits_of(const Scan& scan, const ColumnSet& columns);
  // For a table that is first at `position` among a group's members.
  static uint64_t at_position(uint64_t bits, size_t position) {
    return std::rotl(bits, static_cast<int>(position) * 11);
  }

 private:
  std::deque<Arena> arenas_;
  std::vector<const StoredView*> matchable_;
  std::unordered_map<const Table*, std::vector<Group>> groups_;
  std::unordered_map<const Table*, const StoredView*> by_declaration_;
  std::unordered_multimap<Name, LeftOut, NameHash> left_out_;
  RangeIndex ranges_;
};

}  // namespace tufa::core
