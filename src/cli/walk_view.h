#pragma once

#include <tufa/view.h>

namespace tufa::cli {

// Reads every stage, operator, column, expression and literal, as an engine would, and counts them.
size_t walk_view(const view::Plan& plan);

}  // namespace tufa::cli
