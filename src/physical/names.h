#pragma once

#include "physical/plan.h"

// As the JSON plan spells them.
namespace tufa::core {

std::string_view name_of(Distribution distribution);
std::string_view name_of(JoinType type);
std::string_view name_of(lowered::JoinKind kind);
std::string_view name_of(Aggregate::Mode mode);
std::string_view name_of(SetOp::Type type);
std::string_view name_of(SettingLevel level);
std::string_view name_of(WriteMode mode);
std::string_view name_of(FrameUnit unit);
std::string_view name_of(FrameEdge edge);
std::string_view name_of(FrameExclusion exclusion);

}  // namespace tufa::core
