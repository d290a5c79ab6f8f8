#include "emit/text.h"

#include <algorithm>
#include <cmath>

#include "emit/expr_writer.h"
#include "plan/build.h"
#include "plan/memory.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

std::string size_text(int64_t bytes) {
  if (bytes < 1024) return format("{} bytes", bytes);
  size_t unit = 0;
  while ((bytes >> (10 * (unit + 1))) >= 1024) ++unit;
  return format("{:.1f} {}iB", std::ldexp(static_cast<double>(bytes), -10 * static_cast<int>(unit + 1)),
                "KMGTPE"[unit]);
}

std::string count_text(double count) {
  size_t unit = 0;
  while (count >= 999.5 && unit < 4) {
    count /= 1000;
    ++unit;
  }
  return unit == 0 ? format("{:.0f}", count) : format("{:.3g}{}", count, " kMGT"[unit]);
}

std::string level_text(SettingLevel level) {
  switch (level) {
    case SettingLevel::Query: return "the query's option";
    case SettingLevel::Table: return "the table's setting";
    case SettingLevel::Cluster: return "the cluster config";
    default: return "the process's config";
  }
}

class TextWriter {
 public:
  explicit TextWriter(const PlanView& plan)
      : plan_(plan),
        query_(plan.query),
        labels_{Labels(query_, query_.stages.empty() ? Labels::Of::LogicalPlan : Labels::Of::Stages)},
        exprs_(plan.values, labels_) {}

  std::string write() {
    if (query_.stages.empty()) {
      tree(
          format("Result {}{}", result_names(), query_.order.empty() ? "" : " ordered by " + exprs_.keys(query_.order)),
          *query_.root);
      for (const Shared* shared : query_.final_shared) tree("Shared " + shared_title(shared), *shared->root);
    } else {
      tree("Stage 0 (once): " + result_names(), *query_.stages.back()->root);
      for (const Stage* stage : query_.stages) {
        if (!stage->shared_name.empty())
          tree(format("Stage {} ({}): shared {}", stage->id, place_of(*stage), stage->shared_name), *stage->root);
      }
    }
    return notes();
  }

  PlanParts write_parts() {
    PlanParts parts;
    follows_exchanges_ = false;
    for (const Stage* stage : query_.stages) {
      tree(format("Stage {} ({}): {}", stage->id, place_of(*stage),
                  stage->id == 0 ? result_names() : names(stage->columns)),
           *stage->root);
      parts.stages.push_back(std::exchange(out_, {}));
    }
    parts.notes = notes();
    return parts;
  }

 private:
  struct LabelOf {
    Labels labels;
    std::string_view operator()(ColumnId id) const { return labels[id]; }
  };

  static std::string_view place_of(const Stage& stage) { return stage.parallel ? "parallel" : "once"; }
  std::string names(Columns columns) const { return join(columns, ", ", labels_); }
  std::string result_names() const {
    return join(query_.result, ", ", [&](const ResultColumn& column) {
      const std::string_view label = labels_(column.id);
      return label == column.name ? std::string(label) : format("{} AS {}", label, column.name);
    });
  }
  std::string shared_title(const Shared* shared) const {
    return format("{} ({})", std::ranges::find(query_.final_shared, shared) - query_.final_shared.begin() + 1,
                  shared->name);
  }

  void line(std::string_view text) { out_.append(printable(text)) += '\n'; }

  // Ends the text.
  std::string notes() {
    if (!query_.stages.empty()) {
      approximations();
      memory();
    }
    for (const std::string_view note : query_.cube_notes) line(format("Cube: {}", note));
    for (const std::string_view warning : plan_.warnings()) line(format("Warning: {}", warning));
    return std::move(out_);
  }

  void tree(const std::string& title, const Node& root) {
    line(title);
    branch(root, true);
  }

  void branch(const Node& node, bool is_last) {
    Workspace::check_stack();
    out_.append(indent_).append(is_last ? "└─ " : "├─ ");
    describe_line(node);
    const size_t depth = indent_.size();
    indent_ += is_last ? "   " : "│  ";
    const auto* receive = node.as<Receive>();
    if (receive != nullptr && follows_exchanges_ && receive->from->shared_name.empty())
      branch(*receive->from->root, true);
    for (size_t i = 0; i < node.inputs.size(); ++i) branch(*node.inputs[i], i + 1 == node.inputs.size());
    indent_.resize(depth);
  }

  [[gnu::noinline]] void describe_line(const Node& node) {
    std::string text = visit(node, [&](const auto& typed) { return describe(typed); });
    if (plan_.shows_estimates && node.properties != nullptr)
      text += format("  (~{} rows)", count_text(node.properties->rows.value_or(0)));
    line(text);
  }

  std::string computed(List<Computed> columns) {
    return join(columns, ", ", [&](const Computed& column) {
      return format("{} := {}", labels_(column.id), exprs_.text(*column.value));
    });
  }
  std::string calls(List<Call> all, std::optional<Columns> partition = {}) {
    return join(all, ", ", [&](const Call& call) {
      return format("{} := {}", labels_(call.output), exprs_.call(call, partition));
    });
  }
  std::string on(Exprs conjuncts) { return conjuncts.empty() ? "" : " on " + exprs_.conjunction(conjuncts); }

