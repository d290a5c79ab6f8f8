#include "physical/names.h"

namespace tufa::core {

std::string_view name_of(Distribution distribution) {
  switch (distribution) {
    case Distribution::Hash: return "hash";
    case Distribution::Broadcast: return "broadcast";
    case Distribution::Random: return "random";
    case Distribution::Local: return "local";
    case Distribution::Singleton: return "singleton";
  }
  return {};
}

std::string_view name_of(JoinType type) {
  switch (type) {
    case JoinType::Inner: return "INNER";
    case JoinType::Left: return "LEFT";
    case JoinType::Full: return "FULL";
    case JoinType::Semi: return "SEMI";
    case JoinType::Anti: return "ANTI";
    case JoinType::Mark: return "MARK";
  }
  return {};
}

std::string_view name_of(lowered::JoinKind kind) {
  switch (kind) {
    case lowered::JoinKind::Inner: return "INNER";
    case lowered::JoinKind::Left: return "LEFT";
    case lowered::JoinKind::Right: return "RIGHT";
    case lowered::JoinKind::Full: return "FULL";
    case lowered::JoinKind::Semi: return "SEMI";
    case lowered::JoinKind::Anti: return "ANTI";
    case lowered::JoinKind::RightSemi: return "RIGHT_SEMI";
    case lowered::JoinKind::RightAnti: return "RIGHT_ANTI";
  }
  return {};
}

std::string_view name_of(Aggregate::Mode mode) {
  switch (mode) {
    case Aggregate::Mode::Direct: return "DIRECT";
    case Aggregate::Mode::Leaf: return "LEAF";
    case Aggregate::Mode::Final: return "FINAL";
  }
  return {};
}

std::string_view name_of(SetOp::Type type) {
  switch (type) {
    case SetOp::Type::Union: return "UNION";
    case SetOp::Type::Intersect: return "INTERSECT";
    case SetOp::Type::Except: return "EXCEPT";
  }
  return {};
}

std::string_view name_of(SettingLevel level) {
  switch (level) {
    case SettingLevel::Default: return "default";
    case SettingLevel::Process: return "process";
    case SettingLevel::Cluster: return "cluster";
    case SettingLevel::Table: return "table";
    case SettingLevel::Query: return "query";
  }
  return {};
}

std::string_view name_of(WriteMode mode) {
  switch (mode) {
    case WriteMode::Insert: return "INSERT";
    case WriteMode::Create: return "CREATE";
    case WriteMode::CreateOrReplace: return "CREATE_OR_REPLACE";
    case WriteMode::CreateIfNotExists: return "CREATE_IF_NOT_EXISTS";
  }
  return {};
}

std::string_view name_of(FrameUnit unit) {
  switch (unit) {
    case FrameUnit::Rows: return "ROWS";
    case FrameUnit::Range: return "RANGE";
    case FrameUnit::Groups: return "GROUPS";
  }
  return {};
}

std::string_view name_of(FrameEdge edge) {
  switch (edge) {
    case FrameEdge::UnboundedPreceding: return "UNBOUNDED PRECEDING";
    case FrameEdge::Preceding: return "PRECEDING";
    case FrameEdge::CurrentRow: return "CURRENT ROW";
    case FrameEdge::Following: return "FOLLOWING";
    case FrameEdge::UnboundedFollowing: return "UNBOUNDED FOLLOWING";
  }
  return {};
}

std::string_view name_of(FrameExclusion exclusion) {
  switch (exclusion) {
    case FrameExclusion::None: return "NO OTHERS";
    case FrameExclusion::CurrentRow: return "CURRENT ROW";
    case FrameExclusion::Group: return "GROUP";
    case FrameExclusion::Ties: return "TIES";
  }
  return {};
}

}  // namespace tufa::core
