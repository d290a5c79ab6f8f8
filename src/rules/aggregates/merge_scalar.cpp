#include <algorithm>

#include "plan/build.h"
#include "plan/cost.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

// Aggregates without keys, over the same tables under different filters, become one over the rows that pass any of the
// filters. Each call then has its own as its FILTER. The one row is shared by all that stood in their places.
namespace tufa::core {
namespace {

bool is_safe_anywhere(Exprs exprs) {
  return std::ranges::all_of(exprs, [](const Expr* each) { return each->is_movable() && !each->needs_guard; });
}

// Scans, filters and inner joins, of which nothing can fail on a row that another aggregate lets in.
bool is_plain_input(const Node& node) {
  Workspace::check_stack();
  if (node.hints != nullptr) return false;
  if (const auto* scan = node.as<Scan>()) return scan->remote == nullptr;
  const bool is_inner_join = node.kind == Kind::Join && node.to<Join>().type == JoinType::Inner;
  return (is_inner_join || (node.kind == Kind::Filter && node.input()->kind == Kind::Scan)) &&
         is_safe_anywhere(conjuncts_in(node)) &&
         std::ranges::all_of(node.inputs, [](const Node* input) { return is_plain_input(*input); });
}

bool can_merge(const Aggregate& aggregate, const Options& options) {
  // DuckDB scans a table again faster than it applies a FILTER, so there it only pays to spare a join.
  if (options.sql_target == Target::DuckDb && !aggregate.contains(Kind::Join)) return false;
  const auto is_plain_call = [](const Call& call) {
    return call.function->declaration == nullptr && call.order.empty() &&
           (call.filter == nullptr || cannot_fail(*call.filter)) &&
           std::ranges::all_of(call.args, [](const Expr* arg) { return arg->is_movable() && cannot_fail(*arg); });
  };
  return aggregate.keys.empty() && aggregate.sets.empty() && aggregate.hints == nullptr && !aggregate.calls.empty() &&
         !is_volatile(aggregate) && std::ranges::all_of(aggregate.calls, is_plain_call) &&
         is_plain_input(*aggregate.input());
}

const Scan* scan_in(const Node& node) { return (node.kind == Kind::Filter ? node.input() : &node)->as<Scan>(); }

// Puts the inputs of some aggregates together, in the columns of the first.
class InputMerger {
 public:
  InputMerger(size_t count, Query& query)
      : query_(query), own_tests_(count, {}), renamed_(query.column_count(), UINT32_MAX) {}

  // Null if they differ in more than their tables' filters.
  const Node* merge(Nodes nodes) {
    Workspace::check_stack();
    if (scan_in(*nodes[0]) != nullptr) return merge_scans(nodes);
    if (!std::ranges::all_of(nodes, [](const Node* each) { return each->kind == Kind::Join; })) return nullptr;
    const Node* left = merge(map_list(nodes, [](const Node* each) { return each->left(); }));
    const Node* right =
        left != nullptr ? merge(map_list(nodes, [](const Node* each) { return each->right(); })) : nullptr;
    const Exprs conjuncts = conjuncts_in(*nodes[0]);
    const auto is_alike = [&](const Node* each) {
      return same_exprs(conjuncts, translated(conjuncts_in(*each)), query_.literals);
    };
    return right != nullptr && std::ranges::all_of(nodes.subspan(1), is_alike)
               ? make_join(JoinType::Inner, left, right, conjuncts)
               : nullptr;
  }

  const Expr* translated(const Expr* expr) const {
    return substitute(expr, expr->columns, [&](ColumnId id) { return query_.reference(renamed_[id]); });
  }
  // What that aggregate's rows have passed, and another's need not.
  Exprs own_tests(size_t aggregate) const { return own_tests_[aggregate]; }
  double stored_rows_read() const { return stored_rows_; }

 private:
  Exprs translated(Exprs exprs) const {
    return map_list(exprs, [&](const Expr* each) { return translated(each); });
  }

  const Node* merge_scans(Nodes nodes) {
    Scan* merged = copy_node(*scan_in(*nodes[0]));
    Vec<ColumnId> columns;
    Vec<uint32_t> ordinals;
    Vec<Exprs> tests;
    for (const Node* node : nodes) {
      const Scan* scan = scan_in(*node);
      if (scan == nullptr || scan->table != merged->table) return nullptr;
      for (size_t i = 0; i < scan->columns.size(); ++i) {
        const auto place = static_cast<size_t>(std::ranges::find(ordinals, scan->ordinals[i]) - ordinals.begin());
        if (place == ordinals.size()) {
          ordinals.push_back(scan->ordinals[i]);
          columns.push_back(scan->columns[i]);
        }
        renamed_[scan->columns[i]] = columns[place];
      }
      tests.push_back(translated(conjuncts_in(*node)));
    }
    merged->columns = columns.list();
    merged->ordinals = ordinals.list();
    stored_rows_ += stored_rows(*merged->table);
    return make_filter(merged, tests_of_any(tests.list()));
  }

