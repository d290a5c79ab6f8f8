#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

constexpr Function converting(Nulls nulls = Nulls::Propagate, Fails fails = Fails::Never) {
  return {.nulls = nulls, .binder = Function::Binder::Conversion, .fails = fails};
}

// binder/conversion_calls.cpp binds all but the last, and gives them their types.
constexpr auto conversion_rows = std::to_array<Function>({
    scalar("TRY_CAST", takes<any>, as_first, converting(Nulls::PropagateOrProduce)),
    scalar("COLLATE", takes<text, constant_text>, as_first, converting()),
    scalar("INTEGER_DIVIDE", takes<decimal, decimal>, as_first,
           converting(Nulls::PropagateOrProduce, Fails::ForSomeLaterArguments)),
    scalar("DECIMAL_DIVIDE", takes<decimal, decimal>, as_first,
           converting(Nulls::PropagateOrProduce, Fails::ForSomeLaterArguments)),
    scalar("STRUCT_PACK", takes<repeated<any>>, as_first, converting(Nulls::Never)),
    scalar("STRUCT_EXTRACT", takes<any, constant_text>, as_first, converting(Nulls::PropagateOrProduce)),
    scalar("TIMEZONE", takes<text, timestamp>, TypeId::TimestampTz, converting(Nulls::Propagate, Fails::ForSomeValues)),
    scalar("TO_TIMESTAMP", takes<as_double>, TypeId::TimestampTz, {.fails = Fails::ForSomeValues}),
});

}  // namespace

List<Function> conversion_functions() { return conversion_rows; }

}  // namespace tufa::core::builtins
