#include "parser/classifier.h"

namespace tufa::core {

Classifier::Classifier(const Scanned& statement, size_t first, int64_t most_nesting)
    : statement_(statement), next_(statement.tokens.begin() + first), most_nesting_(most_nesting) {
  out_.reserve(statement.tokens.size());
}

List<Token> Classifier::run() {
  while (next_->kind != Tok::FINISH) {
    step();
    Workspace::check_stack();
  }
  out_.push_back(*next_);
  return out_.list();
}

bool Classifier::ends_operand(Tok kind) {
  return is_any(kind, {Tok::NAME, Tok::NUMBER, Tok::STRING, Tok::BYTES, Tok::LIST, Tok::PARAMETER, Tok::CLOSE,
                       Tok::CLOSE_BRACKET, Tok::CLOSE_BRACE, Tok::END, Tok::NULL_, Tok::TRUE_, Tok::FALSE_, Tok::UNITS,
                       Tok::TYPE_WORDS, Tok::BRACKETS});
}

void Classifier::emit(Tok kind, size_t count) {
  Token token = *next_;
  token.kind = kind;
  next_ += count;
  token.span.end = next_[-1].span.end;
  out_.push_back(token);
}

void Classifier::insert(Tok kind) { out_.push_back({.kind = kind, .span = next_[-1].span}); }

void Classifier::enter(Role role) {
  if (static_cast<int64_t>(open_.size()) >= most_nesting_) {
    fail(Code::LimitExceeded, next_->span, format("the query is nested more than {} deep", most_nesting_),
         "the setting query.max.nesting is the limit");
  }
  const bool follows_interval = previous() == Tok::INTERVAL;
  open_.push_back({out_.size(), role, follows_interval});
}

void Classifier::step() {
  const Tok kind = next_->kind;
  switch (kind) {
    case Tok::OPEN: return open_parenthesis();
    case Tok::OPEN_BRACKET: return open_bracket();
    case Tok::OPEN_BRACE: enter(Role::Braces); return emit(kind);
    case Tok::CLOSE:
    case Tok::CLOSE_BRACKET:
    case Tok::CLOSE_BRACE: return close();
    case Tok::DOT: return dot();
    case Tok::COLON: return colon();
    case Tok::NOT_LIKE: return not_like();
    case Tok::COMMA: return comma();
    default: break;
  }
  if (kind != Tok::NAME && !next_->keyword) return emit(kind);
  const Tok after = next_[1].kind;
  if ((after == Tok::ASSIGN || after == Tok::COLON) && starts_item()) return name_before_symbol();
  if (after == Tok::JOIN && is("POSITIONAL")) refuse(next_->span, "POSITIONAL JOIN");
  if (!next_->keyword) return emit(kind);
  if (is_any(previous(), {Tok::DOT, Tok::FIELD_DOT}) || (previous() == Tok::AS && kind != Tok::FROM))
    return emit(Tok::NAME);
  return kind == Tok::NAME ? unreserved_word() : reserved_word();
}

// As in f(a := 1) and {a: 1}.
void Classifier::name_before_symbol() {
  if (ahead(1).kind == Tok::ASSIGN) {
    emit(Tok::ARGUMENT_NAME);
    ++next_;
  } else if (inside(Role::Braces) && next_->kind == Tok::NAME) {
    emit(Tok::KEY);
  } else {
    emit(next_->kind);
  }
}

bool Classifier::starts_query(size_t count) const {
  const Tok kind = ahead(count).kind;
  return is_any(kind, {Tok::SELECT, Tok::WITH, Tok::VALUES, Tok::TABLE}) || (kind == Tok::FROM && !previous_is("TRIM"));
}

// MINUS is also a name, and one of Pinot's functions.
bool Classifier::is_minus(size_t count) const {
  if (!is("MINUS", count)) return false;
  if (is_any(ahead(++count).kind, {Tok::ALL, Tok::DISTINCT})) return true;
  if (ahead(count).kind == Tok::FROM) return false;
  while (ahead(count).kind == Tok::OPEN) ++count;
  return starts_query(count);
}

// As in (a, b), the columns of an alias.
bool Classifier::lists_names(size_t count) const {
  if (ahead(count).kind != Tok::OPEN) return false;
  while (ahead(count + 1).kind == Tok::NAME && ahead(count + 2).kind == Tok::COMMA) count += 2;
  return ahead(count + 1).kind == Tok::NAME && ahead(count + 2).kind == Tok::CLOSE;
}

void Classifier::open_parenthesis() {
  if (starts_query(1)) {
    enter(Role::Plain);
    return emit(Tok::QUERY_OPEN);
  }
  if (previous() == Tok::NAME) {
    enter(previous_is("POSITION") ? Role::Position : Role::Call);
  } else if (previous() == Tok::ON && previous(2) == Tok::DISTINCT) {
    enter(Role::DistinctOn);
  } else {
    // After AS, a parenthesis holds a window or a query. Taking a query for a window is harmless: it has no frame.
    enter(is_any(previous(), {Tok::OVER, Tok::IGNORE_NULLS_OVER, Tok::AS}) ? Role::Window : Role::Plain);
  }
  emit(Tok::OPEN);
}

void Classifier::open_bracket() {
  if (ahead(1).kind == Tok::CLOSE_BRACKET && ends_operand(previous())) return emit(Tok::BRACKETS, 2);
  enter(ends_operand(previous()) ? Role::Subscript : Role::Plain);
  emit(Tok::OPEN_BRACKET);
}

void Classifier::close() {
  emit(next_->kind);
  if (open_.empty()) return;
  const Bracket closed = open_.back();
  open_.pop_back();
  if (star_depth_ > open_.size()) star_depth_.reset();
  if (closed.role == Role::DistinctOn) distinct_on_end_ = out_.size() - 1;
  if (closed.follows_interval) units();
  if (inside(Role::BareValues) && (next_->kind != Tok::COMMA || ahead(1).kind != Tok::OPEN || starts_query(2))) {
    open_.pop_back();
    return insert(Tok::CLOSE);
  }
  // In ((SELECT ...) UNION ...), only what follows the inner query shows that the outer parenthesis opens one too.
  if (out_[closed.index].kind != Tok::QUERY_OPEN || open_.empty() || open_.back().index + 1 != closed.index) return;
  Token& outer = out_[open_.back().index];
  if (outer.kind == Tok::OPEN && !inside(Role::Call) && !inside(Role::Position) && !inside(Role::DistinctOn) &&
      (is_any(next_->kind,
              {Tok::CLOSE, Tok::UNION, Tok::INTERSECT, Tok::EXCEPT, Tok::ORDER, Tok::LIMIT, Tok::OFFSET, Tok::FETCH}) ||
       is_minus(0))) {
    outer.kind = Tok::QUERY_OPEN;
  }
}

void Classifier::comma() {
  if (star_depth_ == open_.size()) star_depth_.reset();
  if (ahead(1).kind == Tok::FROM && !inside(Role::Call) && !inside(Role::Position)) {
    ++next_;  // A select list may end in one.
    return;
  }
  emit(Tok::COMMA);
  if (inside(Role::Call)) arrow_lambda();
}

// In a.b only the binder can tell a table from a row. After a bracket it is a row.
void Classifier::dot() {
  const bool follows_value = previous() == Tok::NAME ? previous(2) == Tok::FIELD_DOT : ends_operand(previous());
  emit(follows_value ? Tok::FIELD_DOT : Tok::DOT);
}

bool Classifier::is_named_parameter(size_t count) const {
  return ahead(count).kind == Tok::COLON && (ahead(count + 1).kind == Tok::NAME || ahead(count + 1).keyword);
}

// Where a value must come, :name is a parameter. Elsewhere a colon parts a slice, an entry or a lambda.
void Classifier::colon() {
  const bool follows_value = (ends_operand(previous()) && previous(2) != Tok::FETCH) || previous() == Tok::KEY ||
                             (is_any(previous(), {Tok::OPEN_BRACKET, Tok::COLON}) && inside(Role::Subscript));
  // In a[2:-:3], the minus is an end that is left out.
  if (ahead(1).kind == Tok::MINUS && ahead(2).kind == Tok::COLON && inside(Role::Subscript)) return emit(Tok::COLON, 2);
  if (follows_value || !is_named_parameter(0)) return emit(Tok::COLON);
  ++next_;
  emit(Tok::PARAMETER);
}

void Classifier::not_like() {
  const bool ignores_case = statement_.text_of(next_->span).ends_with('*');
  emit(Tok::NOT);
  insert(ignores_case ? Tok::ILIKE : Tok::LIKE);
}

// x -> ... and (x, y) -> ... become LAMBDA x, y : ... The arrow also reads JSON, so the function's name decides.
void Classifier::arrow_lambda() {
  const bool has_parentheses = next_->kind == Tok::OPEN;
  size_t end = has_parentheses ? 2 : 1;
  if (ahead(end - 1).kind != Tok::NAME) return;
  while (has_parentheses && ahead(end).kind == Tok::COMMA && ahead(end + 1).kind == Tok::NAME) end += 2;
  if (has_parentheses && ahead(end++).kind != Tok::CLOSE) return;
  if (ahead(end).kind != Tok::ARROW) return;
  const std::string function = upper(statement_.text_of(out_[open_.back().index - 1].span));
  const auto ends_function = [&](std::string_view word) { return function.ends_with(word); };
  if (std::ranges::none_of(std::initializer_list<std::string_view>{"TRANSFORM", "FILTER", "REDUCE", "APPLY"},
                           ends_function))
    return;
  insert(Tok::LAMBDA);
  while (next_->kind != Tok::ARROW) {
    if (next_->kind == Tok::NAME || next_->kind == Tok::COMMA) out_.push_back(*next_);
    ++next_;
  }
  emit(Tok::COLON);
}

}  // namespace tufa::core
