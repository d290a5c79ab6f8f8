#include "extensions/workbench.h"
#include "plan/traverse.h"
#include "planner/api/constants.h"

// What filters say of a column's values, so that a connector can prune partitions.
namespace tufa::core {
namespace {

// An end that is NULL is open.
struct ValueBounds {
  Value low = Value::null();
  Value high = Value::null();
  bool includes_low = true;
  bool includes_high = true;

  bool has_value_above(const Value& value, bool or_equal) const {
    return high.is_null() || compare(high, value) > (or_equal && includes_high ? -1 : 0);
  }
  bool has_value_below(const Value& value, bool or_equal) const {
    return low.is_null() || compare(low, value) < (or_equal && includes_low ? 1 : 0);
  }
  bool contains(const Value& value) const { return has_value_above(value, true) && has_value_below(value, true); }
};

// `column op literal`.
struct ColumnTest {
  Op op;
  Slot literal;
};

struct OverlapQuestion {
  Op op;
  ValueBounds bounds;
};

int64_t probe_overlap(List<Value> values, Type /*type*/, const void* subject) {
  const auto& [op, bounds] = *static_cast<const OverlapQuestion*>(subject);
  const auto is_within = [&](const Value& value) { return bounds.contains(value); };
  if (is_lower_bound(op)) return bounds.has_value_above(values[0], op == Op::GreaterOrEqual) ? 1 : 0;
  if (is_upper_bound(op)) return bounds.has_value_below(values[0], op == Op::LessOrEqual) ? 1 : 0;
  return std::ranges::any_of(op == Op::InSet ? values[0].items : values, is_within) ? 1 : 0;
}

class ColumnConditions {
 public:
  ColumnConditions(const Node* node, const std::string& name, Query& query) : query_(query) {
    const Name wanted = checked_name(name, query);
    for (const ColumnId id : ordered_output(*node)) {
      if (!(Name(query.column(id).name) == wanted)) continue;
      if (column != nullptr) fail(Code::AmbiguousName, {}, format("column {} is ambiguous", excerpt(name)));
      column = query.reference(id);
    }
    // Other values do not sort as their bytes or numbers do.
    if (column != nullptr && (!column->type.is_primitive() || column->type.is(TypeId::Varbinary))) column = nullptr;
    for (; column != nullptr && node->kind == Kind::Filter; node = node->input())
      conjuncts.append(node->to<Filter>().conjuncts);
  }

  // The least range that holds all values for which the condition is true.
  ValueBounds bounds_of(const Expr& condition) {
    Workspace::check_stack();
    if (condition.op == Op::And) return all_of(condition.args);
    if (condition.op == Op::Or) {
      ValueBounds hull = bounds_of(condition.arg(0));
      for (const Expr* arg : condition.args.subspan(1)) widen(hull, bounds_of(*arg));
      return hull;
    }
    const List<ColumnTest> tests = tests_in(condition);
    if (tests.empty()) return {};
    ValueBounds hull = bounds_of(tests[0]);
    for (const ColumnTest& test : tests.subspan(1)) widen(hull, bounds_of(test));
    return hull;
  }

  ValueBounds all_of(Exprs conditions) {
    ValueBounds common;
    for (const Expr* condition : conditions) {
      const ValueBounds each = bounds_of(*condition);
      if (!each.low.is_null() && common.has_value_below(each.low, true))
        std::tie(common.low, common.includes_low) = std::tie(each.low, each.includes_low);
      if (!each.high.is_null() && common.has_value_above(each.high, true))
        std::tie(common.high, common.includes_high) = std::tie(each.high, each.includes_high);
    }
    return common;
  }

