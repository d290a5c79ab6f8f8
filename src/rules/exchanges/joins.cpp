#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/estimates.h"
#include "plan/hints.h"
#include "plan/properties.h"
#include "rules/aggregates/roll_up.h"
#include "rules/exchanges/placement.h"

namespace tufa::core {
namespace {

using enum Partitioning::Type;

struct KeyPair {
  ColumnId left;
  ColumnId right;
};

using KeyPairs = List<KeyPair>;

Columns side_of(KeyPairs pairs, ColumnId KeyPair::* side) {
  Vec<ColumnId> columns;
  for (const KeyPair& pair : pairs) columns.push_back(pair.*side);
  return columns.list();
}

// The pairs that a side is already hashed by, in the order of its hash. None if it is not hashed by pairs alone.
KeyPairs pairs_hashed_by(const Partitioning& partitioning, KeyPairs pairs, ColumnId KeyPair::* side) {
  Vec<KeyPair> chosen;
  for (const ColumnSet& key : partitioning.keys) {
    const auto pair = std::ranges::find_if(pairs, [&](const KeyPair& each) { return key.contains(each.*side); });
    if (pair == pairs.end()) return {};
    chosen.push_back(*pair);
  }
  return chosen.list();
}

bool is_hashed_by(const Partitioning& partitioning, KeyPairs pairs, ColumnId KeyPair::* side) {
  return std::ranges::equal(partitioning.keys, pairs,
                            [&](const ColumnSet& key, const KeyPair& pair) { return key.contains(pair.*side); });
}

class JoinPlacer {
 public:
  JoinPlacer(const Join& join, Requirements required, Placer& placer)
      : join_(join), placer_(placer), query_(placer.query), wanted_keys_(required.keys) {
    find_keys();
    needed_ = required.columns | columns_of(conjuncts_.list());
    for (const KeyPair& pair : pairs_) key_columns_ |= {pair.left, pair.right};
  }

  Placed place() {
    left_ = placer_.place(*make_project(join_.left(), left_keys_.list()), {needed_, key_columns_});
    right_ = placer_.place(*make_project(join_.right(), right_keys_.list()), {needed_, key_columns_});
    const Partitioning partitioning = bring_together();
    const bool is_volatile = std::ranges::any_of(conjuncts_, &Expr::is_volatile);
    Join* placed = copy_node(join_, keep({left_.node, right_.node}));
    placed->conjuncts = conjuncts_.list();
    placed->builds_left = builds_left();
    return {placed, is_volatile ? partitioning.evaluated_once() : with_equal_columns(partitioning)};
  }

 private:
  // An exchange hashes columns, so each side computes its half of an equality.
  void find_keys() {
    const auto as_column = [&](const Expr* value, Vec<Computed>& computed) {
      if (value->is_column()) return value->id;
      computed.push_back({query_.add_column({"join_key", value->type}), value});
      return computed.back().id;
    };
    for (const Expr* conjunct : join_.conjuncts) {
      const auto equality = as_equality(*conjunct, output_of(*join_.left()), output_of(*join_.right()));
      if (equality && is_hashable(equality->left->type)) {
        pairs_.push_back({as_column(equality->left, left_keys_), as_column(equality->right, right_keys_)});
        const Expr* left = query_.reference(pairs_.back().left);
        const Expr* right = query_.reference(pairs_.back().right);
        if (conjunct->args[0] != left || conjunct->args[1] != right) conjunct = make_test(conjunct->op, {left, right});
      }
      conjuncts_.push_back(conjunct);
    }
  }

  static bool is_broadcast(const Placed& side) {
    const auto* receive = side.node->as<Receive>();
    return receive != nullptr && receive->distribution == Distribution::Broadcast;
  }

  // A worker has all the rows of a side that is broadcast or replicated, and its share of any other.
  double rows_on_one_worker(const Placed& side, double rows) const {
    return side.partitioning.is_parallel() && !is_broadcast(side) ? rows / query_.options.parallelism() : rows;
  }

  // The build side is the one of which a worker has fewer rows, unless a hint names a side to look up or to broadcast.
  bool builds_left() const {
    if (const Hints* hints = join_.hints) {
      if (hints->left == Distribution::Broadcast && is_broadcast(left_)) return true;
      if (hints->is_lookup || (hints->right == Distribution::Broadcast && is_broadcast(right_))) return false;
    }
    const double left_rows = estimate_rows(*join_.left(), query_);
    const double right_rows = std::min(estimate_rows(*join_.right(), query_), distinct_right_rows_);
    return rows_on_one_worker(left_, left_rows) < rows_on_one_worker(right_, right_rows);
  }

