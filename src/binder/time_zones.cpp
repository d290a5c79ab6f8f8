#include "binder/time_zones.h"

#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "types/date_part.h"
#include "types/registry.h"
#include "types/time_zone.h"

namespace tufa::core {
namespace {

bool is_in_utc(const Query& query) { return is_utc(query.options.time_zone); }

const Expr* call_named(std::string_view name, std::initializer_list<const Expr*> args, Span span, Query& query) {
  return make_call(keep({&builtin(name)}), keep(args), span, query);
}

// Between an instant and the timestamp that it is in UTC, in either direction.
const Expr* across_utc(const Expr* value, Query& query) {
  const Type type = is_instant(value->type) ? TypeId::Timestamp : TypeId::TimestampTz;
  if (value->op == Op::Cast && value->arg(0).type == type) return value->args[0];
  if (value->op == Op::Literal) {
    if (const auto slot = query.literals.derive(fold_cast, type, {&value->id, 1}, "whether it fits its type"))
      return make_leaf(Op::Literal, type, *slot);
  }
  return make_expr(Op::Cast, type, {value});
}

const Expr* across_zone(const Expr* value, const Expr* zone) {
  static const Function& timezone = builtin("TIMEZONE");
  const bool from_instant = is_instant(value->type);
  return make_expr(Op::Call, from_instant ? TypeId::Timestamp : TypeId::TimestampTz,
                   keep({zone, from_instant ? value : make_cast(value, TypeId::Timestamp)}), &timezone);
}

const Expr* across_zone(const Expr* value, std::string_view zone, Query& query) {
  return is_utc(zone) ? across_utc(value, query) : across_zone(value, query.text(find_time_zone(zone).value_or(zone)));
}

void require_repeatable(const Expr& value, Span span) {
  if (!value.is_movable())
    refuse(span, "this conversion between time zones of a volatile value or a subquery",
           "compute the value in a subquery first");
}

std::optional<Value> fold_with_offset(List<Value> arguments, Type /*result*/) {
  const std::optional<Instant> instant = parse_instant(trim(arguments[0].text));
  return instant && instant->has_offset ? std::optional(Value::of(Value::Kind::Timestamp, instant->micros))
                                        : std::nullopt;
}

// Null for text that is no timestamp.
const Expr* read_instant_literal(const Expr& literal, Query& query) {
  const auto read = [&](Fold fold, Type type) -> const Expr* {
    const std::optional<Slot> slot =
        query.literals.derive(fold, type, {&literal.id, 1}, "whether it is a timestamp with an offset");
    return slot ? make_leaf(Op::Literal, type, *slot) : nullptr;
  };
  if (const Expr* instant = read(is_in_utc(query) ? fold_cast : fold_with_offset, TypeId::TimestampTz)) return instant;
  if (const Expr* local = read(fold_cast, TypeId::Timestamp)) return instant_of(local, query);
  // As in '2020-01-01 09:00 Europe/Paris'.
  const std::string_view text = trim(query.literals.pin(literal.id, "the zone that it names").text);
  const size_t blank = std::min(text.rfind(' '), text.size());
  const std::optional<int64_t> local = parse_timestamp(text.substr(0, blank));
  const std::string_view zone = trim(text.substr(blank));
  if (!local || !find_time_zone(zone)) return nullptr;
  return across_zone(
      make_leaf(Op::Literal, TypeId::Timestamp, query.literals.constant(Value::of(Value::Kind::Timestamp, *local))),
      zone, query);
}

// Only text that lacks an offset or a zone after its time is local.
const Expr* text_as_instant(const Expr* text, Span span, Query& query) {
  if (is_string_literal(*text)) {
    if (const Expr* instant = read_instant_literal(*text, query)) return instant;
  }
  require_repeatable(*text, span);
  const Expr* has_zone = call_named("REGEXP_LIKE", {text, query.text(":[0-9.]+ *[-+A-Za-z]")}, span, query);
  return make_expr(Op::Case, TypeId::TimestampTz,
                   {has_zone, make_expr(Op::Cast, TypeId::TimestampTz, {text}),
                    instant_of(make_expr(Op::Cast, TypeId::Timestamp, {text}), query)});
}

// The local time and its offset: -05, or +05:30.
const Expr* instant_as_text(const Expr* instant, Span span, Query& query) {
  const Expr* local = local_time(instant, query);
  const Expr* offset = query.text("+00");
  if (!is_in_utc(query)) {
    require_repeatable(*instant, span);
    const Expr* minutes =
        call_named("DATE_SUB", {query.text("minute"), across_utc(instant, query), local}, span, query);
    const Expr* size = call_named("ABS", {minutes}, span, query);
    const auto two_digits = [&](Op op) {
      const Expr* number = make_cast(arithmetic(op, size, query.integer(60), span, query), TypeId::Varchar);
      return call_named("LPAD", {number, query.integer(2, TypeId::Integer), query.text("0")}, span, query);
    };
    const Expr* sign = make_expr(Op::Case, TypeId::Varchar,
                                 {make_test(Op::Less, {minutes, query.integer(0)}), query.text("-"), query.text("+")});
    const Expr* whole =
        make_expr(Op::Concat, TypeId::Varchar, {sign, two_digits(Op::Divide), query.text(":"), two_digits(Op::Modulo)});
    offset = call_named("REPLACE", {whole, query.text(":00"), query.text("")}, span, query);
  }
  return make_expr(Op::Concat, TypeId::Varchar, {make_cast(local, TypeId::Varchar), offset});
}

// Whether a cast of the one to the other would convert an instant inside it.
bool converts_inner_instant(Type from, Type to) {
  if (from.is(TypeId::Null)) return false;
  if (!from.is_nested() || !to.is_nested()) return from.contains(is_instant) != to.contains(is_instant);
  for (size_t i = 0; i < to.children().size(); ++i) {
    const std::optional<size_t> source = from.is_struct() && to.is_struct() ? from.find_field(to.fields()[i].name) : i;
    if (source && converts_inner_instant(from.child(*source), to.child(i))) return true;
  }
  return false;
}

int64_t probe_has_days(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].interval.months != 0 || values[0].interval.days != 0 ? 1 : 0;
}

template <bool days>
std::optional<Value> fold_interval_part(List<Value> arguments, Type /*result*/) {
  const Interval& interval = arguments[0].interval;
  return Value::of_interval(days ? Interval{interval.months, interval.days, 0} : Interval{0, 0, interval.micros});
}

struct Shift {
  Op op;
  bool is_in_utc;
};

// Whether a part of the interval leads back, and it matters when its time is added. In UTC all days are alike.
int64_t probe_starts_with_time(List<Value> values, Type /*type*/, const void* subject) {
  const Shift& shift = *static_cast<const Shift*>(subject);
  const auto [months, days, micros] = values[0].interval;
  const auto leads_back = [&](int64_t part) { return shift.op == Op::Add ? part < 0 : part > 0; };
  const bool order_matters = micros != 0 && (months != 0 || (days != 0 && !shift.is_in_utc));
  return order_matters && (leads_back(months) || leads_back(days) || leads_back(micros)) ? 1 : 0;
}

// On the way back DuckDB takes the hours before the days and months. PostgreSQL takes them last in either direction.
bool starts_with_time(Op op, const Expr& interval, Query& query) {
  return interval.op == Op::Literal && interval.type.precision != 0 &&
         query.options.dialect != InputDialect::Postgres &&
         query.literals.observe(probe_starts_with_time, {&interval.id, 1}, "whether it goes back by several units", {},
                                make<Shift>(Shift{op, is_in_utc(query)})) != 0;
}

// Whether it is known to hold no days and no months.
bool is_elapsed_time(const Expr& interval, Query& query) {
  if (interval.op == Op::Literal)
    return query.literals.observe(probe_has_days, {&interval.id, 1}, "whether it has days") == 0;
  for (const std::string_view name : {"TO_HOURS", "TO_MINUTES", "TO_SECONDS", "TO_MILLISECONDS", "TO_MICROSECONDS"}) {
    if (interval.op == Op::Call && interval.function == &builtin(name)) return true;
  }
  const auto is_elapsed = [&](const Expr* arg) { return arg->type.is_number() || is_elapsed_time(*arg, query); };
  Workspace::check_stack();
  return (is_arithmetic(interval.op) || interval.op == Op::Negate) && std::ranges::all_of(interval.args, is_elapsed);
}

// Months and days go by the local calendar, so a day may have 23 hours. What is shorter is time that elapses.
const Expr* shifted_instant(Op op, const Expr* instant, const Expr* interval, Span span, Query& query) {
  const auto by_part = [&](const Expr* start, Fold fold, bool with_time) {
    const Type type = Type::interval(with_time);
    const Slot part = query.literals.derive(fold, type, {&interval->id, 1}, "its parts").value_or(0);
    return shifted_instant(op, start, make_leaf(Op::Literal, type, part), span, query);
  };
  if (starts_with_time(op, *interval, query))
    return by_part(by_part(instant, fold_interval_part<false>, true), fold_interval_part<true>, false);
  if (is_in_utc(query) || interval->op == Op::Null || is_elapsed_time(*interval, query))
    return across_utc(arithmetic(op, across_utc(instant, query), interval, span, query), query);
  if (interval->type.precision == 0)
    return instant_of(arithmetic(op, local_time(instant, query), interval, span, query), query);
  if (interval->op != Op::Literal) {
    refuse(span, "adding an interval that may have both days and hours to a TIMESTAMP WITH TIME ZONE outside UTC",
           "add the days and the hours one after the other");
  }
  return by_part(by_part(instant, fold_interval_part<true>, false), fold_interval_part<false>, true);
}

// The part of a date that a call's first argument names, if it does.
std::optional<DatePart> unit_of(Exprs args, Query& query) {
  return is_string_literal(*args[0]) ? date_part_named(query.literals.pin(args[0]->id, "the unit that it names").text)
                                     : std::nullopt;
}

}  // namespace

