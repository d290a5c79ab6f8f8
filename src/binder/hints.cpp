#include "binder/hints.h"

#include <algorithm>
#include <array>

#include "plan/build.h"
#include "plan/hints.h"
#include "plan/traits.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

enum class HintTarget : uint8_t { Aggregate, Join, Window, SetOp, Table };

constexpr auto hint_names = std::to_array<std::pair<std::string_view, HintTarget>>({
    {"aggOptions", HintTarget::Aggregate},
    {"joinOptions", HintTarget::Join},
    {"windowOptions", HintTarget::Window},
    {"setOpOptions", HintTarget::SetOp},
    {"tableOptions", HintTarget::Table},
});

enum class Meaning : uint8_t {
  AssertsLayout,
  SkipsLeaf,
  ValuesStayApart,
  GroupsLimit,
  ErrorOnGroupsLimit,
  Trim,
  Strategy,
  Left,
  Right,
  SendsKeysOnce,
  EngineNumber,
  EngineOverflow,
  PartitionKey,
  Replicated,
  Needless,
};

struct HintKey {
  HintTarget target;
  std::string_view name;
  Meaning meaning;
};

constexpr auto hint_keys = std::to_array<HintKey>({
    {HintTarget::Aggregate, "is_partitioned_by_group_by_keys", Meaning::AssertsLayout},
    {HintTarget::Aggregate, "is_skip_leaf_stage_group_by", Meaning::SkipsLeaf},
    {HintTarget::Aggregate, "is_leaf_return_final_result", Meaning::ValuesStayApart},
    {HintTarget::Aggregate, "num_groups_limit", Meaning::GroupsLimit},
    {HintTarget::Aggregate, "error_on_num_groups_limit", Meaning::ErrorOnGroupsLimit},
    {HintTarget::Aggregate, "is_enable_group_trim", Meaning::Trim},
    {HintTarget::Aggregate, "mse_min_group_trim_size", Meaning::Needless},
    {HintTarget::Aggregate, "max_initial_result_holder_capacity", Meaning::EngineNumber},
    {HintTarget::Aggregate, "mse_max_initial_result_holder_capacity", Meaning::EngineNumber},
    {HintTarget::Join, "join_strategy", Meaning::Strategy},
    {HintTarget::Join, "left_distribution_type", Meaning::Left},
    {HintTarget::Join, "right_distribution_type", Meaning::Right},
    {HintTarget::Join, "is_colocated_by_join_keys", Meaning::AssertsLayout},
    {HintTarget::Join, "append_distinct_to_semi_join_project", Meaning::SendsKeysOnce},
    {HintTarget::Join, "max_rows_in_join", Meaning::EngineNumber},
    {HintTarget::Join, "join_overflow_mode", Meaning::EngineOverflow},
    {HintTarget::Window, "is_partitioned_by_window_keys", Meaning::AssertsLayout},
    {HintTarget::Window, "max_rows_in_window", Meaning::EngineNumber},
    {HintTarget::Window, "window_overflow_mode", Meaning::EngineOverflow},
    {HintTarget::SetOp, "is_colocated_by_set_op_keys", Meaning::AssertsLayout},
    {HintTarget::Table, "partition_key", Meaning::PartitionKey},
    {HintTarget::Table, "is_replicated", Meaning::Replicated},
    {HintTarget::Table, "partition_function", Meaning::Needless},
    {HintTarget::Table, "partition_size", Meaning::Needless},
    {HintTarget::Table, "partition_parallelism", Meaning::Needless},
});

void warn_unknown(std::string_view what, std::string_view name, const NearestName& nearest, Query& query) {
  query.warn(format("unknown {} {}{}{}", what, excerpt(name), nearest.best().empty() ? "" : "; ", nearest.hint()));
}

std::optional<HintTarget> target_of(const ast::Hint& hint, Query& query) {
  NearestName nearest(hint.name.text);
  for (const auto& [name, target] : hint_names) {
    if (hint.name.is(name)) return target;
    nearest.consider(name);
  }
  warn_unknown("hint", hint.name.text, nearest, query);
  return std::nullopt;
}

