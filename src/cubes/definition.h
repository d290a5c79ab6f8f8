#pragma once

#include "catalog/catalog.h"
#include "parser/scanner.h"
#include "views/stored_view.h"

namespace tufa::core {

// The SELECT of a cube, bound.
struct CubeDefinition {
  struct Item {
    std::string_view name;
    ColumnId id;
    List<const Call*> calls;  // Its aggregate calls, from left to right. Empty for a dimension.
  };

  const Aggregate* aggregate;
  List<Item> items;
  bool reads_clock;  // It calls NOW() or the like, so its rows go out of date and it answers no query.
};

// Binds the query that starts at token `first`, and refuses one that is no cube. Its literals are constants.
CubeDefinition bind_cube_definition(const Scanned& statement, size_t first, const Catalog& catalog, Query& query);

// In the current workspace. Fails if its tables do not match its definition.
const StoredView* bind_cube(const StoredCube& stored, const Catalog& catalog, const Options& options);

}  // namespace tufa::core