  Exprs tests_of_any(List<Exprs> tests) {
    const auto has = [&](Exprs conjuncts, const Expr* sought) {
      return std::ranges::any_of(conjuncts,
                                 [&](const Expr* each) { return same_expr(*each, *sought, query_.literals); });
    };
    const Exprs common = filter_list(tests[0], [&](const Expr* each) {
      return std::ranges::all_of(tests.subspan(1), [&](Exprs other) { return has(other, each); });
    });
    Vec<const Expr*> disjuncts;
    bool any_takes_all = false;
    for (size_t i = 0; i < tests.size(); ++i) {
      const Exprs own = filter_list(tests[i], [&](const Expr* each) { return !has(common, each); });
      own_tests_[i] = concat(own_tests_[i], own);
      any_takes_all |= own.empty();
      if (!has(disjuncts.list(), make_and(own))) disjuncts.push_back(make_and(own));
    }
    return any_takes_all ? common : concat(common, keep({make_or(disjuncts.list())}));
  }

  Query& query_;
  Vec<Exprs> own_tests_;
  Vec<ColumnId> renamed_;
  double stored_rows_ = 0;
};

class ScalarMerger {
 public:
  explicit ScalarMerger(Query& query) : query_(query) {}

  bool run() {
    Vec<const Node*> all;
    rewrite_open_roots(query_, [&](const Node* root, const Shared* /*shared*/) {
      for_each_node(*root, root->contains(Kind::Barrier) ? 0 : mask_of(Kind::Aggregate), [&](const Node& node) {
        if (all.size() < most_aggregates && can_merge(node.to<Aggregate>(), query_.options)) all.push_back(&node);
      });
      return root;
    });
    for (Nodes rest = all.list(); rest.size() > 1;) {
      const auto is_like_first = [&](const Node* each) {
        return each == rest[0] || InputMerger(2, query_).merge(keep({rest[0]->input(), each->input()})) != nullptr;
      };
      const Nodes alike = filter_list(rest, is_like_first);
      if (alike.size() > 1) merge(alike);
      rest = filter_list(rest, [&](const Node* each) { return std::ranges::find(alike, each) == alike.end(); });
    }
    const auto replaced = [&](const Node* node) {
      const auto* found = std::ranges::find(readers_, node, &std::pair<const Node*, const Node*>::first);
      return found != readers_.end() ? found->second : node;
    };
    return !readers_.empty() && rewrite_roots(query_, [&](const Node* root) {
      return transform_up(root, mask_of(Kind::Aggregate), replaced);
    });
  }

 private:
  static constexpr size_t most_aggregates = 64;

  void merge(Nodes aggregates) {
    const Nodes inputs = map_list(aggregates, [](const Node* each) { return each->input(); });
    InputMerger merger(inputs.size(), query_);
    const Node* input = merger.merge(inputs);
    // It reads the tables once, but a row may then pass one's filter on one table and another's on the next.
    const Costs costs(query_.options);
    double apart = 0;
    for (const Node* each : inputs)
      apart += costs.reading(merger.stored_rows_read()) + costs.handling(estimate_rows(*each, query_));
    if (costs.reading(merger.stored_rows_read()) + costs.handling(estimate_rows(*input, query_)) >= apart) return;
    Vec<Call> calls;
    Vec<ColumnId> outputs;
    for (size_t i = 0; i < aggregates.size(); ++i) {
      for (const Call& call : calls_of(*aggregates[i])) {
        Call own = map_exprs(call, [&](const Expr* expr) { return merger.translated(expr); });
        const Exprs tests = concat(merger.own_tests(i), own.filter != nullptr ? conjuncts_of(own.filter) : Exprs());
        own.filter = tests.empty() ? nullptr : make_and(tests);
        own.output = query_.copy_column(call.output);
        calls.push_back(own);
        outputs.push_back(own.output);
      }
    }
    Shared* shared = query_.share(make_aggregate(input, {}, calls.list()), outputs.list(), "totals");
    Columns rest = outputs.list();
    for (const Node* aggregate : aggregates) {
      auto* reader = make_node<SharedScan>();
      reader->shared = shared;
      reader->columns = ordered_output(*aggregate);
      reader->sources = rest.first(reader->columns.size());
      rest = rest.subspan(reader->columns.size());
      readers_.push_back({aggregate, reader});
    }
  }

  Query& query_;
  Vec<std::pair<const Node*, const Node*>> readers_;
};

}  // namespace

bool merge_scalar_aggregates(RuleContext& cx) {
  cx.decline("no two aggregates without keys read the same tables, where one pass would cost less");
  return cx.query.options.multistage && reads_a_table_twice(cx.query) && ScalarMerger(cx.query).run();
}

}  // namespace tufa::core
