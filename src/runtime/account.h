#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "types/sketch.h"

namespace tufa::runtime::detail {

class Ledger {
 public:
  explicit Ledger(int64_t limit) : limit_(limit) {}

  // Fails, and takes nothing, where the bytes do not fit.
  void take(int64_t bytes, std::string_view taker);
  void give_back(int64_t bytes) { held_.fetch_sub(bytes, std::memory_order_relaxed); }

  int64_t held() const { return held_.load(std::memory_order_relaxed); }
  int64_t peak() const { return peak_.load(std::memory_order_relaxed); }

 private:
  int64_t limit_;
  std::atomic<int64_t> held_ = 0;
  std::atomic<int64_t> peak_ = 0;
};

enum class Family : uint8_t { Hll, Kll, TDigest };

// What the accumulators of one call have in common.
struct Recipe {
  std::shared_ptr<Ledger> ledger;
  std::string name;
  Family family = Family::Hll;
  bool starts_exact = false;
  core::Tuning tuning;
  int64_t groups_limit = 0;
  int64_t max_value_bytes = 0;
  std::atomic<int64_t> groups = 0;
};

// One accumulator's share of a budget. Bytes are charged before they are allocated.
class Account {
 public:
  // For scratch that is freed before a call returns.
  Account() = default;
  explicit Account(std::shared_ptr<Recipe> recipe);
  Account(const Account&) = delete;
  Account& operator=(const Account&) = delete;
  ~Account();

  const Recipe& recipe() const { return *recipe_; }
  int64_t bytes() const { return bytes_; }
  // A negative number gives bytes back.
  void charge(int64_t bytes);

  // Makes room for `count` items by doubling, but not past `most` unless they need it.
  template <class T>
  void reserve(std::vector<T>& items, size_t count, size_t most = SIZE_MAX) {
    if (count <= items.capacity()) return;
    const size_t capacity = std::max(count, std::min(2 * items.capacity(), most));
    charge(static_cast<int64_t>((capacity - items.capacity()) * sizeof(T)));
    items.reserve(capacity);
  }

  template <class T>
  void release(std::vector<T>& items) {
    charge(-static_cast<int64_t>(items.capacity() * sizeof(T)));
    items = std::vector<T>();
  }

 private:
  std::shared_ptr<Recipe> recipe_;
  int64_t bytes_ = 0;
};

}  // namespace tufa::runtime::detail
