#include <algorithm>
#include <array>

#include "types/date_part.h"
#include "types/fold_functions.h"
#include "types/function_rows.h"
#include "types/registry.h"
#include "types/time_format.h"

// Functions of dates, times, timestamps and intervals. Those of the clock, and Pinot's, are in time_functions.cpp.
namespace tufa::core::builtins {
namespace {

void check_has_part(Type type, const DatePart& part, std::string_view word, Span span) {
  if ((type.is(TypeId::Time) && !part.is_in_times) || (type.is(TypeId::Interval) && !part.is_in_intervals))
    fail(Code::BadCall, span, format("{} has no {}", to_string(type), upper(word)));
}

Type extracted(const CallArguments& call) {
  const std::string_view word = call.text(0);
  const std::optional<DatePart> part = date_part_named(word);
  if (!part) {
    fail(Code::BadCall, call.span, format("'{}' is not a part of a date or time", excerpt(word)),
         "expected a unit from MICROSECOND to MILLENNIUM, DOW, ISODOW, DOY, ISOYEAR or EPOCH");
  }
  check_has_part(call.types[1], *part, word, call.span);
  return part->has_fraction ? TypeId::Double : TypeId::BigInt;
}

// For a function whose first argument names a period.
template <TypeId result>
Type by_period(const CallArguments& call) {
  const std::optional<DatePart> part = date_part_named(call.text(0));
  if (!part || !part->is_period) {
    fail(Code::BadCall, call.span, format("'{}' is not a unit from microsecond to millennium", excerpt(call.text(0))));
  }
  check_has_part(call.types[1], *part, call.text(0), call.span);
  return result;
}

Type any_interval(const CallArguments& /*call*/) { return Type::interval(true); }

Type bucket_start(const CallArguments& call) {
  const auto is_timestamp = [](Type type) { return type.is(TypeId::Timestamp); };
  return std::ranges::any_of(call.types, is_timestamp) ? TypeId::Timestamp : TypeId::Date;
}

template <TypeId result>
Type by_format(const CallArguments& call) {
  check_time_format(call.text(call.constants[1] != nullptr ? 1 : 0), call.span);
  return result;
}

// The name of a DatePart, as the argument of a template.
template <size_t size>
struct PartName {
  std::array<char, size> letters{};

