#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/time_zones.h"
#include "plan/build.h"
#include "plan/traverse.h"
#include "types/time_zone.h"

namespace tufa::core {
namespace {

// Fills in what `window` takes from the named one. A definition sees only those before it.
ast::Window resolve(const ast::Window& window, List<ast::NamedWindow> defined) {
  if (window.base.empty()) return window;
  Workspace::check_stack();
  const auto is_it = [&](const ast::NamedWindow& each) { return each.name.name == window.base.name; };
  const auto found = std::ranges::find_if(defined, is_it);
  if (found == defined.end()) {
    NearestName nearest(window.base.name.text);
    for (const ast::NamedWindow& each : defined) nearest.consider(each.name.name.text);
    fail(Code::UnknownWindow, window.base.span, format("unknown window {}", excerpt(window.base.name.text)),
         nearest.hint());
  }
  if (const auto again = std::find_if(found + 1, defined.end(), is_it); again != defined.end()) {
    fail(Code::DuplicateName, again->name.span, format("WINDOW defines {} twice", excerpt(window.base.name.text)));
  }
  ast::Window merged = resolve(*found->window, defined.first(found - defined.begin()));
  const bool adds = !window.order.empty() || window.frame != nullptr;
  if (!window.partition.empty() || (!window.order.empty() && !merged.order.empty()) ||
      (adds && merged.frame != nullptr)) {
    fail(Code::InvalidQuery, window.span, format("this overrides a part of window {}", excerpt(window.base.name.text)),
         "it can only add an ORDER BY or a frame to one that has neither that nor a frame");
  }
  if (!window.order.empty()) merged.order = window.order;
  if (window.frame != nullptr) merged.frame = window.frame;
  return merged;
}

const Expr* bind_offset(const ast::Expr* syntax, const ast::Frame& frame, const Call& call, Block& block) {
  if (syntax == nullptr) return nullptr;
  Type type = TypeId::BigInt;
  if (frame.unit == FrameUnit::Range) {
    if (call.window_order.size() != 1)
      fail(Code::InvalidQuery, frame.span, "RANGE with an offset needs exactly one ORDER BY key");
    type = call.window_order[0].value->type;
    if (!type.is_number() && !type.is_temporal())
      fail(Code::TypeMismatch, frame.span, format("{} has no distances for RANGE", to_string(type)));
  }
  const Expr* offset = bind_beside(*syntax, type, block);
  if (offset->op == Op::Null) fail(Code::InvalidQuery, syntax->span, "the offset of a frame cannot be NULL");
  if (offset->type.is(TypeId::Null) || is_string_literal(*offset)) {
    offset = coerce(offset, type.is_temporal() ? Type::interval(true) : type, block.query, syntax->span);
  }
  const bool suits = frame.unit != FrameUnit::Range ? offset->type.is_integer()
                     : type.is_number()
                         ? offset->type.is_number()
                         : offset->type.is(TypeId::Interval) || (type.is(TypeId::Date) && offset->type.is_integer());
  if (!suits)
    fail(Code::TypeMismatch, syntax->span, format("the offset of this frame cannot be {}", to_string(offset->type)));
  if (is_negative_literal(*offset, block.query)) {
    fail(Code::InvalidQuery, syntax->span, "the offset of a frame cannot be negative");
  }
  return offset;
}

void bind_frame(const ast::Frame& frame, Call& call, Block& block) {
  if (rank_of(frame.start.edge) > rank_of(frame.end.edge) || frame.start.edge == FrameEdge::UnboundedFollowing ||
      frame.end.edge == FrameEdge::UnboundedPreceding) {
    fail(Code::InvalidQuery, frame.span, "this frame ends before it starts");
  }
  if (frame.unit == FrameUnit::Range && (frame.start.offset != nullptr || frame.end.offset != nullptr)) {
    call.window_order = map_list(call.window_order, [&](SortKey key) {
      if (!is_instant(key.value->type)) return key;
      if (!is_utc(block.query.options.time_zone))
        refuse(frame.span, "RANGE with an offset over a TIMESTAMP WITH TIME ZONE outside UTC",
               "order by it AT TIME ZONE 'UTC'");
      key.value = local_time(key.value, block.query);
      return key;
    });
  }
  const Expr* start = bind_offset(frame.start.offset, frame, call, block);
  const Expr* end = bind_offset(frame.end.offset, frame, call, block);
  if (call.function->kind == Function::Kind::Window && !call.function->reads_frame) return;
  call.frame = make<Frame>(Frame{frame.unit, frame.start.edge, frame.end.edge, frame.exclusion});
  call.frame_start = start;
  call.frame_end = end;
}

// Windows over the same expression must get the same column, to share an exchange.
ColumnId partition_column(const ast::Expr& syntax, Block& block) {
  const Expr* value = block.over_groups(bind_expr(syntax, block));
  for (const Step& step : block.before_windows) {
    if (step.value != nullptr && same_expr(*step.value, *value, block.query.literals)) return step.column;
  }
  return block.as_column(value, "partition_key", syntax.span);
}

}  // namespace

const Expr* bind_window_call(const ast::Expr& syntax, List<const Function*> candidates, Exprs suffix, Block& block) {
  if (!allows_windows(block.clause)) {
    fail(Code::InvalidQuery, syntax.span, format("a window function cannot stand in {}", describe(block.clause)),
         block.clause == Clause::Where || block.clause == Clause::Having ? "use QUALIFY" : "");
  }
  const InClause in_window(block, Clause::WindowArgument);
  const ast::Window window =
      resolve(*syntax.call->over, block.select != nullptr ? block.select->windows.list() : List<ast::NamedWindow>());
  CallTypes types;
  Call call = bind_call_parts(syntax, candidates, suffix, block, types);
  ColumnSet partition;
  for (const ast::Expr* key : window.partition) partition.add(partition_column(*key, block));
  Vec<SortKey> order;
  for (const ast::SortItem& item : window.order) {
    order.push_back(sort_key(item, bind_expr(*item.value, block), block.query.options));
    require_type(*order.back().value, item.value->span);
  }
  call.window_order = order.list();
  if (window.frame != nullptr) bind_frame(*window.frame, call, block);
  call = map_exprs(call, [&](const Expr* expr) { return block.over_groups(expr); });
  call.output = block.query.add_column({keep(lower(call.function->name)), types.computed});
  block.windows.push_back({partition.list(), call});
  return make_cast(block.query.reference(call.output), types.seen);
}

const Node* build_windows(const Node* input, Block& block) {
  if (block.windows.empty()) return input;
  input = apply_steps(input, block.before_windows);
  // Rows that are partitioned by (a) need no exchange for (a, b), so shorter keys go first. A window without
  // PARTITION BY brings all rows to one worker, so it goes last.
  std::ranges::stable_sort(block.windows, [](const WindowCall& a, const WindowCall& b) {
    if (a.partition.empty() || b.partition.empty()) return !a.partition.empty();
    return std::ranges::lexicographical_compare(a.partition, b.partition);
  });
  for (const WindowCall* next = block.windows.begin(); next != block.windows.end();) {
    auto* window = make_node<Window>(input);
    window->partition = next->partition;
    Vec<Call> calls;
    for (; next != block.windows.end() && std::ranges::equal(next->partition, window->partition); ++next)
      calls.push_back(next->call);
    window->calls = calls.list();
    input = window;
  }
  return input;
}

}  // namespace tufa::core