  // A side can be copied to every worker unless its unmatched rows count: each worker would miss different matches.
  bool can_copy_left() const { return join_.type == JoinType::Inner; }
  bool can_copy_right() const { return join_.type != JoinType::Full; }

  Partitioning bring_together() {
    if (!left_.partitioning.is_parallel() && !right_.partitioning.is_parallel())
      return {left_.partitioning.type == Single || right_.partitioning.type == Single ? Single : Replicated};
    if (join_.hints != nullptr) {
      if (const std::optional<Partitioning> hinted = follow_hints(*join_.hints)) return *hinted;
    }
    if (right_.partitioning.type == Replicated && can_copy_right()) return left_.partitioning;
    if (left_.partitioning.type == Replicated && can_copy_left()) return right_.partitioning;
    const KeyPairs by_left = pairs_hashed_by(left_.partitioning, pairs_.list(), &KeyPair::left);
    if (are_colocated()) return hash(by_left);
    return choose_exchanges(by_left, pairs_hashed_by(right_.partitioning, pairs_.list(), &KeyPair::right));
  }

  bool are_colocated() const {
    const KeyPairs by_left = pairs_hashed_by(left_.partitioning, pairs_.list(), &KeyPair::left);
    return !by_left.empty() && is_hashed_by(right_.partitioning, by_left, &KeyPair::right);
  }

  // Nothing where the hints leave the choice to cost, or ask for what would give wrong rows.
  [[gnu::noinline]] std::optional<Partitioning> follow_hints(const Hints& hints) {
    using enum Distribution;
    const bool both_parallel = left_.partitioning.is_parallel() && right_.partitioning.is_parallel();
    const bool is_ready = are_colocated() || (right_.partitioning.type == Replicated && can_copy_right());
    const bool both_local = hints.left == Local && hints.right == Local;
    if (is_ready && (!hints.asserts_layout.empty() || hints.is_lookup || hints.right == Local)) return std::nullopt;
    if (both_parallel && !pairs_.empty() &&
        (placer_.trusts_layout(join_) || (both_local && query_.options.trust_layout_hints)))
      return Partitioning{Arbitrary};
    if (hints.is_lookup)
      query_.warn("join_strategy='lookup' needs a replicated table on the right of an inner or left join");
    if ((hints.left == Hash || hints.right == Hash) && pairs_.empty() && hints.left)
      fail(Code::BadSetting, {}, "a hint asks to hash a join that has no equality");
    if (hints.left == Broadcast || hints.right == Broadcast || hints.is_lookup) {
      const bool copies_left = hints.left == Broadcast;
      if (hints.left != hints.right || hints.is_lookup) {
        if (copies_left ? can_copy_left() : can_copy_right())
          return broadcast(copies_left, copies_left ? hints.right : hints.left);
      }
      query_.warn("a hint to broadcast is ignored: every worker would repeat rows of that side");
    } else if (hints.left.value_or(Hash) != Hash || hints.right.value_or(Hash) != Hash) {
      query_.warn(both_local ? unconfirmed_layout("that keeps both sides local")
                             : "a join's distribution hint is ignored: matching rows would not meet");
    } else if ((hints.left || hints.right) && !pairs_.empty()) {
      return hash(pairs_.list());
    }
    return std::nullopt;
  }

  Partitioning broadcast(bool copies_left, std::optional<Distribution> other_side = {}) {
    Placed& other = copies_left ? right_ : left_;
    if (other_side == Distribution::Hash) {
      other = placer_.exchange(other, *other_side, needed_,
                               side_of(pairs_.list(), copies_left ? &KeyPair::right : &KeyPair::left));
    } else if (other_side == Distribution::Random || !other.partitioning.is_parallel()) {
      other = placer_.exchange(other, Distribution::Random, needed_);
    }
    send(copies_left ? left_ : right_, Distribution::Broadcast);
    return other.partitioning;
  }

  // A semi-join or an anti-join needs each row of its right side once, so each worker can remove its duplicates
  // before sending.
  bool sends_right_once() {
    if (yields_right_columns(join_.type) || !all_movable(conjuncts_.list()) ||
        !respects_equality(conjuncts_.list(), output_of(*right_.node)))
      return false;
    if (join_.hints != nullptr && join_.hints->sends_keys_once) return true;
    return right_.partitioning.is_parallel() && query_.options.aggregation_bytes == 0 &&
           partial_aggregate_pays(columns_read_of_right(), *join_.right(), 2, query_);
  }

