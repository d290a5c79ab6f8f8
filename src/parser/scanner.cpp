#include "parser/scanner.h"

#include <support/Utf8.h>

#include <algorithm>
#include <array>

#include "parser/escapes.h"
#include "parser/keywords.h"
#include "types/fold.h"

namespace tufa::core {
namespace {

constexpr size_t npos = std::string_view::npos;

constexpr auto word_characters = [] {
  std::array<bool, 256> table{};
  for (size_t i = 0; i < table.size(); ++i) {
    const char c = to_lower(static_cast<char>(i));
    table[i] = (c >= 'a' && c <= 'z') || is_digit(c) || c == '_' || c == '$' || i >= 0x80;
  }
  return table;
}();

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool starts_with_curly_quote(std::string_view rest) {
  return rest.starts_with("‘") || rest.starts_with("’") || rest.starts_with("“") || rest.starts_with("”");
}

std::string_view without_quotes(std::string_view quoted) {
  const char mark = quoted[0];
  const std::string_view inside = quoted.substr(1, quoted.size() - 2);
  if (inside.find(mark) == npos) return inside;
  char* text = allocate<char>(inside.size());
  size_t size = 0;
  for (size_t i = 0; i < inside.size(); i += inside[i] == mark ? 2 : 1) text[size++] = inside[i];
  return {text, size};
}

size_t end_of_block_comment(std::string_view text, size_t position) {
  size_t depth = 0;
  while (position + 1 < text.size()) {
    const std::string_view pair = text.substr(position, 2);
    position += pair == "/*" || pair == "*/" ? 2 : 1;
    if (pair == "/*") ++depth;
    if (pair == "*/" && --depth == 0) return position;
  }
  return npos;
}

size_t end_of_escaped(std::string_view text, size_t position) {
  for (++position; position < text.size(); ++position) {
    if (text[position] == '\\' || text.substr(position, 2) == "''") {
      ++position;
    } else if (text[position] == '\'') {
      return position + 1;
    }
  }
  return npos;
}

size_t end_of_dollar_quoted(std::string_view text, size_t position) {
  const std::string_view tag = dollar_tag(text.substr(position));
  // More text may yet complete a tag.
  if (tag.empty()) return std::ranges::all_of(text.substr(position), in_word) ? npos : position + 1;
  const size_t close = text.find(tag, position + tag.size());
  return close == npos ? npos : close + tag.size();
}

}  // namespace

size_t wide_blank_size(std::string_view rest) {
  for (const std::string_view blank : {"\xC2\xA0", "\xEF\xBB\xBF", "\xE2\x80\x8B", "\xE3\x80\x80"}) {
    if (rest.starts_with(blank)) return blank.size();
  }
  return 0;
}

bool in_word(char c) { return word_characters[static_cast<uint8_t>(c)]; }

std::string_view dollar_tag(std::string_view rest) {
  const auto* close = std::find_if(rest.begin() + 1, rest.end(), [](char c) { return c == '$' || !in_word(c); });
  return close == rest.end() || *close != '$' || is_digit(rest[1]) ? std::string_view()
                                                                   : std::string_view(rest.begin(), close + 1);
}

size_t end_of_quoted_or_comment(std::string_view text, size_t position) {
  const char c = text[position];
  const auto starts_word = [&](size_t at) { return at == 0 || !in_word(text[at - 1]); };
  if (c == '$' && starts_word(position)) return end_of_dollar_quoted(text, position);
  if (c == '\'' && position > 0 && to_lower(text[position - 1]) == 'e' && starts_word(position - 1))
    return end_of_escaped(text, position);
  if (c == '\'' || c == '"' || c == '`') {
    do {
      position = text.find(c, position + 1);
      if (position == npos) return npos;
      ++position;
    } while (position < text.size() && text[position] == c);
    return position;
  }
  const std::string_view pair = text.substr(position, 2);
  if (pair == "--") return text.find_first_of("\r\n", position);
  return pair == "/*" ? end_of_block_comment(text, position) : position + 1;
}

void check_not_wide(std::string_view text) {
  if (is_wide(text)) fail(Code::BadEncoding, {0, 0}, "the text is UTF-16 or UTF-32", "save it as UTF-8");
}

void check_utf8(std::string_view text, Span span) {
  if (std::ranges::all_of(text, [](char c) { return static_cast<signed char>(c) > 0; })) return;
  if (text.find('\0') != npos) fail(Code::BadEncoding, span, "the text holds a NUL character");
  if (!antlrcpp::Utf8::strictDecode(text))
    fail(Code::BadEncoding, span, "the text is not valid UTF-8", "save it as UTF-8");
}

Name Scanned::name_of(const Token& token) const {
  Name name(token.quoted ? without_quotes(text_of(token.span)) : text_of(token.span));
  name.is_bare = !token.quoted;
  name.is_exact = token.quoted && has_exact_names;
  return name;
}

Scanner::Scanner(std::string_view text, size_t start) : text_(text), position_(start) {
  if (text.size() >= Span::nowhere) fail(Code::LimitExceeded, {}, "the text is longer than 4 GiB");
  check_not_wide(text);
}

bool Scanner::at_end() {
  for (skip_blanks(false); peek() == ';'; skip_blanks(false)) ++position_;
  return position_ == text_.size();
}

Scanned Scanner::next_statement() {
  Scanned scanned{.text = text_};
  scanned.tokens.reserve(std::min<size_t>((text_.size() - position_) / 5 + 8, 256));
  Token previous{.span = from(position_)};
  while (true) {
    // Only here does Pinot read hints. Elsewhere they are comments.
    skip_blanks(previous.kind == Tok::SELECT || previous.kind == Tok::NAME);
    if (position_ == text_.size() || peek() == ';') break;
    const size_t begin = position_;
    Token token{.slot = static_cast<uint32_t>(scanned.tokens.size())};
    if (previous.kind != Tok::IN || peek() != '(' || !scan_list(token, scanned.literals))
      scan_token(token, scanned.literals);
    token.span = from(begin);
    scanned.tokens.push_back(token);
    Workspace::check_stack();
    previous = token;
  }
  scanned.tokens.push_back({.span = {previous.span.end, previous.span.end}});
  return scanned;
}

inline void Scanner::skip_blanks(bool keep_hints) {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (is_blank(c)) {
      ++position_;
    } else if ((c == '-' && peek(1) == '-') || (c == '/' && peek(1) == '*' && !(keep_hints && peek(2) == '+'))) {
      skip_comment();
    } else if (const size_t size = (c & 0x80) != 0 ? wide_blank_size(text_.substr(position_)) : 0; size > 0) {
      position_ += size;
    } else {
      return;
    }
  }
}

