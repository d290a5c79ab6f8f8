#include <algorithm>
#include <bit>
#include <cmath>

#include "rules/joins/layouts.h"

// DPhyp (Moerkotte and Neumann, 2008): visits each pair of disjoint, connected sets of relations once, smaller
// sets first, and keeps each set's cheapest plans.
// All ends of a hyperedge count as neighbours; whether the edge really joins a pair is checked at the pair.
namespace tufa::core {
namespace {

using Mask = uint64_t;

// The budget counts steps and not time, so that a query always gets the same plan.
constexpr int step_budget = 12'000;

Mask lowest(Mask set) { return set & (~set + 1); }
Mask up_to(Mask member) { return member | (member - 1); }
Mask next_subset(Mask subset, Mask set) { return (subset - set) & set; }
uint32_t first_member(Mask set) { return static_cast<uint32_t>(std::countr_zero(set)); }

Mask as_mask(const BitSet& set) {
  Mask mask = 0;
  set.for_each([&](uint32_t member) { mask |= Mask{1} << member; });
  return mask;
}

class DpHyp {
 public:
  explicit DpHyp(JoinParts& parts)
      : parts_(parts),
        costs_(parts.options()),
        is_distributed_(!parts.options().single_node),
        relations_(parts.size()),
        slot_bits_(std::min(relations_, 13U)),
        slots_(size_t{1} << slot_bits_, 0),
        classes_(allocate_classes(parts.class_count())) {
    plans_.reserve(std::min<size_t>(slots_.size(), 128));
    for (uint32_t i = 0; i < relations_; ++i) add_relation(i);
    for (const JoinParts::Predicate& predicate : parts.predicates()) {
      const Mask ends = as_mask(predicate.relations);
      if (!std::has_single_bit(ends)) edges_.push_back({ends, predicate.selectivity});
      guarded_ |= predicate.conjunct->needs_guard ? ends : 0;
      connect(ends);
    }
    for (Vec<Member>& members : classes_) {
      std::ranges::sort(members);
      Mask ends = 0;
      for (const Member& member : members) ends |= member.relation;
      connect(ends);
      class_ends_.push_back(ends);
    }
    for (uint32_t i = 0; i < relations_; ++i) {
      plans_[i].row_bytes = bytes_of_row(plans_[i].carried_values + std::popcount(plans_[i].classes));
      if (parts[i].dependent != nullptr) connect(as_mask(parts[i].dependent->needs) | Mask{1} << i);
    }
  }

  void run() {
    for (uint32_t i = relations_; i-- > 0;) {
      const Mask start = Mask{1} << i;
      find_complements(i);
      grow_first(start, plans_[i].neighbours, up_to(start));
    }
    if (steps_ > step_budget) return;
    for (Mask left = up_to(Mask{1} << (relations_ - 1)); left != 0;) {
      Mask component = lowest(left);
      while ((neighbours_of(component) & ~component) != 0) component |= neighbours_of(component);
      if (slot_of(component) != 0) build(slot_of(component) - 1, 0);
      left &= ~component;
    }
  }

 private:
  struct Plan {
    Mask set;
    Mask neighbours;
    Mask classes;
    double rows;
    double largest_table;
    double carried_values;
    double row_bytes = 0;
    Mask unique_classes = 0;  // Only of a relation.
    Layouts layouts = {};

    Volume volume() const { return {rows, row_bytes}; }
  };

  struct Edge {
    Mask ends;
    double selectivity;
  };

  struct Member {
    double distinct;
    Mask relation;
    double not_null;

    auto operator<=>(const Member&) const = default;
  };

  static Vec<Vec<Member>> allocate_classes(size_t count) {
    Vec<Vec<Member>> classes;
    while (classes.size() < count) classes.push_back({});
    return classes;
  }

  void add_relation(uint32_t index) {
    const JoinParts::Part& part = parts_[index];
    const Mask set = Mask{1} << index;
    plans_.push_back({set, 0, as_mask(part.class_set), part.rows, part.largest_table, part.carried_values});
    plans_.back().unique_classes = as_mask(part.unique_classes);
    plans_.back().layouts.offer({0, is_distributed_ ? layout_of(part) : Layouts::anywhere});
    slot_of(set) = static_cast<uint16_t>(plans_.size());
    for (const JoinParts::Class& each : part.classes)
      classes_[each.index].push_back({each.distinct, set, each.not_null});
    needs_.push_back(part.dependent != nullptr ? as_mask(part.dependent->needs) : 0);
    if (part.dependent != nullptr) dependents_ |= set;
  }

