#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "catalog/catalog.h"

namespace tufa::core {

using Json = nlohmann::json;

// A JSON value, and the way to it for messages.
struct Place {
  const Json& value;
  std::string_view key;
  const Place* parent = nullptr;

  std::string path() const {
    return parent == nullptr || parent->parent == nullptr ? excerpt(key)
                                                          : format("{}.{}", parent->path(), excerpt(key));
  }
  void require(bool holds, std::string_view expected) const {
    if (!holds) fail(Code::BadCatalog, {}, format("{} must be {}", path(), expected));
  }
  [[noreturn]] void fail_unknown(std::initializer_list<std::string_view> known) const {
    fail(Code::BadCatalog, {}, format("unknown field {}", path()), format("the fields here are {}", join(known, ", ")));
  }
  bool is(std::string_view name) const { return equal_ignoring_case(key, name); }

  // A null stands for a field that is left out.
  template <class Visit>
  void for_each_field(Visit&& visit) const {
    require(value.is_object(), "an object");
    for (const auto& [name, field] : value.get_ref<const Json::object_t&>()) {
      if (!field.is_null()) visit(Place{field, name, this});
    }
  }
  bool has(const char* name) const { return value.contains(name) && !value[name].is_null(); }
  Place at(const char* name) const {
    require(has(name), format("an object with {}", name));
    return {value[name], name, this};
  }
  // Pinot's own files often have "true" for true.
  bool flag(const char* name, bool absent) const {
    if (!has(name)) return absent;
    return value[name] == "true" || (value[name] != "false" && at(name).truth());
  }
  std::string_view text() const {
    require(value.is_string() && !value.get_ref<const std::string&>().empty(), "a name");
    return value.get_ref<const std::string&>();
  }
  double count() const {
    require(value.is_number() && value.get<double>() >= 0, "a number that is not negative");
    return value.get<double>();
  }
  bool truth() const {
    require(value.is_boolean(), "true or false");
    return value.get<bool>();
  }
  List<std::string_view> names() const {
    require(value.is_array() && std::ranges::all_of(value, &Json::is_string), "a list of names");
    Vec<std::string_view> items;
    for (const Json& item : value) items.push_back(item.get_ref<const std::string&>());
    return items.list();
  }
};

// With comments and a byte-order mark allowed.
Json parse_json(std::string_view text);
void read_cubes(Catalog& catalog, const Place& place);
// False if it is neither a schema nor a table config of Pinot.
bool read_pinot_file(Catalog& catalog, const Place& document, std::string_view file);

}  // namespace tufa::core
