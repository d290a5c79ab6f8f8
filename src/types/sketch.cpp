#include "types/sketch.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tufa::core {
namespace {

constexpr std::string_view standard_error = "relative standard error";
constexpr std::string_view rank_error = "rank error";

int64_t byte_per_register(int64_t log2) { return (int64_t{1} << log2) + accumulator_bytes; }
double over_root(double constant, int64_t count) { return constant / std::sqrt(static_cast<double>(count)); }
double hll_error(int64_t log2) { return over_root(1.04, int64_t{1} << log2); }

}  // namespace

namespace sketches {

constexpr Sketch hll{"log2m", 4, 21, byte_per_register, hll_error, standard_error};
constexpr Sketch streamlib_hll{"log2m", 1, 30, byte_per_register, hll_error, standard_error};
constexpr Sketch hll_plus{"p", 4, 25, byte_per_register, hll_error, standard_error};
constexpr Sketch ull{
    "p", 3, 26, byte_per_register, [](int64_t p) { return over_root(0.782, int64_t{1} << p); }, standard_error};
// Its hash table has two slots of eight bytes for each nominal entry.
constexpr Sketch theta{"nominalEntries",
                       16,
                       1 << 26,
                       [](int64_t k) { return 16 * k + accumulator_bytes; },
                       [](int64_t k) { return over_root(1, k); },
                       standard_error};
// The levels shrink by two thirds, which sums to 3k items, but none of at most 61 holds fewer than 8.
constexpr Sketch kll{"k",
                     8,
                     65'535,
                     [](int64_t k) { return 8 * (3 * k + int64_t{8} * 61) + 256 + accumulator_bytes; },
                     [](int64_t k) { return 2.296 / std::pow(static_cast<double>(k), 0.9723); },
                     rank_error};
// Up to 2k + 30 centroids of 16 bytes, and a buffer of four values for each. The error is typical, not proven.
constexpr Sketch t_digest{"compression",
                          10,
                          65'535,
                          [](int64_t k) { return (2 * k + 30) * (16 + 4 * 8) + accumulator_bytes; },
                          [](int64_t k) { return 1 / static_cast<double>(k); },
                          "typical rank error"};
// Its size is the inverse of its error. It keeps 3k nodes for each of a long's 64 bits.
constexpr Sketch q_digest{"1/maxError",
                          20,
                          20,
                          [](int64_t k) { return 3 * k * 64 * 48 + accumulator_bytes; },
                          [](int64_t k) { return 1 / static_cast<double>(k); },
                          rank_error};

}  // namespace sketches

void check_size(const Sketch& sketch, int64_t size, Span span) {
  if (size >= sketch.smallest && size <= sketch.largest) return;
  fail(Code::BadCall, span,
       format("{} must be from {} to {}, not {}", sketch.size_key, sketch.smallest, sketch.largest, size));
}

Tuning parse_tuning(std::string_view text, const Sketch& sketch, Tuning defaults, Span span) {
  std::vector<std::string_view> keys{sketch.size_key};
  if (defaults.threshold > 0) keys.emplace_back("threshold");
  if (&sketch == &sketches::hll) keys.insert(keys.end(), {"dictThreshold", "hllLog2m", "hllConversionThreshold"});
  if (&sketch == &sketches::hll_plus) keys.emplace_back("sp");
  if (&sketch == &sketches::theta) keys.emplace_back("accumulatorThreshold");
  Tuning tuning = defaults;
  for (const std::string_view pair : split(text, ';')) {
    if (trim(pair).empty()) continue;
    const std::vector<std::string_view> parts = split(pair, '=');
    const std::string_view typed = trim(parts[0]);
    const auto key =
        std::ranges::find_if(keys, [&](std::string_view each) { return equal_ignoring_case(each, typed); });
    if (parts.size() != 2) fail(Code::BadCall, span, format("the parameter '{}' is not key=value", excerpt(pair)));
    if (key == keys.end()) {
      fail(Code::BadCall, span, format("unknown parameter '{}'", excerpt(typed)),
           format("the parameters are {}", join(keys, ", ")));
    }
    const std::optional<int64_t> value = parse_integer(trim(parts[1]));
    if (!value || *value < INT32_MIN || *value > INT32_MAX) {
      fail(Code::BadCall, span, format("{} must be a 32-bit integer, not '{}'", *key, excerpt(parts[1])));
    }
    if (*key == sketch.size_key || *key == "hllLog2m") {
      check_size(sketch, *value, span);
      tuning.size = *value;
    } else if (*key == "threshold" || *key == "hllConversionThreshold") {
      tuning.threshold = std::max<int64_t>(*value, 0);
    } else if (*key == "sp" && (*value < 0 || *value > 32)) {
      fail(Code::BadCall, span, format("sp must be from 0 to 32, not {}", *value));
    }
  }
  return tuning;
}

}  // namespace tufa::core
