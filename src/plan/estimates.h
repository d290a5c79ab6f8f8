#pragma once

#include <algorithm>

#include "plan/query.h"

// Cardinality estimates, for choosing between plans that are all correct. They are derived only where there is a
// choice. Literals are read through coarse buckets, so that a cached plan fits most other values.
namespace tufa::core {

double stored_rows(const Table& table);
double stored_distinct(const Table& table, const TableColumn& column);
double stored_share_not_null(const Table& table, const TableColumn& column);

double estimate_rows(const Node& node, Query& query);
// Sets the estimate of a new node, for a rule that has a better one than estimate_rows would derive.
void assume_rows(const Node& node, double rows);
// Before a step is estimated: each round is taken to start from as many rows as the first does.
void assume_working_rows(const Recursion& recursion, Query& query);
// The conjunct that keeps the first rows of each partition, if that is all that the window is for. Otherwise null.
const Expr* rank_limit(const Window& window, Exprs conjuncts);
// The two differ for a skewed column, of which one value may fill half the rows.
enum class ShareOf : uint8_t { Rows, Values };
// The share of rows that satisfy all the conjuncts, or of the distinct values of the one column that they read.
double estimate_selectivity(Exprs conjuncts, Query& query, ShareOf counted = ShareOf::Rows);
// The size of a row of these columns, in values. One that is wider than a number counts as several.
double estimate_width(const ColumnSet& columns, const Query& query);
// A number, or the length of a list, to the nearest power of two.
double estimate_count(const Expr& literal, std::string_view why, Query& query);

// The estimated number of distinct values of a column.
struct Distinct {
  double domain;          // Before any filter: a filter does not shrink the range from which keys are drawn.
  double present;         // In the node's rows.
  double table_rows;      // The rows of the table that it comes from, before any filter.
  double kept_rows;       // How many of those are left.
  bool measured;          // It rests on statistics and not on defaults.
  double sparseness = 1;  // How many integers its range has for each value.

  double not_null = 1;  // The share of the rows.

  double span() const { return domain * sparseness; }
};

// The number of values from which the two keys of an equi-join are drawn; its selectivity is the inverse.
// It assumes containment: the narrower range lies within the wider one.
inline double join_domain_size(const Distinct& a, const Distinct& b) {
  return std::max({std::min({a.span(), b.span(), std::max(a.domain, b.domain)}), a.present, b.present});
}

Distinct estimate_distinct(ColumnId column, const Node& node, Query& query);
Distinct estimate_distinct(const Expr& value, const Node& node, Query& query);
double estimate_groups(Columns keys, const Node& input, Query& query);
// Whether the catalog has statistics for all that estimate_groups reads.
bool groups_are_measured(Columns keys, const Node& input, Query& query);

// The number of values of a join key that may have several columns.
class JoinKeyDomain {
 public:
  void add(double values) {
    strongest_ = std::max(strongest_, values);
    product_ *= values;
  }
  // The parts of a compound key are not independent: together they have no more values than a table has rows.
  double count(double left_table_rows, double right_table_rows) const {
    return std::max(strongest_, std::min({product_, left_table_rows, right_table_rows}));
  }

 private:
  double strongest_ = 1;
  double product_ = 1;
};

// The rows that a join yields for each row of its left input, which need not be built yet.
double estimate_fan_out(JoinType type, Exprs conjuncts, const ColumnSet& left,
                        FunctionRef<Distinct(const Expr&)> distinct_on_left, const Node& right, Query& query);

}  // namespace tufa::core
