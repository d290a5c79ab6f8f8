#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "types/type_names.h"

// PostgreSQL's text: padding, patterns, and arrays that are written as strings.
namespace tufa::core {
namespace {

class ArrayLiteralReader {
 public:
  ArrayLiteralReader(std::string_view text, Span span, Query& query) : rest_(text), span_(span), query_(query) {}

  const Expr* read() {
    const Expr* array = read_array();
    if (!trim(rest_).empty()) fail_to_read();
    return array;
  }

 private:
  [[noreturn]] void fail_to_read() const {
    fail(Code::BadLiteral, span_, "this string is not an array", "write it as '{1,2}' or '{\"a b\",NULL}'");
  }

  bool comes(char next) {
    rest_ = trim(rest_);
    return rest_.starts_with(next);
  }

  bool take(char next) {
    if (!comes(next)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  const Expr* read_array() {
    Workspace::check_stack();
    if (!take('{')) fail_to_read();
    Vec<const Expr*> items;
    while (!take('}')) {
      if (!items.empty() && !take(',')) fail_to_read();
      items.push_back(comes('{') ? read_array() : read_item());
    }
    return make_expr(Op::Array, unify(items, "the items of this array", query_, span_).array(), items.list());
  }

  const Expr* read_item() {
    const bool is_quoted = take('"');
    const std::string_view ends = is_quoted ? "\"" : ",{}\"";
    std::string item;
    for (; !rest_.empty() && ends.find(rest_[0]) == std::string_view::npos; rest_.remove_prefix(1)) {
      if (rest_[0] == '\\' && rest_.size() > 1) rest_.remove_prefix(1);
      item += rest_[0];
    }
    if (is_quoted ? !take('"') : trim(item).empty()) fail_to_read();
    if (!is_quoted && equal_ignoring_case(trim(item), "NULL")) return make_null({});
    return query_.text(keep(std::string(is_quoted ? item : trim(item))));
  }

  std::string_view rest_;
  Span span_;
  Query& query_;
};

// The arguments are a pattern of SIMILAR TO and its escape character.
std::optional<Value> fold_similar_pattern(List<Value> arguments, Type /*result*/) {
  const std::string_view pattern = arguments[0].text;
  const std::string_view escape = arguments[1].text;
  if (escape.size() > 1) return std::nullopt;
  std::string regex = "^(?:";
  std::optional<size_t> first_in_brackets;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (!escape.empty() && c == escape[0]) {
      // An escaped quote marks the part that SUBSTRING returns.
      if (++i == pattern.size() || pattern[i] == '"') return std::nullopt;
      regex.append(1, '\\') += pattern[i];
    } else if (first_in_brackets) {
      const size_t class_end = pattern.substr(i).starts_with("[:") ? pattern.find(":]", i) : std::string_view::npos;
      const size_t last = class_end == std::string_view::npos ? i : class_end + 1;
      regex.append(c == '\\' ? "\\" : "").append(pattern.substr(i, last + 1 - i));
      if (c == ']' && i > *first_in_brackets) first_in_brackets.reset();
      i = last;
    } else if (c == '%' || c == '_' || c == '(') {
      regex += c == '%' ? ".*" : c == '_' ? "." : "(?:";
    } else {
      if (c == '[') first_in_brackets = i + (pattern.substr(i).starts_with("[^") ? 2 : 1);
      regex.append(std::string_view("\\.^$").find(c) == std::string_view::npos ? "" : "\\") += c;
    }
  }
  return Value::of_text(keep(regex + ")$"));
}

int64_t probe_backslash(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].text.find('\\') == std::string_view::npos ? 0 : 1;
}

int64_t probe_capture_group(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const std::string_view regex = values[0].text;
  for (size_t i = 0; i < regex.size(); ++i) {
    if (regex[i] == '(' && !regex.substr(i).starts_with("(?")) return 1;
    if (regex[i] == '[') i = std::min(regex.find(']', i + 2), regex.size());
    else if (regex[i] == '\\') ++i;
  }
  return 0;
}

}  // namespace

bool is_padded(Type type) { return type.is_collated() && type.name() == pad_space; }

const Expr* without_padding(const Expr* value, Span span, Block& block) {
  if (!is_padded(value->type)) return value;
  const bool was_plain = value->op == Op::Cast && same_representation(value->arg(0).type, TypeId::Varchar);
  return bind_formula("RTRIM(x, ' ')", was_plain ? value->args[0] : make_cast(value, TypeId::Varchar), span, block);
}

const Expr* as_postgres_text(const Expr* value, Span span, Block& block) {
  if (value->type == unsized_numeric()) {
    refuse(span, "a NUMERIC without a size as text", "its number of digits is not known. Round it, or give it a size");
  }
  if (!value->type.is_floating()) return without_padding(value, span, block);
  return bind_formula(
      R"(REPLACE(REPLACE(REGEXP_REPLACE(CAST(x AS VARCHAR), '\.0$', ''), 'inf', 'Infinity'), 'nan', 'NaN'))", value, span,
      block);
}

const Expr* read_array_literal(const Expr& literal, Span span, Block& block) {
  const std::string_view text = block.query.literals.pin(literal.id, "the items of the array that it spells").text;
  return ArrayLiteralReader(text, span, block.query).read();
}

const Expr* similar_to_regex(const Expr* pattern, const Expr* escape, Span span, Query& query) {
  if (escape == nullptr || escape->op == Op::Null) escape = query.text("\\");
  const std::optional<Slot> slot =
      is_string_literal(*pattern) && is_string_literal(*escape)
          ? query.literals.derive(fold_similar_pattern, TypeId::Varchar, {{pattern->id, escape->id}}, "whether it is a pattern")
          : std::nullopt;
  if (!slot) refuse(span, "this pattern of SIMILAR TO", "it must be a literal, with no escaped quote");
  return make_leaf(Op::Literal, TypeId::Varchar, *slot);
}

// A backslash escapes, unless ESCAPE names another character. A dump writes that clause as a call.
const Expr* bind_postgres_like(const ast::Expr& syntax, Block& block) {
  auto* like = make<ast::Expr>(syntax);
  if (syntax.args.size() == 2 && is_call_of(*syntax.args[1], "LIKE_ESCAPE") && syntax.args[1]->args.size() == 2)
    like->args = concat(syntax.args.first(1), syntax.args[1]->args);
  Operands operands(*like, block);
  // Here trailing spaces count.
  const Expr*& text = operands.values()[0];
  if (is_padded(text->type)) text = make_cast(text, TypeId::Varchar);
  const Expr* pattern = operands.values()[1];
  ast::Expr* test = operands.syntax();
  if (test->args.size() == 2 &&
      (!is_string_literal(*pattern) ||
       block.query.literals.observe(probe_backslash, {&pattern->id, 1}, "whether it has a backslash") != 0))
    test->args = concat(test->args, keep({as_syntax(block.query.text("\\"), syntax.span)}));
  return bind_as_standard(*test, block);
}

// A part of the text may match, and a dot matches the end of a line too.
const Expr* bind_postgres_match(const ast::Expr& syntax, Block& block) {
  const std::string_view symbol = syntax.call->name.name.text;
  const bool is_similar = symbol == "SIMILAR TO";
  if (syntax.args.size() != 2 || (!is_similar && symbol.find('~') == std::string_view::npos)) return nullptr;
  Vec<const Expr*> args = bind_all(syntax.args, block);
  if (is_padded(args[0]->type)) args[0] = make_cast(args[0], TypeId::Varchar);
  if (is_similar) args[1] = similar_to_regex(args[1], nullptr, syntax.span, block.query);
  const Expr* matches = bind_formula(symbol.ends_with('*') ? "REGEXP_LIKE(s, '(?is)' || pattern)" : "REGEXP_LIKE(s, '(?s)' || pattern)",
                                     {{{Name("s"), args[0]}, {Name("pattern"), args[1]}}}, syntax.span, block);
  return symbol.starts_with('!') ? make_not(matches) : matches;
}

// SUBSTRING(s FROM pattern) is the first group of the match, or else all of it.
const Expr* bind_postgres_substring(Operands& operands, Span span, Block& block) {
  const Expr* pattern = operands.values()[1];
  if (!is_string_literal(*pattern)) refuse(span, "SUBSTRING with a pattern that is not a literal");
  const int64_t group = block.query.literals.observe(probe_capture_group, {&pattern->id, 1}, "whether it has a group");
  return bind_formula("CASE WHEN REGEXP_LIKE(s, '(?s)' || pattern) THEN REGEXP_EXTRACT(s, '(?s)' || pattern, n) END",
                      {{{Name("s"), operands.values()[0]},
                        {Name("pattern"), pattern},
                        {Name("n"), block.query.integer(group, TypeId::Integer)}}},
                      span, block);
}

}  // namespace tufa::core
