#pragma once

#include <utility>

#include "runtime/account.h"

namespace tufa::runtime::detail {

// An open hash table that is between three eighths and three quarters full. A slot that is false is free.
template <class Slot, class HashOf>
class FlatSet {
 public:
  size_t size() const { return size_; }

  template <class Matches>
  bool contains(uint64_t hash, Matches matches) const {
    if (slots_.empty()) return false;
    for (size_t i = hash & mask(); slots_[i]; i = (i + 1) & mask()) {
      if (matches(slots_[i])) return true;
    }
    return false;
  }

  // For an item that it does not contain.
  void insert(uint64_t hash, Slot slot, Account& account) {
    if (4 * (size_ + 1) > 3 * slots_.size()) grow(account);
    place(hash, std::move(slot));
    ++size_;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot) visit(slot);
    }
  }

  void clear(Account& account) {
    account.release(slots_);
    size_ = 0;
  }

 private:
  size_t mask() const { return slots_.size() - 1; }

  void place(uint64_t hash, Slot slot) {
    size_t i = hash & mask();
    while (slots_[i]) i = (i + 1) & mask();
    slots_[i] = std::move(slot);
  }

  void grow(Account& account) {
    const size_t count = std::max<size_t>(2 * slots_.size(), 2);
    account.charge(static_cast<int64_t>((count - slots_.size()) * sizeof(Slot)));
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(count));
    for (Slot& slot : old) {
      if (!slot) continue;
      const uint64_t hash = HashOf()(slot);
      place(hash, std::move(slot));
    }
  }

  std::vector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace tufa::runtime::detail
