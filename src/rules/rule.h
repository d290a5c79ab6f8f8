#pragma once

#include <array>
#include <string_view>

#include "plan/query.h"

namespace tufa::core {

enum class Phase : uint8_t { Basic, FilterPushdown, ProjectPushdown, Prune, JoinOrder, PostLogical };
constexpr std::array phases_in_order{Phase::Basic, Phase::FilterPushdown, Phase::ProjectPushdown,
                                     Phase::Prune, Phase::JoinOrder,      Phase::PostLogical};

std::string_view name_of(Phase phase);
Phase phase_named(std::string_view name);

using PhaseMask = uint8_t;

template <class... Phases>
constexpr PhaseMask during(Phases... phases) {
  return static_cast<PhaseMask>(((1U << static_cast<unsigned>(phases)) | ...));
}

// A node with the same rows and at least the same columns, or null.
using Rewrite = const Node*;
constexpr std::nullptr_t no_match = nullptr;

struct Rule;

struct RuleContext {
  Query& query;
  const BitSet* skipped = nullptr;  // Positions among the rules.
  const Rule* rule = nullptr;
  std::string_view declined = {};
  bool may_add_nulls = false;  // A rule of an engine's own has masked a column that was never NULL.

  // Whether the query's options leave that built-in rule on.
  bool is_on(std::string_view name) const;
  // For a node that has the rule's shape and fails one of its conditions.
  Rewrite decline(std::string_view reason) {
    declined = reason;
    return no_match;
  }
};

struct Rule {
  std::string_view name;
  std::string_view summary;
  PhaseMask phases = 0;
  KindMask kinds = 0;  // The nodes that it is tried on; for a pass, those of which the plan must have one.
  // A rule has either `rewrite` or `pass`. A pass sees the whole query, once, before its phase's other rules,
  // and returns whether it changed anything.
  Rewrite (*rewrite)(const Node& node, RuleContext& cx) = nullptr;
  bool (*pass)(RuleContext& cx) = nullptr;
  bool runs_last = false;         // A pass that waits for the other rules of its phase, which then run again.
  PhaseMask cleans_up_after = 0;  // Phases after which a pass runs again, if any rule fired in them.
  bool required = false;          // Without it there is no plan, so it cannot be skipped.
  bool changes_aggregate_functions = false;
  bool on_by_default = true;
  bool is_for_connectors = false;  // A pass that is not even tried unless the query reads a connector's table.
  const void* user = nullptr;      // For a rule of an engine's own, what `rewrite` is to call.
};

// The one table of built-in rules, in the order in which they are tried.
List<Rule> builtin_rules();

// For passes: replaces the root of each shared plan, producers first, and then the query's. True if any changed.
bool rewrite_roots(Query& query, FunctionRef<const Node*(const Node*)> change);
// The same, but for shared plans that are behind a barrier. `shared` is null for the query's own root.
bool rewrite_open_roots(Query& query, FunctionRef<const Node*(const Node* root, const Shared* shared)> change);

// Fails unless `after` can stand in for `before`, of whose columns `needed` are read.
void check_replacement(const Node& before, const ColumnSet& needed, const Node& after, const RuleContext& cx);

bool reads_a_table_twice(const Query& query);

struct Split {
  Exprs chosen;
  Exprs rest;
};

// For moving conjuncts to where they see more rows. Only those that are movable and cannot fail are chosen.
Split split_movable(Exprs conjuncts, FunctionRef<bool(const Expr&)> choose);
// For moving them to where they see the same values. One that can fail is then chosen too, unless another conjunct,
// which may be its guard, would stay behind.
Split split_for_same_values(Exprs conjuncts, FunctionRef<bool(const Expr&)> choose);

}  // namespace tufa::core
