#include "emit/pictures.h"

#include "emit/text.h"
#include "physical/names.h"

namespace tufa::core {
namespace {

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

}  // namespace tufa::core
