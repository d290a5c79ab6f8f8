#include <charconv>

#include "planner/api/view_access.h"

// Types, values and expressions of the typed view.
namespace tufa::core {
namespace {

// A column that holds nothing but NULL is an INTEGER, as in the JSON.
view::TypeKind view_kind(TypeId it) {
  switch (it) {
    case TypeId::Boolean: return view::TypeKind::Boolean;
    case TypeId::TinyInt: return view::TypeKind::TinyInt;
    case TypeId::SmallInt: return view::TypeKind::SmallInt;
    case TypeId::BigInt: return view::TypeKind::BigInt;
    case TypeId::Decimal: return view::TypeKind::Decimal;
    case TypeId::Real: return view::TypeKind::Real;
    case TypeId::Double: return view::TypeKind::Double;
    case TypeId::Varchar: return view::TypeKind::Varchar;
    case TypeId::Varbinary: return view::TypeKind::Varbinary;
    case TypeId::Date: return view::TypeKind::Date;
    case TypeId::Time: return view::TypeKind::Time;
    case TypeId::Timestamp: return view::TypeKind::Timestamp;
    case TypeId::Interval: return view::TypeKind::Interval;
    case TypeId::Array: return view::TypeKind::Array;
    case TypeId::Row: return view::TypeKind::Row;
    case TypeId::Map: return view::TypeKind::Map;
    case TypeId::TimestampTz: return view::TypeKind::TimestampTz;
    case TypeId::Json: return view::TypeKind::Json;
    case TypeId::Uuid: return view::TypeKind::Uuid;
    case TypeId::Enum: return view::TypeKind::Enum;
    case TypeId::Opaque: return view::TypeKind::Opaque;
    case TypeId::Null:
    case TypeId::Integer: break;
  }
  return view::TypeKind::Integer;
}

view::Field view_of_field(const view::Position& /*at*/, const Field& field) {
  return {field.name, ViewAccess::wrap(field.type)};
}

std::string_view view_of_label(const view::Position& /*at*/, const Field& label) { return label.name; }

view::Type view_of_type_of(const view::Position& /*at*/, const Expr* const& expr) {
  return ViewAccess::wrap(expr->type);
}

// A literal of bytes is held as its hexadecimal digits.
std::byte view_of_byte(const view::Position& /*at*/, const std::array<char, 2>& digits) {
  uint8_t byte = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
  return std::byte{byte};
}

view::Value view_of_value(const Value& value, Type type);

// The position's node is the literal, whose type says what the items are.
view::Value view_of_item(const view::Position& at, const Value& item) {
  return view_of_value(item, static_cast<const Expr*>(at.node)->type.element());
}

view::Value view_of_value(const Value& value, Type type) {
  const auto count = [&] { return static_cast<int64_t>(value.exact); };
  switch (value.kind) {
    case Value::Kind::Exact:
      if (type.is(TypeId::Decimal))
        return view::Decimal{value.exact * power_of_ten(type.scale - value.scale), type.scale};
      return count();
    case Value::Kind::Floating: return value.floating;
    case Value::Kind::Text:
      if (!type.is(TypeId::Varbinary)) return value.text;
      return ViewAccess::items<view_of_byte>(
          {}, List<std::array<char, 2>>(reinterpret_cast<const std::array<char, 2>*>(value.text.data()),
                                        value.text.size() / 2));
    case Value::Kind::Boolean: return count() != 0;
    case Value::Kind::Date: return view::Date{static_cast<int32_t>(count())};
    case Value::Kind::Time: return view::Time{count()};
    case Value::Kind::Timestamp: return view::Timestamp{count()};
    case Value::Kind::Interval:
      return view::Interval{value.interval.months, value.interval.days, value.interval.micros};
    case Value::Kind::Null:
    case Value::Kind::Array:
    case Value::Kind::Row: break;
  }
  return {};
}

}  // namespace

view::ExprKind view_enum(Op it) {
  switch (it) {
    case Op::Call: return view::ExprKind::Call;
    case Op::And: return view::ExprKind::And;
    case Op::Or: return view::ExprKind::Or;
    case Op::Not: return view::ExprKind::Not;
    case Op::Equal: return view::ExprKind::Equal;
    case Op::NotEqual: return view::ExprKind::NotEqual;
    case Op::Less: return view::ExprKind::Less;
    case Op::LessOrEqual: return view::ExprKind::LessOrEqual;
    case Op::Greater: return view::ExprKind::Greater;
    case Op::GreaterOrEqual: return view::ExprKind::GreaterOrEqual;
    case Op::Same: return view::ExprKind::IsNotDistinctFrom;
    case Op::IsNull: return view::ExprKind::IsNull;
    case Op::IsNotNull: return view::ExprKind::IsNotNull;
    case Op::IsTrue: return view::ExprKind::IsTrue;
    case Op::IsFalse: return view::ExprKind::IsFalse;
    case Op::In: return view::ExprKind::In;
    case Op::InSet: return view::ExprKind::InSet;
    case Op::Like: return view::ExprKind::Like;
    case Op::ILike: return view::ExprKind::ILike;
    case Op::Add: return view::ExprKind::Add;
    case Op::Subtract: return view::ExprKind::Subtract;
    case Op::Multiply: return view::ExprKind::Multiply;
    case Op::Divide: return view::ExprKind::Divide;
    case Op::Modulo: return view::ExprKind::Modulo;
    case Op::Concat: return view::ExprKind::Concat;
    case Op::Negate: return view::ExprKind::Negate;
    case Op::Cast: return view::ExprKind::Cast;
    case Op::Case: return view::ExprKind::Case;
    case Op::Coalesce: return view::ExprKind::Coalesce;
    case Op::Array: return view::ExprKind::Array;
    case Op::Row: return view::ExprKind::Row;
    case Op::Subscript: return view::ExprKind::Item;
    case Op::SingleRow: return view::ExprKind::SingleRow;
    case Op::Lambda: return view::ExprKind::Lambda;
    case Op::Variable: return view::ExprKind::Variable;
    case Op::Column: return view::ExprKind::Column;
    case Op::Parameter: return view::ExprKind::Parameter;
    case Op::Literal:
    case Op::Null:
    case Op::True:
    case Op::False: break;
  }
  return view::ExprKind::Literal;
}

view::Expr view_of_expr(const view::Position& at, const Expr* const& expr) {
  view::Expr shown;
  shown.kind = view_enum(expr->op);
  shown.type = ViewAccess::wrap(expr->type);
  shown.args = view_of_exprs(at, expr->args);
  if (expr->is_column()) shown.index = ViewAccess::node_at(at).ordinal_of(expr->id);
  if (expr->op == Op::Parameter || expr->op == Op::Variable) shown.index = expr->id;
  ViewAccess::position_of(shown) = {at.plan, at.node, expr};
  return shown;
}

view::Signature view_of_signature(const Function& function, Exprs args, Type result) {
  return {function.name, ViewAccess::items<view_of_type_of>({}, args), ViewAccess::wrap(result), function.is_volatile,
          function.declaration != nullptr};
}

}  // namespace tufa::core

