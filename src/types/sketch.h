#pragma once

#include <cstdint>
#include <string_view>

#include "base/failure.h"

namespace tufa::core {

// A family of summaries whose memory and error follow from one number, its size.
struct Sketch {
  std::string_view size_key;  // As parameter strings and messages call it.
  int64_t smallest;
  int64_t largest;
  int64_t (*bytes)(int64_t size);
  double (*error)(int64_t size);
  std::string_view error_kind;
};

namespace sketches {
extern const Sketch hll, streamlib_hll, hll_plus, ull, theta, kll, t_digest, q_digest;
}

// The SMART functions stay exact until a group holds more than `threshold` values. Zero means never.
struct Tuning {
  int64_t size = 0;
  int64_t threshold = 0;
};

constexpr int64_t default_threshold = 100'000;
// What the functions that tufa::runtime implements start from.
constexpr Tuning plain_hll_tuning{14};
constexpr Tuning plain_kll_tuning{200};
constexpr Tuning plain_t_digest_tuning{100};
constexpr Tuning smart_hll_tuning{12, default_threshold};
constexpr Tuning smart_t_digest_tuning{100, default_threshold};

// What a sketch, a set or a list takes before it holds anything.
constexpr int64_t accumulator_bytes = 128;

// Reads 'key=value;key=value' over `defaults`. Keys ignore case, and the last of two wins.
Tuning parse_tuning(std::string_view text, const Sketch& sketch, Tuning defaults, Span span);
void check_size(const Sketch& sketch, int64_t size, Span span);

}  // namespace tufa::core
