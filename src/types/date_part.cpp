#include "types/date_part.h"

#include <array>

namespace tufa::core {
namespace {

constexpr DatePart of_day(std::string_view name) { return {.name = name, .grain = IntervalUnit::Day}; }
constexpr DatePart of_years(std::string_view name) {
  return {.name = name, .is_period = true, .is_in_intervals = true};
}

constexpr auto other_date_parts = std::to_array<std::pair<std::string_view, DatePart>>({
    {"DOW", of_day("DOW")},
    {"DAYOFWEEK", of_day("DOW")},
    {"WEEKDAY", of_day("DOW")},
    {"ISODOW", of_day("ISODOW")},
    {"DOY", of_day("DAYOFYEAR")},
    {"DAYOFYEAR", of_day("DAYOFYEAR")},
    {"ISOYEAR", of_day("ISOYEAR")},
    {"YEARWEEK", of_day("YEARWEEK")},
    {"ERA", of_day("ERA")},
    {"JULIAN", {.name = "JULIAN", .has_fraction = true}},
    {"DECADE", of_years("DECADE")},
    {"CENTURY", of_years("CENTURY")},
    {"MILLENNIUM", of_years("MILLENNIUM")},
    {"EPOCH", {.name = "EPOCH", .is_in_times = true, .is_in_intervals = true, .has_fraction = true, .is_epoch = true}},
});

DatePart part_for(IntervalUnit unit) {
  return {.name = name_of(unit),
          .unit = unit,
          .grain = unit,
          .is_period = true,
          .is_in_times = is_shorter(unit, IntervalUnit::Day),
          .is_in_intervals = unit != IntervalUnit::Week};
}

}  // namespace

std::optional<DatePart> date_part_written_out(std::string_view word) {
  if (const std::optional<IntervalUnit> unit = interval_unit_named(word)) return part_for(*unit);
  for (const auto& [spelling, part] : other_date_parts) {
    if (equal_ignoring_case(spelling, word)) return part;
  }
  return std::nullopt;
}

std::optional<DatePart> date_part_named(std::string_view word) {
  if (const std::optional<DatePart> part = date_part_written_out(word)) return part;
  if (equal_ignoring_case(word, "DAYOFMONTH")) return part_for(IntervalUnit::Day);
  if (equal_ignoring_case(word, "WEEKOFYEAR")) return part_for(IntervalUnit::Week);
  const std::optional<IntervalUnit> unit = interval_unit_abbreviated(word);
  return unit ? std::optional(part_for(*unit)) : std::nullopt;
}

}  // namespace tufa::core
