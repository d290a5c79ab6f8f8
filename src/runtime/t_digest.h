#pragma once

#include <limits>
#include <span>

#include "runtime/account.h"

namespace tufa::runtime::detail {

// DataSketches' t-digest for doubles: clusters of neighbouring values, small in the tails.
class TDigest {
 public:
  explicit TDigest(int compression) : k_(static_cast<uint16_t>(compression)) {}
  static TDigest read(std::string_view bytes);

  // It leaves out NaN, and takes an infinity for the largest finite number.
  void add(std::span<const double> values, Account& account);
  void merge(const TDigest& other, Account& account);
  std::string write() const;

  uint64_t count() const { return count_; }
  // The value at this position among them all, counted from 0.
  double value_at(uint64_t position) const;

 private:
  struct Centroid {
    double mean;
    uint64_t weight;
  };

  size_t most_centroids() const { return size_t{2} * k_ + 30; }
  // The centroids and the buffered values, in order.
  std::vector<Centroid> everything() const;
  std::vector<Centroid> compressed(std::vector<Centroid> sorted, bool is_mixed) const;
  std::vector<Centroid> settled() const { return compressed(everything(), !buffer_.empty()); }
  void store(const std::vector<Centroid>& kept, Account& account);

  std::vector<Centroid> centroids_;
  std::vector<double> buffer_;
  uint64_t count_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  uint16_t k_;
  bool sweeps_down_ = false;  // Taking turns keeps clusters from drifting to one side.
};

}  // namespace tufa::runtime::detail
