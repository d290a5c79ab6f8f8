#pragma once

#include "emit/dialects/sql_dialect.h"
#include "emit/expr_writer.h"
#include "physical/plan.h"
#include "plan/query.h"

namespace tufa::core {

// Expressions for an engine, mostly by the patterns of its dialect.
class DialectWriter : public ExprWriter {
 public:
  DialectWriter(const SqlDialect& dialect, const Options& options, List<Value> values, ColumnText column_text)
      : ExprWriter(values, column_text), dialect_(dialect), options_(options) {}

  // A count of rows.
  std::string count(const Expr& expr);
  // An aggregate or window call. `partition` is given for a window's.
  virtual std::string call_sql(const lowered::Call& lowered, std::optional<Columns> partition = {}) = 0;
  virtual std::string type_name(Type type) const = 0;
  // For a column of the result, whose value is `sql`.
  virtual std::string result_sql(std::string sql, Type /*type*/) const { return sql; }
  // Whether an exact answer stands in for a sketch that the engine lacks.
  bool replaced_a_sketch() const { return replaced_a_sketch_; }
  [[noreturn]] void cannot_say(std::string_view what, std::string_view hint = {}) const {
    refuse_in(dialect_, what, hint);
  }

 protected:
  // What the codes of a pattern stand for, besides the arguments.
  struct Parts {
    std::string_view name = {};
    std::string prefix = {};
    std::string inner_suffix = {};
    std::string suffix = {};
    List<SortKey> order = {};
    std::string_view unit = {};
  };

  std::string pattern_text(const Pattern& pattern, Exprs args) const;
  // For a function that writes or reads a cube's sketch. It refuses an engine that lacks the function.
  std::string_view sketch_pattern(const Function& function) const;
  std::string expand(std::string_view pattern, const Function* function, Exprs args, Type result, const Parts& parts);
  std::string expand(std::string_view pattern, const Expr& expr) {
    return expand(pattern, expr.function, expr.args, expr.type, {.name = name_of(expr)});
  }
  // `function` is null for an operator.
  virtual std::string argument(const Expr& arg, Level level, const Function* function) = 0;
  bool states_null_order() const override { return true; }

  const SqlDialect& dialect_;
  const Options& options_;
  bool replaced_a_sketch_ = false;

 private:
  // An argument that a pattern has several times.
  struct Repeated {
    std::string sql;   // Empty for any other.
    std::string name;  // Empty if the SQL is to stand at each use.
  };

  std::vector<Repeated> repeated_arguments(std::string_view pattern, const Function* function, Exprs args);
};

}  // namespace tufa::core
