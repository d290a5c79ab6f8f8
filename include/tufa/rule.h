#pragma once

#include <tufa/api.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Rules of an engine's own. Expressions and operators are immutable handles, valid until the rule returns.
namespace tufa {

namespace core {
struct Expr;
struct Node;
struct RuleContext;
class Catalog;
struct Access;
}  // namespace core

class TUFA_API Expression {
 public:
  // COLUMN, LITERAL, PARAMETER, NULL, TRUE or FALSE; or an operator or function as the JSON plan names it.
  std::string name() const;
  std::string type() const;
  std::vector<Expression> args() const;
  bool is_volatile() const;

  bool operator==(const Expression&) const = default;

 private:
  friend class Operator;
  friend class Rewriter;
  explicit Expression(const core::Expr* expr) : expr_(expr) {}

  const core::Expr* expr_;
};

class TUFA_API Operator {
 public:
  // Scan, Values, Filter, Project, Aggregate, Window, Sort, Unnest, Join, SetOp, Recursion or WorkingScan; or, where a
  // rule cannot look inside, SharedScan or Apply.
  std::string name() const;
  std::vector<Operator> inputs() const;
  // Of a Scan.
  std::string table() const;
  // Of a Join: INNER, LEFT, FULL, SEMI or ANTI.
  std::string join_type() const;
  // Of a Filter or a Join.
  std::vector<Expression> conjuncts() const;
  // Of an Aggregate: the function of each call.
  std::vector<std::string> functions() const;
  // Whether this operator yields every column that the expression reads.
  bool provides(const Expression& expression) const;

 private:
  friend class Rewriter;
  friend struct core::Access;
  explicit Operator(const core::Node* node) : node_(node) {}

  const core::Node* node_;
};

// Makes new expressions and operators. A misuse throws, and the query fails with an error that names the rule.
class TUFA_API Rewriter {
 public:
  // A LITERAL's value as text. The plan cache then reuses the plan only for that value.
  std::string value_of(const Expression& literal);
  std::string name_of(const Expression& column) const;

  Expression literal(const std::string& value, const std::string& type);
  // A function, a comparison, or AND, OR, NOT, IS_NULL or IS_NOT_NULL. Arguments are converted as in SQL.
  Expression call(const std::string& name, const std::vector<Expression>& args);

  Operator filter(const Operator& input, const std::vector<Expression>& conjuncts);
  Operator with_inputs(const Operator& node, const std::vector<Operator>& inputs);
  Operator with_conjuncts(const Operator& node, const std::vector<Expression>& conjuncts);
  // Gives a call of an Aggregate another function. The rule must have `changes_aggregate_functions`.
  Operator with_function(const Operator& aggregate, size_t call, const std::string& function);
  // Offers each expression of the node to `replace`, innermost first. Nothing if none was replaced.
  std::optional<Operator> replace_expressions(
      const Operator& node, const std::function<std::optional<Expression>(const Expression&)>& replace);

  // Returns nothing, and gives `tufa explain --why-not` the reason.
  std::optional<Operator> decline(const std::string& reason);

 private:
  friend struct core::Access;
  Rewriter(core::RuleContext& context, const core::Catalog& catalog) : context_(context), catalog_(catalog) {}

  core::RuleContext& context_;
  const core::Catalog& catalog_;
};

struct Rule {
  std::string name;
  std::string phase;    // Such as FILTER_PUSHDOWN. In POST_LOGICAL, it runs just before exchanges are placed.
  std::string matches;  // An Operator's name.
  // Returns an operator with the same rows and at least the same columns, or nothing. It is tried until it
  // returns nothing, from several threads at once, and must depend on nothing but its arguments.
  std::function<std::optional<Operator>(const Operator&, Rewriter&)> rewrite;
  bool changes_aggregate_functions = false;  // Allowed in BASIC alone.
  bool on_by_default = true;                 // Otherwise usePlannerRules switches it on.
};

}  // namespace tufa
