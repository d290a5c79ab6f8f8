#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/failure.h"

// The formats of STRFTIME and STRPTIME, and PostgreSQL's in terms of those.
namespace tufa::core {

// Fails for a code that is not known, or that needs a zone or nanoseconds.
void check_time_format(std::string_view pattern, Span span);

// A stretch of what TO_CHAR writes.
struct FormatPiece {
  enum class Letters : uint8_t { AsWritten, Upper, Lower };

  std::string pattern;  // For STRFTIME. Empty for the quarter, which it has no code for.
  Letters letters = Letters::AsWritten;
  bool is_padded = false;  // With spaces, to the length of the longest name of a month or a day.
};
constexpr int padded_name_length = 9;

// Both refuse a pattern that they cannot translate.
std::vector<FormatPiece> translate_to_char_format(std::string_view postgres_format, Span span);
std::string translate_to_date_format(std::string_view postgres_format, Span span);

}  // namespace tufa::core
