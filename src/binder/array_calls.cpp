#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

// Whether the constant argument at `position` says `second` and not `first`. Nothing where it is left out.
std::optional<bool> says_second(const CallArguments& call, size_t position, std::string_view first,
                                std::string_view second) {
  if (position >= call.constants.size()) return std::nullopt;
  const std::string word = upper(call.text(position));
  if (word != first && word != second) {
    fail(Code::BadCall, call.span,
         format("ARRAY_SORT takes '{}' or '{}', not '{}'", first, second, excerpt(call.text(position))));
  }
  return word == second;
}

}  // namespace

const Expr* make_array(Exprs items, Span span, Query& query) {
  Vec<const Expr*> converted(items);
  const Type element = unify(converted, "the items of this array", query, span);
  return make_expr(Op::Array, element.array(), converted.list());
}

const Expr* concatenate_arrays(Exprs arrays, Span span, Query& query) {
  Vec<const Expr*> converted(arrays);
  const Type type = unify(converted, "the operands of ||", query, span);
  // The operator is associative, and a balanced tree keeps a long chain off the stack.
  const auto joined = [&](const auto& self, Exprs parts) -> const Expr* {
    if (parts.size() == 1) return parts[0];
    const size_t half = parts.size() / 2;
    return make_expr(Op::Call, type, keep({self(self, parts.first(half)), self(self, parts.subspan(half))}),
                     &builtin("ARRAY_CONCAT_STRICT"));
  };
  return joined(joined, converted.list());
}

const Expr* bind_list_value(const NestedCall& call) { return make_array(call.args, call.span, call.query); }

const Expr* bind_array_series(const NestedCall& call) {
  const auto has = [&](TypeId type) {
    return std::ranges::any_of(call.args, [&](const Expr* arg) { return arg->type.is(type); });
  };
  if (has(TypeId::TimestampTz)) {
    refuse(call.span, format("{} of TIMESTAMP WITH TIME ZONE", call.function.name), "CAST its bounds to TIMESTAMP");
  }
  Vec<const Expr*> args(call.args);
  if (args.size() == 3 && (has(TypeId::Date) || has(TypeId::Timestamp) || has(TypeId::Interval))) {
    const Type step = args[2]->type;
    if (!step.is(TypeId::Interval) && !step.is(TypeId::Null) && !is_string_literal(*args[2]))
      fail(Code::BadCall, call.span,
           format("the step between timestamps must be an INTERVAL, not {}", to_string(step)));
    if (!step.is(TypeId::Interval)) args[2] = coerce(args[2], Type::interval(true), call.query, call.span);
  }
  return call.with(args.list());
}

const Expr* bind_array_concat(const NestedCall& call) {
  const auto is_bare_null = [](const Expr* arg) { return arg->op == Op::Null && arg->type.is(TypeId::Null); };
  return !call.args.empty() && std::ranges::all_of(call.args, is_bare_null) ? call.args[0] : call.with(call.args);
}

const Expr* bind_flatten(const NestedCall& call) {
  if (call.args.size() != 1) return call.with(call.args);
  const Expr* arrays = call.args[0];
  if (arrays->type.element().is(TypeId::Null)) arrays = coerce(arrays, Type().array().array(), call.query, call.span);
  if (arrays->type.dimensions() < 2) call.fail_argument("an array of arrays", *arrays);
  return call.with(keep({arrays}));
}

const Expr* bind_cardinality(const NestedCall& call) {
  if (call.args.size() != 1 || !call.args[0]->type.is(TypeId::Map)) return call.with(call.args);
  return call.with(keep({make_call(find_functions("MAP_KEYS"), call.args, call.span, call.query)}));
}

const Expr* bind_array_length(const NestedCall& call) {
  const ResolvedCall resolved = resolve_call(keep({&call.function}), call.args, call.span, call.query);
  if (call.args.size() == 2 && resolved.arguments.constants[1]->exact != 1)
    refuse(call.span, "ARRAY_LENGTH of a dimension other than 1");
  return make_expr(Op::Call, resolved.type, resolved.args.first(1), &builtin("CARDINALITY"));
}

const Expr* bind_array_to_string(const NestedCall& call) {
  const Expr* joined = call.with(call.args);
  if (joined->arg(1).reads_data() || joined->arg(1).is_volatile)
    refuse(call.span, "ARRAY_TO_STRING with a separator that is not a constant");
  const Expr* texts = joined->args[0];
  if (!texts->type.element().is(TypeId::Varchar))
    texts = explicit_cast(texts, Type(TypeId::Varchar).array(), call.query, call.span);
  return with_args(*joined, keep({texts, joined->args[1]}));
}

// The plan states both the direction and the place of NULL, since engines have other defaults.
const Expr* bind_array_sort(const NestedCall& call) {
  const ResolvedCall resolved = resolve_call(keep({&call.function}), call.args, call.span, call.query);
  const bool descending = says_second(resolved.arguments, 1, "ASC", "DESC").value_or(false);
  const bool nulls_first = says_second(resolved.arguments, 2, "NULLS LAST", "NULLS FIRST").value_or(descending);
  const Exprs args = keep({resolved.args[0], call.query.text(descending ? "DESC" : "ASC"),
                           call.query.text(nulls_first ? "NULLS FIRST" : "NULLS LAST")});
  return make_expr(Op::Call, resolved.type, args, &call.function);
}

}  // namespace tufa::core
