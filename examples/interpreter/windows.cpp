// Window functions. Each row's frame is found by testing every row of its partition.
#include <algorithm>

#include "interpreter.h"

namespace interpreter {
namespace {

// One call over one partition, which is sorted in the call's order. Rows are known by their position in it.
class SortedPartition {
 public:
  SortedPartition(const view::WindowCall& call, const Rows& rows) : call_(call), rows_(rows), peer_group_(rows.size()) {
    for (size_t row = 1; row < rows.size(); ++row)
      peer_group_[row] =
          peer_group_[row - 1] + (std::is_eq(compare_by(call.order_by, rows[row - 1], rows[row])) ? 0 : 1);
  }

  Value value_at(int64_t row) const {
    const std::string_view name = call_.function.name;
    if (call_.frame) {
      const Rows frame = frame_of(row, *call_.frame);
      if (name == "FIRST_VALUE") return nth_value(frame, 1, {});
      if (name == "LAST_VALUE") return nth_value(Rows(frame.rbegin(), frame.rend()), 1, {});
      if (name == "NTH_VALUE") return nth_value(frame, argument(1, row, {}), {});
      return aggregate_directly(call_, frame);
    }
    const int64_t count = std::ssize(rows_);
    const int64_t before = std::ranges::lower_bound(peer_group_, peer_group_[row]) - peer_group_.begin();
    const int64_t through = std::ranges::upper_bound(peer_group_, peer_group_[row]) - peer_group_.begin();
    if (name == "ROW_NUMBER") return row + 1;
    if (name == "RANK") return before + 1;
    if (name == "DENSE_RANK") return peer_group_[row] + 1;
    if (name == "PERCENT_RANK") return to_double(before) / to_double(std::max<int64_t>(count - 1, 1));
    if (name == "CUME_DIST") return to_double(through) / to_double(count);
    if (name == "NTILE") return tile_of(row);
    if (name == "LAG" || name == "LEAD") return neighbour_of(row, name == "LEAD");
    refuse(name);
  }

 private:
  Value argument(size_t index, int64_t row, const Value& otherwise) const {
    return index < call_.args.size() ? evaluate(call_.args[index], rows_[row]) : otherwise;
  }

  // Where `other` lies against one edge of the frame of `row`.
  std::weak_ordering against_edge(int64_t other, int64_t row, view::FrameUnit unit, view::FrameEdge edge,
                                  const std::optional<view::Expr>& offset) const {
    if (edge == view::FrameEdge::UnboundedPreceding) return std::weak_ordering::greater;
    if (edge == view::FrameEdge::UnboundedFollowing) return std::weak_ordering::less;
    const int64_t distance = unit == view::FrameUnit::Rows ? other - row : peer_group_[other] - peer_group_[row];
    if (!offset) return distance <=> 0;
    const Value amount = evaluate(*offset, rows_[row]);
    const bool follows = edge == view::FrameEdge::Following;
    if (unit != view::FrameUnit::Range) return distance <=> (follows ? 1 : -1) * amount.as<int64_t>();
    const view::SortKey key = call_.order_by[0];
    const view::ExprKind step = follows != key.descending ? view::ExprKind::Add : view::ExprKind::Subtract;
    return compare(evaluate(key.value, rows_[other]), arithmetic(step, evaluate(key.value, rows_[row]), amount), key);
  }

  Rows frame_of(int64_t row, const view::Frame& frame) const {
    using enum view::FrameExclusion;
    Rows inside;
    for (int64_t other = 0; other < std::ssize(rows_); ++other) {
      const bool is_peer = peer_group_[other] == peer_group_[row];
      if (is_peer && (frame.exclusion == Group || frame.exclusion == (other == row ? CurrentRow : Ties))) continue;
      if (std::is_gteq(against_edge(other, row, frame.unit, frame.start, frame.start_offset)) &&
          std::is_lteq(against_edge(other, row, frame.unit, frame.end, frame.end_offset)))
        inside.push_back(rows_[other]);
    }
    return inside;
  }

  // The first argument in the nth of these rows, from 1.
  Value nth_value(const Rows& rows, const Value& nth, const Value& otherwise) const {
    if (nth.is_null()) return {};
    int64_t seen = 0;
    for (const Row& row : rows) {
      Value value = evaluate(call_.args[0], row);
      if (!(call_.ignore_nulls && value.is_null()) && ++seen == nth.as<int64_t>()) return value;
    }
    return otherwise;
  }

  Value neighbour_of(int64_t row, bool leads) const {
    const Value offset = argument(1, row, 1);
    if (offset.is_null()) return {};
    const int64_t steps = offset.as<int64_t>();
    if (steps == 0) return argument(0, row, {});
    const Rows onward =
        leads == (steps > 0) ? Rows(rows_.begin() + row + 1, rows_.end()) : Rows(rows_.rend() - row, rows_.rend());
    return nth_value(onward, steps > 0 ? offset : negate(offset), argument(2, row, {}));
  }

  // The first tiles take the rows that are left over, one each.
  Value tile_of(int64_t row) const {
    const Value tiles = argument(0, row, {});
    if (tiles.is_null()) return {};
    if (tiles.as<int64_t>() < 1) fail("NTILE needs at least one tile");
    const int64_t size = std::ssize(rows_) / tiles.as<int64_t>(), larger = std::ssize(rows_) % tiles.as<int64_t>();
    return 1 + (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size);
  }

  const view::WindowCall& call_;
  const Rows& rows_;
  std::vector<int64_t> peer_group_;  // Of each row, from 0. Peers are equal in the order.
};

}  // namespace

Rows run_window(const view::Window& window, const Rows& input) {
  std::map<Row, Rows, RowLess> partitions;
  for (const Row& row : input) partitions[pick(row, window.partition_by)].push_back(row);
  Rows output;
  for (auto& [key, rows] : partitions) {
    for (const view::WindowCall call : window.calls) {
      const Rows sorted = sorted_by(call.order_by, rows);
      const SortedPartition partition(call, sorted);
      rows = sorted;
      for (int64_t row = 0; row < std::ssize(rows); ++row) rows[row].push_back(partition.value_at(row));
    }
    output.insert(output.end(), rows.begin(), rows.end());
  }
  return output;
}

}  // namespace interpreter
