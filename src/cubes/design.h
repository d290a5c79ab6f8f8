#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "cubes/sketch_table.h"
#include "types/engine.h"

namespace tufa::core {

struct CubeRequest {
  Target writer;
  std::vector<Target> readers;
  std::vector<std::string> sketches;  // FAMILY, or METRIC=FAMILY.
};

// Returns the JSON that docs/cubes.md describes.
std::string design_cube(std::string_view sql, const Catalog& catalog, const CubeRequest& request,
                        const SketchTable& sketches);

}  // namespace tufa::core
