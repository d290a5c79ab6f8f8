#include "plan/recursion.h"

namespace tufa::core {
namespace {

bool reads_row_by_row(const Node& node, uint32_t table) {
  Workspace::check_stack();
  const auto reads = [&](const Node* input) { return working_tables_read_by(*input).contains(table); };
  const auto through_join = [&](JoinType type, bool may_be_right) {
    if (!reads(node.right())) return type != JoinType::Full && reads_row_by_row(*node.left(), table);
    return may_be_right && type == JoinType::Inner && !reads(node.left()) && reads_row_by_row(*node.right(), table);
  };
  switch (node.kind) {
    case Kind::WorkingScan: return node.to<WorkingScan>().working_table == table;
    case Kind::Filter:
    case Kind::Project:
    case Kind::Unnest: return reads_row_by_row(*node.input(), table);
    case Kind::Custom:
      return node.to<Custom>().traits->is_table_function && !node.inputs.empty() &&
             reads_row_by_row(*node.input(), table);
    case Kind::Join: return through_join(node.to<Join>().type, true);
    case Kind::Apply: return through_join(node.to<Apply>().type, false);
    case Kind::Scan:
    case Kind::Values:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Aggregate:
    case Kind::Window:
    case Kind::Sort:
    case Kind::SetOp:
    case Kind::Barrier:
    case Kind::ConnectorScan:
    case Kind::Recursion: break;
  }
  return false;
}

}  // namespace

BitSet working_tables_read_by(const Node& root) {
  if ((root.kinds & mask_of(Kind::WorkingScan, Kind::SharedScan)) == 0) return {};
  if (const auto* scan = root.as<WorkingScan>()) return {scan->working_table};
  if (const auto* scan = root.as<SharedScan>()) return scan->shared->working_tables;
  Workspace::check_stack();
  BitSet tables;
  for (const Node* input : root.inputs) tables |= working_tables_read_by(*input);
  if (const auto* recursion = root.as<Recursion>()) tables -= BitSet{recursion->working_table};
  return tables;
}

bool is_linear(const Recursion& recursion) { return reads_row_by_row(*recursion.step(), recursion.working_table); }

}  // namespace tufa::core
