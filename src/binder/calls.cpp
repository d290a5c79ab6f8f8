#include <algorithm>

#include "binder/bind.h"
#include "binder/branches.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "binder/time_zones.h"
#include "types/registry.h"
#include "types/signature.h"

namespace tufa::core {
namespace {

template <int whole>
int64_t probe_in_range(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].to_double() >= 0 && values[0].to_double() <= whole ? 1 : 0;
}

void check_rank(const Expr& literal, bool is_percent, const Function& function, Span span, Query& query) {
  if (query.literals.observe(is_percent ? probe_in_range<100> : probe_in_range<1>, {&literal.id, 1},
                             "whether it is in range") != 0)
    return;
  fail(Code::BadCall, span,
       format("{} takes a {}", function.name, is_percent ? "percentile from 0 to 100" : "fraction from 0 to 1"));
}

[[noreturn]] void fail_no_signature(List<const Function*> candidates, Exprs args, Span span) {
  std::vector<std::string> signatures;
  for (const Function* function : candidates) {
    for (std::string& signature : describe_signatures(*function)) signatures.push_back(std::move(signature));
  }
  fail(Code::BadCall, span,
       format("{} does not take ({})", candidates[0]->name,
              excerpt(join(args, ", ", [](const Expr* arg) { return to_string(arg->type); }))),
       format("expected {}", join(signatures, " or ")));
}

// Beside a string an enum is text, as it is in a comparison. Only PostgreSQL takes the string for a label.
Exprs with_enums_as_text(Exprs args, const SignatureMatch& match, Span span, Query& query) {
  bool meets_string = false;
  for (size_t i = 0; i < args.size(); ++i)
    meets_string |= is_string_literal(*args[i]) && match.arguments[i].type.is(TypeId::Enum);
  if (!meets_string || query.options.dialect == InputDialect::Postgres) return args;
  return map_list(args, [&](const Expr* arg) {
    if (!arg->type.element().is(TypeId::Enum)) return arg;
    const Type text = TypeId::Varchar;
    return coerce(arg, arg->type.is_array() ? text.array() : text, query, span);
  });
}

// PERCENTILETDIGEST95MV(x) is PERCENTILETDIGESTMV(x, 95).
List<const Function*> find_by_suffix(std::string_view name, Exprs& suffix, Query& query) {
  const size_t begin = std::min(name.find_first_of("0123456789"), name.size());
  const size_t end = std::min(name.find_first_not_of("0123456789", begin), name.size());
  const std::optional<int64_t> percentile = parse_integer(name.substr(begin, end - begin));
  const std::string ending = upper(name.substr(end));
  if (!percentile || (!ending.empty() && ending != "MV" && ending != "_MV")) return {};
  suffix = keep({query.integer(*percentile)});
  const auto takes_percentile = [](const Function* function) { return function->takes_percent(); };
  return filter_list(find_functions(format("{}{}", name.substr(0, begin), ending)), takes_percentile);
}

// The forms with words between their arguments, brought to the order of the plain ones.
void reorder_arguments(const ast::Call& call, Vec<const Expr*>& args, List<const Function*>& candidates, Query& query) {
  if (call.name.name.is("TRIM")) {
    if (call.has_from && args.size() == 2) std::swap(args[0], args[1]);
    if (call.trim_side.name.is("LEADING")) candidates = find_functions("LTRIM");
    if (call.trim_side.name.is("TRAILING")) candidates = find_functions("RTRIM");
  } else if (call.has_for && !call.has_from && args.size() == 2) {
    args.push_back(std::exchange(args[1], query.integer(1, TypeId::Integer)));
  }
}

const Expr* bind_scalar(const ast::Expr& syntax, List<const Function*> candidates, Block& block) {
  check_plain(syntax);
  switch (candidates[0]->binder) {
    case Function::Binder::Special: return bind_special_call(syntax, candidates, block);
    case Function::Binder::Nested: return bind_nested_call(syntax, candidates, block);
    case Function::Binder::Conversion: return bind_conversion_call(syntax, *candidates[0], block);
    case Function::Binder::BySignature: break;
  }
  static const Function& null_if = builtin("NULLIF");
  if (candidates[0] == &null_if && syntax.args.size() == 2) return bind_null_if(syntax, null_if, block);
  Vec<const Expr*> args;
  for (const ast::Expr* arg : syntax.args) {
    if (args.empty() && candidates[0]->takes_bare_unit && arg->kind == ast::Expr::Kind::Name && arg->path.size() == 1) {
      args.push_back(block.query.text(keep(lower(arg->path[0].name.text))));
    } else {
      args.push_back(bind_expr(*arg, block));
    }
  }
  reorder_arguments(*syntax.call, args, candidates, block.query);
  // No signature can say what a map's key must be.
  if (args.size() == 2 && args[0]->type.is(TypeId::Map) && candidates[0] == &builtin("CONTAINS"))
    return bind_map_lookup({builtin("MAP_CONTAINS"), args.list(), syntax.span, block.query});
  return make_call(candidates, args.list(), syntax.span, block.query);
}

// These are operators that look like functions. Null for any other name.
const Expr* bind_operator_call(const ast::Expr& syntax, Block& block) {
  const Name& name = syntax.call->name.name;
  if (!name.is("COALESCE") && !name.is("IFNULL") && !name.is("NVL") && !name.is("ROW")) return nullptr;
  check_plain(syntax);
  if (name.is("ROW")) return make_row(bind_all(syntax.args, block).list(), syntax.span);
  Branches branches(block);
  Vec<const Expr*> args;
  for (const ast::Expr* arg : syntax.args) {
    args.push_back(branches.unless_taken([&] { return bind_expr(*arg, block); }));
    if (args.size() < syntax.args.size()) branches.take_where_not_null(args.back());
  }
  if (args.empty()) fail(Code::BadCall, syntax.span, "COALESCE does not take ()", "expected COALESCE(T, ...)");
  const Type type = unify(args, "the arguments of COALESCE", block.query, syntax.span);
  return make_expr(Op::Coalesce, type, args.list());
}

// A function's schema says nothing, since a catalog has one list of them. But t.lower() is no such call.
void check_schema(const ast::Call& call, const Block& block) {
  if (call.schema.empty() || call.schema.back().name.is("pg_catalog") || is_default_schema(call.schema.back().name))
    return;
  const List<const Function*> found = block.query.catalog->functions_named(call.name.name.text);
  if (!found.empty() && found[0]->declaration != nullptr) return;
  fail(Code::UnknownFunction, call.schema[0].span.through(call.name.span),
       format("unknown function {}.{}", excerpt(call.schema.back().name.text), excerpt(call.name.name.text)),
       "built-in functions are in pg_catalog and the default schema. Write f(x), not x.f()");
}

}  // namespace

