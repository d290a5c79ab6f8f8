#pragma once

#include <tufa/algebra.h>
#include <tufa/definitions.h>

#include <functional>

// Makes plans without SQL, for front ends and for rules. docs/builder.md is the guide.
namespace tufa {

struct NamedValue {
  // Without a name, a column keeps its own.
  NamedValue(const Expression& expression, std::string column_name = {})
      : value(expression), name(std::move(column_name)) {}

  Expression value;
  std::string name;
};

// An operator that the engine has and tufa does not. tufa knows of it only what it says here.
struct CustomOperator {
  enum class Needs {
    OnePlace,  // It runs once, over all the rows of its inputs.
    Anywhere,  // It runs on each worker, over that worker's share of its first input and all the rows of any others.
    Hashed,    // It runs on each worker, and rows of its inputs that agree on `keys` meet.
  };

  std::string name;
  std::vector<Operator> inputs = {};
  std::vector<Expression> args = {};           // All that it reads of them.
  std::vector<ColumnDefinition> columns = {};  // Those that it makes: their names, types and nullability.
  std::string payload = {};                    // Text for the engine.

  bool passes_input = false;  // Each row has the columns of a row of its first input, and then its own.
  // Columns of that input. Dropping the input's rows by these only drops the rows that have their values.
  std::vector<Expression> filters_pass = {};
  // It yields at least one row for each row of that input, so a limit may be repeated below it.
  bool limits_pass = false;
  Needs needs = Needs::OnePlace;
  std::vector<std::vector<Expression>> keys = {};  // For each input, columns of the same types.

  std::optional<double> rows = {};  // An estimate. Otherwise those of its first input, times the next.
  double rows_per_input_row = 1;
  // The most that it holds on a worker. Without it, a plan has no memory bound.
  std::optional<int64_t> memory_bytes = {};
};

// Each call checks names and types as SQL does, with standard SQL's meaning. It throws BadResult with SQL's error,
// after which the builder can still be used. A builder and what it has made are for one thread at a time.
class TUFA_API Builder {
 public:
  // Moving copies it, so that none is ever empty.
  Builder(const Builder&) = default;
  Builder& operator=(const Builder&) = default;

  // Expressions.

  // Text and numbers take the type that their place needs, as they do in SQL.
  Expression literal(const Constant& value);
  Expression literal(const std::string& value, const std::string& type);
  // Numbered from 1.
  Expression parameter(uint32_t number, const std::string& type);
  // A scalar function, or an operator by its name in the JSON plan or its symbol: PLUS or +, CASE, IN, BETWEEN.
  Expression call(const std::string& name, const std::vector<Expression>& args);
  Expression cast(const Expression& value, const std::string& type);
  // Any expression as SQL text, in which $1 and so on are `args`.
  Expression expression(const std::string& sql, const std::vector<Expression>& args = {});

  // A subquery is correlated if it reads columns of the operator in which it is used.
  Expression exists(const Operator& subquery);
  Expression scalar(const Operator& subquery);
  // `value` = ANY (subquery), or another comparison. ALL is the NOT of the opposite one.
  Expression any(const Expression& value, const Operator& subquery, const std::string& comparison = "=");

  // Operators.

  // A table or a view, under the user's policy. Any schema comes before its name.
  Operator scan(const std::string& table);
  Operator scan(const std::vector<std::string>& schema, const std::string& table);
  Operator table_function(const std::string& name, const std::vector<Expression>& args);
  Operator values(const std::vector<std::string>& names, const std::vector<std::vector<Expression>>& rows);
  Operator query(const std::string& sql);
  // The bytes of a Substrait plan. A table that the catalog lacks is taken from the plan's own schema.
  Operator substrait(std::string_view plan);
  // The same rows in new columns. Two inputs of a join cannot have a part in common, so a self-join needs this.
  Operator copy(const Operator& input);

  Operator filter(const Operator& input, const std::vector<Expression>& conjuncts);
  Operator project(const Operator& input, const std::vector<NamedValue>& columns);
  // If `right` reads columns of `left`, it is lateral.
  Operator join(const Operator& left, const Operator& right, const std::vector<Expression>& conjuncts,
                view::JoinType type = view::JoinType::Inner);
  // Its columns are the keys and then the calls. A grouping set lists positions among the keys, from 0.
  Operator aggregate(const Operator& input, const std::vector<NamedValue>& keys,
                     const std::vector<FunctionCall>& calls = {},
                     const std::vector<std::vector<size_t>>& grouping_sets = {});
  // These two add columns to their input's.
  Operator window(const Operator& input, const std::vector<Expression>& partition,
                  const std::vector<FunctionCall>& calls);
  Operator unnest(const Operator& input, const std::vector<NamedValue>& arrays, const std::string& ordinality = {});
  // The order lasts through filter, project, window and limit.
  Operator sort(const Operator& input, const std::vector<Ordering>& keys);
  Operator limit(const Operator& input, const std::optional<Expression>& count,
                 const std::optional<Expression>& offset = {});
  Operator set_operation(view::SetOpType type, const std::vector<Operator>& inputs, bool all);
  // `step` is called once, with the rows that the last round added.
  Operator recursion(const Operator& first, const std::function<Operator(const Operator& last)>& step, bool all);
  Operator custom(const CustomOperator& definition);
  // It can only be planned. An Insert matches columns by name.
  Operator write(const Operator& input, const std::vector<std::string>& schema, const std::string& table,
                 view::WriteMode mode = view::WriteMode::Insert);

 protected:
  explicit Builder(std::shared_ptr<core::Workbench> bench) : bench_(std::move(bench)) {}

 private:
  friend struct core::Handles;

  std::shared_ptr<core::Workbench> bench_;
};

}  // namespace tufa
