#include "rules/aggregates/component_merger.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/formula.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

const Expr* real(Op op, const Expr* a, const Expr* b) {
  return make_expr(op, TypeId::Double, {make_cast(a, TypeId::Double), make_cast(b, TypeId::Double)});
}

}  // namespace

const Expr* ComponentMerger::total(const Expr* value, Vec<Call>& calls) {
  const Type type = value->type.is(TypeId::Decimal) ? Type::decimal(max_precision, value->type.scale) : value->type;
  calls.push_back(query_->call("SUM", type, {value}));
  return query_->reference(calls.back().output);
}

const Expr* ComponentMerger::mean(const Expr* count, const Expr* value, Vec<Call>& calls) {
  const Expr* weighted = total(real(Op::Multiply, count, value), calls);
  return real(Op::Divide, weighted, total(count, calls));
}

const Expr* ComponentMerger::number(double value) {
  return make_leaf(Op::Literal, TypeId::Double, query_->literals.constant(Value::of_floating(value)));
}

// Whether all parts hold one and the same value, allowing for the rounding of their means (see rounding_per_row).
const Expr* ComponentMerger::is_constant(const Expr* count, const Expr* part_mean, const Expr* squares) {
  const auto scalar = [](std::string_view function, std::initializer_list<const Expr*> args) {
    return make_expr(Op::Call, TypeId::Double, keep(args), &builtin(function));
  };
  const auto extreme = [&](std::string_view function, const Expr* value) {
    calls_.push_back(query_->call(function, TypeId::Double, {value}));
    return query_->reference(calls_.back().output);
  };
  const Expr* share = make_expr(Op::Case, TypeId::Double,
                                {make_test(Op::Greater, {count, query_->integer(2)}),
                                 real(Op::Multiply, count, number(rounding_per_row)), number(0)});
  const Expr* error = real(Op::Multiply, scalar("ABS", {part_mean}), share);
  const Expr* has_no_deviation = make_test(Op::Equal, {extreme("MAX", squares), number(0)});
  const Expr* at_least = extreme("MAX", real(Op::Subtract, part_mean, error));
  const Expr* at_most = extreme("MIN", real(Op::Add, part_mean, error));
  return make_test(Op::And, {has_no_deviation, make_test(Op::LessOrEqual, {at_least, at_most})});
}

// Chan's formula: each part's own sum, plus what its distance from the common mean adds.
const Expr* ComponentMerger::products(std::string_view name, PartNamed part) {
  const size_t variables = name[0] == name[1] ? 1 : 2;
  Vec<const Expr*> distances;
  Vec<const Expr*> constants;
  for (size_t i = 0; i < variables; ++i) {
    const Expr* part_mean = part(name.substr(i, 1));
    distances.push_back(real(Op::Subtract, part_mean, mean(part("n"), part_mean, window_)));
    constants.push_back(is_constant(part("n"), part_mean, part(std::string(2, name[i]))));
  }
  const Expr* between_parts = real(Op::Multiply, part("n"), real(Op::Multiply, distances[0], distances.back()));
  const Expr* sum = total(real(Op::Add, part(name), between_parts), calls_);
  return make_expr(Op::Case, TypeId::Double, {make_or(constants.list()), number(0), sum});
}

void ComponentMerger::add_from_components(const Call& original, Exprs parts) {
  const List<Component> components = original.function->intermediate.decomposition->components;
  const Type type = query_->column(original.output).type;
  if (components.size() == 1) {
    if (components[0].merge == Component::Merge::ByItself)
      return add({.function = original.function, .output = original.output, .args = parts});
    // A count is 0 where a sum of no parts is NULL.
    return finished_.push_back(
        {original.output, make_expr(Op::Coalesce, type, {total(parts[0], calls_), query_->integer(0, type)})});
  }
  const auto position = [&](std::string_view name) {
    return std::ranges::find(components, name, &Component::name) - components.begin();
  };
  const auto part = [&](std::string_view name) { return parts[position(name)]; };
  Vec<const Expr*> known(components.size(), nullptr);
  const auto merged = [&](std::string_view name) {
    const Expr*& value = known[position(name)];
    if (value != nullptr) return value;
    const Component::Merge merge = components[position(name)].merge;
    value = merge == Component::Merge::Mean       ? mean(part("n"), part(name), calls_)
            : merge == Component::Merge::Products ? products(name, part)
                                                  : total(part(name), calls_);
    return value;
  };
  const Formula formula = original.function->intermediate.decomposition->result();
  finished_.push_back({original.output, make_formula(formula, merged, query_->literals)});
}

const Node* ComponentMerger::build(const Node* rows, Columns keys, List<ColumnSet> sets) const {
  if (needs_window()) {
    auto* window = make_node<Window>(rows);
    window->partition = keys;
    window->calls = window_.list();
    rows = window;
  }
  auto* aggregate = make_node<Aggregate>(rows);
  aggregate->keys = keys;
  aggregate->sets = sets;
  aggregate->calls = calls_.list();
  return make_project(aggregate, finished_.list());
}

}  // namespace tufa::core
