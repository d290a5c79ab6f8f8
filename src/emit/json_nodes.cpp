#include "emit/json_nodes.h"

#include "plan/build.h"
#include "plan/hints.h"
#include "plan/memory.h"
#include "plan/operators.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {

JsonNodeWriter::JsonNodeWriter(const PlanView& plan, const Labels& labels, JsonWriter& json)
    : plan_(plan), labels_(labels), json_(json), ordinal_of_(plan.query.column_count(), 0) {}

void JsonNodeWriter::write_stage_root(const Stage& stage, List<Edge> edges) {
  next_edge_ = edges.data();
  write(*stage.root);
}

void JsonNodeWriter::write_ordinals(Columns columns, Columns among) {
  number_columns(among);
  ordinals(columns);
}

// `op` comes first for people; the other fields follow the inputs, whose columns they refer to.
Columns JsonNodeWriter::write(const Node& node) {
  Workspace::check_stack();
  Columns output;
  json_.object([&] {
    json_.key("op").word(name_of(node.kind));
    Vec<Columns> inputs;
    json_.key("inputs").array(node.inputs, [&](const Node* input) { inputs.push_back(write(*input)); });
    output = write_own_fields(node, inputs.list());
  });
  return output;
}

[[gnu::noinline]] Columns JsonNodeWriter::write_own_fields(const Node& node, List<Columns> inputs) {
  Vec<ColumnId> output;
  if (const auto* aggregate = node.as<Aggregate>()) output.append(aggregate->keys);
  for (const Columns passed : inputs.first(passed_inputs(node).size())) output.append(passed);
  add_defined_columns(node, output);
  output_ = node.kind == Kind::Project ? node.to<Project>().selected.value_or(output.list()) : output.list();
  inputs_ = inputs;
  size_t first = 0;
  for (const Columns input : inputs) number_columns(input, std::exchange(first, first + input.size()));
  visit(node, [&](const auto& typed) { fields(typed); });
  if (node.hints != nullptr && !node.hints->for_engine.empty()) {
    json_.key("hints").objects(node.hints->for_engine, [&](const auto& hint) {
      json_.key("name").word(hint.first);
      json_.key("value").word(hint.second);
    });
  }
  return output_;
}

void JsonNodeWriter::number_columns(Columns columns, size_t first) {
  for (size_t i = 0; i < columns.size(); ++i) ordinal_of_[columns[i]] = static_cast<uint32_t>(first + i);
}

void JsonNodeWriter::ordinals(Columns columns) {
  json_.array(columns, [&](ColumnId id) { json_.number(ordinal_of_[id]); });
}

void JsonNodeWriter::named_columns(Columns columns) {
  json_.key("columns").objects(columns, [&](ColumnId id) {
    json_.key("name").text(labels_[id]);
    json_.key("type").word(to_string(plan_.query.column(id).type));
  });
}

[[gnu::noinline]] void JsonNodeWriter::leaf(const Expr& expr) {
  if (expr.op == Op::Parameter) return json_.key("parameter").number(expr.id);
  json_.key("literal");
  if (expr.op != Op::Literal) return expr.op == Op::Null ? json_.null() : json_.boolean(expr.op == Op::True);
  // As text, which keeps every digit in any JSON reader.
  const auto write_value = [&](const Value& value) {
    if (value.kind == Value::Kind::Text) return json_.text(value.text);
    json_.word(to_string(value, expr.type.element()));
  };
  const Value& value = plan_.values[expr.id];
  value.kind == Value::Kind::Many ? json_.array(value.items, write_value) : write_value(value);
}

void JsonNodeWriter::expr(const Expr& expr) {
  Workspace::check_stack();
  json_.object([&] {
    if (expr.is_column()) return json_.key("column").number(ordinal_of_[expr.id]);
    if (is_leaf(expr.op)) {
      leaf(expr);
    } else {
      json_.key("call").word(name_of(expr));
      json_.key("args");
      exprs(expr.args);
    }
    json_.key("type").word(to_string(expr.type));
  });
}

void JsonNodeWriter::exprs(Exprs list) {
  json_.array(list, [&](const Expr* each) { expr(*each); });
}

void JsonNodeWriter::condition(std::string_view key, Exprs conjuncts) {
  if (conjuncts.empty() || conjuncts[0] == nullptr) return;
  json_.key(key);
  expr(*make_and(conjuncts));
}

void JsonNodeWriter::sort_keys(List<SortKey> keys) {
  json_.objects(keys, [&](const SortKey& key) {
    condition("value", {&key.value, 1});
    json_.key("descending").boolean(key.descending);
    json_.key("nullsFirst").boolean(key.nulls_first);
  });
}

void JsonNodeWriter::call(const Call& call) {
  json_.key("function").word(call.function->name);
  json_.key("name").text(labels_[call.output]);
  json_.key("type").word(to_string(plan_.query.column(call.output).type));
  json_.key("args");
  exprs(call.args);
  if (call.distinct) json_.key("distinct").boolean(true);
  condition("filter", {&call.filter, 1});
  if (!call.order.empty()) {
    json_.key("withinGroup");
    sort_keys(call.order);
  }
  if (!call.params.empty()) json_.key("params").text(call.params);
  if (call.intermediate != nullptr) json_.key("intermediate").word(call.intermediate->format);
  if (const Sketch* sketch = call.function->intermediate.sketch) {
    json_.key("sketch").object([&] {
      json_.key("size").number(call.tuning.size);
      if (call.tuning.threshold > 0) json_.key("threshold").number(call.tuning.threshold);
      json_.key("expectedError").real(sketch->error(call.tuning.size));
      json_.key("errorKind").word(sketch->error_kind);
    });
  }
  if (const int64_t bytes = max_value_bytes(call, plan_.query); bytes > 0) json_.key("maxValueBytes").number(bytes);
}

