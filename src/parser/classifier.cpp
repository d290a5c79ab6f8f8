#include "parser/classifier.h"

#include <algorithm>

#include "types/calendar.h"

namespace tufa::core {
namespace {

bool is_any(Tok kind, std::initializer_list<Tok> kinds) { return std::ranges::find(kinds, kind) != kinds.end(); }

bool ends_operand(Tok kind) {
  return is_any(
      kind, {Tok::NAME, Tok::NUMBER, Tok::STRING, Tok::BYTES, Tok::LIST, Tok::PARAMETER, Tok::CLOSE, Tok::CLOSE_BRACKET,
             Tok::END, Tok::NULL_, Tok::TRUE_, Tok::FALSE_, Tok::UNITS, Tok::TYPE_WORDS, Tok::BRACKETS});
}

class Classifier {
 public:
  Classifier(const Scanned& statement, size_t first, int64_t most_nesting)
      : statement_(statement), next_(statement.tokens.begin() + first), most_nesting_(most_nesting) {
    out_.reserve(statement.tokens.size());
  }

  List<Token> run() {
    while (next_->kind != Tok::FINISH) step();
    out_.push_back(*next_);
    return out_.list();
  }

 private:
  struct Bracket {
    enum class Role : uint8_t { Plain, Call, Position, Window, Case };

    size_t index;  // In `out_`.
    Role role;
    bool follows_interval;
  };
  using Role = Bracket::Role;

  Tok previous(size_t back = 1) const { return out_.size() >= back ? out_[out_.size() - back].kind : Tok::FINISH; }
  bool previous_is(std::string_view word, size_t back = 1) const {
    return out_.size() >= back && statement_.is_word(out_[out_.size() - back], word);
  }
  const Token& ahead(size_t count) const { return *std::min(next_ + count, &statement_.tokens.back()); }
  bool is(std::string_view word, size_t count = 0) const { return statement_.is_word(ahead(count), word); }
  bool inside(Role role) const { return !open_.empty() && open_.back().role == role; }

  // Emits the next `count` tokens as one.
  void emit(Tok kind, size_t count = 1) {
    Token token = *next_;
    token.kind = kind;
    next_ += count;
    token.span.end = next_[-1].span.end;
    out_.push_back(token);
  }

  void step() {
    const Tok kind = next_->kind;
    if (kind == Tok::OPEN) return open_parenthesis();
    if (kind == Tok::OPEN_BRACKET) return open_bracket();
    if (kind == Tok::CLOSE || kind == Tok::CLOSE_BRACKET) return close();
    if (kind == Tok::NAME && ahead(1).kind == Tok::JOIN && (is("ASOF") || is("POSITIONAL"))) {
      refuse(next_->span, format("{} JOIN", upper(statement_.text_of(next_->span))));
    }
    if (!next_->keyword) return emit(kind);
    if (previous() == Tok::DOT || (previous() == Tok::AS && kind != Tok::FROM)) return emit(Tok::NAME);
    return kind == Tok::NAME ? unreserved_word() : reserved_word();
  }

  void enter(Role role) {
    if (static_cast<int64_t>(open_.size()) >= most_nesting_) {
      fail(Code::LimitExceeded, next_->span, format("the query is nested more than {} deep", most_nesting_),
           "the setting query.max.nesting is the limit");
    }
    const bool follows_interval = previous() == Tok::INTERVAL;
    open_.push_back({out_.size(), role, follows_interval});
  }

  void open_parenthesis() {
    if (is_any(ahead(1).kind, {Tok::SELECT, Tok::WITH, Tok::VALUES, Tok::TABLE})) {
      enter(Role::Plain);
      return emit(Tok::QUERY_OPEN);
    }
    if (previous() == Tok::NAME) {
      enter(previous_is("POSITION") ? Role::Position : Role::Call);
    } else {
      // After AS, a parenthesis holds a window or a query. Taking a query for a window is harmless: it has no frame.
      enter(is_any(previous(), {Tok::OVER, Tok::IGNORE_NULLS_OVER, Tok::AS}) ? Role::Window : Role::Plain);
    }
    emit(Tok::OPEN);
  }

