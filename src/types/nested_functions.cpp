#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

constexpr auto nested_rows = std::to_array<Function>({
    scalar("CARDINALITY", takes<any_array>, TypeId::BigInt, {.aliases = "ARRAY_LENGTH"}),
    scalar("ARRAY_CONTAINS", takes<array_of<t>, t>, TypeId::Boolean,
           {.aliases = "LIST_CONTAINS", .fold = fold_array_contains}),
});

}  // namespace

List<Function> nested_functions() { return nested_rows; }

}  // namespace tufa::core::builtins
