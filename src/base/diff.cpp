#include "base/diff.h"

#include <algorithm>

#include "base/text.h"

namespace tufa::core {
namespace {

using Lines = std::vector<std::string_view>;

Lines lines_of(std::string_view text) {
  return text.empty() ? Lines() : split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n');
}

std::string_view without_branches(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" │├└─"), line.size()));
}

// Each line of both with its mark, by their longest common subsequence.
std::vector<std::pair<char, std::string_view>> align(const Lines& a, const Lines& b, bool ignores_depth) {
  Lines a_keys = a;
  Lines b_keys = b;
  for (Lines* keys : {&a_keys, &b_keys}) {
    for (std::string_view& key : *keys) key = ignores_depth ? without_branches(key) : key;
  }
  // Past this, lines are paired only where they stand level.
  constexpr size_t most_cells = 4'000'000;
  const size_t width = b.size() + 1;
  std::vector<uint32_t> common((a.size() + 1) * width <= most_cells ? (a.size() + 1) * width : 0);
  for (size_t i = common.empty() ? 0 : a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      common[i * width + j] = a_keys[i] == b_keys[j] ? common[(i + 1) * width + j + 1] + 1
                                                     : std::max(common[(i + 1) * width + j], common[i * width + j + 1]);
    }
  }
  std::vector<std::pair<char, std::string_view>> marked;
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (i < a.size() && j < b.size() && a_keys[i] == b_keys[j]) {
      marked.emplace_back(' ', b[j++]);
      ++i;
    } else if (j == b.size() ||
               (i < a.size() && (common.empty() ? a.size() - i >= b.size() - j
                                                : common[(i + 1) * width + j] >= common[i * width + j + 1]))) {
      marked.emplace_back('-', a[i++]);
    } else {
      marked.emplace_back('+', b[j++]);
    }
  }
  return marked;
}

}  // namespace

std::string line_diff(std::string_view before, std::string_view after, bool ignores_depth) {
  constexpr size_t context = 2;
  const auto marked = align(lines_of(before), lines_of(after), ignores_depth);
  std::string diff;
  size_t last_shown = 0;
  for (size_t i = 0; i < marked.size(); ++i) {
    bool is_near_change = false;
    for (size_t k = i - std::min(i, context); k < std::min(i + context + 1, marked.size()); ++k)
      is_near_change |= marked[k].first != ' ';
    if (!is_near_change) continue;
    if (!diff.empty() && last_shown + 1 < i) diff += "  ...\n";
    diff += format("{} {}\n", marked[i].first, marked[i].second);
    last_shown = i;
  }
  return diff;
}

}  // namespace tufa::core
