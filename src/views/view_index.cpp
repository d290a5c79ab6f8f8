#include "views/view_index.h"

#include <algorithm>

#include "plan/traverse.h"

namespace tufa::core {
namespace {

// A query can join a parent table again by its key, and then reads no other column of it from the view.
bool can_be_joined_again(const StoredSource& source, const StoredView& view, const ColumnSet& in_dimensions) {
  if (source.on)
    return source.is_optional && (columns_of(*source.on) - ColumnSet(source.scan->columns)).subset_of(in_dimensions);
  EqualColumns equal;
  for (const Expr* conjunct : view.conjuncts) {
    if (EqualColumns::is_equality(*conjunct)) equal.add(*conjunct);
  }
  return source.is_optional && std::ranges::all_of(source.foreign_key, [&](KeyColumns pair) {
           return equal.class_of(pair.child).intersects(in_dimensions);
         });
}

ViewIndex::ColumnBits columns_in(const StoredView& view, List<ViewIndex::Member> members) {
  ColumnSet in_dimensions;
  ColumnSet any;
  for (const StoredTable& table : view.tables) {
    for (const Computed& key : table.keys) in_dimensions |= key.value->columns;
    for (const Call& call : table.calls) any |= used_columns(call);
    for (const StoredColumn& column : table.columns) {
      if (column.dimension != nullptr) in_dimensions |= column.dimension->columns;
    }
  }
  ColumnSet detail = in_dimensions | columns_of(view.conjuncts);
  for (const StoredSource& source : view.sources) detail |= columns_of(source.on.value_or(Exprs()));
  any |= detail;
  ViewIndex::ColumnBits bits;
  for (const StoredSource& source : view.sources) {
    const size_t position = std::ranges::find(members, source.scan->table, &ViewIndex::Member::table) - members.begin();
    const bool has_all = can_be_joined_again(source, view, in_dimensions);
    const size_t width = std::min<size_t>(source.scan->table->columns.size(), 64);
    const uint64_t all = has_all && width > 0 ? ~uint64_t{0} >> (64 - width) : 0;
    bits.detail |= ViewIndex::at_position(all | ViewIndex::bits_of(*source.scan, detail), position);
    bits.any |= ViewIndex::at_position(all | ViewIndex::bits_of(*source.scan, any), position);
  }
  return bits;
}

void add_entry(ViewIndex::Group& group, const ViewIndex::Entry& entry) {
  if (group.entries.size() % ViewIndex::run_length == 0) group.runs.push_back(entry);
  group.entries.push_back(entry);
  auto& [has, gate, first] = group.runs.back();
  has = {has.detail | entry.has.detail, has.any | entry.has.any};
  gate = {gate.axis == entry.gate.axis ? gate.axis : 0,
          {std::min(gate.ranks.low, entry.gate.ranks.low), std::max(gate.ranks.high, entry.gate.ranks.high)}};
}

}  // namespace

uint64_t ViewIndex::bits_of(const Scan& scan, const ColumnSet& columns) {
  uint64_t bits = 0;
  for (size_t i = 0; i < scan.columns.size(); ++i)
    bits |= uint64_t{columns.contains(scan.columns[i])} << (scan.ordinals[i] % 64);
  return bits;
}

void ViewIndex::add(const StoredView& view, const Table* declared) {
  if (declared != nullptr) by_declaration_.emplace(declared, &view);
  if (!view.why_unmatchable.empty()) {
    if (!view.definition->tables.empty())
      leave_out(view.reads[0]->path.back(),
                {std::string(view.name), view.is_cube, std::string(view.why_unmatchable), false});
    return;
  }
  ranges_.add(view);
  matchable_.push_back(&view);
}

void ViewIndex::finish() {
  ranges_.finish();
  std::ranges::stable_sort(matchable_, {}, [](const StoredView* view) {
    return std::tuple(view->rows, view->tables[0].keys.size(), view->tables[0].columns.size());
  });
  std::map<std::tuple<const Table*, bool, std::vector<Member>>, size_t> positions;
  const Workspace workspace(new_arena(SIZE_MAX), Workspace::stack_bytes_left());
  for (const StoredView* view : matchable_) {
    std::vector<Member> members;
    for (const StoredSource& source : view->sources) members.push_back({source.scan->table, source.is_optional});
    const Table* anchor = std::ranges::find(members, false, &Member::is_optional)->table;
    // By name, so that which columns share a bit does not depend on addresses.
    std::ranges::stable_sort(members, {},
                             [](const Member& each) { return std::pair(each.table->full_name(), each.is_optional); });
    std::vector<Group>& groups = groups_[anchor];
    const auto [known, is_new] = positions.try_emplace({anchor, view->is_grouped, members}, groups.size());
    if (is_new) groups.push_back({members, view->is_grouped});
    add_entry(groups[known->second], {columns_in(*view, members), ranges_.gate_of(*view), view});
  }
}

List<ViewIndex::Group> ViewIndex::groups_under(const Table* table) const {
  const auto found = groups_.find(table);
  return found != groups_.end() ? found->second : List<Group>();
}

const StoredView* ViewIndex::stored_for(const Table& declared) const {
  const auto found = by_declaration_.find(&declared);
  return found != by_declaration_.end() ? found->second : nullptr;
}

}  // namespace tufa::core
