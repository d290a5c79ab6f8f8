#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

constexpr Function ranking(std::string_view name, ReturnType returns) {
  return {.name = name, .signature = "", .returns = returns, .nulls = Nulls::Never, .kind = Function::Kind::Window};
}

constexpr Function other_row(std::string_view name, std::string_view signature, bool reads_frame) {
  return {.name = name,
          .signature = signature,
          .returns = as_first,
          .nulls = Nulls::Any,
          .kind = Function::Kind::Window,
          .reads_frame = reads_frame,
          .can_ignore_nulls = true,
          .length = TextLength::Longest};
}

constexpr auto window_rows = std::to_array<Function>({
    ranking("ROW_NUMBER", always<TypeId::BigInt>),
    ranking("RANK", always<TypeId::BigInt>),
    ranking("DENSE_RANK", always<TypeId::BigInt>),
    ranking("PERCENT_RANK", always<TypeId::Double>),
    ranking("CUME_DIST", always<TypeId::Double>),
    {.name = "NTILE", .signature = "i", .returns = always<TypeId::BigInt>, .kind = Function::Kind::Window},
    other_row("LAG", "F?iF", false),
    other_row("LEAD", "F?iF", false),
    other_row("FIRST_VALUE", "a", true),
    other_row("LAST_VALUE", "a", true),
    other_row("NTH_VALUE", "ai", true),
});

}  // namespace

List<Function> window_functions() { return window_rows; }

}  // namespace tufa::core
