#include "plan/estimates.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/extensions.h"
#include "plan/properties.h"
#include "plan/series.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

constexpr double unknown_working_rows = 1000;

double join_rows(const Node& join, JoinType type, Query& query) {
  const double left = estimate_rows(*join.left(), query);
  const double right = estimate_rows(*join.right(), query);
  if (const auto* ordered = join.as<Join>(); ordered != nullptr && ordered->selectivity > 0)
    return left * (type == JoinType::Inner ? right : 1) * ordered->selectivity;
  const auto distinct_on_left = [&](const Expr& value) { return estimate_distinct(value, *join.left(), query); };
  const double rows = left * estimate_fan_out(type, conjuncts_in(join), output_of(*join.left()), distinct_on_left,
                                              *join.right(), query);
  return type == JoinType::Full ? std::max(rows, right) : rows;
}

double aggregate_rows(const Aggregate& aggregate, Query& query) {
  if (aggregate.sets.empty()) {
    const double groups = estimate_groups(aggregate.keys, *aggregate.input(), query);
    if (!aggregate.partial && aggregate.mode != Aggregate::Mode::Leaf) return groups;
    // Each worker has a row for each group that it meets.
    const double workers = query.options.parallelism();
    return aggregate.keys.empty() ? workers : std::min(groups * workers, estimate_rows(*aggregate.input(), query));
  }
  double rows = 0;
  for (const ColumnSet& set : aggregate.sets) rows += estimate_groups(set.list(), *aggregate.input(), query);
  return rows;
}

double items_per_row(const Unnest& unnest, Query& query) {
  constexpr double unknown_array = 4;
  constexpr double unknown_series = 100;
  double longest = 0;
  for (const Computed& item : unnest.items) {
    const Expr& array = *item.value;
    longest = std::max(
        longest, is_series(array) ? estimate_series_length(array, query).value_or(unknown_series) : unknown_array);
  }
  return longest;
}

double recursion_rows(const Recursion& recursion, Query& query) {
  constexpr double rounds = 10;
  assume_working_rows(recursion, query);
  return estimate_rows(*recursion.input(), query) + rounds * estimate_rows(*recursion.step(), query);
}

// The greatest of 1, 2, 5, 10, 20 and so on that is not above it.
int64_t probe_limit(List<Value> values, Type /*type*/, const void* /*subject*/) {
  int64_t decade = 1;
  while (decade <= values[0].exact / 10) decade *= 10;
  const Int128 digit = values[0].exact / decade;
  return decade * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
}

double at_most(double rows, const Expr* limit, Query& query) {
  if (limit == nullptr || limit->op != Op::Literal) return rows;
  return std::min(rows,
                  static_cast<double>(query.literals.observe(probe_limit, {&limit->id, 1}, "the size of the limit")));
}

double filter_rows(const Filter& filter, Query& query) {
  const double rows = estimate_rows(*filter.input(), query);
  const auto* window = filter.input()->as<Window>();
  const Expr* limit = window != nullptr ? rank_limit(*window, filter.conjuncts) : nullptr;
  if (limit == nullptr) return rows * estimate_selectivity(filter.conjuncts, query);
  const double groups = estimate_groups(window->partition, *window, query);
  const double first = groups * (limit->op == Op::Equal ? 1 : at_most(rows / groups, limit->args[1], query));
  return first *
         estimate_selectivity(filter_list(filter.conjuncts, [&](const Expr* each) { return each != limit; }), query);
}