struct HintOption {
  const HintKey& key;
  std::string_view value;
  Span span;

  bool is_true() const { return equal_ignoring_case(value, "true"); }

  size_t choice(std::initializer_list<std::string_view> words) const {
    const auto* found =
        std::ranges::find_if(words, [&](std::string_view word) { return equal_ignoring_case(word, value); });
    if (found == words.end())
      fail(Code::BadSetting, span, format("the hint key {} cannot be {}", key.name, excerpt(value)),
           format("it is one of {}", join(words, ", ")));
    return found - words.begin();
  }

  int64_t count() const {
    const std::optional<int64_t> number = parse_integer(value);
    if (!number || *number < 1 || *number > INT32_MAX)
      fail(Code::BadSetting, span, format("the hint key {} cannot be {}", key.name, excerpt(value)),
           "it is a positive integer");
    return *number;
  }

  Distribution distribution() const {
    constexpr std::array named{Distribution::Hash, Distribution::Broadcast, Distribution::Random, Distribution::Local};
    return named[choice({"hash", "broadcast", "random", "local"})];
  }
};

void for_each_option(const ast::Hint& hint, HintTarget target, Span span, Query& query,
                     FunctionRef<void(const HintOption&)> use) {
  for (const auto& [name, value] : hint.options) {
    NearestName nearest(name.text);
    const auto* key = std::ranges::find_if(hint_keys, [&](const HintKey& each) {
      if (each.target == target) nearest.consider(each.name);
      return each.target == target && name.is(each.name);
    });
    key == hint_keys.end() ? warn_unknown("hint key", name.text, nearest, query) : use({*key, value, span});
  }
}

void set_strategy(const HintOption& option, Hints& hints) {
  const size_t strategy = option.choice({"hash", "dynamic_broadcast", "lookup"});
  hints.is_lookup = strategy == 2;
  if (!hints.right && !hints.is_lookup) hints.right = strategy == 0 ? Distribution::Hash : Distribution::Broadcast;
}

// Whether the operator itself needs to know of it.
bool apply_option(const HintOption& option, Hints& hints, Query& query) {
  const auto pass_on = [&](std::string_view value) {
    hints.for_engine = concat(hints.for_engine, keep({std::pair(option.key.name, keep(value))}));
    return true;
  };
  switch (option.key.meaning) {
    case Meaning::AssertsLayout:
      hints.asserts_layout = option.is_true() ? option.key.name : "";
      return option.is_true();
    case Meaning::SkipsLeaf: return hints.skips_leaf = option.is_true();
    case Meaning::ValuesStayApart: return hints.values_stay_apart = option.is_true();
    case Meaning::SendsKeysOnce: return hints.sends_keys_once = option.is_true();
    case Meaning::Strategy: set_strategy(option, hints); return true;
    case Meaning::Left: hints.left = option.distribution(); return true;
    case Meaning::Right: hints.right = option.distribution(); return true;
    case Meaning::EngineNumber: return pass_on(format("{}", option.count()));
    case Meaning::EngineOverflow: return pass_on(option.choice({"THROW", "BREAK"}) == 0 ? "THROW" : "BREAK");
    case Meaning::GroupsLimit: query.options.groups_limit = option.count(); return false;
    case Meaning::ErrorOnGroupsLimit: query.options.error_on_groups_limit = option.is_true(); return false;
    case Meaning::Trim:
      if (option.is_true())
        query.warn("is_enable_group_trim has no effect: groups are trimmed wherever that is exact, and nowhere else");
      return false;
    default: return false;
  }
}

struct OperatorHints {
  Hints* aggregate = nullptr;
  Hints* join = nullptr;
  Hints* window = nullptr;
  Hints* set_op = nullptr;

  Hints*& of(HintTarget target) {
    return target == HintTarget::Aggregate ? aggregate
           : target == HintTarget::Join    ? join
           : target == HintTarget::Window  ? window
                                           : set_op;
  }
  bool operator==(const OperatorHints&) const = default;
};

