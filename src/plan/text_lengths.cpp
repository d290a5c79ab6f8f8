#include "plan/text_lengths.h"

#include <algorithm>
#include <bit>

#include "plan/traverse.h"

namespace tufa::core {
namespace {

// Every length stops here, so a product of two cannot overflow.
constexpr int64_t unknown_length = INT32_MAX;
// Literals up to this length are all alike to the plan cache.
constexpr int64_t short_length = 32;
// A longer chain of definitions proves nothing, and takes no more stack.
constexpr int deepest_proof = 200;

bool has_text(Type type) { return type.innermost().is_string(); }

// The length of a text in bytes, which bounds its characters, or the value of an integer. Rounded up to a power of two.
template <int64_t least>
int64_t probe_size(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const Value& value = values[0];
  const Int128 size = value.kind == Value::Kind::Text ? Int128{std::ssize(value.text)} : value.exact;
  if (size < 0 || size >= unknown_length) return unknown_length;
  const uint64_t rounded = std::bit_ceil(static_cast<uint64_t>(std::max<Int128>(size, least)));
  return std::min(static_cast<int64_t>(rounded), unknown_length);
}

int64_t printed_length(TypeId type) {
  switch (type) {
    case TypeId::Null: return 0;
    case TypeId::Boolean: return 5;
    case TypeId::TinyInt:
    case TypeId::SmallInt:
    case TypeId::Integer:
    case TypeId::BigInt: return 20;
    case TypeId::Decimal:
    case TypeId::Real:
    case TypeId::Double:
    case TypeId::Date:
    case TypeId::Time:
    case TypeId::Uuid:
    case TypeId::TimestampTz:
    case TypeId::Timestamp: return 48;
    case TypeId::Interval: return 80;
    default: return unknown_length;
  }
}

}  // namespace

std::optional<int64_t> TextLengths::longest(const Expr& expr) {
  const int64_t length = of_expr(expr);
  return length < unknown_length ? std::optional(length) : std::nullopt;
}

void TextLengths::define(ColumnId column, const Expr* value, const Call* call) {
  // An exchange may pass a column on under its own id.
  if (!has_text(query_.column(column).type) || (value != nullptr && value->is_column() && value->id == column)) return;
  columns_[column].definitions = make<Definition>(Definition{value, call, columns_[column].definitions});
}

void TextLengths::define_columns(const Node& node) {
  const auto define_as = [&](Columns columns, Columns sources) {
    for (size_t i = 0; i < columns.size(); ++i) define(columns[i], query_.reference(sources[i]));
  };
  switch (node.kind) {
    case Kind::Values:
      for (const Exprs row : node.to<Values>().rows) {
        for (size_t i = 0; i < row.size(); ++i) define(node.to<Values>().columns[i], row[i]);
      }
      break;
    case Kind::Receive: define_as(node.to<Receive>().columns, node.to<Receive>().from->columns); break;
    case Kind::Project:
      for (const Computed& computed : node.to<Project>().computed) define(computed.id, computed.value);
      break;
    case Kind::Aggregate:
    case Kind::Window:
      for (const Call& call : calls_of(node)) define(call.output, nullptr, &call);
      break;
    case Kind::Unnest:
      for (const Computed& item : node.to<Unnest>().items) define(item.id, item.value);
      break;
    case Kind::SetOp: {
      const auto& set_op = node.to<SetOp>();
      for (const Columns sources : set_op.type == SetOp::Type::Union ? set_op.sources : set_op.sources.first(1))
        define_as(set_op.columns, sources);
      break;
    }
    case Kind::Scan:
    case Kind::SharedScan:
    case Kind::Filter:
    case Kind::Sort:
    case Kind::Join:
    case Kind::Recursion:
    case Kind::Barrier:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::WorkingScan:
    case Kind::Apply: break;
  }
}

int64_t TextLengths::of_expr(const Expr& expr) {
  if (expr.op == Op::Null || expr.type.innermost().is(TypeId::Null)) return 0;
  if (!has_text(expr.type)) return unknown_length;
  if (const uint32_t declared = expr.type.innermost().length) return std::min<int64_t>(declared, unknown_length);
  if (depth_ == deepest_proof) return unknown_length;
  Workspace::check_stack();
  ++depth_;
  const int64_t length = of_operator(expr);
  --depth_;
  return std::min(length, unknown_length);
}

int64_t TextLengths::of_operator(const Expr& expr) {
  switch (expr.op) {
    case Op::Column: return of_column(expr.id);
    case Op::Literal:
      if (!query_.literals.is_text(expr.id)) return unknown_length;
      return query_.literals.observe(probe_size<short_length>, {&expr.id, 1}, "its rough length, which bounds memory");
    case Op::Cast: return of_cast(expr.arg(0), expr.type);
    case Op::Concat: return expr.type.is_array() ? of_longest(expr.args) : of_sum(expr.args);
    case Op::Call: return of_call(expr.function->length, expr.args);
    case Op::Case:
    case Op::Coalesce:
    case Op::Array:
    case Op::Subscript:
    case Op::SingleRow: return of_longest(expr.args);
    default: return unknown_length;
  }
}

int64_t TextLengths::of_column(ColumnId column) {
  if (columns_.empty()) {
    columns_.resize(query_.column_count(), {});
    for (const Stage* stage : query_.stages())
      for_each_node(*stage->root, all_kinds, [&](const Node& node) { define_columns(node); });
  }
  ColumnLength& known = columns_[column];
  if (known.length) return *known.length;
  // A stored column has no definition.
  int64_t length = known.definitions == nullptr ? unknown_length : 0;
  for (const Definition* each = known.definitions; each != nullptr && length < unknown_length; each = each->next) {
    length = std::max(length, each->value != nullptr ? of_expr(*each->value)
                                                     : of_call(each->call->function->length, each->call->args));
  }
  known.length = length;
  return length;
}

int64_t TextLengths::of_cast(const Expr& operand, Type to) {
  if (operand.type.dimensions() != to.dimensions()) return unknown_length;
  if (!has_text(operand.type)) return printed_length(operand.type.innermost().id);
  // A character has up to four bytes, and a byte may be written \xFF.
  return std::min(of_expr(operand) * (operand.type.innermost().id == to.innermost().id ? 1 : 4), unknown_length);
}

int64_t TextLengths::of_call(TextLength rule, Exprs args) {
  switch (rule) {
    case TextLength::Unknown: break;
    case TextLength::One: return 1;
    case TextLength::HexDigest: return 32;
    case TextLength::First: return of_expr(*args[0]);
    case TextLength::Longest: return of_longest(args);
    case TextLength::Sum: return of_sum(args);
    case TextLength::Separated: {
      const int64_t parts = of_sum(args.subspan(1));
      const int64_t gaps = std::ssize(args) - 2;
      return parts == unknown_length || gaps <= 0 ? parts : parts + gaps * of_expr(*args[0]);
    }
    case TextLength::FirstCutToCount:
    case TextLength::Substring: {
      const int64_t whole = of_expr(*args[0]);
      const size_t count_at = rule == TextLength::Substring ? 2 : 1;
      if (whole <= short_length || count_at >= args.size()) return whole;
      return std::min(whole, count_in(*args[count_at], probe_size<short_length>));
    }
    case TextLength::Count: return count_in(*args[1], probe_size<short_length>);
    case TextLength::Repeated:
    case TextLength::Replaced:
    case TextLength::MatchesReplaced: {
      const int64_t first = of_expr(*args[0]);
      if (first == unknown_length) break;
      if (rule == TextLength::Repeated) return first * count_in(*args[1], probe_size<1>);
      const int64_t replacement = of_replacement(*args[2]);
      return rule == TextLength::Replaced ? first * replacement : (first + 1) * (replacement + 1);
    }
  }
  return unknown_length;
}

// Skips arguments that are not text, such as conditions and positions. A ROW makes the length unknown.
int64_t TextLengths::of_longest(Exprs args) {
  int64_t length = 0;
  for (const Expr* arg : args) {
    if (length < unknown_length && (has_text(arg->type) || arg->type.innermost().is(TypeId::Row)))
      length = std::max(length, of_expr(*arg));
  }
  return length;
}

int64_t TextLengths::of_sum(Exprs args) {
  int64_t length = 0;
  for (const Expr* arg : args) {
    if (length < unknown_length) length += of_cast(*arg, TypeId::Varchar);
  }
  return std::min(length, unknown_length);
}

// This length multiplies another, so a short literal is rounded up less than elsewhere.
int64_t TextLengths::of_replacement(const Expr& text) {
  if (text.op != Op::Literal) return std::max<int64_t>(of_expr(text), 1);
  return query_.literals.observe(probe_size<1>, {&text.id, 1}, "its rough length, which bounds memory");
}

int64_t TextLengths::count_in(const Expr& number, Probe probe) {
  if (number.op != Op::Literal || !number.type.is_integer()) return unknown_length;
  return query_.literals.observe(probe, {&number.id, 1}, "its rough size, which bounds memory");
}

}  // namespace tufa::core
