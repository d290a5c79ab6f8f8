#pragma once

#include "emit/dialects/dialect_writer.h"

namespace tufa::core {

// Expressions that mean in DuckDB, under its default settings, what they mean in tufa.
class DuckDbWriter final : public DialectWriter {
 public:
  // DuckDB has no sketches. For a whole query, their exact answers stand in; in a stage, they are called by
  // name, for the worker to supply. So can exact distinct counts and percentiles be.
  enum class Sketches : uint8_t { Exact, ByName, ByNameWithExact };

  DuckDbWriter(const Options& options, List<Value> values, ColumnText column_text, Sketches sketches)
      : DialectWriter(duckdb_dialect, options, values, column_text), sketches_(sketches) {}

  std::string call_sql(const lowered::Call& lowered, std::optional<Columns> partition = {}) override;
  std::string keys(List<SortKey> keys) override;
  std::string type_name(Type type) const override;
  std::string result_sql(std::string sql, Type type) const override;

 private:
  Level level_of(const Expr& expr) const override;
  void write_operator(const Expr& expr) override;
  void write_leaf(const Expr& expr) override;
  void write_value(const Value& value, Type type) override;
  std::string_view symbol(const Expr& expr) const override;
  std::string argument(const Expr& arg, Level level, const Function* function) override;

  void write_cast(const Expr& expr);
  std::string cast_operand(const Expr& cast);
  void write_row(const Expr& expr);
  std::string pattern_of(std::string_view name, Exprs args) const;
  std::string pattern_of(const lowered::Call& lowered, bool is_window);

  Sketches sketches_;
};

// Whether it is an exact distinct count or percentile, of values that tufa::runtime's set or list can hold.
bool has_exact_accumulator(const lowered::Call& call);

}  // namespace tufa::core
