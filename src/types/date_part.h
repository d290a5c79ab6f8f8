#pragma once

#include <optional>
#include <string_view>

#include "types/calendar.h"

namespace tufa::core {

// What EXTRACT takes out of a date, or DATE_TRUNC cuts it to.
struct DatePart {
  std::string_view name;                   // The same for all its spellings.
  std::optional<IntervalUnit> unit = {};   // If an interval can count it.
  std::optional<IntervalUnit> grain = {};  // A unit throughout which it stays the same, where cubes may rely on one.
  bool is_period = false;                  // A date can be cut to its start.
  bool is_in_times = false;
  bool is_in_intervals = false;
  bool has_fraction = false;
  bool is_epoch = false;  // The seconds since 1970.
};

// In any case. The units of intervals may be plural.
std::optional<DatePart> date_part_written_out(std::string_view word);
// The same, or a short form such as hr.
std::optional<DatePart> date_part_named(std::string_view word);

}  // namespace tufa::core