  void open_bracket() {
    if (ahead(1).kind == Tok::CLOSE_BRACKET && ends_operand(previous())) return emit(Tok::BRACKETS, 2);
    enter(Role::Plain);
    emit(Tok::OPEN_BRACKET);
  }

  void close() {
    emit(next_->kind);
    if (open_.empty()) return;
    const Bracket closed = open_.back();
    open_.pop_back();
    if (closed.follows_interval) units();
    // In ((SELECT ...) UNION ...), only what follows the inner query shows that the outer parenthesis opens one too.
    if (out_[closed.index].kind != Tok::QUERY_OPEN || open_.empty() || open_.back().index + 1 != closed.index) return;
    Token& outer = out_[open_.back().index];
    if (outer.kind == Tok::OPEN && !inside(Role::Call) && !inside(Role::Position) &&
        is_any(next_->kind, {Tok::CLOSE, Tok::UNION, Tok::INTERSECT, Tok::EXCEPT, Tok::ORDER, Tok::LIMIT, Tok::OFFSET,
                             Tok::FETCH})) {
      outer.kind = Tok::QUERY_OPEN;
    }
  }

  void reserved_word() {
    const Tok kind = next_->kind;
    if (kind == Tok::CASE) enter(Role::Case);
    if (kind == Tok::END && inside(Role::Case)) open_.pop_back();
    if (kind == Tok::IN && inside(Role::Position)) return emit(Tok::FROM);
    if ((kind == Tok::LEFT || kind == Tok::RIGHT) && ahead(1).kind == Tok::OPEN) return emit(Tok::NAME);
    if (kind == Tok::WITH) {
      if (previous() == Tok::CLOSE && is("ORDINALITY", 1)) return emit(Tok::WITH_ORDINALITY, 2);
      if (is("TIME", 1) && is("ZONE", 2)) return emit(Tok::TYPE_WORDS, 3);
      if (previous() == Tok::NAME && is("TIES", 1)) refuse(next_->span.through(ahead(1).span), "FETCH ... WITH TIES");
    }
    emit(kind);
    // Whether a WITH clause is computed once is the planner's choice.
    if (kind == Tok::AS && is("MATERIALIZED") && ahead(1).kind == Tok::OPEN) ++next_;
    if (kind == Tok::AS && next_->kind == Tok::NOT && is("MATERIALIZED", 1)) next_ += 2;
  }

  void unreserved_word() {
    const Tok before = previous();
    const Tok after = ahead(1).kind;
    if (is_any(before, {Tok::GROUP, Tok::ORDER, Tok::PARTITION}) && is("BY")) return emit(Tok::BY);
    if (is("PARTITION") && is("BY", 1)) return emit(Tok::PARTITION);
    if (is("GROUPING") && is("SETS", 1) && ahead(2).kind == Tok::OPEN) {
      ++next_;
      return emit(Tok::NAME);
    }
    if (is("INTERVAL") && interval()) return;
    if (inside(Role::Window) && is_frame()) return emit(Tok::FRAME);
    if (before == Tok::OPEN && previous_is("TRIM", 2) && (is("BOTH") || is("LEADING") || is("TRAILING"))) {
      return emit(Tok::TRIM_SIDE);
    }
    if (after == Tok::JOIN && (is("SEMI") || is("ANTI"))) return emit(is("SEMI") ? Tok::SEMI : Tok::ANTI);
    if (ends_operand(before) || is_any(before, {Tok::ASC, Tok::DESC, Tok::APPROXIMATE})) return word_after_operand();
    emit(Tok::NAME);
  }