const Expr* local_time(const Expr* instant, Query& query) {
  return across_zone(instant, query.options.time_zone, query);
}
const Expr* instant_of(const Expr* local, Query& query) { return across_zone(local, query.options.time_zone, query); }

const Expr* convert_with_zone(const Expr* value, Type type, Span span, Query& query) {
  const Type from = value->type;
  if (from.is_nested() || type.is_nested()) {
    if (!converts_inner_instant(from, type)) return nullptr;
    refuse(span, format("a CAST of {} to {}", excerpt(to_string(from)), excerpt(to_string(type))),
           "convert each TIMESTAMP WITH TIME ZONE in it by itself");
  }
  if (is_instant(from) == is_instant(type)) return nullptr;
  if (from.is(TypeId::Json) || type.is(TypeId::Json))
    refuse(span, "a CAST between JSON and TIMESTAMP WITH TIME ZONE", "convert by way of VARCHAR");
  if (is_instant(type)) return from.has_date() ? instant_of(value, query) : text_as_instant(value, span, query);
  return explicit_cast(type.is(TypeId::Varchar) ? instant_as_text(value, span, query) : local_time(value, query), type,
                       query, span);
}

const Expr* at_time_zone(const Expr* value, const Expr* zone, Span span, Query& query) {
  if (value->type.is(TypeId::Null) || is_string_literal(*value))
    value = coerce(value, TypeId::TimestampTz, query, span);
  // PostgreSQL takes a date for the instant at which it starts.
  if (value->type.is(TypeId::Date) && query.options.dialect == InputDialect::Postgres) value = instant_of(value, query);
  if ((!is_instant(value->type) && !value->type.has_date()) ||
      (!zone->type.is(TypeId::Varchar) && !zone->type.is(TypeId::Null))) {
    fail(Code::TypeMismatch, span,
         format("AT TIME ZONE takes a timestamp and the name of a zone, not {} and {}", to_string(value->type),
                to_string(zone->type)));
  }
  if (!is_string_literal(*zone)) return across_zone(value, coerce(zone, TypeId::Varchar, query, span));
  const std::string_view name = query.literals.pin(zone->id, "the zone that it names").text;
  if (!find_time_zone(name))
    fail(Code::BadLiteral, span, format("unknown time zone '{}'", excerpt(name)),
         "expected a name such as Europe/Paris");
  return across_zone(value, name, query);
}

