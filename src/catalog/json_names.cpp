#include "catalog/json_names.h"

#include <algorithm>

#include "types/op.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

List<Name> parts_of_key(std::string_view key) {
  Vec<Name> parts;
  std::string part;
  bool is_quoted = false;
  for (size_t i = 0; i <= key.size(); ++i) {
    if (i == key.size() || (key[i] == '.' && !is_quoted)) {
      parts.push_back(Name(keep(part)));
      part.clear();
    } else if (is_quoted && key.substr(i, 2) == R"("")") {
      part += key[i++];
    } else if (key[i] == '"' && (is_quoted || part.empty())) {
      is_quoted = !is_quoted;
    } else {
      part += key[i];
    }
  }
  return parts.list();
}

std::string scan_filter_hint(const Catalog& catalog, std::string_view name) {
  const auto use = [](std::string_view canonical) { return format("the plan calls it {}", canonical); };
  NearestName nearest(name);
  for (const OpTraits& op : op_traits) {
    if (!name.empty() && equal_ignoring_case(op.symbol, name)) return use(op.name);
    nearest.consider(op.name);
  }
  if (const List<const Function*> aliased = catalog.functions_named(name); !aliased.empty())
    return use(aliased[0]->name);
  for (const Function* function : all_functions()) nearest.consider(function->name);
  if (!nearest.best().empty()) return nearest.hint();
  return "names are the JSON plan's, such as EQUALS or IN_SET; a function of the engine's own must be declared first";
}

}  // namespace

const Table& table_with_key(const Catalog& catalog, std::string_view key) {
  if (const Table* table = catalog.find_declared({{Name(key)}}, {})) return *table;
  const List<Name> path = parts_of_key(key);
  const Table* table = catalog.find_declared(path, {});
  return table != nullptr ? *table : catalog.get(path, {});
}

std::string key_of_table(const Catalog& catalog, const Table& table) {
  std::string plain = table.full_name();
  const auto is_odd = [](const Name& part) { return part.text.find_first_of(".\"") != std::string_view::npos; };
  if (table.path.size() == 1 ||
      (std::ranges::none_of(table.path, is_odd) && catalog.tables_named(Name(plain), 1).empty()))
    return plain;
  return join(table.path, ".", [](const Name& part) { return quote(part.text, '"'); });
}

std::string_view scan_filter_named(const Catalog& catalog, std::string_view name) {
  for (const OpTraits& op : op_traits) {
    if (equal_ignoring_case(op.name, name)) return op.name;
  }
  for (const Function* function : catalog.functions_named(name)) {
    if (equal_ignoring_case(function->name, name)) return function->name;
  }
  fail(Code::BadCatalog, {}, format("scan.filters: unknown operator or function {}", excerpt(name)),
       scan_filter_hint(catalog, name));
}

}  // namespace tufa::core
