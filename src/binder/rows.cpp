#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "types/registry.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

// A literal here decides a type, so the plan holds for no other.
Value field_literal(const ast::Expr& syntax, Query& query) {
  if (syntax.kind != ast::Expr::Kind::Literal) {
    fail(Code::TypeMismatch, syntax.span, "a field of a row must be given by a literal");
  }
  return query.literals.pin(syntax.slot, "the field of that name");
}

size_t position_of_field(Type row, std::string_view name, Span span) {
  if (const std::optional<size_t> position = row.find_field(name)) return *position;
  NearestName nearest(name);
  for (const Field& field : row.fields()) nearest.consider(field.name);
  fail(Code::UnknownColumn, span, format("{} has no field {}", excerpt(to_string(row)), excerpt(name)), nearest.hint());
}

}  // namespace

const Expr* make_struct(List<std::string_view> names, Exprs values, Span span) {
  Vec<Field> fields;
  for (const Expr* value : values) {
    require_type(*value, span);
    fields.push_back({names[fields.size()], value->type});
  }
  return make_expr(Op::Row, checked_structure(fields.list(), span), values);
}

const Expr* bind_struct(const ast::Expr& syntax, Block& block) {
  Vec<std::string_view> names;
  Vec<const Expr*> values;
  for (size_t i = 0; i < syntax.args.size(); i += 2) {
    const ast::Expr& key = *syntax.args[i];
    const bool is_word = key.kind == ast::Expr::Kind::Name && key.path.size() == 1;
    if (!is_word && (key.kind != ast::Expr::Kind::Literal || !block.query.literals.is_text(key.slot))) {
      fail(Code::Syntax, key.span, "the name of a field must be a word or a string", "a map is written MAP {...}");
    }
    names.push_back(is_word ? key.path[0].name.text : field_literal(key, block.query).text);
    values.push_back(bind_expr(*syntax.args[i + 1], block));
  }
  return make_struct(names.list(), values.list(), syntax.span);
}

const Expr* make_field(const Expr* row, size_t position, Query& query) {
  if (row->op == Op::Row && !row->checks_rows) return row->args[position];
  static const Function& extract = builtin("STRUCT_EXTRACT");
  const Field& field = row->type.fields()[position];
  return make_expr(Op::Call, field.type, keep({row, query.text(field.name)}), &extract);
}

const Expr* bind_field(const Expr* value, const ast::Identifier& name, Block& block) {
  if (value->type.is(TypeId::Row))
    return make_field(value, position_of_field(value->type, name.name.text, name.span), block.query);
  if (!value->type.is(TypeId::Map) && !value->type.is(TypeId::Json)) {
    fail(Code::TypeMismatch, name.span,
         format("{} has no fields, so no {}", to_string(value->type), excerpt(name.name.text)));
  }
  return bind_key(value, name, block.query);
}

const Expr* bind_row_item(const Expr* row, const ast::Expr& index, Block& block) {
  const Value key = field_literal(index, block.query);
  if (key.kind == Value::Kind::Text)
    return make_field(row, position_of_field(row->type, key.text, index.span), block.query);
  const size_t count = row->type.fields().size();
  if (key.kind != Value::Kind::Exact || key.has_point || key.exact < 1 || key.exact > static_cast<Int128>(count)) {
    fail(Code::InvalidQuery, index.span, format("this row has fields 1 to {}", count));
  }
  return make_field(row, static_cast<size_t>(key.exact) - 1, block.query);
}

}  // namespace tufa::core
