#include <array>

#include "types/fold_functions.h"
#include "types/function_rows.h"
#include "types/registry.h"

// Functions that choose among values of any type.
namespace tufa::core::builtins {
namespace {

constexpr Function extreme(Fold fold) {
  return {.nulls = Nulls::Skip, .fold = fold, .length = TextLength::Longest, .compares_values = true};
}

constexpr auto scalar_rows = std::to_array<Function>({
    scalar("GREATEST", takes<repeated<t>>, t, extreme(fold_greatest)),
    scalar("LEAST", takes<repeated<t>>, t, extreme(fold_least)),
    scalar("NULLIF", takes<t, t>, t, {.nulls = Nulls::Any, .fold = fold_null_if, .length = TextLength::First}),
    scalar("IF", takes<boolean, t, t>, t,
           {.aliases = "IIF IFF", .nulls = Nulls::Any, .binder = Function::Binder::Special}),
});

}  // namespace

List<Function> scalar_functions() { return scalar_rows; }

}  // namespace tufa::core::builtins
