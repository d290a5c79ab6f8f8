#include <tufa/cubes.h>

#include "base/errors.h"
#include "cubes/design.h"
#include "parser/request.h"
#include "planner/api/access.h"

namespace tufa {

Result<std::string> design_cube(const Catalog& catalog, std::string_view sql, const CubeOptions& options) {
  // Errors in a table of sketches have their place in another text.
  if (const Result<std::string> table = sketch_table(options.sketch_tables); !table) return table.error();
  return core::guarded(sql, [&] {
    const core::Limits limits;
    core::check_text_size(sql, limits);
    core::Arena arena(static_cast<size_t>(limits.planning_bytes));
    const core::Workspace workspace(arena);
    core::CubeRequest request{static_cast<core::Target>(options.writer), {}, options.sketches, options.sketch_tables};
    for (const Dialect reader : options.readers) request.readers.push_back(static_cast<core::Target>(reader));
    return core::design_cube(sql, *core::Access::tables(catalog), request);
  });
}

Result<std::string> sketch_table(const std::vector<std::string>& extensions) {
  return core::guarded({}, [&] {
    core::Arena arena;
    const core::Workspace workspace(arena);
    return core::sketch_table_json(extensions);
  });
}

}  // namespace tufa
