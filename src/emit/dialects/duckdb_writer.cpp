#include "emit/dialects/duckdb_writer.h"

#include <cmath>

#include "emit/dialects/duckdb_components.h"
#include "plan/memory.h"
#include "types/coercion.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

// DuckDB makes a TIMESTAMP of DATE + INTERVAL.
bool needs_date_cast(const Expr& expr) {
  return is_arithmetic(expr.op) && expr.type.is(TypeId::Date) &&
         (expr.arg(0).type.is(TypeId::Interval) || expr.arg(1).type.is(TypeId::Interval));
}

bool has_evident_type(Type type) {
  return type.is(TypeId::Integer) || type.is(TypeId::Varchar) || type.is(TypeId::Varbinary) || type.is_floating() ||
         type.is_temporal();
}

}  // namespace

bool has_exact_accumulator(const lowered::Call& call) {
  const Call& written = *call.whole;
  if (bounded_form_of(written) == nullptr || (written.distinct && written.function->name != "COUNT")) return false;
  const Type type = written.args[0]->type;
  return type.id != TypeId::Null && type.id < TypeId::Interval && type.precision <= 18 && type.dimensions <= 1;
}

std::string DuckDbWriter::type_name(Type type) const {
  if (type.is_array()) return type_name(type.element()) + "[]";
  if (type.id == TypeId::Row) {
    return format("STRUCT({})", join(type.fields(), ", ", [&](const Field& field) {
                    return format("{} {}", field.name, type_name(field.type));
                  }));
  }
  return type.id == TypeId::Varbinary ? "BLOB" : type.id == TypeId::Varchar ? "VARCHAR" : to_string(type);
}

ExprWriter::Level DuckDbWriter::level_of(const Expr& expr) const {
  return needs_date_cast(expr) ? Level::Atom : ExprWriter::level_of(expr);
}

// // truncates for integers, and is plain division for floating numbers.
std::string_view DuckDbWriter::symbol(const Expr& expr) const {
  return expr.op == Op::Divide && expr.type.is_number() ? "//" : ExprWriter::symbol(expr);
}

void DuckDbWriter::write_value(const Value& value, Type type) {
  if (type.is(TypeId::Varbinary)) {
    out_ += format("unhex('{}')", value.text);
  } else if (type.is(TypeId::Double) && value.floating == 0 && std::signbit(value.floating)) {
    // DuckDB takes an expression with -0e0 for the same as one with 0e0.
    out_ += "CAST('-0.0' AS DOUBLE)";
  } else if (type.is(TypeId::Integer) && value.exact == INT32_MIN) {
    // Bare, it would be the opposite of a BIGINT.
    out_ += format("CAST({} AS INTEGER)", INT32_MIN);
  } else if (type.is_floating()) {
    const std::string digits = to_string(value, type);
    out_ += type.is(TypeId::Real)                   ? format("CAST('{}' AS REAL)", digits)
            : digits.find('e') == std::string::npos ? digits + "e0"
                                                    : digits;
  } else {
    ExprWriter::write_value(value, type);
  }
}

void DuckDbWriter::write_leaf(const Expr& expr) {
  const bool is_typed =
      expr.op == Op::Literal ? has_evident_type(expr.type) : expr.op >= Op::True || expr.type.is(TypeId::Null);
  if (!is_typed) out_ += "CAST(";
  ExprWriter::write_leaf(expr);
  if (!is_typed) out_ += format(" AS {})", type_name(expr.type));
}

// DuckDB refuses a bare constant as a sort key.
std::string DuckDbWriter::keys(List<SortKey> keys) {
  return ExprWriter::keys(map_list(keys, [](SortKey key) {
    if (key.value->is_constant()) key.value = make_expr(Op::Cast, without_promises(key.value->type), {key.value});
    return key;
  }));
}

void DuckDbWriter::write_cast(const Expr& expr) {
  // DuckDB ignores a declared length.
  const bool truncates = (expr.type.is(TypeId::Varchar) || expr.type.is(TypeId::Varbinary)) && expr.type.length > 0;
  if (truncates) out_ += expr.type.is(TypeId::Varchar) ? "left(" : "array_slice(";
  out_ += "CAST(";
  write(expr.arg(0));
  out_.append(" AS ").append(type_name(expr.type)) += ')';
  if (truncates) out_ += format(", {}{})", expr.type.is(TypeId::Varchar) ? "" : "1, ", expr.type.length);
}

// A table cannot hold a struct whose fields have no names.
void DuckDbWriter::write_row(const Expr& expr) {
  out_ += "struct_pack(";
  for (size_t i = 0; i < expr.args.size(); ++i) {
    out_.append(i > 0 ? ", " : "").append(expr.type.fields()[i].name) += " := ";
    write(expr.arg(i));
  }
  out_ += ')';
}

