#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "types/type_names.h"

// PostgreSQL's operators and casts.
namespace tufa::core {
namespace {

bool is_type_spelled(const ast::TypeName& name, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(spellings, [&](std::string_view each) { return equal_ignoring_case(name.words, each); });
}

const Expr* cast_to_padded(const Expr* value, const ast::TypeName& name, Span span, Block& block) {
  Query& query = block.query;
  if (!value->type.is(TypeId::Varchar)) value = explicit_cast(value, TypeId::Varchar, query, span);
  // BPCHAR keeps the length that the text has, and CHAR alone is CHAR(1).
  if (!name.sizes.empty() || !is_type_spelled(name, {"BPCHAR"})) {
    const Expr* length = name.sizes.empty()
                             ? query.integer(1)
                             : make_leaf(Op::Literal, query.literals.natural_type_of(name.sizes[0]), name.sizes[0]);
    value = bind_formula("RPAD(s, n, ' ')", {{{Name("s"), value}, {Name("n"), length}}}, span, block);
  }
  return make_cast(value, Type::collated(pad_space));
}

const Expr* postgres_cast(const Expr* value, const ast::Expr& syntax, const ast::TypeName& name, Block& block);

// A constructor is cast item by item, so that = ANY (ARRAY[...]::text[]) is still a list of comparisons.
const Expr* cast_postgres_array(const Expr* value, const ast::Expr& syntax, const ast::TypeName& name, Block& block) {
  Workspace::check_stack();
  if (is_string_literal(*value)) value = read_array_literal(*value, syntax.span, block);
  if (value->op != Op::Array || value->args.empty()) return nullptr;
  const ast::TypeName element{.words = name.words, .sizes = name.sizes, .span = name.span};
  Vec<const Expr*> items;
  for (const Expr* item : value->args)
    items.push_back(postgres_cast(item, syntax, item->type.is_array() ? name : element, block));
  const Type type = unify(items, "the items of this array", block.query, syntax.span);
  return make_expr(Op::Array, type.array(), items.list());
}

const Expr* postgres_cast(const Expr* value, const ast::Expr& syntax, const ast::TypeName& name, Block& block) {
  const Span span = syntax.span;
  // A dump gives this type to a literal that nothing else gave one.
  if (is_type_spelled(name, {"UNKNOWN"})) return value;
  auto* type = make<ast::TypeName>(
      ast::TypeName{.words = name.words, .sizes = name.sizes, .dimensions = name.dimensions, .span = name.span});
  type->labels.append(name.labels);
  type->members.append(name.members);
  if (name.sizes.empty() && is_type_spelled(name, {"FLOAT"})) type->words = "DOUBLE";
  if (name.dimensions > 0) {
    if (const Expr* array = cast_postgres_array(value, syntax, name, block)) return array;
    if (is_string_literal(*value)) value = make_expr(Op::Array, Type().array(), Exprs());
    if (is_unsized_numeric(name) && value->type.innermost().is(TypeId::Decimal)) return value;
    if (is_unsized_numeric(name) && !value->type.innermost().is(TypeId::Null))
      refuse(span, "this CAST to an array of NUMERIC without a size", "give it a size");
  } else if (is_unsized_numeric(name)) {
    return cast_to_numeric(value, span, block);
  } else if (is_type_spelled(name, {"BPCHAR", "CHAR", "CHARACTER"})) {
    return cast_to_padded(value, name, span, block);
  } else if (is_type_spelled(name, {"TEXT", "VARCHAR", "CHARACTER VARYING", "CHAR VARYING"})) {
    value = as_postgres_text(value, span, block);
    // A dump casts every VARCHAR(n) that it compares, and a bare column is one that estimates and scans know.
    if (name.sizes.empty() && value->type.is(TypeId::Varchar)) return value;
  } else if (is_type_spelled(name, {"NUMERIC", "DECIMAL", "DEC"})) {
    const Expr* floating = value->type.is_floating() ? value : floating_source(*value);
    if (floating != nullptr) return floating_to_decimal(floating, resolve_type(name, block.query), span, block);
  }
  auto* cast = make<ast::Expr>(syntax);
  cast->type = type;
  cast->args = keep({as_syntax(value, span)});
  return bind_as_standard(*cast, block);
}

// Two REALs give a REAL. Beside any other number, a REAL is a DOUBLE.
void widen_reals(std::span<const Expr*> values, Span span, Query& query) {
  const auto is_real = [](const Expr* value) { return value->type.is(TypeId::Real); };
  const auto is_exact = [](const Expr* value) { return value->type.is_exact(); };
  if (std::ranges::none_of(values, is_real) || std::ranges::none_of(values, is_exact)) return;
  for (const Expr*& value : values) {
    if (value->type.is_number()) value = coerce(value, TypeId::Double, query, span);
  }
}

// A quotient that is used at once need not be rounded first.
const Expr* unrounded_numeric(const Expr* value) {
  const Expr* source = floating_source(*value);
  return source != nullptr && source->type.is(TypeId::Double) ? source : value;
}

const Expr* postgres_arithmetic(Op op, const Expr* left, const Expr* right, Span span, Block& block) {
  Query& query = block.query;
  std::array operands{left, right};
  widen_reals(operands, span, query);
  for (size_t i = 0; i < 2; ++i) {
    if (operands[i]->type.is(TypeId::Date) && operands[1 - i]->type.is(TypeId::Interval))
      operands[i] = coerce(operands[i], TypeId::Timestamp, query, span);
  }
  const bool are_exact = !left->type.is_floating() && !right->type.is_floating() && !left->type.is_temporal();
  if (are_exact && (left->type.is(TypeId::Decimal) || right->type.is(TypeId::Decimal))) {
    constexpr int most_product_scale = 26;
    const int scale = left->type.scale + right->type.scale;
    const bool is_too_fine =
        op == Op::Multiply &&
        (scale > max_precision ||
         (scale > most_product_scale && (has_unknown_scale(left->type) || has_unknown_scale(right->type))));
    const bool is_approximate = unrounded_numeric(left) != left || unrounded_numeric(right) != right;
    if (op == Op::Divide || (op == Op::Multiply && is_approximate)) {
      const auto as_double = [&](const Expr* value) {
        return coerce(unrounded_numeric(value), TypeId::Double, query, span);
      };
      return approximate_numeric(arithmetic(op, as_double(left), as_double(right), span, query), span, block);
    }
    if (is_too_fine) return multiply_numerics(left, right, span, block);
  }
  return arithmetic(op, operands[0], operands[1], span, query);
}

void read_array_literals(Operands& operands, Span span, Block& block) {
  const Exprs values = operands.values().list();
  const auto array = std::ranges::find_if(values, [](const Expr* value) { return value->type.is_array(); });
  if (array == values.end()) return;
  const Type type = unconstrained((*array)->type);
  for (const Expr*& value : operands.values()) {
    if (is_string_literal(*value)) value = coerce(read_array_literal(*value, span, block), type, block.query, span);
  }
}

std::optional<Value> fold_unpadded_list(List<Value> arguments, Type /*result*/) {
  Vec<Value> items;
  items.append(arguments[0].items);
  for (Value& item : items)
    if (item.kind == Value::Kind::Text) item = Value::of_text(item.text.substr(0, item.text.find_last_not_of(' ') + 1));
  return Value::of_array(items.list());
}

// Trailing spaces count neither in padded text, nor in a string or a VARCHAR(n) beside it. In TEXT they do.
void drop_padding(std::span<const Expr*> values, Span span, Block& block) {
  if (std::ranges::none_of(values, is_padded, &Expr::type)) return;
  for (const Expr*& value : values) {
    const bool is_trimmed = is_string_literal(*value) || (value->type.is(TypeId::Varchar) && value->type.length > 0);
    value = is_trimmed && !is_padded(value->type) ? bind_formula("RTRIM(x, ' ')", value, span, block)
                                                  : without_padding(value, span, block);
  }
}

// A string beside an enum is one of its labels, so that their order counts.
void read_enum_labels(std::span<const Expr*> values, Span span, Query& query) {
  const auto found = std::ranges::find_if(values, [](const Expr* value) { return value->type.is(TypeId::Enum); });
  if (found == values.end()) return;
  const Type type = (*found)->type;
  for (const Expr*& value : values) {
    if (is_string_literal(*value)) value = coerce(value, type, query, span);
  }
}

// Whether JSON is an array or an object that is not empty.
int64_t probe_has_members(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const std::string_view text = trim(values[0].text);
  return text.find_first_of("[{") == 0 && text != "[]" && text != "{}" ? 1 : 0;
}

// In a plan JSON is compared by its text, where JSONB ignores spaces and the order of keys.
void check_compared_json(std::span<const Expr*> values, Span span, Query& query) {
  if (std::ranges::none_of(values, [](const Expr* value) { return value->type.is(TypeId::Json); })) return;
  for (const Expr* value : values) {
    const Expr& text = value->op == Op::Cast ? value->arg(0) : *value;
    if (is_string_literal(text) &&
        query.literals.observe(probe_has_members, {&text.id, 1}, "whether it has members") != 0)
      refuse(span, "a comparison with an array or an object of JSON", "compare what ->> extracts");
  }
}

const Expr* bind_postgres_comparison(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  Vec<const Expr*>& values = operands.values();
  const bool has_padding = operands.any(is_padded);
  const bool is_list = syntax.kind == ast::Expr::Kind::InSet || syntax.op == Op::In;
  // The items of a list first take the type of the value, and so a REAL stays one.
  if (!is_list || syntax.args.size() == 2) widen_reals(values, syntax.span, block.query);
  read_array_literals(operands, syntax.span, block);
  // Beside what was cast to TEXT, only padded text loses its spaces.
  const auto is_text = [](const ast::Expr* arg) {
    return arg->kind == ast::Expr::Kind::Cast && is_type_spelled(*arg->type, {"TEXT"});
  };
  if (std::ranges::any_of(syntax.args, is_text)) {
    for (const Expr*& value : values) value = without_padding(value, syntax.span, block);
  }
  drop_padding(values, syntax.span, block);
  ast::Expr* test = operands.syntax();
  if (has_padding && syntax.kind == ast::Expr::Kind::InSet) {
    test->slot =
        block.query.literals.derive(fold_unpadded_list, {}, {&syntax.slot, 1}, "its items").value_or(syntax.slot);
  }
  return bind_as_standard(*test, block);
}

const Expr* bind_postgres_quantified(const ast::Expr& syntax, Block& block) {
  if (syntax.query != nullptr || syntax.args.size() != 2) return nullptr;
  Operands operands(syntax, block);
  const Expr*& candidates = operands.values()[1];
  if (is_string_literal(*candidates)) {
    candidates = read_array_literal(*candidates, syntax.span, block);
  } else if (candidates->type.is_array() && !is_padded(candidates->type.element())) {
    // The strings of an ARRAY[...] are TEXT.
    operands.values()[0] = without_padding(operands.values()[0], syntax.span, block);
  }
  if (candidates->op == Op::Array || !candidates->type.is_array()) return operands.bind_as_standard();
  // An array that is NULL is not an empty one.
  candidates = block.evaluated_once(candidates);
  return bind_formula("CASE WHEN items IS NOT NULL THEN holds END",
                      {{{Name("items"), candidates}, {Name("holds"), operands.bind_as_standard()}}}, syntax.span,
                      block);
}

// A number after WHEN keeps its own type, and is not rounded to a REAL that it is compared with.
const Expr* bind_postgres_case(const ast::Expr& syntax, Block& block) {
  if (syntax.args[0] == nullptr) return nullptr;
  Vec<const ast::Expr*> args(syntax.args);
  for (size_t i = 1; i + 1 < args.size(); i += 2) {
    if (args[i]->kind == ast::Expr::Kind::Literal) args[i] = as_syntax(bind_expr(*args[i], block), args[i]->span);
  }
  auto* choice = make<ast::Expr>(syntax);
  choice->args = args.list();
  return bind_as_standard(*choice, block);
}

const Expr* bind_postgres_concat(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  read_array_literals(operands, syntax.span, block);
  if (operands.any([](Type type) { return type.is_array(); })) {
    // An item beside an array is appended to it.
    for (const Expr*& value : operands.values()) {
      if (!value->type.is_array() && !value->type.is(TypeId::Null))
        value = make_expr(Op::Array, value->type.array(), {value});
    }
    const ast::Exprs arrays = operands.syntax()->args;
    const Expr* joined = operands.values()[0];
    for (const ast::Expr* next : arrays.subspan(1))
      joined = bind_expr(*call_syntax("ARRAY_CAT", {as_syntax(joined, syntax.span), next}, syntax.span), block);
    return joined;
  }
  for (const Expr*& value : operands.values()) value = as_postgres_text(value, syntax.span, block);
  return operands.bind_as_standard();
}

// No position below 1 counts from the end.
const Expr* bind_postgres_subscript(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  const Expr*& index = operands.values()[1];
  if (operands.values()[0]->type.is_array() && index->type.is_integer() &&
      (index->op != Op::Literal || is_negative_literal(*index, block.query)))
    index = bind_formula("CASE WHEN x > 0 THEN x END", index, syntax.span, block);
  return operands.bind_as_standard();
}

const Expr* bind_postgres_slice(const ast::Expr& syntax, Block& block) {
  Vec<const ast::Expr*> args(syntax.args);
  for (size_t i = 1; i < args.size(); ++i) {
    if (args[i] == nullptr) continue;
    const Expr* position = bind_expr(*args[i], block);
    if (position->type.is_integer())
      position = bind_formula("CASE WHEN x < 0 THEN 0 ELSE x END", position, syntax.span, block);
    args[i] = as_syntax(position, args[i]->span);
  }
  auto* slice = make<ast::Expr>(syntax);
  slice->args = args.list();
  return bind_as_standard(*slice, block);
}

int64_t probe_looks_like_path(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].text.find_first_of("$/*") == 0 ? 1 : 0;
}

// Text to the right of an arrow is a key, and never a path.
const Expr* bind_postgres_arrow(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  const Expr* key = operands.values()[1];
  if (!operands.values()[0]->type.is(TypeId::Json) || !is_string_literal(*key) ||
      block.query.literals.observe(probe_looks_like_path, {&key->id, 1}, "how it starts") == 0)
    return operands.bind_as_standard();
  const Expr* member = bind_item(operands.values()[0], key, syntax.span, block);
  return syntax.call->name.name.text == "->" ? member : bind_formula("x ->> '$'", member, syntax.span, block);
}

const Expr* bind_postgres_symbol(const ast::Expr& syntax, Block& block) {
  const std::string_view symbol = syntax.call->name.name.text;
  if (symbol == "^") return bind_expr(*call_syntax("POWER", {syntax.args[0], syntax.args[1]}, syntax.span), block);
  if (symbol == "->" || symbol == "->>") return bind_postgres_arrow(syntax, block);
  if (symbol != "&&" && symbol != "@>" && symbol != "<@") return bind_postgres_match(syntax, block);
  Operands operands(syntax, block);
  read_array_literals(operands, syntax.span, block);
  if (symbol == "&&") return operands.bind_as_standard();
  const Expr* whole = operands.values()[symbol == "@>" ? 0 : 1];
  const Expr* part = operands.values()[symbol == "@>" ? 1 : 0];
  if (whole->type.is(TypeId::Json)) refuse(syntax.span, format("{} of JSON", symbol), "compare what ->> extracts");
  // No array holds a NULL.
  return bind_formula("ARRAY_HAS_ALL(whole, part) AND (whole IS NULL OR ARRAY_POSITION(part, NULL) IS NULL)",
                      {{{Name("whole"), whole}, {Name("part"), part}}}, syntax.span, block);
}

}  // namespace

