#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

// Finds subplans that the query spells out more than once, and computes them once.
namespace tufa::core {
namespace {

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

class SubplanSharer {
 public:
  explicit SubplanSharer(Query& query) : query_(query) {}

  bool run() {
    rewrite_roots(query_, [&](const Node* root) {
      collect(*root);
      return root;
    });
    Vec<Subplan*> candidates;
    for (Subplan& subplan : subplans_) {
      if (subplan.node->kind == Kind::Join || subplan.node->kind == Kind::Aggregate) candidates.push_back(&subplan);
    }
    // The largest first, and among equals the one with most columns, which can subsume the others.
    const auto rank = [](const Subplan* each) {
      return std::tuple(-each->size, each->fingerprint, -each->columns, each);
    };
    std::ranges::sort(candidates, {}, rank);
    for (size_t i = 0; i < candidates.size(); ++i) {
      constexpr size_t most_tried = 16;
      const size_t end = std::min(candidates.size(), i + most_tried);
      for (size_t k = i + 1; k < end && candidates[k]->fingerprint == candidates[i]->fingerprint; ++k)
        share(*candidates[i], *candidates[k]);
    }
    return !readers_.empty() && rewrite_roots(query_, [&](const Node* root) { return replaced(root); });
  }

 private:
  struct Subplan {
    const Node* node;
    int64_t size = 1;  // The number of its nodes. They are the entries of subplans_ that end with this one.
    int64_t columns = 0;
    double stored_rows = 0;
    uint32_t fingerprint = 0;  // Equal for two plans if one subsumes the other.
    bool is_taken = false;
    Shared* shared = nullptr;
  };

  void collect(const Node& node) {
    Workspace::check_stack();
    Subplan subplan{
        .node = &node,
        .fingerprint = static_cast<uint32_t>(static_cast<size_t>(node.kind) + 16 * conjuncts_in(node).size())};
    if (const auto* scan = node.as<Scan>()) {
      subplan.fingerprint += scan->table->path.back().hash;
      subplan.columns = std::ssize(scan->columns);
      subplan.stored_rows = stored_rows(*scan->table);
    }
    subplan.columns += std::ssize(calls_of(node));
    for (const Node* input : node.inputs) {
      collect(*input);
      const Subplan& below = subplans_.back();
      subplan.size += below.size;
      subplan.columns += below.columns;
      subplan.stored_rows += below.stored_rows;
      subplan.fingerprint = subplan.fingerprint * 1'000'003 + below.fingerprint;
    }
    subplans_.push_back(subplan);
  }

  void share(Subplan& wide, Subplan& narrow) {
    constexpr int64_t most_columns = 200;
    if (narrow.is_taken || (wide.is_taken && wide.shared == nullptr) || wide.columns > most_columns) return;
    // The rows must be held for their second reader, which is worth it only where they are few.
    if (estimate_rows(*wide.node, query_) * 8 > wide.stored_rows) return;
    SubplanMatcher matcher(query_);
    if (!matcher.subsumes(*wide.node, *narrow.node)) return;
    if (wide.shared == nullptr) {
      wide.shared = query_.share(wide.node, output_of(*wide.node).list(), "common");
      take(wide, Query::read_shared(wide.shared));
    }
    auto* reader = make_node<SharedScan>();
    reader->shared = wide.shared;
    reader->columns = output_of(*narrow.node).list();
    reader->sources = map_list(reader->columns, [&](ColumnId id) { return matcher.counterpart(id); });
    // A reader has each of the shared columns once.
    if (ColumnSet(reader->sources).size() == reader->sources.size()) take(narrow, reader);
  }

  void take(Subplan& subplan, const Node* reader) {
    for (int64_t back = 0; back < subplan.size; ++back) (&subplan - back)->is_taken = true;
    readers_.push_back({subplan.node, reader});
  }

  const Node* replaced(const Node* node) {
    if ((node->kinds & mask_of(Kind::Join, Kind::Aggregate)) == 0) return node;
    Workspace::check_stack();
    const auto* found = std::ranges::find(readers_, node, &std::pair<const Node*, const Node*>::first);
    if (found != readers_.end()) return found->second;
    return with_inputs(*node, map_list(node->inputs, [&](const Node* input) { return replaced(input); }));
  }

  Query& query_;
  Vec<Subplan> subplans_;  // Inputs first.
  Vec<std::pair<const Node*, const Node*>> readers_;
};

bool reads_a_table_twice(const Query& query) {
  Vec<const Table*> tables(query.tables.list());
  std::ranges::sort(tables);
  return std::ranges::adjacent_find(tables) != tables.end();
}

}  // namespace

bool share_common_subplans(RuleContext& cx) {
  cx.decline("no join or aggregate with few rows occurs twice");
  return cx.query.options.multistage && reads_a_table_twice(cx.query) && SubplanSharer(cx.query).run();
}

}  // namespace tufa::core
