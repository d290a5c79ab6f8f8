#include "views/candidates.h"

#include <algorithm>

namespace tufa::core {

void Misfits::add(const Misfit& misfit, bool is_from_matching) {
  constexpr size_t most_kept = 3;
  Misfit* known = std::ranges::find(first_, misfit.name, &Misfit::name);
  if (known == first_.end() && first_.size() < most_kept) {
    first_.push_back(misfit);
    known = &first_.back();
  } else if (known == first_.end()) {
    has_more_ = true;
    known = &first_.back();
  }
  if (!is_from_matching || known < first_.begin() + from_matching_) return;
  *known = misfit;
  std::swap(*known, first_[from_matching_++]);
}

Candidates::Candidates(const ViewIndex& index, const QueryPart& part, const Columns& read, bool is_aggregated,
                       Misfits& misfits)
    : part_(part),
      costs_(part.query.options),
      is_aggregated_(is_aggregated),
      misfits_(misfits),
      bounds_(index.ranges().bounds_of(part)) {
  for (const SelectProjectJoin::Source& source : part.form.sources()) {
    const Scan* scan = source.scan();
    if (scan == nullptr) continue;
    has_statistics_ &= scan->table->rows.has_value();
    const ViewIndex::ColumnBits bits{ViewIndex::bits_of(*scan, read.detail), ViewIndex::bits_of(*scan, read.any)};
    Use* use = std::ranges::find(uses_, scan->table, &Use::table);
    if (use == uses_.end()) {
      uses_.push_back({scan->table, 1, bits});
    } else {
      *use = {scan->table, use->mentions + 1, {use->read.detail & bits.detail, use->read.any & bits.any}};
    }
  }
  facts_cost_ = cost_with({}, 0);
  for (const Use& use : uses_) {
    for (const ViewIndex::Group& group : index.groups_under(use.table)) add(group);
  }
}

void Candidates::add(const ViewIndex::Group& group) {
  const StoredView& first = *group.entries[0].view;
  if (group.is_grouped && !is_aggregated_) {
    if (!first.is_cube && !misfits_.is_full())
      misfits_.add(first, "it is grouped, and no aggregate of the query is directly over its tables");
    return;
  }
  ViewIndex::ColumnBits read;
  for (size_t position = 0; position < group.members.size(); ++position) {
    const ViewIndex::Member& member = group.members[position];
    const Use* use = std::ranges::find(uses_, member.table, &Use::table);
    if (use == uses_.end() && !member.is_optional) {
      if (!misfits_.is_full()) misfits_.add(first, "its tables, joins or filters are not the query's");
      return;
    }
    if (use == uses_.end() || (position > 0 && group.members[position - 1].table == member.table)) continue;
    read.detail |= ViewIndex::at_position(use->read.detail, position);
    read.any |= ViewIndex::at_position(use->read.any, position);
  }
  advance_and_queue({&group, read, heap_.size()});
}

std::string_view Candidates::why_not(const ViewIndex::Entry& entry, const Cursor& cursor) const {
  if ((cursor.read.detail & ~entry.has.detail) != 0 && cursor.group->is_grouped)
    return "a group key or a filter does not follow from its dimensions";
  if ((cursor.read.any & ~entry.has.any) != 0) return "it lacks a column that the query reads";
  return RangeIndex::passes(entry.gate, bounds_) ? std::string_view()
                                                 : "its tables, joins or filters are not the query's";
}

void Candidates::advance_and_queue(Cursor cursor) {
  const ViewIndex::Group& group = *cursor.group;
  while (cursor.position < group.entries.size()) {
    if (cursor.position % ViewIndex::run_length == 0 && misfits_.is_full() &&
        !why_not(group.runs[cursor.position / ViewIndex::run_length], cursor).empty()) {
      cursor.position += ViewIndex::run_length;
      continue;
    }
    const ViewIndex::Entry& entry = group.entries[cursor.position];
    const std::string_view why = why_not(entry, cursor);
    if (why.empty()) {
      cursor.cost = cost_with(group.members, entry.view->rows);
      heap_.push_back(cursor);
      return std::push_heap(heap_.begin(), heap_.end());
    }
    if (!misfits_.is_full()) misfits_.add(*entry.view, why);
    ++cursor.position;
  }
}

const StoredView* Candidates::next() {
  if (last_) {
    ++last_->position;
    advance_and_queue(*last_);
    last_.reset();
  }
  if (heap_.empty()) return nullptr;
  std::pop_heap(heap_.begin(), heap_.end());
  const Cursor cheapest = heap_.back();
  heap_.pop_back();
  last_ = cheapest;
  last_cost_ = cheapest.cost;
  return cheapest.group->entries[cheapest.position].view;
}

// Joins are not ordered yet, so it takes each row to be read, to enter one join, and the largest input to be grouped.
double Candidates::cost_with(List<ViewIndex::Member> members, double rows) const {
  double total = rows;
  double largest = rows;
  size_t inputs = part_.form.sources().size() + (members.empty() ? 0 : 1);
  for (const Use& use : uses_) {
    const size_t covered =
        std::min<size_t>(use.mentions, std::ranges::count(members, use.table, &ViewIndex::Member::table));
    inputs -= covered;
    if (covered == use.mentions) continue;
    total += static_cast<double>(use.mentions - covered) * stored_rows(*use.table);
    largest = std::max(largest, stored_rows(*use.table));
  }
  return costs_.reading(total) + costs_.handling((inputs > 1 ? total : 0) + (is_aggregated_ ? largest : 0));
}

}  // namespace tufa::core
