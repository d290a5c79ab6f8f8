#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/recursion.h"
#include "plan/traverse.h"
#include "rules/subqueries/decorrelate.h"

// The domain is the set of different values of the outer columns. Each case below turns an operator that is
// evaluated for one of those values into one that handles them all, keeping their rows apart.
namespace tufa::core {
namespace {

class DomainPusher {
 public:
  // A plan, and its copy of each outer column.
  struct Pushed {
    const Node* plan;
    Columns domain;
  };

  DomainPusher(const ColumnSet& outer, Shared* left, Query& query)
      : outer_(outer), columns_(outer.list()), left_(left), query_(query) {}

  Pushed push(const Node& node) {
    Workspace::check_stack();
    if (!is_correlated(node)) {
      const Pushed domain = new_domain();
      return {make_join(JoinType::Inner, &node, domain.plan), domain.domain};
    }
    switch (node.kind) {
      case Kind::Filter:
      case Kind::Project:
      case Kind::Unnest: return push_row_by_row(node);
      case Kind::Aggregate: return push_aggregate(node.to<Aggregate>(), push(*node.input()));
      case Kind::Window: return push_window(node.to<Window>());
      case Kind::Sort: return push_sort(node.to<Sort>());
      case Kind::Join: return push_join(node.to<Join>());
      case Kind::Apply: return push_apply(node.to<Apply>());
      case Kind::SetOp: return push_set_op(node.to<SetOp>());
      case Kind::Recursion: return push_recursion(node.to<Recursion>());
      case Kind::WorkingScan: return push_working_scan(node.to<WorkingScan>());
      case Kind::Custom:
        // Outer rows with equal values share one call here, which a volatile function must not.
        if (node.to<Custom>().traits->is_table_function && !node.to<Custom>().traits->is_volatile)
          return push_row_by_row(node);
        refuse({}, format("the operator {} in a correlated subquery", node.to<Custom>().traits->name));
      case Kind::Barrier:
      case Kind::ConnectorScan:
      case Kind::Scan:
      case Kind::Values:
      case Kind::SharedScan:
      case Kind::Receive: break;
    }
    fail(Code::Internal, {}, format("a {} reads a column of an outer query", name_of(node.kind)));
  }

  // NULL is a value of the domain like any other.
  Exprs same_values(Columns a, Columns b) const {
    Vec<const Expr*> conjuncts;
    for (size_t i = 0; i < a.size(); ++i)
      conjuncts.push_back(make_test(Op::Same, {query_.reference(a[i]), query_.reference(b[i])}));
    return conjuncts.list();
  }

  Aggregate* grouped_by_domain(const Aggregate& aggregate, const Pushed& input) const {
    Aggregate* apart = copy_node(renamed(aggregate, input.domain)->to<Aggregate>(), input.plan);
    apart->keys = concat(aggregate.keys, input.domain);
    apart->sets = map_list(aggregate.sets, [&](const ColumnSet& set) { return set | ColumnSet(input.domain); });
    return apart;
  }

 private:
  bool is_correlated(const Node& node) const {
    return outer_columns(node).intersects(outer_) ||
           (recursion_ != nullptr && working_tables_read_by(node).contains(recursion_->working_table));
  }

  Pushed new_domain() {
    const SharedScan* scan = query_.read_shared(left_, columns_);
    return {make_aggregate(scan, scan->columns), scan->columns};
  }

  Columns new_columns() {
    return map_list(columns_, [&](ColumnId id) { return query_.copy_column(id); });
  }

  const Expr* renamed(const Expr* expr, Columns domain) const {
    return substitute(expr, outer_, [&](ColumnId id) {
      return query_.reference(domain[std::ranges::lower_bound(columns_, id) - columns_.begin()]);
    });
  }

  const Node* renamed(const Node& node, Columns domain) const {
    return map_exprs(node, [&](const Expr* expr) { return renamed(expr, domain); });
  }

