#pragma once

#include "plan/query.h"

namespace tufa::core {

// Proves how long the values of a physical plan can be: text in characters, and binary values in bytes. For an array,
// it is about the items. It reads only the literals that an answer needs, and rounds what it reads up to a power of
// two, so that queries with other literals still share a cached plan.
class TextLengths {
 public:
  explicit TextLengths(Query& query) : query_(query) {}

  // Nothing where no length is proven.
  std::optional<int64_t> longest(const Expr& expr);

 private:
  // One source of a column's values: an expression or a call.
  struct Definition {
    const Expr* value;
    const Call* call;
    const Definition* next;
  };
  struct ColumnLength {
    const Definition* definitions = nullptr;
    std::optional<int64_t> length;
  };

  void define(ColumnId column, const Expr* value, const Call* call = nullptr);
  void define_columns(const Node& node);
  int64_t of_expr(const Expr& expr);
  int64_t of_operator(const Expr& expr);
  int64_t of_column(ColumnId column);
  int64_t of_cast(const Expr& operand, Type to);
  int64_t of_call(TextLength rule, Exprs args);
  int64_t of_longest(Exprs args);
  int64_t of_sum(Exprs args);
  int64_t of_replacement(const Expr& text);
  int64_t count_in(const Expr& number, Probe probe);

  Query& query_;
  Vec<ColumnLength> columns_;  // Empty until a column is asked about.
  int depth_ = 0;
};

}  // namespace tufa::core
