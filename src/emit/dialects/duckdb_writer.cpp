#include "emit/dialects/duckdb_writer.h"

#include <cmath>

#include "emit/dialects/duckdb_aggregates.h"
#include "plan/memory.h"
#include "types/coercion.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

// DuckDB makes a TIMESTAMP of DATE + INTERVAL.
bool needs_date_cast(const Expr& expr) {
  return is_arithmetic(expr.op) && expr.type.is(TypeId::Date) &&
         (expr.arg(0).type.is(TypeId::Interval) || expr.arg(1).type.is(TypeId::Interval));
}

bool has_evident_type(Type type) {
  return type.is(TypeId::Integer) || type.is_string() || type.is_floating() || type.is_temporal() ||
         type.is(TypeId::TimestampTz);
}

bool is_row_without_names(Type type) { return type.is(TypeId::Row) && !type.is_struct(); }

// A table cannot hold a struct whose fields have no names, so rows have the names f1, f2 and so on. They lose them
// again wherever names would show: in the result, and in a cast, which would go by them.
std::string without_field_names(std::string sql, Type type, int depth = 0) {
  if (type.is(TypeId::Map) || !type.contains(is_row_without_names)) return sql;
  const std::string item = format("part{}", depth);
  if (type.is_array())
    return format("list_transform({}, lambda {}: {})", sql, item, without_field_names(item, type.element(), depth + 1));
  const std::string fields = join(type.fields(), ", ", [&](const Field& field) {
    const std::string value =
        without_field_names(format("struct_extract({}, {})", item, quote(field.name, '\'')), field.type, depth + 1);
    return type.is_struct() ? format("{} := {}", quote(field.name, '"'), value) : value;
  });
  return format("list_transform([{0}], lambda {1}: CASE WHEN {1} IS NOT NULL THEN {2}({3}) END)[1]", sql, item,
                type.is_struct() ? "struct_pack" : "row", fields);
}

// DuckDB cannot hold a column whose collation it does not know, so there that column has none.
std::string collation_sql(Type type) {
  if (!type.is_collated()) return "";
  return is_standard_collation(type.name()) ? format(" COLLATE {}", quote(type.name(), '"')) : "";
}

}  // namespace

bool has_exact_accumulator(const lowered::Call& call) {
  const Call& written = *call.whole;
  if (bounded_form_of(written) == nullptr || (written.distinct && !written.function->counts_values)) return false;
  const Type value = written.args[0]->type.element();
  return value.is_primitive() && !value.is(TypeId::Null) && !value.is(TypeId::Uuid) && value.precision <= 18;
}

std::string DuckDbWriter::type_name(Type type) const {
  if (type.is_array()) return type_name(type.element()) + "[]";
  if (type.is(TypeId::Row)) {
    return format("STRUCT({})", join(type.fields(), ", ", [&](const Field& field) {
                    return format("{} {}", quote(field.name, '"'), type_name(field.type));
                  }));
  }
  if (type.is(TypeId::Map)) return format("MAP({}, {})", type_name(type.child(0)), type_name(type.child(1)));
  if (type.is(TypeId::Opaque)) cannot_say(format("the type {}", excerpt(type.name())));
  return type.is(TypeId::Varbinary) ? "BLOB" : type.is(TypeId::Varchar) ? "VARCHAR" : to_string(type);
}

std::string DuckDbWriter::result_sql(std::string sql, Type type) const {
  return without_field_names(std::move(sql), type);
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
  const bool is_typed = expr.op == Op::Literal ? has_evident_type(expr.type)
                                               : is_truth_value(expr.op) || expr.op == Op::Variable ||
                                                     expr.type.is(TypeId::Null) || expr.type.contains(is_opaque);
  const std::string collation = expr.op == Op::Variable ? "" : collation_sql(expr.type);
  if (!collation.empty()) out_ += '(';
  if (!is_typed) out_ += "CAST(";
  ExprWriter::write_leaf(expr);
  if (!is_typed) out_ += format(" AS {})", type_name(expr.type));
  if (!collation.empty()) out_ += collation + ')';
}

