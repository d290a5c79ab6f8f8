#include "catalog/ddl/views.h"

// tufa has no dialect for MySQL, so the query of a dumped view is put into standard SQL with the same meaning.
namespace tufa::core {
namespace {

// These mean the same in both. Others may not: MySQL's LENGTH counts bytes, and its GREATEST is NULL if any value is.
constexpr std::string_view same_functions =
    "COUNT SUM MIN MAX AVG STDDEV_POP STDDEV_SAMP VAR_POP VAR_SAMP ROW_NUMBER RANK DENSE_RANK NTILE LAG LEAD "
    "FIRST_VALUE "
    "LAST_VALUE OVER BY COALESCE IFNULL NULLIF IF ABS SIGN ROUND FLOOR CEIL CEILING LOWER UPPER CHAR_LENGTH TRIM LTRIM "
    "RTRIM REPLACE CONCAT_WS YEAR QUARTER MONTH DAYOFMONTH HOUR MINUTE NOW CURDATE DECIMAL";

class MysqlTranslator {
 public:
  explicit MysqlTranslator(DdlCursor& in) : in_(in) {}

  std::string until(size_t end) {
    for (; in_.position() < end; text_ += ' ') {
      if (brackets_.back().in_order && (in_.at_item_end() || in_.at_any("LIMIT ROWS RANGE"))) place_nulls();
      const bool is_descending = in_.at("DESC");
      translate_token();
      follows_descending_ = is_descending;
    }
    if (brackets_.back().in_order) place_nulls();
    return std::move(text_);
  }

 private:
  struct Bracket {
    bool is_concat = false;
    bool in_order = false;
  };

  // NULL sorts below every value.
  void place_nulls() {
    text_ += follows_descending_ ? "NULLS LAST " : "NULLS FIRST ";
    brackets_.back().in_order = in_.peek().kind == Tok::COMMA;
  }

  void translate_token() {
    const Token& token = in_.peek();
    const std::string_view written = in_.statement().text_of(token.span);
    const bool is_call = token.kind == Tok::NAME && !token.quoted && in_.peek(1).kind == Tok::OPEN;
    if (token.kind == Tok::STRING) return translate_string();
    if (written.starts_with('"')) refuse(token.span, "text in double quotes in a view of MySQL");
    if ((is_call && !in_.at("CONCAT") && !in_.at_any(same_functions)) || token.kind == Tok::CARET ||
        token.kind == Tok::BARS)
      refuse(token.span, format("MySQL's {} in a view", upper(written)));
    if (token.kind == Tok::LIST && in_.has_escape()) refuse(token.span, "a backslash in a list of a view");
    if (in_.at("ORDER")) brackets_.back().in_order = true;
    if (token.kind == Tok::OPEN) brackets_.emplace_back();
    if (is_call && in_.at("CONCAT")) {
      // It is NULL if any part is, as || is.
      text_ += "('' || (";
      brackets_.push_back({.is_concat = true});
      in_.step();
    } else if (brackets_.back().is_concat && in_.at_item_end()) {
      text_ += token.kind == Tok::COMMA ? ") || (" : "))";
    } else if (token.kind == Tok::SLASH) {
      text_ += "* 1e0 /";  // It never truncates.
    } else if (!written.starts_with('_') || in_.peek(1).kind != Tok::STRING) {
      text_ += written;  // All but a string's character set, such as _utf8mb4.
    }
    if (token.kind == Tok::CLOSE && brackets_.size() > 1) brackets_.pop_back();
    has_like_ |= token.kind == Tok::LIKE;
    in_.step();
  }

  void translate_string() {
    const Span span = in_.peek().span;
    const std::string_view value = in_.string();
    if (has_like_ && value.find('\\') != std::string_view::npos)
      refuse(span, "a backslash in a pattern of MySQL's LIKE");
    text_ += quote(value, '\'');
  }

  DdlCursor& in_;
  std::string text_;
  std::vector<Bracket> brackets_{1};
  bool follows_descending_ = false;
  bool has_like_ = false;
};

}  // namespace

std::string translate_mysql_query(DdlCursor& in, size_t end) { return MysqlTranslator(in).until(end); }

}  // namespace tufa::core
