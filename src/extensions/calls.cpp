#include "extensions/calls.h"

#include "binder/bind.h"

namespace tufa::core {
namespace {

ast::FrameBound syntax_of_edge(view::FrameEdge shown, const std::optional<Expression>& offset, const Handles& handles) {
  using enum FrameEdge;
  const FrameEdge edge =
      enumerator_shown_as(shown, {UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing});
  require_of_caller(offset.has_value() == (edge == Preceding || edge == Following),
                    "a frame has an offset for PRECEDING and FOLLOWING, and only for those");
  return {edge, offset ? handles.syntax_of(*offset) : nullptr};
}

const ast::Frame* syntax_of_frame(const WindowFrame& frame, const Handles& handles) {
  using enum FrameExclusion;
  return make<ast::Frame>(ast::Frame{
      enumerator_shown_as(frame.unit, {FrameUnit::Rows, FrameUnit::Range, FrameUnit::Groups}),
      syntax_of_edge(frame.start, frame.start_offset, handles), syntax_of_edge(frame.end, frame.end_offset, handles),
      enumerator_shown_as(frame.exclusion, {None, CurrentRow, Group, Ties})});
}

}  // namespace

List<ast::SortItem> syntax_of_order(const std::vector<Ordering>& keys, const Handles& handles) {
  Vec<ast::SortItem> items;
  for (const Ordering& key : keys) {
    // A literal would be taken for a position.
    const ast::Expr* value = handles.syntax_of(key.value);
    items.push_back({value->kind == ast::Expr::Kind::Literal ? as_syntax(handles.expr_of(key.value), {}) : value,
                     key.descending, key.nulls_first});
  }
  return items.list();
}

const ast::Expr* syntax_of_call(const FunctionCall& call, std::optional<ast::Exprs> partition, const Handles& handles) {
  const ast::Identifier name{Name(checked_name(call.function, handles.query()).text)};
  const List<const Function*> found = handles.query().catalog->functions_named(call.function);
  if (found.empty()) fail_unknown_function(name);
  const Function& function = *found[0];
  if (function.kind == Function::Kind::Scalar)
    fail(Code::BadCall, {}, format("{} is a scalar function", function.name), "use call()");
  require_of_caller(partition || (call.window_order.empty() && !call.frame),
                    "only a window's call has a frame or a window order");
  auto* syntax = make<ast::Call>(
      ast::Call{.name = name,
                .distinct = call.distinct,
                .within_group = function.is_ordered_set || (function.may_be_ordered_set && call.args.empty()),
                .ignore_nulls = call.ignore_nulls,
                .order = syntax_of_order(call.order, handles),
                .filter = call.filter ? handles.syntax_of(*call.filter) : nullptr});
  if (partition) {
    syntax->over =
        make<ast::Window>(ast::Window{.partition = *partition,
                                      .order = syntax_of_order(call.window_order, handles),
                                      .frame = call.frame ? syntax_of_frame(*call.frame, handles) : nullptr});
  }
  return make<ast::Expr>(
      ast::Expr{.kind = ast::Expr::Kind::Call, .args = handles.syntax_of(call.args), .call = syntax});
}

}  // namespace tufa::core
