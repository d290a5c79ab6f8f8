// Operators that count on the order of their rows, and Bloom filters. An engine needs none of them.
#include <tufa/runtime.h>

#include <algorithm>

#include "interpreter.h"

namespace interpreter {
namespace {

// Each run is of neighbours that agree on the keys.
std::vector<Rows> runs_of(const Rows& rows, view::Ordinals keys) {
  std::vector<Rows> runs;
  for (const Row& row : rows) {
    if (runs.empty() || std::is_neq(compare(pick(row, keys), pick(runs.back().back(), keys)))) runs.emplace_back();
    runs.back().push_back(row);
  }
  return runs;
}

void append(Rows& rows, const Rows& more) { rows.insert(rows.end(), more.begin(), more.end()); }

// A key of a Bloom filter is an integer or text.
tufa::runtime::Batch batch_of(const Value& key, std::string_view& text) {
  if (key.is<int64_t>()) return tufa::runtime::Integers{{&key.as<int64_t>(), 1}};
  text = key.as<std::string>();
  return std::span<const std::string_view>(&text, 1);
}

}  // namespace

Rows merge_senders(const view::Items<view::SortKey>& keys, const std::vector<Rows>& sent) {
  Rows merged;
  for (const Rows& rows : sent) {
    Rows both;
    std::ranges::merge(merged, rows, std::back_inserter(both),
                       [&](const Row& a, const Row& b) { return std::is_lt(compare_by(keys, a, b)); });
    merged = both;
  }
  return merged;
}

Rows run_streaming_aggregate(const view::Aggregate& aggregate, const Rows& input) {
  Rows output;
  for (const Rows& group : runs_of(input, aggregate.keys)) append(output, run_aggregate(aggregate, group));
  return output;
}

Rows run_streaming_window(const view::Window& window, const Rows& input) {
  Rows output;
  for (const Rows& partition : runs_of(input, window.partition_by)) {
    for (const view::WindowCall call : window.calls) {
      const auto is_before = [&](const Row& a, const Row& b) { return std::is_lt(compare_by(call.order_by, a, b)); };
      if (!std::ranges::is_sorted(partition, is_before)) fail("a window's rows are not in its order");
    }
    append(output, run_window(window, partition));
  }
  return output;
}

Rows run_merge_join(const view::Node& node, const Rows& left, const Rows& right) {
  using enum view::JoinType;
  const auto join = node.as<view::Join>();
  std::vector<uint32_t> left_keys, right_keys;
  for (const view::Join::Key key : join.keys) {
    left_keys.push_back(key.left);
    right_keys.push_back(key.right);
  }
  const auto has_null = [](const Row& key) { return std::ranges::any_of(key, &Value::is_null); };
  Rows output;
  std::vector<bool> is_matched(right.size());
  size_t first = 0;  // The right rows before this one are behind for good.
  for (const Row& row : left) {
    const Row key = pick(row, left_keys);
    bool has_match = false;
    for (size_t next = first; next < right.size() && !has_null(key); ++next) {
      const Row other = pick(right[next], right_keys);
      if (has_null(other)) continue;
      const std::weak_ordering order = compare(other, key);
      if (std::is_gt(order)) break;
      if (std::is_lt(order)) first = next + 1;
      const Row pair = concatenate(row, right[next]);
      if (std::is_lt(order) || !satisfies(pair, join.conjuncts)) continue;
      has_match = is_matched[next] = true;
      if (join.type != Semi && join.type != Anti) output.push_back(pair);
    }
    if (join.type == (has_match ? Semi : Anti)) output.push_back(row);
    if (!has_match && (join.type == Left || join.type == Full))
      output.push_back(concatenate(row, Row(node.inputs[1].output.size())));
  }
  for (size_t index = 0; index < right.size() && join.type == Full; ++index) {
    if (!is_matched[index]) output.push_back(concatenate(Row(node.inputs[0].output.size()), right[index]));
  }
  return output;
}

// In a cluster each sender would make its own filter, and only those bytes would cross the network.
Rows run_bloom_join(const view::Node& node, const Rows& left, const Task& task) {
  using tufa::runtime::BloomFilter;
  const auto join = node.as<view::Join>();
  const int64_t bytes = join.bloom_filter_bytes.value_or(0);
  const view::Join::Key key = join.keys[0];
  std::string_view text;
  BloomFilter all = BloomFilter::create(bytes).value();
  for (const Rows& sent : task.outputs.at(node.inputs[1].as<view::Receive>().stage)) {
    BloomFilter own = BloomFilter::create(bytes).value();
    for (const Row& row : sent) {
      if (!row[key.right].is_null()) own.add(batch_of(row[key.right], text));
    }
    all.merge_serialized(own.serialize().value()).value();
  }
  Rows kept;
  for (const Row& row : left) {
    if (!row[key.left].is_null() && !all.candidates(batch_of(row[key.left], text)).value().empty()) kept.push_back(row);
  }
  return kept;
}

}  // namespace interpreter
