#pragma once

#include "catalog/catalog.h"
#include "parser/scanner.h"
#include "plan/query.h"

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

// Sets query.cubes to the catalog's cubes over the query's tables, those with the fewest dimensions first.
void bind_cubes(const Catalog& catalog, Query& query);

}  // namespace tufa::core