void DuckDbWriter::write_operator(const Expr& expr) {
  switch (expr.op) {
    case Op::Cast: return write_cast(expr);
    case Op::Row: return write_row(expr);
    case Op::Call: out_ += expand(pattern_of(*expr.function, expr.args, AggregateStep::Whole), expr); return;
    case Op::Subscript: out_ += expand("list_extract($1, CAST($2 AS BIGINT))", expr); return;
    case Op::SingleRow:
      out_ += expand("CASE WHEN $2 > 1 THEN error('a scalar subquery has more than one row') ELSE $1 END", expr);
      return;
    default: break;
  }
  const bool casts = needs_date_cast(expr) || (expr.op == Op::Array && expr.args.empty());
  if (casts) out_ += "CAST(";
  ExprWriter::write_operator(expr);
  if (casts) out_.append(" AS ").append(type_name(expr.type)) += ')';
}

std::string DuckDbWriter::pattern_of(const Function& function, Exprs args, AggregateStep step) const {
  std::string pattern(function.sql.pattern);
  if (function.sql.write != nullptr) {
    Vec<Type> types;
    Vec<const Value*> constants;
    for (const Expr* arg : args) {
      types.push_back(arg->type);
      constants.push_back(arg->op == Op::Literal ? &value_of(*arg) : nullptr);
    }
    pattern = function.sql.write({types.list(), constants.list(), {}, step});
  }
  return pattern.empty() ? lower(function.name) + "($<$*$>)$@" : pattern;
}

std::string DuckDbWriter::pattern_of(const lowered::Call& lowered, bool is_window) {
  const Call& call = *lowered.applied;
  const Function& function = *call.function;
  if (function.engine_sql) return std::string(engine_pattern(function, name_of(target)));
  const AggregateStep step = lowered.step;
  const auto by_name = [&](std::string_view name, std::string_view distinct) {
    if (step == AggregateStep::Accumulate) return lower(name) + "_accumulate($*)$@";
    return format("CAST({}{}({}$*)$@ AS $T)", lower(name), step == AggregateStep::Merge ? "_merge" : "_direct",
                  distinct);
  };
  if (sketches_ == Sketches::ByNameWithExact && !is_window && has_exact_accumulator(lowered))
    return by_name(call.distinct ? "DISTINCTCOUNT" : function.name, "");
  if (call.distinct && step == AggregateStep::Accumulate) return "list(DISTINCT $1)$@";
  if (call.distinct && step == AggregateStep::Merge) {
    const std::string merged =
        format("list_aggregate({}, '{}')", distinct_items_sql("flatten(list($1))", call.args[0]->type.element()),
               lower(function.name));
    return function.nulls == Nulls::Never ? format("coalesce({}, 0)", merged) : merged;
  }
  if (const Decomposition* parts = function.intermediate.decomposition;
      parts != nullptr && step != AggregateStep::Whole) {
    if (parts->result != nullptr)
      return step == AggregateStep::Merge ? merge_components_sql(*parts, options_) : accumulate_components_sql(*parts);
    if (step == AggregateStep::Merge && parts->components[0].merge == Component::Merge::Sum)
      return "CAST(sum($1) AS BIGINT)";
  }
  const bool is_opaque =
      function.intermediate.type != nullptr && function.intermediate.type({}, {}).is(TypeId::Varbinary);
  if (function.declaration != nullptr ? step != AggregateStep::Whole : is_opaque && sketches_ != Sketches::Exact)
    return by_name(function.name, "$<");
  const bool merges_sketches = function.intermediate.growth == Growth::Sketch &&
                               call.args[0]->type.is(TypeId::Varbinary) && !function.name.starts_with("APPROX");
  if (function.is_raw() || merges_sketches) {
    refuse(call.span, format("{} in DuckDB's SQL", function.name), "DuckDB cannot write or read its sketch");
  }
  replaced_a_sketch_ |= is_opaque;
  return pattern_of(function, call.args, step);
}

std::string DuckDbWriter::call_sql(const lowered::Call& lowered, std::optional<Columns> partition) {
  const Call& call = *lowered.applied;
  const Parts parts{
      call.distinct ? "DISTINCT " : "",
      (call.order.empty() ? "" : " ORDER BY " + keys(call.order)) + (call.ignore_nulls ? " IGNORE NULLS" : ""),
      call_suffix(call, partition)};
  return expand(pattern_of(lowered, partition.has_value()), call.function, call.args, lowered.type, parts);
}

// A SUM is a HUGEINT in DuckDB, which its functions do not take for a count.
std::string DuckDbWriter::argument(const Expr& arg, Level level, const Function* function) {
  const bool takes_counts = function != nullptr && function->kind != Function::Kind::Aggregate &&
                            function->signature.find_first_of("iL") != std::string_view::npos;
  return takes_counts && arg.type.is(TypeId::BigInt) && !arg.is_constant() ? format("CAST({} AS BIGINT)", text(arg))
                                                                           : text(arg, level);
}

}  // namespace tufa::core