const Node* attach(const Node* node, OperatorHints hints, Nodes nested) {
  Workspace::check_stack();
  if (std::ranges::find(nested, node) != nested.end()) hints = {.set_op = hints.set_op};
  // A hint may claim a false layout, which must not change the rows that a policy keeps.
  if (hints == OperatorHints{} || node->kind == Kind::Barrier) return node;
  const Nodes inputs = map_list(node->inputs, [&](const Node* input) { return attach(input, hints, nested); });
  const Hints* own = node->kind == Kind::Aggregate ? hints.aggregate
                     : node->kind == Kind::Window  ? hints.window
                     : node->kind == Kind::SetOp   ? hints.set_op
                     : node->inputs.size() == 2    ? hints.join
                                                   : nullptr;
  if (own == nullptr || node->hints != nullptr) return with_inputs(*node, inputs);
  return visit(*node, [&](const auto& original) -> const Node* {
    Node* copy = copy_node(original, inputs);
    copy->hints = own;
    return copy;
  });
}

}  // namespace

const Node* with_hints(const Node* plan, List<ast::Hint> hints, Nodes nested, Span span, Query& query) {
  OperatorHints parsed;
  OperatorHints effective;
  for (const ast::Hint& hint : hints) {
    const std::optional<HintTarget> target = target_of(hint, query);
    if (target == HintTarget::Table)
      query.warn("the hint tableOptions has no effect here: it follows the name of a table");
    if (!target || target == HintTarget::Table) continue;
    Hints*& own = parsed.of(*target);
    if (own == nullptr) own = make<Hints>();
    std::string written;
    for_each_option(hint, *target, span, query, [&](const HintOption& option) {
      if (!apply_option(option, *own, query)) return;
      effective.of(*target) = own;
      const Meaning meaning = option.key.meaning;
      if (meaning == Meaning::AssertsLayout || meaning == Meaning::ValuesStayApart || meaning == Meaning::Left ||
          meaning == Meaning::Right)
        return;
      // The value was checked, unless it stands for a truth.
      const bool is_truth = meaning == Meaning::SkipsLeaf || meaning == Meaning::SendsKeysOnce;
      written += format("{}{}='{}'", written.empty() ? "" : ", ", option.key.name, is_truth ? "true" : option.value);
    });
    if (!written.empty())
      own->text = keep(format("{}{}{}({})", own->text, own->text.empty() ? "" : ", ", hint.name.text, written));
  }
  return attach(plan, effective, nested);
}

const Table* hinted_table(const Table& table, List<ast::Hint> hints, Span span, Query& query) {
  const Table* result = &table;
  const auto believe = [&](const HintOption& option) -> Table* {
    if (!trusts_layout_hint(format("{} of {}", option.key.name, table.name()), query)) return nullptr;
    Table* copy = make<Table>(*result);
    result = copy;
    return copy;
  };
  const auto apply = [&](const HintOption& option) {
    if (option.key.meaning == Meaning::Replicated && option.is_true() && !table.replicated) {
      if (Table* copy = believe(option)) copy->replicated = true;
    }
    if (option.key.meaning != Meaning::PartitionKey) return;
    const std::optional<uint32_t> column = table.find_column(Name(option.value));
    if (!column)
      fail(Code::UnknownColumn, span,
           format("the partition_key {} is no column of {}", excerpt(option.value), table.name()));
    if (table.partitioned_by.size() == 1 && table.partitioned_by[0] == *column) return;
    if (Table* copy = believe(option)) copy->partitioned_by = keep({*column});
  };
  for (const ast::Hint& hint : hints) {
    const std::optional<HintTarget> target = target_of(hint, query);
    if (target == HintTarget::Table) for_each_option(hint, *target, span, query, apply);
    if (target && target != HintTarget::Table) ignore_hints({&hint, 1}, "it follows the word SELECT", query);
  }
  return result;
}

void ignore_hints(List<ast::Hint> hints, std::string_view why, Query& query) {
  for (const ast::Hint& hint : hints) {
    if (target_of(hint, query)) query.warn(format("the hint {} has no effect here: {}", hint.name.text, why));
  }
}

}  // namespace tufa::core
