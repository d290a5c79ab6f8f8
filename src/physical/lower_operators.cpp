#include "physical/lower_operators.h"

#include <algorithm>
#include <charconv>

#include "plan/hints.h"
#include "plan/memory.h"
#include "plan/properties.h"
#include "plan/recursion.h"
#include "plan/traits.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

using lowered::JoinKind;

// The prefix, a number, and another for a second reader.
std::string_view numbered_name(std::string_view prefix, uint32_t number, uint32_t reader) {
  constexpr size_t longest_numbers = 21;
  char* const start = allocate<char>(prefix.size() + longest_numbers);
  char* const limit = start + prefix.size() + longest_numbers;
  char* end = std::to_chars(std::ranges::copy(prefix, start).out, limit, number).ptr;
  if (reader > 1) {
    *end++ = '_';
    end = std::to_chars(end, limit, reader).ptr;
  }
  return {start, end};
}

JoinKind kind_of(JoinType type, bool is_mirrored) {
  switch (type) {
    case JoinType::Inner: return JoinKind::Inner;
    case JoinType::Left: return is_mirrored ? JoinKind::Right : JoinKind::Left;
    case JoinType::Full: return JoinKind::Full;
    case JoinType::Semi: return is_mirrored ? JoinKind::RightSemi : JoinKind::Semi;
    case JoinType::Anti: return is_mirrored ? JoinKind::RightAnti : JoinKind::Anti;
    case JoinType::Mark: break;
  }
  fail(Code::Internal, {}, "a join is of type Mark");
}

// With its inputs exchanged, for an engine that then builds on the right.
bool is_mirrored(const Node& node, const Query& query) {
  return query.engine.right_joins && node.kind == Kind::Join && node.to<Join>().builds_left;
}

// Whether it may keep values from an expression above it that would fail on them. A shared plan may hold anything.
bool filters_rows(Kind kind) {
  switch (kind) {
    case Kind::SharedScan:
    case Kind::Filter:
    case Kind::Unnest:
    case Kind::Join:
    case Kind::Recursion:
    case Kind::WorkingScan:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::SetOp: return true;
    case Kind::Barrier:
    case Kind::Scan:
    case Kind::Values:
    case Kind::Receive:
    case Kind::Project:
    case Kind::Aggregate:
    case Kind::Window:
    case Kind::Sort:
    case Kind::Apply: break;
  }
  return false;
}

ColumnSet columns_of(List<SortKey> keys) {
  ColumnSet columns;
  for (const SortKey& key : keys) columns |= key.value->columns;
  return columns;
}

}  // namespace

OperatorLowering::OperatorLowering(const Query& query, const lowered::Plan& plan, List<Shared*> shared,
                                   std::string_view prefix)
    : query_(query),
      plan_(plan),
      prefix_(prefix),
      ordinal_of_(query.column_count(), 0),
      value_of_(query.column_count(), nullptr) {
  for (const Shared* each : shared) shared_.push_back({each, static_cast<uint32_t>(shared_.size())});
  std::ranges::sort(shared_);
  defined.reserve(query.column_count());
}

const lowered::Node* OperatorLowering::lower(const Node& node) {
  Workspace::check_stack();
  const size_t count = node.inputs.size();
  const auto** inputs = allocate<const lowered::Node*>(count);
  for (size_t i = 0; i < count; ++i) inputs[i] = lower(*node.inputs[is_mirrored(node, query_) ? 1 - i : i]);
  auto* into = make<lowered::Node>();
  into->inputs = {inputs, count};
  fill(node, *into);
  return into;
}

// Its own frame, so that a deep plan takes little stack.
[[gnu::noinline]] void OperatorLowering::fill(const Node& node, lowered::Node& into) {
  size_t first = 0;
  for (const lowered::Node* input : into.inputs) {
    number_columns(input->output, first);
    first += input->output.size();
  }
  visit(node, [&](const auto& typed) { lower_operator(typed, into); });
  if (node.hints != nullptr) {
    into.hints = node.hints->for_engine;
    into.hint_text = node.hints->text;
  }
  into.has_sorted_input = node.has_sorted_input;
  into.may_drop_rows = filters_rows(node.kind) || std::ranges::any_of(into.inputs, &lowered::Node::may_drop_rows);
  if (node.properties == nullptr) return;
  into.estimated_rows = node.properties->rows;
  into.estimated_cost = node.properties->cost;
}

void OperatorLowering::number_columns(List<lowered::Column> columns, size_t first) {
  for (size_t i = 0; i < columns.size(); ++i) ordinal_of_[columns[i].id] = static_cast<uint32_t>(first + i);
}