  constexpr PartName(const char (&name)[size]) { std::ranges::copy(name, letters.begin()); }
  constexpr std::string_view view() const { return {letters.data(), size - 1}; }
};

template <PartName part>
std::optional<Value> fold_field(List<Value> arguments, Type /*result*/) {
  return fold_part(part.view(), arguments[0]);
}

// EXTRACT of one part.
template <PartName part>
constexpr Function date_field(List<Signature> signatures, std::string_view aliases = {},
                              std::string_view name = part.view()) {
  return scalar(
      name, signatures, TypeId::BigInt,
      {.aliases = aliases, .fold = fold_field<part>, .date_use = DateUse::Extracts, .date_part = part.view()});
}

template <IntervalUnit unit>
constexpr Function interval_of(std::string_view name, List<Signature> signatures = takes<as_bigint>) {
  const Fold fold = [](List<Value> arguments, Type /*result*/) { return fold_units(arguments[0], size_of(unit)); };
  return scalar(name, signatures, any_interval, {.fold = fold});
}

constexpr Function by_binder{.binder = Function::Binder::Special};
constexpr Function making(Fold fold = nullptr) { return {.fails = Fails::ForSomeValues, .fold = fold}; }

constexpr auto timestamp_or_interval = either<takes<timestamp>, takes<interval>>;
constexpr auto unit_and_ends =
    either<takes<constant_text, timestamp, timestamp>, takes<constant_text, time_of_day, time_of_day>>;

constexpr auto date_rows = std::to_array<Function>({
    scalar("EXTRACT", takes<constant_text, temporal>, extracted,
           {.fold = fold_extract, .takes_bare_unit = true, .date_use = DateUse::Extracts}),
    // With a literal part, it is bound as EXTRACT. With another, it fails for the parts that have fractions.
    scalar("DATE_PART", takes<text, temporal>, TypeId::BigInt,
           {.binder = Function::Binder::Special, .fails = Fails::ForSomeValues}),
    scalar("DATE_TRUNC", takes<constant_text, timestamp>, by_period<TypeId::Timestamp>,
           {.fold = fold_date_trunc, .date_use = DateUse::Truncates}),
    // The unit is not known when planning, so no rule may take this for a truncation.
    scalar("DATE_TRUNC", takes<text, timestamp>, TypeId::Timestamp, making(fold_date_trunc)),
    date_field<"MILLENNIUM">(timestamp_or_interval),
    date_field<"CENTURY">(timestamp_or_interval),
    date_field<"DECADE">(timestamp_or_interval),
    date_field<"YEAR">(timestamp_or_interval),
    date_field<"ISOYEAR">(takes<timestamp>),
    date_field<"QUARTER">(timestamp_or_interval),
    date_field<"MONTH">(timestamp_or_interval),
    date_field<"WEEK">(takes<timestamp>, "WEEKOFYEAR"),
    date_field<"YEARWEEK">(takes<timestamp>),
    date_field<"DAY">(timestamp_or_interval, "DAYOFMONTH"),
    date_field<"DAYOFYEAR">(takes<timestamp>),
    date_field<"DOW">(takes<timestamp>, {}, "DAYOFWEEK"),
    date_field<"ISODOW">(takes<timestamp>),
    date_field<"HOUR">(takes<temporal>),
    date_field<"MINUTE">(takes<temporal>),
    date_field<"SECOND">(takes<temporal>),
    date_field<"MILLISECOND">(takes<temporal>),
    date_field<"MICROSECOND">(takes<temporal>),
    scalar("DAYNAME", takes<timestamp>, TypeId::Varchar),
    scalar("MONTHNAME", takes<timestamp>, TypeId::Varchar),
    scalar("EPOCH", takes<temporal>, TypeId::Double,
           {.fold = fold_field<"EPOCH">, .reads_instant = true, .date_use = DateUse::Extracts, .date_part = "EPOCH"}),
    scalar("EPOCH_MS", takes<temporal>, TypeId::BigInt, {.fold = fold_epoch_millis, .reads_instant = true}),
    scalar("EPOCH_US", takes<temporal>, TypeId::BigInt, {.reads_instant = true}),

    scalar("DATE", takes<any>, TypeId::Date, by_binder),
    scalar("MAKE_DATE", either<takes<as_bigint, as_bigint, as_bigint>, takes<as_integer>>, TypeId::Date,
           making(fold_make_date)),
    scalar("MAKE_TIME", takes<as_bigint, as_bigint, as_double>, TypeId::Time, making()),
    scalar("MAKE_TIMESTAMP",
           either<takes<as_bigint, as_bigint, as_bigint, as_bigint, as_bigint, as_double>, takes<as_bigint>>,
           TypeId::Timestamp, making(fold_make_timestamp)),
    scalar("MAKE_TIMESTAMP_MS", takes<as_bigint>, TypeId::Timestamp,
           {.aliases = "EPOCH_MS", .fails = Fails::ForSomeValues, .fold = fold_from_epoch_millis}),
    scalar("LAST_DAY", takes<timestamp>, TypeId::Date, {.fold = fold_last_day}),
    // The third argument is an origin, or an offset from the usual one.
    scalar("TIME_BUCKET", either<takes<interval, timestamp, optional<timestamp>>, takes<interval, timestamp, interval>>,
           bucket_start, {.fails = Fails::ForSomeValues, .reads_instant = true}),

    scalar("DATE_ADD", either<takes<temporal, interval>, takes<date, integer>>, as_first, by_binder),
    // DATE_DIFF counts the boundaries between its ends, and DATE_SUB the whole units.
    scalar("DATE_DIFF", unit_and_ends, by_period<TypeId::BigInt>, {.fold = fold_date_diff}),
    scalar("DATE_SUB", unit_and_ends, by_period<TypeId::BigInt>),
    scalar("AGE", takes<timestamp, optional<timestamp>>, any_interval, by_binder),
    interval_of<IntervalUnit::Year>("TO_YEARS"),
    interval_of<IntervalUnit::Month>("TO_MONTHS"),
    interval_of<IntervalUnit::Week>("TO_WEEKS"),
    interval_of<IntervalUnit::Day>("TO_DAYS"),
    interval_of<IntervalUnit::Hour>("TO_HOURS"),
    interval_of<IntervalUnit::Minute>("TO_MINUTES"),
    interval_of<IntervalUnit::Second>("TO_SECONDS", takes<as_double>),
    interval_of<IntervalUnit::Millisecond>("TO_MILLISECONDS", takes<as_double>),
    interval_of<IntervalUnit::Microsecond>("TO_MICROSECONDS"),

    scalar("STRFTIME", either<takes<timestamp, constant_text>, takes<constant_text, timestamp>>,
           by_format<TypeId::Varchar>, {.fold = fold_strftime}),
    scalar("STRPTIME", takes<text, constant_text>, by_format<TypeId::Timestamp>, making(fold_strptime)),
    scalar("TRY_STRPTIME", takes<text, constant_text>, by_format<TypeId::Timestamp>,
           {.nulls = Nulls::PropagateOrProduce, .fold = fold_strptime}),
    scalar("TO_CHAR", takes<timestamp, constant_text>, TypeId::Varchar, by_binder),
    scalar("TO_DATE", takes<text, constant_text>, TypeId::Date, by_binder),
});

}  // namespace

List<Function> date_functions() { return date_rows; }

}  // namespace tufa::core::builtins
