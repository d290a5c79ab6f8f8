#pragma once

#include "emit/expr_writer.h"
#include "physical/plan.h"
#include "plan/query.h"
#include "types/engine.h"

namespace tufa::core {

// Expressions for an engine, mostly by patterns with the codes of SqlPattern, and two more:
//   $O  ORDER BY the call's order, or else its first argument       $P  the second argument, a fraction, in percent
class DialectWriter : public ExprWriter {
 public:
  DialectWriter(Target engine, const Options& options, List<Value> values, ColumnText column_text)
      : ExprWriter(values, column_text), target(engine), options_(options) {}

  // A count of rows.
  std::string count(const Expr& expr);
  // An aggregate or window call. `partition` is given for a window's.
  virtual std::string call_sql(const lowered::Call& lowered, std::optional<Columns> partition = {}) = 0;
  virtual std::string type_name(Type type) const = 0;
  // Whether an exact answer stands in for a sketch that the engine lacks.
  bool replaced_a_sketch() const { return replaced_a_sketch_; }
  [[noreturn]] void cannot_say(std::string_view what, std::string_view hint = {}) const;

  const Target target;

 protected:
  struct Parts {
    std::string prefix;
    std::string inner_suffix;
    std::string suffix;
    List<SortKey> order;
  };

  std::string expand(std::string_view pattern, const Function* function, Exprs args, Type result, const Parts& parts);
  std::string expand(std::string_view pattern, const Expr& expr) {
    return expand(pattern, expr.function, expr.args, expr.type, {});
  }
  // `function` is null for an operator.
  virtual std::string argument(const Expr& arg, Level level, const Function* function) = 0;
  bool states_null_order() const override { return true; }

  const Options& options_;
  bool replaced_a_sketch_ = false;
};

// In the engine's own quotes.
std::string quoted_name(std::string_view name, Target target);
// For the name of a stored table or column.
std::string stored_name(const Name& name, Target target);

}  // namespace tufa::core