  void connect(Mask ends) {
    for (Mask rest = ends; rest != 0; rest &= rest - 1) plans_[first_member(rest)].neighbours |= ends;
  }

  Mask neighbours_of(Mask set) const {
    Mask neighbours = 0;
    for (; set != 0; set &= set - 1) neighbours |= plans_[first_member(set)].neighbours;
    return neighbours;
  }

  // One more than the position of the set's plan, or zero.
  uint16_t& slot_of(Mask set) {
    if (relations_ == slot_bits_) return slots_[set];
    size_t at = (set * 0x9E3779B97F4A7C15) >> (64 - slot_bits_);
    while (slots_[at] != 0 && plans_[slots_[at] - 1].set != set) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void grow_first(Mask set, Mask neighbours, Mask excluded) {
    const Mask fresh = neighbours & ~excluded;
    for (Mask more = lowest(fresh); more != 0 && ++steps_ <= step_budget; more = next_subset(more, fresh)) {
      if (const uint16_t slot = slot_of(set | more)) find_complements(slot - 1U);
    }
    for (Mask more = lowest(fresh); more != 0 && steps_ <= step_budget; more = next_subset(more, fresh))
      grow_first(set | more, neighbours | neighbours_of(more), excluded | fresh);
  }

  void find_complements(uint32_t first) {
    const Mask excluded = plans_[first].set | up_to(lowest(plans_[first].set));
    const Mask fresh = plans_[first].neighbours & ~excluded;
    for (Mask rest = fresh; rest != 0 && ++steps_ <= step_budget;) {
      const Mask start = std::bit_floor(rest);
      rest &= ~start;
      consider(first, first_member(start));
      grow_second(first, start, plans_[first_member(start)].neighbours, excluded | (fresh & up_to(start)));
    }
  }

  void grow_second(uint32_t first, Mask set, Mask neighbours, Mask excluded) {
    const Mask fresh = neighbours & ~excluded;
    for (Mask more = lowest(fresh); more != 0 && ++steps_ <= step_budget; more = next_subset(more, fresh)) {
      if (const uint16_t slot = slot_of(set | more)) consider(first, slot - 1U);
    }
    for (Mask more = lowest(fresh); more != 0 && steps_ <= step_budget; more = next_subset(more, fresh)) {
      const Mask reach = neighbours_of(more);
      if ((reach & ~(excluded | fresh)) != 0) grow_second(first, set | more, reach, excluded | fresh);
    }
  }

  bool is_dependent(uint32_t plan) const { return plan < relations_ && (dependents_ & plans_[plan].set) != 0; }
  static bool joins(const Edge& edge, Mask a, Mask b) {
    return (edge.ends & ~(a | b)) == 0 && (edge.ends & a) != 0 && (edge.ends & b) != 0;
  }

  bool can_join(uint32_t first, uint32_t second) const {
    const Plan& a = plans_[first];
    const Plan& b = plans_[second];
    if (is_dependent(second)) return !is_dependent(first) && (needs_[second] & ~a.set) == 0;
    return (a.classes & b.classes) != 0 ||
           std::ranges::any_of(edges_, [&](const Edge& edge) { return joins(edge, a.set, b.set); });
  }

  // The member of the class that has the fewest values in the set.
  const Member& member_in(Mask set, uint32_t class_index) const {
    return *std::ranges::find_if(classes_[class_index], [&](const Member& each) { return (each.relation & set) != 0; });
  }

  double rows_of(uint32_t first, uint32_t second) const {
    const Plan& a = plans_[first];
    const Plan& b = plans_[second];
    JoinKeyDomain key;
    double rows = a.rows * (is_dependent(second) ? parts_[second].fan_out : b.rows);
    for (Mask common = a.classes & b.classes; common != 0; common &= common - 1) {
      const uint32_t index = first_member(common);
      key.add(std::max(member_in(a.set, index).distinct, member_in(b.set, index).distinct));
      for (const Mask side : {a.set, b.set})
        rows *= std::has_single_bit(class_ends_[index] & side) ? member_in(side, index).not_null : 1;
    }
    rows /= key.count(a.largest_table, b.largest_table);
    for (const Edge& edge : edges_) rows *= joins(edge, a.set, b.set) ? edge.selectivity : 1;
    return std::clamp(rows, 1e-3, 1e30);
  }

  // Those that connect it with other relations.
  Mask open_classes(Mask classes, Mask set) const {
    Mask open = 0;
    for (; classes != 0; classes &= classes - 1)
      open |= (class_ends_[first_member(classes)] & ~set) != 0 ? lowest(classes) : 0;
    return open;
  }

  // Whether only the presence of a match counts, and a row may have several.
  bool only_filters(const Plan& side, const Plan& other) const {
    return parts_.may_lose_duplicates() && side.carried_values == 0 && side.classes != 0 &&
           (side.classes & ~other.classes) == 0 && (side.unique_classes & other.classes) == 0 &&
           (side.set & guarded_) == 0;
  }

  Plan& plan_of(uint32_t first, uint32_t second) {
    const Mask set = plans_[first].set | plans_[second].set;
    uint16_t& slot = slot_of(set);
    if (slot != 0) return plans_[slot - 1];
    const Plan& a = plans_[first];
    const Plan& b = plans_[second];
    const Mask classes = open_classes(a.classes | b.classes, set);
    const double carried = a.carried_values + b.carried_values;
    plans_.push_back({set, a.neighbours | b.neighbours, classes, rows_of(first, second),
                      std::max(a.largest_table, b.largest_table), carried,
                      bytes_of_row(carried + std::popcount(classes))});
    slot = static_cast<uint16_t>(plans_.size());
    // The table of slots must stay half empty.
    if (relations_ > slot_bits_ && plans_.size() > slots_.size() / 2) steps_ = step_budget + 1;
    return plans_.back();
  }

  void consider(uint32_t first, uint32_t second) {
    if (is_dependent(first)) std::swap(first, second);
    if (!can_join(first, second)) return;
    Plan& both = plan_of(first, second);
    const bool is_inner = !is_dependent(second);
    const double below = plans_[first].layouts.least_cost() + plans_[second].layouts.least_cost();
    // No layout is worth more than the exchange that it spares.
    const double most = both.layouts.least_cost() + costs_.moving(both.volume());
    if (below >= most) return;
    if (is_inner && only_filters(plans_[first], plans_[second]) &&
        (!only_filters(plans_[second], plans_[first]) || plans_[first].rows > plans_[second].rows))
      std::swap(first, second);
    const Plan& a = plans_[first];
    const Plan& b = plans_[second];
    const bool is_semi = is_inner && only_filters(b, a);
    // Without semi-joins, a set has the same rows in any order.
    double rows = parts_.may_lose_duplicates() ? rows_of(first, second) : both.rows;
    // Matches fall on the rows at random, so some share one.
    if (is_semi) rows = -a.rows * std::expm1(-rows / a.rows);
    // Each relation is handled once in any order, so only what joins yield counts.
    const Layouts::Way way{.cost = below + costs_.handling(rows),
                           .is_semi = is_semi,
                           .first = static_cast<uint16_t>(first),
                           .second = static_cast<uint16_t>(second)};
    if (way.cost >= most) return;
    const double before = both.layouts.least_cost();
    is_distributed_ ? offer_exchanges(both, way) : offer(both, way, costs_.building(a.volume(), b.volume()));
    if (both.layouts.least_cost() < before) both.rows = rows;
  }

  static void offer(Plan& both, Layouts::Way way, double more) {
    way.cost += more;
    if (way.layout >= 0 && (both.classes >> way.layout & 1) == 0) {
      way.layout = Layouts::anywhere;
      way.hashes = false;
    }
    both.layouts.offer(way);
  }

  void offer_exchanges(Plan& both, const Layouts::Way& way) {
    const Plan& a = plans_[way.first];
    const Plan& b = plans_[way.second];
    const Mask keys = a.classes & b.classes;
    offer_broadcast(both, way, false, keys != 0);
    if (!is_dependent(way.second) && !way.is_semi) offer_broadcast(both, way, true, keys != 0);
    const double table = costs_.building(a.volume(), b.volume());
    if (keys == 0) offer(both, way, table + sending(a, b, both) + sending(b, a, both));
    for (Mask rest = keys; rest != 0; rest &= rest - 1) {
      Layouts::Way hashed = way;
      hashed.layout = static_cast<int8_t>(first_member(rest));
      hashed.hashes = true;
      const double sent = hashing(a, sending(a, b, both), hashed.layout, hashed.first_way) +
                          hashing(b, sending(b, a, both), hashed.layout, hashed.second_way);
      offer(both, hashed, table + sent);
    }
  }

  // The side that stays keeps its layout, whichever that is.
  [[gnu::always_inline]] void offer_broadcast(Plan& both, Layouts::Way way, bool copies_first, bool could_hash) {
    const Plan& copied = plans_[copies_first ? way.first : way.second];
    const Plan& other = plans_[copies_first ? way.second : way.first];
    const bool is_there = copied.layouts.ways()[0].layout == Layouts::everywhere;
    if (!is_there && could_hash &&
        (!costs_.may_broadcast(copied.volume()) || copied.volume().bytes() > other.volume().bytes()))
      return;
    const double more = costs_.building_with_copies(copied.volume(), other.volume()) +
                        (is_there ? 0 : costs_.broadcasting(copied.volume()));
    uint8_t& chosen = copies_first ? way.second_way : way.first_way;
    for (const Layouts::Way& kept : other.layouts.ways()) {
      way.layout = kept.layout == Layouts::everywhere && !is_there ? Layouts::anywhere : kept.layout;
      offer(both, way, more + kept.cost - other.layouts.least_cost());
      ++chosen;
    }
  }

  // All its rows; or only those with a match, after the other side has sent its keys.
  double sending(const Plan& side, const Plan& other, const Plan& both) const {
    const double all = costs_.moving(side.volume());
    if (both.rows >= side.rows) return all;
    return std::min(all, costs_.moving({both.rows, side.row_bytes}) +
                             costs_.broadcasting({other.rows, bytes_of_row(1)}) + costs_.keeping(other.volume()) +
                             costs_.handling(side.rows));
  }

  // What it costs to have it hashed by that class, beyond its cheapest way.
  static double hashing(const Plan& side, double sent, int8_t key, uint8_t& chosen) {
    const List<Layouts::Way> ways = side.layouts.ways();
    const auto found = std::ranges::find(ways, key, &Layouts::Way::layout);
    if (found == ways.end() || found->cost - ways[0].cost > sent) return sent;
    chosen = static_cast<uint8_t>(found - ways.begin());
    return found->cost - ways[0].cost;
  }

  uint32_t build(uint32_t index, uint8_t chosen) {
    if (index < relations_) return index;
    const Layouts::Way& way = plans_[index].layouts.ways()[chosen];
    const uint32_t first = build(way.first, way.first_way);
    const uint32_t second = build(way.second, way.second_way);
    return parts_.join(first, second, plans_[index].rows,
                       {way.hashes && chosen > 0 ? std::optional<uint32_t>(way.layout) : std::nullopt, way.is_semi});
  }

  JoinParts& parts_;
  Costs costs_;
  bool is_distributed_;
  uint32_t relations_;
  uint32_t slot_bits_;
  Vec<uint16_t> slots_;
  Vec<Vec<Member>> classes_;  // Each with its fewest values first.
  Vec<Mask> class_ends_;
  Vec<Plan> plans_;  // The relations first.
  Vec<Edge> edges_;
  Vec<Mask> needs_;
  Mask dependents_ = 0;
  Mask guarded_ = 0;  // The relations that a predicate waits for, since it can fail.
  int steps_ = 0;
};

}  // namespace

void join_by_dynamic_programming(JoinParts& parts) {
  // Sets are 64-bit masks. Predicates are limited too, since each new set of relations tries them all.
  constexpr size_t most = 64;
  if (parts.size() > 2 && parts.size() <= most && parts.class_count() <= most && parts.predicates().size() <= most)
    DpHyp(parts).run();
}

}  // namespace tufa::core
