#pragma once

#include "emit/json_writer.h"
#include "emit/plan_view.h"

namespace tufa::core {

// Writes a stage's operators. Here column ids become ordinals into a node's inputs, laid side by side.
class JsonNodeWriter {
 public:
  JsonNodeWriter(const PlanView& plan, const Labels& labels, JsonWriter& json);

  void write_stage_root(const Stage& stage, List<Edge> edges);
  // Of `columns`, among `among`.
  void write_ordinals(Columns columns, Columns among);

 private:
  // Returns its output.
  Columns write(const Node& node);
  Columns write_own_fields(const Node& node, List<Columns> inputs);
  void number_columns(Columns columns, size_t first = 0);
  void ordinals(Columns columns);
  void named_columns(Columns columns);
  void expr(const Expr& expr);
  void leaf(const Expr& expr);
  void exprs(Exprs list);
  void condition(std::string_view key, Exprs conjuncts);
  void sort_keys(List<SortKey> keys);
  void call(const Call& call);
  void frame(const Call& call);
  void memory(const Node& node);

  void fields(const Scan& scan);
  void fields(const Values& values);
  void fields(const Receive& receive);
  void fields(const Filter& filter);
  void fields(const Project& project);
  void fields(const Aggregate& aggregate);
  void fields(const Window& window);
  void fields(const Sort& sort);
  void fields(const Unnest& unnest);
  void fields(const Join& join);
  void fields(const SetOp& set_op);
  [[noreturn]] static void fields(const Node& logical_only);

  const PlanView& plan_;
  const Labels& labels_;
  JsonWriter& json_;
  Vec<uint32_t> ordinal_of_;
  List<Columns> inputs_;
  Columns output_;
  const Edge* next_edge_ = nullptr;
};

}  // namespace tufa::core
