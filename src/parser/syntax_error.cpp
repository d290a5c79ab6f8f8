#include "parser/syntax_error.h"

#include <algorithm>
#include <array>

namespace tufa::core {
namespace {

constexpr auto other_statements = std::to_array<std::string_view>(
    {"INSERT",   "UPDATE", "DELETE", "MERGE",   "UPSERT",   "CREATE", "ALTER",    "DROP",
     "TRUNCATE", "COPY",   "CALL",   "GRANT",   "REVOKE",   "SHOW",   "DESCRIBE", "USE",
     "BEGIN",    "COMMIT", "PRAGMA", "PREPARE", "ROLLBACK", "ANALYZE"});

struct Feature {
  std::string_view word;
  std::string_view name;
  std::string_view after = {};
};

// The parser stops at such a word, or took it for a name and stops just after it.
constexpr auto features = std::to_array<Feature>({
    {"UPDATE", "FOR UPDATE", "FOR"},
    {"SYSTEM_TIME", "FOR SYSTEM_TIME", "FOR"},
    {"TOP", "SELECT TOP", "SELECT"},
    {"APPLY", "CROSS APPLY", "CROSS"},
    {"APPLY", "OUTER APPLY", "OUTER"},
    {"INTO", "REPLACE INTO", "REPLACE"},
    {"INTO", "SELECT INTO"},
    {"TABLESAMPLE", "TABLESAMPLE"},
    {"SAMPLE", "USING SAMPLE", "USING"},
    {"PIVOT", "this form of PIVOT"},
    {"UNPIVOT", "this form of UNPIVOT"},
    {"MATCH_RECOGNIZE", "MATCH_RECOGNIZE"},
    {"OVERLAPS", "OVERLAPS"},
    {"MULTISET", "MULTISET"},
    {"CORRESPONDING", "CORRESPONDING"},
    {"KEY", "USING KEY", "USING"},
    {"DEPTH", "SEARCH in a recursive WITH", "SEARCH"},
    {"BREADTH", "SEARCH in a recursive WITH", "SEARCH"},
    {"TIES", "WITH TIES without FETCH FIRST n ROWS", "WITH"},
});

void refuse_known_feature(const Scanned& statement, List<Token> tokens, size_t position) {
  const Token& token = tokens[position];
  for (const std::string_view word : other_statements) {
    if (statement.is_word(token, word) && (position == 0 || tokens[position - 1].kind == Tok::CLOSE)) {
      refuse(token.span, word == "CREATE" ? "this form of CREATE" : word,
             "tufa plans queries, INSERT INTO and CREATE TABLE AS");
    }
    if (position > 0 && token.kind == Tok::OPEN && tokens[position - 1].kind == Tok::AS &&
        statement.is_word(tokens[position + 1], word)) {
      refuse(tokens[position + 1].span, format("{} within WITH", word));
    }
  }
  constexpr size_t reach = 3;
  for (size_t i = position - std::min(position, reach); i <= std::min(position + 1, tokens.size() - 1); ++i) {
    for (const Feature& feature : features) {
      if (statement.is_word(tokens[i], feature.word) &&
          (feature.after.empty() || (i > 0 && statement.is_word(tokens[i - 1], feature.after)))) {
        refuse(tokens[i].span, feature.name);
      }
    }
  }
}

// Forms that no single word gives away.
void refuse_known_form(const Scanned& statement, List<Token> tokens, size_t position, List<Tok> expected) {
  const Token& token = tokens[position];
  const auto before = [&](size_t count) { return position >= count ? tokens[position - count].kind : Tok::FINISH; };
  if (before(1) == Tok::PERCENT && before(3) == Tok::LIMIT) refuse(tokens[position - 1].span, "a LIMIT in percent");
  if (before(2) == Tok::LIMIT && statement.is_word(token, "PERCENT")) refuse(token.span, "a LIMIT in percent");
  if (before(1) == Tok::CLOSE && statement.is_word(token, "CYCLE")) refuse(token.span, "CYCLE in a recursive WITH");
  if (before(1) == Tok::STAR && token.kind == Tok::LIKE) refuse(token.span, "* LIKE", "write * EXCLUDE (...)");
  if ((before(1) == Tok::LIKE || before(1) == Tok::ILIKE || before(1) == Tok::TILDE) &&
      (token.kind == Tok::ANY || token.kind == Tok::SOME || token.kind == Tok::ALL) &&
      statement.text_of(tokens[position + 1].span).starts_with('('))
    refuse(token.span, "matching ANY or ALL of several patterns", "join one match for each with OR or AND");
  if (before(2) == Tok::CLOSE && token.kind == Tok::OPEN && statement.is_word(tokens[position - 1], "FILTER"))
    refuse(token.span, "FILTER without WHERE");
  if (token.kind == Tok::COLON && before(1) == Tok::NAME && (before(2) == Tok::SELECT || before(2) == Tok::COMMA))
    refuse(token.span, "name: value", "write value AS name");
  // No other IN is required, or lacks the form with a subquery.
  if ((expected.size() == 1 && expected[0] == Tok::IN) || (before(1) == Tok::IN && token.kind == Tok::QUERY_OPEN))
    refuse(token.span, "PIVOT or UNPIVOT without listed values", "write FOR column IN (values)");
}

std::string describe(List<Tok> expected) {
  const auto has = [&](Tok kind) { return std::ranges::find(expected, kind) != expected.end(); };
  if (has(Tok::CASE)) return "an expression";
  if (has(Tok::SELECT) || has(Tok::WRITTEN_QUERY)) return "a query";
  if (has(Tok::LATERAL)) return "a table or a subquery";
  return join(expected, " or ", spelling_of);
}

}  // namespace

void fail_at_token(const Scanned& statement, List<Token> tokens, size_t position, List<Tok> expected) {
  refuse_known_feature(statement, tokens, position);
  refuse_known_form(statement, tokens, position, expected);
  const Token& token = tokens[position];
  const std::string_view text = statement.text_of(token.span);
  std::string hint = format("expected {}", describe(expected));
  const bool wants_name = std::ranges::find(expected, Tok::NAME) != expected.end();
  if (wants_name && is_reserved(token.kind)) hint += format("; as a name, {0} needs quotes: \"{0}\"", text);
  // A mistyped keyword passes for an alias, so the fault may be the word before.
  for (size_t i = position - std::min<size_t>(position, 1); i <= position && !wants_name; ++i) {
    if (tokens[i].kind != Tok::NAME || tokens[i].quoted || tokens[i].span.end - tokens[i].span.begin < 4) continue;
    NearestName nearest(statement.text_of(tokens[i].span));
    for (const Tok keyword : {Tok::SELECT, Tok::FROM, Tok::WHERE, Tok::GROUP, Tok::HAVING, Tok::ORDER, Tok::LIMIT}) {
      nearest.consider(spelling_of(keyword));
    }
    if (nearest.best().empty()) continue;
    hint += format("; {}", nearest.hint());
    break;
  }
  fail(Code::Syntax, token.span,
       token.kind == Tok::FINISH ? "the query ends too soon" : format("unexpected {}", excerpt(text)), hint);
}

}  // namespace tufa::core
