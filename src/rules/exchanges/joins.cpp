#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/estimates.h"
#include "plan/hints.h"
#include "plan/properties.h"
#include "rules/aggregates/roll_up.h"
#include "rules/exchanges/key_transfer.h"

namespace tufa::core {
namespace {

using enum Partitioning::Type;

constexpr double least_gain_in_rows = 1000;

struct KeyPair {
  ColumnId left;
  ColumnId right;
  bool matches_nulls;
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
      : join_(join), placer_(placer), query_(placer.query), costs_(query_.options), wanted_keys_(required.keys) {
    find_keys();
    needed_ = required.columns | columns_of(conjuncts_.list());
    for (const KeyPair& pair : pairs_) key_columns_ |= {pair.left, pair.right};
  }

  Placed place() {
    logical_ = {make_project(join_.left(), left_keys_.list()), make_project(join_.right(), right_keys_.list())};
    first_stage_[0] = placer_.stage_count();
    left_ = placer_.place(*logical_[0], {needed_, key_columns_});
    first_stage_[1] = placer_.stage_count();
    right_ = placer_.place(*logical_[1], {needed_, key_columns_});
    const bool has_transferred = transfer_keys();
    const Partitioning partitioning = bring_together();
    const bool is_volatile = std::ranges::any_of(conjuncts_, &Expr::is_volatile);
    Join* placed = copy_node(join_, keep({left_.node, right_.node}));
    placed->conjuncts = conjuncts_.list();
    placed->builds_left = builds_left();
    if (has_transferred) assume_rows(*placed, estimate_rows(join_, query_));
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
        pairs_.push_back(
            {as_column(equality->left, left_keys_), as_column(equality->right, right_keys_), conjunct->op == Op::Same});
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

  Volume volume_of(size_t side) const { return estimate_volume(*logical_[side], needed_, query_); }

  // A worker has all the rows of a side that is broadcast or replicated, and its share of any other.
  double held_by_one_worker(const Placed& side, Volume volume) const {
    return volume.bytes() / (side.partitioning.is_parallel() && !is_broadcast(side) ? query_.options.parallelism() : 1);
  }

  // The build side is the one of which a worker would hold less, unless a hint names a side to look up or to broadcast.
  bool builds_left() const {
    if (join_.bloom_filter_bytes > 0) return false;
    if (const Hints* hints = join_.hints) {
      if (hints->left == Distribution::Broadcast && is_broadcast(left_)) return true;
      if (hints->is_lookup || (hints->right == Distribution::Broadcast && is_broadcast(right_))) return false;
    }
    Volume right = volume_of(1);
    right.rows = std::min(right.rows, distinct_right_rows_);
    return held_by_one_worker(left_, volume_of(0)) < held_by_one_worker(right_, right);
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
    if (join_.bloom_filter_bytes > 0) return send_bloom_filter();
    if (join_.only_filters) return broadcast(false);
    if (right_.partitioning.type == Replicated && can_copy_right()) return left_.partitioning;
    if (left_.partitioning.type == Replicated && can_copy_left()) return right_.partitioning;
    const KeyPairs by_left = pairs_hashed_by(left_.partitioning, pairs_.list(), &KeyPair::left);
    if (are_colocated()) return hash(by_left);
    return choose_exchanges();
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

  // The keys stay in the plan as a broadcast, so an engine that sends them all the same gives the same result.
  Partitioning send_bloom_filter() {
    if (!left_.partitioning.is_parallel()) left_ = placer_.exchange(left_, Distribution::Random, needed_);
    Receive* keys = copy_node(placer_.exchange(right_, Distribution::Broadcast, needed_).node->to<Receive>());
    keys->bloom_filter_bytes = join_.bloom_filter_bytes;
    right_ = {keys, {Arbitrary}};
    return left_.partitioning;
  }

  // A semi-join or an anti-join needs each row of its right side once, so each worker can remove its duplicates
  // before sending.
  bool sends_right_once(Distribution distribution) {
    if (yields_right_columns(join_.type) || !all_movable(conjuncts_.list()) ||
        !respects_equality(conjuncts_.list(), output_of(*right_.node)))
      return false;
    if (join_.hints != nullptr && join_.hints->sends_keys_once) return true;
    const Volume row{1, volume_of(1).row_bytes};
    const double saved = distribution == Distribution::Broadcast ? costs_.broadcasting(row) : costs_.moving(row);
    return right_.partitioning.is_parallel() && query_.options.aggregation_bytes == 0 &&
           partial_aggregate_pays(columns_read_of_right(), *logical_[1], saved, query_);
  }

  Columns columns_read_of_right() const { return (columns_of(join_.conjuncts) & output_of(*join_.right())).list(); }

  void send(Placed& side, Distribution distribution, Columns keys = {}) {
    const ColumnSet read = columns_of(conjuncts_.list()) & output_of(*side.node);
    if (&side == &right_ && !read.empty() && sends_right_once(distribution)) {
      side.node = RollUp(query_).parts(side.node, read.list());
      distinct_right_rows_ =
          estimate_groups(columns_read_of_right(), *logical_[1], query_) * query_.options.parallelism();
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

  struct Choice {
    double hashing = impossible;
    double copying_left = impossible;
    double copying_right = impossible;
    KeyPairs kept = {};  // Those by which a side is hashed already, if it is to stay.

    double least() const { return std::min({hashing, copying_left, copying_right}); }
  };

  Choice costs_of_exchanges(Volume left, Volume right) const {
    const KeyPairs by_left = pairs_hashed_by(left_.partitioning, pairs_.list(), &KeyPair::left);
    const KeyPairs by_right = pairs_hashed_by(right_.partitioning, pairs_.list(), &KeyPair::right);
    const auto copying = [&](bool is_allowed, Volume copied, Volume other) {
      if (!is_allowed || (!costs_.may_broadcast(copied) && !pairs_.empty())) return impossible;
      return costs_.broadcasting(copied) + costs_.building_with_copies(copied, other);
    };
    Choice choice{.copying_left = copying(can_copy_left() && right_.partitioning.is_parallel(), left, right),
                  .copying_right = copying(can_copy_right() && left_.partitioning.is_parallel(), right, left)};
    if (pairs_.empty()) return choice;
    const bool keeps_left = !by_left.empty() && (by_right.empty() || right.bytes() <= left.bytes());
    choice.kept = keeps_left ? by_left : by_right;
    choice.hashing = costs_.building(left, right) + (keeps_left ? 0 : costs_.moving(left)) +
                     (!keeps_left && !by_right.empty() ? 0 : costs_.moving(right));
    return choice;
  }

  // The join drops a side's unmatched rows anyway, so they can go before they are sent.
  [[gnu::noinline]] bool transfer_keys() {
    if (!left_.partitioning.is_parallel() || !right_.partitioning.is_parallel() || join_.type == JoinType::Full ||
        join_.hints != nullptr || join_.only_filters || !placer_.may_place_again() || !query_.options.transfers_keys ||
        !query_.options.multistage)
      return false;
    const auto exchanges = [&](Volume left, Volume right) {
      return are_colocated() ? 0 : costs_of_exchanges(left, right).least();
    };
    const double plain = exchanges(volume_of(0), volume_of(1));
    std::optional<KeyTransfer> best;
    size_t target = 0;
    // It must gain clearly, since it adds stages and makes one side wait for the other.
    double least = plain - costs_.handling(least_gain_in_rows);
    for (const KeyPair& pair : pairs_) {
      for (size_t side = keeps_unmatched_left_rows(join_.type) ? 1 : 0; side < 2 && !pair.matches_nulls; ++side) {
        const std::optional<KeyTransfer> transfer =
            KeyTransfer::between(*logical_[1 - side], side == 0 ? pair.right : pair.left, *logical_[side],
                                 side == 0 ? pair.left : pair.right, query_);
        if (!transfer) continue;
        std::array volumes{volume_of(0), volume_of(1)};
        volumes[side].rows *= transfer->share_kept();
        const double cost = exchanges(volumes[0], volumes[1]) +
                            transfer->net_cost(volumes[1 - side], *(side == 0 ? left_ : right_).node);
        if (cost >= least) continue;
        least = cost;
        best = transfer;
        target = side;
      }
    }
    if (best) place_again_filtered(target, *best);
    return best.has_value();
  }

  void place_again_filtered(size_t target, const KeyTransfer& transfer) {
    placer_.remove_stages(first_stage_[target], target == 0 ? first_stage_[1] : placer_.stage_count());
    Placed& source = target == 0 ? right_ : left_;
    Shared* shared = placer_.share(source, *logical_[1 - target], needed_);
    source = placer_.place(*Query::read_shared(shared), needed_);
    logical_[target] = transfer.filtered_target(shared);
    (target == 0 ? left_ : right_) = placer_.place(*logical_[target], {needed_, key_columns_});
  }

  Partitioning choose_exchanges() {
    const KeyPairs planned = filter_list(pairs_.list(), [&](const KeyPair& pair) {
      return join_.hashed_by == pair.left || join_.hashed_by == pair.right;
    });
    if (!planned.empty() && placer_.spreads_evenly(side_of(planned, &KeyPair::left), *logical_[0]))
      return hash(planned);
    const Choice choice = costs_of_exchanges(volume_of(0), volume_of(1));
    if (choice.least() < choice.hashing) return broadcast(choice.copying_left < choice.copying_right);
    if (!pairs_.empty()) return hash(choice.kept.empty() ? pairs_to_hash() : choice.kept);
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
  Costs costs_;
  const ColumnSet& wanted_keys_;
  ColumnSet needed_;
  ColumnSet key_columns_;
  Vec<const Expr*> conjuncts_;
  Vec<KeyPair> pairs_;
  Vec<Computed> left_keys_;
  Vec<Computed> right_keys_;
  std::array<const Node*, 2> logical_{};  // The inputs, with their keys computed.
  std::array<size_t, 2> first_stage_{};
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