void JsonNodeWriter::frame(const Call& call) {
  const Frame frame = call.frame != nullptr ? *call.frame
                                            : Frame{FrameUnit::Range, FrameEdge::UnboundedPreceding,
                                                    FrameEdge::CurrentRow, FrameExclusion::None};
  json_.key("frame").object([&] {
    json_.key("unit").word(name_of(frame.unit));
    json_.key("start").word(name_of(frame.start));
    condition("startOffset", {&call.frame_start, 1});
    json_.key("end").word(name_of(frame.end));
    condition("endOffset", {&call.frame_end, 1});
    json_.key("exclude").word(name_of(frame.exclusion));
  });
}

void JsonNodeWriter::memory(const Node& node) {
  const NodeMemory memory = memory_of(node, plan_.query);
  json_.key("memory").object([&] {
    json_.key("bounded").boolean(memory.blamed.empty());
    json_.key("groups").number(memory.groups);
    if (!memory.blamed.empty()) return;
    json_.key("bytesPerGroup").number(memory.bytes_per_group);
    json_.key("bytes").number(memory.bytes);
    if (memory.max_key_bytes > 0) json_.key("maxKeyBytes").number(memory.max_key_bytes);
  });
}

void JsonNodeWriter::fields(const Scan& scan) {
  json_.key("table").array(scan.table->path, [&](const Name& part) { json_.text(part.text); });
  json_.key("columns").objects(scan.ordinals, [&](uint32_t ordinal) {
    json_.key("name").text(scan.table->columns[ordinal].name.text);
    json_.key("type").word(to_string(scan.table->columns[ordinal].type));
  });
  number_columns(scan.columns);
  condition("filter", scan.conjuncts);
  condition("limit", {&scan.limit, 1});
}

void JsonNodeWriter::fields(const Values& values) {
  named_columns(values.columns);
  json_.key("rows").array(values.rows, [&](Exprs row) { exprs(row); });
}

void JsonNodeWriter::fields(const Receive& receive) {
  json_.key("stage").number(receive.from->id);
  json_.key("name").word(next_edge_++->name);
}

void JsonNodeWriter::fields(const Filter& filter) { condition("condition", filter.conjuncts); }

void JsonNodeWriter::fields(const Project& project) {
  const ComputedIndex computed(project.computed);
  json_.key("columns").objects(output_, [&](ColumnId id) {
    json_.key("name").text(labels_[id]);
    json_.key("value");
    expr(computed.columns().contains(id) ? *computed.value_of(id) : *plan_.query.reference(id));
  });
}

void JsonNodeWriter::fields(const Aggregate& aggregate) {
  json_.key("mode").word(name_of(aggregate.mode));
  json_.key("keys");
  ordinals(aggregate.keys);
  if (!aggregate.sets.empty())
    json_.key("groupingSets").array(aggregate.sets, [&](const ColumnSet& set) { ordinals(set.list()); });
  json_.key("calls").objects(aggregate.calls, [&](const Call& each) { call(each); });
  memory(aggregate);
}

void JsonNodeWriter::fields(const Window& window) {
  json_.key("partitionBy");
  ordinals(window.partition);
  json_.key("calls").objects(window.calls, [&](const Call& each) {
    call(each);
    if (each.ignore_nulls) json_.key("ignoreNulls").boolean(true);
    json_.key("orderBy");
    sort_keys(each.window_order);
    if (each.function->kind == Function::Kind::Aggregate || each.function->reads_frame) frame(each);
  });
}

void JsonNodeWriter::fields(const Sort& sort) {
  json_.key("keys");
  sort_keys(sort.keys);
  condition("limit", {&sort.limit, 1});
  condition("offset", {&sort.offset, 1});
}

void JsonNodeWriter::fields(const Unnest& unnest) {
  json_.key("arrays").array(unnest.items, [&](const Computed& item) { expr(*item.value); });
  json_.key("ordinality").boolean(unnest.ordinality.has_value());
}

void JsonNodeWriter::fields(const Join& join) {
  const ColumnSet left(inputs_[0]);
  const ColumnSet right(inputs_[1]);
  Vec<Equality> keys;
  Vec<const Expr*> rest;
  for (const Expr* conjunct : join.conjuncts) {
    const std::optional<Equality> equality = as_equality(*conjunct, left, right);
    equality ? keys.push_back(*equality) : rest.push_back(conjunct);
  }
  json_.key("type").word(name_of(join.type));
  json_.key("keys").objects(keys, [&](const Equality& key) {
    json_.key("left").number(ordinal_of_[key.left->id]);
    json_.key("right").number(static_cast<int64_t>(ordinal_of_[key.right->id] - inputs_[0].size()));
    json_.key("nullsMatch").boolean(key.conjunct->op == Op::Same);
  });
  condition("condition", rest.list());
}

void JsonNodeWriter::fields(const SetOp& set_op) {
  json_.key("type").word(name_of(set_op.type));
  json_.key("all").boolean(set_op.all);
  named_columns(set_op.columns);
  const Columns* input = inputs_.data();
  json_.key("sources").array(set_op.sources, [&](Columns sources) { write_ordinals(sources, *input++); });
}

void JsonNodeWriter::fields(const Node& logical_only) {
  fail(Code::Internal, {}, format("a stage has an {} node", name_of(logical_only.kind)));
}

}  // namespace tufa::core
