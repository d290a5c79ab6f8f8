#include "emit/dialects/sql_dialect.h"

#include <algorithm>
#include <array>

namespace tufa::core {
namespace {

// For every engine that has no spelling of its own. Pinot's epoch functions are integer arithmetic.
constexpr auto common_spellings = std::to_array<CallSpelling>({
    {"TOEPOCHSECONDS", "($1 $/ 1000)"},
    {"TOEPOCHSECONDSROUNDED", "($1 $/ 1000 $/ $2 * $2)"},
    {"TOEPOCHSECONDSBUCKET", "($1 $/ 1000 $/ $2)"},
    {"FROMEPOCHSECONDS", "($1 * 1000)"},
    {"FROMEPOCHSECONDSBUCKET", "($1 * $2 * 1000)"},
    {"TOEPOCHMINUTES", "($1 $/ 60000)"},
    {"TOEPOCHMINUTESROUNDED", "($1 $/ 60000 $/ $2 * $2)"},
    {"TOEPOCHMINUTESBUCKET", "($1 $/ 60000 $/ $2)"},
    {"FROMEPOCHMINUTES", "($1 * 60000)"},
    {"FROMEPOCHMINUTESBUCKET", "($1 * $2 * 60000)"},
    {"TOEPOCHHOURS", "($1 $/ 3600000)"},
    {"TOEPOCHHOURSROUNDED", "($1 $/ 3600000 $/ $2 * $2)"},
    {"TOEPOCHHOURSBUCKET", "($1 $/ 3600000 $/ $2)"},
    {"FROMEPOCHHOURS", "($1 * 3600000)"},
    {"FROMEPOCHHOURSBUCKET", "($1 * $2 * 3600000)"},
    {"TOEPOCHDAYS", "($1 $/ 86400000)"},
    {"TOEPOCHDAYSROUNDED", "($1 $/ 86400000 $/ $2 * $2)"},
    {"TOEPOCHDAYSBUCKET", "($1 $/ 86400000 $/ $2)"},
    {"FROMEPOCHDAYS", "($1 * 86400000)"},
    {"FROMEPOCHDAYSBUCKET", "($1 * $2 * 86400000)"},
});

const Pattern* most_specific(List<CallSpelling> spellings, std::string_view name, size_t arguments, Variant variant) {
  const Pattern* found = nullptr;
  for (const CallSpelling& row : spellings) {
    if (row.name != name) continue;
    if (row.when.variant != Variant::Any) {
      if (row.when.variant == variant) return &row.pattern;
    } else if (row.when.arguments ? row.when.arguments == arguments : found == nullptr) {
      found = &row.pattern;
    }
  }
  return found;
}

}  // namespace

const SqlDialect& dialect_of(Target target) {
  switch (target) {
    case Target::DuckDb: return duckdb_dialect;
    case Target::Spark: return spark_dialect;
    case Target::Trino: return trino_dialect;
    case Target::Postgres: return postgres_dialect;
    case Target::Druid: return druid_dialect;
    case Target::Pinot: return pinot_dialect;
    case Target::ClickHouse: return clickhouse_dialect;
  }
  fail(Code::BadSetting, {}, "there is no such dialect");
}

const Pattern* find_pattern(const SqlDialect& dialect, std::string_view name, size_t arguments, Variant variant) {
  if (const Pattern* own = most_specific(dialect.spellings, name, arguments, variant))
    return own->text.empty() && own->write == nullptr ? nullptr : own;
  for (const List<CallSpelling>* table : dialect.more_spellings) {
    if (const Pattern* own = most_specific(*table, name, arguments, variant))
      return own->text.empty() && own->write == nullptr ? nullptr : own;
  }
  if (std::ranges::find(dialect.own_names, name) != dialect.own_names.end()) return &own_name;
  if (const Pattern* common = most_specific(common_spellings, name, arguments, variant)) return common;
  return dialect.has_all_own_names ? &own_name : nullptr;
}

std::string type_name_in(const SqlDialect& dialect, Type type) {
  if (type.is_array()) {
    if (type.element().is_array() && !dialect.has_nested_arrays) return "";
    const std::string element = type_name_in(dialect, type.element());
    return element.empty() ? "" : dialect.array_type.around(element);
  }
  const auto row =
      std::ranges::find(dialect.types, type.is(TypeId::Null) ? TypeId::Integer : type.id, &TypeSpelling::id);
  if (type.is(TypeId::Enum) && dialect.has_enums) return type.name().empty() ? "" : quoted_name(dialect, type.name());
  if (row == dialect.types.end()) return type.is_text_like() ? type_name_in(dialect, TypeId::Varchar) : "";
  return row->is_sized ? format("{}({},{})", row->name, type.precision, type.scale) : std::string(row->name);
}

std::string quoted_name(const SqlDialect& dialect, std::string_view name) {
  if (dialect.substitutes_variables && name.find("${") != std::string_view::npos)
    refuse_in(dialect, format("the name {}", excerpt(name)), format("{} would take ${{ for a variable", dialect.title));
  if (!dialect.escapes_names) return quote(name, dialect.name_quote);
  std::string escaped;
  for (const char c : name) escaped.append(c == '\\' ? 2 : 1, c);
  return quote(escaped, dialect.name_quote);
}

std::string_view stored_name(const SqlDialect& dialect, const Name& name) {
  return dialect.folds_unquoted_names && name.is_bare ? keep(lower(name.text)) : name.text;
}

void refuse_in(const SqlDialect& dialect, std::string_view what, std::string_view hint) {
  refuse({}, format("{} in the SQL of {}", what, name_of(dialect.target)), hint);
}

std::string_view describe(Variant variant) {
  switch (variant) {
    case Variant::Any: return "";
    case Variant::ByConstant: return "constant";
    case Variant::OfIntegers: return "integer";
    case Variant::OfIntegersByConstant: return "constant integer";
    case Variant::OfFloating: return "floating";
    case Variant::WithoutBackslash: return "plain";
    case Variant::OfBigInt: return "wide";
    case Variant::OfText: return "text";
    case Variant::OfBoolean: return "boolean";
    case Variant::OfFloatingWithDigits: return "floating digits";
    case Variant::WithPlainCounts: return "counted";
    case Variant::OfDays: return "days";
    case Variant::OfDates: return "dates";
    case Variant::Ordered: return "ordered";
    case Variant::OverWindow: return "window";
    case Variant::Exact: return "exact";
    case Variant::DecimalToInteger: return "decimal to integer";
    case Variant::FloatingToInteger: return "floating to integer";
    case Variant::FloatingToDecimal: return "floating to decimal";
    case Variant::BooleanToNumber: return "boolean to number";
    case Variant::NumberToBoolean: return "number to boolean";
    case Variant::TimestampToText: return "timestamp to text";
    case Variant::BooleanToText: return "boolean to text";
    case Variant::OtherToText: return "other to text";
    case Variant::InstantToUtc: return "from a timestamp with time zone";
    case Variant::UtcToInstant: return "to a timestamp with time zone";
  }
  return "";
}

}  // namespace tufa::core
