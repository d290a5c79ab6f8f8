#include "cli/terminal.h"

#include <sys/ioctl.h>

#include <cstdlib>
#include <sstream>

namespace tufa::cli {
namespace {

std::string painted(const char* colour, const std::string& text) {
  return text.empty() ? text : "\x1b[" + std::string(colour) + "m" + text + "\x1b[0m";
}

// The estimate at a line's end is kept.
std::string cut_to(size_t width, const std::string& line) {
  const size_t last = line.rfind("  (~");
  const size_t estimate = line.find(" rows)", last) != std::string::npos ? last : line.size();
  const size_t room = width - std::min(width - 1, line.size() - estimate);
  size_t characters = 0;
  size_t last_kept = 0;
  for (size_t i = 0; i < estimate; ++i) {
    if ((line[i] & 0xC0) == 0x80) continue;
    if (++characters == room) last_kept = i;
  }
  return characters <= room ? line : line.substr(0, last_kept) + "…" + line.substr(estimate);
}

std::string coloured(const std::string& line, size_t start) {
  if (line.starts_with("+ ")) return painted("32", line);
  if (line.starts_with("- ")) return painted("31", line);
  if (line.starts_with("Warning") || line.starts_with("Approximate") || line.starts_with("Memory: unbounded"))
    return painted("33", line);
  if (line.starts_with("Stage") || line.starts_with("Result") || line.starts_with("Shared") || line.starts_with("Rule"))
    return painted("1", line);
  if (line.substr(0, start).find("─") == std::string::npos) return line;
  const size_t end =
      line.compare(start, 8, "Exchange") == 0 ? line.size() : std::min(line.find(' ', start), line.size());
  return painted("2", line.substr(0, start)) +
         painted(line.compare(start, 8, "Exchange") == 0 ? "35" : "1;36", line.substr(start, end - start)) +
         line.substr(end);
}

}  // namespace

bool is_terminal(int file) { return isatty(file) != 0; }

std::string decorated(const std::string& text, const Arguments& arguments) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool colours = arguments.color == "auto"
                           ? is_terminal(STDOUT_FILENO) && (no_colour == nullptr || *no_colour == '\0')
                           : arguments.color == "always";
  winsize terminal{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal);
  const size_t width = arguments.width.value_or(terminal.ws_col);
  std::string result;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    // Notes under the tree are sentences, and may wrap.
    if (width > 0 && (line.find("─ ") != std::string::npos || line.starts_with("Stage") || line.starts_with("Result")))
      line = cut_to(width, line);
    result += (colours ? coloured(line, std::min(line.find_first_not_of(" │├└─"), line.size())) : line) + "\n";
  }
  return result;
}

}  // namespace tufa::cli
