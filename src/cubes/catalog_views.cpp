#include "cubes/catalog_views.h"

#include <algorithm>

#include "cubes/definition.h"
#include "views/query_views.h"

namespace tufa::core {
namespace {

class CatalogViews final : public DerivedOnce::Item {
 public:
  CatalogViews(const Catalog& catalog, const Options& process, bool with_views)
      : has_views_(with_views), time_zone_(process.time_zone) {
    static_cast<Limits&>(options_) = process;
    const Options for_cubes = options_;
    for (const StoredCube& cube : catalog.cubes)
      add(cube.name, nullptr, cube.facts, [&] { return bind_cube(cube, catalog, for_cubes); });
    options_.take_meaning_of(process);
    options_.time_zone = time_zone_;
    for (const Table* view : with_views ? catalog.tables() : std::vector<const Table*>()) {
      if (!view->is_materialized || !view->why_unusable.empty()) continue;
      const auto base = std::ranges::find(view->made_from, "", &Table::view);
      const Name& first_table = (base != view->made_from.end() ? *base : view)->path.back();
      add(view->full_name(), view, first_table, [&] { return bind_materialized_view(*view, catalog, options_); });
    }
    index.finish();
  }

  bool serves(const Options& process, bool with_views) const {
    return has_views_ == with_views &&
           (!with_views ||
            (process.dialect == options_.dialect && process.null_order == options_.null_order &&
             process.divides_decimals_exactly == options_.divides_decimals_exactly && process.time_zone == time_zone_));
  }

  ViewIndex index;

 private:
  void add(std::string_view name, const Table* declared, const Name& first_table,
           FunctionRef<const StoredView*()> bind) {
    const Workspace workspace(index.new_arena(static_cast<size_t>(options_.planning_bytes)),
                              Workspace::stack_bytes_left());
    try {
      index.add(*bind(), declared);
    } catch (const Failure& failure) {
      index.leave_out(first_table, {std::string(name), declared == nullptr, failure.message, true});
    }
  }

  bool has_views_;
  std::string time_zone_;
  Options options_;
};

}  // namespace

void offer_stored_views(const Catalog& catalog, const Options& process, Query& query) {
  const bool with_views = query.options.uses_materialized_views && catalog.materialized_views > 0;
  if (!with_views && catalog.cubes.empty()) return;
  const DerivedOnce::Item& views = catalog.derived.find_or_make(
      [&](const DerivedOnce::Item& known) {
        return static_cast<const CatalogViews&>(known).serves(process, with_views);
      },
      [&]() -> std::unique_ptr<DerivedOnce::Item> {
        return std::make_unique<CatalogViews>(catalog, process, with_views);
      });
  query.stored_views = make<QueryViews>(static_cast<const CatalogViews&>(views).index, query);
}

}  // namespace tufa::core
