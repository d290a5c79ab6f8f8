#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/built.h"
#include "binder/conversion.h"
#include "binder/dialect.h"

// Pinot's aggregates that standard ones compute. They then split, and are read from cubes, as those are.
namespace tufa::core {
namespace {

// A standard aggregate, of the argument or of a function of it.
struct AggregatePart {
  std::string_view aggregate = {};
  std::string_view function = {};
  bool is_distinct = false;
};

struct DerivedAggregate {
  std::string_view name;
  AggregatePart a;
  AggregatePart b = {};
  std::string_view formula = "a";
};

constexpr std::string_view range_formula = "CAST(a AS DOUBLE) - CAST(b AS DOUBLE)";

constexpr auto derived_aggregates = std::to_array<DerivedAggregate>({
    {"SUMMV", {"SUM", "ARRAYSUM"}},
    {"MINMV", {"MIN", "ARRAYMIN"}, {}, "CAST(a AS DOUBLE)"},
    {"MAXMV", {"MAX", "ARRAYMAX"}, {}, "CAST(a AS DOUBLE)"},
    {"AVGMV", {"SUM", "ARRAYSUM"}, {"SUM", "CARDINALITY"}, "a / NULLIF(b, 0)"},
    {"MINMAXRANGE", {"MAX"}, {"MIN"}, range_formula},
    {"MINMAXRANGEMV", {"MAX", "ARRAYMAX"}, {"MIN", "ARRAYMIN"}, range_formula},
    {"DISTINCTSUM", {"SUM", {}, true}, {}, "CAST(a AS DOUBLE)"},
    {"DISTINCTAVG", {"AVG", {}, true}},
    {"DISTINCTCOUNTOFFHEAP", {"DISTINCTCOUNT"}},
    {"SUMINT", {"SUM"}},
    {"SUMLONG", {"SUM"}},
    {"SUMPRECISION", {"SUM"}},
    {"MINLONG", {"MIN"}},
    {"MAXLONG", {"MAX"}},
    {"MINSTRING", {"MIN"}},
    {"MAXSTRING", {"MAX"}},
});

const Expr* bind_aggregate_part(const AggregatePart& part, const ast::Expr& syntax, Block& block) {
  const ast::Expr* argument = syntax.args[0];
  if (!part.function.empty()) argument = call_syntax(part.function, {argument}, argument->span);
  ast::Expr call = *renamed_call(syntax, part.aggregate, keep({argument}));
  auto* modifiers = make<ast::Call>(*call.call);
  modifiers->distinct |= part.is_distinct;
  call.call = modifiers;
  return bind_as_standard(*make<ast::Expr>(call), block);
}

const Expr* bind_derived_aggregate(const DerivedAggregate& derived, const ast::Expr& syntax, Block& block) {
  if (syntax.args.size() != 1 || syntax.call->distinct)
    fail(Code::BadCall, syntax.span, format("{} takes one argument, and no DISTINCT", derived.name));
  Vec<LambdaVariable> parts;
  parts.push_back({Name("a"), bind_aggregate_part(derived.a, syntax, block)});
  if (!derived.b.aggregate.empty()) parts.push_back({Name("b"), bind_aggregate_part(derived.b, syntax, block)});
  return bind_formula(derived.formula, parts.list(), syntax.span, block);
}

// The last argument of FIRSTWITHTIME, LASTWITHTIME and ARRAYAGG names the type that the values are read as.
const ast::Expr* read_as_named_type(const ast::Expr* value, const ast::Expr& name, Block& block) {
  if (name.kind != ast::Expr::Kind::Literal || !block.query.literals.is_text(name.slot))
    fail(Code::BadCall, name.span, "expected the name of a type, such as 'LONG'");
  const auto* type = make<ast::TypeName>(
      ast::TypeName{.words = block.query.literals.pin(name.slot, "the name of a type").text, .span = name.span});
  return make<ast::Expr>(ast::Expr{
      .kind = ast::Expr::Kind::Cast, .op = Op::Cast, .span = value->span, .args = keep({value}), .type = type});
}

// ARRAYAGG(value, 'type' [, is_distinct]).
const Expr* bind_pinot_array_agg(const ast::Expr& syntax, Block& block) {
  const ast::Exprs args = syntax.args;
  ast::Expr call = *renamed_call(syntax, "ARRAY_AGG", keep({read_as_named_type(args[0], *args[1], block)}));
  if (args.size() == 3) {
    if (args[2]->kind != ast::Expr::Kind::Operator || (args[2]->op != Op::True && args[2]->op != Op::False))
      fail(Code::BadCall, args[2]->span, "expected TRUE or FALSE, for whether the values are distinct");
    auto* modifiers = make<ast::Call>(*call.call);
    modifiers->distinct |= args[2]->op == Op::True;
    call.call = modifiers;
  }
  return bind_as_standard(*make<ast::Expr>(call), block);
}

// Of the values that are most frequent, it is the least.
const Expr* bind_pinot_mode(const ast::Expr& syntax, Block& block) {
  auto* modifiers = make<ast::Call>(*syntax.call);
  modifiers->order = keep({ast::SortItem{.value = syntax.args[0]}});
  // The order that the text gives is ignored, but it names columns.
  if (block.scope.binding.keeps_references()) modifiers->order = concat(modifiers->order, syntax.call->order);
  auto* ordered = make<ast::Expr>(syntax);
  ordered->call = modifiers;
  return bind_as_standard(*ordered, block);
}

// DISTINCTCOUNTTHETASKETCH(value, 'parameters', 'condition', ..., 'sets'), where $1 is the set under the first
// condition. A union of such sets is the one under an OR.
const Expr* bind_filtered_theta(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  const auto text_of = [&](const ast::Expr& arg) {
    if (arg.kind != ast::Expr::Kind::Literal || !query.literals.is_text(arg.slot))
      fail(Code::BadCall, arg.span, "expected a string with a condition, or with the sets to count");
    return query.literals.pin(arg.slot, "its text, which is SQL").text;
  };
  const ast::Exprs conditions = syntax.args.subspan(2, syntax.args.size() - 3);
  std::string sets = upper(text_of(*syntax.args.back()));
  std::erase_if(sets, [](char c) { return c == ' ' || c == ')'; });
  std::vector<std::string> chosen;
  for (std::string_view set : split(sets, ',')) {
    while (set.starts_with("SET_UNION(")) set.remove_prefix(set.find('(') + 1);
    const int64_t number = set.starts_with('$') ? parse_integer(set.substr(1)).value_or(0) : 0;
    if (number < 1 || number > std::ssize(conditions))
      refuse(syntax.args.back()->span, "this set of a theta sketch", "write $1, $2 and so on, or their SET_UNION");
    chosen.push_back(format("({}\n)", text_of(*conditions[number - 1])));
  }
  if (syntax.call->filter != nullptr) refuse(syntax.span, "FILTER beside the conditions of a theta sketch");
  ast::Expr call = *renamed_call(syntax, "DISTINCTCOUNTTHETASKETCH", syntax.args.first(2));
  auto* modifiers = make<ast::Call>(*call.call);
  call.call = modifiers;
  try {
    const ParsedExpr condition = parse_fixed_expr(keep(join(chosen, " OR ")), query);
    if (condition.whole.parameters > 0) fail(Code::InvalidQuery, {}, "a condition in a string cannot have parameters");
    modifiers->filter = condition.syntax;
    return bind_as_standard(*make<ast::Expr>(call), block);
  } catch (Failure& failure) {
    // Its place may be within one of the strings.
    failure.span = syntax.span;
    throw;
  }
}

}  // namespace

const Expr* bind_pinot_aggregate(const ast::Expr& syntax, Block& block) {
  const ast::Exprs args = syntax.args;
  const auto is_called = [&](const DerivedAggregate& each) { return is_call_of(syntax, each.name); };
  if (const auto* derived = std::ranges::find_if(derived_aggregates, is_called); derived != derived_aggregates.end())
    return bind_derived_aggregate(*derived, syntax, block);
  const bool is_first = is_call_of(syntax, "FIRSTWITHTIME");
  if (is_first || is_call_of(syntax, "LASTWITHTIME")) {
    if (args.size() != 3) {
      fail(Code::BadCall, syntax.span,
           format("{} takes a value, a time and the name of a type", upper(syntax.call->name.name.text)));
    }
    const ast::Exprs operands = keep({read_as_named_type(args[0], *args[2], block), args[1]});
    return bind_as_standard(*renamed_call(syntax, is_first ? "ARG_MIN" : "ARG_MAX", operands), block);
  }
  if (is_call_of(syntax, "ARRAYAGG") && (args.size() == 2 || args.size() == 3))
    return bind_pinot_array_agg(syntax, block);
  if (is_call_of(syntax, "MODE") && args.size() == 1 && syntax.call->order.empty())
    return bind_pinot_mode(syntax, block);
  if (is_call_of(syntax, "DISTINCTCOUNTTHETASKETCH") && args.size() > 3) return bind_filtered_theta(syntax, block);
  if (is_call_of(syntax, "SEGMENTPARTITIONEDDISTINCTCOUNT")) {
    refuse(syntax.span, "SEGMENTPARTITIONEDDISTINCTCOUNT",
           "its result depends on how the rows lie in segments. DISTINCTCOUNT gives the exact count");
  }
  return nullptr;
}

}  // namespace tufa::core
