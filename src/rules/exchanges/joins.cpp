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

using enum Spread::Type;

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
KeyPairs pairs_hashed_by(const Spread& spread, KeyPairs pairs, ColumnId KeyPair::* side) {
  Vec<KeyPair> chosen;
  for (const ColumnSet& key : spread.keys) {
    const auto pair = std::ranges::find_if(pairs, [&](const KeyPair& each) { return key.contains(each.*side); });
    if (pair == pairs.end()) return {};
    chosen.push_back(*pair);
  }
  return chosen.list();
}

bool is_hashed_by(const Spread& spread, KeyPairs pairs, ColumnId KeyPair::* side) {
  return std::ranges::equal(spread.keys, pairs,
                            [&](const ColumnSet& key, const KeyPair& pair) { return key.contains(pair.*side); });
}

class JoinPlacer {
 public:
  JoinPlacer(const Join& join, Wants wants, Placer& placer)
      : join_(join), placer_(placer), query_(placer.query), wanted_keys_(wants.keys) {
    find_keys();
    needed_ = wants.columns | columns_of(conjuncts_.list());
    for (const KeyPair& pair : pairs_) key_columns_ |= {pair.left, pair.right};
  }

  Placed place() {
    left_ = placer_.place(*make_project(join_.left(), left_keys_.list()), {needed_, key_columns_});
    right_ = placer_.place(*make_project(join_.right(), right_keys_.list()), {needed_, key_columns_});
    const Spread spread = bring_together();
    const bool is_volatile = std::ranges::any_of(conjuncts_, &Expr::is_volatile);
    return {rejoin(join_, join_.type, left_.node, right_.node, conjuncts_.list()),
            is_volatile ? spread.once() : with_equal_columns(spread)};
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
      if (const auto equality = as_equality(*conjunct, output_of(*join_.left()), output_of(*join_.right()))) {
        pairs_.push_back({as_column(equality->left, left_keys_), as_column(equality->right, right_keys_)});
        const Expr* left = query_.reference(pairs_.back().left);
        const Expr* right = query_.reference(pairs_.back().right);
        if (conjunct->args[0] != left || conjunct->args[1] != right) conjunct = make_test(conjunct->op, {left, right});
      }
      conjuncts_.push_back(conjunct);
    }
  }

  // A side can be copied to every worker unless its unmatched rows count: each worker would miss different matches.
  bool can_copy_left() const { return join_.type == JoinType::Inner; }
  bool can_copy_right() const { return join_.type != JoinType::Full; }

  Spread bring_together() {
    if (!left_.spread.is_parallel() && !right_.spread.is_parallel())
      return {std::min(left_.spread.type, right_.spread.type)};
    if (join_.hints != nullptr) {
      if (const std::optional<Spread> hinted = follow_hints(*join_.hints)) return *hinted;
    }
    if (right_.spread.type == Replicated && can_copy_right()) return left_.spread;
    if (left_.spread.type == Replicated && can_copy_left()) return right_.spread;
    const KeyPairs by_left = pairs_hashed_by(left_.spread, pairs_.list(), &KeyPair::left);
    if (are_colocated()) return hash(by_left);
    return choose_exchanges(by_left, pairs_hashed_by(right_.spread, pairs_.list(), &KeyPair::right));
  }

  bool are_colocated() const {
    const KeyPairs by_left = pairs_hashed_by(left_.spread, pairs_.list(), &KeyPair::left);
    return !by_left.empty() && is_hashed_by(right_.spread, by_left, &KeyPair::right);
  }

  // Nothing where the hints leave the choice to cost, or ask for what would give wrong rows.
  [[gnu::noinline]] std::optional<Spread> follow_hints(const Hints& hints) {
    using enum Distribution;
    const bool both_parallel = left_.spread.is_parallel() && right_.spread.is_parallel();
    const bool is_ready = are_colocated() || (right_.spread.type == Replicated && can_copy_right());
    const bool both_local = hints.left == Local && hints.right == Local;
    if (is_ready && (!hints.asserts_layout.empty() || hints.is_lookup || hints.right == Local)) return std::nullopt;
    if (both_parallel && !pairs_.empty() &&
        (placer_.trusts_layout(join_) || (both_local && query_.options.trust_layout_hints)))
      return Spread{Anywhere};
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

  Spread broadcast(bool copies_left, std::optional<Distribution> other_side = {}) {
    Placed& other = copies_left ? right_ : left_;
    if (other_side == Distribution::Hash) {
      other = placer_.exchange(other, *other_side, needed_,
                               side_of(pairs_.list(), copies_left ? &KeyPair::right : &KeyPair::left));
    } else if (other_side == Distribution::Random || !other.spread.is_parallel()) {
      other = placer_.exchange(other, Distribution::Random, needed_);
    }
    send(copies_left ? left_ : right_, Distribution::Broadcast);
    return other.spread;
  }

  // A semi-join or an anti-join needs each row of its right side once, and each worker can see to its own.
  bool sends_right_once() {
    if (join_.type < JoinType::Semi || !all_movable(conjuncts_.list()) ||
        !respects_equality(conjuncts_.list(), output_of(*right_.node)))
      return false;
    if (join_.hints != nullptr && join_.hints->sends_keys_once) return true;
    const Node& right = *join_.right();
    const Columns read = (columns_of(join_.conjuncts) & output_of(right)).list();
    if (!right_.spread.is_parallel() || query_.options.aggregation_bytes > 0 ||
        !groups_are_measured(read, right, query_))
      return false;
    // Far from the limit on groups, which only the query's own aggregates should reach.
    const double keys = estimate_groups(read, right, query_);
    return keys * static_cast<double>(query_.options.workers) * 2 <= estimate_rows(right, query_) &&
           keys * 4 <= static_cast<double>(query_.options.groups_limit);
  }

  void send(Placed& side, Distribution distribution, Columns keys = {}) {
    const ColumnSet read = columns_of(conjuncts_.list()) & output_of(*side.node);
    if (&side == &right_ && !read.empty() && sends_right_once())
      side.node = RollUp(query_).parts(side.node, read.list());
    side = placer_.exchange(side, distribution, needed_, keys);
  }

  // Those by which the operator above wants its rows, if they are enough to spread them.
  KeyPairs pairs_to_hash() {
    const KeyPairs wanted = filter_list(
        pairs_.list(), [&](const KeyPair& pair) { return wanted_keys_.intersects({pair.left, pair.right}); });
    const bool suffice = !wanted.empty() && wanted.size() < pairs_.size() &&
                         placer_.spreads_evenly(side_of(wanted, &KeyPair::left), *left_.node);
    return suffice ? wanted : pairs_.list();
  }

  // By the values sent, of which a broadcast sends a copy to each worker.
  Spread choose_exchanges(KeyPairs by_left, KeyPairs by_right) {
    const double left_rows = estimate_rows(*join_.left(), query_);
    const double right_rows = estimate_rows(*join_.right(), query_);
    const double left = left_rows * static_cast<double>((needed_ & output_of(*join_.left())).size() + 1);
    const double right = right_rows * static_cast<double>((needed_ & output_of(*join_.right())).size() + 1);
    constexpr double never = std::numeric_limits<double>::infinity();
    const auto copying = [&](bool allowed, double rows, double values) {
      const bool is_too_large = rows > static_cast<double>(query_.options.broadcast_rows) && !pairs_.empty();
      return allowed && !is_too_large ? values * static_cast<double>(query_.options.workers) : never;
    };
    const bool keeps_left = !by_left.empty() && (by_right.empty() || right <= left);
    const double hashing = pairs_.empty() ? never : keeps_left ? right : !by_right.empty() ? left : left + right;
    const double copying_right = copying(can_copy_right() && left_.spread.is_parallel(), right_rows, right);
    const double copying_left = copying(can_copy_left() && right_.spread.is_parallel(), left_rows, left);
    if (std::min(copying_left, copying_right) < hashing) return broadcast(copying_left < copying_right);
    if (!pairs_.empty()) return hash(keeps_left ? by_left : !by_right.empty() ? by_right : pairs_to_hash());
    left_ = placer_.group(left_, {}, needed_);
    right_ = placer_.group(right_, {}, needed_);
    return {Single};
  }

  Spread hash(KeyPairs pairs) {
    for (const auto& [side, member] : {std::pair(&left_, &KeyPair::left), std::pair(&right_, &KeyPair::right)}) {
      if (!is_hashed_by(side->spread, pairs, member)) send(*side, Distribution::Hash, side_of(pairs, member));
    }
    // A padded row has NULL keys on one side, wherever it is.
    return join_.type == JoinType::Full ? Spread{Anywhere} : left_.spread;
  }

  Spread with_equal_columns(Spread spread) const {
    if (join_.type != JoinType::Inner) return spread;
    spread.keys = map_list(spread.keys, [&](ColumnSet key) {
      for (const KeyPair& pair : pairs_) {
        if (key.contains(pair.left) || key.contains(pair.right)) key |= {pair.left, pair.right};
      }
      return key;
    });
    return spread;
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
};

}  // namespace

// In the arena, so that a deep tree of joins takes little stack.
Placed place_join(const Join& join, Wants wants, Placer& placer) {
  return make<JoinPlacer>(join, wants, placer)->place();
}

}  // namespace tufa::core
