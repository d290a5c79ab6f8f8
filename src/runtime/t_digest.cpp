#include "runtime/t_digest.h"

#include <cmath>
#include <utility>

#include "runtime/bytes.h"

namespace tufa::runtime::detail {
namespace {

constexpr uint8_t digest_family = 20;
constexpr uint8_t digest_is_empty = 1;
constexpr uint8_t digest_is_single = 2;
constexpr uint8_t digest_sweeps_down = 4;
constexpr uint64_t heaviest_digest = uint64_t{1} << 60;

}  // namespace

std::vector<TDigest::Centroid> TDigest::everything() const {
  std::vector<double> values = buffer_;
  std::ranges::sort(values);
  std::vector<Centroid> all = centroids_;
  for (const double value : values) all.push_back({value, 1});
  std::ranges::inplace_merge(all, all.begin() + std::ssize(centroids_), {}, &Centroid::mean);
  return all;
}

// Neighbours fuse while their share of the weight is at most q(1 - q) times a factor, at both ends q of their span.
std::vector<TDigest::Centroid> TDigest::compressed(std::vector<Centroid> sorted, bool is_mixed) const {
  if (sweeps_down_) std::ranges::reverse(sorted);
  const auto total = static_cast<double>(count_);
  const auto spread_at = [&](uint64_t below) {
    return static_cast<double>(below) * static_cast<double>(count_ - below);
  };
  // The first sweep nearly always fits. Should it not, the bound on memory comes before accuracy.
  double factor = (4 * std::log(total / (2.0 * k_)) + 24) / (2.0 * k_);
  // Light centroids that lie within a heavy one's values would make steps in the line between the means.
  bool sweeps = is_mixed && sorted.size() < count_;
  for (; std::exchange(sweeps, false) || sorted.size() > most_centroids(); factor *= 1.5) {
    size_t last = 0;
    uint64_t before = 0;
    for (const Centroid& next : std::span(sorted).subspan(1)) {
      Centroid& open = sorted[last];
      const auto weight = static_cast<double>(open.weight + next.weight);
      if (weight * total <= factor * std::min(spread_at(before), spread_at(before + open.weight + next.weight))) {
        open = {std::lerp(open.mean, next.mean, static_cast<double>(next.weight) / weight), open.weight + next.weight};
      } else {
        before += open.weight;
        sorted[++last] = next;
      }
    }
    sorted.resize(last + 1);
  }
  if (sweeps_down_) std::ranges::reverse(sorted);
  return sorted;
}

void TDigest::store(const std::vector<Centroid>& kept, Account& account) {
  account.reserve(centroids_, kept.size(), most_centroids());
  centroids_.assign(kept.begin(), kept.end());
  buffer_.clear();
  sweeps_down_ = !sweeps_down_;
}

void TDigest::add(std::span<const double> values, Account& account) {
  const size_t most_buffered = 4 * most_centroids();
  constexpr double largest = std::numeric_limits<double>::max();
  for (const double value : values) {
    if (std::isnan(value)) continue;
    if (buffer_.size() >= most_buffered) store(settled(), account);
    account.reserve(buffer_, buffer_.size() + 1, most_buffered);
    buffer_.push_back(std::clamp(value, -largest, largest));
    min_ = std::min(min_, buffer_.back());
    max_ = std::max(max_, buffer_.back());
    ++count_;
  }
}

void TDigest::merge(const TDigest& other, Account& account) {
  if (count_ + other.count_ > heaviest_digest)
    core::fail(core::Code::BadState, {}, "the sketches together count too many values");
  std::vector<Centroid> both;
  std::ranges::merge(everything(), other.everything(), std::back_inserter(both), {}, &Centroid::mean, &Centroid::mean);
  const bool is_mixed = (count_ > 0 && other.count_ > 0) || !buffer_.empty() || !other.buffer_.empty();
  count_ += other.count_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  store(compressed(std::move(both), is_mixed), account);
}

// A centroid's mean stands at the middle of its positions, and the values between two lie on a line.
double TDigest::value_at(uint64_t position) const {
  const auto wanted = static_cast<double>(position);
  double last_position = 0;
  double last_value = min_;
  if (position == 0) return min_;
  double passed = 0;
  std::vector<Centroid> points = settled();
  points.push_back({max_, 0});
  for (const Centroid& point : points) {
    const auto weight = static_cast<double>(point.weight);
    const double middle = point.weight == 0 ? passed - 1 : passed + (weight - 1) / 2;
    if (middle >= wanted && position + 1 < count_)
      return std::lerp(last_value, point.mean, (wanted - last_position) / (middle - last_position));
    last_position = middle;
    last_value = point.mean;
    passed += weight;
  }
  return max_;
}

std::string TDigest::write() const {
  const int flags = (count_ == 0   ? digest_is_empty
                     : count_ == 1 ? digest_is_single
                                   : 0) |
                    (sweeps_down_ && count_ > 1 ? digest_sweeps_down : 0);
  std::string out;
  put(out, static_cast<uint8_t>(count_ <= 1 ? 1 : 2), uint8_t{1}, digest_family, k_, static_cast<uint8_t>(flags),
      uint16_t{0});
  if (count_ == 1) put(out, min_);
  if (count_ <= 1) return out;
  const std::vector<Centroid> centroids = settled();
  put(out, static_cast<uint32_t>(centroids.size()), uint32_t{0}, min_, max_);
  put_all<Centroid>(out, centroids);
  return out;
}

TDigest TDigest::read(std::string_view bytes) {
  ByteReader in(bytes, "a DataSketches t-digest of doubles");
  const auto words = in.read<uint8_t>();
  const auto version = in.read<uint8_t>();
  in.require(in.read<uint8_t>() == digest_family, "they are of another format");
  TDigest sketch(in.read<uint16_t>());
  const auto flags = in.read<uint8_t>();
  in.read<uint16_t>();
  const bool is_short = (flags & (digest_is_empty | digest_is_single)) != 0;
  in.require(version == 1, "its version is unknown");
  in.require(words == (is_short ? 1 : 2) && sketch.k_ >= core::sketches::t_digest.smallest,
             "its header is out of range");
  if (is_short) {
    sketch.buffer_ = in.read_all<double>((flags & digest_is_empty) != 0 ? 0 : 1);
    if (!sketch.buffer_.empty()) sketch.min_ = sketch.max_ = sketch.buffer_[0];
  } else {
    const auto centroids = in.read<uint32_t>();
    const auto buffered = in.read<uint32_t>();
    sketch.min_ = in.read<double>();
    sketch.max_ = in.read<double>();
    sketch.centroids_ = in.read_all<Centroid>(centroids);
    sketch.buffer_ = in.read_all<double>(buffered);
    in.require(centroids > 0 || buffered > 0, "it has no values");
  }
  in.require_end();
  const auto is_in_range = [&](double value) {
    return value >= sketch.min_ && value <= sketch.max_ && std::isfinite(sketch.min_) && std::isfinite(sketch.max_);
  };
  in.require(std::ranges::all_of(sketch.buffer_, is_in_range) &&
                 std::ranges::all_of(sketch.centroids_, is_in_range, &Centroid::mean) &&
                 std::ranges::is_sorted(sketch.centroids_, {}, &Centroid::mean),
             "its values are out of order");
  sketch.count_ = sketch.buffer_.size();
  for (const Centroid& centroid : sketch.centroids_) {
    in.require(centroid.weight > 0 && centroid.weight <= heaviest_digest - sketch.count_, "a weight is out of range");
    sketch.count_ += centroid.weight;
  }
  return sketch;
}

}  // namespace tufa::runtime::detail