lowered::Ordinals OperatorLowering::ordinals_of(Columns columns) const {
  auto* ordinals = allocate<uint32_t>(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) ordinals[i] = ordinal_of_[columns[i]];
  return {ordinals, columns.size()};
}

void OperatorLowering::place_columns(const ColumnSet& columns, lowered::Node& into) const {
  if (columns.empty()) return;
  Vec<lowered::Node::Place> places;
  places.reserve(columns.size());
  columns.for_each([&](ColumnId id) { places.push_back({id, ordinal_of_[id]}); });
  into.places = places.list();
}

// The columns of the `passed` inputs, and then the `added` ones.
void OperatorLowering::set_output(const Node& node, List<const lowered::Node*> passed, Columns added,
                                  lowered::Node& into) {
  static const ColumnSet none;
  const ColumnSet& not_null = plan_.has_stages ? not_null_columns(node) : none;
  size_t count = added.size();
  for (const lowered::Node* input : passed) count += input->output.size();
  auto* const output = allocate<lowered::Column>(count);
  lowered::Column* next = output;
  for (const lowered::Node* input : passed) {
    for (const lowered::Column& column : input->output) *next++ = {column.id, !not_null.contains(column.id)};
  }
  for (const ColumnId id : added) *next++ = {id, !not_null.contains(id)};
  into.output = {output, count};
}

const lowered::Node* OperatorLowering::in_order(const lowered::Node* root, Columns columns) {
  if (std::ranges::equal(root->output, columns, {}, &lowered::Column::id)) return root;
  number_columns(root->output);
  Vec<lowered::Column> output;
  Vec<const Expr*> values;
  for (const ColumnId id : columns) {
    output.push_back(root->output[ordinal_of_[id]]);
    values.push_back(query_.reference(id));
  }
  auto* project = make<lowered::Node>(lowered::Node{.op = lowered::Project{values.list(), {}, false},
                                                    .inputs = keep({root}),
                                                    .output = output.list(),
                                                    .may_drop_rows = root->may_drop_rows,
                                                    .estimated_rows = root->estimated_rows});
  place_columns(ColumnSet(columns), *project);
  return project;
}

const lowered::Node* OperatorLowering::write(const lowered::Node* rows) {
  defined.push_back(query_.write->count);
  return make<lowered::Node>(lowered::Node{.op = lowered::Write{query_.write, query_.result, query_.order},
                                           .inputs = keep({rows}),
                                           .output = keep({lowered::Column{query_.write->count, false}})});
}

void OperatorLowering::lower_operator(const Scan& scan, lowered::Node& into) {
  into.op = lowered::Scan{scan.table,
                          scan.alias,
                          scan.ordinals,
                          scan.conjuncts,
                          scan.limit,
                          scan.fields,
                          is_in_connector_ ? scan.remote : nullptr};
  defined.append(scan.columns);
  set_output(scan, {}, scan.columns, into);
  if (scan.conjuncts.empty()) return;
  number_columns(into.output);
  place_columns(columns_of(scan.conjuncts), into);
}

void OperatorLowering::lower_operator(const Values& values, lowered::Node& into) {
  into.op = lowered::Values{values.rows};
  defined.append(values.columns);
  set_output(values, {}, values.columns, into);
}

void OperatorLowering::lower_operator(const SharedScan& scan, lowered::Node& into) {
  if (plan_.has_stages) fail(Code::Internal, {}, "a stage has a SharedScan");
  const uint32_t position =
      std::ranges::lower_bound(shared_, std::pair<const Shared*, uint32_t>(scan.shared, 0))->second;
  into.op = lowered::SharedScan{&plan_.stages[position], scan.sources};
  defined.append(scan.columns);
  set_output(scan, {}, scan.columns, into);
}

void OperatorLowering::lower_operator(const Receive& receive, lowered::Node& into) {
  const lowered::Stage* from = &plan_.stages[plan_.stages.size() - 1 - receive.from->id];
  // Only a shared stage is read more than once, or under other ids than its own.
  uint32_t reader = 1;
  if (!from->shared_name.empty()) {
    reader += static_cast<uint32_t>(std::ranges::count(receives, from, &lowered::Receive::from));
    defined.append(receive.columns);
  }
  set_output(receive, {}, receive.columns, into);
  if (!receive.keys.empty() || !receive.merge_keys.empty()) number_columns(into.output);
  if (!receive.merge_keys.empty()) place_columns(columns_of(receive.merge_keys), into);
  receives.push_back(&into.op.emplace<lowered::Receive>(
      lowered::Receive{from, numbered_name(prefix_, from->id, reader), receive.distribution, ordinals_of(receive.keys),
                       receive.merge_keys}));
}

