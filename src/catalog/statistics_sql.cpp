#include "catalog/statistics_sql.h"

#include <array>

namespace tufa::core {
namespace {

constexpr auto label_kind_names =
    std::to_array<std::string_view>({"number", "date", "timestamp", "instant", "time", "text", "padded", "unordered",
                                     "boolean", "caseless", "bytes", "other"});

constexpr std::string_view largest_double = "1.7976931348623157e308";

std::string kind_is_up_to(LabelKind last) {
  const List<std::string_view> names = List<std::string_view>(label_kind_names).first(static_cast<size_t>(last) + 1);
  return format("kind IN ('{}')", join(names, "', '"));
}

// The first and the last value that tufa's type has.
std::optional<std::pair<std::string_view, std::string_view>> calendar_range_of(LabelKind kind) {
  switch (kind) {
    case LabelKind::Date: return {{"DATE '0001-01-01'", "DATE '9999-12-31'"}};
    case LabelKind::Timestamp: return {{"TIMESTAMP '0001-01-01'", "TIMESTAMP '9999-12-31 23:59:59.999999'"}};
    case LabelKind::Instant:
      return {{"TIMESTAMPTZ '0001-01-01 00:00:00+00'", "TIMESTAMPTZ '9999-12-31 23:59:59.999999+00'"}};
    case LabelKind::Time: return {{"TIME '00:00:00'", "TIME '23:59:59.999999'"}};
    default: return std::nullopt;
  }
}

std::string finite_label_in_postgres(std::string_view value, LabelKind kind) {
  switch (kind) {
    case LabelKind::Date: return format("to_char(CAST({} AS timestamp), 'YYYY-MM-DD')", value);
    case LabelKind::Timestamp: return format("to_char({}, 'YYYY-MM-DD HH24:MI:SS.US')", value);
    case LabelKind::Instant:
      return format("to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US') || '+00'", value);
    case LabelKind::Caseless: return format("lower(CAST({} AS text))", value);
    case LabelKind::Bytes: return format("encode({}, 'hex')", value);
    default: return format("CAST({} AS text)", value);
  }
}

std::string finite_label_in_duckdb(std::string_view value, LabelKind kind) {
  switch (kind) {
    case LabelKind::Instant: return format("CAST(make_timestamp(epoch_us({})) AS text) || '+00'", value);
    case LabelKind::Caseless: return format("lower(CAST({} AS text))", value);
    case LabelKind::Bytes: return format("hex({})", value);
    default: return format("CAST({} AS text)", value);
  }
}

}  // namespace

LabelKind label_kind_of(const TableColumn& column) {
  const Type type = column.type;
  if (type.is_number()) return LabelKind::Number;
  if (type.is_collated())
    return lower(type.name()).find("nocase") != std::string::npos ? LabelKind::Caseless : LabelKind::Unordered;
  switch (type.id) {
    case TypeId::Date: return LabelKind::Date;
    case TypeId::Timestamp: return LabelKind::Timestamp;
    case TypeId::TimestampTz: return LabelKind::Instant;
    case TypeId::Time: return LabelKind::Time;
    case TypeId::Varchar: return column.is_padded ? LabelKind::Padded : LabelKind::Text;
    case TypeId::Uuid: return LabelKind::Text;
    case TypeId::Enum: return LabelKind::Unordered;
    case TypeId::Boolean: return LabelKind::Boolean;
    case TypeId::Varbinary: return LabelKind::Bytes;
    default: return LabelKind::Other;
  }
}

std::string_view name_of(LabelKind kind) { return label_kind_names[static_cast<size_t>(kind)]; }

std::string kind_has_histogram_sql() { return kind_is_up_to(LabelKind::Padded); }
std::string kind_has_common_values_sql() { return kind_is_up_to(LabelKind::Boolean); }

std::string StatisticsSql::literal(std::string_view text) const {
  if (!is_postgres || text.find('\\') == std::string_view::npos) return quote(text, '\'');
  // This form means the same under any standard_conforming_strings.
  return "E" + quote(join(split(text, '\\'), R"(\\)"), '\'');
}

std::string StatisticsSql::stored_name(const Name& name) const {
  return is_postgres && name.is_bare ? lower(name.text) : std::string(name.text);
}

std::string StatisticsSql::table_name(const Table& table) const {
  return join(table.path, ".", [&](const Name& part) { return quote(stored_name(part), '"'); });
}

std::string StatisticsSql::label_of(std::string_view value, LabelKind kind) const {
  std::string label = (is_postgres ? finite_label_in_postgres : finite_label_in_duckdb)(value, kind);
  if (const auto range = calendar_range_of(kind)) {
    label = format("CASE WHEN {0} < {1} THEN '-Infinity' WHEN {0} > {2} THEN 'Infinity' ELSE {3} END", value,
                   range->first, range->second, label);
  }
  return format(R"({} COLLATE "{}")", label, is_postgres ? "C" : "binary");
}

std::string StatisticsSql::extreme_of(std::string_view aggregate, std::string_view value, Type type,
                                      LabelKind kind) const {
  if (has_text_points(type))
    return format("{}({})", aggregate, label_of(format("left(CAST({} AS text), {})", value, longest_label), kind));
  std::string extreme = format("{}({})", aggregate, value);
  const auto within = [&](std::string_view first, std::string_view last) {
    return format("{0}(CASE WHEN {1} BETWEEN {2} AND {3} THEN {1} END)", aggregate, value, first, last);
  };
  if (const auto range = calendar_range_of(kind)) {
    extreme = within(range->first, range->second);
  } else if (type.is_floating() || (is_postgres && !type.is_integer())) {
    extreme = within(format("-{}", largest_double), largest_double);
  }
  return (is_postgres ? finite_label_in_postgres : finite_label_in_duckdb)(extreme, kind);
}

std::string StatisticsSql::number_of(std::string_view label) const {
  return format("CASE WHEN kind = 'number' THEN {}({} AS {}) END", is_postgres ? "CAST" : "TRY_CAST", label,
                is_postgres ? "numeric" : "double");
}

// Both engines have NaN above every number. DuckDB writes some decimals as .5, and a label that was cut short may end
// in its point.
std::string StatisticsSql::json_of(std::string_view label) const {
  const std::string digits =
      is_postgres ? format("rtrim({}, '.')", label) : format(R"(regexp_replace({}, '^(-?)[.]', '\10.'))", label);
  return format(R"(CASE WHEN kind = 'boolean' THEN {0} WHEN kind <> 'number' THEN CAST(to_json({0}) AS text)
      WHEN {1} > {2} THEN '"Infinity"'
      WHEN {1} < -{2} THEN '"-Infinity"' ELSE {3} END)",
                label, number_of(label), largest_double, digits);
}

}  // namespace tufa::core
