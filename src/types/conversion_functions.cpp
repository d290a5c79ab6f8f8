#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

constexpr auto conversion_rows = std::to_array<Function>({
    // binder/conversion_calls.cpp binds these, and gives them their types.
    scalar("TRY_CAST", takes<any>, as_first,
           {.nulls = Nulls::PropagateOrProduce, .binder = Function::Binder::Conversion}),
    scalar("STRUCT_EXTRACT", takes<any, constant_text>, as_first,
           {.nulls = Nulls::PropagateOrProduce, .binder = Function::Binder::Conversion}),
    scalar("TIMEZONE", takes<text, timestamp>, TypeId::TimestampTz,
           {.binder = Function::Binder::Conversion, .fails = Fails::ForSomeValues}),
});

}  // namespace

List<Function> conversion_functions() { return conversion_rows; }

}  // namespace tufa::core::builtins
