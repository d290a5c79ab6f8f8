#pragma once

#include <tufa/builder.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Rules of an engine's own. docs/embedding.md walks through one.
namespace tufa {

// A Builder that can also change the operators that a rule is given. After a misuse, the query fails with an error that
// names the rule.
class TUFA_API Rewriter : public Builder {
 public:
  // A LITERAL's value as text, where Expression::value gives it typed. In a list, an item that has a comma or starts
  // with a quote is quoted. The plan cache then reuses the plan only for that value.
  std::string value_of(const Expression& literal);
  std::string name_of(const Expression& column) const;

  // Gives each column that value, over `input`. This is how a replacement gets the columns of what it replaces. If the
  // input has the column already, the value reads the old one, and all operators above read the new.
  Operator define(const Operator& input, const std::vector<ColumnValue>& columns);
  Operator with_inputs(const Operator& node, const std::vector<Operator>& inputs);
  Operator with_conjuncts(const Operator& node, const std::vector<Expression>& conjuncts);
  // For an Aggregate or a Window. A call that has a `column` keeps it.
  Operator with_calls(const Operator& node, const std::vector<FunctionCall>& calls);
  // Gives a call of an Aggregate another function. The rule must have `changes_aggregate_functions`.
  Operator with_function(const Operator& aggregate, size_t call, const std::string& function);

  // Offers each part of an expression to `replace`, innermost first.
  Expression replace(const Expression& expression,
                     const std::function<std::optional<Expression>(const Expression&)>& replace);
  // The same for each expression of the node. Nothing if none was replaced.
  std::optional<Operator> replace_expressions(
      const Operator& node, const std::function<std::optional<Expression>(const Expression&)>& replace);

  // Returns nothing, and gives `tufa explain --why-not` the reason.
  std::optional<Operator> decline(const std::string& reason);

 private:
  friend struct core::Handles;
  using Builder::Builder;
};

struct Rule {
  enum class Runs {
    UntilSettled,  // On each operator that it matches, and on its own results, until it returns nothing.
    Once,          // On each operator that it matches, inputs first, after the other rules of its phase have settled.
    OnWholePlan,   // At that same time, on the root of each shared subplan and of the query. It needs no `matches`.
  };

  std::string name;
  std::string phase;    // Such as FILTER_PUSHDOWN. In POST_LOGICAL, it runs just before exchanges are placed.
  std::string matches;  // An Operator's name.
  // Returns an operator with the same rows and at least the same columns, or nothing. It is called from several threads
  // at once, and must depend on nothing but its arguments.
  std::function<std::optional<Operator>(const Operator&, Rewriter&)> rewrite;
  bool changes_aggregate_functions = false;  // Allowed in BASIC alone.
  bool on_by_default = true;                 // Otherwise usePlannerRules switches it on.
  Runs runs = Runs::UntilSettled;
  bool required = false;  // No setting can skip it.
};

}  // namespace tufa
