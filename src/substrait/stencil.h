#pragma once

#include "emit/stencil.h"
#include "substrait/terms.h"

// The plan is written with a mark for each literal that may vary, and the marks are then found in the bytes. Filling
// them in also corrects the length of each message around them.
namespace tufa::core::substrait {

// The field that stands for a gap.
Message mark_gap(StencilNotes::Gap gap, StencilNotes& notes);

// `plan` has no stages, and has the values of `literals`, which must outlive the stencil.
std::unique_ptr<Stencil> cut_stencil(const PlanInstance& plan, const Literals& literals, const Target& target,
                                     size_t most_bytes);

}  // namespace tufa::core::substrait
