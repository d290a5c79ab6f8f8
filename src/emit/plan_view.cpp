#include "emit/plan_view.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "plan/traverse.h"

namespace tufa::core {
namespace {

// A count for each name, in the arena.
class Counts {
 public:
  explicit Counts(size_t names) : slots_(std::bit_ceil(2 * names + 1), nullptr) {}

  uint32_t& operator[](const Name& name) {
    size_t i = (name.hash * 0x9E3779B1U) >> 8;
    for (;; ++i) {
      Entry*& entry = slots_[i & (slots_.size() - 1)];
      if (entry == nullptr) return (entry = make<Entry>(Entry{name}))->count;
      if (entry->name == name) return entry->count;
    }
  }

 private:
  struct Entry {
    Name name;
    uint32_t count = 0;
  };

  Vec<Entry*> slots_;
};

std::string_view joined(std::string_view first, char separator, std::string_view second) {
  char* text = allocate<char>(first.size() + 1 + second.size());
  *std::ranges::copy(first, text).out = separator;
  std::ranges::copy(second, text + first.size() + 1);
  return {text, first.size() + 1 + second.size()};
}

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
  // Each column brings up to three names: its own, a qualified one and a numbered one.
  Counts wanted(3 * columns.size());
  Vec<const uint32_t*> rivals;
  rivals.reserve(columns.size());
  for (const ColumnId id : columns) rivals.push_back(&++wanted[Name(labels_[id])]);
  Counts taken(3 * columns.size());
  const uint32_t* const* next_rivals = rivals.begin();
  for (const ColumnId id : columns) {
    const Column& column = query.column(id);
    const bool qualifies = **next_rivals++ > 1 && !column.qualifier.empty();
    const std::string_view stem = qualifies ? joined(column.qualifier, '.', column.name) : column.name;
    uint32_t& uses = taken[Name(stem)];
    labels_[id] = stem;
    while (++uses > 1) {
      labels_[id] = joined(stem, '_', std::to_string(uses));
      const Name numbered(labels_[id]);
      if (wanted[numbered] != 0 || taken[numbered] != 0) continue;
      taken[numbered] = 1;
      break;
    }
  }
}

List<Edge> edges_into(const Stage& stage, const Query& query) {
  Vec<Edge> edges;
  // Only a shared stage is read more than once.
  std::unordered_map<const Stage*, uint32_t> reads;
  const std::string_view prefix = query.edge_prefix.substr(0, query.edge_prefix.size() - 1);
  for_each_node(*stage.root, mask_of(Kind::Receive), [&](const Node& node) {
    const auto& receive = node.to<Receive>();
    const uint32_t read = receive.from->shared_name.empty() ? 1 : ++reads[receive.from];
    const std::string_view name = joined(prefix, query.edge_prefix.back(), std::to_string(receive.from->id));
    edges.push_back({&receive, read == 1 ? name : joined(name, '_', std::to_string(read))});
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
