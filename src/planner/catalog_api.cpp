#include <tufa/catalog.h>

#include "base/files.h"
#include "catalog/catalog.h"
#include "parser/scanner.h"
#include "planner/errors.h"

namespace tufa {
namespace {

using Loader = void (*)(core::Catalog&, std::string_view);

Result<void> add(std::shared_ptr<const core::Catalog>& tables, Loader load, std::string_view text) {
  return core::guarded(text, [&] {
    auto changed = std::make_shared<core::Catalog>(*tables);
    load(*changed, text);
    tables = std::move(changed);
  });
}

void load_either(core::Catalog& catalog, std::string_view text) {
  core::Scanner scanner(text);
  const std::string_view start = scanner.at_end() ? "" : text.substr(scanner.position());
  const bool is_json = start.starts_with('{') || start.starts_with('[') || start.starts_with("//");
  (is_json ? core::load_json : core::load_ddl)(catalog, text);
}

}  // namespace

Catalog::Catalog() : tables_(std::make_shared<core::Catalog>()) {}

Result<Catalog> Catalog::load(const std::string& path) {
  Catalog catalog;
  if (const Result<void> added = catalog.add_file(path); !added) return added.error();
  return catalog;
}

Result<void> Catalog::add_file(const std::string& path) {
  const Result<std::string> text = core::guarded({}, [&] { return core::read_file(path); });
  if (!text) return text.error();
  const Result<void> added = add(tables_, load_either, *text);
  if (added) return {};
  Error error = added.error();
  error.file = path;
  return error;
}

Result<void> Catalog::add_ddl(std::string_view ddl) { return add(tables_, core::load_ddl, ddl); }
Result<void> Catalog::add_json(std::string_view json) { return add(tables_, core::load_json, json); }

}  // namespace tufa
