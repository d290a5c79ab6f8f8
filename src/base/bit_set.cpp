#include "base/bit_set.h"

#include <algorithm>

namespace tufa::core {

void BitSet::add_word(Word word) {
  Word* place = std::ranges::lower_bound(high_, word.index, {}, &Word::index);
  if (place != high_.end() && place->index == word.index) {
    place->bits |= word.bits;
    return;
  }
  const auto offset = place - high_.begin();
  high_.push_back(word);
  std::rotate(high_.begin() + offset, high_.end() - 1, high_.end());
}

uint64_t BitSet::high_word(uint32_t index) const {
  const Word* place = std::ranges::lower_bound(high_, index, {}, &Word::index);
  return place != high_.end() && place->index == index ? place->bits : 0;
}

void BitSet::mask_high(const BitSet& other, uint64_t flip) {
  size_t kept = 0;
  for (Word word : high_) {
    word.bits &= other.high_word(word.index) ^ flip;
    if (word.bits != 0) high_[kept++] = word;
  }
  high_.truncate(kept);
}

bool BitSet::high_subset_of(const BitSet& other) const {
  return std::ranges::none_of(high_, [&](Word word) { return (word.bits & ~other.high_word(word.index)) != 0; });
}

bool BitSet::high_intersects(const BitSet& other) const {
  return std::ranges::any_of(high_, [&](Word word) { return (word.bits & other.high_word(word.index)) != 0; });
}

size_t BitSet::size() const {
  int count = std::popcount(low_[0]) + std::popcount(low_[1]);
  for (const Word& word : high_) count += std::popcount(word.bits);
  return static_cast<size_t>(count);
}

uint32_t BitSet::first() const {
  const Word word = low_[0] != 0 ? Word{0, low_[0]} : low_[1] != 0 ? Word{1, low_[1]} : high_[0];
  return word.index * 64 + static_cast<uint32_t>(std::countr_zero(word.bits));
}

List<uint32_t> BitSet::list() const {
  Vec<uint32_t> members;
  members.reserve(size());
  for_each([&](uint32_t member) { members.push_back(member); });
  return members.list();
}

}  // namespace tufa::core
