#include "runtime/kll.h"

#include <numeric>
#include <utility>

#include "runtime/bytes.h"
#include "runtime/murmur.h"

namespace tufa::runtime::detail {
namespace {

constexpr uint8_t narrowest_level = 8;
constexpr size_t most_levels = 61;
constexpr uint64_t most_values = uint64_t{1} << 60;

struct KllHeader {
  static constexpr uint8_t empty = 1;
  static constexpr uint8_t single = 4;

  uint8_t words = 5;
  uint8_t version = 1;
  uint8_t family = 15;
  uint8_t flags = 0;
  uint16_t k = 0;
  uint8_t narrowest = narrowest_level;
  uint8_t unused = 0;
};

constexpr auto powers_of_three = [] {
  std::array<uint64_t, 31> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 3 * powers[i - 1];
  return powers;
}();

// Each level holds two thirds of the one above. The format fixes the rounding.
uint32_t capacity_at_depth(uint64_t k, size_t depth) {
  if (depth >= powers_of_three.size() || (k << depth) < narrowest_level * powers_of_three[depth])
    return narrowest_level;
  return static_cast<uint32_t>((((2 * k) << depth) / powers_of_three[depth] + 1) / 2);
}

uint32_t capacity_of(uint64_t k, size_t levels) {
  uint32_t total = 0;
  for (size_t depth = 0; depth < levels; ++depth) total += capacity_at_depth(k, depth);
  return total;
}

// Level 0 is mostly short, and comparisons of random values are mispredicted: so each item counts those below it.
void sort_level(std::span<double> items) {
  constexpr size_t most_counted = 24;
  if (items.size() > most_counted) return std::sort(items.begin(), items.end());
  std::array<double, most_counted> sorted;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t i = 0; i < items.size(); ++i) {
    size_t below = 0;
    for (size_t j = 0; j < i; ++j) below += items[j] <= items[i] ? 1 : 0;
    for (size_t j = i + 1; j < items.size(); ++j) below += items[j] < items[i] ? 1 : 0;
    sorted[below] = items[i];
  }
  std::copy_n(sorted.begin(), items.size(), items.begin());
}

// Merges `count` sorted items into those in [begin, end), from the back. They lie beyond what the result takes.
void merge_backwards(const double* begin, double* end, const double* items, size_t count) {
  double* out = end + count;
  const double* last = items + count;
  while (last != items && end != begin) {
    const bool takes_old = end[-1] > last[-1];
    *--out = std::max(last[-1], end[-1]);
    end -= takes_old ? 1 : 0;
    last -= takes_old ? 0 : 1;
  }
  std::copy_backward(items, last, out);
}

}  // namespace

std::vector<std::span<const double>> Kll::by_level() const {
  std::vector<std::span<const double>> spans(levels());
  std::span<const double> rest = items_;
  for (size_t level = levels() - 1; level > 0; --level) {
    spans[level] = rest.first(upper_sizes_[level - 1]);
    rest = rest.subspan(spans[level].size());
  }
  spans[0] = rest;
  return spans;
}

void Kll::add_level(Account& account) {
  account.reserve(upper_sizes_, levels(), most_levels);
  capacity_ += capacity_at_depth(k_, levels());
  upper_sizes_.push_back(0);
}

void Kll::compact(Account& account) {
  size_t begin = std::reduce(upper_sizes_.begin(), upper_sizes_.end(), size_t{0});
  size_t size = items_.size() - begin;
  size_t level = 0;
  // The levels together are full, so one of them is.
  for (; size < capacity_at_depth(k_, levels() - 1 - level); ++level) {
    size = upper_sizes_[level];
    begin -= size;
  }
  if (level + 1 == levels()) add_level(account);
  double* const items = items_.data() + begin;
  if (level == 0) sort_level({items, size});
  // The odd or the even ones survive, by a coin that the data tosses. Of an odd number, the last stays behind.
  const size_t half = size / 2;
  const size_t coin = avalanche(count_ ^ word_of(items[0]) ^ level) & 1;
  for (size_t i = half; i-- > 0;) items[half + i] = items[2 * i + coin];
  merge_backwards(items - upper_sizes_[level], items, items + half, half);
  items_.erase(items_.begin() + static_cast<ptrdiff_t>(begin + half),
               items_.begin() + static_cast<ptrdiff_t>(begin + 2 * half));
  upper_sizes_[level] += static_cast<uint32_t>(half);
  if (level > 0) upper_sizes_[level - 1] = size % 2;
}

void Kll::add(std::span<const double> values, Account& account) {
  for (const double value : values) {
    if (std::isnan(value)) continue;
    if (items_.size() >= capacity_) compact(account);
    account.reserve(items_, items_.size() + 1, capacity_);
    items_.push_back(value);
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    ++count_;
  }
}

