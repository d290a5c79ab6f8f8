#include "cubes/sketch_table.h"

#include "catalog/json_place.h"

namespace tufa::core {
namespace {

void check_capabilities(const Place& engine, bool counts) {
  const Place evidence = engine.at("evidence");
  evidence.require(evidence.value == "run" || evidence.value == "documentation", "run or documentation");
  engine.require(engine.has("merge") == engine.has("read"), "an object with both merge and read, or neither");
  engine.for_each_field([&](const Place& field) {
    if (field.key == "write" || field.key == "merge" || field.key == "read") {
      const std::string codes =
          format("1kK{}{}", counts || field.key == "write" ? "" : "2P", field.key == "read" ? "m" : "");
      field.require(has_only_codes(field.text(), codes), format("SQL in which each $ is followed by one of {}", codes));
    } else if (field.key == "ingest" || field.key == "load") {
      field.require(field.value.is_object(), "an entry of a metricsSpec");
    } else if (field.key == "evidence" || field.key == "hashing" || field.key == "caveat") {
      field.text();
    } else {
      field.fail_unknown({"evidence", "hashing", "write", "merge", "read", "ingest", "load", "caveat"});
    }
  });
}

void check_sketch(const Place& sketch) {
  const Family* family = find_family(sketch.at("family").text());
  sketch.at("family").require(family != nullptr, "one of " + family_names());
  const double most = family->estimates == Estimate::DistinctCount ? 21 : 65'535;
  sketch.for_each_field([&](const Place& field) {
    if (field.key == "size" || field.key == "largestSize") {
      field.require(field.value.is_number_integer() && field.count() >= 4 && field.count() <= most,
                    format("an integer from 4 to {}", most));
    } else if (field.key == "engines") {
      field.for_each_field(
          [&](const Place& engine) { check_capabilities(engine, family->estimates == Estimate::DistinctCount); });
    } else if (field.key != "name" && field.key != "family" && field.key != "format" && field.key != "items") {
      field.fail_unknown({"name", "family", "format", "items", "size", "largestSize", "engines"});
    }
  });
  sketch.at("format").text();
  sketch.at("size");
  sketch.at("engines");
  sketch.at("items").require(!sketch.at("items").names().empty(), "a list of types");
  for (const std::string_view item : sketch.at("items").names()) parse_type(item);
}

}  // namespace

SketchTable::SketchTable(const std::vector<std::string>& extensions) {
  extend(
#include "sketches.json.inc"
  );
  for (const std::string& text : extensions) extend(text);
}

// A sketch of a known name is patched, so a file can add an engine to it, or take one away with null.
void SketchTable::extend(std::string_view text) {
  const Json document = parse_json(text);
  const Place root{document, "a table of sketches"};
  if (root.has("version"))
    root.at("version").require(document["version"] == 1, "1, the format that this release reads");
  const Place list = root.at("sketches");
  list.require(list.value.is_array(), "a list");
  for (const Json& patch : list.value) {
    const std::string_view name = Place{patch, "a sketch", &root}.at("name").text();
    auto known = std::ranges::find_if(sketches_, [&](const Json& each) { return each["name"] == name; });
    if (known == sketches_.end()) known = sketches_.insert(known, Json::object());
    known->merge_patch(patch);
    check_sketch({*known, name, &root});
  }
}

std::string SketchTable::to_json() const {
  Json sketches = sketches_;
  Json matrix = Json::array();
  for (Json& sketch : sketches) {
    sketch["error"] = describe_error(family_of(sketch), sketch["size"], 0.5);
    for (const auto& writer : sketch["engines"].items()) {
      for (const auto& reader : sketch["engines"].items()) {
        if (!writer.value().contains("write") ||
            (!reader.value().contains("merge") && !reader.value().contains("load")))
          continue;
        const bool was_run = writer.value()["evidence"] == "run" && reader.value()["evidence"] == "run";
        matrix.push_back({{"writer", writer.key()},
                          {"reader", reader.key()},
                          {"sketch", sketch["name"]},
                          {"family", sketch["family"]},
                          {"readable", reader.value().contains("read")},
                          {"evidence", was_run ? "run" : "documentation"}});
      }
    }
  }
  return Json{{"version", 1}, {"sketches", sketches}, {"portability", matrix}}.dump();
}

const Json* capability_of(const Json& sketch, std::string_view engine, const char* field) {
  const auto capabilities = sketch["engines"].find(engine);
  return capabilities != sketch["engines"].end() && capabilities->contains(field) ? &(*capabilities)[field] : nullptr;
}

const Family& family_of(const Json& sketch) { return *find_family(sketch["family"].get_ref<const std::string&>()); }

std::string with_code(std::string pattern, std::string_view code, std::string_view value) {
  for (size_t at = 0; (at = pattern.find(code, at)) != std::string::npos; at += value.size())
    pattern.replace(at, code.size(), value);
  return pattern;
}

std::string with_size(const std::string& pattern, int64_t size) {
  return with_code(with_code(pattern, "$k", std::to_string(size)), "$K",
                   std::to_string(int64_t{1} << std::min<int64_t>(size, 62)));
}

}  // namespace tufa::core
