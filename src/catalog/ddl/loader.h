#pragma once

#include "base/function_ref.h"
#include "catalog/catalog.h"

namespace tufa::core {

struct DdlSource {
  std::string_view text;
  std::string_view file;
  bool is_strict = false;  // A statement that would make a table unusable fails the file.
  // The columns that the text of a view would have, made in the current workspace.
  FunctionRef<List<TableColumn>(const Catalog&, const Table& view)> describe;
};

// Applies a file's statements in order, or fails with a span in its text.
void load_ddl(Catalog& catalog, const DdlSource& source);

}  // namespace tufa::core
