#include "cli/walk_view.h"

namespace tufa::cli {
namespace {

size_t walk(const view::Node& node);
size_t walk(const view::Expr& expr);
size_t walk(const view::SortKey& key) { return walk(key.value); }
size_t walk(const view::Column& column) { return column.name.size(); }
size_t walk(const view::Join::Key& key) { return key.left + key.right; }
size_t walk(const std::optional<view::Expr>& expr) { return expr ? walk(*expr) : 0; }
size_t walk(const view::Call& call);
size_t walk(const view::WindowCall& call);

template <class T>
size_t walk(const view::Items<T>& items) {
  size_t count = 0;
  for (const T& item : items) count += walk(item);
  return count;
}

size_t walk(const view::Expr& expr) {
  if (expr.kind == view::ExprKind::Literal) return expr.value().index();
  return (expr.kind == view::ExprKind::Call && expr.function() ? 2 : 1) + walk(expr.args);
}

size_t walk(const view::Call& call) { return walk(call.args) + walk(call.filter) + walk(call.within_group); }

size_t walk(const view::WindowCall& call) { return walk(static_cast<const view::Call&>(call)) + walk(call.order_by); }

// Its own frame, so that a deep plan takes little stack.
[[gnu::noinline]] size_t walk_operator(const view::Node& node) {
  switch (node.op) {
    case view::Op::Scan: return walk(node.as<view::Scan>().conjuncts);
    case view::Op::Values: return walk(node.as<view::Values>().rows);
    case view::Op::Receive: return node.as<view::Receive>().keys.size();
    case view::Op::Filter: return walk(node.as<view::Filter>().conjuncts);
    case view::Op::Project: return walk(node.as<view::Project>().values);
    case view::Op::Aggregate: return walk(node.as<view::Aggregate>().calls);
    case view::Op::Window: return walk(node.as<view::Window>().calls);
    case view::Op::Sort: return walk(node.as<view::Sort>().keys);
    case view::Op::Unnest: return walk(node.as<view::Unnest>().arrays);
    case view::Op::SetOp: return node.as<view::SetOp>().sources.size();
    case view::Op::Recursion: return node.as<view::Recursion>().sources.size();
    case view::Op::WorkingScan: return node.as<view::WorkingScan>().columns.size();
    case view::Op::Write: return walk(node.as<view::Write>().declared);
    case view::Op::Custom: return walk(node.as<view::Custom>().args);
    case view::Op::ConnectorScan: return node.as<view::ConnectorScan>().sql.size();
    case view::Op::Join: break;
  }
  const auto join = node.as<view::Join>();
  return walk(join.keys) + walk(join.conjuncts);
}

size_t walk(const view::Node& node) { return walk_operator(node) + walk(node.output) + walk(node.inputs); }

}  // namespace

size_t walk_view(const view::Plan& plan) {
  size_t count = walk(plan.result_schema);
  for (const view::Stage& stage : plan.stages) count += walk(stage.root);
  return count;
}

}  // namespace tufa::cli
