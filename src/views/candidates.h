#pragma once

#include "plan/cost.h"
#include "views/view_index.h"

namespace tufa::core {

// Why views did not answer, for explain. It keeps the first few.
class Misfits {
 public:
  struct Misfit {
    std::string_view name;
    bool is_cube;
    std::string_view why;
  };

  // A reason that matching found replaces one that the index gave.
  void add(const Misfit& misfit, bool is_from_matching);
  void add(const StoredView& view, std::string_view why, bool is_from_matching = false) {
    add({view.name, view.is_cube, why}, is_from_matching);
  }
  bool is_full() const { return has_more_; }
  List<Misfit> first() const { return first_.list(); }

 private:
  Vec<Misfit> first_;
  size_t from_matching_ = 0;  // These come first.
  bool has_more_ = false;
};

// The views that the index lets through for a part of a query, the cheapest first.
class Candidates {
 public:
  struct Columns {
    ColumnSet detail;
    ColumnSet any;
  };

  Candidates(const ViewIndex& index, const QueryPart& part, const Columns& read, bool is_aggregated, Misfits& misfits);

  // Null after the last.
  const StoredView* next();
  // Whether statistics say that the one just given costs more than the tables themselves.
  bool is_dearer_than_facts() const { return has_statistics_ && last_cost_ > facts_cost_; }

 private:
  struct Use {
    const Table* table;
    size_t mentions;
    ViewIndex::ColumnBits read;  // By every mention.
  };
  struct Cursor {
    const ViewIndex::Group* group;
    ViewIndex::ColumnBits read;
    size_t order;  // It decides between equal costs.
    size_t position = 0;
    double cost = 0;

    bool operator<(const Cursor& other) const { return std::pair(cost, order) > std::pair(other.cost, other.order); }
  };

  void add(const ViewIndex::Group& group);
  // Empty if the index lets it through.
  std::string_view why_not(const ViewIndex::Entry& entry, const Cursor& cursor) const;
  void advance_and_queue(Cursor cursor);
  // With a view of so many rows in place of its members.
  double cost_with(List<ViewIndex::Member> members, double rows) const;

  const QueryPart& part_;
  Costs costs_;
  bool is_aggregated_;
  Misfits& misfits_;
  RangeIndex::Bounds bounds_;
  Vec<Use> uses_;
  Vec<Cursor> heap_;
  std::optional<Cursor> last_;
  bool has_statistics_ = true;
  double facts_cost_ = 0;
  double last_cost_ = 0;
};

}  // namespace tufa::core
