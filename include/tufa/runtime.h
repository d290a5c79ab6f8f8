#pragma once

#include <tufa/error.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The state of the aggregates that a plan's memory bound is about. Link tufa::runtime, which needs no planner.
// docs/runtime.md is the guide.
namespace tufa::runtime {

namespace detail {
class Ledger;
struct Recipe;
struct State;
}  // namespace detail

// The bytes that one query may hold on one worker. Copies share them, across threads too.
class TUFA_API Budget {
 public:
  // Zero sets no limit, and only counts.
  explicit Budget(int64_t limit = 0);

  int64_t held() const;
  int64_t peak() const;

 private:
  friend class Aggregator;
  std::shared_ptr<detail::Ledger> ledger_;
};

// Integers, and whatever an engine holds as one: decimals without their point, dates, times and truth values.
struct Integers {
  std::span<const int64_t> values;
  int scale = 0;  // Digits after the point.
};

// Values for one group, without NULLs. The items of an array are a batch; text and binary values are both bytes.
using Batch = std::variant<Integers, std::span<const double>, std::span<const std::string_view>>;

struct Quantile {
  double value = 0;
  // Where the answer is one of the integers that were added: that integer, with all its digits.
  std::optional<int64_t> unscaled = {};
  int scale = 0;
};

// One call's state for one group. Use it from one thread at a time. After an error over the budget it may lack
// values, and is fit only to be destroyed; any other error leaves it as it was.
class TUFA_API Accumulator {
 public:
  Accumulator(Accumulator&&) noexcept;
  Accumulator& operator=(Accumulator&&) noexcept;
  ~Accumulator();

  Result<void> add(const Batch& values);
  Result<void> merge(const Accumulator& other);
  // Merges what `serialize` wrote, or another library that has the format. Into a new accumulator, it reads it back.
  Result<void> merge_serialized(std::string_view bytes);
  Result<std::string> serialize() const;

  Result<int64_t> distinct_count() const;
  // Of n values in order, the one at floor(n * rank / out_of) counted from 0, or the last. Nothing for no values.
  Result<std::optional<Quantile>> quantile(double rank, double out_of = 1) const;

  // Whether it still keeps every value.
  bool is_exact() const;
  int64_t bytes_held() const;

 private:
  friend class Aggregator;
  explicit Accumulator(std::unique_ptr<detail::State> state);

  std::unique_ptr<detail::State> state_;
};

enum class Format { ValueSet, ValueList, Hll, Kll, TDigest, SmartHll, SmartTDigest };

// The format that serves a call's `function`, such as DISTINCTCOUNTSMARTHLL. Nothing if none here does.
TUFA_API std::optional<Format> format_for(std::string_view function);

// Makes the accumulators of one call of one operator. Safe to share between threads.
class TUFA_API Aggregator {
 public:
  struct Options {
    Format format = Format::ValueSet;
    std::string params = {};            // Such as threshold=10000;log2m=12.
    std::string name = "an aggregate";  // Of the operator, for errors.
    Budget budget = Budget();
    int64_t groups_limit = 0;  // Accumulators alive at once. Zero sets none.
    // The call's maxValueBytes. A format that keeps values refuses a longer one, added or merged. Zero sets none.
    int64_t max_value_bytes = 0;
  };

  static Result<Aggregator> create(const Options& options);
  // For a new group. It gives its bytes back to the budget when it is destroyed.
  Result<Accumulator> start() const;

 private:
  explicit Aggregator(std::shared_ptr<detail::Recipe> recipe) : recipe_(std::move(recipe)) {}

  std::shared_ptr<detail::Recipe> recipe_;
};

// For a join that has a bloomFilterBytes. Each worker adds its keys to one, and every worker merges them all.
// Several threads may ask for candidates at once.
class TUFA_API BloomFilter {
 public:
  // The size is a multiple of 32, up to 1 GiB.
  static Result<BloomFilter> create(int64_t bytes);

  void add(const Batch& keys);
  // Of a filter of the same size. An error leaves this one as it was.
  Result<void> merge_serialized(std::string_view bytes);
  Result<std::string> serialize() const;
  // The positions of all the keys that were added, and of a few others.
  Result<std::vector<size_t>> candidates(const Batch& keys) const;

 private:
  explicit BloomFilter(size_t words) : words_(words) {}

  std::vector<uint32_t> words_;
};

}  // namespace tufa::runtime
