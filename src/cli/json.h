#pragma once

#include <nlohmann/json.hpp>

namespace tufa::cli {

using Json = nlohmann::ordered_json;

// An error may quote bytes that are not UTF-8.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tufa::cli
