#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/time_zones.h"
#include "types/calendar.h"
#include "types/coercion.h"
#include "types/registry.h"
#include "types/time_zone.h"

namespace tufa::core {
namespace {

constexpr std::string_view fits = "whether it fits its type";

int64_t probe_hexadecimal(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const std::string_view digits = values[0].text;
  return digits.size() % 2 == 0 && digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos ? 1 : 0;
}

int64_t probe_negative(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const Value& value = values[0];
  if (value.kind != Value::Kind::Interval) return value.to_double() < 0 ? 1 : 0;
  return value.interval.months < 0 || value.interval.days < 0 || value.interval.micros < 0 ? 1 : 0;
}

int64_t probe_list_type(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return fingerprint(natural_type(values[0]).element());
}

const Expr* derived(Fold fold, Type type, List<Slot> slots, Query& query) {
  const std::optional<Slot> slot = query.literals.derive(fold, type, slots, fits);
  return slot ? make_constant(type, *slot, query.literals) : nullptr;
}

// In INTERVAL (x) DAY, only seconds and milliseconds keep a fraction.
const Expr* whole_units(const Expr* count, const ast::Expr& syntax, Query& query) {
  const std::optional<IntervalUnit> unit = interval_unit_named(syntax.path.back().name.text);
  if (!count->type.is_number() || count->type.is_integer() || unit == IntervalUnit::Second ||
      unit == IntervalUnit::Millisecond)
    return count;
  const ResolvedCall cut = resolve_call(find_functions("TRUNC"), keep({count}), syntax.span, query);
  return coerce(make_expr(Op::Call, cut.type, cut.args, cut.function), TypeId::BigInt, query, syntax.span);
}

const Expr* convert_list(const Expr* list, Type item_type, Span span, Query& query) {
  if (same_representation(list->type.element(), item_type) && !item_type.is_number()) return list;
  if (const Expr* converted =
          derived(item_type.is_floating() && list->type.element().is_number() ? fold_nearest : fold_cast,
                  item_type.array(), {&list->id, 1}, query)) {
    return converted;
  }
  const List<Value> items = query.literals.values()[list->id].items;
  const auto misfit = std::ranges::find_if(items, [&](const Value& item) { return !convert(item, item_type); });
  fail(Code::BadLiteral, span,
       format("{} is not a value of type {}",
              misfit == items.end() ? "an item" : quote(excerpt(to_string(*misfit, {})), '\''), to_string(item_type)));
}

// Outside UTC, each string that has no offset is an expression.
const Expr* bind_in_local_times(const Expr* value, const ast::Expr& syntax, Query& query) {
  Vec<const Expr*> args;
  args.push_back(value);
  for (const Value& item : query.literals.pin(syntax.slot, "the offsets of its items").items) {
    const Expr* text = query.text(item.text);
    args.push_back(syntax.type == nullptr ? text : coerce(text, resolve_type(*syntax.type, query), query, syntax.span));
  }
  unify(args, "the values of this IN", query, syntax.span, Purpose::Compare);
  return make_expr(Op::In, TypeId::Boolean, args.list());
}

}  // namespace

const Expr* bind_literal(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  switch (syntax.kind) {
    case ast::Expr::Kind::One: return query.integer(1);
    case ast::Expr::Kind::Bytes:
      if (query.literals.observe(probe_hexadecimal, {&syntax.slot, 1}, "whether it is hexadecimal") == 0) {
        fail(Code::BadLiteral, syntax.span, "a binary string takes pairs of hexadecimal digits");
      }
      return make_leaf(Op::Literal, TypeId::Varbinary, syntax.slot);
    case ast::Expr::Kind::Typed:
      return coerce(make_leaf(Op::Literal, TypeId::Varchar, syntax.slot), resolve_type(*syntax.type, query), query,
                    syntax.span);
    default: return make_leaf(Op::Literal, query.literals.natural_type_of(syntax.slot), syntax.slot);
  }
}

const Expr* bind_beside(const ast::Expr& syntax, Type type, Block& block) {
  if (syntax.kind == ast::Expr::Kind::Literal && type.is_number() && !block.query.literals.is_text(syntax.slot)) {
    if (const Expr* literal = derived(fold_exact_cast, type, {&syntax.slot, 1}, block.query)) return literal;
  }
  return syntax.kind == ast::Expr::Kind::Subquery && type.is(TypeId::Row) ? bind_scalar_subquery(syntax, block, true)
                                                                          : bind_expr(syntax, block);
}

bool is_negative_literal(const Expr& expr, Query& query) {
  return expr.op == Op::Literal && query.literals.observe(probe_negative, {&expr.id, 1}, "its sign") != 0;
}

const Expr* bind_interval(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  const ast::Expr& count = *syntax.args[0];
  const bool is_literal = count.kind == ast::Expr::Kind::Literal;
  const Expr* interval = nullptr;
  if (syntax.path.empty()) {
    if (!is_literal || !query.literals.is_text(count.slot))
      fail(Code::Syntax, syntax.span, "this interval lacks its unit");
    interval = derived(fold_cast, Type::interval(true), {&count.slot, 1}, query);
    if (interval != nullptr)
      interval = make_leaf(Op::Literal, query.literals.natural_type_of(interval->id), interval->id);
  } else {
    const IntervalUnit first = interval_unit_named(syntax.path.front().name.text).value_or(IntervalUnit::Day);
    const IntervalUnit last = interval_unit_named(syntax.path.back().name.text).value_or(IntervalUnit::Day);
    const auto constant = [&](auto number) {
      return query.literals.constant(Value::of_integer(static_cast<int>(number)));
    };
    interval = derived(fold_interval, Type::interval(is_shorter(last, IntervalUnit::Day)),
                       {{is_literal ? count.slot : constant(1), constant(first), constant(last)}}, query);
  }
  if (interval == nullptr) {
    fail(Code::BadLiteral, syntax.span, "this interval cannot be read",
         "write INTERVAL '3' DAY, INTERVAL '1 02:30' DAY TO MINUTE or INTERVAL '1 year 2 months'");
  }
  if (!is_literal) {
    const Expr* units = whole_units(bind_expr(count, block), syntax, query);
    interval = arithmetic(Op::Multiply, interval, units, syntax.span, query);
  }
  return syntax.op == Op::Subtract ? bind_sign(Op::Negate, interval, syntax.span, query) : interval;
}

const Expr* bind_in_set(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  const Expr* value = bind_expr(*syntax.args[0], block);
  if (!is_utc(query.options.time_zone) && query.literals.values()[syntax.slot].items[0].kind == Value::Kind::Text &&
      (is_instant(value->type) || (syntax.type != nullptr && is_instant(resolve_type(*syntax.type, query)))))
    return bind_in_local_times(value, syntax, query);
  const Expr* list = nullptr;
  if (syntax.type != nullptr) {
    list = make_leaf(Op::Literal, Type(TypeId::Varchar).array(), syntax.slot);
    list = convert_list(list, resolve_type(*syntax.type, query), syntax.span, query);
  } else if (value->type.is_number()) {
    list = derived(fold_exact_cast, value->type.array(), {&syntax.slot, 1}, query);
    if (list != nullptr) return make_test(Op::InSet, {value, list});
  }
  if (list == nullptr) {
    query.literals.observe(probe_list_type, {&syntax.slot, 1}, "the type that holds its items");
    list = make_leaf(Op::Literal, natural_type(query.literals.values()[syntax.slot]), syntax.slot);
  }
  const bool has_strings = list->type.element().is(TypeId::Varchar);
  Type type = value->type.is(TypeId::Null) ? list->type.element() : value->type;
  type = has_strings ? type_beside_strings(type, Purpose::Compare)
                     : comparison_type(*value, *make_null(list->type.element()), syntax.span);
  if (type.innermost().is(TypeId::Varchar)) type = without_length(type);
  return make_test(Op::InSet, {coerce(value, type, query, syntax.span), convert_list(list, type, syntax.span, query)});
}

}  // namespace tufa::core
