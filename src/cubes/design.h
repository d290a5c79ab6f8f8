#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "types/engine.h"

namespace tufa::core {

struct CubeRequest {
  Target writer;
  std::vector<Target> readers;
  std::vector<std::string> sketches;  // FAMILY, or METRIC=FAMILY.
  std::vector<std::string> sketch_tables;
};

// Both give the JSON that docs/cubes.md describes.
std::string design_cube(std::string_view sql, const Catalog& catalog, const CubeRequest& request);
std::string sketch_table_json(const std::vector<std::string>& extensions);

}  // namespace tufa::core