const Expr* instant_arithmetic(Op op, const Expr* left, const Expr* right, Span span, Query& query) {
  if (op == Op::Add && !is_instant(left->type)) std::swap(left, right);
  const auto is_moment = [](const Expr* side) {
    return is_instant(side->type) || side->type.has_date() || is_string_literal(*side);
  };
  if (op == Op::Subtract && is_moment(right) && (is_moment(left) || left->type.is(TypeId::Null))) {
    if (!is_in_utc(query)) {
      refuse(span, "the difference of two values of TIMESTAMP WITH TIME ZONE outside UTC",
             "use DATE_DIFF, or subtract them AT TIME ZONE 'UTC'");
    }
    const auto in_utc = [&](const Expr* side) {
      return across_utc(coerce(side, TypeId::TimestampTz, query, span), query);
    };
    return arithmetic(op, in_utc(left), in_utc(right), span, query);
  }
  if (right->type.is(TypeId::Null) || is_string_literal(*right))
    right = coerce(right, Type::interval(true), query, span);
  if ((op != Op::Add && op != Op::Subtract) || !right->type.is(TypeId::Interval)) {
    fail(Code::TypeMismatch, span,
         format("there is no operator {} for {} and {}", symbol_of(op), to_string(left->type), to_string(right->type)));
  }
  return shifted_instant(op, left, right, span, query);
}