  Columns columns_read_of_right() const { return (columns_of(join_.conjuncts) & output_of(*join_.right())).list(); }

  void send(Placed& side, Distribution distribution, Columns keys = {}) {
    const ColumnSet read = columns_of(conjuncts_.list()) & output_of(*side.node);
    if (&side == &right_ && !read.empty() && sends_right_once()) {
      side.node = RollUp(query_).parts(side.node, read.list());
      distinct_right_rows_ =
          estimate_groups(columns_read_of_right(), *join_.right(), query_) * query_.options.parallelism();
    }
    side = placer_.exchange(side, distribution, needed_, keys);
  }

  // The key pairs that the operator above also hashes by, if they spread the rows evenly. Otherwise all of them.
  KeyPairs pairs_to_hash() {
    const KeyPairs wanted = filter_list(
        pairs_.list(), [&](const KeyPair& pair) { return wanted_keys_.intersects({pair.left, pair.right}); });
    const bool suffice = !wanted.empty() && wanted.size() < pairs_.size() &&
                         placer_.spreads_evenly(side_of(wanted, &KeyPair::left), *left_.node);
    return suffice ? wanted : pairs_.list();
  }

  // The cost is the number of values sent. A broadcast sends a copy to each worker.
  Partitioning choose_exchanges(KeyPairs by_left, KeyPairs by_right) {
    const double left_rows = estimate_rows(*join_.left(), query_);
    const double right_rows = estimate_rows(*join_.right(), query_);
    const double left = left_rows * (estimate_width(needed_ & output_of(*join_.left()), query_) + 1);
    const double right = right_rows * (estimate_width(needed_ & output_of(*join_.right()), query_) + 1);
    constexpr double never = std::numeric_limits<double>::infinity();
    const auto copying = [&](bool allowed, double rows, double values) {
      const bool is_too_large = rows > static_cast<double>(query_.options.broadcast_rows) && !pairs_.empty();
      return allowed && !is_too_large ? values * query_.options.parallelism() : never;
    };
    const bool keeps_left = !by_left.empty() && (by_right.empty() || right <= left);
    const double hashing = pairs_.empty() ? never : keeps_left ? right : !by_right.empty() ? left : left + right;
    const double copying_right = copying(can_copy_right() && left_.partitioning.is_parallel(), right_rows, right);
    const double copying_left = copying(can_copy_left() && right_.partitioning.is_parallel(), left_rows, left);
    if (std::min(copying_left, copying_right) < hashing) return broadcast(copying_left < copying_right);
    if (!pairs_.empty()) return hash(keeps_left ? by_left : !by_right.empty() ? by_right : pairs_to_hash());
    left_ = placer_.colocate(left_, {}, needed_);
    right_ = placer_.colocate(right_, {}, needed_);
    return {Single};
  }

  Partitioning hash(KeyPairs pairs) {
    for (const auto& [side, member] : {std::pair(&left_, &KeyPair::left), std::pair(&right_, &KeyPair::right)}) {
      if (!is_hashed_by(side->partitioning, pairs, member)) send(*side, Distribution::Hash, side_of(pairs, member));
    }
    // A full join pads either side's keys with NULLs, so neither side's keys say where a row is.
    return join_.type == JoinType::Full ? Partitioning{Arbitrary} : left_.partitioning;
  }

  Partitioning with_equal_columns(Partitioning partitioning) const {
    if (join_.type != JoinType::Inner) return partitioning;
    partitioning.keys = map_list(partitioning.keys, [&](ColumnSet key) {
      for (const KeyPair& pair : pairs_) {
        if (key.contains(pair.left) || key.contains(pair.right)) key |= {pair.left, pair.right};
      }
      return key;
    });
    return partitioning;
  }

  const Join& join_;
  Placer& placer_;
  Query& query_;
  const ColumnSet& wanted_keys_;
  ColumnSet needed_;
  ColumnSet key_columns_;
  Vec<const Expr*> conjuncts_;
  Vec<KeyPair> pairs_;
  Vec<Computed> left_keys_;
  Vec<Computed> right_keys_;
  Placed left_{};
  Placed right_{};
  double distinct_right_rows_ =
      std::numeric_limits<double>::infinity();  // Set if duplicates are removed before sending.
};

}  // namespace

// In the arena, so that a deep tree of joins takes little stack.
Placed place_join(const Join& join, Requirements required, Placer& placer) {
  return make<JoinPlacer>(join, required, placer)->place();
}

}  // namespace tufa::core