  void word_after_operand() {
    const Tok after = ahead(1).kind;
    if (is("NULLS") && (is("FIRST", 1) || is("LAST", 1))) {
      return emit(is("FIRST", 1) ? Tok::NULLS_FIRST : Tok::NULLS_LAST, 2);
    }
    if (is("IGNORE") && is("NULLS", 1))
      return is("OVER", 2) ? emit(Tok::IGNORE_NULLS_OVER, 3) : emit(Tok::IGNORE_NULLS, 2);
    if (is("RESPECT") && is("NULLS", 1)) {
      next_ += 2;  // It is the default.
      return;
    }
    if (previous() == Tok::CLOSE || previous() == Tok::APPROXIMATE) {
      if (is("FILTER") && ahead(2).kind == Tok::WHERE) return emit(Tok::FILTER);
      if (is("OVER") && (after == Tok::OPEN || after == Tok::NAME)) return emit(Tok::OVER);
      if (is("WITHIN") && after == Tok::GROUP && !is("BY", 2)) return emit(Tok::WITHIN_GROUP, 2);
      if (is("APPROXIMATE")) return emit(Tok::APPROXIMATE);
    }
    if (is("ESCAPE") && (after == Tok::STRING || after == Tok::PARAMETER)) return emit(Tok::ESCAPE);
    if (is("ISNULL") || is("NOTNULL")) return emit(is("ISNULL") ? Tok::ISNULL : Tok::NOTNULL);
    if (is("WITHOUT") && is("TIME", 1) && is("ZONE", 2)) return emit(Tok::TYPE_WORDS, 3);
    const bool continues_type = (is("PRECISION") && previous_is("DOUBLE")) ||
                                (is("VARYING") && (previous_is("CHARACTER") || previous_is("CHAR")));
    emit(continues_type ? Tok::TYPE_WORDS : Tok::NAME);
  }

  bool is_frame() const {
    return (is("ROWS") || is("RANGE") || is("GROUPS")) &&
           (ends_operand(previous()) ||
            is_any(previous(), {Tok::OPEN, Tok::ASC, Tok::DESC, Tok::NULLS_FIRST, Tok::NULLS_LAST})) &&
           is_any(ahead(1).kind, {Tok::BETWEEN, Tok::NAME, Tok::NUMBER, Tok::STRING, Tok::PARAMETER, Tok::OPEN});
  }

  bool is_unit(size_t count) const {
    return ahead(count).keyword && interval_unit_named(statement_.text_of(ahead(count).span));
  }

  bool interval() {
    const size_t sign = is_any(ahead(1).kind, {Tok::MINUS, Tok::PLUS}) ? 1 : 0;
    const Tok count = ahead(1 + sign).kind;
    if (count == Tok::OPEN && sign == 0) {
      emit(Tok::INTERVAL);
      return true;
    }
    if (count != Tok::STRING && !((count == Tok::NUMBER || count == Tok::PARAMETER) && is_unit(2 + sign))) return false;
    emit(Tok::INTERVAL);
    for (size_t i = 0; i <= sign; ++i) emit(next_->kind);
    units();
    return true;
  }

  // DAY, or DAY(3) TO SECOND(6). The precisions say nothing about the value.
  void units() {
    const auto unit = [&] {
      const bool has_precision = ahead(1).kind == Tok::OPEN && ahead(2).mask == 'i' && ahead(3).kind == Tok::CLOSE;
      emit(Tok::UNITS);
      if (has_precision) next_ += 3;
    };
    if (!is_unit(0)) return;
    unit();
    if (!is("TO") || !is_unit(1)) return;
    ++next_;
    unit();
  }

  const Scanned& statement_;
  const Token* next_;
  int64_t most_nesting_;
  Vec<Token> out_;
  Vec<Bracket> open_;
};

}  // namespace

List<Token> classify(const Scanned& statement, size_t first, int64_t most_nesting) {
  return Classifier(statement, first, most_nesting).run();
}

}  // namespace tufa::core
