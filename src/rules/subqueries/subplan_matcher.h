#pragma once

#include <algorithm>

#include "plan/build.h"
#include "plan/query.h"

namespace tufa::core {

// Decides whether one plan has the same rows as another, with at least its columns.
class SubplanMatcher {
 public:
  explicit SubplanMatcher(Query& query) : query_(query) {}

  bool subsumes(const Node& wide, const Node& narrow) {
    Workspace::check_stack();
    if (wide.kind != narrow.kind || wide.hints != nullptr || narrow.hints != nullptr) return false;
    if (!std::ranges::equal(wide.inputs, narrow.inputs, [&](const Node* a, const Node* b) { return subsumes(*a, *b); }))
      return false;
    switch (wide.kind) {
      case Kind::Scan:
        return wide.to<Scan>().table == narrow.to<Scan>().table &&
               pair_up(wide.to<Scan>().columns, wide.to<Scan>().ordinals, narrow.to<Scan>().columns,
                       narrow.to<Scan>().ordinals);
      case Kind::SharedScan: {
        const auto& a = wide.to<SharedScan>();
        const auto& b = narrow.to<SharedScan>();
        return a.shared == b.shared && pair_up(a.columns, a.sources, b.columns, b.sources);
      }
      case Kind::Join:
        if (wide.to<Join>().type != narrow.to<Join>().type) return false;
        [[fallthrough]];
      case Kind::Filter: return same_all(conjuncts_in(wide), conjuncts_in(narrow));
      case Kind::Project:
        return pair_up(wide.to<Project>().computed, narrow.to<Project>().computed, &Computed::id,
                       [&](const Computed& a, const Computed& b) { return same(a.value, b.value); });
      case Kind::Aggregate: return subsumes_groups(wide.to<Aggregate>(), narrow.to<Aggregate>());
      case Kind::Values:
      case Kind::Receive:
      case Kind::Window:
      case Kind::Sort:
      case Kind::Unnest:
      case Kind::Apply:
      case Kind::Recursion:
      case Kind::Barrier:
      case Kind::Custom:
      case Kind::ConnectorScan:
      case Kind::WorkingScan:
      case Kind::SetOp: break;
    }
    return false;
  }

  ColumnId counterpart(ColumnId narrow) const {
    return std::ranges::find(pairs_, narrow, &std::pair<ColumnId, ColumnId>::first)->second;
  }

 private:
  bool same(const Expr* wide, const Expr* narrow) {
    if (wide == nullptr || narrow == nullptr) return wide == narrow;
    return wide->size == narrow->size && wide->is_movable() &&
           same_expr(
               *wide,
               *substitute(narrow, narrow->columns, [&](ColumnId id) { return query_.reference(counterpart(id)); }),
               query_.literals);
  }

  bool same_all(Exprs wide, Exprs narrow) {
    return std::ranges::equal(wide, narrow, [&](const Expr* a, const Expr* b) { return same(a, b); });
  }

  // Pairs the columns of two scans that read the same source column.
  bool pair_up(Columns wide, List<uint32_t> wide_sources, Columns narrow, List<uint32_t> narrow_sources) {
    for (size_t i = 0; i < narrow.size(); ++i) {
      const auto found = std::ranges::find(wide_sources, narrow_sources[i]);
      if (found == wide_sources.end()) return false;
      pairs_.push_back({narrow[i], wide[found - wide_sources.begin()]});
    }
    return true;
  }

  template <class T, class Same>
  bool pair_up(List<T> wide, List<T> narrow, ColumnId T::* id, Same are_same) {
    return std::ranges::all_of(narrow, [&](const T& wanted) {
      const auto found = std::ranges::find_if(wide, [&](const T& each) { return are_same(each, wanted); });
      if (found == wide.end()) return false;
      pairs_.push_back({wanted.*id, (*found).*id});
      return true;
    });
  }

  bool subsumes_groups(const Aggregate& wide, const Aggregate& narrow) {
    const Columns keys = map_list(narrow.keys, [&](ColumnId key) { return counterpart(key); });
    return wide.sets.empty() && narrow.sets.empty() && ColumnSet(wide.keys) == ColumnSet(keys) &&
           pair_up(wide.calls, narrow.calls, &Call::output, [&](const Call& a, const Call& b) {
             return a.function == b.function && a.distinct == b.distinct && a.order.empty() && b.order.empty() &&
                    a.approximation == nullptr && b.approximation == nullptr &&
                    query_.column(a.output).type == query_.column(b.output).type && same(a.filter, b.filter) &&
                    same_all(a.args, b.args);
           });
  }

  Query& query_;
  Vec<std::pair<ColumnId, ColumnId>> pairs_;  // A column of the narrow plan, and the wide one's.
};

}  // namespace tufa::core