void OperatorLowering::lower_operator(const Filter& filter, lowered::Node& into) {
  into.op = lowered::Filter{filter.conjuncts};
  into.reads = columns_of(filter.conjuncts);
  place_columns(into.reads, into);
  set_output(filter, into.inputs, {}, into);
}

void OperatorLowering::lower_operator(const Project& project, lowered::Node& into) {
  const size_t first = defined.size();
  for (const Computed& column : project.computed) {
    defined.push_back(column.id);
    value_of_[column.id] = column.value;
    into.reads |= column.value->columns;
  }
  if (project.selected) {
    set_output(project, {}, *project.selected, into);
  } else {
    set_output(project, into.inputs, defined.list().subspan(first), into);
  }
  Vec<const Expr*> values;
  values.reserve(into.output.size());
  for (const lowered::Column& column : into.output)
    values.push_back(value_of_[column.id] != nullptr ? value_of_[column.id] : query_.reference(column.id));
  for (const Computed& column : project.computed) value_of_[column.id] = nullptr;
  into.op = lowered::Project{values.list(), project.computed, !project.selected};
  place_columns(columns_of(values.list()), into);
}

void OperatorLowering::add_calls(const Node& node, List<Call> calls, List<Call> whole, AggregateStep step,
                                 List<lowered::Call>& list, lowered::Node& into) {
  Vec<lowered::Call> all;
  all.reserve(calls.size());
  for (size_t i = 0; i < calls.size(); ++i) {
    const Call& call = calls[i];
    all.push_back({&call, &whole[i], step, query_.column(call.output).type});
    if (step != AggregateStep::Whole) all.back().intermediate = intermediate_of(whole[i]).format;
    if (plan_.has_stages) all.back().max_value_bytes = max_value_bytes(whole[i], query_);
    if (call.approximation != nullptr && step != AggregateStep::Merge && node.kind == Kind::Aggregate)
      approximated.push_back(&call);
    into.reads |= used_columns(call);
    defined.push_back(call.output);
  }
  list = all.list();
  place_columns(into.reads, into);
}

lowered::AggregateMemory OperatorLowering::add_memory(const Node& node) {
  // A connector's state is no worker's.
  if (!plan_.has_stages || is_in_connector_) return {};
  const NodeMemory memory = memory_of(node, query_);
  // All stages may run at once on one worker.
  if (__builtin_add_overflow(memory_bytes, memory.bytes, &memory_bytes)) memory_bytes = INT64_MAX;
  if (node.kind == Kind::Window || node.to<Aggregate>().mode != Aggregate::Mode::Final)
    unbounded.append(memory.unbounded_calls.list());
  is_bounded &= memory.unbounded_calls.empty();
  return {memory.unbounded_calls.empty(), memory.groups, memory.bytes_per_group, memory.bytes, memory.max_key_bytes};
}

void OperatorLowering::lower_operator(const Aggregate& aggregate, lowered::Node& into) {
  Vec<lowered::Ordinals> sets;
  for (const ColumnSet& set : aggregate.sets) sets.push_back(ordinals_of(set.list()));
  auto& op = into.op.emplace<lowered::Aggregate>(lowered::Aggregate{
      aggregate.mode, aggregate.partial, ordinals_of(aggregate.keys), sets.list(), {}, add_memory(aggregate)});
  const AggregateStep step = aggregate.mode == Aggregate::Mode::Direct ? AggregateStep::Whole
                             : aggregate.mode == Aggregate::Mode::Leaf ? AggregateStep::Accumulate
                                                                       : AggregateStep::Merge;
  const size_t first = defined.size();
  add_calls(aggregate, aggregate.calls, aggregate.unsplit_calls(), step, op.calls, into);
  into.reads |= ColumnSet(aggregate.keys);
  set_output(aggregate, {}, concat(aggregate.keys, defined.list().subspan(first)), into);
}

void OperatorLowering::lower_operator(const Window& window, lowered::Node& into) {
  auto& op = into.op.emplace<lowered::Window>(lowered::Window{ordinals_of(window.partition), {}});
  add_memory(window);
  const size_t first = defined.size();
  add_calls(window, window.calls, window.calls, AggregateStep::Whole, op.calls, into);
  into.reads |= ColumnSet(window.partition);
  set_output(window, into.inputs, defined.list().subspan(first), into);
}

