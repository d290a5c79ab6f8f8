#include "emit/pictures.h"

#include "emit/json_writer.h"
#include "emit/text.h"
#include "physical/names.h"

namespace tufa::core {
namespace {

constexpr std::string_view page =
#include "page.html.inc"
    ;

void add_tables(const lowered::Node& node, Vec<std::string_view>& names) {
  Workspace::check_stack();
  if (const auto* scan = std::get_if<lowered::Scan>(&node.op)) names.push_back(scan->table->name());
  if (const auto* write = std::get_if<lowered::Write>(&node.op))
    names.push_back(keep(format("into {}", write->target->table->name())));
  for (const lowered::Node* input : node.inputs) add_tables(*input, names);
}

// Lines set flush left.
std::string dot_label(std::string_view text) {
  constexpr size_t widest = 130;
  std::string label = "\"";
  for (std::string_view line : split(text.substr(0, text.find_last_not_of('\n') + 1), '\n')) {
    size_t end = std::min(line.size(), widest);
    while (end < line.size() && (line[end] & 0xC0) == 0x80) ++end;
    for (const char c : line.substr(0, end))
      label += c == '"' || c == '\\' ? format("\\{}", c) : c == '&' ? "&amp;" : std::string(1, c);
    label += end < line.size() ? "...\\l" : "\\l";
  }
  return label + '"';
}

}  // namespace

std::string plan_dot(const PlanInstance& plan) {
  std::string dot = "digraph plan {\n  rankdir=BT;\n  node [shape=box, fontname=\"monospace\"];\n";
  const PlanParts parts = plan_parts(plan);
  for (size_t i = 0; i < parts.stages.size(); ++i) {
    const lowered::Stage& stage = plan.plan->stages[i];
    dot += format("  stage{} [label={}{}];\n", stage.id, dot_label(parts.stages[i]),
                  stage.parallel ? ", peripheries=2" : "");
    for (const lowered::Receive* input : stage.inputs) {
      dot += format("  stage{} -> stage{} [label=\"{}\"];\n", input->from->id, stage.id, name_of(input->distribution));
    }
  }
  return dot + format("  label={};\n}}\n", dot_label(parts.notes));
}

std::string plan_html(const PlanInstance& plan, std::string_view sql, const std::vector<PlanStep>& steps) {
  const PlanParts parts = plan_parts(plan);
  JsonWriter json;
  json.object([&] {
    json.key("sql").text(sql);
    json.key("notes").text(parts.notes);
    const std::string* text = parts.stages.data();
    json.key("stages").objects(plan.plan->stages, [&](const lowered::Stage& stage) {
      json.key("id").number(stage.id);
      json.key("parallel").boolean(stage.parallel);
      json.key("text").text(*text++);
      Vec<std::string_view> tables;
      add_tables(*stage.root, tables);
      json.key("tables").array(tables, [&](std::string_view name) { json.text(name); });
      json.key("inputs").objects(stage.inputs, [&](const lowered::Receive* input) {
        json.key("stage").number(input->from->id);
        json.key("distribution").word(name_of(input->distribution));
      });
    });
    json.key("steps").objects(steps, [&](const PlanStep& step) {
      json.key("title").text(step.title);
      json.key("diff").text(step.diff);
      json.key("text").text(step.text);
    });
  });
  // Within a script element, only < can start markup. The page shows all of this as text.
  std::string data;
  for (const char c : json.finish()) data += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  constexpr std::string_view placeholder = "{\"plan\": \"goes here\"}";
  return std::string(page).replace(page.find(placeholder), placeholder.size(), data);
}

}  // namespace tufa::core
