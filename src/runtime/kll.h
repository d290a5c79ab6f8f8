#pragma once

#include <limits>
#include <span>

#include "runtime/account.h"

namespace tufa::runtime::detail {

// DataSketches' KLL for doubles. An item of level i stands for 2^i values.
class Kll {
 public:
  explicit Kll(int k) : k_(static_cast<uint16_t>(k)), least_k_(k_), capacity_(k_) {}
  static Kll read(std::string_view bytes);

  // It leaves out NaN.
  void add(std::span<const double> values, Account& account);
  void merge(const Kll& other, Account& account);
  std::string write() const;

  uint64_t count() const { return count_; }
  // The value at this position among them all, counted from 0.
  double value_at(uint64_t position) const;

 private:
  size_t levels() const { return upper_sizes_.size() + 1; }
  std::vector<std::span<const double>> by_level() const;
  void add_level(Account& account);
  // Halves the lowest level that is full.
  void compact(Account& account);

  std::vector<double> items_;  // The top level first, so that level 0 grows at the end. Only it may be unsorted.
  std::vector<uint32_t> upper_sizes_;  // Of the levels from 1 up.
  uint64_t count_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  uint16_t k_;
  uint16_t least_k_;  // Among the sketches that were merged into it, which decides its error.
  uint32_t capacity_;
};

}  // namespace tufa::runtime::detail
