#include "emit/text.h"

#include <algorithm>
#include <cmath>

#include "emit/expr_writer.h"
#include "emit/sql.h"
#include "physical/names.h"
#include "plan/extensions.h"

namespace tufa::core {
namespace {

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
  explicit TextWriter(const PlanInstance& instance)
      : instance_(instance), plan_(*instance.plan), labels_{instance}, exprs_(instance.values, labels_) {}

  std::string write() {
    const lowered::Stage& last = plan_.stages.back();
    if (plan_.has_stages) {
      tree("Stage 0 (once): " + result_names(), *last.root);
    } else {
      tree(format("Result {}{}", result_names(), plan_.order.empty() ? "" : " ordered by " + exprs_.keys(plan_.order)),
           *last.root);
    }
    for (const lowered::Stage& stage : plan_.stages) {
      if (!is_shared(stage)) continue;
      tree(plan_.has_stages ? format("Stage {} ({}): shared {}", stage.id, place_of(stage), stage.shared_name)
                            : "Shared " + shared_title(stage),
           *stage.root);
    }
    return notes();
  }

  PlanParts write_parts() {
    PlanParts parts;
    follows_exchanges_ = false;
    for (const lowered::Stage& stage : plan_.stages) {
      tree(
          format("Stage {} ({}): {}", stage.id, place_of(stage), stage.id == 0 ? result_names() : names(stage.columns)),
          *stage.root);
      parts.stages.push_back(std::exchange(out_, {}));
    }
    parts.notes = notes();
    return parts;
  }

 private:
  struct LabelOf {
    const PlanInstance& instance;
    std::string_view operator()(ColumnId id) const { return instance.name_of(id); }
  };

  static bool is_shared(const lowered::Stage& stage) { return !stage.shared_name.empty(); }
  static std::string_view place_of(const lowered::Stage& stage) { return stage.parallel ? "parallel" : "once"; }
  static std::string shared_title(const lowered::Stage& stage) {
    return format("{} ({})", stage.id, stage.shared_name);
  }

  std::string names(Columns columns) const { return join(columns, ", ", labels_); }
  std::string output_names(const lowered::Node& node) const { return names(node.output_columns()); }

  std::string result_names() const {
    return join(plan_.result, ", ", [&](const ResultColumn& column) {
      const std::string_view label = labels_(column.id);
      return label == column.name ? std::string(label) : format("{} AS {}", label, column.name);
    });
  }

  void line(std::string_view text) { out_.append(printable(text)) += '\n'; }

  // Ends the text.
  std::string notes() {
    if (instance_.shows_estimates) line("Cost: " + count_text(total_cost_));
    if (plan_.has_stages) {
      approximations();
      memory();
    }
    for (const std::string_view note : plan_.view_notes) line(note);
    for (const std::string_view warning : instance_.warnings()) line(format("Warning: {}", warning));
    return std::move(out_);
  }

  void tree(const std::string& title, const lowered::Node& root) {
    line(title);
    branch(root, true);
  }

  void branch(const lowered::Node& node, bool is_last) {
    Workspace::check_stack();
    out_.append(indent_).append(is_last ? "└─ " : "├─ ");
    describe_line(node);
    const size_t depth = indent_.size();
    indent_ += is_last ? "   " : "│  ";
    const auto* receive = std::get_if<lowered::Receive>(&node.op);
    if (receive != nullptr && follows_exchanges_ && !is_shared(*receive->from)) branch(*receive->from->root, true);
    if (const auto* scan = std::get_if<lowered::ConnectorScan>(&node.op)) branch(*scan->pushed, true);
    for (size_t i = 0; i < node.inputs.size(); ++i) branch(*node.inputs[i], i + 1 == node.inputs.size());
    indent_.resize(depth);
  }

  [[gnu::noinline]] void describe_line(const lowered::Node& node) {
    std::string text = std::visit([&](const auto& op) { return describe(op, node); }, node.op);
    if (instance_.shows_estimates && node.estimated_rows)
      text += format("  (~{} rows)", count_text(*node.estimated_rows));
    const double cost = node.estimated_cost.value_or(0);
    if (instance_.shows_estimates && cost >= 0.5) text += " cost " + count_text(cost);
    total_cost_ += cost;
    line(text);
  }

  std::string assignment(ColumnId column, const Expr& value) {
    if (value.is_column() && value.id == column) return std::string(labels_(column));
    return format("{} := {}", labels_(column), exprs_.text(value));
  }

  // Of the last columns.
  std::string assignments(List<lowered::Column> columns, Exprs values) {
    const lowered::Column* column = columns.last(values.size()).data();
    return join(values, ", ", [&](const Expr* value) { return assignment(column++->id, *value); });
  }

