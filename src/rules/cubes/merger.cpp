#include "rules/cubes/merger.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/cube.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

const Expr* as_type(const Expr* value, Type type) {
  return same_representation(value->type, type) ? value : make_expr(Op::Cast, type, {value});
}

const Expr* real(Op op, const Expr* a, const Expr* b) {
  return make_expr(op, TypeId::Double, {as_type(a, TypeId::Double), as_type(b, TypeId::Double)});
}

// Reads a combiner. All its arithmetic is in DOUBLE, so its casts say nothing more.
struct CombinerReader {
  std::string_view rest;
  FunctionRef<const Expr*(std::string_view)> component;
  Query& query;

  bool takes(std::string_view word) {
    rest = trim(rest);
    const bool found = rest.starts_with(word);
    if (found) rest.remove_prefix(word.size());
    return found;
  }

  const Expr* operand() {
    const bool is_bracket = takes("CAST(") || takes("(");
    const std::string_view word = is_bracket ? "" : rest.substr(0, rest.find_first_of(" (),"));
    rest.remove_prefix(word.size());
    if (const std::optional<int64_t> number = parse_integer(word))
      return as_type(query.integer(*number), TypeId::Double);
    if (!is_bracket && !takes("(")) return as_type(component(word), TypeId::Double);
    Vec<const Expr*> args;
    do {
      args.push_back(chain());
    } while (takes(","));
    takes("AS DOUBLE");
    takes(")");
    return is_bracket ? args[0] : make_expr(Op::Call, TypeId::Double, args.list(), &builtin(upper(word)));
  }

  // No combiner has both operators without brackets.
  const Expr* chain() {
    const Expr* value = operand();
    for (bool divides = false; (divides = takes("/")) || takes("-");)
      value = real(divides ? Op::Divide : Op::Subtract, value, operand());
    return value;
  }
};

}  // namespace

const Expr* Merger::total(const Expr* value, Vec<Call>& calls) {
  const Type type = value->type.is(TypeId::Decimal) ? Type::decimal(max_precision, value->type.scale) : value->type;
  calls.push_back(query_->call("SUM", type, {value}));
  return query_->reference(calls.back().output);
}

const Expr* Merger::mean(const Expr* count, const Expr* value, Vec<Call>& calls) {
  const Expr* weighted = total(real(Op::Multiply, count, value), calls);
  return real(Op::Divide, weighted, total(count, calls));
}

void Merger::add_from_components(const Call& original, Exprs parts) {
  const List<Component> components = components_of(original);
  const Type type = query_->column(original.output).type;
  if (components.size() == 1) {
    if (components[0].merge.empty())
      return add({.function = original.function, .output = original.output, .args = parts});
    // A count is 0 where a sum of no parts is NULL.
    return finished_.push_back(
        {original.output, make_expr(Op::Coalesce, type, {total(parts[0], calls_), query_->integer(0, type)})});
  }
  const auto part = [&](std::string_view name) {
    return parts[std::ranges::find(components, name, &Component::name) - components.begin()];
  };
  const auto merged = [&](std::string_view name) {
    const std::string_view merge = std::ranges::find(components, name, &Component::name)->merge;
    if (merge == Component::mean) return mean(part("n"), part(name), calls_);
    if (merge != Component::products) return total(part(name), calls_);
    // Chan's formula: each part's own sum, plus what its distance from the common mean adds.
    const auto distance = [&](size_t i) {
      return real(Op::Subtract, part(name.substr(i, 1)), mean(part("n"), part(name.substr(i, 1)), window_));
    };
    const Expr* first = distance(0);
    const Expr* product = real(Op::Multiply, first, name[0] == name[1] ? first : distance(1));
    return total(real(Op::Add, part(name), real(Op::Multiply, part("n"), product)), calls_);
  };
  finished_.push_back(
      {original.output,
       CombinerReader{original.function->intermediate.decomposition->combiner, merged, *query_}.chain()});
}

const Node* Merger::build(const Node* rows, Columns keys, List<ColumnSet> sets) const {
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
