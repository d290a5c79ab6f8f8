#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"

// PostgreSQL's LIKE, SIMILAR TO and regular expressions.
namespace tufa::core {
namespace {

// A dot matches the end of a line too, and some escapes have other letters.
std::optional<Value> fold_postgres_regex(List<Value> arguments, Type /*result*/) {
  const std::string_view pattern = arguments[0].text;
  std::string regex = "(?s)";
  for (size_t i = 0; i < pattern.size(); ++i) {
    regex += pattern[i];
    if (pattern[i] != '\\' || i + 1 == pattern.size()) continue;
    switch (const char escaped = pattern[++i]) {
      case 'y': regex += 'b'; break;
      case 'Y': regex += 'B'; break;
      case 'Z': regex += 'z'; break;
      case 'b': regex += "x08"; break;
      case 'B': regex += '\\'; break;
      case 'm':
      case 'M': return std::nullopt;
      default:
        if (is_digit(escaped) && escaped != '0') return std::nullopt;
        regex += escaped;
    }
  }
  return Value::of_text(keep(regex));
}

// \& is the whole match, and a backslash that starts no escape stands for itself.
std::optional<Value> fold_postgres_replacement(List<Value> arguments, Type /*result*/) {
  const std::string_view written = arguments[0].text;
  std::string standard;
  for (size_t i = 0; i < written.size(); ++i) {
    standard += written[i];
    if (written[i] != '\\') continue;
    const char next = i + 1 < written.size() ? written[i + 1] : '\0';
    const bool is_escape = next == '&' || next == '\\' || (is_digit(next) && next != '0');
    standard += !is_escape ? '\\' : next == '&' ? '0' : next;
    if (is_escape) ++i;
  }
  return Value::of_text(keep(standard));
}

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
      ++i;
      if (i == pattern.size() || pattern[i] == '"') return std::nullopt;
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

int64_t probe_capture_group(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const std::string_view regex = values[0].text;
  for (size_t i = 0; i < regex.size(); ++i) {
    if (regex[i] == '(' && !regex.substr(i).starts_with("(?")) return 1;
    if (regex[i] == '[')
      i = std::min(regex.find(']', i + 2), regex.size());
    else if (regex[i] == '\\')
      ++i;
  }
  return 0;
}

}  // namespace

const Expr* postgres_regex(const Expr* pattern, Span span, Block& block) {
  if (!is_string_literal(*pattern)) return bind_formula("'(?s)' || x", pattern, span, block);
  const std::optional<Slot> slot =
      block.query.literals.derive(fold_postgres_regex, TypeId::Varchar, {&pattern->id, 1}, "which escapes it has");
  if (!slot)
    refuse(span, R"(\m, \M or a back reference in a regular expression)", R"(\y matches either end of a word)");
  return make_leaf(Op::Literal, TypeId::Varchar, *slot);
}

const Expr* postgres_replacement(const Expr* replacement, Span /*span*/, Block& block) {
  if (!is_string_literal(*replacement)) return replacement;
  const std::optional<Slot> slot =
      block.query.literals.derive(fold_postgres_replacement, TypeId::Varchar, {&replacement->id, 1}, "its escapes");
  return make_leaf(Op::Literal, TypeId::Varchar, slot.value_or(replacement->id));
}

const Expr* similar_to_regex(const Expr* pattern, const Expr* escape, Span span, Query& query) {
  if (escape == nullptr || escape->op == Op::Null) escape = query.text("\\");
  const std::optional<Slot> slot = is_string_literal(*pattern) && is_string_literal(*escape)
                                       ? query.literals.derive(fold_similar_pattern, TypeId::Varchar,
                                                               {{pattern->id, escape->id}}, "whether it is a pattern")
                                       : std::nullopt;
  if (!slot) refuse(span, "this pattern of SIMILAR TO", "it must be a literal, with no escaped quote");
  return make_leaf(Op::Literal, TypeId::Varchar, *slot);
}

// A dump writes the ESCAPE clause as a call.
const Expr* bind_postgres_like(const ast::Expr& syntax, Block& block) {
  auto* like = make<ast::Expr>(syntax);
  if (syntax.args.size() == 2 && is_call_of(*syntax.args[1], "LIKE_ESCAPE") && syntax.args[1]->args.size() == 2)
    like->args = concat(syntax.args.first(1), syntax.args[1]->args);
  Operands operands(*like, block);
  // Here trailing spaces count.
  const Expr*& text = operands.values()[0];
  if (is_padded(text->type)) text = make_cast(text, TypeId::Varchar);
  return bind_like_with_backslash(operands, block);
}

// A part of the text may match.
const Expr* bind_postgres_match(const ast::Expr& syntax, Block& block) {
  const std::string_view symbol = syntax.call->name.name.text;
  const bool is_similar = symbol == "SIMILAR TO";
  if (syntax.args.size() != 2 || (!is_similar && symbol.find('~') == std::string_view::npos)) return nullptr;
  Vec<const Expr*> args = bind_all(syntax.args, block);
  if (is_padded(args[0]->type)) args[0] = make_cast(args[0], TypeId::Varchar);
  if (is_similar) args[1] = similar_to_regex(args[1], nullptr, syntax.span, block.query);
  const Expr* matches = bind_formula(
      symbol.ends_with('*') ? "REGEXP_LIKE(s, '(?i)' || pattern)" : "REGEXP_LIKE(s, pattern)",
      {{{Name("s"), args[0]}, {Name("pattern"), postgres_regex(args[1], syntax.span, block)}}}, syntax.span, block);
  return symbol.starts_with('!') ? make_not(matches) : matches;
}

// SUBSTRING(s FROM pattern) is the first group of the match, or else all of it.
const Expr* bind_postgres_substring(Operands& operands, Span span, Block& block) {
  const Expr* pattern = operands.values()[1];
  if (!is_string_literal(*pattern)) refuse(span, "SUBSTRING with a pattern that is not a literal");
  const int64_t group = block.query.literals.observe(probe_capture_group, {&pattern->id, 1}, "whether it has a group");
  return bind_formula("CASE WHEN REGEXP_LIKE(s, pattern) THEN REGEXP_EXTRACT(s, pattern, n) END",
                      {{{Name("s"), operands.values()[0]},
                        {Name("pattern"), postgres_regex(pattern, span, block)},
                        {Name("n"), block.query.integer(group, TypeId::Integer)}}},
                      span, block);
}

}  // namespace tufa::core
