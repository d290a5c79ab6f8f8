#include "parser/chains.h"

namespace tufa::core {
namespace {

using Kind = ast::Expr::Kind;

Op op_of(Tok kind) {
  switch (kind) {
    case Tok::OR: return Op::Or;
    case Tok::AND: return Op::And;
    case Tok::NOT: return Op::Not;
    case Tok::DISTINCT: return Op::Same;
    case Tok::EQUAL: return Op::Equal;
    case Tok::NOT_EQUAL: return Op::NotEqual;
    case Tok::LESS: return Op::Less;
    case Tok::LESS_OR_EQUAL: return Op::LessOrEqual;
    case Tok::GREATER: return Op::Greater;
    case Tok::GREATER_OR_EQUAL: return Op::GreaterOrEqual;
    case Tok::LIKE: return Op::Like;
    case Tok::ILIKE: return Op::ILike;
    case Tok::BARS: return Op::Concat;
    case Tok::PLUS: return Op::Add;
    case Tok::MINUS: return Op::Subtract;
    case Tok::STAR: return Op::Multiply;
    case Tok::SLASH: return Op::Divide;
    case Tok::PERCENT: return Op::Modulo;
    case Tok::TRUE_: return Op::IsTrue;
    case Tok::FALSE_: return Op::IsFalse;
    default: return Op::IsNull;
  }
}

ast::Expr* node(Kind kind, Op op, ast::Exprs args, Span span) {
  return make<ast::Expr>(ast::Expr{.kind = kind, .op = op, .span = span, .args = args});
}

bool is_between(Tok kind) { return kind == Tok::BETWEEN || kind == Tok::BETWEEN_SYMMETRIC; }

ast::Exprs only(const ast::Expr* expression) { return keep({expression}); }

}  // namespace

OperatorChain::Level OperatorChain::level_of(Tok kind) {
  switch (kind) {
    case Tok::OR: return Level::Or;
    case Tok::AND: return Level::And;
    case Tok::DISTINCT: return Level::Is;
    case Tok::BETWEEN:
    case Tok::BETWEEN_SYMMETRIC:
    case Tok::SIMILAR_TO:
    case Tok::IN_ARRAY:
    case Tok::LIKE:
    case Tok::ILIKE:
    case Tok::ESCAPE: return Level::Match;
    case Tok::TILDE:
    case Tok::ARROW:
    case Tok::OPERATOR:
    case Tok::BARS: return Level::Concat;
    case Tok::CARET: return Level::Power;
    case Tok::AT_TIME_ZONE: return Level::Zone;
    case Tok::PLUS:
    case Tok::MINUS: return Level::Sum;
    case Tok::STAR:
    case Tok::SLASH:
    case Tok::PERCENT: return Level::Product;
    default: return Level::Compare;
  }
}

void OperatorChain::operand(ast::Expr* expression) { current_ = expression; }

void OperatorChain::prefix(const Token& token) {
  // As in PostgreSQL, ~ binds less tightly than arithmetic.
  const Level level = token.kind == Tok::NOT ? Level::Not : token.kind == Tok::TILDE ? Level::Concat : Level::Sign;
  pending_.push_back({level, token.kind, false, token.span});
  if (token.kind == Tok::TILDE) pending_.back().symbol = "~";
}

bool OperatorChain::awaits_and() const {
  return !pending_.empty() && is_between(pending_.back().kind) && pending_.back().operands.size() == 1;
}

void OperatorChain::infix(const Token& token, bool negated) {
  const Level level = level_of(token.kind);
  reduce_above(level);
  Pending* top = pending_.empty() ? nullptr : &pending_.back();
  const bool same_level = top != nullptr && top->level == level;
  if (token.kind == Tok::ESCAPE &&
      (!same_level || is_between(top->kind) || !top->symbol.empty() || top->operands.size() > 1)) {
    fail(Code::Syntax, token.span, "ESCAPE must follow the pattern of a LIKE");
  }
  const bool is_arithmetic_level = level == Level::Sum || level == Level::Product;
  const bool takes_runs = level == Level::Or || level == Level::And || is_arithmetic_level ||
                          (token.kind == Tok::BARS && same_level && top->kind == Tok::BARS);
  if (!(token.kind == Tok::ESCAPE || (token.kind == Tok::AND && awaits_and()) || (same_level && takes_runs))) {
    while (!pending_.empty() && pending_.back().level == level && !awaits_and()) reduce();
    pending_.push_back({level, token.kind, negated, current_->span});
  }
  pending_.back().operands.push_back(current_);
  if (is_arithmetic_level) pending_.back().ops.push_back(op_of(token.kind));
}

void OperatorChain::infix_call(const Token& token, std::string_view symbol, bool negated) {
  infix(token, negated);
  pending_.back().symbol = symbol;
}

void OperatorChain::reduce_above(Level level) {
  while (!pending_.empty() && pending_.back().level > level && !awaits_and()) reduce();
}

void OperatorChain::reduce() {
  if (awaits_and()) fail(Code::Syntax, pending_.back().span.through(current_->span), "BETWEEN lacks its AND");
  Pending& top = pending_.back();
  top.operands.push_back(current_);
  const Kind kind = is_between(top.kind) ? Kind::Between : top.ops.empty() ? Kind::Operator : Kind::Chain;
  const Op op = top.level == Level::Sign && top.kind == Tok::MINUS ? Op::Negate : op_of(top.kind);
  ast::Expr* result = node(kind, op, top.operands.list(), top.span.through(current_->span));
  result->ops = top.ops.list();
  result->symmetric = top.kind == Tok::BETWEEN_SYMMETRIC;
  if (!top.symbol.empty()) {
    result->kind = Kind::Call;
    result->call = make<ast::Call>(ast::Call{.name = {Name(top.symbol), result->span}, .is_operator = true});
  }
  wrap(result, top.negated);
  pending_.pop_back();
}

void OperatorChain::wrap(ast::Expr* outer, bool negated) {
  current_ = negated ? node(Kind::Operator, Op::Not, only(outer), outer->span) : outer;
}

void OperatorChain::quantify(bool all, ast::Expr* group) {
  const Pending& top = pending_.back();
  // The binder takes a list, or one array, for a list of candidates.
  current_ =
      node(Kind::Quantified, op_of(top.kind), concat(top.operands.list(), group->args), top.span.through(group->span));
  current_->query = group->query;
  current_->all = all;
  if (group->query == nullptr && group->args.empty()) fail(Code::Syntax, group->span, "this list is empty");
  pending_.pop_back();
}

void OperatorChain::in(ast::Expr* candidates, bool negated) {
  reduce_above(Level::Compare);
  if (candidates->kind == Kind::Subquery) {
    candidates->kind = Kind::Quantified;
    candidates->op = Op::Equal;
  } else if (candidates->kind == Kind::Operator) {
    if (candidates->args.empty()) fail(Code::Syntax, candidates->span, "the list after IN is empty");
    candidates->op = Op::In;
  }
  candidates->args = concat(only(current_), candidates->args);
  candidates->span.begin = current_->span.begin;
  wrap(candidates, negated);
}

void OperatorChain::is(const Token& token, bool negated) {
  reduce_above(Level::Not);
  // For a row, IS NOT NULL is not the opposite of IS NULL.
  const Op op = negated && op_of(token.kind) == Op::IsNull ? Op::IsNotNull : op_of(token.kind);
  wrap(node(Kind::Operator, op, only(current_), current_->span.through(token.span)), negated && op != Op::IsNotNull);
}

void OperatorChain::cast(const ast::TypeName* type) {
  current_ = node(Kind::Cast, Op::Cast, only(current_), current_->span.through(type->span));
  current_->type = type;
}

void OperatorChain::subscript(ast::Exprs parts, Span close) {
  if (parts.size() > 3 || (parts.size() == 1 && parts[0] == nullptr)) {
    fail(Code::Syntax, close, "expected [index], [first:last] or [first:last:step]");
  }
  if (parts.size() == 3 && parts[2] == nullptr) parts = parts.first(2);
  current_ = node(parts.size() == 1 ? Kind::Operator : Kind::Slice, Op::Subscript, concat(only(current_), parts),
                  current_->span.through(close));
}

void OperatorChain::field(ast::Identifier name) {
  current_ = node(Kind::Field, Op::Null, only(current_), current_->span.through(name.span));
  current_->path = keep({name});
}

void OperatorChain::all_fields(Span star) {
  current_ = node(Kind::Star, Op::Null, only(current_), current_->span.through(star));
}

void OperatorChain::collate(List<ast::Identifier> collation) {
  current_ = node(Kind::Collate, Op::Null, only(current_), current_->span.through(collation.back().span));
  current_->path = collation;
}

const ast::Expr* OperatorChain::finish() {
  while (!pending_.empty()) reduce();
  return current_;
}

void SetChain::operation(Tok kind) {
  using Set = ast::Query::Kind;
  next_kind_ = kind == Tok::UNION ? Set::Union : kind == Tok::INTERSECT ? Set::Intersect : Set::Except;
  next_all_ = false;
  next_by_name_ = false;
}

void SetChain::match_by_name(Span span) {
  if (next_kind_ != ast::Query::Kind::Union) refuse(span, "BY NAME with INTERSECT or EXCEPT");
  next_by_name_ = true;
}

void SetChain::combine(Term& left, const Term& right) {
  // UNION removes the duplicates that an earlier UNION ALL kept, so it can take that run over.
  const bool absorbs = right.kind == ast::Query::Kind::Union && !right.all;
  if (!left.is_run || left.query->kind != right.kind || left.query->by_name != right.by_name ||
      (left.query->all != right.all && !absorbs)) {
    auto* run = make<ast::Query>(ast::Query{.kind = right.kind, .span = left.query->span});
    run->operands.push_back(left.query);
    left.query = run;
    left.is_run = true;
  }
  left.query->all = right.all;
  left.query->by_name = right.by_name;
  left.query->operands.push_back(right.query);
  left.query->span.end = right.query->span.end;
}

ast::Query* SetChain::finish() {
  // INTERSECT binds tighter than the other two.
  size_t last = 0;
  for (size_t i = 1; i < terms_.size(); ++i) {
    if (terms_[i].kind == ast::Query::Kind::Intersect) {
      combine(terms_[last], terms_[i]);
    } else {
      terms_[++last] = terms_[i];
    }
  }
  for (size_t i = 1; i <= last; ++i) combine(terms_[0], terms_[i]);
  return terms_[0].query;
}

void JoinChain::add(const ast::Source* source) {
  current_ = source;
  if (!open_.empty() && (open_.back()->natural || open_.back()->join == ast::JoinType::Cross)) close();
}

void JoinChain::join(Tok type, bool natural, bool asof, Span span) {
  using enum ast::JoinType;
  const auto type_of = [](Tok kind) {
    switch (kind) {
      case Tok::CROSS: return Cross;
      case Tok::LEFT: return Left;
      case Tok::RIGHT: return Right;
      case Tok::FULL: return Full;
      case Tok::SEMI: return Semi;
      case Tok::ANTI: return Anti;
      default: return Inner;
    }
  };
  if ((natural || asof) && type == Tok::CROSS)
    fail(Code::Syntax, span, format("a CROSS JOIN cannot be {}", natural ? "NATURAL" : "ASOF"));
  // With a MATCH_CONDITION, the join before needs no ON.
  if (!open_.empty() && open_.back()->match_condition != nullptr) close();
  open_.push_back(make<ast::Source>(ast::Source{.kind = ast::Source::Kind::Join,
                                                .join = type_of(type),
                                                .natural = natural,
                                                .asof = asof,
                                                .span = span,
                                                .left = current_}));
}

void JoinChain::match_condition(const ast::Expr* inequality) {
  if (open_.empty() || !open_.back()->asof || open_.back()->match_condition != nullptr) {
    fail(Code::Syntax, inequality->span, "MATCH_CONDITION must follow the table of an ASOF JOIN, once");
  }
  open_.back()->match_condition = inequality;
}

void JoinChain::close() {
  open_.back()->right = current_;
  current_ = open_.back();
  open_.pop_back();
}

void JoinChain::condition(const ast::Expr* on, List<ast::Identifier> columns, Span span) {
  if (open_.empty()) {
    fail(Code::Syntax, span, "this condition has no JOIN to belong to", "CROSS JOIN and NATURAL JOIN take none");
  }
  open_.back()->on = on;
  open_.back()->using_columns = columns;
  close();
}

ast::Source* JoinChain::pivot(const ast::Pivot* pivot, Span end) {
  if (!open_.empty() && open_.back()->match_condition != nullptr) close();
  auto* pivoted = make<ast::Source>(ast::Source{
      .kind = ast::Source::Kind::Pivot, .span = current_->span.through(end), .left = current_, .pivot = pivot});
  current_ = pivoted;
  return pivoted;
}

const ast::Source* JoinChain::finish() {
  while (!open_.empty() && open_.back()->match_condition != nullptr) close();
  if (!open_.empty()) {
    fail(Code::Syntax, open_.back()->span, "this JOIN lacks its ON or USING", "write CROSS JOIN to pair all rows");
  }
  return current_;
}

}  // namespace tufa::core