void Kll::merge(const Kll& other, Account& account) {
  if (count_ + other.count_ > most_values)
    core::fail(core::Code::BadState, {}, "the sketches together count too many values");
  if (other.levels() == 1) return add(other.items_, account);
  Account scratch;
  Kll both(k_);
  while (both.levels() < std::max(levels(), other.levels())) both.add_level(scratch);
  auto ours = by_level();
  auto theirs = other.by_level();
  ours.resize(both.levels());
  theirs.resize(both.levels());
  for (size_t level = both.levels() - 1; level > 0; --level) {
    std::ranges::merge(ours[level], theirs[level], std::back_inserter(both.items_));
    both.upper_sizes_[level - 1] = static_cast<uint32_t>(ours[level].size() + theirs[level].size());
  }
  for (const auto lowest : {ours[0], theirs[0]}) both.items_.insert(both.items_.end(), lowest.begin(), lowest.end());
  both.count_ = count_ + other.count_;
  while (both.items_.size() > both.capacity_) both.compact(scratch);

  account.reserve(items_, both.items_.size(), both.capacity_);
  account.reserve(upper_sizes_, both.upper_sizes_.size(), most_levels);
  items_.assign(both.items_.begin(), both.items_.end());
  upper_sizes_.assign(both.upper_sizes_.begin(), both.upper_sizes_.end());
  count_ = both.count_;
  capacity_ = both.capacity_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  least_k_ = std::min(least_k_, other.least_k_);
}

double Kll::value_at(uint64_t position) const {
  if (position == 0 || position + 1 >= count_) return position == 0 ? min_ : max_;
  std::vector<std::pair<double, uint64_t>> weighted;
  uint64_t weight = 1;
  for (const auto level : by_level()) {
    for (const double item : level) weighted.emplace_back(item, weight);
    weight *= 2;
  }
  std::ranges::sort(weighted);
  uint64_t passed = 0;
  return std::ranges::find_if(weighted, [&](const auto& item) { return (passed += item.second) > position; })->first;
}

std::string Kll::write() const {
  std::string out;
  if (count_ == 0) {
    put(out, KllHeader{.words = 2, .flags = KllHeader::empty, .k = k_});
    return out;
  }
  if (count_ == 1) {
    put(out, KllHeader{.words = 2, .version = 2, .flags = KllHeader::single, .k = k_}, items_[0]);
    return out;
  }
  put(out, KllHeader{.k = k_}, count_, least_k_, static_cast<uint8_t>(levels()), uint8_t{0});
  auto start = static_cast<uint32_t>(capacity_ - items_.size());
  for (const auto level : by_level()) put(out, std::exchange(start, start + static_cast<uint32_t>(level.size())));
  put(out, min_, max_);
  for (const auto level : by_level()) put_all(out, level);
  return out;
}

Kll Kll::read(std::string_view bytes) {
  ByteReader in(bytes, "a DataSketches KLL of doubles");
  const auto header = in.read<KllHeader>();
  const bool is_single = (header.flags & KllHeader::single) != 0;
  const bool is_short = is_single || (header.flags & KllHeader::empty) != 0;
  in.require(header.family == 15 && header.words == (is_short ? 2 : 5), "they are of another format");
  in.require(header.version == (is_single ? 2 : 1), "its version is unknown");
  in.require(header.k >= narrowest_level && header.narrowest == narrowest_level, "k or m is out of range");
  Kll sketch(header.k);
  Account scratch;
  if (is_short) {
    sketch.add(in.read_all<double>(is_single ? 1 : 0), scratch);
    in.require(sketch.count_ == (is_single ? 1 : 0), "its item is NaN");
    in.require_end();
    return sketch;
  }
  sketch.count_ = in.read<uint64_t>();
  sketch.least_k_ = in.read<uint16_t>();
  const size_t levels = in.read<uint8_t>();
  in.read<uint8_t>();
  in.require(levels >= 1 && levels <= most_levels && sketch.count_ >= 1 && sketch.count_ <= most_values &&
                 sketch.least_k_ >= narrowest_level && sketch.least_k_ <= header.k,
             "its header is out of range");
  sketch.capacity_ = capacity_of(header.k, levels);
  std::vector<uint32_t> starts = in.read_all<uint32_t>(levels);
  starts.push_back(sketch.capacity_);
  in.require(std::ranges::is_sorted(starts), "its levels overlap");
  sketch.min_ = in.read<double>();
  sketch.max_ = in.read<double>();
  uint64_t uncounted = sketch.count_;
  for (size_t level = 0; level < levels; ++level) {
    const std::vector<double> items = in.read_all<double>(starts[level + 1] - starts[level]);
    const auto is_in_range = [&](double item) { return item >= sketch.min_ && item <= sketch.max_; };
    in.require(std::ranges::all_of(items, is_in_range) && (level == 0 || std::ranges::is_sorted(items)),
               "its items are out of order");
    in.require(items.size() <= uncounted >> level, "its items do not add up to its count");
    uncounted -= items.size() << level;
    sketch.items_.insert(sketch.items_.begin(), items.begin(), items.end());
    if (level > 0) sketch.upper_sizes_.push_back(static_cast<uint32_t>(items.size()));
  }
  in.require(uncounted == 0, "its items do not add up to its count");
  in.require_end();
  return sketch;
}

}  // namespace tufa::runtime::detail
