#include "plan/operators.h"

#include <array>

namespace tufa::core {
namespace {

struct Row {
  std::string_view name;
  std::string_view symbol;
  Fold fold = nullptr;
};

// In the order of Op.
constexpr auto operator_rows = std::to_array<Row>({
    {"AND", "AND"},
    {"OR", "OR"},
    {"NOT", "NOT"},
    {"EQUALS", "="},
    {"NOT_EQUALS", "<>"},
    {"LESS_THAN", "<"},
    {"LESS_THAN_OR_EQUAL", "<="},
    {"GREATER_THAN", ">"},
    {"GREATER_THAN_OR_EQUAL", ">="},
    {"IS_NOT_DISTINCT_FROM", "IS NOT DISTINCT FROM"},
    {"IS_NULL", "IS NULL"},
    {"IS_NOT_NULL", "IS NOT NULL"},
    {"IS_TRUE", "IS TRUE"},
    {"IS_FALSE", "IS FALSE"},
    {"IN", "IN"},
    {"IN_SET", "IN"},
    {"LIKE", "LIKE"},
    {"ILIKE", "ILIKE"},
    {"PLUS", "+", fold_add},
    {"MINUS", "-", fold_subtract},
    {"TIMES", "*", fold_multiply},
    {"DIVIDE", "/", fold_divide},
    {"MODULO", "%", fold_modulo},
    {"CONCATENATE", "||", fold_concat},
    {"NEGATE", "-", fold_negate},
    {"CAST", "CAST", fold_cast},
    {"CASE", "CASE"},
    {"COALESCE", "COALESCE"},
    {"ARRAY", "ARRAY"},
    {"ROW", "ROW"},
    {"ITEM", "[]"},
    {"SINGLE_ROW", "SINGLE_ROW"},
});
static_assert(operator_rows.size() == static_cast<size_t>(Op::Call));

}  // namespace

std::string_view symbol_of(Op op) { return operator_rows[static_cast<size_t>(op)].symbol; }
std::string_view name_of(Op op) { return operator_rows[static_cast<size_t>(op)].name; }
Fold fold_of(Op op) { return operator_rows[static_cast<size_t>(op)].fold; }

}  // namespace tufa::core
