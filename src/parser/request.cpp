#include "parser/request.h"

namespace tufa::core {
namespace {

QueryOption read_option(const Scanned& statement) {
  const List<Token> tokens = statement.tokens.list();
  const Span whole = tokens.front().span.through(tokens.back().span);
  size_t equals = 1;
  while (tokens[equals].kind == Tok::NAME || tokens[equals].kind == Tok::DOT || tokens[equals].keyword) ++equals;
  const size_t value = equals + (tokens[equals].kind == Tok::EQUAL && tokens[equals + 1].kind == Tok::MINUS ? 2 : 1);
  if (equals == 1 || tokens[equals].kind != Tok::EQUAL || value + 2 != tokens.size()) {
    fail(Code::Syntax, whole, "this SET cannot be read", "expected SET name = value;");
  }
  const Token& last = tokens[value];
  return {equals == 2 ? statement.name_of(tokens[1]).text
                      : statement.text_of(tokens[1].span.through(tokens[equals - 1].span)),
          last.kind == Tok::STRING ? statement.literals[last.slot].text
          : last.quoted            ? statement.name_of(last).text
                                   : statement.text_of(tokens[equals + 1].span.through(last.span)),
          whole};
}

// EXPLAIN, or Pinot's EXPLAIN [IMPLEMENTATION] PLAN [options] FOR.
size_t explain_prefix_size(const Scanned& statement) {
  const List<Token> tokens = statement.tokens.list();
  if (tokens[0].kind != Tok::NAME || !statement.is_word(tokens[0], "EXPLAIN")) return 0;
  size_t end = 1;
  while (tokens[end].kind == Tok::NAME || tokens[end].kind == Tok::ALL || tokens[end].kind == Tok::AS) ++end;
  return tokens[end].kind == Tok::FOR ? end + 1 : 1;
}

}  // namespace

void check_text_size(std::string_view text, const Limits& limits) {
  if (static_cast<int64_t>(text.size()) > limits.text_bytes) {
    fail(Code::LimitExceeded, {0, 0}, format("the query is longer than {} bytes", limits.text_bytes),
         "the setting query.max.text.bytes is the limit");
  }
}

Request scan_request(std::string_view text) {
  Scanner scanner(text);
  Vec<QueryOption> options;
  while (!scanner.at_end()) {
    Scanned statement = scanner.next_statement();
    if (statement.tokens[0].kind == Tok::NAME && statement.is_word(statement.tokens[0], "SET")) {
      options.push_back(read_option(statement));
      continue;
    }
    if (!scanner.at_end()) {
      const auto rest = static_cast<uint32_t>(scanner.position());
      fail(Code::Syntax, {rest, rest + 1}, "there is more than one statement", "plan one query at a time");
    }
    const size_t first_token = explain_prefix_size(statement);
    return {options.list(), std::move(statement), first_token};
  }
  fail(Code::Syntax, options.empty() ? Span{0, 0} : options.back().span,
       options.empty() ? "there is no query" : "no query follows this SET");
}

}  // namespace tufa::core
