#pragma once

#include "rules/exchanges/fields_read.h"
#include "rules/rule.h"

namespace tufa::core {

// How an operator's rows are divided among the workers.
struct Partitioning {
  enum class Type : uint8_t {
    Single,      // In one place: its stage is not parallel.
    Replicated,  // Every worker that evaluates it gets all the rows.
    Arbitrary,   // Each row is on one worker, and nothing says which.
    Hashed,      // Each row is on the worker that its keys hash to.
  };

  Type type;
  List<ColumnSet> keys = {};  // For each key of the hash, the columns that are equal to it.

  static Partitioning hashed(Columns columns);
  bool is_parallel() const {
    switch (type) {
      case Type::Single:
      case Type::Replicated: return false;
      case Type::Arbitrary:
      case Type::Hashed: break;
    }
    return true;
  }
  // Whether rows that agree on `columns` are in one place.
  bool colocates(const ColumnSet& columns) const;
  // The same partitioning, in the columns `to` that stand for `from`.
  Partitioning renamed(Columns from, Columns to) const;
  // For an operator that may give different rows each time, and so must be evaluated only once.
  Partitioning evaluated_once() const { return type == Type::Replicated ? Partitioning{Type::Single} : *this; }
};

struct Placed {
  const Node* node;
  Partitioning partitioning;
};

// What the operators above require of a node. Either set may have columns that the node does not.
struct Requirements {
  const ColumnSet& columns;
  const ColumnSet& keys;  // A preference: if the rows are hashed by some of these, an exchange above is spared.
};

// Builds the physical plan. Each operator is placed over its inputs as they are partitioned, and an exchange
// goes in only where that is not what it needs. An exchange ends a stage.
class Placer {
 public:
  explicit Placer(Query& planned) : query(planned) {}

  List<const Stage*> place_query();
  Placed place(const Node& node, Requirements required);
  Placed place(const Node& node, const ColumnSet& needed) { return place(node, {needed, no_keys_}); }
  // Sends the needed columns, and the keys.
  Placed exchange(const Placed& input, Distribution distribution, const ColumnSet& needed, Columns keys = {});
  // Brings rows that agree on `keys` together, if they are not. With no keys, that is all of them.
  Placed colocate(const Placed& input, Columns keys, const ColumnSet& needed);
  // Rows that agree on all the keys agree on these.
  Columns hashable(Columns keys) const;
  // Whether hashing `input` by these keys keeps all workers busy.
  bool spreads_evenly(Columns keys, const Node& input);
  // Those of `keys` that are wanted above, if they spread the rows evenly, and else all.
  Columns keys_to_hash(Columns keys, const ColumnSet& wanted, const Node& input);
  // For an operator whose rows are not known to be where it needs them: whether a hint may say that they are.
  bool trusts_layout(const Node& node);

  // Ends a stage that several may read. `logical` is what it was placed from.
  Shared* share(const Placed& input, const Node& logical, const ColumnSet& needed);
  // A part of the plan can be placed again in another form, once its stages are taken out. Only so often, since each
  // time may do the same within it.
  size_t stage_count() const { return stages_.size(); }
  bool may_place_again() const { return second_tries_left_ > 0; }
  void remove_stages(size_t first, size_t end);

  Query& query;

 private:
  Stage* add_stage(const Placed& input, const ColumnSet& needed);
  void add_shared_stage(const Placed& input, const ColumnSet& needed, Shared& shared);
  Placed place_shared_scan(const SharedScan& scan);
  Placed place_scan(const Scan& scan);
  Placed place_row_by_row(const Node& node, Requirements required);
  Placed place_sort(const Sort& sort, Requirements required);
  Placed place_recursion(const Recursion& recursion);
  Placed place_before_rounds(const Node& node, const ColumnSet& needed);
  void place_result();
  // writes.cpp
  Placed place_written_rows(const WriteTarget& target);
  void place_write(const WriteTarget& target);

  ColumnSet no_keys_;
  const FieldsRead* fields_read_ = nullptr;  // Made for the first scan that can use it.
  bool is_in_step_ = false;                  // Of a Recursion.
  bool scans_sorted_table_ = false;
  int second_tries_left_ = 24;
  Vec<Stage*> stages_;
  Vec<std::pair<const Stage*, Partitioning>> shared_;  // By Shared::stage.
};

// Where statistics show that hashing these rows gives one worker far more than its share.
void warn_of_skew(const Node& sent, Columns keys, Query& query);

const Node* with_columns_that_scan_gives(const Scan& scan, Query& query);
const Node* filter_in_scan(const Filter& filter, const Node* input);
// `input` with the limit applied by its scan. Null if no scan can take it.
const Node* limit_in_scan(const Node* input, const Expr* rows);

// `trim` is the top-N directly above the aggregate, if any. It may also be applied to the LEAF's groups.
Placed place_aggregate(const Aggregate& aggregate, const ColumnSet& wanted_keys, const Sort* trim, Placer& placer);
Placed place_window(const Window& window, Exprs conjuncts_above, Requirements required, Placer& placer);
Placed place_join(const Join& join, Requirements required, Placer& placer);
Placed place_custom(const Custom& custom, Requirements required, Placer& placer);
Placed place_connector_scan(const ConnectorScan& scan, const ColumnSet& needed, Query& query);
Placed place_set_op(const SetOp& set_op, const ColumnSet& wanted_keys, Placer& placer);

}  // namespace tufa::core
