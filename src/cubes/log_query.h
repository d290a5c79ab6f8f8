#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/query.h"
#include "types/date_part.h"

namespace tufa::core {

// What a cube must have to answer an aggregate. It is all SQL, so the needs of different queries can be compared.
struct CubeNeeds {
  struct Dimension {
    std::string name;
    double values;  // An estimate.
    std::optional<IntervalUnit> grain = {};
  };

  std::string from;   // With the conditions that join the tables.
  std::string facts;  // The name of the largest table.
  double fact_rows = 0;
  std::map<std::string, Dimension> dimensions;  // By their SQL, without any truncation.
  std::map<std::string, std::string> metrics;   // Likewise, and the name of each.

  bool has_sketches = false;

  void add(const CubeNeeds& other);
  double estimated_rows() const;
  std::string definition(std::string_view name) const;
};

// A template with stand-ins for its literals.
std::string with_stand_ins(std::string_view query_template);

// For each aggregate of a bound query that a cube could answer. With `has_stand_ins`, no literal gets into the needs.
std::vector<CubeNeeds> needs_of(Query& query, bool has_stand_ins);

}  // namespace tufa::core
