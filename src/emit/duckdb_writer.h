#pragma once

#include "emit/expr_writer.h"
#include "plan/query.h"

namespace tufa::core {

// Expressions that mean in DuckDB, under its default settings, what they mean in tufa.
class DuckDbWriter final : public ExprWriter {
 public:
  // DuckDB has no sketches. For a whole query, their exact answers stand in; in a stage, they are called by
  // name, for the worker to supply. So can exact distinct counts and percentiles be.
  enum class Sketches : uint8_t { Exact, ByName, ByNameWithExact };

  DuckDbWriter(const Query& query, List<Value> values, ColumnText column_text, Sketches sketches)
      : ExprWriter(values, column_text), query_(query), sketches_(sketches) {}

  std::string call(const Call& call, std::optional<Columns> partition = {}) override;
  // A count of rows.
  std::string count(const Expr& expr);
  bool replaced_a_sketch() const { return replaced_a_sketch_; }

  static std::string type_name(Type type);

 private:
  struct Parts {
    std::string prefix;
    std::string inner_suffix;
    std::string suffix;
  };

  Level level_of(const Expr& expr) const override;
  void write_operator(const Expr& expr) override;
  void write_leaf(const Expr& expr) override;
  void write_value(const Value& value, Type type) override;
  std::string_view symbol(const Expr& expr) const override;
  bool states_null_order() const override { return true; }

  void write_cast(const Expr& expr);
  void write_row(const Expr& expr);
  std::string pattern_of(const Function& function, Exprs args, AggregateStep step) const;
  std::string pattern_of(const Call& call, bool is_window);
  std::string expand(std::string_view pattern, const Function& function, Exprs args, Type result, const Parts& parts);

  const Query& query_;
  Sketches sketches_;
  bool replaced_a_sketch_ = false;
};

// Whether it is an exact distinct count or percentile, of values that tufa::runtime's set or list can hold.
bool has_exact_accumulator(const Call& call);

}  // namespace tufa::core