double derive_rows(const Node& node, Query& query) {
  switch (node.kind) {
    case Kind::Scan: {
      const auto& scan = node.to<Scan>();
      return at_most(stored_rows(*scan.table) * estimate_selectivity(scan.conjuncts, query), scan.limit, query);
    }
    case Kind::Values: return static_cast<double>(node.to<Values>().rows.size());
    case Kind::SharedScan: return estimate_rows(*node.to<SharedScan>().shared->root, query);
    case Kind::Receive: return estimate_rows(*node.to<Receive>().from->root, query);
    case Kind::Filter: return filter_rows(node.to<Filter>(), query);
    case Kind::Aggregate: return aggregate_rows(node.to<Aggregate>(), query);
    case Kind::Unnest: return estimate_rows(*node.input(), query) * items_per_row(node.to<Unnest>(), query);
    case Kind::Recursion: return recursion_rows(node.to<Recursion>(), query);
    case Kind::WorkingScan: return unknown_working_rows;
    case Kind::Join: return join_rows(node, node.to<Join>().type, query);
    case Kind::Apply: return join_rows(node, node.to<Apply>().type, query);
    case Kind::Sort: return at_most(estimate_rows(*node.input(), query), node.to<Sort>().limit, query);
    case Kind::SetOp: {
      double rows = estimate_rows(*node.input(), query);
      for (const Node* input : node.inputs.subspan(1)) {
        if (node.to<SetOp>().type == SetOp::Type::Union) rows += estimate_rows(*input, query);
        if (node.to<SetOp>().type == SetOp::Type::Intersect) rows = std::min(rows, estimate_rows(*input, query));
      }
      return rows;
    }
    case Kind::Custom: {
      const CustomTraits& traits = *node.to<Custom>().traits;
      if (traits.rows) return *traits.rows;
      return traits.rows_per_input_row * (node.inputs.empty() ? 1 : estimate_rows(*node.input(), query));
    }
    case Kind::ConnectorScan: {
      const auto& scan = node.to<ConnectorScan>();
      const std::optional<double> rows = scan.connector->estimated_rows(*scan.pushed, query);
      return rows ? *rows : estimate_rows(*scan.pushed, query);
    }
    case Kind::Barrier:
    case Kind::Project:
    case Kind::Window: break;
  }
  return estimate_rows(*node.input(), query);
}

}  // namespace

const Expr* rank_limit(const Window& window, Exprs conjuncts) {
  const auto ranks = [](const Call& call) {
    const std::string_view name = call.function->name;
    return call.function->declaration == nullptr && (name == "ROW_NUMBER" || name == "RANK" || name == "DENSE_RANK");
  };
  if (window.calls.size() != 1 || !ranks(window.calls[0]) || is_volatile(window)) return nullptr;
  const auto found = std::ranges::find_if(conjuncts, [&](const Expr* each) {
    return (is_upper_bound(each->op) || each->op == Op::Equal) && each->arg(0).is_column() &&
           each->arg(0).id == window.calls[0].output && each->arg(1).op == Op::Literal;
  });
  return found != conjuncts.end() ? *found : nullptr;
}

double estimate_rows(const Node& node, Query& query) {
  std::optional<double>& known = properties_of(node).rows;
  if (known) return *known;
  Workspace::check_stack();
  return known.emplace(std::clamp(derive_rows(node, query), 1.0, 1e30));
}

double estimate_width(const ColumnSet& columns, const Query& query) {
  constexpr double bytes_of_a_number = 8;
  double values = 0;
  columns.for_each([&](ColumnId id) {
    const Column& column = query.column(id);
    values += column.source == nullptr || column.source->statistics.width <= bytes_of_a_number
                  ? 1
                  : std::max(column.source->statistics.width / bytes_of_a_number *
                                 stored_share_not_null(*column.table, *column.source),
                             1.0);
  });
  return values;
}

void assume_rows(const Node& node, double rows) { properties_of(node).rows = rows; }

void assume_working_rows(const Recursion& recursion, Query& query) {
  const double rows = estimate_rows(*recursion.input(), query);
  for_each_node(*recursion.step(), mask_of(Kind::WorkingScan), [&](const Node& scan) {
    if (scan.to<WorkingScan>().working_table == recursion.working_table) assume_rows(scan, rows);
  });
}

double estimate_fan_out(JoinType type, Exprs conjuncts, const ColumnSet& left,
                        FunctionRef<Distinct(const Expr&)> distinct_on_left, const Node& right, Query& query) {
  JoinKeyDomain key;
  double left_table = 1;
  double right_table = 1;
  double matched = 1;
  double rest = 1;
  for (const Expr* const& conjunct : conjuncts) {
    const auto equality = as_equality(*conjunct, left, output_of(right));
    if (!equality) {
      rest *= estimate_selectivity({&conjunct, 1}, query);
      continue;
    }
    const Distinct a = distinct_on_left(*equality->left);
    const Distinct b = estimate_distinct(*equality->right, right, query);
    const double values = join_domain_size(a, b);
    key.add(values);
    if (conjunct->op == Op::Equal) rest *= a.not_null * b.not_null;
    left_table = std::max(left_table, a.table_rows);
    right_table = std::max(right_table, b.table_rows);
    matched = std::min(matched, b.present / values);
  }
  const double matches = estimate_rows(right, query) / key.count(left_table, right_table) * rest;
  switch (type) {
    case JoinType::Inner: return matches;
    case JoinType::Left:
    case JoinType::Full: return std::max(matches, 1.0);
    case JoinType::Semi: return std::min(matched * 0.9, matches);
    case JoinType::Anti: return std::clamp(1 - std::min(matched, matches), 0.2, 0.9);
    case JoinType::Mark: break;
  }
  return 1;
}

}  // namespace tufa::core
