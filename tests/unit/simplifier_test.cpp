#include "rules/simplify/simplifier.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace tufa::core {
namespace {

// An integer or a truth value, or NULL.
using Datum = std::optional<int64_t>;
using Row = std::array<Datum, 3>;  // Two integers and a boolean.

int64_t draw(int64_t bound) { return *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, bound)); }

class ExprMaker {
 public:
  Literals literals;

  const Expr* number(int depth) {
    const Type type = TypeId::BigInt;
    switch (draw(depth == 0 ? 6 : 11)) {
      case 0: return make_null(type);
      case 1:
      case 2: return literal();
      case 6: return make_expr(draw(2) == 0 ? Op::Add : Op::Multiply, type, {number(depth - 1), number(depth - 1)});
      case 7: return make_expr(Op::Coalesce, type, {number(depth - 1), number(depth - 1), number(0)});
      case 8: return make_expr(Op::Case, type, {test(depth - 1), number(depth - 1), test(0), number(0), number(0)});
      default: return make_leaf(Op::Column, type, static_cast<uint32_t>(draw(2)));
    }
  }

  const Expr* test(int depth) {
    const auto any_of = [](Op first, Op last) {
      return static_cast<Op>(static_cast<int>(first) + draw(static_cast<int>(last) - static_cast<int>(first) + 1));
    };
    switch (draw(depth == 0 ? 6 : 15)) {
      case 0: return draw(3) == 0 ? make_null(TypeId::Boolean) : make_truth(draw(2) == 0);
      case 1: return make_leaf(Op::Column, TypeId::Boolean, 2);
      case 2: return make_test(any_of(Op::Equal, Op::Same), {number(depth), number(0)});
      case 3:
      case 4:
        return make_test(any_of(Op::Equal, Op::GreaterOrEqual), {make_leaf(Op::Column, TypeId::BigInt, 0), literal()});
      case 5: return make_test(Op::In, {number(0), literal(), draw(3) == 0 ? number(0) : literal()});
      case 6: return make_not(test(depth - 1));
      case 7: return make_test(any_of(Op::IsNull, Op::IsFalse), {test(depth - 1)});
      case 8: return make_test(any_of(Op::IsNull, Op::IsNotNull), {number(depth - 1)});
      case 9: return make_test(any_of(Op::Equal, Op::Same), {test(depth - 1), test(0)});
      case 10: return make_expr(Op::Case, TypeId::Boolean, {test(depth - 1), test(0), test(0)});
      case 11: {
        const Expr* common = test(0);
        return make_test(Op::Or, {make_test(Op::And, {common, test(depth - 1)}),
                                  draw(2) == 0 ? common : make_test(Op::And, {test(0), common})});
      }
      default: return make_test(any_of(Op::And, Op::Or), {test(depth - 1), test(depth - 1), test(0)});
    }
  }

  Datum evaluate(const Expr& expr, const Row& row) const {
    std::vector<Datum> args;
    for (const Expr* arg : expr.args) args.push_back(evaluate(*arg, row));
    const auto has = [&](Datum wanted, size_t from = 0) {
      return std::find(args.begin() + static_cast<int>(from), args.end(), wanted) != args.end();
    };
    if (expr.op == Op::InSet) {
      args.pop_back();
      for (const Value& item : literals.values()[expr.arg(1).id].items)
        args.emplace_back(static_cast<int64_t>(item.exact));
    }
    switch (expr.op) {
      case Op::Column: return row[expr.id];
      case Op::Literal: return expr.type.is_array() ? 0 : static_cast<int64_t>(literals.values()[expr.id].exact);
      case Op::Null: return {};
      case Op::True: return 1;
      case Op::False: return 0;
      case Op::And: return has(0) ? 0 : has({}) ? Datum() : 1;
      case Op::Or: return has(1) ? 1 : has({}) ? Datum() : 0;
      case Op::Same: return args[0] == args[1];
      case Op::IsNull: return !args[0];
      case Op::IsNotNull: return args[0].has_value();
      case Op::IsTrue: return args[0] == 1;
      case Op::IsFalse: return args[0] == 0;
      case Op::In:
      case Op::InSet: return args[0] && has(args[0], 1) ? 1 : has({}) ? Datum() : 0;
      case Op::Coalesce:
        return *std::find_if(args.begin(), args.end() - 1, [](Datum each) { return each.has_value(); });
      case Op::Case:
        for (size_t i = 0; i + 1 < args.size(); i += 2) {
          if (args[i] == 1) return args[i + 1];
        }
        return args.back();
      default: break;
    }
    if (has({})) return {};
    const int64_t a = args.front().value_or(0);
    const int64_t b = args.back().value_or(0);
    return expr.op == Op::Not        ? 1 - a
           : expr.op == Op::Add      ? a + b
           : expr.op == Op::Multiply ? a * b
                                     : int64_t{holds(expr.op, a - b)};
  }

 private:
  const Expr* literal() {
    return make_leaf(Op::Literal, TypeId::BigInt, literals.constant(Value::of_integer(draw(3))));
  }
};

void for_all_conditions(const std::function<void(ExprMaker&, const Expr&, const Row&)>& property) {
  EXPECT_TRUE(rc::check([&] {
    Arena arena;
    const Workspace workspace(arena);
    ExprMaker maker;
    const Expr* condition = maker.test(static_cast<int>(draw(4)));
    for (const Datum a : {Datum(), Datum(-1), Datum(0), Datum(1), Datum(2), Datum(3)}) {
      for (const Datum b : {Datum(), Datum(0), Datum(2)}) {
        for (const Datum c : {Datum(), Datum(0), Datum(1)}) property(maker, *condition, {a, b, c});
      }
    }
  }));
}

TEST(Simplifier, KeepsTheValue) {
  for_all_conditions([](ExprMaker& maker, const Expr& before, const Row& row) {
    RC_ASSERT(maker.evaluate(*simplify(&before, maker.literals), row) == maker.evaluate(before, row));
  });
}

TEST(Simplifier, KeepsTheRowsThatAConditionPasses) {
  for_all_conditions([](ExprMaker& maker, const Expr& before, const Row& row) {
    const Expr* after = make_and(simplify_conjuncts(conjuncts_of(&before), maker.literals));
    RC_ASSERT((maker.evaluate(*after, row) == 1) == (maker.evaluate(before, row) == 1));
  });
}

TEST(NullAnalysis, ClaimsOnlyWhatHolds) {
  for_all_conditions([](ExprMaker& maker, const Expr& condition, const Row& row) {
    ColumnSet present;
    for (uint32_t id = 0; id < row.size(); ++id) {
      if (row[id]) present.add(id);
    }
    const Datum value = maker.evaluate(condition, row);
    RC_ASSERT(value.has_value() || may_be_null(condition, present));
    RC_ASSERT(value != 1 || null_rejected_by(condition).subset_of(present));
  });
}

}  // namespace
}  // namespace tufa::core
