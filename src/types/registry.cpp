#include "types/registry.h"

#include <algorithm>
#include <vector>

#include "base/name.h"

namespace tufa::core {
namespace {

uint32_t loose_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) hash = c == '_' ? hash : Name::extend(hash, c);
  return hash;
}

struct Registry {
  struct Entry {
    uint32_t hash;
    std::string_view spelling;
    const Function* function;
  };

  std::vector<const Function*> functions;
  std::vector<Entry> index;

  Registry() {
    using namespace builtins;
    for (const List<Function> rows : {scalar_functions(), number_functions(), text_functions(), date_functions(),
                                      time_functions(), conversion_functions(), nested_functions(), json_functions(),
                                      aggregate_functions(), sketch_functions(), window_functions()}) {
      for (const Function& row : rows) {
        functions.push_back(&row);
        index.push_back({loose_hash(row.name), row.name, &row});
        if (row.aliases.empty()) continue;
        for (const std::string_view alias : split(row.aliases, ' ')) index.push_back({loose_hash(alias), alias, &row});
      }
    }
    std::ranges::stable_sort(index, {}, &Entry::hash);
  }

  auto candidates(std::string_view name) const {
    return std::ranges::equal_range(index, loose_hash(name), {}, &Entry::hash);
  }
};

const Registry& registry() {
  static const Registry instance;
  return instance;
}

}  // namespace

bool is_same_function_name(std::string_view a, std::string_view b) {
  if (a == b) return true;
  for (size_t i = 0, j = 0;; ++i, ++j) {
    while (i < a.size() && a[i] == '_') ++i;
    while (j < b.size() && b[j] == '_') ++j;
    if (i == a.size() || j == b.size()) return i == a.size() && j == b.size();
    if (to_upper(a[i]) != to_upper(b[j])) return false;
  }
}

List<const Function*> all_functions() { return registry().functions; }

List<const Function*> find_functions(std::string_view name) {
  Vec<const Function*> found;
  for (const Registry::Entry& entry : registry().candidates(name)) {
    if (is_same_function_name(entry.spelling, name)) found.push_back(entry.function);
  }
  return found.list();
}

const Function& builtin(std::string_view name) {
  for (const Registry::Entry& entry : registry().candidates(name)) {
    if (entry.function->name == name) return *entry.function;
  }
  fail(Code::Internal, {}, format("{} is not a built-in function", name));
}

}  // namespace tufa::core