  bool may_hold_within(const Expr& condition, const ValueBounds& bounds) {
    Workspace::check_stack();
    const auto may_hold = [&](const Expr* arg) { return may_hold_within(*arg, bounds); };
    if (condition.op == Op::And) return std::ranges::all_of(condition.args, may_hold);
    if (condition.op == Op::Or) return std::ranges::any_of(condition.args, may_hold);
    const List<ColumnTest> tests = tests_in(condition);
    return tests.empty() || std::ranges::any_of(tests, [&](const ColumnTest& test) {
             const auto* question = make<OverlapQuestion>(OverlapQuestion{test.op, bounds});
             return query_.literals.observe(probe_overlap, {&test.literal, 1}, "the partitions that it can match", {},
                                            question) != 0;
           });
  }

  const Expr* column = nullptr;  // Null if the query does not read it, and so says nothing of it.
  Vec<const Expr*> conjuncts;

 private:
  // The condition holds if any of them does. None if it is no such test.
  List<ColumnTest> tests_in(const Expr& condition) const {
    if (!is_in_list(condition.op) && condition.op != Op::Equal && !is_range_comparison(condition.op)) return {};
    const auto is_column = [&](size_t i) { return condition.arg(i).is_column() && condition.arg(i).id == column->id; };
    if (!is_in_list(condition.op) && is_column(1) && condition.arg(0).op == Op::Literal)
      return keep({ColumnTest{mirrored(condition.op), condition.arg(0).id}});
    Vec<ColumnTest> tests;
    for (const Expr* arg : condition.args.subspan(1)) {
      if (!is_column(0) || arg->op != Op::Literal) return {};
      tests.push_back({condition.op == Op::In ? Op::Equal : condition.op, arg->id});
    }
    return tests.list();
  }

  ValueBounds bounds_of(const ColumnTest& test) {
    const Value value = query_.literals.pin(test.literal, "its value, which the engine read");
    if (is_lower_bound(test.op)) return {.low = value, .includes_low = test.op == Op::GreaterOrEqual};
    if (is_upper_bound(test.op)) return {.high = value, .includes_high = test.op == Op::LessOrEqual};
    if (test.op != Op::InSet) return {value, value};
    const auto [least, greatest] =
        std::ranges::minmax(value.items, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
    return {least, greatest};
  }

  static void widen(ValueBounds& hull, const ValueBounds& other) {
    if (!hull.low.is_null() && other.has_value_below(hull.low, true))
      std::tie(hull.low, hull.includes_low) = std::tie(other.low, other.includes_low);
    if (!hull.high.is_null() && other.has_value_above(hull.high, true))
      std::tie(hull.high, hull.includes_high) = std::tie(other.high, other.includes_high);
  }

  Query& query_;
};

}  // namespace
}  // namespace tufa::core

namespace tufa {

ValueRange Operator::range_of(const std::string& column) const {
  return bench_->run([&]() -> ValueRange {
    core::ColumnConditions conditions(node_, column, *bench_->query);
    if (conditions.column == nullptr) return {};
    const core::ValueBounds bounds = conditions.all_of(conditions.conjuncts.list());
    const core::Type type = conditions.column->type;
    return {to_constant(bounds.low, type), to_constant(bounds.high, type), bounds.includes_low, bounds.includes_high};
  });
}

bool Operator::may_overlap(const std::string& column, const ValueRange& range) const {
  return bench_->run([&] {
    core::ColumnConditions conditions(node_, column, *bench_->query);
    if (conditions.column == nullptr) return true;
    const auto end_of = [&](const Constant& end) {
      const core::Value value = core::to_value(end, conditions.column->type, bench_->query->options);
      core::require_of_caller(!conditions.column->type.is_floating() || value.kind != core::Value::Kind::Text,
                              "an open end of a range is NULL");
      return value;
    };
    const core::ValueBounds bounds{end_of(range.low), end_of(range.high), range.includes_low, range.includes_high};
    return std::ranges::all_of(conditions.conjuncts, [&](const core::Expr* conjunct) {
      return conditions.may_hold_within(*conjunct, bounds);
    });
  });
}

}  // namespace tufa