Vec<Argument> arguments_of(Exprs args) {
  Vec<Argument> arguments;
  for (const Expr* arg : args) arguments.push_back({arg->type, arg->op == Op::Literal, arg->op == Op::Parameter});
  return arguments;
}

void check_plain(const ast::Expr& syntax, std::string_view what_it_is) {
  const ast::Call& call = *syntax.call;
  const std::string_view extra = call.over != nullptr     ? "OVER"
                                 : call.distinct          ? "DISTINCT"
                                 : call.filter != nullptr ? "FILTER"
                                 : !call.order.empty()    ? "ORDER BY"
                                 : call.ignore_nulls      ? "IGNORE NULLS"
                                 : call.approximate       ? "APPROXIMATE"
                                                          : "";
  if (extra.empty()) return;
  fail(Code::BadCall, syntax.span,
       format("{} is {}, so it takes no {}", upper(call.name.name.text), what_it_is, extra));
}

ResolvedCall resolve_call(List<const Function*> candidates, Exprs args, Span span, Query& query) {
  const Vec<Argument> arguments = arguments_of(args);
  for (const Function* function : candidates) {
    const std::optional<SignatureMatch> match = match_signature(*function, arguments.list());
    if (!match) continue;
    if (match->t.is(TypeId::Enum) && function->kind == Function::Kind::Scalar) {
      const Exprs texts = with_enums_as_text(args, *match, span, query);
      if (!unchanged(args, texts)) return resolve_call(candidates, texts, span, query);
    }
    Vec<const Expr*> converted;
    Vec<Type> types;
    Vec<const Value*> constants;
    for (size_t i = 0; i < args.size(); ++i) {
      const auto [type, rule] = match->arguments[i];
      if (rule == LiteralRule::Percent || rule == LiteralRule::Fraction)
        check_rank(*args[i], rule == LiteralRule::Percent, *function, span, query);
      converted.push_back(coerce(args[i], type, query, span));
      types.push_back(type);
      constants.push_back(
          rule == LiteralRule::Constant
              ? make<Value>(query.literals.pin(args[i]->id, "its value, which the function needs when planning"))
              : nullptr);
    }
    const CallArguments call{types.list(), constants.list(), span};
    return {function, converted.list(), result_type(*function, *match, call), call};
  }
  // JSON, a UUID or an enum is text to a function that takes nothing closer.
  const Exprs as_text = map_list(args, [&](const Expr* arg) {
    return arg->type.is_text_like() ? coerce(arg, TypeId::Varchar, query, span) : arg;
  });
  if (unchanged(args, as_text)) fail_no_signature(candidates, args, span);
  return resolve_call(candidates, as_text, span, query);
}