  // A subquery further in now reads these values from its own left input, and is unnested in its turn.
  const Node* renamed_below(const Node* node, Columns domain) const {
    if (!is_correlated(*node)) return node;
    Workspace::check_stack();
    return renamed(
        *with_inputs(*node, map_list(node->inputs, [&](const Node* input) { return renamed_below(input, domain); })),
        domain);
  }

  Pushed push_row_by_row(const Node& node) {
    const Pushed input = push(*node.input());
    return {renamed(*with_input(node, input.plan), input.domain), input.domain};
  }

  Pushed push_window(const Window& window) {
    const Pushed pushed = push_row_by_row(window);
    Window* apart = copy_node(pushed.plan->to<Window>());
    apart->partition = concat(pushed.domain, window.partition);
    return {apart, pushed.domain};
  }

  Pushed push_sort(const Sort& sort) {
    const Pushed input = push(*sort.input());
    return {limit_each(sort, input), input.domain};
  }

  Pushed push_apply(const Apply& apply) {
    const Pushed left = push(*apply.left());
    const Node* both = with_inputs(apply, keep({left.plan, renamed_below(apply.right(), left.domain)}));
    return {renamed(*both, left.domain), left.domain};
  }

  Pushed push_join(const Join& join) {
    const bool is_full = join.type == JoinType::Full;
    const bool into_right = is_full || is_correlated(*join.right());
    // A side that is preserved needs its rows for every value of the domain.
    const bool into_left = !into_right || join.type != JoinType::Inner || is_correlated(*join.left());
    const Pushed left = into_left ? push(*join.left()) : Pushed{join.left()};
    const Pushed right = into_right ? push(*join.right()) : Pushed{join.right()};
    const Columns domain = into_left ? left.domain : right.domain;
    Exprs conjuncts = map_list(join.conjuncts, [&](const Expr* each) { return renamed(each, domain); });
    if (into_left && into_right) conjuncts = concat(conjuncts, same_values(left.domain, right.domain));
    const Node* plan = rejoin(join, join.type, left.plan, right.plan, conjuncts);
    if (!is_full) return {plan, domain};
    const Columns either = new_columns();
    Vec<Computed> computed;
    for (size_t i = 0; i < either.size(); ++i) {
      computed.push_back({either[i], make_expr(Op::Coalesce, query_.column(either[i]).type,
                                               {query_.reference(left.domain[i]), query_.reference(right.domain[i])})});
    }
    return {make_project(plan, computed.list()), either};
  }

  Pushed push_set_op(const SetOp& set_op) {
    Vec<const Node*> inputs;
    Vec<Columns> sources;
    for (const Node* input : set_op.inputs) {
      const Pushed pushed = push(*input);
      sources.push_back(concat(set_op.sources[inputs.size()], pushed.domain));
      inputs.push_back(pushed.plan);
    }
    const Columns domain = new_columns();
    SetOp* wider = copy_node(set_op, inputs.list());
    wider->columns = concat(set_op.columns, domain);
    wider->sources = sources.list();
    return {wider, domain};
  }

  // The rounds of all values run together, with the domain as more columns of the working table. In a linear step, a
  // value whose rounds are over adds no rows while the others go on.
  Pushed push_recursion(const Recursion& recursion) {
    if (!is_linear(recursion)) {
      refuse({}, "a recursive WITH that reads an outer query's column, and does more than filter and join its own rows",
             "carry that column through the WITH, and join on it outside");
    }
    const Pushed first = push(*recursion.input());
    const Recursion* enclosing = std::exchange(recursion_, &recursion);
    const Pushed step = push(*recursion.step());
    recursion_ = enclosing;
    const Columns domain = new_columns();
    Recursion* wider = copy_node(recursion, keep({first.plan, step.plan}));
    wider->columns = concat(recursion.columns, domain);
    wider->sources = keep({concat(recursion.sources[0], first.domain), concat(recursion.sources[1], step.domain)});
    return {wider, domain};
  }

  Pushed push_working_scan(const WorkingScan& scan) {
    const Columns domain = new_columns();
    Vec<uint32_t> ordinals(scan.ordinals);
    for (size_t i = 0; i < domain.size(); ++i)
      ordinals.push_back(static_cast<uint32_t>(recursion_->columns.size() + i));
    WorkingScan* wider = copy_node(scan);
    wider->columns = concat(scan.columns, domain);
    wider->ordinals = ordinals.list();
    return {wider, domain};
  }

