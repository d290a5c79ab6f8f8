#include "types/time_zone.h"

#include <chrono>

#include "base/failure.h"
#include "base/text.h"

namespace tufa::core {

bool is_utc(std::string_view zone) { return equal_ignoring_case(zone, "UTC") || equal_ignoring_case(zone, "Etc/UTC"); }

std::optional<std::string_view> find_time_zone(std::string_view name) {
  if (is_utc(name)) return "UTC";
  const std::chrono::tzdb& database = std::chrono::get_tzdb();
  for (const std::chrono::time_zone& zone : database.zones) {
    if (equal_ignoring_case(zone.name(), name)) return zone.name();
  }
  for (const std::chrono::time_zone_link& link : database.links) {
    if (equal_ignoring_case(link.name(), name)) return link.name();
  }
  return std::nullopt;
}

void check_time_zone(std::string_view name) {
  if (find_time_zone(name)) return;
  fail(Code::BadSetting, {}, format("unknown time zone '{}'", excerpt(name)), "expected a name such as Europe/Paris");
}

}  // namespace tufa::core
