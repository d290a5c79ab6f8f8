#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

constexpr Function ranking{.nulls = Nulls::Never};
constexpr Function at_offset{.nulls = Nulls::Any, .length = TextLength::Longest, .can_ignore_nulls = true};
constexpr Function in_frame{
    .nulls = Nulls::Any, .length = TextLength::Longest, .reads_frame = true, .can_ignore_nulls = true};

// The default takes the type of the value.
constexpr Parameter first_t{.description = "T", .variable = TypeVariable::T, .unification = Unification::First};

constexpr auto window_rows = std::to_array<Function>({
    window("ROW_NUMBER", takes<>, TypeId::BigInt, ranking),
    window("RANK", takes<>, TypeId::BigInt, ranking),
    window("DENSE_RANK", takes<>, TypeId::BigInt, ranking),
    window("PERCENT_RANK", takes<>, TypeId::Double, ranking),
    window("CUME_DIST", takes<>, TypeId::Double, ranking),
    window("NTILE", takes<integer>, TypeId::BigInt),
    window("LAG", takes<first_t, optional<integer>, optional<first_t>>, t, at_offset),
    window("LEAD", takes<first_t, optional<integer>, optional<first_t>>, t, at_offset),
    window("FIRST_VALUE", takes<any>, as_first, in_frame),
    window("LAST_VALUE", takes<any>, as_first, in_frame),
    window("NTH_VALUE", takes<any, integer>, as_first, in_frame),
});

}  // namespace

List<Function> window_functions() { return window_rows; }

}  // namespace tufa::core::builtins
