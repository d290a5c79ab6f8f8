#include <algorithm>

#include "rules/joins/parts.h"

// Greedy operator ordering (Fegaras, 1998): of all pairs that a condition connects, join the one that gives
// the fewest rows, and repeat.
namespace tufa::core {
namespace {

class Greedy {
 public:
  explicit Greedy(JoinParts& parts) : parts_(parts) {}

  void run() {
    size_t left = 0;
    for (uint32_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i].is_joined) continue;
      offer_pairs(i);
      ++left;
    }
    for (; left > 1; --left) {
      const Candidate best = take_best();
      offer_pairs(parts_.join(best.first, best.second, best.rows, {}));
    }
  }

 private:
  struct Candidate {
    double rows;
    uint32_t first;
    uint32_t second;

    auto operator<=>(const Candidate&) const = default;
  };

  void offer_pairs(uint32_t newest) {
    for (uint32_t other = 0; other < newest; ++other) {
      if (parts_[other].is_joined) continue;
      if (const std::optional<double> rows = parts_.joined_rows(parts_[other], parts_[newest])) {
        candidates_.push_back({std::clamp(*rows, 1.0, 1e30), other, newest});
        std::ranges::push_heap(candidates_, std::greater());
      }
    }
  }

  Candidate take_best() {
    while (!candidates_.empty()) {
      std::ranges::pop_heap(candidates_, std::greater());
      const Candidate best = candidates_.back();
      candidates_.pop_back();
      if (!parts_[best.first].is_joined && !parts_[best.second].is_joined) return best;
    }
    // Nothing is connected, so a cross product is due: of the two smallest.
    Vec<uint32_t> free;
    for (uint32_t i = 0; i < parts_.size(); ++i) {
      if (!parts_[i].is_joined && parts_[i].dependent == nullptr) free.push_back(i);
    }
    std::ranges::partial_sort(free, free.begin() + 2, {}, [&](uint32_t i) { return std::pair(parts_[i].rows, i); });
    return {parts_[free[0]].rows * parts_[free[1]].rows, free[0], free[1]};
  }

  JoinParts& parts_;
  Vec<Candidate> candidates_;
};

}  // namespace

void join_greedily(JoinParts& parts) { Greedy(parts).run(); }

}  // namespace tufa::core
