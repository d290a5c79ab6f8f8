#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/time_zones.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "types/declared.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

void check_modifiers(const ast::Expr& syntax, const Function& function) {
  const ast::Call& call = *syntax.call;
  const auto require = [&](bool holds, std::string_view message) {
    if (!holds) fail(Code::BadCall, syntax.span, format("{} {}", function.name, message));
  };
  const bool is_aggregate = function.kind == Function::Kind::Aggregate;
  require(is_aggregate || (!call.distinct && call.filter == nullptr && call.order.empty()),
          "takes no DISTINCT, FILTER or ORDER BY");
  require(!call.ignore_nulls || function.can_ignore_nulls, "takes no IGNORE NULLS");
  require(!call.approximate || (function.counts_values && call.distinct),
          "cannot be APPROXIMATE; only COUNT(DISTINCT x) can");
  require(!function.is_ordered_set || (call.within_group && call.order.size() == 1),
          "needs WITHIN GROUP (ORDER BY one value)");
  const bool is_quantile = function.measures == Estimate::Quantile || function.is_exact_quantile;
  require(call.order.empty() || !is_quantile || function.is_ordered_set,
          "counts from the least value, so it takes no ORDER BY");
  require(!call.distinct || !syntax.args.empty(), "needs a value to be DISTINCT");
  require(!call.distinct || function.ignores_duplicates || !function.takes_only_arrays, "takes no DISTINCT");
}

// What FIRST and LAST take depends on the order of the frame's rows, which only a window function sees.
List<const Function*> under_window(const ast::Expr& syntax, List<const Function*> candidates) {
  const ast::Call& call = *syntax.call;
  if (call.over == nullptr || candidates[0]->window_form.empty()) return candidates;
  if (call.distinct || call.filter != nullptr)
    refuse(syntax.span, format("DISTINCT or FILTER with {} as a window function", candidates[0]->name));
  return call.order.empty() ? keep({&builtin(candidates[0]->window_form)}) : candidates;
}

int64_t probe_is_fraction(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].to_double() >= 0 && values[0].to_double() <= 1 ? 1 : 0;
}

void check_fractions(const Expr& array, const Function& function, Span span, Query& query) {
  const auto is_fraction = [&](const Expr* item) {
    return item->op == Op::Literal &&
           query.literals.observe(probe_is_fraction, {&item->id, 1}, "whether it is in range") != 0;
  };
  if (array.op != Op::Array || !std::ranges::all_of(array.args, is_fraction))
    fail(Code::BadCall, span, format("{} takes an array of literal fractions from 0 to 1", function.name));
}

// What lies between instants is the same in every zone, so AVG and the like can take them as timestamps in UTC.
bool interpolates_instants(List<const Function*> candidates, Exprs args) {
  const auto takes_timestamps = [](const Function* function) {
    return function->has_parameter(
        [](const Parameter& parameter) { return parameter.default_type == TypeId::Timestamp; });
  };
  return !args.empty() && is_instant(args[0]->type) && std::ranges::any_of(candidates, takes_timestamps);
}

// The engine's overloads come after a built-in's own signatures, except one for just these types.
List<const Function*> with_exact_overload_first(List<const Function*> candidates, Exprs args) {
  if (candidates.front()->declaration != nullptr || candidates.back()->declaration == nullptr) return candidates;
  for (const Function* const& function : candidates) {
    if (function->declaration != nullptr && takes_as_they_are(*function->declaration, arguments_of(args).list()))
      return {&function, 1};
  }
  return candidates;
}

bool same_call(const Call& a, const Call& b, Literals& literals) {
  const auto same_key = [&](const SortKey& x, const SortKey& y) {
    return x.descending == y.descending && x.nulls_first == y.nulls_first && same_expr(*x.value, *y.value, literals);
  };
  return a.function == b.function && a.distinct == b.distinct && same_exprs(a.args, b.args, literals) &&
         same_optional_expr(a.filter, b.filter, literals) && std::ranges::equal(a.order, b.order, same_key);
}

// An aggregate belongs to the innermost query whose columns it reads.
Block& owner_of(const Call& call, size_t first_step, Block& block) {
  if (block.outer_references.empty()) return block;
  ColumnSet columns = used_columns(call);
  ColumnSet own;
  for (const Step& step : block.before_grouping.list().subspan(first_step)) {
    columns |= step.value != nullptr ? step.value->columns : outer_columns(*step.subquery) | columns_of(step.conjuncts);
    own.add(step.column);
    if (step.subquery != nullptr) own |= output_of(*step.subquery);
  }
  columns -= own;
  Block* owner = &block;
  while (!columns.empty() && columns.subset_of(owner->outer_references) && owner->scope.outer != nullptr)
    owner = owner->scope.outer;
  // The subqueries and computed columns of its arguments move to that query with it.
  if (owner != &block) {
    owner->before_grouping.append(block.before_grouping.list().subspan(first_step));
    block.before_grouping.truncate(first_step);
  }
  return *owner;
}

}  // namespace

