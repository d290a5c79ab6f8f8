#pragma once

#include "emit/dialects/dialect_writer.h"
#include "types/type_names.h"

namespace tufa::core {

// Expressions that mean in an engine other than DuckDB what they mean in tufa. Its dialect has the patterns; this
// chooses among them, and refuses what has none.
class EngineWriter final : public DialectWriter {
 public:
  using DialectWriter::DialectWriter;

  std::string call_sql(const lowered::Call& lowered, std::optional<Columns> partition = {}) override;
  std::string keys(List<SortKey> keys) override;
  std::string type_name(Type type) const override;

 private:
  Level level_of(const Expr& expr) const override;
  void write_operator(const Expr& expr) override;
  void write_leaf(const Expr& expr) override;
  void write_value(const Value& value, Type type) override;
  std::string argument(const Expr& arg, Level level, const Function* function) override;

  std::string spelled(std::string_view name, Exprs args, Type result, Variant variant = Variant::Any);
  bool may_differ_on_nan(const Expr& comparison) const;
  bool is_spelled(const Expr& expr) const;
  static bool has_own_collation(Type text) { return text.is_collated() && text.name() != pad_space; }
  bool lacks_order(Type type) const {
    return (!dialect_.has_enums && type.innermost().is(TypeId::Enum)) ||
           (!dialect_.orders_nested_values && type.is_nested());
  }
  bool sorts_by_locale(Type type) const {
    return !dialect_.bytewise_collation.empty() && type.innermost().is(TypeId::Varchar) &&
           !has_own_collation(type.innermost());
  }
  // As an operand that is to be sorted or compared.
  std::string collated(const Expr& expr);
  std::string string_sql(std::string_view text) const;
  void check_year(std::string_view moment) const;
  int digits_after_point(const Expr& expr) const;

  // engine_operators.cpp
  std::string operator_sql(const Expr& expr);
  std::string checked_arithmetic_sql(const Expr& expr);
  std::string in_as_equalities(const Expr& test);
  std::string coalesce_as_case(const Expr& coalesce);
  std::string cast_sql(const Expr& expr);
  std::string like_by_functions(const Expr& like, std::string_view pattern);
  std::string like_sql(const Expr& expr);
  std::string date_arithmetic_sql(const Expr& expr);
  std::string shifted_sql(const Expr& moment, Interval interval, Type result);

  // engine_calls.cpp
  std::string function_sql(const Expr& expr);
  std::string date_part_sql(const Expr& expr);
  std::string date_diff_sql(const Expr& expr);
  Variant variant_of(const Expr& call) const;
  std::string pattern_for_call(const Pattern& pattern, const Function& function, Exprs args) const;
  std::string grouping_sql(const Call& call);
  void check_window_limits(const Call& call) const;
  Call as_window_call(Call call);
  const Pattern* exact_stand_in(const Function& function, Type argument);
  std::string aggregate_pattern(const Call& call, bool is_window);
};

}  // namespace tufa::core
