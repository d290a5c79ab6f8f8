#include "cubes/families.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tufa::core {
namespace {

using enum Estimate;
using enum Family::Accuracy;

// The constants are those that Apache DataSketches publishes. A size is k, or for distinct counts its logarithm.
constexpr auto families = std::to_array<Family>({
    {"HLL", DistinctCount, Uniform, "relative standard error",
     [](double size, double) { return 1.04 / std::exp2(size / 2); }, &sketches::hll},
    {"theta", DistinctCount, Bulky, "relative standard error",
     [](double size, double) { return 1 / std::exp2(size / 2); }, nullptr},
    {"KLL", Quantile, Uniform, "rank error", [](double size, double) { return 2.296 / std::pow(size, 0.9723); },
     &sketches::kll},
    {"quantiles", Quantile, Uniform, "rank error", [](double size, double) { return 1.576 / std::pow(size, 0.9726); },
     nullptr},
    {"REQ", Quantile, BestInTails, "standard deviation of rank",
     [](double size, double q) { return std::min(0.1306 * (1 - q), 0.084) / size; }, nullptr},
    {"t-digest", Quantile, BestInTails, "typical rank error",
     [](double size, double q) { return std::max(4 * q * (1 - q), 0.1) / size; }, &sketches::t_digest},
    {"q-digest", Quantile, Bulky, "rank error", [](double size, double) { return 1 / size; }, &sketches::q_digest},
});

}  // namespace

bool same_loose_name(std::string_view a, std::string_view b) {
  const auto letters = [](std::string_view name) {
    std::string text = lower(name);
    std::erase_if(text, [](char c) { return c == '-' || c == '_' || c == ' '; });
    return text;
  };
  return letters(a) == letters(b);
}

const Family* find_family(std::string_view name) {
  const auto* found =
      std::ranges::find_if(families, [&](const Family& each) { return same_loose_name(each.name, name); });
  return found != families.end() ? found : nullptr;
}

std::string family_names() {
  return join(families, ", ", [](const Family& family) { return family.name; });
}

std::string describe_error(const Family& family, int64_t size, double quantile) {
  return format("{:.3g}% {}", 100 * family.error(static_cast<double>(size), quantile), family.error_kind);
}

}  // namespace tufa::core