void Scanner::skip_comment() {
  const size_t begin = position_;
  position_ = end_of_quoted_or_comment(text_, begin);
  if (position_ != npos) return;
  position_ = text_.size();
  if (text_[begin] == '/') fail(Code::Syntax, from(begin), "this comment is never closed", "end it with */");
}

void Scanner::check_encoding(size_t begin) const { check_utf8(text_.substr(begin, position_ - begin), from(begin)); }

inline Name Scanner::scan_word() {
  const size_t begin = position_;
  size_t end = begin;
  Name word;
  char seen = 0;
  for (; end < text_.size() && in_word(text_[end]); ++end) {
    if ((text_[end] & 0x80) != 0) {
      if (wide_blank_size(text_.substr(end)) > 0 || starts_with_curly_quote(text_.substr(end))) break;
      seen = text_[end];
    }
    word.hash = Name::extend(word.hash, text_[end]);
  }
  position_ = end;
  if (seen != 0) check_encoding(begin);
  word.text = {text_.data() + begin, end - begin};
  return word;
}

inline Value Scanner::scan_number(char& mask) {
  const size_t begin = position_;
  uint64_t small = 0;
  for (; is_digit(peek()); ++position_) small = small * 10 + static_cast<uint64_t>(text_[position_] - '0');
  mask = 'i';
  constexpr size_t digits_that_fit = 18;
  if (peek() != '.' && !in_word(peek()) && position_ - begin <= digits_that_fit) return Value::of_integer(small);
  if (peek() == '.') {
    mask = 'd';
    for (++position_; is_digit(peek());) ++position_;
  }
  if (to_lower(peek()) == 'e' && is_digit(peek(peek(1) == '+' || peek(1) == '-' ? 2 : 1))) {
    mask = 'd';
    for (position_ += 2; is_digit(peek());) ++position_;
  }
  // Reading 0x10 or 1_000 as a number and an alias would be a guess. A reserved word is no alias.
  const size_t end = position_;
  const Name letters = scan_word();
  const bool has_letters = !letters.empty() && !is_reserved(find_keyword(letters).value_or(Tok::NAME));
  if (!has_letters) position_ = end;
  const std::string_view text = text_.substr(begin, position_ - begin);
  if (has_letters) fail(Code::Syntax, from(begin), format("{} is not a number", excerpt(text)));
  const std::optional<Value> value = parse_number(text);
  if (!value) fail(Code::BadLiteral, from(begin), format("the number {} is out of range", excerpt(text)));
  return *value;
}

