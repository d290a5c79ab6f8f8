#pragma once

#include <optional>
#include <string_view>

namespace tufa::core {

bool is_utc(std::string_view zone);
// As the IANA database spells it, for a name in any letter case.
std::optional<std::string_view> find_time_zone(std::string_view name);
// For the setting.
void check_time_zone(std::string_view name);

}  // namespace tufa::core
