#pragma once

#include "rules/rule.h"

namespace tufa::core {

// Where an operator's rows are.
struct Spread {
  enum class Type : uint8_t {
    Single,      // In one place: its stage is not parallel.
    Replicated,  // Whoever evaluates it gets all the rows, and the same ones.
    Anywhere,    // Each on some worker.
    Hashed,      // Each on the worker that its keys hash to.
  };

  Type type;
  List<ColumnSet> keys = {};  // For each key of the hash, the columns that are equal to it.

  static Spread hashed(Columns columns);
  bool is_parallel() const { return type >= Type::Anywhere; }
  // Whether rows that agree on `columns` are in one place.
  bool groups(const ColumnSet& columns) const;
  // The same spread, in the columns `to` that stand for `from`.
  Spread renamed(Columns from, Columns to) const;
  // For an operator that may give different rows each time, and so must be evaluated only once.
  Spread once() const { return type == Type::Replicated ? Spread{Type::Single} : *this; }
};

struct Placed {
  const Node* node;
  Spread spread;
};

// What the operators above ask of a node's rows. Either set may have columns that the node does not.
struct Wants {
  const ColumnSet& columns;
  const ColumnSet& keys;  // The next exchange is spared if the rows are hashed by some of these.
};

// Builds the physical plan. Each operator is placed over its inputs as they are spread, and an exchange
// goes in only where that is not what it needs. An exchange ends a stage.
class Placer {
 public:
  explicit Placer(Query& planned) : query(planned) {}

  List<const Stage*> place_query();
  Placed place(const Node& node, Wants wants);
  Placed place(const Node& node, const ColumnSet& needed) { return place(node, {needed, no_keys_}); }
  // Sends the needed columns, and the keys.
  Placed exchange(const Placed& input, Distribution distribution, const ColumnSet& needed, Columns keys = {});
  // Brings rows that agree on `keys` together, if they are not. With no keys, that is all of them.
  Placed group(const Placed& input, Columns keys, const ColumnSet& needed);
  // Whether hashing `input` by these keys keeps all workers busy.
  bool spreads_evenly(Columns keys, const Node& input);
  // Those of `keys` that are wanted above, if they spread the rows evenly, and else all.
  Columns keys_to_hash(Columns keys, const ColumnSet& wanted, const Node& input);
  // For an operator whose rows are not known to be where it needs them: whether a hint may say that they are.
  bool trusts_layout(const Node& node);

  Query& query;

 private:
  Stage* add_stage(const Placed& input, const ColumnSet& needed);
  Placed place_shared_scan(const SharedScan& scan);
  Placed place_sort(const Sort& sort, const ColumnSet& needed);
  Placed place_window(const Window& window, Wants wants);

  ColumnSet no_keys_;
  Vec<Stage*> stages_;
  Vec<Spread> shared_spreads_;  // By the position of their stages, which come first.
};

const Node* with_columns_that_scan_gives(const Scan& scan, Query& query);
const Node* filter_in_scan(const Filter& filter, const Node* input);
// Null where no scan can take the limit.
const Node* limit_in_scan(const Node* input, const Expr* rows);

// `trim` is a partial Sort above it, if there is one.
Placed place_aggregate(const Aggregate& aggregate, const ColumnSet& wanted_keys, const Sort* trim, Placer& placer);
Placed place_join(const Join& join, Wants wants, Placer& placer);
Placed place_set_op(const SetOp& set_op, const ColumnSet& wanted_keys, Placer& placer);

}  // namespace tufa::core
