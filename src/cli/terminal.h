#pragma once

#include <unistd.h>

#include <string>

#include "cli/arguments.h"

namespace tufa::cli {

bool is_terminal(int file);

// A tree or a diff, cut to the width and coloured as the flags and the terminal say. A pipe gets it as it is.
std::string decorated(const std::string& text, const Arguments& arguments);

}  // namespace tufa::cli
