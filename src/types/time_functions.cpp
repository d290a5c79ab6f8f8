#include <array>

#include "types/function_rows.h"
#include "types/pinot_time.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

// `read` fails for constant arguments that are not valid.
template <auto read, TypeId result = TypeId::BigInt>
Type checked_by(const CallArguments& call) {
  read(call);
  return result;
}

Type shifted(const CallArguments& call) {
  pinot_time::read_calendar_unit(call);
  return call.types[2].has_date() ? TypeId::Timestamp : TypeId::BigInt;
}

Type converted_time(const CallArguments& call) {
  return pinot_time::read_date_time_convert(call).out.is_text ? TypeId::Varchar : TypeId::BigInt;
}

constexpr Function of_clock{.reads_clock = true};
// In a plan these are in UTC. binder/clock.cpp says what they are in a query.
constexpr Function of_zoned_clock{.binder = Function::Binder::Conversion, .reads_clock = true};
constexpr Function parsing{.fails = Fails::ForSomeValues};
constexpr Function dividing{.nulls = Nulls::PropagateOrProduce};
constexpr Parameter optional_text = optional<constant_text>;

constexpr auto time_rows = std::to_array<Function>({
    scalar("CURRENT_DATE", takes<>, TypeId::Date, of_zoned_clock),
    scalar("CURRENT_TIMESTAMP", takes<>, TypeId::Timestamp, of_zoned_clock),

    // Pinot's, which count units since 1970.
    scalar("DATETRUNC", takes<constant_text, as_bigint, optional_text, optional_text, optional_text>,
           checked_by<pinot_time::read_date_trunc>, {.date_use = DateUse::Truncates}),
    scalar("DATETIMECONVERT", takes<not_array, constant_text, constant_text, constant_text, optional_text>,
           converted_time, parsing),
    scalar("TIMECONVERT", takes<as_bigint, constant_text, constant_text>, checked_by<pinot_time::read_time_convert>),
    scalar("DATEBIN", takes<constant_text, timestamp, timestamp>,
           checked_by<pinot_time::read_bin_millis, TypeId::Timestamp>),
    scalar("TODATETIME", takes<as_bigint, constant_text, optional_text>,
           checked_by<pinot_time::read_text_format, TypeId::Varchar>),
    scalar("FROMDATETIME", takes<text, constant_text, optional_text, optional<constant_integer>>,
           checked_by<pinot_time::read_text_format>, parsing),
    scalar("TIMESTAMPADD",
           either<takes<constant_text, as_bigint, as_bigint>, takes<constant_text, as_bigint, timestamp>>, shifted,
           {.takes_bare_unit = true}),
    scalar("TIMESTAMPDIFF",
           either<takes<constant_text, as_bigint, as_bigint>, takes<constant_text, timestamp, timestamp>>,
           checked_by<pinot_time::read_calendar_unit>, {.takes_bare_unit = true}),
    scalar("NOW", takes<>, TypeId::BigInt, of_zoned_clock),
    scalar("AGO", takes<constant_text>, checked_by<pinot_time::read_period_millis>, of_clock),
    scalar("TOEPOCHSECONDS", takes<as_bigint>, TypeId::BigInt),
    scalar("TOEPOCHSECONDSROUNDED", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("TOEPOCHSECONDSBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("FROMEPOCHSECONDS", takes<as_bigint>, TypeId::BigInt),
    scalar("FROMEPOCHSECONDSBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt),
    scalar("TOEPOCHMINUTES", takes<as_bigint>, TypeId::BigInt),
    scalar("TOEPOCHMINUTESROUNDED", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("TOEPOCHMINUTESBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("FROMEPOCHMINUTES", takes<as_bigint>, TypeId::BigInt),
    scalar("FROMEPOCHMINUTESBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt),
    scalar("TOEPOCHHOURS", takes<as_bigint>, TypeId::BigInt),
    scalar("TOEPOCHHOURSROUNDED", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("TOEPOCHHOURSBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("FROMEPOCHHOURS", takes<as_bigint>, TypeId::BigInt),
    scalar("FROMEPOCHHOURSBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt),
    scalar("TOEPOCHDAYS", takes<as_bigint>, TypeId::BigInt),
    scalar("TOEPOCHDAYSROUNDED", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("TOEPOCHDAYSBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt, dividing),
    scalar("FROMEPOCHDAYS", takes<as_bigint>, TypeId::BigInt),
    scalar("FROMEPOCHDAYSBUCKET", takes<as_bigint, as_bigint>, TypeId::BigInt),
});

}  // namespace

List<Function> time_functions() { return time_rows; }

}  // namespace tufa::core::builtins
