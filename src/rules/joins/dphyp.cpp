#include <algorithm>
#include <bit>

#include "rules/joins/parts.h"

// DPhyp (Moerkotte and Neumann, 2008): visits each pair of disjoint, connected sets of relations once, smaller
// sets first, and keeps each set's cheapest plan. The cost of a plan is the rows that its joins yield.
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
        relations_(parts.size()),
        slot_bits_(std::min(relations_, 13U)),
        slots_(size_t{1} << slot_bits_, 0),
        classes_(allocate_classes(parts.class_count())) {
    plans_.reserve(std::min<size_t>(slots_.size(), 128));
    for (uint32_t i = 0; i < relations_; ++i) add_relation(i);
    for (const JoinParts::Predicate& predicate : parts.predicates()) {
      const Mask ends = as_mask(predicate.relations);
      if (!std::has_single_bit(ends)) edges_.push_back({ends, predicate.selectivity});
      connect(ends);
    }
    for (Vec<Member>& members : classes_) {
      std::ranges::sort(members);
      Mask ends = 0;
      for (const Member& member : members) ends |= member.relation;
      connect(ends);
    }
    for (uint32_t i = 0; i < relations_; ++i) {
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
      if (slot_of(component) != 0) build(slot_of(component) - 1);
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
    double cost = 0;
    uint32_t first = 0;
    uint32_t second = 0;
  };

  struct Edge {
    Mask ends;
    double selectivity;
  };

  struct Member {
    double distinct;
    Mask relation;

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
    plans_.push_back({set, 0, as_mask(part.class_set), part.rows, part.largest_table});
    slot_of(set) = static_cast<uint16_t>(plans_.size());
    for (const JoinParts::Class& each : part.classes) classes_[each.index].push_back({each.distinct, set});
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

  double distinct_in(Mask set, uint32_t class_index) const {
    return std::ranges::find_if(classes_[class_index], [&](const Member& each) { return (each.relation & set) != 0; })
        ->distinct;
  }

  double rows_of(uint32_t first, uint32_t second) const {
    const Plan& a = plans_[first];
    const Plan& b = plans_[second];
    JoinKeyDomain key;
    for (Mask common = a.classes & b.classes; common != 0; common &= common - 1)
      key.add(std::max(distinct_in(a.set, first_member(common)), distinct_in(b.set, first_member(common))));
    double rows = a.rows * (is_dependent(second) ? parts_[second].fan_out : b.rows);
    rows /= key.count(a.largest_table, b.largest_table);
    for (const Edge& edge : edges_) rows *= joins(edge, a.set, b.set) ? edge.selectivity : 1;
    return std::clamp(rows, 1e-3, 1e30);
  }

  void consider(uint32_t first, uint32_t second) {
    if (is_dependent(first)) std::swap(first, second);
    if (!can_join(first, second)) return;
    const Plan& a = plans_[first];
    const Plan& b = plans_[second];
    // Among orders that yield as many rows, the one with the smaller hash table wins.
    constexpr double cost_of_building = 0.1;
    const double below = a.cost + b.cost + cost_of_building * std::min(a.rows, b.rows);
    uint16_t& slot = slot_of(a.set | b.set);
    if (slot == 0) {
      const double rows = rows_of(first, second);
      plans_.push_back({a.set | b.set, a.neighbours | b.neighbours, a.classes | b.classes, rows,
                        std::max(a.largest_table, b.largest_table), below + rows, first, second});
      slot = static_cast<uint16_t>(plans_.size());
      // The table of slots must stay half empty.
      if (relations_ > slot_bits_ && plans_.size() > slots_.size() / 2) steps_ = step_budget + 1;
    } else if (Plan& known = plans_[slot - 1]; below + known.rows < known.cost) {
      known.cost = below + known.rows;
      known.first = first;
      known.second = second;
    }
  }

  uint32_t build(uint32_t index) {
    if (index < relations_) return index;
    const uint32_t first = build(plans_[index].first);
    return parts_.join(first, build(plans_[index].second), plans_[index].rows);
  }

  JoinParts& parts_;
  uint32_t relations_;
  uint32_t slot_bits_;
  Vec<uint16_t> slots_;
  Vec<Vec<Member>> classes_;  // Each with its fewest values first.
  Vec<Plan> plans_;           // The relations first.
  Vec<Edge> edges_;
  Vec<Mask> needs_;
  Mask dependents_ = 0;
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
