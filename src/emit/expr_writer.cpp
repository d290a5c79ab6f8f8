#include "emit/expr_writer.h"

#include "physical/names.h"

namespace tufa::core {

std::string ExprWriter::text(const Expr& expr, Level level) {
  std::string outer = std::exchange(out_, {});
  write(expr, level);
  return std::exchange(out_, std::move(outer));
}

std::string ExprWriter::text(const Expr& expr) { return text(expr, Level::Any); }

std::string ExprWriter::list(Exprs exprs) {
  return join(exprs, ", ", [&](const Expr* expr) { return text(*expr); });
}

std::string ExprWriter::conjunction(Exprs conjuncts) {
  if (conjuncts.empty()) return "TRUE";
  return join(conjuncts, " AND ",
              [&](const Expr* each) { return text(*each, conjuncts.size() > 1 ? Level::And : Level::Any); });
}

std::string ExprWriter::keys(List<SortKey> keys) {
  return join(keys, ", ", [&](const SortKey& key) {
    const bool is_stated = states_null_order() || key.nulls_first != key.descending;
    return format("{}{}{}", text(*key.value), key.descending ? " DESC" : "",
                  !is_stated        ? ""
                  : key.nulls_first ? " NULLS FIRST"
                                    : " NULLS LAST");
  });
}

std::string ExprWriter::bound(FrameEdge edge, const Expr* offset) {
  if (offset == nullptr) return std::string(name_of(edge));
  // Some engines take a count of rows only as a bare literal.
  const bool is_count = offset->op == Op::Literal && offset->type.is_integer();
  return format("{} {}", is_count ? to_string(value_of(*offset), offset->type) : text(*offset, Level::Atom),
                name_of(edge));
}

std::string ExprWriter::call_suffix(const Call& call, std::optional<Columns> partition) {
  std::string suffix = call.filter == nullptr ? "" : format(" FILTER (WHERE {})", text(*call.filter));
  if (!partition) return suffix;
  std::vector<std::string> parts;
  if (!partition->empty()) parts.push_back("PARTITION BY " + join(*partition, ", ", column_text_));
  if (!call.window_order.empty()) parts.push_back("ORDER BY " + keys(call.window_order));
  if (const Frame* frame = call.frame) {
    parts.push_back(format("{} BETWEEN {} AND {}", name_of(frame->unit), bound(frame->start, call.frame_start),
                           bound(frame->end, call.frame_end)));
    if (frame->exclusion != FrameExclusion::None) parts.push_back(format("EXCLUDE {}", name_of(frame->exclusion)));
  }
  return format("{} OVER ({})", suffix, join(parts, " "));
}

std::string ExprWriter::call(const Call& call, std::optional<Columns> partition) {
  const bool counts_rows = call.args.empty() && call.function->kind == Function::Kind::Aggregate;
  return format("{}({}{}{}{}){}", call.function->name, call.distinct ? "DISTINCT " : "",
                counts_rows ? "*" : list(call.args), call.order.empty() ? "" : " ORDER BY " + keys(call.order),
                call.ignore_nulls ? " IGNORE NULLS" : "", call_suffix(call, partition));
}

ExprWriter::Level ExprWriter::level_of(const Expr& expr) const {
  switch (expr.op) {
    case Op::Or: return Level::Or;
    case Op::And: return Level::And;
    case Op::Not: return Level::Not;
    case Op::Concat: return Level::Concat;
    case Op::Add:
    case Op::Subtract:
    case Op::Negate: return Level::Sum;
    default: return is_arithmetic(expr.op) ? Level::Product : is_predicate(expr.op) ? Level::Test : Level::Atom;
  }
}

std::string_view ExprWriter::symbol(const Expr& expr) const {
  return expr.op == Op::Call ? expr.function->name : symbol_of(expr.op);
}

void ExprWriter::write(const Expr& expr, Level level) {
  if (expr.is_column()) {
    out_ += column_text_(expr.id);
    return;
  }
  if (is_leaf(expr.op)) {
    const size_t before = out_.size();
    write_leaf(expr);
    return Workspace::charge(out_.size() - before);
  }
  Workspace::check_stack();
  const bool is_loose = level_of(expr) < level;
  if (is_loose) out_ += '(';
  write_operator(expr);
  if (is_loose) out_ += ')';
}

void ExprWriter::write_list(Exprs exprs, std::string_view separator, Level level) {
  for (size_t i = 0; i < exprs.size(); ++i) {
    if (i > 0) out_ += separator;
    write(*exprs[i], level);
  }
}

void ExprWriter::write_value(const Value& value, Type type) {
  if (value.kind == Value::Kind::Text) {
    if (type.is(TypeId::Varbinary)) out_ += 'X';
    out_ += quote(value.text, '\'');
  } else if (type.is_temporal() || type.is(TypeId::TimestampTz)) {
    out_ += format("{} '{}'", to_string(type), to_string(value, type));
  } else {
    out_ += to_string(value, type);
  }
}

void ExprWriter::write_leaf(const Expr& expr) {
  if (expr.op == Op::Literal) return write_value(value_of(expr), expr.type);
  if (expr.op == Op::Parameter || expr.op == Op::Variable) {
    out_ += format("{}${}", expr.op == Op::Variable ? "item" : "", expr.id);
  } else {
    out_ += symbol_of(expr.op);
  }
}

void ExprWriter::write_candidates(const Expr& test) {
  if (test.op == Op::In) return write_list(test.args.subspan(1));
  const List<Value> items = value_of(test.arg(1)).items;
  const size_t before = out_.size();
  for (const Value& item : items) {
    if (&item != items.data()) out_ += ", ";
    write_value(item, test.arg(1).type.element());
  }
  Workspace::charge(out_.size() - before);
}

void ExprWriter::write_beside(const Expr& expr, const Expr& other) {
  // Beside an enum, a bare string would be compared as text.
  if (expr.op != Op::Literal || other.op == Op::Literal || expr.type.is(TypeId::Enum))
    return write(expr, Level::Concat);
  const size_t before = out_.size();
  write_value(value_of(expr), expr.type);
  Workspace::charge(out_.size() - before);
}

void ExprWriter::write_case(const Expr& expr) {
  out_ += "CASE";
  for (size_t i = 0; i + 1 < expr.args.size(); ++i) {
    out_ += i % 2 == 0 ? " WHEN " : " THEN ";
    write(expr.arg(i));
  }
  if (expr.args.back()->op != Op::Null) {
    out_ += " ELSE ";
    write(*expr.args.back());
  }
  out_ += " END";
}

void ExprWriter::write_operator(const Expr& expr) {
  const Level level = ExprWriter::level_of(expr);
  const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
  switch (expr.op) {
    case Op::Not: out_ += "NOT "; return write(expr.arg(0), Level::Concat);
    case Op::Negate: out_ += "- "; return write(expr.arg(0), Level::Atom);
    case Op::Case: return write_case(expr);
    case Op::Lambda:
      out_ += "lambda ";
      write_list(expr.args.first(expr.args.size() - 1));
      out_ += ": ";
      return write(*expr.args.back());
    case Op::Cast:
      out_ += "CAST(";
      write(expr.arg(0));
      out_.append(" AS ").append(to_string(expr.type)) += ')';
      return;
    case Op::Subscript: write(expr.arg(0), Level::Atom); [[fallthrough]];
    case Op::Array:
      out_ += expr.op == Op::Array ? "ARRAY[" : "[";
      write_list(expr.args.subspan(expr.op == Op::Array ? 0 : 1));
      out_ += ']';
      return;
    case Op::In:
    case Op::InSet:
      write(expr.arg(0), tighter);
      out_ += " IN (";
      write_candidates(expr);
      out_ += ')';
      return;
    default: break;
  }
  if (level == Level::Atom) {
    out_.append(symbol(expr)) += '(';
    write_list(expr.args);
    out_ += ')';
    return;
  }
  write(expr.arg(0), level == Level::Test ? tighter : level);
  if (expr.args.size() == 1) out_.append(" ").append(symbol(expr));
  for (size_t i = 1; i < expr.args.size(); ++i) {
    out_.append(" ").append(is_like(expr.op) && i == 2 ? "ESCAPE" : symbol(expr)) += ' ';
    if (level == Level::Test) {
      write_beside(expr.arg(i), expr.arg(0));
    } else {
      write(expr.arg(i), tighter);
    }
  }
}

}  // namespace tufa::core
