#pragma once

#include "plan/expr.h"
#include "substrait/terms.h"

namespace tufa::core::substrait {

// A column of a relation that is being written.
struct RelColumn {
  ColumnId id;
  Type type;
  bool nullable = true;
};

// Whether it raises an error for some values, as it is written for an engine.
bool may_fail_in_engine(const Expr* expr);

// Writes tufa's expressions so that they have tufa's meaning in the consumer, or refuses them by name.
class Expressions : public Terms {
 public:
  Expressions(const Target& consumer, List<Value> values, StencilNotes* notes)
      : Terms(consumer), values_(values), notes_(notes) {}

  // The columns that the next expressions read.
  void read_from(List<RelColumn> columns);
  Term column_with(ColumnId id) const;
  Term lower(const Expr& expr);
  Term conjunction(Exprs conjuncts);
  // The value of a literal. Null for anything else.
  const Value* constant_of(const Expr& expr) const { return expr.op == Op::Literal ? &*known_value(expr.id) : nullptr; }
  // While it is above zero, terms are compared by their bytes, so a stencil can leave no gap in them.
  int compares_terms = 0;

  bool has(std::string_view function, Type argument) const { return target.find(function, argument) != nullptr; }
  Term compare(Op op, Term left, Term right);
  // A value that the consumer groups and sorts as tufa does this one.
  Term as_key(const Term& value);
  Term is_null(const Term& value) { return test("IS_NULL", {value}); }
  Term negation(const Term& condition) { return test("NOT", {condition}); }
  Term both(const Term& a, const Term& b) { return test("AND", {a, b}); }
  Term either(const Term& a, const Term& b) { return test("OR", {a, b}); }
  Term or_else(const Term& value, const Term& otherwise);
  // CASE: pairs of a condition and a result, then the result where none holds.
  Term pick(List<Term> parts);
  Term pick(TermList parts) { return pick(List<Term>(parts)); }
  // Refuses branches that the consumer would evaluate on rows where they fail.
  void check_may_be_eager(Exprs branches) const;
  Term only_if(const Term& condition, const Term& value) { return pick({condition, value, null(value.type)}); }

  // In write_casts.cpp: CAST, with tufa's rounding.
  Term convert(const Term& value, Type to);
  // In write_arithmetic.cpp.
  Term arithmetic(Op op, const Term& left, const Term& right);

 private:
  List<Term> lower_all(Exprs exprs);
  Term lower_operator(const Expr& expr, List<Term> args);
  List<Term> with_lists_apart(const Expr& connective, List<Term> operands);
  Term lower_in(const Expr& expr, List<Term> args);
  Term lower_nested(const Expr& expr, List<Term> args);
  Term lower_parameter(const Expr& expr);
  Term unless_error(const Term& is_wrong, std::string_view message, const Term& value);
  Term lazy_coalesce(List<Term> args);
  Term compare_floats(Op op, const Term& left, const Term& right);

  Term checked_cast(const Term& value, Type to);
  Term decimal_as_double(const Term& value);
  Term text_as_moment(const Term& value, Type to);
  Term with_fewer_decimals(const Term& value, Type to);
  Term rounded_to_even(const Term& value);

  Term integer_arithmetic(Op op, const Term& left, const Term& right);
  Term decimal_arithmetic(Op op, Term left, Term right, Type result);
  Term temporal_arithmetic(Op op, const Term& left, const Term& right, Type result);
  Term days_since_epoch(const Term& date) { return forced_cast(date, TypeId::Integer); }
  Term plus_days(const Term& date, Op op, const Term& days);

  // In write_patterns.cpp.
  Term lower_like(const Expr& expr, List<Term> args);
  Term has_prefix(const Term& text, std::string prefix);

  // In write_functions.cpp.
  Term lower_call(const Expr& expr, List<Term> args);
  std::optional<Term> lower_date_call(const Expr& expr, List<Term> args);
  std::optional<Term> lower_text_call(const Expr& expr, List<Term> args);
  std::optional<Term> lower_number_call(const Expr& expr, List<Term> args);
  std::optional<Term> lower_choice(const Expr& expr, List<Term> args);
  Term in_lower_case(const Term& value);
  Term in_upper_case(const Term& value);
  std::optional<Term> start_of(std::string_view period, const Term& moment);

  KnownValue known_value(Slot slot) const {
    return {&values_[slot], notes_ != nullptr && notes_->literals.varies(slot) ? notes_ : nullptr, slot};
  }
  bool leaves_gap(Slot slot, Type type) const;
  Term lower_literal(const Expr& expr);

  List<Value> values_;
  StencilNotes* notes_;  // Null unless it writes a stencil.
  List<RelColumn> columns_;
  Vec<uint32_t> ordinal_of_;  // By id.
};

}  // namespace tufa::core::substrait
