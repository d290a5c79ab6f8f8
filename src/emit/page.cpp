#include "emit/page.h"

#include "emit/json_writer.h"
#include "emit/text.h"
#include "physical/names.h"
#include "plan/extensions.h"

namespace tufa::core {
namespace {

constexpr std::string_view page_markup =
#include "page.html.inc"
    ;

constexpr std::array<std::string_view, 5> page_scripts{
#include "dagre.min.js.LEGAL.txt.inc"
    ,
#include "dagre.min.js.inc"
    ,
#include "lines.js.inc"
    ,
#include "graph.js.inc"
    ,
#include "page.js.inc"
};

// What a stage's box says of it.
struct StageSummary {
  Vec<std::string_view> operators;  // Each kind once, in the order in which rows meet them.
  Vec<std::string_view> tables;
  double cost = 0;

  void add(const lowered::Node& node) {
    Workspace::check_stack();
    for (const lowered::Node* input : node.inputs) add(*input);
    cost += node.estimated_cost.value_or(0);
    const std::string_view name = std::visit([&](const auto& op) { return note(op); }, node.op);
    if (!name.empty() && std::ranges::find(operators, name) == operators.end()) operators.push_back(name);
  }

 private:
  std::string_view note(const lowered::Scan& scan) {
    tables.push_back(scan.table->name());
    return "Scan";
  }
  std::string_view note(const lowered::Write& write) {
    tables.push_back(keep(format("into {}", write.target->table->name())));
    return "Write";
  }
  std::string_view note(const lowered::ConnectorScan& scan) {
    tables.push_back(scan.connector->name);
    return "Connector";
  }
  static std::string_view note(const lowered::Values& /*op*/) { return "Values"; }
  static std::string_view note(const lowered::Filter& /*op*/) { return "Filter"; }
  static std::string_view note(const lowered::Join& /*op*/) { return "Join"; }
  static std::string_view note(const lowered::Aggregate& /*op*/) { return "Aggregate"; }
  static std::string_view note(const lowered::Window& /*op*/) { return "Window"; }
  static std::string_view note(const lowered::Unnest& /*op*/) { return "Unnest"; }
  static std::string_view note(const lowered::Recursion& /*op*/) { return "Recursion"; }
  static std::string_view note(const lowered::Sort& sort) { return sort.keys.empty() ? "Take" : "Sort"; }
  static std::string_view note(const lowered::SetOp& set_op) { return name_of(set_op.type); }
  static std::string_view note(const lowered::Custom& custom) { return custom.traits->name; }
  // The others only pass rows on, or compute columns.
  static std::string_view note(const auto& /*op*/) { return {}; }
};

// Lowering adds a few operators that have no estimate. Each passes its input's rows on, or writes them.
double rows_of(const lowered::Node& root) {
  const lowered::Node* node = &root;
  while (!node->estimated_rows && !node->inputs.empty()) node = node->inputs[0];
  return node->estimated_rows.value_or(0);
}

std::string rows_text(double rows) {
  const std::string count = count_text(rows);
  return count + (count == "1" ? " row" : " rows");
}

const StageActuals* actuals_of(const lowered::Stage& stage, const PlanInstance& plan,
                               const std::vector<StageActuals>& all) {
  if (all.empty()) return nullptr;
  std::vector<std::string> columns;
  if (stage.id == 0) {
    for (const ResultColumn& column : plan.plan->result) columns.emplace_back(column.name);
  } else {
    for (const lowered::Column& column : stage.root->output) columns.emplace_back(plan.name_of(column.id));
  }
  const auto found = std::ranges::find(all, stage.id, &StageActuals::id);
  if (all.size() == plan.plan->stages.size() && found != all.end() && found->columns == columns) return &*found;
  fail(Code::BadPlan, {}, "the figures of the run are of another plan",
       "give the same query, catalog and settings as for the run");
}

void write_stage(const lowered::Stage& stage, const PlanInstance& plan, const PageContents& contents,
                 JsonWriter& json) {
  StageSummary summary;
  summary.add(*stage.root);
  const auto write_text = [&](std::string_view text) { json.text(printable(text)); };
  json.key("id").number(stage.id);
  json.key("parallel").boolean(stage.parallel);
  json.key("operators").array(summary.operators, write_text);
  json.key("tables").array(summary.tables, write_text);
  const bool writes = std::holds_alternative<lowered::Write>(stage.root->op);
  json.key("rows").text(rows_text(rows_of(*stage.root)) + (writes ? " written" : ""));
  json.key("cost").real(std::min(summary.cost, 1e300));
  json.key("costText").text(count_text(summary.cost));
  json.key("unbounded").boolean(!stage.memory_bytes);
  json.key("memory").text(!stage.memory_bytes        ? "unbounded"
                          : *stage.memory_bytes == 0 ? "none"
                                                     : "at most " + size_text(*stage.memory_bytes));
  if (const StageActuals* actuals = actuals_of(stage, plan, contents.actuals)) {
    json.key("actual").object([&] {
      json.key("rows").text(rows_text(static_cast<double>(actuals->rows)));
      json.key("peak").text(size_text(actuals->peak_state_bytes));
    });
  }
  json.key("inputs").objects(stage.inputs, [&](const lowered::Receive* input) {
    json.key("stage").number(input->from->id);
    json.key("distribution").word(name_of(input->distribution));
    json.key("keys").array(input->keys,
                           [&](uint32_t key) { write_text(plan.name_of(input->from->root->output[key].id)); });
  });
}

std::string with_replaced(std::string text, std::string_view placeholder, std::string_view contents) {
  return std::move(text.replace(text.find(placeholder), placeholder.size(), contents));
}

}  // namespace

std::string plan_html(const PlanInstance& plan, const PageContents& contents) {
  const PlanParts parts = plan_parts(plan);
  JsonWriter json;
  json.object([&] {
    json.key("sql").text(contents.sql);
    json.key("notes").text(parts.notes);
    const std::string* text = parts.stages.data();
    json.key("stages").objects(plan.plan->stages, [&](const lowered::Stage& stage) {
      write_stage(stage, plan, contents, json);
      json.key("text").text(*text++);
    });
    json.key("steps").objects(contents.steps, [&](const PlanStep& step) {
      json.key("title").text(step.title);
      json.key("diff").text(step.diff);
      json.key("text").text(step.text);
    });
    json.key("stepsLeftOut").number(static_cast<int64_t>(contents.steps_left_out));
  });
  // Within a script element, only < can start markup. The page shows all of this as text.
  std::string data;
  for (const char c : json.finish()) data += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  // The user's text goes in last, since it may look like a placeholder.
  const std::string page = with_replaced(std::string(page_markup), "/* scripts go here */", join(page_scripts, "\n"));
  return with_replaced(page, R"({"plan": "goes here"})", data);
}

}  // namespace tufa::core
