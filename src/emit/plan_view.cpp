#include "emit/plan_view.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "plan/traverse.h"

namespace tufa::core {
namespace {

using Counts = std::unordered_map<Name, uint32_t, NameHash>;

template <class Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<size_t>(value)];
}

Columns columns_in_plan(const Query& query, Labels::Of which) {
  Vec<ColumnId> defined;
  const auto add = [&](const Node& root) {
    for_each_node(root, root.kinds, [&](const Node& node) { add_defined_columns(node, defined); });
  };
  if (which == Labels::Of::Stages) {
    for (const Stage* stage : query.stages) add(*stage->root);
  } else {
    for (const Shared* shared : query.final_shared) add(*shared->root);
    add(*query.root);
  }
  std::ranges::sort(defined);
  defined.truncate(static_cast<size_t>(std::ranges::unique(defined).begin() - defined.begin()));
  return defined.list();
}

}  // namespace

Labels::Labels(const Query& query, Of which) {
  labels_.reserve(query.column_count());
  for (ColumnId id = 0; id < query.column_count(); ++id) labels_.push_back(query.column(id).name);
  const Columns columns = columns_in_plan(query, which);
  Counts wanted(columns.size());
  for (const ColumnId id : columns) ++wanted[Name(labels_[id])];
  Counts taken(columns.size());
  for (const ColumnId id : columns) {
    const Column& column = query.column(id);
    const bool qualifies = wanted[Name(column.name)] > 1 && !column.qualifier.empty();
    const std::string_view stem = qualifies ? keep(format("{}.{}", column.qualifier, column.name)) : column.name;
    uint32_t& uses = taken[Name(stem)];
    labels_[id] = stem;
    while (++uses > 1) {
      labels_[id] = keep(format("{}_{}", stem, uses));
      if (!wanted.contains(Name(labels_[id])) && taken.emplace(Name(labels_[id]), 1).second) break;
    }
  }
}

List<Edge> edges_into(const Stage& stage, const Query& query) {
  Vec<Edge> edges;
  std::unordered_map<const Stage*, uint32_t> reads;
  for_each_node(*stage.root, mask_of(Kind::Receive), [&](const Node& node) {
    const auto& receive = node.to<Receive>();
    const uint32_t read = ++reads[receive.from];
    edges.push_back({&receive, keep(read == 1 ? format("{}{}", query.edge_prefix, receive.from->id)
                                              : format("{}{}_{}", query.edge_prefix, receive.from->id, read))});
  });
  return edges.list();
}

List<std::string_view> tables_in(const Stage& stage) {
  Vec<std::string_view> names;
  for_each_node(*stage.root, mask_of(Kind::Scan),
                [&](const Node& scan) { names.push_back(scan.to<Scan>().table->name()); });
  return names.list();
}

List<const Call*> approximated_calls(const Query& query) {
  Vec<const Call*> calls;
  if (!query.options.use_approximate_function) return {};
  for (const Stage* stage : query.stages) {
    for_each_node(*stage->root, mask_of(Kind::Aggregate), [&](const Node& node) {
      for (const Call& call : calls_of(node)) {
        if (call.approximation != nullptr && call.leaf == nullptr) calls.push_back(&call);
      }
    });
  }
  return calls.list();
}

std::string_view name_of(Distribution distribution) {
  return pick(distribution, {"hash", "broadcast", "random", "local", "singleton"});
}
std::string_view name_of(JoinType type) { return pick(type, {"INNER", "LEFT", "FULL", "SEMI", "ANTI", "MARK"}); }
std::string_view name_of(Aggregate::Mode mode) { return pick(mode, {"DIRECT", "LEAF", "FINAL"}); }
std::string_view name_of(SetOp::Type type) { return pick(type, {"UNION", "INTERSECT", "EXCEPT"}); }
std::string_view name_of(SettingLevel level) {
  return pick(level, {"default", "process", "cluster", "table", "query"});
}
std::string_view name_of(FrameUnit unit) { return pick(unit, {"ROWS", "RANGE", "GROUPS"}); }
std::string_view name_of(FrameEdge edge) {
  return pick(edge, {"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"});
}
std::string_view name_of(FrameExclusion exclusion) {
  return pick(exclusion, {"NO OTHERS", "CURRENT ROW", "GROUP", "TIES"});
}

}  // namespace tufa::core
