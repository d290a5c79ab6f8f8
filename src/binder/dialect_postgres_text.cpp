#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "types/type_names.h"

// PostgreSQL's text: padding, how values are spelled, and arrays that are written as strings.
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

}  // namespace

bool is_padded(Type type) { return type.is_collated() && type.name() == pad_space; }

const Expr* without_padding(const Expr* value, Span span, Block& block) {
  if (!is_padded(value->type)) return value;
  const bool was_plain = value->op == Op::Cast && same_representation(value->arg(0).type, TypeId::Varchar);
  return bind_formula("RTRIM(x, ' ')", was_plain ? value->args[0] : make_cast(value, TypeId::Varchar), span, block);
}

const Expr* as_postgres_text(const Expr* value, Span span, Block& block) {
  const Type type = value->type;
  if (has_unknown_scale(type))
    refuse(span, "a NUMERIC without a size as text", "its number of digits is not known. Round it, or give it a size");
  if (type.is_nested() || type.is(TypeId::Interval) || type.is(TypeId::Varbinary))
    refuse(span, format("{} as PostgreSQL's text", excerpt(to_string(type))), "write its parts as text, and join them");
  if (!type.is_floating()) return without_padding(value, span, block);
  const FloatingStyle style{
      type.is(TypeId::Real) ? "ABS(x) >= 1e6" : "ABS(x) >= 1e15",
      "minus || RTRIM(LEFT(digits, 1) || '.' || SUBSTRING(digits, 2), '.') || PRINTF('e+%02d', exponent)",
      R"(REGEXP_REPLACE(standard, '\.0$', ''))"};
  return floating_as_text(value, style, span, block);
}

// FORMAT joins its pieces as CONCAT does.
const Expr* bind_postgres_format(const ast::Expr& syntax, Block& block) {
  const Span span = syntax.span;
  const Expr* literal = bind_expr(*syntax.args[0], block);
  if (!is_string_literal(*literal)) refuse(span, "FORMAT with a pattern that is not a literal");
  std::string_view rest = block.query.literals.pin(literal->id, "the places that it has for values").text;
  ast::Exprs values = syntax.args.subspan(1);
  Vec<const ast::Expr*> pieces;
  const auto add_text = [&](std::string_view text) { pieces.push_back(as_syntax(block.query.text(text), span)); };
  for (size_t mark = rest.find('%'); mark != std::string_view::npos; mark = rest.find('%')) {
    const std::string_view place = rest.substr(mark, 2);
    if (place != "%s" && place != "%%") refuse(span, format("{} in FORMAT", excerpt(place)), "it takes %s and %%");
    if (place == "%s" && values.empty()) fail(Code::BadCall, span, "FORMAT has more places than values");
    add_text(rest.substr(0, place == "%s" ? mark : mark + 1));
    if (place == "%s") pieces.push_back(std::exchange(values, values.subspan(1))[0]);
    rest.remove_prefix(mark + 2);
  }
  add_text(rest);
  // Values without a place are ignored, but the text names them.
  if (block.scope.binding.keeps_references()) bind_all(values, block);
  return bind_expr(*renamed_call(syntax, "CONCAT", pieces.list()), block);
}

const Expr* read_array_literal(const Expr& literal, Span span, Block& block) {
  const std::string_view text = block.query.literals.pin(literal.id, "the items of the array that it spells").text;
  return ArrayLiteralReader(text, span, block.query).read();
}

}  // namespace tufa::core
