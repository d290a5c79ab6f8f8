#pragma once

#include <nlohmann/json.hpp>

#include "cubes/families.h"

namespace tufa::core {

// Which engine writes, merges and reads which sketch. docs/cubes.md gives its fields.
class SketchTable {
 public:
  // The built-in table, with these JSON texts over it.
  explicit SketchTable(const std::vector<std::string>& extensions);

  // In the order in which they are preferred.
  const nlohmann::json& sketches() const { return sketches_; }
  // The table, and for each pair of engines the sketches that pass from one to the other.
  std::string to_json() const;

 private:
  void extend(std::string_view text);

  nlohmann::json sketches_ = nlohmann::json::array();
};

// Null where the engine has no such field for the sketch.
const nlohmann::json* capability_of(const nlohmann::json& sketch, std::string_view engine, const char* field);
const Family& family_of(const nlohmann::json& sketch);
// `pattern` with each `code` replaced.
std::string with_code(std::string pattern, std::string_view code, std::string_view value);

// Fills in a pattern: $k becomes the size, and $K two to the power of the size.
std::string with_size(const std::string& pattern, int64_t size);

}  // namespace tufa::core
