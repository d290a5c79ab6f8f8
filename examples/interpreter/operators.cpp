// Runs a tree of operators. Each takes all the rows of its inputs, and gives all of its own.
#include <algorithm>
#include <set>

#include "interpreter.h"

namespace interpreter {
namespace {

Rows filter(Rows rows, const view::Items<view::Expr>& conjuncts) {
  std::erase_if(rows, [&](const Row& row) { return !satisfies(row, conjuncts); });
  return rows;
}

Rows slice(Rows rows, const std::optional<view::Expr>& offset, const std::optional<view::Expr>& limit) {
  const auto count = [&](const view::Expr& expr) {
    return std::min(evaluate(expr, {}).as<int64_t>(), std::ssize(rows));
  };
  if (offset) rows.erase(rows.begin(), rows.begin() + count(*offset));
  if (limit) rows.resize(count(*limit));
  return rows;
}

Rows run_scan(const view::Scan& scan, const Task& task) {
  Rows rows = task.scan(std::string(scan.table[scan.table.size() - 1]));
  for (Row& row : rows) row = pick(row, scan.columns);
  return slice(filter(rows, scan.conjuncts), std::nullopt, scan.limit);
}

Rows run_values(const view::Values& values) {
  Rows rows;
  for (const view::Items<view::Expr> row : values.rows) rows.push_back(evaluate_all(row, {}));
  return rows;
}

Rows run_project(const view::Project& project, Rows rows) {
  for (Row& row : rows) row = evaluate_all(project.values, row);
  return rows;
}

Rows run_sort(const view::Sort& sort, const Rows& input) {
  return slice(sorted_by(sort.keys, input), sort.offset, sort.limit);
}

// The arrays go side by side, and NULLs fill up the shorter ones.
Rows run_unnest(const view::Unnest& unnest, const Rows& input) {
  Rows output;
  for (const Row& row : input) {
    Rows arrays;
    size_t longest = 0;
    for (const Value& array : evaluate_all(unnest.arrays, row)) {
      arrays.push_back(array.is_null() ? Row() : array.as<Row>());
      longest = std::max(longest, arrays.back().size());
    }
    for (size_t index = 0; index < longest; ++index) {
      Row& made = output.emplace_back(row);
      for (const Row& items : arrays) made.push_back(index < items.size() ? items[index] : Value());
      if (unnest.ordinality) made.emplace_back(static_cast<int64_t>(index + 1));
    }
  }
  return output;
}

// Nothing for a row that can match no other.
std::optional<Row> join_key(const view::Join& join, const Row& row, bool is_left) {
  Row values;
  for (const view::Join::Key key : join.keys) {
    values.push_back(row.at(is_left ? key.left : key.right));
    if (values.back().is_null() && !key.nulls_match) return std::nullopt;
  }
  return values;
}

struct Matches {
  Rows pairs;
  std::set<const Row*> rows;  // Those of either side that are in a pair.
};

Matches find_matches(const view::Join& join, const Rows& left, const Rows& right) {
  const bool builds_left = join.build == view::Side::Left;
  std::map<Row, std::vector<const Row*>, RowLess> table;
  for (const Row& built : builds_left ? left : right) {
    if (const std::optional<Row> key = join_key(join, built, builds_left)) table[*key].push_back(&built);
  }
  Matches matches;
  for (const Row& probe : builds_left ? right : left) {
    const std::optional<Row> key = join_key(join, probe, !builds_left);
    if (!key) continue;
    for (const Row* built : table[*key]) {
      const Row pair = builds_left ? concatenate(*built, probe) : concatenate(probe, *built);
      if (!satisfies(pair, join.conjuncts)) continue;
      matches.pairs.push_back(pair);
      matches.rows.insert({built, &probe});
    }
  }
  return matches;
}

Rows run_join(const view::Node& node, const Rows& left, const Rows& right) {
  using enum view::JoinType;
  const auto join = node.as<view::Join>();
  const Matches matches = find_matches(join, left, right);
  const auto rows_of = [&](const Rows& side, bool matched) {
    Rows rows;
    for (const Row& row : side) {
      if (matches.rows.contains(&row) == matched) rows.push_back(row);
    }
    return rows;
  };
  if (join.type == Semi || join.type == Anti) return rows_of(left, join.type == Semi);
  if (join.type == RightSemi || join.type == RightAnti) return rows_of(right, join.type == RightSemi);
  Rows output = matches.pairs;
  if (join.type == Left || join.type == Full) {
    for (const Row& row : rows_of(left, false)) output.push_back(concatenate(row, Row(node.inputs[1].output.size())));
  }
  if (join.type == Right || join.type == Full) {
    for (const Row& row : rows_of(right, false)) output.push_back(concatenate(Row(node.inputs[0].output.size()), row));
  }
  return output;
}

// Of more than two inputs, from the left.
Rows run_set_op(const view::SetOp& set_op, const std::vector<Rows>& inputs) {
  Rows result;
  for (size_t index = 0; index < inputs.size(); ++index) {
    Rows next, combined;
    for (const Row& row : inputs[index]) next.push_back(pick(row, set_op.sources[index]));
    std::ranges::sort(next, RowLess());
    const auto out = std::back_inserter(combined);
    if (index == 0 || set_op.type == view::SetOpType::Union) {
      std::ranges::merge(result, next, out, RowLess());
    } else if (set_op.type == view::SetOpType::Intersect) {
      std::ranges::set_intersection(result, next, out, RowLess());
    } else {
      std::ranges::set_difference(result, next, out, RowLess());
    }
    const std::set<Row, RowLess> distinct(combined.begin(), combined.end());
    result = set_op.all ? combined : Rows(distinct.begin(), distinct.end());
  }
  return result;
}

Rows run_recursion(const view::Node& node, Task task) {
  const auto recursion = node.as<view::Recursion>();
  std::set<Row, RowLess> seen;
  const auto new_rows_of = [&](size_t input) {
    Rows rows;
    for (const Row& row : run_node(node.inputs[input], task)) {
      const Row picked = pick(row, recursion.sources[input]);
      if (recursion.all || seen.insert(picked).second) rows.push_back(picked);
    }
    return rows;
  };
  Rows last = new_rows_of(0);
  Rows result;
  task.working_tables[recursion.name] = &last;
  do {
    result.insert(result.end(), last.begin(), last.end());
    last = new_rows_of(1);
  } while (!last.empty());
  return result;
}

Rows run_working_scan(const view::WorkingScan& scan, const Task& task) {
  Rows rows;
  for (const Row& row : *task.working_tables.at(scan.name)) rows.push_back(pick(row, scan.columns));
  return rows;
}

Rows run_over_sorted(const view::Node& node, const std::vector<Rows>& inputs) {
  if (node.op == view::Op::Aggregate) return run_streaming_aggregate(node.as<view::Aggregate>(), inputs[0]);
  if (node.op == view::Op::Window) return run_streaming_window(node.as<view::Window>(), inputs[0]);
  if (node.op == view::Op::Join) return run_merge_join(node, inputs[0], inputs[1]);
  return slice(inputs[0], node.as<view::Sort>().offset, node.as<view::Sort>().limit);
}

Rows run_operator(const view::Node& node, const std::vector<Rows>& inputs, const Task& task) {
  if (node.sorted_input) return run_over_sorted(node, inputs);
  if (node.op == view::Op::Join && node.as<view::Join>().bloom_filter_bytes)
    return run_bloom_join(node, inputs[0], task);
  switch (node.op) {
    case view::Op::Scan: return run_scan(node.as<view::Scan>(), task);
    case view::Op::Values: return run_values(node.as<view::Values>());
    case view::Op::Receive: return task.receive(node.as<view::Receive>());
    case view::Op::Filter: return filter(inputs[0], node.as<view::Filter>().conjuncts);
    case view::Op::Project: return run_project(node.as<view::Project>(), inputs[0]);
    case view::Op::Aggregate: return run_aggregate(node.as<view::Aggregate>(), inputs[0]);
    case view::Op::Window: return run_window(node.as<view::Window>(), inputs[0]);
    case view::Op::Sort: return run_sort(node.as<view::Sort>(), inputs[0]);
    case view::Op::Unnest: return run_unnest(node.as<view::Unnest>(), inputs[0]);
    case view::Op::Join: return run_join(node, inputs[0], inputs[1]);
    case view::Op::SetOp: return run_set_op(node.as<view::SetOp>(), inputs);
    case view::Op::Recursion: return run_recursion(node, task);
    case view::Op::WorkingScan: return run_working_scan(node.as<view::WorkingScan>(), task);
    case view::Op::Write: refuse("a statement that writes");
    case view::Op::Custom:
    case view::Op::ConnectorScan: break;
  }
  refuse("this operator");
}

void check_schema(const Row& row, const view::Items<view::Column>& columns) {
  if (row.size() != columns.size()) fail(to_text(row) + " has the wrong number of columns");
  for (size_t ordinal = 0; ordinal < row.size(); ++ordinal) {
    const view::Column column = columns[ordinal];
    check_type(row[ordinal], column.type);
    if (row[ordinal].is_null() && !column.nullable) fail(std::string(column.name) + " may not be NULL");
  }
}

}  // namespace

Rows run_node(const view::Node& node, const Task& task) {
  std::vector<Rows> inputs;
  // A recursion runs its inputs itself.
  if (node.op != view::Op::Recursion) {
    for (const view::Node input : node.inputs) inputs.push_back(run_node(input, task));
  }
  Rows rows = run_operator(node, inputs, task);
  for (const Row& row : rows) check_schema(row, node.output);
  return rows;
}

}  // namespace interpreter
