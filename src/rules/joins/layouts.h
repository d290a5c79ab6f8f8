#pragma once

#include <array>

#include "rules/joins/parts.h"

namespace tufa::core {

// The cheapest ways found so far to join one set of relations: one for each way in which its rows can lie on the
// workers. A dearer one is kept since it may spare a later join its exchange.
class Layouts {
 public:
  // A class of equal columns by which the rows are hashed, or one of these.
  static constexpr int8_t anywhere = -1;
  static constexpr int8_t everywhere = -2;

  struct Way {
    double cost = impossible;
    int8_t layout = anywhere;
    bool hashes = false;  // Its last join does so, by the class of `layout`.
    bool is_semi = false;
    uint8_t first_way = 0;
    uint8_t second_way = 0;
    uint16_t first = 0;  // The two sets that it joins.
    uint16_t second = 0;
  };

  // The cheapest comes first.
  List<Way> ways() const { return {ways_.data(), count_}; }
  double least_cost() const { return ways_[0].cost; }

  void offer(const Way& way) {
    size_t place = 0;
    while (place < count_ && ways_[place].layout != way.layout) ++place;
    if (place == count_) place = count_ < ways_.size() ? count_++ : place - 1;
    if (!(way.cost < ways_[place].cost)) return;
    for (; place > 0 && way.cost < ways_[place - 1].cost; --place) ways_[place] = ways_[place - 1];
    ways_[place] = way;
  }

 private:
  std::array<Way, 3> ways_{};
  uint8_t count_ = 0;
};

// How a relation's rows lie before any join, as far as is plain to see.
int8_t layout_of(const JoinParts::Part& relation);

}  // namespace tufa::core
