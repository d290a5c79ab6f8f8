#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/workspace.h"

namespace tufa::core {

// A set of small integers. The first 128 cost no allocation; the rest are kept sparsely in the arena,
// so a set's size follows its members and not the largest of them.
class BitSet {
 public:
  BitSet() = default;
  BitSet(std::initializer_list<uint32_t> members) : BitSet(List<uint32_t>(members.begin(), members.size())) {}
  explicit BitSet(List<uint32_t> members) {
    for (const uint32_t member : members) add(member);
  }
  BitSet(const BitSet& other) : low_(other.low_) {
    if (!other.high_.empty()) high_.append(other.high_.list());
  }
  BitSet(BitSet&&) = default;
  BitSet& operator=(const BitSet& other) { return *this = BitSet(other); }
  BitSet& operator=(BitSet&&) = default;

  void add(uint32_t member) {
    if (member < 128) {
      low_[member / 64] |= bit(member);
    } else {
      add_word({member / 64, bit(member)});
    }
  }
  bool contains(uint32_t member) const {
    return ((member < 128 ? low_[member / 64] : high_word(member / 64)) & bit(member)) != 0;
  }
  bool empty() const { return (low_[0] | low_[1]) == 0 && high_.empty(); }
  bool subset_of(const BitSet& other) const {
    return ((low_[0] & ~other.low_[0]) | (low_[1] & ~other.low_[1])) == 0 && (high_.empty() || high_subset_of(other));
  }
  bool intersects(const BitSet& other) const {
    return ((low_[0] & other.low_[0]) | (low_[1] & other.low_[1])) != 0 || (!high_.empty() && high_intersects(other));
  }
  bool operator==(const BitSet& other) const { return subset_of(other) && other.subset_of(*this); }

  BitSet& operator|=(const BitSet& other) {
    low_[0] |= other.low_[0];
    low_[1] |= other.low_[1];
    for (const Word& word : other.high_) add_word(word);
    return *this;
  }
  BitSet& operator&=(const BitSet& other) { return mask(other, 0); }
  BitSet& operator-=(const BitSet& other) { return mask(other, ~uint64_t{0}); }
  friend BitSet operator|(BitSet a, const BitSet& b) { return std::move(a |= b); }
  friend BitSet operator&(BitSet a, const BitSet& b) { return std::move(a &= b); }
  friend BitSet operator-(BitSet a, const BitSet& b) { return std::move(a -= b); }

  // Visits the members in ascending order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    const auto visit_word = [&](uint32_t index, uint64_t bits) {
      for (; bits != 0; bits &= bits - 1) visit(index * 64 + static_cast<uint32_t>(std::countr_zero(bits)));
    };
    visit_word(0, low_[0]);
    visit_word(1, low_[1]);
    for (const Word& word : high_) visit_word(word.index, word.bits);
  }
  size_t size() const;
  uint32_t first() const;
  List<uint32_t> list() const;

 private:
  struct Word {
    uint32_t index;
    uint64_t bits;
  };

  static uint64_t bit(uint32_t member) { return uint64_t{1} << (member % 64); }

  BitSet& mask(const BitSet& other, uint64_t flip) {
    low_[0] &= other.low_[0] ^ flip;
    low_[1] &= other.low_[1] ^ flip;
    if (!high_.empty()) mask_high(other, flip);
    return *this;
  }
  void mask_high(const BitSet& other, uint64_t flip);
  void add_word(Word word);
  uint64_t high_word(uint32_t index) const;
  bool high_subset_of(const BitSet& other) const;
  bool high_intersects(const BitSet& other) const;

  std::array<uint64_t, 2> low_{};
  Vec<Word> high_;  // Sorted by index; no word is zero.
};

}  // namespace tufa::core
