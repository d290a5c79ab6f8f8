#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/time_zones.h"
#include "plan/guards.h"
#include "types/registry.h"
#include "types/type_names.h"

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

// `conversion` of `operand`, with NULL in place of each error of its casts.
const Expr* without_errors(const Expr* conversion, const Expr* operand) {
  if (conversion == operand) return conversion;
  const Expr* inner =
      with_args(*conversion, map_list(conversion->args, [&](const Expr* arg) { return without_errors(arg, operand); }));
  return inner->op == Op::Cast && fails_for_some_values(*inner)
             ? make_expr(Op::Call, inner->type, inner->args, &builtin("TRY_CAST"))
             : inner;
}

}  // namespace

const Expr* bind_collate(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  const Expr* value = bind_expr(*syntax.args[0], block);
  if (value->type.is(TypeId::Null) || value->type.is_text_like())
    value = coerce(value, TypeId::Varchar, query, syntax.span);
  if (!value->type.is(TypeId::Varchar))
    fail(Code::TypeMismatch, syntax.span, format("COLLATE takes text, not {}", excerpt(to_string(value->type))));
  const List<ast::Identifier> path =
      syntax.path[0].name.is("pg_catalog") && syntax.path.size() > 1 ? syntax.path.subspan(1) : syntax.path;
  const std::string_view name = keep(join(path, ".", [](const ast::Identifier& part) { return part.name.text; }));
  const Type type = with_collation(value->type, name);
  if (same_representation(type, value->type)) return value;
  if (type.is_collated() && !is_standard_collation(name))
    refuse(syntax.span, format("the collation {}", excerpt(name)),
           "expected NOCASE, NOACCENT, NFC, C or a language such as de");
  return make_expr(Op::Call, type, keep({value, query.text(type.is_collated() ? name : "binary")}),
                   &builtin("COLLATE"));
}

const Expr* bind_cast(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  const Expr* value = bind_expr(*syntax.args[0], block);
  const Type type = resolve_type(*syntax.type, query);
  const Expr* cast = explicit_cast(value, type, query, syntax.span);
  // No cast of a date or an instant fails, and it may have been merged with a cast within its operand.
  if (syntax.kind == ast::Expr::Kind::TryCast && !value->type.has_date() && !is_instant(value->type))
    cast = without_errors(cast, value);
  const bool has_seconds =
      type.innermost().is(TypeId::Timestamp) || type.innermost().is(TypeId::Time) || is_instant(type.innermost());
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