const Expr* make_call(List<const Function*> candidates, Exprs args, Span span, Query& query) {
  // An engine would print an instant in the zone of its session.
  if (candidates[0]->prints_arguments) {
    args = map_list(args, [&](const Expr* arg) {
      return arg->type.contains(is_instant) ? coerce(arg, TypeId::Varchar, query, span) : arg;
    });
  }
  if (std::ranges::any_of(args, [](const Expr* arg) { return is_instant(arg->type); })) {
    const Vec<Argument> arguments = arguments_of(args);
    const auto takes_them = [&](const Function* function) {
      return match_signature(*function, arguments.list()).has_value();
    };
    if (const Expr* call =
            std::ranges::any_of(candidates, takes_them) ? nullptr : call_with_instants(candidates, args, span, query))
      return call;
  }
  const ResolvedCall call = resolve_call(candidates, args, span, query);
  return make_expr(Op::Call, with_collation_of(call.args, call.type, span), call.args, call.function);
}

const Expr* bind_call(const ast::Expr& syntax, Block& block) {
  if (syntax.call->is_operator) return bind_symbol(syntax, block);
  check_schema(*syntax.call, block);
  const ast::Identifier& name = syntax.call->name;
  List<const Function*> candidates =
      syntax.call->is_built_in ? find_functions(name.name.text) : block.query.catalog->functions_named(name.name.text);
  Exprs suffix;
  if (candidates.empty()) {
    if (const Expr* result = bind_operator_call(syntax, block)) return result;
    if (name.name.is("UNNEST")) return bind_select_unnest(syntax, block);
    candidates = find_by_suffix(name.name.text, suffix, block.query);
    if (candidates.empty()) fail_unknown_function(name);
  }
  if (const Declaration* own = candidates[0]->declaration; own != nullptr && own->overloads_built_in) {
    if (candidates[0]->kind == Function::Kind::Scalar) return bind_overloaded_call(syntax, candidates, block);
    candidates = concat(find_functions(name.name.text), candidates);
  }
  const Function& function = *candidates[0];
  if (function.kind == Function::Kind::Scalar) return bind_scalar(syntax, candidates, block);
  if (function.is_grouping) return bind_grouping_call(syntax, block);
  if (const Expr* average =
          block.query.options.divides_decimals_exactly ? bind_decimal_average(syntax, function, block) : nullptr)
    return average;
  if (syntax.call->over != nullptr) return bind_window_call(syntax, candidates, suffix, block);
  if (function.kind == Function::Kind::Window)
    fail(Code::BadCall, syntax.span, format("{} needs an OVER clause", function.name));
  return bind_aggregate(syntax, candidates, suffix, block);
}

}  // namespace tufa::core
