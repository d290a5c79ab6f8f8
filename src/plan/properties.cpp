#include "plan/properties.h"

#include <algorithm>

#include "plan/stages.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

ColumnSet derive_outer(const Node& node) {
  ColumnSet outer;
  for (const Node* input : node.inputs) outer |= outer_columns(*input);
  // A shortcut: a set operation reads only its inputs' own columns, and may have thousands of inputs.
  if (node.kind == Kind::SetOp) return outer;
  outer |= used_columns(node);
  for (const Node* input : node.inputs) outer -= output_of(*input);
  return outer;
}

ColumnSet not_null_of_join(const Node& node, JoinType type, Exprs conjuncts) {
  if (type == JoinType::Full) return {};
  ColumnSet columns = not_null_columns(*node.left());
  if (type == JoinType::Inner) columns |= not_null_columns(*node.right());
  if (!keeps_unmatched_left_rows(type)) columns |= null_rejected_by(conjuncts) & output_of(node);
  return columns;
}

ColumnSet not_null_of_calls(const Node& node, bool has_rows) {
  const ColumnSet& input = not_null_columns(*node.input());
  ColumnSet columns = node.kind == Kind::Window ? input : input & node.to<Aggregate>().common_keys();
  for (const Call& call : calls_of(node)) {
    const auto nullable = [&](const Expr* arg) { return may_be_null(*arg, input); };
    const bool has_values = has_rows && call.filter == nullptr && call.frame == nullptr &&
                            call.function->nulls == Nulls::Propagate && std::ranges::none_of(call.args, nullable);
    // A LEAF yields intermediate values, which may be NULL whatever the final result is.
    const bool is_partial = node.kind == Kind::Aggregate && node.to<Aggregate>().mode == Aggregate::Mode::Leaf;
    if (!is_partial && (call.function->nulls == Nulls::Never || has_values)) columns.add(call.output);
  }
  return columns;
}

ColumnSet not_null_of_set_op(const SetOp& set_op) {
  ColumnSet columns;
  for (size_t i = 0; i < set_op.columns.size(); ++i) {
    size_t sure = 0;
    const size_t deciding = set_op.type == SetOp::Type::Except ? 1 : set_op.inputs.size();
    for (size_t k = 0; k < deciding; ++k)
      sure += not_null_columns(*set_op.inputs[k]).contains(set_op.sources[k][i]) ? 1 : 0;
    if (set_op.type == SetOp::Type::Intersect ? sure > 0 : sure == deciding) columns.add(set_op.columns[i]);
  }
  return columns;
}

template <class Test>
ColumnSet columns_where(Columns columns, Test&& holds_at) {
  ColumnSet chosen;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (holds_at(i)) chosen.add(columns[i]);
  }
  return chosen;
}

ColumnSet derive_not_null(const Node& node) {
  switch (node.kind) {
    case Kind::Scan: {
      const Scan& scan = node.to<Scan>();
      return columns_where(scan.columns, [&](size_t i) { return scan.table->columns[scan.ordinals[i]].not_null; });
    }
    case Kind::Values:
      return columns_where(node.to<Values>().columns, [&](size_t i) {
        return std::ranges::none_of(node.to<Values>().rows, [&](Exprs row) { return may_be_null(*row[i], {}); });
      });
    case Kind::SharedScan: {
      const auto& scan = node.to<SharedScan>();
      return columns_where(scan.columns, [&](size_t i) { return scan.shared->not_null.contains(scan.sources[i]); });
    }
    case Kind::Receive: {
      const Stage& from = *node.to<Receive>().from;
      return columns_where(node.to<Receive>().columns,
                           [&](size_t i) { return from.not_null.contains(from.columns[i]); });
    }
    case Kind::Filter:
      return not_null_columns(*node.input()) | (null_rejected_by(node.to<Filter>().conjuncts) & output_of(node));
    case Kind::Project: {
      ColumnSet columns = not_null_columns(*node.input());
      for (const Computed& column : node.to<Project>().computed) {
        if (!may_be_null(*column.value, columns)) columns.add(column.id);
      }
      return columns;
    }
    case Kind::Aggregate: return not_null_of_calls(node, !node.to<Aggregate>().has_empty_set());
    case Kind::Window: return not_null_of_calls(node, true);
    case Kind::Sort: return not_null_columns(*node.input());
    case Kind::Unnest: {
      ColumnSet columns = not_null_columns(*node.input());
      if (const std::optional<ColumnId> ordinality = node.to<Unnest>().ordinality) columns.add(*ordinality);
      return columns;
    }
    case Kind::Join: return not_null_of_join(node, node.to<Join>().type, node.to<Join>().conjuncts);
    case Kind::Apply: return not_null_of_join(node, node.to<Apply>().type, node.to<Apply>().conjuncts);
    case Kind::WorkingScan: return {};
    case Kind::Barrier: return not_null_columns(*node.input()) & output_of(node);
    case Kind::Custom: {
      const auto& custom = node.to<Custom>();
      const ColumnSet own = columns_where(
          custom.columns, [&](size_t i) { return custom.traits->not_null.contains(static_cast<uint32_t>(i)); });
      return custom.traits->passes_input ? own | not_null_columns(*node.input()) : own;
    }
    case Kind::ConnectorScan: {
      const auto& scan = node.to<ConnectorScan>();
      return columns_where(scan.columns,
                           [&](size_t i) { return not_null_columns(*scan.pushed).contains(scan.sources[i]); });
    }
    case Kind::Recursion: {
      const auto& recursion = node.to<Recursion>();
      return columns_where(recursion.columns, [&](size_t i) {
        return not_null_columns(*recursion.input()).contains(recursion.sources[0][i]) &&
               not_null_columns(*recursion.step()).contains(recursion.sources[1][i]);
      });
    }
    case Kind::SetOp: break;
  }
  return not_null_of_set_op(node.to<SetOp>());
}

const ColumnSet& derived(const Node& node, std::optional<ColumnSet> Properties::* member,
                         ColumnSet (*derive)(const Node&)) {
  std::optional<ColumnSet>& known = properties_of(node).*member;
  if (known) return *known;
  Workspace::check_stack();
  return known.emplace(derive(node));
}

}  // namespace

const ColumnSet& output_of(const Node& node) { return derived(node, &Properties::output, derive_output); }
const ColumnSet& outer_columns(const Node& node) { return derived(node, &Properties::outer, derive_outer); }
const ColumnSet& not_null_columns(const Node& node) { return derived(node, &Properties::not_null, derive_not_null); }

std::optional<Equality> as_equality(const Expr& conjunct, const ColumnSet& left, const ColumnSet& right) {
  if ((conjunct.op != Op::Equal && conjunct.op != Op::Same) || !conjunct.is_movable()) return std::nullopt;
  for (const size_t first : {0, 1}) {
    const Expr* a = conjunct.args[first];
    const Expr* b = conjunct.args[1 - first];
    if (!a->columns.empty() && !b->columns.empty() && a->columns.subset_of(left) && b->columns.subset_of(right)) {
      return Equality{a, b, &conjunct};
    }
  }
  return std::nullopt;
}

}  // namespace tufa::core