  // The empty grouping set must yield a row even for a domain value that has no input rows. An outer join gives that
  // value a row, which a filter hides from the calls.
  Pushed push_aggregate(const Aggregate& aggregate, const Pushed& input) {
    if (!aggregate.has_empty_set()) return {grouped_by_domain(aggregate, input), input.domain};
    const ColumnId present = query_.add_column({"present", TypeId::Boolean});
    const Expr* is_present = query_.reference(present);
    const Pushed all = new_domain();
    const Node* marked = make_project(input.plan, keep({Computed{present, make_truth(true)}}));
    Aggregate* apart = grouped_by_domain(
        aggregate, {make_join(JoinType::Left, all.plan, marked, same_values(all.domain, input.domain)), all.domain});
    Vec<Call> calls(apart->calls);
    for (Call& call : calls) {
      if (!call.is_grouping())
        call.filter = call.filter == nullptr ? is_present : make_test(Op::And, {is_present, call.filter});
    }
    // In the other sets, that row makes a group which should not exist.
    Vec<const Expr*> is_total;
    for (const ColumnId key : aggregate.keys) {
      calls.push_back(query_.call("GROUPING", TypeId::BigInt, {query_.reference(key)}));
      is_total.push_back(make_test(Op::Equal, {query_.reference(calls.back().output), query_.integer(1)}));
    }
    if (!is_total.empty()) calls.push_back(query_.call("COUNT", TypeId::BigInt, {is_present}));
    apart->calls = calls.list();
    if (is_total.empty()) return {apart, all.domain};
    const Expr* has_rows = make_test(Op::Greater, {query_.reference(calls.back().output), query_.integer(0)});
    return {make_filter(apart, keep({make_test(Op::Or, {has_rows, make_and(is_total.list())})})), all.domain};
  }

  const Node* limit_each(const Sort& sort, const Pushed& input) {
    Call number = query_.call("ROW_NUMBER", TypeId::BigInt);
    number.window_order = sort.keys;
    auto* window = make_node<Window>(input.plan);
    window->partition = input.domain;
    window->calls = keep({number});
    Vec<const Expr*> conjuncts;
    const Expr* position = query_.reference(number.output);
    // A count that turns out to be NULL means no limit, or no offset.
    const auto unless_null = [&](const Expr* count, int64_t otherwise) {
      return make_expr(Op::Coalesce, TypeId::BigInt, {count, query_.integer(otherwise)});
    };
    if (sort.offset != nullptr) {
      position = make_expr(Op::Subtract, TypeId::BigInt, {position, unless_null(sort.offset, 0)});
      conjuncts.push_back(make_test(Op::Greater, {position, query_.integer(0)}));
    }
    if (sort.limit != nullptr)
      conjuncts.push_back(make_test(Op::LessOrEqual, {position, unless_null(sort.limit, INT64_MAX)}));
    return make_filter(window, conjuncts.list());
  }

  const ColumnSet& outer_;
  Columns columns_;
  Shared* left_;
  Query& query_;
  const Recursion* recursion_ = nullptr;  // The one whose step is being pushed into.
};

}  // namespace

Decorrelated push_down_domain(const Node* subquery, const ColumnSet& outer, Shared* left, Query& query) {
  DomainPusher pusher(outer, left, query);
  const DomainPusher::Pushed pushed = pusher.push(*subquery);
  return {pushed.plan, pusher.same_values(outer.list(), pushed.domain)};
}

Decorrelated push_down_domain(const Aggregate& scalar, const ColumnSet& outer, Shared* left, Query& query) {
  DomainPusher pusher(outer, left, query);
  const DomainPusher::Pushed input = pusher.push(*scalar.input());
  return {pusher.grouped_by_domain(scalar, input), pusher.same_values(outer.list(), input.domain)};
}

}  // namespace tufa::core
