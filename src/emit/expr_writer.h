#pragma once

#include <string>

#include "plan/node.h"

namespace tufa::core {

// Writes expressions in SQL's notation, with no more parentheses than they need. As it stands it writes for
// people; a dialect overrides what its engine spells or understands differently.
class ExprWriter {
 public:
  using ColumnText = FunctionRef<std::string_view(ColumnId)>;

  ExprWriter(List<Value> values, ColumnText column_text) : values_(values), column_text_(column_text) {}
  virtual ~ExprWriter() = default;

  std::string text(const Expr& expr);
  std::string list(Exprs exprs);
  std::string conjunction(Exprs conjuncts);
  virtual std::string keys(List<SortKey> keys);
  // An aggregate or window call. `partition` is given for a window's.
  std::string call(const Call& call, std::optional<Columns> partition = {});

 protected:
  // Precedence, loosest first.
  enum class Level : uint8_t { Any, Or, And, Not, Test, Concat, Sum, Product, Atom };

  // Appends to `out_`, in parentheses if it binds less tightly than `level`.
  void write(const Expr& expr, Level level = Level::Any);
  void write_list(Exprs exprs, std::string_view separator = ", ", Level level = Level::Any);
  std::string text(const Expr& expr, Level level);
  // FILTER and OVER, with a space before each.
  std::string call_suffix(const Call& call, std::optional<Columns> partition);
  const Value& value_of(const Expr& literal) const { return values_[literal.id]; }

  virtual Level level_of(const Expr& expr) const;
  virtual void write_operator(const Expr& expr);
  virtual void write_leaf(const Expr& expr);
  // Where what stands around a literal gives it its type.
  virtual void write_value(const Value& value, Type type);
  virtual std::string_view symbol(const Expr& expr) const;
  virtual bool states_null_order() const { return false; }

  std::string out_;

 private:
  void write_beside(const Expr& expr, const Expr& other);
  void write_candidates(const Expr& test);
  void write_case(const Expr& expr);
  std::string bound(FrameEdge edge, const Expr* offset);

  List<Value> values_;
  ColumnText column_text_;
};

}  // namespace tufa::core
