#include "substrait/expressions.h"

// LIKE and ILIKE.
namespace tufa::core::substrait {
namespace {

// The same pattern with a backslash for its escape. `escape` is one byte or none. Nothing if the pattern ends in it.
std::optional<std::string> escaped_by_backslash(std::string_view pattern, std::string_view escape) {
  std::string written;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool is_escaped = !escape.empty() && pattern[i] == escape[0];
    if (is_escaped && ++i == pattern.size()) return std::nullopt;
    if (pattern[i] == '\\' || (is_escaped && (pattern[i] == '%' || pattern[i] == '_'))) written += '\\';
    written += pattern[i];
  }
  return written;
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c < '~' && c != '%' && c != '_'; });
}

const Value* text_constant(const Term& term) {
  return term.constant != nullptr && !term.constant.is_null() ? &*term.constant : nullptr;
}

}  // namespace

// The texts with a prefix lie between it and the next text of its length.
Term Expressions::has_prefix(const Term& text, std::string prefix) {
  Term from = compare(Op::GreaterOrEqual, text, this->text(prefix));
  if (prefix.empty()) return from;
  ++prefix.back();
  return both(from, compare(Op::Less, text, this->text(prefix)));
}

Term Expressions::lower_like(const Expr& expr, List<Term> args) {
  const std::string_view name = name_of(expr.op);
  const auto lacks_backslash = [](const Value& value) { return value.text.find('\\') == std::string_view::npos; };
  const KnownValue& known = args[1].constant;
  const bool is_plain = args.size() == 2 && known != nullptr && !known.is_null() && known.passes(lacks_backslash);
  // The standard function does not say what a backslash means.
  if (target.is_specification) return is_plain ? call(name, expr.type, args) : own_call(name, expr.type, args);
  if (is_plain && expr.op == Op::Like && has("LIKE", TypeId::Varchar)) return test("LIKE", {args[0], args[1]});
  const Value* pattern = text_constant(args[1]);
  const Value* escape = args.size() == 3 ? text_constant(args[2]) : nullptr;
  if (!has("LIKE", TypeId::Varchar)) {
    const std::string_view whole = pattern != nullptr && args.size() == 2 && expr.op == Op::Like ? pattern->text : "_";
    if (is_plain_ascii(whole)) return compare(Op::Equal, args[0], args[1]);
    if (whole.ends_with('%') && is_plain_ascii(whole.substr(0, whole.size() - 1)))
      return has_prefix(args[0], std::string(whole.substr(0, whole.size() - 1)));
    if (whole.starts_with('%') && is_plain_ascii(whole.substr(1)))
      return has_prefix(call("REVERSE characters", TypeId::Varchar, {args[0]}), {whole.rbegin(), whole.rend() - 1});
    target.cannot_say(format("{} with any pattern but a prefix or a suffix", name));
  }
  const auto matches = [&](const Term& escaped) {
    return expr.op == Op::Like ? test("LIKE", {args[0], escaped})
                               : test("LIKE", {in_lower_case(args[0]), in_lower_case(escaped)});
  };
  if (pattern == nullptr && args.size() == 2)
    return matches(call("REPLACE sought", TypeId::Varchar, {args[1], text("\\"), text("\\\\")}));
  const bool is_known = pattern != nullptr && (args.size() == 2 || (escape != nullptr && escape->text.size() <= 1));
  const std::optional<std::string> written =
      is_known ? escaped_by_backslash(pattern->text, escape != nullptr ? escape->text : "") : std::nullopt;
  if (!written) target.cannot_say(format("{} with this ESCAPE", name));
  return matches(text(*written));
}

}  // namespace tufa::core::substrait
