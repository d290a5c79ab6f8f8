#include "parser/syntax_builder.h"

#include <algorithm>
#include <array>

#include "parser/hints.h"
#include "parser/keywords.h"
#include "parser/normalizer.h"

namespace tufa::core {
namespace {

using Kind = ast::Expr::Kind;

bool is_bare(const ast::Expr* expression, std::string_view word) {
  return expression->kind == Kind::Name && expression->path.size() == 1 && expression->path[0].name.is(word);
}

}  // namespace

ast::Identifier SyntaxBuilder::spelled_name(const Token& token) {
  if (loses_spelling(statement_, token.slot)) spelled_.push_back({token.slot, statement_.text_of(token.span)});
  return {statement_.name_of(token), token.span};
}

size_t SyntaxBuilder::expect_word(std::initializer_list<std::string_view> words) const {
  for (size_t i = 0; i < words.size(); ++i) {
    if (statement_.is_word(last(), words.begin()[i])) return i;
  }
  fail(Code::Syntax, last().span, format("unexpected {}", excerpt(statement_.text_of(last().span))),
       format("expected {}", join(words, " or ")));
}

List<ast::Hint> SyntaxBuilder::hints() const { return parse_hints(statement_.text, last().span); }

void SyntaxBuilder::limit(QueryTail& tail, const ast::Expr* count) const {
  if (tail.limit != nullptr) fail(Code::Syntax, last().span, "this query already has a limit");
  tail.limit = count;
}

void SyntaxBuilder::limit_after_offset(QueryTail& tail, const ast::Expr* count) const {
  offset(tail, tail.limit);
  tail.limit = count;
}

void SyntaxBuilder::offset(QueryTail& tail, const ast::Expr* count) const {
  if (tail.offset != nullptr) fail(Code::Syntax, last().span, "this query already has an offset");
  tail.offset = count;
}

void SyntaxBuilder::fetch(QueryTail& tail, const ast::Expr* count) const {
  // In FETCH FIRST ROW ONLY, the word ROW was read as the count.
  if (is_bare(count, "ROW") || is_bare(count, "ROWS")) {
    if (last().kind != Tok::WITH_TIES) expect_word({"ONLY"});
    return limit(tail, make<ast::Expr>(ast::Expr{.kind = Kind::One, .span = count->span}));
  }
  if (statement_.is_word(last(), "PERCENT")) refuse(last().span, "FETCH ... PERCENT");
  expect_word({"ROW", "ROWS"});
  limit(tail, count);
}

ast::Query* SyntaxBuilder::query(Span start, List<ast::With> with, ast::Query* body, const QueryTail& tail) const {
  const bool has_tail = !tail.order.empty() || tail.limit != nullptr || tail.offset != nullptr;
  if (with.empty() && !has_tail) return body;
  if (!body->with.empty() || !body->order.empty() || body->limit != nullptr || body->offset != nullptr) {
    auto* outer = make<ast::Query>(ast::Query{.kind = ast::Query::Kind::Nested});
    outer->operands.push_back(body);
    body = outer;
  }
  body->span = start.through(last().span);
  body->with = with;
  body->order = tail.order;
  body->limit = tail.limit;
  body->offset = tail.offset;
  body->with_ties = tail.with_ties;
  return body;
}

ast::Query* SyntaxBuilder::select(Span start, ast::Select* clauses) const {
  if (clauses->items.empty()) clauses->items.push_back({star()});
  return make<ast::Query>(ast::Query{.span = start.through(last().span), .select = clauses});
}

ast::Query* SyntaxBuilder::values(Span start, ast::Exprs rows) const {
  return make<ast::Query>(
      ast::Query{.kind = ast::Query::Kind::Values, .span = start.through(last().span), .rows = rows});
}

ast::Query* SyntaxBuilder::whole_table(List<ast::Identifier> path) const {
  auto* clauses = make<ast::Select>();
  clauses->from.push_back(make<ast::Source>(ast::Source{.span = path[0].span.through(last().span), .path = path}));
  return select(path[0].span, clauses);
}

void SyntaxBuilder::if_not_exists(ast::Write* write) const {
  if (write->mode == WriteMode::CreateOrReplace)
    fail(Code::Syntax, last().span, "this statement has both OR REPLACE and IF NOT EXISTS");
  write->mode = WriteMode::CreateIfNotExists;
}

ast::StarChanges* SyntaxBuilder::star_changes(ast::SelectItem& item) const {
  if (item.value->kind != Kind::Star) fail(Code::Syntax, upcoming(), "EXCLUDE, REPLACE and RENAME must follow a *");
  auto* changes = make<ast::StarChanges>();
  item.changes = changes;
  return changes;
}

ast::Pivot* SyntaxBuilder::pivot() const {
  return make<ast::Pivot>(
      ast::Pivot{.is_unpivot = last().kind != Tok::PIVOT, .keeps_nulls = last().kind == Tok::UNPIVOT_WITH_NULLS});
}

ast::Expr* SyntaxBuilder::begin(Kind kind, Op op) const {
  return make<ast::Expr>(ast::Expr{.kind = kind, .op = op, .span = upcoming()});
}

ast::Expr* SyntaxBuilder::star() const { return make<ast::Expr>(ast::Expr{.kind = Kind::Star, .span = last().span}); }

ast::Expr* SyntaxBuilder::column() const {
  return make<ast::Expr>(ast::Expr{.span = last().span, .path = keep({name()})});
}

void SyntaxBuilder::extend(ast::Expr* path) const {
  constexpr size_t longest_path = 32;
  if (path->kind == Kind::Star || path->path.size() == longest_path) {
    fail(Code::Syntax, last().span, "this name has too many parts");
  }
  const ast::Identifier part = name();
  path->path = concat(path->path, List<ast::Identifier>(&part, 1));
  if (path->path.size() == 1) path->path = keep({part});
}

ast::Expr* SyntaxBuilder::key() { return make<ast::Expr>(ast::Expr{.span = last().span, .path = keep({alias()})}); }

std::string_view SyntaxBuilder::symbol() {
  converts_zones_ |= last().kind == Tok::AT_TIME_ZONE;
  if (last().kind == Tok::IN_ARRAY) return "IN";
  return last().kind == Tok::OPERATOR ? statement_.text_of(last().span) : spelling_of(last().kind);
}

// Named parameters are numbered as they first appear.
int64_t SyntaxBuilder::number_of_named_parameter() {
  constexpr size_t most_names = 10'000;
  const std::string_view text = alias().name.text;
  const Name name(text.starts_with('$') ? text.substr(1) : text);
  const auto known = static_cast<size_t>(std::ranges::find(parameter_names_, name) - parameter_names_.begin());
  if (known == most_names) fail(Code::LimitExceeded, last().span, format("more than {} parameters have names", known));
  if (known == parameter_names_.size()) parameter_names_.push_back(name);
  return static_cast<int64_t>(known) + 1;
}

Slot SyntaxBuilder::parameter_number() {
  constexpr int64_t most_parameters = 1'000'000;
  const std::string_view text = statement_.text_of(last().span);
  const bool is_numbered = text[0] == '$' && is_digit(text[1]);
  const std::string_view style = text == "?" ? "?" : is_numbered ? "numbered" : "named";
  if (!parameter_style_.empty() && parameter_style_ != style) {
    fail(Code::Syntax, last().span,
         format("this query mixes {} with {} parameters", std::min(style, parameter_style_),
                std::max(style, parameter_style_)));
  }
  parameter_style_ = style;
  const int64_t number = text == "?"   ? parameters_ + 1
                         : is_numbered ? parse_integer(text.substr(1)).value_or(0)
                                       : number_of_named_parameter();
  if (number < 1 || number > most_parameters) {
    fail(Code::LimitExceeded, last().span, format("parameters are numbered from 1 to {}", most_parameters));
  }
  parameters_ = std::max(parameters_, static_cast<uint32_t>(number));
  return static_cast<Slot>(number);
}

ast::Expr* SyntaxBuilder::constant() {
  const Token& token = last();
  auto* node = make<ast::Expr>(ast::Expr{.kind = Kind::Operator, .slot = first_slot_ + token.slot, .span = token.span});
  switch (token.kind) {
    case Tok::NULL_: break;
    case Tok::TRUE_: node->op = Op::True; break;
    case Tok::FALSE_: node->op = Op::False; break;
    case Tok::BYTES: node->kind = Kind::Bytes; break;
    case Tok::PARAMETER:
      node->kind = Kind::Parameter;
      node->slot = parameter_number();
      break;
    default: node->kind = Kind::Literal;
  }
  return node;
}

ast::Expr* SyntaxBuilder::list() const {
  const Token& token = last();
  auto* node = make<ast::Expr>(ast::Expr{.kind = Kind::InSet, .slot = first_slot_ + token.slot, .span = token.span});
  const std::string_view type_name = token.mask == 'D' ? "DATE" : token.mask == 'T' ? "TIMESTAMP" : "VARCHAR";
  if (token.mask != 'i' && token.mask != 'd') node->type = make<ast::TypeName>(ast::TypeName{.words = type_name});
  return node;
}

void SyntaxBuilder::typed_literal(ast::Expr* type_word) const {
  if (type_word->kind == Kind::Star) fail(Code::Syntax, last().span, "unexpected string after *");
  type_word->kind = Kind::Typed;
  type_word->slot = first_slot_ + last().slot;
  const Token& before = tokens_[position_ - 2];
  const std::string_view word = type_word->path.back().name.text;
  type_word->type = make<ast::TypeName>(ast::TypeName{
      .words = before.kind == Tok::TYPE_WORDS ? with_more_words(word, before) : word, .span = type_word->span});
}

ast::Expr* SyntaxBuilder::ungroup(ast::Expr* group) {
  if (group->args.size() != 1) return group;
  const Span span = group->span;
  *group = *group->args[0];
  group->span = span;
  group->in_parentheses = true;
  return group;
}

ast::Call* SyntaxBuilder::call(ast::Expr* function_name) {
  if (function_name->kind == Kind::Star) fail(Code::Syntax, last().span, "unexpected ( after *");
  const List<ast::Identifier> path = function_name->path;
  auto* details = make<ast::Call>(ast::Call{.name = path.back(), .schema = path.first(path.size() - 1)});
  converts_zones_ |= details->name.name.is("TIMEZONE");
  function_name->kind = Kind::Call;
  function_name->call = details;
  return details;
}

void SyntaxBuilder::separator(ast::Call* call, size_t arguments) const {
  const Tok kind = last().kind;
  const Name& function = call->name.name;
  const bool takes_words =
      function.is("SUBSTRING") || function.is("SUBSTR") || function.is("OVERLAY") ||
      (kind == Tok::FROM && (function.is("EXTRACT") || function.is("TRIM") || function.is("POSITION")));
  const bool may_be_first = kind == Tok::FROM && function.is("TRIM");
  if ((kind != Tok::COMMA && (!takes_words || call->has_for)) || (arguments == 0 && !may_be_first)) {
    fail(Code::Syntax, last().span, format("unexpected {}", statement_.text_of(last().span)),
         arguments == 0 ? "expected an expression or )" : "expected , or )");
  }
  call->has_from |= kind == Tok::FROM;
  call->has_for |= kind == Tok::FOR;
}

void SyntaxBuilder::filter(ast::Call* call, const ast::Expr* condition) const {
  if (call->filter != nullptr) fail(Code::Syntax, last().span, "this call has two FILTER clauses");
  call->filter = condition;
}

void SyntaxBuilder::within_group(ast::Call* call, List<ast::SortItem> order) const {
  if (!call->order.empty()) fail(Code::Syntax, last().span, "this call has both ORDER BY and WITHIN GROUP");
  call->within_group = true;
  call->order = order;
}

const ast::Window* SyntaxBuilder::window_named() const {
  return make<ast::Window>(ast::Window{.base = name(), .span = last().span});
}

ast::Frame* SyntaxBuilder::frame() const {
  constexpr std::array meanings{FrameUnit::Rows, FrameUnit::Range, FrameUnit::Groups};
  const FrameUnit unit = meanings[expect_word({"ROWS", "RANGE", "GROUPS"})];
  return make<ast::Frame>(ast::Frame{.unit = unit, .span = last().span});
}

ast::FrameBound SyntaxBuilder::frame_bound(const ast::Expr* first_part) const {
  if (is_bare(first_part, "CURRENT")) {
    expect_word({"ROW"});
    return {};
  }
  const bool precedes = expect_word({"PRECEDING", "FOLLOWING"}) == 0;
  if (is_bare(first_part, "UNBOUNDED"))
    return {precedes ? FrameEdge::UnboundedPreceding : FrameEdge::UnboundedFollowing};
  return {precedes ? FrameEdge::Preceding : FrameEdge::Following, first_part};
}

FrameExclusion SyntaxBuilder::exclusion() const {
  const Token& before = tokens_[position_ - 2];
  if (statement_.is_word(before, "EXCLUDE")) {
    return expect_word({"GROUP", "TIES", "CURRENT ROW", "NO OTHERS"}) == 0 ? FrameExclusion::Group
                                                                           : FrameExclusion::Ties;
  }
  if (statement_.is_word(before, "CURRENT") && statement_.is_word(last(), "ROW")) return FrameExclusion::CurrentRow;
  if (statement_.is_word(before, "NO") && statement_.is_word(last(), "OTHERS")) return FrameExclusion::None;
  fail(Code::Syntax, before.span.through(last().span), "unknown frame exclusion",
       "expected CURRENT ROW, GROUP, TIES or NO OTHERS");
}

ast::TypeName* SyntaxBuilder::type() const {
  return make<ast::TypeName>(ast::TypeName{.words = name().name.text, .span = last().span});
}

std::string_view SyntaxBuilder::with_more_words(std::string_view type, const Token& more) const {
  const std::string_view first = statement_.text_of(statement_.tokens[more.slot].span);
  const bool has_zone = to_upper(first[0]) == 'W';
  if (type.find(' ') != std::string_view::npos) fail(Code::Syntax, more.span, "this type has too many words");
  return keep(format("{} {}{}", type, first, has_zone ? " TIME ZONE" : ""));
}

void SyntaxBuilder::type_words(ast::TypeName* type) const { type->words = with_more_words(type->words, last()); }

ast::Identifier SyntaxBuilder::member_name(size_t position, const ast::TypeName& as_type) {
  const Token& word = tokens_[position];
  if (as_type.span.end != word.span.end) fail(Code::Syntax, as_type.span, "expected the name of a field");
  return spelled_name(word);
}

void SyntaxBuilder::type_size(ast::TypeName* type) const {
  if (last().mask != 'i' || type->sizes.size() == 2) fail(Code::Syntax, last().span, "this is not a size for a type");
  type->sizes = concat(type->sizes, keep({first_slot_ + last().slot}));
}

}  // namespace tufa::core