// DuckDB refuses a bare constant as a sort key.
std::string DuckDbWriter::keys(List<SortKey> keys) {
  return ExprWriter::keys(map_list(keys, [](SortKey key) {
    if (key.value->is_constant()) key.value = make_expr(Op::Cast, unconstrained(key.value->type), {key.value});
    return key;
  }));
}

std::string DuckDbWriter::cast_operand(const Expr& cast) {
  const Expr& value = cast.arg(0);
  if (value.op == Op::Row && !value.type.is_struct()) {
    return format("row({})", join(value.args, ", ",
                                  [&](const Expr* field) { return without_field_names(text(*field), field->type); }));
  }
  return without_field_names(text(value), value.type);
}

void DuckDbWriter::write_cast(const Expr& expr) {
  const Type from = expr.arg(0).type;
  // A CAST would go by the zone of the session.
  if (from.is(TypeId::TimestampTz) && expr.type.has_date()) {
    out_ += expand(expr.type.is(TypeId::Date) ? "CAST(timezone('UTC', $1) AS DATE)" : "timezone('UTC', $1)", expr);
    return;
  }
  if (from.has_date() && expr.type.is(TypeId::TimestampTz)) {
    out_ += expand(from.is(TypeId::Date) ? "timezone('UTC', CAST($1 AS TIMESTAMP))" : "timezone('UTC', $1)", expr);
    return;
  }
  // DuckDB's own CAST of text keeps a collation.
  const bool drops_collation =
      expr.type.is(TypeId::Varchar) && !expr.type.is_collated() && !collation_sql(from).empty();
  const std::string collation = drops_collation ? R"( COLLATE "binary")" : collation_sql(expr.type);
  if (!collation.empty()) out_ += '(';
  // DuckDB ignores a declared length.
  const bool truncates = expr.type.is_string() && expr.type.length > 0;
  if (truncates) out_ += expr.type.is(TypeId::Varchar) ? "left(" : "array_slice(";
  out_ += "CAST(";
  if (from.is_nested()) {
    out_ += cast_operand(expr);
  } else {
    write(expr.arg(0));
  }
  out_.append(" AS ").append(type_name(expr.type)) += ')';
  if (truncates) out_ += format(", {}{})", expr.type.is(TypeId::Varchar) ? "" : "1, ", expr.type.length);
  if (!collation.empty()) out_ += collation + ')';
}

void DuckDbWriter::write_row(const Expr& expr) {
  out_ += "struct_pack(";
  for (size_t i = 0; i < expr.args.size(); ++i) {
    out_.append(i > 0 ? ", " : "").append(quote(expr.type.fields()[i].name, '"')) += " := ";
    write(expr.arg(i));
  }
  out_ += ')';
}

void DuckDbWriter::write_operator(const Expr& expr) {
  switch (expr.op) {
    case Op::Cast: return write_cast(expr);
    case Op::Row: return write_row(expr);
    case Op::Call:
      if (expr.function->declaration != nullptr) {
        out_ += expand(own_name.text, expr);
        return;
      }
      if (expr.function->name == "TRY_CAST") {
        out_ += format("TRY_CAST({} AS {})", cast_operand(expr), type_name(expr.type));
        return;
      }
      [[fallthrough]];
    case Op::Subscript:
    case Op::SingleRow: out_ += expand(pattern_of(name_of(expr), expr.args), expr); return;
    default: break;
  }
  const bool casts = needs_date_cast(expr) || (expr.op == Op::Array && expr.args.empty());
  if (casts) out_ += "CAST(";
  ExprWriter::write_operator(expr);
  if (casts) out_.append(" AS ").append(type_name(expr.type)) += ')';
}

std::string DuckDbWriter::pattern_of(std::string_view name, Exprs args) const {
  return pattern_text(*find_pattern(dialect_, name, args.size()), args);
}

