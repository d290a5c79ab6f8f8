// Lets Python compare tufa::runtime with other libraries. Usage: sketch_tool hll|kll|tdigest PARAMS
// It reads {"integers" | "doubles" | "texts" | "states": [...]}, with states in hexadecimal, and prints the result.
#include <tufa/runtime.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "tests/engine/hex.h"

int main(int argc, char** argv) try {
  using namespace tufa::runtime;
  using Json = nlohmann::json;
  const std::vector<std::string> words(argv, argv + argc);
  const Format format = words.at(1) == "hll" ? Format::Hll : words[1] == "kll" ? Format::Kll : Format::TDigest;
  Accumulator sketch = Aggregator::create({format, words.at(2)}).value().start().value();
  const Json input = Json::parse(std::cin);
  sketch.add(Integers{input.value("integers", std::vector<int64_t>())}).value();
  sketch.add(input.value("doubles", std::vector<double>())).value();
  const auto texts = input.value("texts", std::vector<std::string>());
  sketch.add(std::vector<std::string_view>(texts.begin(), texts.end())).value();
  for (const std::string& state : input.value("states", std::vector<std::string>()))
    sketch.merge_serialized(tufa::test::from_hex(state)).value();
  Json output{{"state", tufa::test::to_hex(sketch.serialize().value())}};
  if (format == Format::Hll) output["count"] = sketch.distinct_count().value();
  for (int percent = 0; percent <= 100 && format != Format::Hll; ++percent) {
    if (const auto quantile = sketch.quantile(percent, 100).value()) output["percentiles"].push_back(quantile->value);
  }
  std::cout << output << '\n';
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
