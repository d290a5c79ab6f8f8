#include <algorithm>

#include "plan/build.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

// A row of a shared plan that every reader's filter drops need not be made. For each column that all of them test, the
// plan gets the OR of their tests, which can then move down by itself. The readers keep their own.
namespace tufa::core {
namespace {

struct FilteredReader {
  const Filter* filter;
  const SharedScan* scan;
};

// The reader's tests of one of the shared plan's columns.
Exprs tests_of(const FilteredReader& reader, ColumnId source) {
  const auto found = std::ranges::find(reader.scan->sources, source);
  if (found == reader.scan->sources.end()) return {};
  const ColumnSet own{reader.scan->columns[found - reader.scan->sources.begin()]};
  return filter_list(reader.filter->conjuncts, [&](const Expr* each) {
    return each->columns == own && each->is_movable() && cannot_fail(*each);
  });
}

// Null unless each of them has any.
const Expr* any_test_of(List<FilteredReader> readers, ColumnId source, Query& query) {
  if (std::ranges::any_of(readers, [&](const FilteredReader& each) { return tests_of(each, source).empty(); }))
    return nullptr;
  Vec<const Expr*> disjuncts;
  for (const FilteredReader& reader : readers) {
    const Expr* own = make_and(tests_of(reader, source));
    const Expr* test = substitute(own, own->columns, [&](ColumnId) { return query.reference(source); });
    if (std::ranges::none_of(disjuncts, [&](const Expr* each) { return same_expr(*each, *test, query.literals); }))
      disjuncts.push_back(test);
  }
  return make_or(disjuncts.list());
}

}  // namespace

bool filter_into_shared(RuleContext& cx) {
  Query& query = cx.query;
  constexpr size_t most_readers = 16;
  cx.decline("no column of a shared plan is tested by all its readers");
  Vec<FilteredReader> all;
  rewrite_roots(query, [&](const Node* root) {
    for_each_node(*root, mask_of(Kind::Filter), [&](const Node& node) {
      if (const auto* scan = node.input()->as<SharedScan>()) all.push_back({&node.to<Filter>(), scan});
    });
    return root;
  });
  if (all.empty()) return false;
  ColumnSet narrowed;  // The readers' columns for which the shared plan now has a test.
  const bool has_changed = rewrite_open_roots(query, [&](const Node* root, const Shared* shared) {
    if (shared == nullptr || shared->readers > most_readers) return root;
    const List<FilteredReader> readers =
        filter_list(all.list(), [&](const FilteredReader& each) { return each.scan->shared == shared; });
    if (readers.size() != shared->readers) return root;
    Vec<const Expr*> conjuncts;
    for (const ColumnId source : shared->columns) {
      const Expr* test = any_test_of(readers, source, query);
      if (test == nullptr) continue;
      conjuncts.append(conjuncts_of(test));
      for (const FilteredReader& reader : readers) narrowed |= tests_of(reader, source)[0]->columns;
    }
    return make_filter(root, conjuncts.list());
  });
  const auto marked = [&](const Node* node) {
    if (node->input()->kind != Kind::SharedScan) return node;
    return with_conjuncts(*node, map_list(conjuncts_in(*node), [&](const Expr* each) {
      return each->columns.size() == 1 && each->columns.subset_of(narrowed)
                 ? with_redundancy(*each, Redundancy::PushedDown)
                 : each;
    }));
  };
  if (has_changed)
    rewrite_roots(query, [&](const Node* root) { return transform_up(root, mask_of(Kind::Filter), marked); });
  return has_changed;
}

}  // namespace tufa::core
