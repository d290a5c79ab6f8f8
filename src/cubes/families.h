#pragma once

#include "types/function.h"

namespace tufa::core {

// Sketches that share an algorithm and an error model, though their serialized formats may differ.
struct Family {
  enum class Accuracy : uint8_t { Uniform, BestInTails, Bulky };

  std::string_view name;
  Estimate estimates;
  Accuracy accuracy;
  std::string_view error_kind;
  double (*error)(double size, double quantile);
  const Sketch* memory;  // Null where its state has no fixed bound.
};

// Letter case and punctuation make no difference. Null if there is none.
const Family* find_family(std::string_view name);
bool same_loose_name(std::string_view a, std::string_view b);
std::string family_names();

// For people, as in "0.81% relative standard error".
std::string describe_error(const Family& family, int64_t size, double quantile);

}  // namespace tufa::core
