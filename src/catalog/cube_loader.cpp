#include "catalog/json_place.h"

namespace tufa::core {
namespace {

template <class Read>
auto read_list(const Place& place, Read read) {
  place.require(place.value.is_array(), "a list");
  Vec<decltype(read(place))> items;
  for (const Json& item : place.value) items.push_back(read(Place{item, place.key, place.parent}));
  return items.list();
}

std::string_view kept_text(const Place& place, const char* field) { return keep(place.at(field).text()); }

size_t small_count(const Place& place) {
  place.require(place.count() <= INT32_MAX, "a number of 31 bits");
  return static_cast<size_t>(place.count());
}

List<EnginePattern> read_engine_patterns(const Place& place, std::string_view codes, std::string_view expected) {
  Vec<EnginePattern> patterns;
  place.for_each_field([&](const Place& engine) {
    engine.require(has_only_codes(engine.text(), codes), format("SQL with no other $ than {}", expected));
    patterns.push_back({keep(engine.key), keep(engine.text())});
  });
  return patterns.list();
}

const StoredSketch* read_stored_sketch(const Place& place) {
  return make<StoredSketch>(StoredSketch{
      kept_text(place, "format"), kept_text(place, "family"), static_cast<int64_t>(small_count(place.at("size"))),
      read_engine_patterns(place.at("read"), "12P", "$1, $2 and $P"),
      place.has("write") ? read_engine_patterns(place.at("write"), "1", "$1") : List<EnginePattern>(),
      place.has("item") ? kept_text(place, "item") : ""});
}

StoredCubeColumn read_cube_column(const Place& place) {
  return {kept_text(place, "name"), kept_text(place, "item"), place.has("call") ? small_count(place.at("call")) : 0,
          place.has("component") ? kept_text(place, "component") : "",
          place.has("sketch") ? read_stored_sketch(place.at("sketch")) : nullptr};
}

StoredCubeTable read_cube_table(const Place& place) {
  const List<Name> path = read_list(place.at("table"), [](const Place& part) { return Name(keep(part.text())); });
  place.at("table").require(!path.empty(), "a list of names");
  return {path, read_list(place.at("columns"), read_cube_column)};
}

}  // namespace

bool has_only_codes(std::string_view pattern, std::string_view codes) {
  for (size_t at = 0; (at = pattern.find('$', at)) != std::string_view::npos; at += 2) {
    if (at + 1 == pattern.size() || codes.find(pattern[at + 1]) == std::string_view::npos) return false;
  }
  return true;
}

void read_cubes(Catalog& catalog, const Place& place) {
  place.require(place.value.is_array(), "a list");
  for (const Json& item : place.value) {
    const Place each{item, place.key, place.parent};
    StoredCube cube{kept_text(each, "name"), kept_text(each, "definition"), Name(kept_text(each, "facts")),
                    read_list(each.at("tables"), read_cube_table)};
    std::erase_if(catalog.cubes, [&](const StoredCube& known) { return equal_ignoring_case(known.name, cube.name); });
    catalog.cubes.push_back(std::move(cube));
  }
}

}  // namespace tufa::core