  std::string calls(List<lowered::Call> all, std::optional<Columns> partition = {}) {
    return join(all, ", ", [&](const lowered::Call& call) {
      return format("{} := {}", labels_(call.applied->output), exprs_.call(*call.applied, partition));
    });
  }

  std::string on(Exprs conjuncts) { return conjuncts.empty() ? "" : " on " + exprs_.conjunction(conjuncts); }

  std::string describe(const lowered::Scan& scan, const lowered::Node& node) {
    const bool is_renamed = !scan.alias.empty() && scan.alias != scan.table->name();
    const std::string alias = is_renamed ? format(" AS {}", scan.alias) : "";
    const std::string fields = join(scan.fields, ", ", [&](const FieldPath& read) {
      return format("{}.{}", labels_(node.output[read.column].id), join(read.names, "."));
    });
    const bool is_pruned = scan.remote != nullptr && scan.remote->partitions;
    return format("Scan {}{} [{}]{}{}{}{}", scan.table->full_name(), alias, output_names(node),
                  is_pruned ? " partitions " + join(*scan.remote->partitions, ", ") : "",
                  fields.empty() ? "" : " only " + fields,
                  scan.conjuncts.empty() ? "" : " where " + exprs_.conjunction(scan.conjuncts),
                  scan.limit == nullptr ? "" : " limit " + exprs_.text(*scan.limit));
  }

  std::string describe(const lowered::Values& values, const lowered::Node& node) {
    const std::string rows = join(values.rows, ", ", [&](Exprs row) { return format("({})", exprs_.list(row)); });
    return format("Values [{}] {}", output_names(node), rows.empty() ? "no rows" : rows);
  }

  std::string describe(const lowered::SharedScan& scan, const lowered::Node& node) const {
    return format("Read shared {} [{}]", shared_title(*scan.from), output_names(node));
  }

  std::string describe(const lowered::Receive& receive, const lowered::Node& node) {
    const lowered::Stage& from = *receive.from;
    const std::string keys = join(receive.keys, ", ", [&](uint32_t key) { return labels_(node.output[key].id); });
    return format("Exchange {}{} from stage {} ({}){}{}", name_of(receive.distribution),
                  receive.keys.empty() ? "" : format("({})", keys), from.id, place_of(from),
                  receive.merge_keys.empty() ? "" : ", merging by " + exprs_.keys(receive.merge_keys),
                  is_shared(from) ? format(", shared {} [{}]", from.shared_name, output_names(node)) : "");
  }

  std::string describe(const lowered::Filter& filter, const lowered::Node& /*node*/) {
    return "Filter " + exprs_.conjunction(filter.conjuncts);
  }

  std::string describe(const lowered::Project& project, const lowered::Node& node) {
    if (project.policy_of != nullptr)
      return format("Policy of {} [{}]", project.policy_of->full_name(), output_names(node));
    if (project.keeps_input) return "Compute " + assignments(node.output, project.values.last(project.computed.size()));
    return "Project " + assignments(node.output, project.values);
  }

  std::string describe(const lowered::Aggregate& aggregate, const lowered::Node& node) {
    std::string text = plan_.has_stages ? format("Aggregate {}", name_of(aggregate.mode)) : "Aggregate";
    if (aggregate.is_partial) text += " in parts";
    if (node.has_sorted_input) text += " (streaming)";
    if (!aggregate.sets.empty()) {
      text += " by sets " + join(aggregate.sets, ", ",
                                 [&](lowered::Ordinals set) { return format("({})", names(node.input_columns(set))); });
    } else if (!aggregate.keys.empty()) {
      text += " by " + names(node.input_columns(aggregate.keys));
    }
    return aggregate.calls.empty() ? text : format("{}: {}", text, calls(aggregate.calls));
  }

  std::string describe(const lowered::Window& window, const lowered::Node& node) {
    return (node.has_sorted_input ? "Window (streaming) " : "Window ") +
           calls(window.calls, node.input_columns(window.partition));
  }

  std::string describe(const lowered::Sort& sort, const lowered::Node& node) {
    const char* verb = node.has_sorted_input ? "Take (already sorted) by " : "Sort by ";
    std::string text = sort.keys.empty() ? "Take" : verb + exprs_.keys(sort.keys);
    if (sort.limit != nullptr) text += " limit " + exprs_.text(*sort.limit);
    return sort.offset == nullptr ? text : text + " offset " + exprs_.text(*sort.offset);
  }

  std::string describe(const lowered::Unnest& unnest, const lowered::Node& node) {
    if (!unnest.has_ordinality) return "Unnest " + assignments(node.output, unnest.arrays);
    return format("Unnest {} counting {}", assignments(node.output.first(node.output.size() - 1), unnest.arrays),
                  labels_(node.output.back().id));
  }