std::string DuckDbWriter::pattern_of(const lowered::Call& lowered, bool is_window) {
  const Call& call = *lowered.applied;
  const Function& function = *call.function;
  if (function.engine_sql) return std::string(sketch_pattern(function));
  const AggregateStep step = lowered.step;
  const auto by_name = [&](std::string_view name, std::string_view distinct) {
    if (step == AggregateStep::Accumulate) return lower(name) + "_accumulate($*)$@";
    return format("CAST({}{}({}$*)$@ AS $T)", lower(name), step == AggregateStep::Merge ? "_merge" : "_direct",
                  distinct);
  };
  if (sketches_ == Sketches::ByNameWithExact && !is_window && has_exact_accumulator(lowered))
    return by_name(call.distinct ? "DISTINCTCOUNT" : function.name, "");
  if (call.distinct && step == AggregateStep::Accumulate) return "list(DISTINCT $1)$@";
  if (call.distinct && step == AggregateStep::Merge)
    return merge_value_sets_sql(function, call.args[0]->type.element());
  if (const Decomposition* parts = function.intermediate.decomposition;
      parts != nullptr && step != AggregateStep::Whole) {
    if (parts->result != nullptr)
      return step == AggregateStep::Merge ? merge_components_sql(*parts, options_) : accumulate_components_sql(*parts);
    if (step == AggregateStep::Merge && parts->components[0].merge == Component::Merge::Sum)
      return "CAST(sum($1) AS BIGINT)";
  }
  const bool is_in_bytes =
      function.intermediate.type != nullptr && function.intermediate.type({}, {}).is(TypeId::Varbinary);
  if (function.declaration != nullptr ? step != AggregateStep::Whole : is_in_bytes && sketches_ != Sketches::Exact)
    return by_name(function.name, "$<");
  const bool merges_sketches = function.intermediate.growth == Growth::Sketch &&
                               call.args[0]->type.is(TypeId::Varbinary) && function.estimates == Estimate::Nothing;
  if (function.returns_sketch || merges_sketches) {
    refuse(call.span, format("{} in DuckDB's SQL", function.name), "DuckDB cannot write or read its sketch");
  }
  replaced_a_sketch_ |= is_in_bytes;
  if (function.declaration != nullptr) return std::string(own_name.text);
  if (function.measures != Estimate::Nothing && !function.is_ordered_set)
    return exact_measure_sql(function, call.args[0]->type, step);
  if (step != AggregateStep::Whole && function.intermediate.decomposition == nullptr)
    return pattern_of(format("{} {}", function.name, step == AggregateStep::Merge ? "MERGE" : "ACCUMULATE"), call.args);
  return pattern_of(function.name, call.args);
}

std::string DuckDbWriter::call_sql(const lowered::Call& lowered, std::optional<Columns> partition) {
  const Call& call = *lowered.applied;
  const Parts parts{
      call.function->name, call.distinct ? "DISTINCT " : "",
      (call.order.empty() ? "" : " ORDER BY " + keys(call.order)) + (call.ignore_nulls ? " IGNORE NULLS" : ""),
      call_suffix(call, partition)};
  return expand(pattern_of(lowered, partition.has_value()), call.function, call.args, lowered.type, parts);
}

// A SUM is a HUGEINT in DuckDB, which its functions do not take for a count.
std::string DuckDbWriter::argument(const Expr& arg, Level level, const Function* function) {
  // A worker's sketches take text, and not each type that stands for text.
  if (arg.type.is_text_like() && function != nullptr && function->measures == Estimate::DistinctCount)
    return format("CAST({} AS VARCHAR)", text(arg));
  const auto takes_bigint = [](const Parameter& parameter) { return parameter.default_type == TypeId::BigInt; };
  const bool casts = arg.type.is(TypeId::BigInt) && !arg.is_constant() && function != nullptr &&
                     function->kind != Function::Kind::Aggregate && function->has_parameter(takes_bigint);
  return casts ? format("CAST({} AS BIGINT)", text(arg)) : text(arg, level);
}

}  // namespace tufa::core
