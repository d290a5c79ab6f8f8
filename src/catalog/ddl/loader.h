#pragma once

#include "catalog/catalog.h"

namespace tufa::core {

struct DdlSource {
  std::string_view text;
  std::string_view file;
  bool is_strict = false;  // A statement that would make a table unusable fails the file.
  DescribeView describe;
};

// Applies a file's statements in order, or fails with a span in its text.
void load_ddl(Catalog& catalog, const DdlSource& source);

}  // namespace tufa::core
