#pragma once

#include <gmock/gmock.h>
#include <tufa/tufa.h>

#include <nlohmann/json.hpp>

namespace tufa::test {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

inline Catalog shop(std::string_view more_json = "{}") {
  static const Catalog loaded = Catalog::load(TUFA_SOURCE_DIR "/examples/shop.sql").value();
  Catalog catalog = loaded;
  catalog.add_file(TUFA_SOURCE_DIR "/examples/shop.json").value();
  catalog.add_json(more_json).value();
  return catalog;
}

inline Settings settings(const std::string& properties) { return Settings::parse(properties).value(); }

inline Planner planner_with(const std::string& properties = "", const Catalog& catalog = shop()) {
  return Planner(catalog, settings("validatePlan=true\n" + properties));
}

inline Json json_of(const Planner& planner, const std::string& sql) {
  return Json::parse(planner.plan(sql).value().to_json().value());
}
inline std::string text_of(const Planner& planner, const std::string& sql) {
  return planner.plan(sql).value().to_text().value();
}

// All of the error, or "no error".
template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().to_string();
}

// The nodes with this `op`, producers first.
inline std::vector<Json> nodes_of(const Json& plan, const std::string& op) {
  std::vector<Json> found;
  const auto visit = [&](const auto& self, const Json& node) -> void {
    for (const Json& input : node["inputs"]) self(self, input);
    if (node["op"] == op) found.push_back(node);
  };
  for (const Json& stage : plan["stages"]) visit(visit, stage["root"]);
  return found;
}

}  // namespace tufa::test