void Scanner::scan_quoted() {
  const size_t begin = position_;
  position_ = end_of_quoted_or_comment(text_, begin);
  if (position_ == npos) {
    position_ = text_.size();
    fail(Code::Syntax, from(begin), format("this {} is never closed", text_[begin] == '\'' ? "string" : "quoted name"),
         format("end it with {0}; write {0}{0} for one inside it", text_[begin]));
  }
  check_encoding(begin);
}

Value Scanner::scan_string() {
  const size_t begin = position_;
  scan_quoted();
  return Value::of_text(without_quotes(text_.substr(begin, position_ - begin)));
}

Value Scanner::scan_escaped_string() {
  const size_t begin = position_++;
  scan_quoted();
  return Value::of_text(unescaped(text_.substr(begin + 2, position_ - begin - 3), from(begin)));
}

Value Scanner::scan_dollar_string() {
  const size_t begin = position_;
  const std::string_view tag = dollar_tag(text_.substr(begin));
  position_ = end_of_dollar_quoted(text_, begin);
  if (position_ == npos) {
    position_ = text_.size();
    fail(Code::Syntax, from(begin), "this string is never closed", format("end it with {}", excerpt(tag)));
  }
  check_encoding(begin);
  return Value::of_text(text_.substr(begin + tag.size(), position_ - begin - 2 * tag.size()));
}

inline void Scanner::scan_token(Token& token, Vec<Value>& literals) {
  const char c = peek();
  const auto literal = [&](Tok kind, const Value& value) {
    token.kind = kind;
    token.slot = static_cast<uint32_t>(literals.size());
    literals.push_back(value);
  };
  if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
    literal(Tok::NUMBER, scan_number(token.mask));
  } else if (c == '\'' || (peek(1) == '\'' && to_lower(c) == 'x')) {
    position_ += c == '\'' ? 0 : 1;
    token.mask = 's';
    literal(c == '\'' ? Tok::STRING : Tok::BYTES, scan_string());
  } else if (c == '$' ? !dollar_tag(text_.substr(position_)).empty() : peek(1) == '\'' && to_lower(c) == 'e') {
    token.mask = 's';
    literal(Tok::STRING, c == '$' ? scan_dollar_string() : scan_escaped_string());
  } else if (const Name word = c == '$' ? Name() : scan_word(); !word.empty()) {
    const std::optional<Tok> keyword = find_keyword(word);
    token.keyword = keyword.has_value();
    token.kind = keyword.value_or(Tok::NAME);
  } else {
    scan_symbol(token);
  }
}

void Scanner::scan_symbol(Token& token) {
  const size_t begin = position_;
  const char c = text_[position_++];
  const auto takes = [&](char next) {
    if (peek() != next) return false;
    ++position_;
    return true;
  };
  const auto kind = [&] {
    switch (c) {
      case '(': return Tok::OPEN;
      case ')': return Tok::CLOSE;
      case '[': return Tok::OPEN_BRACKET;
      case ']': return Tok::CLOSE_BRACKET;
      case ',': return Tok::COMMA;
      case '.': return Tok::DOT;
      case '{': return Tok::OPEN_BRACE;
      case '}': return Tok::CLOSE_BRACE;
      case '*': return takes('*') ? Tok::CARET : Tok::STAR;
      case '^': return Tok::CARET;
      case '%': return Tok::PERCENT;
      case '+': return Tok::PLUS;
      case '-': return !takes('>') ? Tok::MINUS : takes('>') ? Tok::OPERATOR : Tok::ARROW;
      case '?': return Tok::PARAMETER;
      case '/':
        if (peek() == '*') return Tok::HINT;
        if (peek(1) != '*') takes('/');
        return Tok::SLASH;
      case '=':
        if (takes('>')) return Tok::ASSIGN;
        takes('=');
        return Tok::EQUAL;
      case '<':
        if (takes('<') || takes('@')) return Tok::OPERATOR;
        return takes('=') ? Tok::LESS_OR_EQUAL : takes('>') ? Tok::NOT_EQUAL : Tok::LESS;
      case '>': return takes('=') ? Tok::GREATER_OR_EQUAL : takes('>') ? Tok::OPERATOR : Tok::GREATER;
      case '!': {
        if (!takes('~')) return takes('=') ? Tok::NOT_EQUAL : Tok::OTHER;
        const bool is_like = takes('~');
        takes('*');
        return is_like ? Tok::NOT_LIKE : Tok::OPERATOR;
      }
      case '~':
        if (takes('~')) return takes('*') ? Tok::ILIKE : Tok::LIKE;  // As pg_dump writes views.
        return takes('*') ? Tok::OPERATOR : Tok::TILDE;
      case '|': return takes('|') ? Tok::BARS : Tok::OPERATOR;
      case '&': takes('&'); return Tok::OPERATOR;
      case '@': return takes('>') ? Tok::OPERATOR : Tok::OTHER;
      case ':': return takes(':') ? Tok::COLONS : takes('=') ? Tok::ASSIGN : Tok::COLON;
      case '"':
      case '`': return Tok::NAME;
      case '$':
        if (!is_digit(peek())) scan_word();
        while (is_digit(peek())) ++position_;
        return position_ > begin + 1 ? Tok::PARAMETER : Tok::OTHER;
      default: return Tok::OTHER;
    }
  };
  token.kind = kind();
  if (token.kind == Tok::HINT) {
    position_ = begin;
    skip_comment();
    check_encoding(begin);
  } else if (token.kind == Tok::NAME) {
    position_ = begin;
    token.quoted = true;
    scan_quoted();
    if (position_ == begin + 2) fail(Code::Syntax, from(begin), "a name cannot be empty", "strings take single quotes");
  } else if (token.kind == Tok::OTHER) {
    if (starts_with_curly_quote(text_.substr(begin))) {
      position_ = begin + 3;
      fail(Code::Syntax, from(begin), "this is a typographic quotation mark", "use ' for strings and \" for names");
    }
    check_encoding(begin);
  }
}

