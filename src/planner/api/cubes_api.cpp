#include <tufa/cubes.h>

#include "base/errors.h"
#include "cubes/design.h"
#include "parser/request.h"
#include "planner/api/access.h"
#include "planner/api/targets.h"

namespace tufa {
namespace {

// An error here has its position in one of the extensions, not in the SQL.
Result<core::SketchTable> read_sketch_table(const std::vector<std::string>& extensions) {
  return core::guarded({}, [&] {
    core::Arena arena;
    const core::Workspace workspace(arena);
    return core::SketchTable(extensions);
  });
}

}  // namespace

Result<std::string> design_cube(const Catalog& catalog, std::string_view sql, const CubeOptions& options) {
  const Result<core::SketchTable> sketches = read_sketch_table(options.sketch_tables);
  if (!sketches) return sketches.error();
  return core::guarded(sql, [&] {
    const core::Limits limits;
    core::check_text_size(sql, limits);
    core::Arena arena(static_cast<size_t>(limits.planning_bytes));
    const core::Workspace workspace(arena);
    core::CubeRequest request{core::target_of(options.writer), {}, options.sketches};
    for (const Dialect reader : options.readers) request.readers.push_back(core::target_of(reader));
    return core::design_cube(sql, *core::Access::tables(catalog), request, *sketches);
  });
}

Result<std::string> sketch_table(const std::vector<std::string>& extensions) {
  const Result<core::SketchTable> sketches = read_sketch_table(extensions);
  if (!sketches) return sketches.error();
  return core::guarded({}, [&] { return sketches->to_json(); });
}

}  // namespace tufa
