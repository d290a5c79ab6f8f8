#include "views/grain.h"

#include <algorithm>

#include "types/date_part.h"

namespace tufa::core {
namespace {

using enum IntervalUnit;

// A function of a timestamp that is constant within each unit of time, such as DATE_TRUNC or YEAR.
struct Bucket {
  IntervalUnit unit;
  size_t moment;  // The position of the timestamp among the arguments.
  bool is_start;  // Its result is the first moment of the unit, as for DATE_TRUNC.
};

std::optional<Bucket> as_bucket(const Expr& expr, Query& query) {
  if (expr.op == Op::Cast && expr.type.is(TypeId::Date) && expr.arg(0).type.is(TypeId::Timestamp))
    return Bucket{Day, 0, true};
  if (expr.op != Op::Call || expr.function->date_use == DateUse::None || expr.args.size() > 2) return std::nullopt;
  const bool truncates = expr.function->date_use == DateUse::Truncates;
  if (!expr.args.back()->type.has_date() && !truncates) return std::nullopt;
  std::string_view word = expr.function->date_part;
  if (word.empty() && expr.arg(0).op == Op::Literal)
    word = query.literals.pin(expr.arg(0).id, "its value, which a stored grain must fit").text;
  const std::optional<DatePart> part = date_part_named(word);
  if (!part || !part->grain) return std::nullopt;
  return Bucket{*part->grain, expr.args.size() - 1, truncates};
}

// Whether each fine unit lies within one coarse unit. A week can span two months, quarters or years.
bool nests(IntervalUnit fine, IntervalUnit coarse) {
  return fine == coarse || (is_shorter(fine, coarse) && fine != Week);
}

int64_t probe_starts_unit(List<Value> values, Type /*type*/, const void* subject) {
  const IntervalUnit unit = *static_cast<const IntervalUnit*>(subject);
  // An integer is Pinot's count of milliseconds.
  const Int128 micros = values[0].exact * (values[0].kind == Value::Kind::Date    ? micros_per_day
                                           : values[0].kind == Value::Kind::Exact ? 1000
                                                                                  : 1);
  if (is_shorter(unit, Day)) return micros % size_of(unit).micros == 0 ? 1 : 0;
  if (micros % micros_per_day != 0) return 0;
  if (unit == Day) return 1;
  const Int128 day = micros / micros_per_day;
  constexpr int first_monday = 4;
  constexpr int last_day = 2'932'896;
  if (unit == Week || day < 0 || day > last_day) return unit == Week && (day - first_monday) % 7 == 0 ? 1 : 0;
  const std::string date = format_date(static_cast<int64_t>(day));
  const int64_t months = parse_integer(date.substr(5, 2)).value_or(0) - 1;
  return date.ends_with("-01") && months % size_of(unit).months == 0 ? 1 : 0;
}

// An instant and its timestamp in UTC are one moment, so this looks through a cast between them.
const Expr* in_utc(const Expr* moment) {
  const auto is_moment = [](Type type) { return type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz); };
  return moment->op == Op::Cast && is_moment(moment->type) && is_moment(moment->arg(0).type) ? moment->args[0] : moment;
}

// A moment and the start of its unit lie in the same coarser unit, and on the same side of any unit's start.
const Expr* over_time_grain(const Expr& expr, const Computed& dimension, Query& query) {
  const Expr& truncation = *in_utc(dimension.value);
  const std::optional<Bucket> grain = as_bucket(truncation, query);
  if (!grain || !grain->is_start) return nullptr;
  const bool is_bound = (expr.op == Op::GreaterOrEqual || expr.op == Op::Less) && expr.arg(1).op == Op::Literal;
  const bool tests_for_null = expr.op == Op::IsNull || expr.op == Op::IsNotNull;
  const std::optional<Bucket> wanted =
      is_bound || tests_for_null ? Bucket{grain->unit, 0, false} : as_bucket(expr, query);
  if (!wanted || !nests(grain->unit, wanted->unit) ||
      !same_expr(*in_utc(expr.args[wanted->moment]), *in_utc(truncation.args[grain->moment]), query.literals))
    return nullptr;
  if (is_bound &&
      query.literals.observe(probe_starts_unit, {&expr.arg(1).id, 1}, "whether it starts a unit of a stored grain", {},
                             make<IntervalUnit>(grain->unit)) == 0)
    return nullptr;
  Vec<const Expr*> args(expr.args);
  const Expr* start = query.reference(dimension.id);
  args[wanted->moment] =
      start->type == args[wanted->moment]->type ? start : make_expr(Op::Cast, args[wanted->moment]->type, {start});
  return with_args(expr, args.list());
}

}  // namespace

const Expr* over_dimensions(const Expr* expr, List<Computed> dimensions, const ColumnSet& kept, Query& query) {
  if (!expr->is_movable()) return nullptr;
  if (expr->columns.subset_of(kept)) return expr;
  Workspace::check_stack();
  for (const Computed& dimension : dimensions) {
    if (same_expr(*expr, *dimension.value, query.literals)) return query.reference(dimension.id);
  }
  for (const Computed& dimension : dimensions) {
    if (const Expr* coarser = over_time_grain(*expr, dimension, query)) return coarser;
  }
  const Exprs args =
      map_list(expr->args, [&](const Expr* arg) { return over_dimensions(arg, dimensions, kept, query); });
  return expr->is_column() || std::ranges::find(args, nullptr) != args.end() ? nullptr : with_args(*expr, args);
}

}  // namespace tufa::core
