#include "emit/json.h"

#include <cmath>

#include "emit/json_nodes.h"
#include "emit/sql.h"
#include "emit/text.h"
#include "plan/memory.h"

namespace tufa::core {
namespace {

constexpr int format_version = 1;

class PlanWriter {
 public:
  explicit PlanWriter(const PlanView& plan)
      : plan_(plan), query_(plan.query), labels_(query_, Labels::Of::Stages), nodes_(plan, labels_, json_) {}

  std::string write(bool with_sql) {
    json_.object([&] {
      json_.key("version").number(format_version);
      json_.key("resultSchema");
      result_schema();
      if (!query_.parameter_types.empty())
        json_.key("parameters").array(query_.parameter_types, [&](Type type) { json_.word(to_string(type)); });
      approximations();
      json_.key("memory").object([&] { memory(); });
      if (!plan_.warnings().empty())
        json_.key("warnings").array(plan_.warnings(), [&](std::string_view text) { json_.text(text); });
      if (!plan_.options.empty()) {
        json_.key("options").objects(plan_.options, [&](const PassedOption& option) {
          json_.key("name").text(option.key);
          json_.key("value").text(option.value);
        });
      }
      json_.key("stages").objects(query_.stages, [&](const Stage* each) { stage(*each, with_sql); });
    });
    return json_.finish();
  }

 private:
  void column(std::string_view name, Type type, bool nullable) {
    json_.key("name").text(name);
    json_.key("type").word(to_string(type));
    json_.key("nullable").boolean(nullable);
  }

  void result_schema() {
    json_.objects(query_.result, [&](const ResultColumn& each) { column(each.name, each.type, each.nullable); });
  }

  void approximations() {
    const List<const Call*> calls = approximated_calls(query_);
    json_.key("approximateFunctionApplied").boolean(!calls.empty());
    if (calls.empty()) return;
    json_.key("approximations").objects(calls, [&](const Call* call) {
      const Sketch& sketch = *call->function->intermediate.sketch;
      json_.key("original").text(call_text(call->approximation->original, plan_, labels_));
      json_.key("function").word(call->function->name);
      json_.key("level").word(name_of(call->approximation->level));
      json_.key("threshold").number(call->tuning.threshold);
      json_.key("expectedError").real(call->tuning.threshold == 0 ? 0 : sketch.error(call->tuning.size));
      json_.key("errorKind").word(sketch.error_kind);
    });
  }

  void memory() {
    const PlanMemory total = memory_of(query_);
    json_.key("bounded").boolean(total.blamed.empty());
    if (total.blamed.empty()) {
      json_.key("bytes").number(total.bytes);
    } else {
      json_.key("unbounded").objects(total.blamed, [&](const Call* call) {
        json_.key("call").text(call_text(*call, plan_, labels_));
        json_.key("remedy").text(remedy_for(*call, query_));
      });
    }
    json_.key("numGroupsLimit").number(query_.options.groups_limit);
    json_.key("errorOnNumGroupsLimit").boolean(query_.options.error_on_groups_limit);
    json_.key("maxValueBytes").number(query_.options.value_bytes);
    if (query_.options.aggregation_bytes > 0) json_.key("maxAggregationBytes").number(query_.options.aggregation_bytes);
  }

  void stage(const Stage& stage, bool with_sql) {
    const List<Edge> edges = edges_into(stage, query_);
    json_.key("id").number(stage.id);
    json_.key("parallel").boolean(stage.parallel);
    json_.key("inputs").objects(edges, [&](const Edge& edge) {
      json_.key("stage").number(edge.receive->from->id);
      json_.key("name").word(edge.name);
      json_.key("distribution").word(name_of(edge.receive->distribution));
      if (edge.receive->distribution != Distribution::Hash) return;
      json_.key("keys");
      nodes_.write_ordinals(edge.receive->keys, edge.receive->columns);
    });
    json_.key("schema");
    if (stage.id == 0) {
      result_schema();
    } else {
      json_.objects(stage.columns,
                    [&](ColumnId id) { column(labels_[id], query_.column(id).type, !stage.not_null.contains(id)); });
    }
    json_.key("root");
    nodes_.write_stage_root(stage, edges);
    if (query_.options.states_estimates)
      json_.key("estimatedRows").number(std::llround(std::min(stage.estimated_rows, 9e18)));
    if (!with_sql) return;
    json_.key("sql").text(stage_sql(plan_, labels_, stage, edges));
    if (const auto sql = accumulator_sql(plan_, labels_, stage, edges)) json_.key("accumulatorSql").text(*sql);
  }

  const PlanView& plan_;
  const Query& query_;
  Labels labels_;
  JsonWriter json_;
  JsonNodeWriter nodes_;
};

}  // namespace

std::string plan_json(const PlanView& plan, bool with_sql) { return PlanWriter(plan).write(with_sql); }

}  // namespace tufa::core