void OperatorLowering::lower_operator(const Sort& sort, lowered::Node& into) {
  into.op = lowered::Sort{sort.keys, sort.limit, sort.offset};
  into.reads = columns_of(sort.keys);
  place_columns(into.reads, into);
  into.output = into.inputs[0]->output;
}

void OperatorLowering::lower_operator(const Unnest& unnest, lowered::Node& into) {
  const size_t first = defined.size();
  Vec<const Expr*> arrays;
  for (const Computed& item : unnest.items) {
    arrays.push_back(item.value);
    defined.push_back(item.id);
  }
  if (unnest.ordinality) defined.push_back(*unnest.ordinality);
  into.op = lowered::Unnest{arrays.list(), unnest.ordinality.has_value()};
  into.reads = columns_of(arrays.list());
  place_columns(into.reads, into);
  set_output(unnest, into.inputs, defined.list().subspan(first), into);
}

void OperatorLowering::lower_operator(const Join& join, lowered::Node& into) {
  const bool mirrored = is_mirrored(join, query_);
  const auto left_width = static_cast<uint32_t>(into.inputs[0]->output.size());
  Vec<lowered::Join::Key> keys;
  Vec<const Expr*> rest;
  // Placing the join has made each side of a key a column.
  for (const Expr* conjunct : plan_.has_stages ? join.conjuncts : Exprs()) {
    const bool equates_columns = (conjunct->op == Op::Equal || conjunct->op == Op::Same) &&
                                 conjunct->arg(0).is_column() && conjunct->arg(1).is_column();
    const uint32_t a = equates_columns ? ordinal_of_[conjunct->arg(0).id] : 0;
    const uint32_t b = equates_columns ? ordinal_of_[conjunct->arg(1).id] : 0;
    if ((a < left_width) == (b < left_width)) {
      rest.push_back(conjunct);
    } else {
      keys.push_back({std::min(a, b), std::max(a, b) - left_width, conjunct->op == Op::Same});
    }
  }
  into.op = lowered::Join{kind_of(join.type, mirrored),
                          join.builds_left && !mirrored,
                          join.conjuncts,
                          keys.list(),
                          rest.list(),
                          join.is_measured && query_.options.sql_target == Target::Postgres,
                          join.bloom_filter_bytes};
  into.reads = columns_of(join.conjuncts);
  if (!rest.empty()) place_columns(into.reads, into);
  const size_t passed = passed_inputs(join).size();
  set_output(join, mirrored ? into.inputs.last(passed) : into.inputs.first(passed), {}, into);
}

void OperatorLowering::lower_operator(const Apply& apply, lowered::Node& into) {
  if (plan_.has_stages) fail(Code::Internal, {}, "a stage has an Apply");
  into.op = lowered::Apply{apply.type, apply.conjuncts};
  into.reads = columns_of(apply.conjuncts);
  defined.append(apply.marks);
  set_output(apply, into.inputs.first(passed_inputs(apply).size()), apply.marks, into);
}

List<lowered::Ordinals> OperatorLowering::ordinals_of_sources(List<Columns> sources, const lowered::Node& node) {
  Vec<lowered::Ordinals> ordinals;
  for (const lowered::Node* input : node.inputs) {
    number_columns(input->output);
    ordinals.push_back(ordinals_of(sources[ordinals.size()]));
  }
  return ordinals.list();
}

void OperatorLowering::lower_operator(const SetOp& set_op, lowered::Node& into) {
  into.op = lowered::SetOp{set_op.type, set_op.all, ordinals_of_sources(set_op.sources, into)};
  defined.append(set_op.columns);
  set_output(set_op, {}, set_op.columns, into);
}

std::string_view OperatorLowering::working_table_name(uint32_t number) const {
  return keep(format("{}working_{}", prefix_, number));
}

void OperatorLowering::lower_operator(const Recursion& recursion, lowered::Node& into) {
  into.op = lowered::Recursion{working_table_name(recursion.working_table), recursion.all,
                               ordinals_of_sources(recursion.sources, into), is_linear(recursion)};
  defined.append(recursion.columns);
  set_output(recursion, {}, recursion.columns, into);
}

void OperatorLowering::lower_operator(const WorkingScan& scan, lowered::Node& into) {
  into.op = lowered::WorkingScan{working_table_name(scan.working_table), scan.ordinals};
  defined.append(scan.columns);
  set_output(scan, {}, scan.columns, into);
}

}  // namespace tufa::core
