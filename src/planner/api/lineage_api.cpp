#include <tufa/planner.h>

#include "base/errors.h"
#include "lineage/statement.h"
#include "planner/compile.h"
#include "planner/engine.h"

namespace tufa {

Result<Lineage> Planner::lineage(std::string_view sql) const {
  const auto snapshot = engine_->snapshot();
  const core::Options& defaults = snapshot->options;
  return core::guarded(sql, [&] {
    core::check_text_size(sql, defaults);
    core::Arena arena(static_cast<size_t>(defaults.planning_bytes));
    const core::Workspace workspace(arena, static_cast<size_t>(defaults.stack_bytes));
    core::Request request = core::scan_request(sql);
    const core::Options options = core::apply_options(request, defaults).options;
    request.statement.has_exact_names = options.exact_quoted_names;
    return core::lineage_of(request, *snapshot->catalog, options);
  });
}

}  // namespace tufa
