#include <algorithm>

#include "plan/build.h"
#include "rules/builtin.h"
#include "rules/simplify/ranges.h"
#include "types/date_part.h"
#include "types/registry.h"

// YEAR, DATE_TRUNC and a cast to DATE each cut a moment to the start of its period, so they never decrease. Comparing
// one with a literal is therefore comparing the moment with the start of a period, which an index or a scan can use.
namespace tufa::core {
namespace {

struct CutMoment {
  const Expr* moment;  // A column.
  IntervalUnit unit;
  bool is_year_number = false;
};

std::optional<CutMoment> as_cut_moment(const Expr& expr, Literals& literals) {
  const auto column_under = [](const Expr* value) {
    if (value->op == Op::Cast && value->arg(0).type.is(TypeId::Date)) value = value->args[0];
    return value->is_column() && value->type.has_date() ? value : nullptr;
  };
  if (expr.op == Op::Cast && expr.type.is(TypeId::Date) && expr.arg(0).is_column() &&
      expr.arg(0).type.is(TypeId::Timestamp))
    return CutMoment{expr.args[0], IntervalUnit::Day};
  if (expr.op != Op::Call || expr.function->date_use == DateUse::None) return std::nullopt;
  const Expr* moment = column_under(expr.args.back());
  const bool names_part = expr.function->date_part.empty();
  if (moment == nullptr || (names_part && expr.arg(0).op != Op::Literal)) return std::nullopt;
  const std::optional<DatePart> part =
      date_part_named(names_part ? literals.pin(expr.arg(0).id, "its unit").text : expr.function->date_part);
  if (!part || !part->unit || (moment->type.is(TypeId::Date) && is_shorter(*part->unit, IntervalUnit::Day)))
    return std::nullopt;
  if (expr.function->date_use == DateUse::Truncates) return CutMoment{moment, *part->unit};
  return part->unit == IntervalUnit::Year ? std::optional(CutMoment{moment, IntervalUnit::Year, true}) : std::nullopt;
}

// The first moment whose period starts at the first argument or later; or, if the third is true, only later.
std::optional<Value> fold_period_start(List<Value> arguments, Type result) {
  const Value& given = arguments[0];
  const std::optional<IntervalUnit> unit = interval_unit_named(arguments[1].text);
  constexpr int last_year = 9999;
  if (!unit || given.is_null() || (given.kind == Value::Kind::Exact && (given.exact < 1 || given.exact > last_year)))
    return std::nullopt;
  const Int128 micros =
      given.kind == Value::Kind::Timestamp ? given.exact
      : given.kind == Value::Kind::Date
          ? given.exact * micros_per_day
          : Int128{days_since_epoch({static_cast<int64_t>(given.exact), 1, 1}).value_or(0)} * micros_per_day;
  const std::optional<Value> own =
      builtin("DATE_TRUNC").fold({{arguments[1], Value::of(Value::Kind::Timestamp, micros)}}, TypeId::Timestamp);
  if (!own) return std::nullopt;
  std::optional<int64_t> start = static_cast<int64_t>(own->exact);
  if (arguments[2].exact != 0 || own->exact < micros) start = add_interval(*start, size_of(*unit));
  if (!start) return std::nullopt;
  return result.is(TypeId::Date) ? Value::of(Value::Kind::Date, day_of(*start))
                                 : Value::of(Value::Kind::Timestamp, *start);
}

class RangeMaker {
 public:
  explicit RangeMaker(Literals& literals) : literals_(literals) {}

  // Only whether they are all true is kept.
  Exprs rewrite(Exprs conjuncts) {
    Workspace::check_stack();
    return map_list(conjuncts, [&](const Expr* each) {
      if (each->op == Op::And) return with_args(*each, rewrite(each->args));
      if (each->op != Op::Or) return as_range(*each, conjuncts);
      return with_args(*each, map_list(each->args, [&](const Expr* arg) { return rewrite({&arg, 1})[0]; }));
    });
  }

 private:
  const Expr* as_range(const Expr& test, Exprs conjuncts) {
    if (!is_comparison(test.op) || test.op == Op::NotEqual || test.arg(1).op != Op::Literal || test.arg(0).is_column())
      return &test;
    const std::optional<CutMoment> cut = as_cut_moment(test.arg(0), literals_);
    if (!cut || (cut->is_year_number && !has_both_ends(test, conjuncts))) return &test;
    const auto bound = [&](Op op, bool is_later) -> const Expr* {
      const Slot unit = literals_.constant(Value::of_text(name_of(cut->unit)));
      const std::optional<Slot> start =
          literals_.derive(fold_period_start, cut->moment->type,
                           {{test.arg(1).id, unit, literals_.constant(Value::of_boolean(is_later))}},
                           "whether its period is in the calendar");
      return start ? make_test(op, {cut->moment, make_leaf(Op::Literal, cut->moment->type, *start)}) : nullptr;
    };
    const Expr* from = is_upper_bound(test.op) ? &test : bound(Op::GreaterOrEqual, test.op == Op::Greater);
    const Expr* until = is_lower_bound(test.op) ? &test : bound(Op::Less, test.op != Op::Less);
    if (from == nullptr || until == nullptr) return &test;
    return test.op == Op::Equal ? make_test(Op::And, {from, until}) : from != &test ? from : until;
  }

  // An infinite moment has no year, so it must be kept out on both sides.
  bool has_both_ends(const Expr& test, Exprs conjuncts) {
    return test.op == Op::Equal || std::ranges::any_of(conjuncts, [&](const Expr* other) {
             return is_range_comparison(other->op) && is_upper_bound(other->op) != is_upper_bound(test.op) &&
                    other->arg(1).op == Op::Literal && same_expr(other->arg(0), test.arg(0), literals_);
           });
  }

  Literals& literals_;
};

}  // namespace

Exprs with_date_ranges(Exprs conjuncts, Literals& literals) {
  const Exprs after = RangeMaker(literals).rewrite(conjuncts);
  return unchanged(conjuncts, after) ? conjuncts : conjuncts_of(make_and(after));
}

Rewrite date_functions_to_ranges(const Node& node, RuleContext& cx) {
  const Exprs before = conjuncts_in(node);
  const Exprs after = with_date_ranges(before, cx.query.literals);
  if (unchanged(before, after))
    return cx.decline("no conjunct compares the year, the day or the period of a column with a literal");
  return with_conjuncts(node, after);
}

}  // namespace tufa::core