  std::string describe(const lowered::Join& join, const lowered::Node& node) {
    std::string method = join.builds_left ? " (build left)" : "";
    if (node.has_sorted_input) method = " (merge)";
    if (join.bloom_filter_bytes > 0) method = format(" (Bloom filter of {} KiB)", join.bloom_filter_bytes / 1024);
    const bool crosses = join.kind == lowered::JoinKind::Inner && join.conjuncts.empty();
    return format("Join {}{}{}", crosses ? "CROSS" : name_of(join.kind), method, on(join.conjuncts));
  }

  std::string describe(const lowered::Apply& apply, const lowered::Node& node) {
    return format("Apply {}{}{}", name_of(apply.type),
                  apply.type == JoinType::Mark ? format(" {}", labels_(node.output.back().id)) : "",
                  on(apply.conjuncts));
  }

  std::string describe(const lowered::SetOp& set_op, const lowered::Node& node) const {
    size_t input = 0;
    const auto sources = [&](lowered::Ordinals each) {
      return format("[{}]", names(node.input_columns(each, input++)));
    };
    return format("{}{} [{}] of {}", name_of(set_op.type), set_op.all ? " ALL" : "", output_names(node),
                  join(set_op.sources, ", ", sources));
  }

  std::string describe(const lowered::Recursion& recursion, const lowered::Node& node) const {
    return format("Recursion {} UNION{} [{}] from [{}], then [{}]", recursion.name, recursion.all ? " ALL" : "",
                  output_names(node), names(node.input_columns(recursion.sources[0], 0)),
                  names(node.input_columns(recursion.sources[1], 1)));
  }

  std::string describe(const lowered::WorkingScan& scan, const lowered::Node& node) const {
    return format("Read last round of {} [{}]", scan.name, output_names(node));
  }

  std::string describe(const lowered::Write& write, const lowered::Node& /*node*/) {
    const WriteTarget& target = *write.target;
    const std::string columns = join(write.values, ", ", [&](const ResultColumn& column) {
      const std::string_view label = labels_(column.id);
      return label == column.name ? std::string(label) : format("{} := {}", column.name, label);
    });
    return format("Write {}{} {} [{}]{}", name_of(target.mode), target.temporary ? " temporary" : "",
                  target.table->full_name(), columns,
                  plan_.has_stages || write.order.empty() ? "" : " ordered by " + exprs_.keys(write.order));
  }

  std::string describe(const lowered::Custom& custom, const lowered::Node& node) {
    const CustomTraits& traits = *custom.traits;
    return format("{} {}({}) [{}]{}", traits.is_table_function ? "Table function" : "Custom", traits.name,
                  exprs_.list(custom.args), names(node.output_columns().last(custom.own_columns)),
                  traits.payload.empty() ? "" : " " + quote(traits.payload, '\''));
  }

  std::string describe(const lowered::ConnectorScan& scan, const lowered::Node& node) const {
    const std::optional<Target> dialect = plan_.has_stages ? scan.connector->dialect : std::nullopt;
    return format("Connector {} [{}]{}{}", scan.connector->name, output_names(node),
                  scan.handle.empty() ? "" : " " + quote(scan.handle, '\''),
                  dialect ? ": " + pushed_sql(instance_, *scan.pushed, *dialect) : "");
  }

  void approximations() {
    for (const Call* call : plan_.approximated) {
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
    const int64_t budget = plan_.options->aggregation_bytes;
    const std::string budget_text = budget == 0 ? "" : format("; the engine is to stop at {}", size_text(budget));
    if (plan_.unbounded.empty()) {
      return line(plan_.memory_bytes == 0 ? "Memory: no aggregation state"
                                          : format("Memory: at most {} of aggregation state per worker{}",
                                                   size_text(plan_.memory_bytes), budget_text));
    }
    line("Memory: unbounded" + budget_text);
    for (const lowered::Unbounded& each : plan_.unbounded)
      line(format("  {} keeps values without bound: {}", blamed_text(each, instance_), each.remedy));
  }

  const PlanInstance& instance_;
  const lowered::Plan& plan_;
  LabelOf labels_;
  ExprWriter exprs_;
  double total_cost_ = 0;
  bool follows_exchanges_ = true;
  std::string indent_;
  std::string out_;
};

}  // namespace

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

std::string plan_text(const PlanInstance& plan) { return TextWriter(plan).write(); }

PlanParts plan_parts(const PlanInstance& plan) { return TextWriter(plan).write_parts(); }

std::string blamed_text(const lowered::Unbounded& unbounded, const PlanInstance& plan) {
  return unbounded.call != nullptr ? call_text(*unbounded.call, plan) : std::string(unbounded.operator_name);
}

std::string call_text(const Call& call, const PlanInstance& plan) {
  const auto label = [&](ColumnId id) { return plan.name_of(id); };
  return ExprWriter(plan.values, label).call(call);
}

}  // namespace tufa::core
