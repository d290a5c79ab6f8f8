#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/properties.h"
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
  JoinPlacer(const Join& join, const ColumnSet& needed, Placer& placer)
      : join_(join), placer_(placer), query_(placer.query) {
    find_keys();
    needed_ = needed | columns_of(conjuncts_.list());
  }

  Placed place() {
    left_ = placer_.place(*make_project(join_.left(), left_keys_.list()), needed_);
    right_ = placer_.place(*make_project(join_.right(), right_keys_.list()), needed_);
    const Spread spread = bring_together();
    const bool is_volatile = std::ranges::any_of(conjuncts_, &Expr::is_volatile);
    return {make_join(join_.type, left_.node, right_.node, conjuncts_.list()),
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
    if (right_.spread.type == Replicated && can_copy_right()) return left_.spread;
    if (left_.spread.type == Replicated && can_copy_left()) return right_.spread;
    const KeyPairs by_left = pairs_hashed_by(left_.spread, pairs_.list(), &KeyPair::left);
    if (!by_left.empty() && is_hashed_by(right_.spread, by_left, &KeyPair::right)) return hash(by_left);
    return choose_exchanges(by_left, pairs_hashed_by(right_.spread, pairs_.list(), &KeyPair::right));
  }

  // By the values sent, of which a broadcast sends a copy to each worker.
  Spread choose_exchanges(KeyPairs by_left, KeyPairs by_right) {
    const double left_rows = estimate_rows(*join_.left(), query_);
    const double right_rows = estimate_rows(*join_.right(), query_);
    const double left = left_rows * static_cast<double>((needed_ & output_of(*join_.left())).size() + 1);
    const double right = right_rows * static_cast<double>((needed_ & output_of(*join_.right())).size() + 1);
    constexpr double never = std::numeric_limits<double>::infinity();
    const auto broadcast = [&](bool allowed, double rows, double values) {
      const bool is_too_large = rows > static_cast<double>(query_.options.broadcast_rows) && !pairs_.empty();
      return allowed && !is_too_large ? values * static_cast<double>(query_.options.workers) : never;
    };
    const bool keeps_left = !by_left.empty() && (by_right.empty() || right <= left);
    const double hashing = pairs_.empty() ? never : keeps_left ? right : !by_right.empty() ? left : left + right;
    const double copying_right = broadcast(can_copy_right() && left_.spread.is_parallel(), right_rows, right);
    const double copying_left = broadcast(can_copy_left() && right_.spread.is_parallel(), left_rows, left);
    if (std::min(copying_left, copying_right) < hashing) {
      Placed& copied = copying_right <= copying_left ? right_ : left_;
      copied = placer_.exchange(copied, Distribution::Broadcast, needed_);
      return (&copied == &right_ ? left_ : right_).spread;
    }
    if (!pairs_.empty()) return hash(keeps_left ? by_left : !by_right.empty() ? by_right : pairs_.list());
    left_ = placer_.group(left_, {}, needed_);
    right_ = placer_.group(right_, {}, needed_);
    return {Single};
  }

  Spread hash(KeyPairs pairs) {
    for (const auto& [side, member] : {std::pair(&left_, &KeyPair::left), std::pair(&right_, &KeyPair::right)}) {
      if (!is_hashed_by(side->spread, pairs, member))
        *side = placer_.exchange(*side, Distribution::Hash, needed_, side_of(pairs, member));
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
  ColumnSet needed_;
  Vec<const Expr*> conjuncts_;
  Vec<KeyPair> pairs_;
  Vec<Computed> left_keys_;
  Vec<Computed> right_keys_;
  Placed left_{};
  Placed right_{};
};

}  // namespace

// In the arena, so that a deep tree of joins takes little stack.
Placed place_join(const Join& join, const ColumnSet& needed, Placer& placer) {
  return make<JoinPlacer>(join, needed, placer)->place();
}

}  // namespace tufa::core
