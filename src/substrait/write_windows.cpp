#include "substrait/writer.h"

// A window is written as expressions of a projection, which more consumers read than the relation.
namespace tufa::core::substrait {

Message Writer::bound_of(FrameEdge edge, const Expr* offset) {
  if (edge == FrameEdge::UnboundedPreceding || edge == FrameEdge::UnboundedFollowing)
    return Message().message(pb::bound::unbounded, {});
  const Value* count = offset != nullptr && offset->type.is_integer() ? terms.constant_of(*offset) : nullptr;
  if (edge == FrameEdge::CurrentRow || (count != nullptr && count->exact == 0))
    return Message().message(pb::bound::current_row, {});
  const uint32_t side = edge == FrameEdge::Preceding ? pb::bound::preceding : pb::bound::following;
  if (count != nullptr && count->exact > 0 && (target.is_specification || count->exact <= INT32_MAX))
    return Message().message(side, Message().number(pb::distance::offset, static_cast<int64_t>(count->exact)));
  if (!target.is_specification || offset == nullptr)
    target.cannot_say("a frame whose offset is no small integer literal");
  return Message().message(side, pb::distance::offset_expr, terms.lower(*offset).message);
}

Message Writer::frame_of(const lowered::Call& call) {
  using enum FrameEdge;
  Frame frame =
      call.frame().value_or(Frame{FrameUnit::Rows, UnboundedPreceding, UnboundedFollowing, FrameExclusion::None});
  if (frame.unit == FrameUnit::Groups) target.cannot_say("a frame of GROUPS");
  if (frame.exclusion != FrameExclusion::None) target.cannot_say("EXCLUDE in a frame");
  const bool has_offset = call.frame() && (call.applied->frame_start != nullptr || call.applied->frame_end != nullptr);
  if (frame.unit == FrameUnit::Range && has_offset && !target.is_specification)
    target.cannot_say("a RANGE with an offset");
  const auto distance = [&](FrameEdge edge, const Expr* offset) {
    const Value* count = offset != nullptr ? terms.constant_of(*offset) : nullptr;
    return count != nullptr ? count->to_double() * rank_of(edge) : 0;
  };
  if (has_offset && !target.is_specification && frame.start != UnboundedPreceding && frame.end != UnboundedFollowing &&
      distance(frame.start, call.applied->frame_start) > distance(frame.end, call.applied->frame_end))
    target.cannot_say("a frame that ends before it starts");
  // Without an order, all rows are peers.
  if (frame.unit == FrameUnit::Range && call.applied->window_order.empty())
    frame = {FrameUnit::Rows, UnboundedPreceding, UnboundedFollowing, FrameExclusion::None};
  return Message()
      .number(pb::window_function::bounds_type, frame.unit == FrameUnit::Rows ? pb::Rows : pb::Range)
      .message(pb::window_function::lower_bound, bound_of(frame.start, call.applied->frame_start))
      .message(pb::window_function::upper_bound, bound_of(frame.end, call.applied->frame_end));
}

// The operands, and then the results.
Rel Writer::with_windows(Calls& calls) {
  const Rel input = calls.operands();
  Vec<NamedTerm> columns;
  for (size_t i = 0; i < calls.first_result(); ++i) columns.push_back({input.columns[i].id, column_of(input, i)});
  for (const Calls::Result& result : calls.results()) {
    const Message call = Message().message(pb::expression::window_function, result.function);
    columns.push_back({result.column.id, {call, result.column.type, result.column.nullable}});
  }
  Rel rel = project(input, columns.list());
  rel.order = {};
  rel.names = Rel::Names::OfCalls;
  return rel;
}

Rel Writer::lower(const lowered::Window& op, const lowered::Node& node, List<Rel> inputs) {
  if (target.is_minimal) target.cannot_say("a window function");
  Calls calls(*this, inputs[0]);
  Vec<NamedTerm> columns = all_of(inputs[0]);
  for (const NamedTerm& column : columns) calls.operand(column.term);
  calls.start_results_at(static_cast<uint32_t>(columns.size()));
  Message partition;
  for (const ColumnId id : node.input_columns(op.partition))
    partition.message(pb::window_function::partitions, calls.operand(terms.as_key(terms.column_with(id))).message);
  for (const lowered::Call& call : op.calls) {
    const core::Call& applied = *call.applied;
    Message over = frame_of(call).fields_of(partition);
    for (const SortKey& key : applied.window_order) {
      const Term value = terms.as_key(terms.lower(*key.value));
      over.message(pb::window_function::sorts, sort_field({calls.operand(value), key.descending, key.nulls_first}));
    }
    columns.push_back({applied.output, calls.window_call(call, over)});
  }
  return project(with_windows(calls), columns.list());
}

Rel Writer::numbered(const Rel& input, Columns partition, List<SortKey> order) {
  const Message unbounded = Message().message(pb::bound::unbounded, {});
  Message over = Message()
                     .number(pb::window_function::bounds_type, pb::Rows)
                     .message(pb::window_function::lower_bound, unbounded)
                     .message(pb::window_function::upper_bound, unbounded);
  Calls calls(*this, input);
  Vec<NamedTerm> columns = all_of(input);
  for (const NamedTerm& column : columns) calls.operand(column.term);
  const auto key_of = [&](ColumnId id) { return calls.operand(terms.as_key(terms.column_with(id))); };
  for (const ColumnId id : partition) over.message(pb::window_function::partitions, key_of(id).message);
  for (const SortKey& key : order)
    over.message(pb::window_function::sorts, sort_field({key_of(key.value->id), key.descending, key.nulls_first}));
  calls.start_results_at(static_cast<uint32_t>(columns.size()));
  columns.push_back({new_id(), calls.row_number(over)});
  return project(with_windows(calls), columns.list());
}

// The consumer lets filters pass a sort with a limit, and miscounts one limit under another. Neither passes a window.
Rel Writer::limited_by_window(const Rel& input, List<SortKey> order, const Expr* count, const Expr* offset) {
  const Rel rows = numbered(input, {}, order);
  const Term number = column_of(rows, rows.columns.size() - 1);
  const auto amount = [&](const Expr* expr) {
    return expr != nullptr ? std::optional(terms.lower(*expr)) : std::nullopt;
  };
  const auto [skipped, kept] = literal_counts(amount(count), amount(offset));
  Rel rel = filter(rows, terms.both(terms.compare(Op::Greater, number, terms.integer(skipped)),
                                    terms.compare(Op::LessOrEqual, number, terms.integer(skipped + kept))));
  rel.is_repeatable &= count == nullptr && offset == nullptr;
  return rel;
}

// No consumer may move a filter past a limit, even one that keeps every row.
Rel Writer::fence(const Rel& input) {
  if (target.moves_filters) return limited_by_window(input, {}, nullptr, nullptr);
  return target.is_specification ? fetch(input, terms.integer(INT64_MAX), {}) : input;
}

}  // namespace tufa::core::substrait