  std::string describe(const Scan& scan) {
    const std::string alias = scan.alias == scan.table->name() ? "" : format(" AS {}", scan.alias);
    return format("Scan {}{} [{}]{}{}", scan.table->full_name(), alias, names(scan.columns),
                  scan.conjuncts.empty() ? "" : " where " + exprs_.conjunction(scan.conjuncts),
                  scan.limit == nullptr ? "" : " limit " + exprs_.text(*scan.limit));
  }
  std::string describe(const Values& values) {
    const std::string rows = join(values.rows, ", ", [&](Exprs row) { return format("({})", exprs_.list(row)); });
    return format("Values [{}] {}", names(values.columns), rows.empty() ? "no rows" : rows);
  }
  std::string describe(const SharedScan& scan) const {
    return format("Read shared {} [{}]", shared_title(scan.shared), names(scan.columns));
  }
  std::string describe(const Receive& receive) const {
    const Stage& from = *receive.from;
    return format("Exchange {}{} from stage {} ({}){}", name_of(receive.distribution),
                  receive.keys.empty() ? "" : format("({})", names(receive.keys)), from.id, place_of(from),
                  from.shared_name.empty() ? "" : format(", shared {} [{}]", from.shared_name, names(receive.columns)));
  }
  std::string describe(const Filter& filter) { return "Filter " + exprs_.conjunction(filter.conjuncts); }
  std::string describe(const Project& project) {
    if (!project.selected) return "Compute " + computed(project.computed);
    const ComputedIndex index(project.computed);
    return "Project " + join(*project.selected, ", ", [&](ColumnId id) {
             return index.columns().contains(id) ? computed({{Computed{id, index.value_of(id)}}})
                                                 : std::string(labels_(id));
           });
  }
  std::string describe(const Aggregate& aggregate) {
    std::string text = query_.stages.empty() ? "Aggregate" : format("Aggregate {}", name_of(aggregate.mode));
    if (aggregate.partial) text += " in parts";
    if (!aggregate.sets.empty()) {
      text += " by sets " +
              join(aggregate.sets, ", ", [&](const ColumnSet& set) { return format("({})", names(set.list())); });
    } else if (!aggregate.keys.empty()) {
      text += " by " + names(aggregate.keys);
    }
    return aggregate.calls.empty() ? text : format("{}: {}", text, calls(aggregate.calls));
  }
  std::string describe(const Window& window) { return "Window " + calls(window.calls, window.partition); }
  std::string describe(const Sort& sort) {
    std::string text = sort.keys.empty() ? "Take" : "Sort by " + exprs_.keys(sort.keys);
    if (sort.limit != nullptr) text += " limit " + exprs_.text(*sort.limit);
    return sort.offset == nullptr ? text : text + " offset " + exprs_.text(*sort.offset);
  }
  std::string describe(const Unnest& unnest) {
    return format("Unnest {}{}", computed(unnest.items),
                  unnest.ordinality ? format(" counting {}", labels_(*unnest.ordinality)) : "");
  }
  std::string describe(const Join& join) {
    return format("Join {}{}", join.type == JoinType::Inner && join.conjuncts.empty() ? "CROSS" : name_of(join.type),
                  on(join.conjuncts));
  }
  std::string describe(const Apply& apply) {
    return format("Apply {}{}{}", name_of(apply.type),
                  apply.type == JoinType::Mark ? format(" {}", labels_(apply.mark)) : "", on(apply.conjuncts));
  }
  std::string describe(const SetOp& set_op) const {
    return format("{}{} [{}] of {}", name_of(set_op.type), set_op.all ? " ALL" : "", names(set_op.columns),
                  join(set_op.sources, ", ", [&](Columns sources) { return format("[{}]", names(sources)); }));
  }

  void approximations() {
    for (const Call* call : approximated_calls(query_)) {
      const Sketch& sketch = *call->function->intermediate.sketch;
      const std::string accuracy =
          call->tuning.threshold == 0
              ? "always exact, since its threshold is off"
              : format("exact up to {} values in a group, then {:.2f}% {}", call->tuning.threshold,
                       100 * sketch.error(call->tuning.size), sketch.error_kind);
      line(format("Approximate: {} runs as {}, by {}; {}", exprs_.call(call->approximation->original),
                  call->function->name, level_text(call->approximation->level), accuracy));
    }
  }

  void memory() {
    const PlanMemory total = memory_of(query_);
    const int64_t budget = query_.options.aggregation_bytes;
    const std::string budget_text = budget == 0 ? "" : format("; the engine is to stop at {}", size_text(budget));
    if (total.blamed.empty()) {
      return line(total.bytes == 0 ? "Memory: no aggregation state"
                                   : format("Memory: at most {} of aggregation state per worker{}",
                                            size_text(total.bytes), budget_text));
    }
    line("Memory: unbounded" + budget_text);
    for (const Call* call : total.blamed)
      line(format("  {} keeps values without bound: {}", exprs_.call(*call), remedy_for(*call, query_)));
  }

  const PlanView& plan_;
  const Query& query_;
  LabelOf labels_;
  ExprWriter exprs_;
  bool follows_exchanges_ = true;
  std::string indent_;
  std::string out_;
};

}  // namespace

std::string plan_text(const PlanView& plan) { return TextWriter(plan).write(); }

PlanParts plan_parts(const PlanView& plan) { return TextWriter(plan).write_parts(); }

std::string call_text(const Call& call, const PlanView& plan, const Labels& labels) {
  const auto label = [&](ColumnId id) { return labels[id]; };
  return ExprWriter(plan.values, label).call(call);
}

}  // namespace tufa::core
