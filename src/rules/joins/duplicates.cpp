#include "rules/joins/duplicates.h"

#include "plan/traverse.h"

namespace tufa::core {

Duplicates duplicates_below(const Node& node, size_t input, Duplicates above) {
  switch (node.kind) {
    case Kind::Aggregate: {
      const auto ignores = [](const Call& call) {
        return call.distinct || call.function->ignores_duplicates || call.is_grouping();
      };
      return std::ranges::all_of(node.to<Aggregate>().calls, ignores) && !is_volatile(node) ? Duplicates::DoNotCount
                                                                                            : Duplicates::Count;
    }
    case Kind::Recursion: return node.to<Recursion>().all ? Duplicates::Count : Duplicates::DoNotCount;
    case Kind::SetOp:
      if (!node.to<SetOp>().all) return Duplicates::DoNotCount;
      return node.to<SetOp>().type == SetOp::Type::Union ? above : Duplicates::Count;
    case Kind::Join:
      if (input == 1 && !yields_right_columns(node.to<Join>().type) && !is_volatile(node))
        return Duplicates::DoNotCount;
      return above == Duplicates::Count || is_volatile(node) ? Duplicates::Count : Duplicates::CostTime;
    case Kind::Filter:
    case Kind::Project: return above == Duplicates::Count || is_volatile(node) ? Duplicates::Count : above;
    case Kind::Scan:
    case Kind::Values:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Window:
    case Kind::Sort:
    case Kind::Unnest:
    case Kind::Barrier:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::WorkingScan:
    case Kind::Apply: break;
  }
  return Duplicates::Count;
}

}  // namespace tufa::core
