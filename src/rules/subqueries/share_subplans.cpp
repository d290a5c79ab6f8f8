#include <algorithm>

#include "plan/build.h"
#include "plan/cost.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/subqueries/subplan_matcher.h"

// Finds subplans that the query spells out more than once, and computes them once.
namespace tufa::core {
namespace {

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
    const Costs costs(query_.options);
    if (costs.keeping(estimate_volume(*wide.node, output_of(*wide.node), query_)) > costs.reading(wide.stored_rows))
      return;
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

}  // namespace

bool share_common_subplans(RuleContext& cx) {
  cx.decline("no join or aggregate with few rows occurs twice");
  return cx.query.options.multistage && reads_a_table_twice(cx.query) && SubplanSharer(cx.query).run();
}

}  // namespace tufa::core
