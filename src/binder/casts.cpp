#include "binder/bind.h"
#include "binder/conversion.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

constexpr int microsecond_digits = 6;

// Whether a time or a timestamp has nothing beyond the digits of a second that `subject` points to.
int64_t probe_is_rounded(List<Value> values, Type /*type*/, const void* subject) {
  return values[0].exact % power_of_ten(microsecond_digits - *static_cast<const int*>(subject)) == 0 ? 1 : 0;
}

// To the nearest second or millisecond, and from halfway away from 1970, as in DuckDB.
const Expr* rounded_timestamp(const Expr* moment, int digits, Query& query) {
  const auto constant = [&](const Value& value) {
    return make_leaf(Op::Literal, natural_type(value), query.literals.constant(value));
  };
  const auto half = static_cast<int64_t>(power_of_ten(microsecond_digits - digits) / 2);
  const auto later_by = [&](int64_t micros) {
    return make_expr(Op::Add, TypeId::Timestamp, {moment, constant(Value::of_interval({0, 0, micros}))});
  };
  const Expr* is_early = make_test(Op::Less, {moment, constant(Value::of(Value::Kind::Timestamp, 0))});
  const Expr* moved = make_expr(Op::Case, TypeId::Timestamp, {is_early, later_by(half - 1), later_by(half)});
  const Expr* unit = constant(Value::of_text(digits == 0 ? "second" : "millisecond"));
  return make_expr(Op::Call, TypeId::Timestamp, keep({unit, moved}), &builtin("DATE_TRUNC"));
}

}  // namespace

const Expr* bind_cast(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  const Expr* value = bind_expr(*syntax.args[0], block);
  const Type type = resolve_type(*syntax.type, query);
  const Expr* cast = explicit_cast(value, type, query, syntax.span);
  const bool has_seconds = type.innermost().is(TypeId::Timestamp) || type.innermost().is(TypeId::Time);
  if (!has_seconds || syntax.type->sizes.empty()) return cast;

  // Types do not say how many digits a second has, so the rounding that TIMESTAMP(0) asks for is spelled out.
  const double written = query.literals.pin(syntax.type->sizes[0], "the size of a type").to_double();
  if (written >= microsecond_digits || cast->op == Op::Null || value->type.is(TypeId::Date)) return cast;
  const int* digits = make<int>(static_cast<int>(written));
  if (cast->op == Op::Literal &&
      query.literals.observe(probe_is_rounded, {&cast->id, 1}, "whether it needs rounding", {}, digits) != 0)
    return cast;
  if (!type.is(TypeId::Timestamp) || (*digits != 0 && *digits != 3)) {
    refuse(syntax.span, format("a CAST to {}({})", upper(syntax.type->words), *digits),
           "a TIMESTAMP can be rounded to 0 or 3 digits");
  }
  return rounded_timestamp(block.evaluated_once(cast), *digits, query);
}

}  // namespace tufa::core