namespace tufa::view {

using core::ViewAccess;

TypeKind Type::kind() const { return core::view_kind(ViewAccess::unwrap(*this).id); }

int Type::precision() const { return kind() == TypeKind::Decimal ? ViewAccess::unwrap(*this).precision : 0; }

int Type::scale() const { return kind() == TypeKind::Decimal ? ViewAccess::unwrap(*this).scale : 0; }

std::optional<uint32_t> Type::length() const {
  const uint32_t declared = ViewAccess::unwrap(*this).length;
  return (kind() == TypeKind::Varchar || kind() == TypeKind::Varbinary) && declared > 0 ? std::optional(declared)
                                                                                        : std::nullopt;
}

Type Type::element() const { return ViewAccess::wrap(ViewAccess::unwrap(*this).element()); }

Items<Field> Type::fields() const {
  return ViewAccess::items<core::view_of_field>(
      {}, kind() == TypeKind::Array ? core::List<core::Field>() : ViewAccess::unwrap(*this).children());
}

Items<std::string_view> Type::labels() const {
  return ViewAccess::items<core::view_of_label>({}, ViewAccess::unwrap(*this).labels());
}

std::string_view Type::collation() const {
  return kind() == TypeKind::Varchar ? ViewAccess::unwrap(*this).name() : std::string_view();
}

std::string Type::to_string() const { return core::to_string(ViewAccess::unwrap(*this)); }

Value Expr::value() const {
  const auto* expr = static_cast<const core::Expr*>(at_.item);
  if (expr == nullptr || kind != ExprKind::Literal || expr->op == core::Op::Null) return {};
  if (expr->op != core::Op::Literal) return expr->op == core::Op::True;
  const core::Value& value = ViewAccess::plan_at(at_).values[expr->id];
  if (value.kind == core::Value::Kind::Array)
    return ViewAccess::items<core::view_of_item>({nullptr, expr}, value.items);
  return core::view_of_value(value, expr->type);
}

std::optional<Signature> Expr::function() const {
  if (kind != ExprKind::Call) return std::nullopt;
  const auto& expr = *static_cast<const core::Expr*>(at_.item);
  return core::view_of_signature(*expr.function, expr.args, expr.type);
}

}  // namespace tufa::view
