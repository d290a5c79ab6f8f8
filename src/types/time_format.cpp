#include "types/time_format.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace tufa::core {
namespace {

struct PostgresPattern {
  enum class Form : uint8_t {
    Number,
    Word,        // In the letter case of the pattern.
    PaddedWord,  // The same, and padded unless FM precedes it.
    Unknown,     // It would be taken for shorter ones.
  };

  std::string_view spelling;
  std::string_view code = {};
  std::string_view unpadded_code = {};  // After FM. Empty where there is none.
  Form form = Form::Number;
  bool is_read_alike = false;  // By TO_DATE and STRPTIME.
};

// Each comes before those that it starts with.
constexpr auto postgres_patterns = [] {
  using enum PostgresPattern::Form;
  return std::to_array<PostgresPattern>({
      {.spelling = "SSSS", .form = Unknown},
      {.spelling = "IDDD", .form = Unknown},
      {"YYYY", "%Y", "", Number, true},
      {"IYYY", "%G"},
      {"YY", "%y"},
      {"MONTH", "%B", "%B", PaddedWord, true},
      {"MON", "%b", "%b", Word, true},
      {"MM", "%m", "%-m", Number, true},
      {"IW", "%V"},
      {"ID", "%u", "%u"},
      {"DAY", "%A", "%A", PaddedWord},
      {"DY", "%a", "%a", Word},
      {"DDD", "%j", "%-j"},
      {"DD", "%d", "%-d", Number, true},
      {"HH24", "%H", "%-H", Number, true},
      {"HH12", "%I", "%-I", Number, true},
      {"HH", "%I", "%-I", Number, true},
      {"MI", "%M", "%-M", Number, true},
      {"SS", "%S", "%-S", Number, true},
      {"MS", "%g"},
      {"US", "%f"},
      {"AM", "%p", "%p", Word, true},
      {"PM", "%p", "%p", Word, true},
      {"Q"},
  });
}();

struct FormatToken {
  const PostgresPattern* pattern;  // Null for text that stands for itself.
  FormatPiece piece;
};

[[noreturn]] void refuse_pattern(std::string_view rest, Span span) {
  refuse(span, format("the date pattern at '{}'", excerpt(rest)),
         "the patterns are YYYY YY IYYY Q MM Mon Month IW DD DDD ID Dy Day HH24 HH12 MI SS MS US AM and FM. Put other "
         "letters in double quotes");
}

FormatToken verbatim(std::string_view text) {
  std::string pattern;
  for (const char c : text) pattern.append(c == '%' ? 2 : 1, c);
  return {nullptr, {pattern}};
}

// Takes a pattern off the front of `rest`.
FormatToken read_pattern(std::string_view& rest, Span span) {
  using enum PostgresPattern::Form;
  const bool drops_padding = rest.starts_with("FM") || rest.starts_with("fm");
  const std::string_view text = rest.substr(drops_padding ? 2 : 0);
  const auto* found = std::ranges::find_if(postgres_patterns, [&](const PostgresPattern& each) {
    return equal_ignoring_case(text.substr(0, each.spelling.size()), each.spelling);
  });
  if (found == postgres_patterns.end() || found->form == Unknown || (drops_padding && found->unpadded_code.empty()))
    refuse_pattern(rest, span);
  const std::string_view written = text.substr(0, found->spelling.size());
  const bool is_upper = written == found->spelling;
  const bool is_lower = written == lower(written);
  const bool is_name = found->form != Number && found->code != "%p";
  const bool is_capitalized = is_name && written.substr(1) == lower(written.substr(1));
  if (!is_upper && !is_lower && !is_capitalized) refuse_pattern(rest, span);
  FormatPiece piece{.pattern = std::string(drops_padding ? found->unpadded_code : found->code),
                    .is_padded = found->form == PaddedWord && !drops_padding};
  if (is_name && is_upper) piece.letters = FormatPiece::Letters::Upper;
  if (found->form != Number && is_lower) piece.letters = FormatPiece::Letters::Lower;
  rest = text.substr(written.size());
  return {found, piece};
}

std::vector<FormatToken> read_postgres_format(std::string_view rest, Span span) {
  std::vector<FormatToken> tokens;
  if (rest.find('\\') != std::string_view::npos) refuse_pattern(rest.substr(rest.find('\\')), span);
  while (!rest.empty()) {
    if (to_upper(rest[0]) != to_lower(rest[0])) {
      tokens.push_back(read_pattern(rest, span));
    } else if (rest[0] == '"') {
      const size_t end = rest.find('"', 1);
      if (end == std::string_view::npos) refuse_pattern(rest, span);
      if (end > 1) tokens.push_back(verbatim(rest.substr(1, end - 1)));
      rest.remove_prefix(end + 1);
    } else {
      tokens.push_back(verbatim(rest.substr(0, 1)));
      rest.remove_prefix(1);
    }
  }
  return tokens;
}

bool needs_only_strftime(const FormatPiece& piece) {
  return !piece.pattern.empty() && piece.letters == FormatPiece::Letters::AsWritten && !piece.is_padded;
}

}  // namespace

void check_time_format(std::string_view pattern, Span span) {
  constexpr std::string_view codes = "aAbBcdfgGhHIjmMpSTuUVwWxXyY%";
  constexpr std::string_view unpadded_codes = "dmyHIMSj";
  for (size_t start = 0; (start = pattern.find('%', start)) != std::string_view::npos;) {
    const bool is_unpadded = pattern.substr(start).starts_with("%-");
    const size_t length = is_unpadded ? 3 : 2;
    const std::string_view code = pattern.substr(start, length);
    if (code == "%z" || code == "%Z" || code == "%n")
      refuse(span, format("{} in a format", code), "formats take no zones and no nanoseconds");
    if (code.size() < length || (is_unpadded ? unpadded_codes : codes).find(code.back()) == std::string_view::npos) {
      fail(Code::BadCall, span, format("the format has an unknown code at '{}'", excerpt(pattern.substr(start))),
           "a format looks like '%Y-%m-%d %H:%M:%S'");
    }
    start += length;
  }
}

std::vector<FormatPiece> translate_to_char_format(std::string_view postgres_format, Span span) {
  std::vector<FormatPiece> pieces;
  for (const FormatToken& token : read_postgres_format(postgres_format, span)) {
    if (!pieces.empty() && needs_only_strftime(pieces.back()) && needs_only_strftime(token.piece)) {
      pieces.back().pattern += token.piece.pattern;
    } else {
      pieces.push_back(token.piece);
    }
  }
  if (pieces.empty()) refuse(span, "TO_CHAR with an empty format");
  return pieces;
}

std::string translate_to_date_format(std::string_view postgres_format, Span span) {
  std::string pattern;
  bool has_year = false;
  for (const FormatToken& token : read_postgres_format(postgres_format, span)) {
    if (token.pattern != nullptr && !token.pattern->is_read_alike)
      refuse(span, format("{} in the format of TO_DATE", token.pattern->spelling), "use YYYY, MM, Mon, Month and DD");
    has_year |= token.pattern != nullptr && token.pattern->code == "%Y";
    pattern += token.piece.pattern;
  }
  // PostgreSQL would take the year 1 BC.
  if (!has_year) refuse(span, "TO_DATE with a format that lacks YYYY");
  return pattern;
}

}  // namespace tufa::core