// `mask` becomes i, d or s, or D or T for a date or a timestamp.
inline std::optional<Value> Scanner::scan_list_item(char& mask) {
  const bool negative = peek() == '-';
  if (negative) ++position_;
  if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
    Value number = scan_number(mask);
    if (negative && number.kind == Value::Kind::Exact) number.exact = -number.exact;
    return negative && number.kind == Value::Kind::Floating ? Value::of_floating(-number.floating) : number;
  }
  if (negative) return std::nullopt;
  const Name word = scan_word();
  mask = word.empty() ? 's' : word.is("DATE") ? 'D' : word.is("TIMESTAMP") ? 'T' : '\0';
  skip_blanks(false);
  return mask != '\0' && peek() == '\'' ? std::optional(scan_string()) : std::nullopt;
}

bool Scanner::scan_list(Token& token, Vec<Value>& literals) {
  const size_t begin = position_;
  Vec<Value> items;
  items.reserve(std::min<size_t>((text_.size() - begin) / 4, 32));
  char list_mask = '\0';
  do {
    ++position_;
    skip_blanks(false);
    char mask = '\0';
    const std::optional<Value> item = scan_list_item(mask);
    const bool mixes_numbers = (mask == 'i' && list_mask == 'd') || (mask == 'd' && list_mask == 'i');
    if (!item || (!items.empty() && mask != list_mask && !mixes_numbers)) break;
    list_mask = mixes_numbers ? 'd' : mask;
    items.push_back(*item);
    Workspace::check_stack();
    skip_blanks(false);
    if (peek() == ')') {
      ++position_;
      token = {.kind = Tok::LIST, .mask = list_mask, .slot = static_cast<uint32_t>(literals.size())};
      literals.push_back(Value::of_array(items.list()));
      return true;
    }
  } while (peek() == ',');
  position_ = begin;
  return false;
}

bool Scanner::scan_literal_like(const Token& model, Vec<Value>& literals) {
  Token token;
  if (model.kind == Tok::LIST) {
    if (peek() == '(') scan_list(token, literals);
  } else if (is_digit(peek()) || peek() == '.' || peek() == '\'' || peek() == '$' || peek(1) == '\'') {
    scan_token(token, literals);
  }
  return token.kind == model.kind && token.mask == model.mask;
}

// Tokens end where the model's do if they are followed by what the model has there, by a blank, or by a mark that joins
// nothing. So no word needs to be looked up.
bool Scanner::scan_statement_like(const Scanned& model, Vec<Value>& literals) {
  const auto joins_nothing = [](char c) { return c == '(' || c == ')' || c == ',' || c == ';'; };
  if (at_end()) return false;
  for (const Token* token = model.tokens.begin(); token->kind != Tok::FINISH; ++token) {
    if (token->mask != 0) {
      if (!scan_literal_like(*token, literals)) return false;
    } else {
      const std::string_view written = model.text_of(token->span);
      if (text_.size() - position_ < written.size()) return false;
      for (const char c : written) {
        if (text_[position_++] != c) return false;
      }
    }
    const size_t end = position_;
    const char next = peek();
    skip_blanks(token->kind == Tok::SELECT || token->kind == Tok::NAME);
    const bool touches_as_in_model =
        position_ == end && token[1].span.begin == token->span.end && token[1].kind != Tok::FINISH;
    if (!is_blank(next) && !touches_as_in_model && end < text_.size() && !joins_nothing(next) &&
        !joins_nothing(text_[end - 1]))
      return false;
  }
  return at_end();
}

}  // namespace tufa::core
