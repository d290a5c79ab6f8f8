#include "physical/plan.h"

#include <algorithm>

namespace tufa::core::lowered {

std::optional<Frame> Call::frame() const {
  if (applied->function->kind != Function::Kind::Aggregate && !applied->function->reads_frame) return std::nullopt;
  if (applied->frame != nullptr) return *applied->frame;
  return Frame{FrameUnit::Range, FrameEdge::UnboundedPreceding, FrameEdge::CurrentRow, FrameExclusion::None};
}

uint32_t Node::ordinal_of(ColumnId column) const {
  return std::ranges::lower_bound(places, column, {}, &Place::column)->ordinal;
}

Columns Node::input_columns(Ordinals ordinals, size_t input) const {
  Vec<ColumnId> ids;
  ids.reserve(ordinals.size());
  for (const uint32_t ordinal : ordinals) ids.push_back(inputs[input]->output[ordinal].id);
  return ids.list();
}

Columns Node::output_columns() const {
  Vec<ColumnId> ids;
  ids.reserve(output.size());
  for (const Column& column : output) ids.push_back(column.id);
  return ids.list();
}

}  // namespace tufa::core::lowered