const Expr* call_with_instants(List<const Function*> candidates, Exprs args, Span span, Query& query) {
  Vec<Argument> arguments;
  for (const Expr* arg : args)
    arguments.push_back({is_instant(arg->type) ? Type(TypeId::Timestamp) : arg->type, arg->op == Op::Literal,
                         arg->op == Op::Parameter});
  for (const Function* function : candidates) {
    const std::optional<SignatureMatch> match = match_signature(*function, arguments.list());
    if (!match) continue;
    const std::optional<DatePart> unit = unit_of(args, query);
    const bool is_within_day = unit && unit->is_period && unit->is_in_times;
    const bool truncates = function->date_use == DateUse::Truncates;
    Vec<const Expr*> moments(args);
    for (size_t i = 0; i < args.size(); ++i) {
      if (match->arguments[i].type.has_date()) moments[i] = coerce(args[i], TypeId::TimestampTz, query, span);
    }
    // Between two instants, hours and what is shorter are time that has elapsed. A minute starts at once in all zones.
    const bool is_hour = unit && unit->unit == IntervalUnit::Hour;
    const bool measures = is_within_day && args.size() == 3;
    const bool in_utc =
        function->reads_instant || measures || (unit && unit->is_epoch) || (truncates && is_within_day && !is_hour);
    for (const Expr*& moment : moments) {
      if (!is_instant(moment->type)) continue;
      if (is_hour && function == &builtin("DATE_DIFF") && !is_in_utc(query))
        moment = call_named("DATE_TRUNC", {args[0], moment}, span, query);
      moment = in_utc ? across_utc(moment, query) : local_time(moment, query);
    }
    const Expr* result = make_call(keep({function}), moments.list(), span, query);
    if (!result->type.is(TypeId::Timestamp)) return result;
    return in_utc ? across_utc(result, query) : instant_of(result, query);
  }
  return nullptr;
}

}  // namespace tufa::core