// A sketch's last constant argument is its size, or a string of parameters.
void bind_tuning(Call& call, const CallArguments& arguments) {
  const Intermediate& intermediate = call.function->intermediate;
  call.tuning = intermediate.tuning;
  if (intermediate.sketch != nullptr && !std::ranges::all_of(call.args, is_hashable, &Expr::type)) {
    refuse(arguments.span, format("{} of text with a collation", call.function->name),
           "a sketch goes by bytes: use an exact aggregate, or COLLATE \"binary\"");
  }
  const Value* last = arguments.constants.empty() ? nullptr : arguments.constants.back();
  if (intermediate.sketch == nullptr || last == nullptr) return;
  if (last->kind == Value::Kind::Text) {
    call.params = last->text;
    call.tuning = parse_tuning(last->text, *intermediate.sketch, intermediate.tuning, arguments.span);
  } else {
    call.tuning.size = static_cast<int64_t>(last->exact);
    check_size(*intermediate.sketch, call.tuning.size, arguments.span);
  }
}

Call bind_call_parts(const ast::Expr& syntax, List<const Function*> candidates, Exprs suffix, Block& block,
                     CallTypes& types) {
  const ast::Call& written = *syntax.call;
  candidates = under_window(syntax, candidates);
  check_modifiers(syntax, *candidates[0]);
  Vec<SortKey> order;
  for (const ast::SortItem& item : written.order)
    order.push_back(sort_key(item, bind_expr(*item.value, block), block.query.options));
  const bool counts_rows = candidates[0]->counts_values && syntax.args.size() == 1 && !written.distinct &&
                           syntax.args[0]->kind == ast::Expr::Kind::Star && syntax.args[0]->path.empty() &&
                           syntax.args[0]->args.empty();
  Exprs args = counts_rows ? Exprs() : concat(bind_all(syntax.args, block).list(), suffix);
  const bool aggregates_key = candidates[0]->may_be_ordered_set && written.within_group && order.size() == 1;
  if (candidates[0]->is_ordered_set || aggregates_key) args = concat(keep({order[0].value}), args);
  if (written.approximate) candidates = find_functions("APPROX_COUNT_DISTINCT");
  const bool is_in_utc = interpolates_instants(candidates, args);
  if (is_in_utc) args = concat(keep({make_cast(args[0], TypeId::Timestamp)}), args.subspan(1));
  const ResolvedCall resolved =
      resolve_call(with_exact_overload_first(candidates, args), args, syntax.span, block.query);
  if (is_in_utc && resolved.type.is_array())
    refuse(syntax.span, "an array of fractions for a TIMESTAMP WITH TIME ZONE", "make a call for each fraction");
  const std::string_view bound_as = resolved.function->bound_as;
  const Function& function = bound_as.empty() ? *resolved.function : builtin(bound_as);
  if (function.is_exact_quantile && args.size() == 2 && resolved.args[1]->type.is_array())
    check_fractions(*resolved.args[1], function, syntax.span, block.query);

  Call call{.function = &function, .distinct = written.distinct && !function.ignores_duplicates, .args = resolved.args};
  call.span = block.scope.binding.view_depth == 0 ? syntax.span : Span();
  call.ignore_nulls = written.ignore_nulls;
  if (function.is_ordered_set) order[0].value = call.args[0];
  // An order cannot change a sum or an extreme, but tufa cannot know that of an engine's own aggregate.
  if (function.order_matters || function.takes_first_value || function.is_ordered_set ||
      function.declaration != nullptr)
    call.order = order.list();
  for (SortKey& key : order) {
    if (!call.distinct || call.order.empty() || function.is_ordered_set ||
        same_expr(*key.value, *args[0], block.query.literals))
      continue;
    fail(Code::BadCall, syntax.span, "with DISTINCT, an aggregate can be ordered only by its argument");
  }
  if (written.filter != nullptr)
    call.filter = coerce_to_boolean(bind_expr(*written.filter, block), block.query, written.filter->span);
  bind_tuning(call, resolved.arguments);
  if (function.kind == Function::Kind::Aggregate && !block.query.workers_support(function)) {
    fail(Code::UnsupportedByWorkers, syntax.span, format("the workers do not support {}", function.name),
         "the catalog's workerAggregates lists what they do");
  }
  types = {resolved.type, is_in_utc ? Type(TypeId::TimestampTz) : resolved.type};
  return call;
}

const Expr* add_aggregate(Call call, Type type, Block& block) {
  // Comparing every pair would be quadratic in a very wide query, where a repeat only costs its own work.
  constexpr size_t most_compared = 256;
  for (const Call& known : block.aggregates.list().first(std::min(block.aggregates.size(), most_compared))) {
    if (same_call(known, call, block.query.literals)) return block.query.reference(known.output);
  }
  call.output = block.query.add_column({keep(lower(call.function->name)), type});
  block.aggregates.push_back(call);
  return block.query.reference(call.output);
}

const Expr* bind_aggregate(const ast::Expr& syntax, List<const Function*> candidates, Exprs suffix, Block& block) {
  const size_t first_step = block.before_grouping.size();
  CallTypes types;
  const Call call = [&] {
    const InClause in_argument(block, Clause::AggregateArgument);
    return bind_call_parts(syntax, candidates, suffix, block, types);
  }();
  Block& owner = owner_of(call, first_step, block);
  if (!owner.is_above_grouping()) {
    fail(Code::Grouping, syntax.span, format("an aggregate cannot stand in {}", describe(owner.clause)),
         owner.clause == Clause::Where ? "use HAVING" : "");
  }
  const Expr* result = add_aggregate(call, types.computed, owner);
  if (&owner != &block) note_reference(result->id, syntax.span, block, owner);
  return make_cast(result, types.seen);
}

}  // namespace tufa::core
