#pragma once

#include "catalog/table.h"
#include "types/function.h"

// A cube as the catalog has it. It names the parts of its definition by their place in the select list,
// so it does not depend on how a release binds them.
namespace tufa::core {

struct StoredSketch {
  std::string_view format;
  std::string_view family;
  int64_t size = 0;
  List<EnginePattern> read;   // Merges the column $1 and gives the estimate; $2 is a quantile.
  List<EnginePattern> write;  // Makes one of the values $1. A fragment may lack it.
  std::string_view item;      // The type of those values.
};

// It holds a dimension, or a component or a sketch of one of a metric's calls, or else that call's argument.
struct StoredCubeColumn {
  std::string_view name;
  std::string_view item;  // Of the select list.
  size_t call = 0;        // From the left.
  std::string_view component;
  const StoredSketch* sketch = nullptr;
};

struct StoredCubeTable {
  List<Name> path;
  List<StoredCubeColumn> columns;
};

struct StoredCube {
  std::string_view name;
  std::string_view definition;
  Name facts;  // A table that it reads.
  List<StoredCubeTable> tables;
  std::optional<double> rows = {};
  const Completeness* complete_until = nullptr;
  std::shared_ptr<Arena> owned = {};  // It may hold that.
};

// Whether each $ in a pattern is followed by one of `codes`.
bool has_only_codes(std::string_view pattern, std::string_view codes);

}  // namespace tufa::core