const Expr* bind_in_postgres(const ast::Expr& syntax, Block& block) {
  if (compares_operands(syntax)) return bind_postgres_comparison(syntax, block);
  switch (syntax.kind) {
    case ast::Expr::Kind::Cast: return postgres_cast(bind_expr(*syntax.args[0], block), syntax, *syntax.type, block);
    case ast::Expr::Kind::Typed:
      if (!is_unsized_numeric(*syntax.type)) return nullptr;
      return cast_to_numeric(make_leaf(Op::Literal, TypeId::Varchar, syntax.slot), syntax.span, block);
    case ast::Expr::Kind::Chain: return bind_chain_with(postgres_arithmetic, syntax, block);
    case ast::Expr::Kind::Case: return bind_postgres_case(syntax, block);
    case ast::Expr::Kind::Slice: return bind_postgres_slice(syntax, block);
    case ast::Expr::Kind::Quantified: return bind_postgres_quantified(syntax, block);
    case ast::Expr::Kind::Call:
      return syntax.call->is_operator ? bind_postgres_symbol(syntax, block) : bind_postgres_call(syntax, block);
    case ast::Expr::Kind::Operator:
      if (syntax.op == Op::Like || syntax.op == Op::ILike) return bind_postgres_like(syntax, block);
      if (syntax.op == Op::Subscript) return bind_postgres_subscript(syntax, block);
      return syntax.op == Op::Concat ? bind_postgres_concat(syntax, block) : nullptr;
    default: return nullptr;
  }
}

void convert_compared_as_in_postgres(std::span<const Expr*> values, Span span, Block& block) {
  widen_reals(values, span, block.query);
  read_enum_labels(values, span, block.query);
  check_compared_json(values, span, block.query);
  drop_padding(values, span, block);
}

Type postgres_type_of(const TableColumn& column) {
  if (column.is_unsized_numeric) return unsized_numeric();
  return column.is_padded && !column.type.is_collated() ? with_collation(column.type, pad_space) : column.type;
}

}  // namespace tufa::core
