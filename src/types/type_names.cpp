#include "types/type_names.h"

#include <algorithm>
#include <array>
#include <vector>

namespace tufa::core {
namespace {

struct TypeName {
  std::string_view name;
  TypeId id;
};

// The first spelling of each type is the one that tufa writes.
constexpr auto spellings = std::to_array<TypeName>({
    {"INTEGER", TypeId::Integer},
    {"BIGINT", TypeId::BigInt},
    {"VARCHAR", TypeId::Varchar},
    {"DECIMAL", TypeId::Decimal},
    {"DATE", TypeId::Date},
    {"TIMESTAMP", TypeId::Timestamp},
    {"DOUBLE", TypeId::Double},
    {"BOOLEAN", TypeId::Boolean},
    {"SMALLINT", TypeId::SmallInt},
    {"TINYINT", TypeId::TinyInt},
    {"REAL", TypeId::Real},
    {"VARBINARY", TypeId::Varbinary},
    {"TIME", TypeId::Time},
    {"INTERVAL", TypeId::Interval},
    {"TIMESTAMP WITH TIME ZONE", TypeId::TimestampTz},
    {"JSON", TypeId::Json},
    {"UUID", TypeId::Uuid},
    {"TIMESTAMPTZ", TypeId::TimestampTz},
    {"JSONB", TypeId::Json},
    {"INT", TypeId::Integer},
    {"INT4", TypeId::Integer},
    {"INT8", TypeId::BigInt},
    {"INT2", TypeId::SmallInt},
    {"INT1", TypeId::TinyInt},
    {"INT16", TypeId::SmallInt},
    {"INT32", TypeId::Integer},
    {"INT64", TypeId::BigInt},
    {"LONG", TypeId::BigInt},
    {"BOOL", TypeId::Boolean},
    {"NUMERIC", TypeId::Decimal},
    {"DEC", TypeId::Decimal},
    {"FLOAT", TypeId::Real},
    {"FLOAT4", TypeId::Real},
    {"FLOAT8", TypeId::Double},
    {"DOUBLE PRECISION", TypeId::Double},
    {"TEXT", TypeId::Varchar},
    {"STRING", TypeId::Varchar},
    {"CHAR", TypeId::Varchar},
    {"CHARACTER", TypeId::Varchar},
    {"CHAR VARYING", TypeId::Varchar},
    {"CHARACTER VARYING", TypeId::Varchar},
    {"BINARY", TypeId::Varbinary},
    {"BLOB", TypeId::Varbinary},
    {"BYTEA", TypeId::Varbinary},
    {"BYTES", TypeId::Varbinary},
    {"DATETIME", TypeId::Timestamp},
    {"TIMESTAMP WITHOUT TIME ZONE", TypeId::Timestamp},
    {"TIME WITHOUT TIME ZONE", TypeId::Time},
});

Type sized_decimal(List<int64_t> sizes, Span span) {
  if (sizes.empty()) return Type::decimal(18, 3);
  const int64_t scale = sizes.size() > 1 ? sizes[1] : 0;
  if (sizes.size() > 2 || sizes[0] < 1 || sizes[0] > max_precision || scale > sizes[0]) {
    fail(Code::UnknownType, span, "DECIMAL takes a precision from 1 to 38 and a scale no larger than that");
  }
  return Type::decimal(static_cast<int>(sizes[0]), static_cast<int>(scale));
}

Type sized(const TypeName& spelling, List<int64_t> sizes, Span span) {
  if (spelling.id == TypeId::Decimal) return sized_decimal(sizes, span);
  Type type = spelling.id == TypeId::Interval ? Type::interval(true) : Type(spelling.id);
  if (sizes.empty()) return type;
  if (sizes.size() == 1 && sizes[0] <= INT32_MAX) {
    if (type.is_string() && sizes[0] > 0) {
      type.length = static_cast<uint32_t>(sizes[0]);
      return type;
    }
    if (spelling.name == "FLOAT") return sizes[0] > 24 ? TypeId::Double : TypeId::Real;
    if (has_nanoseconds(type, sizes))
      refuse(span, format("the type {}({})", spelling.name, sizes[0]), "a second has up to 6 digits");
    if (type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz) || type.is(TypeId::Time) || type.is_integer())
      return type;
  }
  fail(Code::UnknownType, span, format("{} cannot have this size", spelling.name));
}

struct Counterpart {
  std::string_view names;
  TypeId id;
  int huge_digits = 0;
};

constexpr auto counterparts = std::to_array<Counterpart>({
    {"SMALLSERIAL SERIAL2 UTINYINT UINT8 YEAR", TypeId::SmallInt},
    {"SERIAL SERIAL4 MEDIUMINT USMALLINT UINT16", TypeId::Integer},
    {"BIGSERIAL SERIAL8 UINTEGER UINT32 OID", TypeId::BigInt},
    {"UBIGINT UINT64", TypeId::Decimal, 20},
    {"HUGEINT INT128", TypeId::Decimal, max_precision},
    {"XML SET BPCHAR NVARCHAR NCHAR TINYTEXT MEDIUMTEXT LONGTEXT", TypeId::Varchar},
    {"TINYBLOB MEDIUMBLOB LONGBLOB", TypeId::Varbinary},
    {"TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_US", TypeId::Timestamp},
});

bool is_among(std::string_view name, std::string_view words) {
  return std::ranges::any_of(split(words, ' '), [&](std::string_view word) { return equal_ignoring_case(word, name); });
}

// In quotes, unless it is a plain word that no engine reserves.
std::string field_name_sql(std::string_view name) {
  constexpr std::string_view reserved =
      "ALL ANALYSE ANALYZE AND ANY ARRAY AS ASC ASYMMETRIC AT BETWEEN BOTH BY CASE CAST CHECK COLLATE COLUMN "
      "CONSTRAINT CREATE "
      "CROSS DEFAULT DESC DESCRIBE DISTINCT DO ELSE END EXCEPT EXISTS FALSE FETCH FOR FOREIGN FROM FULL GROUP HAVING "
      "ILIKE IN "
      "INNER INTERSECT INTO IS JOIN LAMBDA LATERAL LEADING LEFT LIKE LIMIT NATURAL NOT NULL OFFSET ON ONLY OR ORDER "
      "OUTER PIVOT PRIMARY "
      "QUALIFY REFERENCES RETURNING RIGHT SELECT SHOW SOME SYMMETRIC TABLE THEN TO TRAILING TRUE UNION UNIQUE UNPIVOT "
      "USING VALUES WHEN WHERE WINDOW WITH";
  const auto is_plain = [](char c) { return c == '_' || is_digit(c) || to_upper(c) != to_lower(c); };
  const bool is_word = !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_plain);
  return is_word && !is_among(name, reserved) ? std::string(name) : quote(name, '"');
}

void check_different(std::vector<std::string> names, std::string_view what, Span span) {
  std::ranges::sort(names);
  const auto twice = std::ranges::adjacent_find(names);
  if (twice != names.end()) fail(Code::DuplicateName, span, format("two {} are named {}", what, excerpt(*twice)));
}

}  // namespace

std::string to_string(Type type) {
  if (type.dimensions() == 1) return to_string(type.element()) + " ARRAY";
  if (type.is_array()) {
    std::string brackets;
    for (; type.is_array(); type = type.element()) brackets += "[]";
    return to_string(type) + brackets;
  }
  if (type.is(TypeId::Row)) {
    return format("{}({})", type.is_struct() ? "STRUCT" : "ROW", join(type.fields(), ", ", [](const Field& field) {
                    return format("{} {}", field_name_sql(field.name), to_string(field.type));
                  }));
  }
  if (type.is(TypeId::Map)) return format("MAP({}, {})", to_string(type.child(0)), to_string(type.child(1)));
  if (type.is(TypeId::Opaque)) return std::string(type.name());
  if (type.is(TypeId::Enum)) {
    return format("ENUM({})", join(type.labels(), ", ", [](const Field& label) { return quote(label.name, '\''); }));
  }
  // A column that holds nothing but NULL still needs a type that engines know.
  const TypeId id = type.id == TypeId::Null ? TypeId::Integer : type.id;
  const std::string_view name = std::ranges::find(spellings, id, &TypeName::id)->name;
  if (id == TypeId::Decimal) return format("{}({},{})", name, type.precision, type.scale);
  return type.length > 0 ? format("{}({})", name, type.length) : std::string(name);
}

bool has_nanoseconds(Type type, List<int64_t> sizes) {
  return (type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz)) && !sizes.empty() && sizes[0] > 6;
}

bool is_standard_collation(std::string_view collation) {
  const auto is_known = [](std::string_view part) {
    const bool is_language = part.size() == 2 || (part.size() == 5 && part[2] == '_');
    return is_among(part, "NOCASE NOACCENT NFC") ||
           (is_language && part.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos);
  };
  const std::string name = lower(collation);
  return std::ranges::all_of(split(name, '.'), is_known);
}

std::optional<Type> counterpart_of(std::string_view name) {
  const auto* found =
      std::ranges::find_if(counterparts, [&](const Counterpart& each) { return is_among(name, each.names); });
  if (found == counterparts.end()) return std::nullopt;
  return found->huge_digits == 0 ? found->id : Type::huge_integer(found->huge_digits);
}

Type with_collation(Type type, std::string_view collation) {
  if (type.is_array()) return with_collation(type.element(), collation).array();
  if (!type.is(TypeId::Varchar)) return type;
  const bool is_bytewise =
      is_among(collation, "C POSIX BINARY UCS_BASIC C.UTF8 C.UTF-8 PG_C_UTF8") || upper(collation).ends_with("_BIN");
  Type text = is_bytewise ? Type(TypeId::Varchar) : Type::collated(collation);
  text.length = type.length;
  return text;
}

Type checked_structure(List<Field> fields, Span span) {
  if (fields.empty()) fail(Code::Syntax, span, "a STRUCT needs a field");
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(lower(field.name));
  if (std::ranges::any_of(names, &std::string::empty)) fail(Code::Syntax, span, "each field of a STRUCT needs a name");
  check_different(std::move(names), "fields of this STRUCT", span);
  return Type::structure(fields);
}

Type checked_enumeration(std::string_view name, List<std::string_view> labels, Span span) {
  check_different({labels.begin(), labels.end()}, "values of this ENUM", span);
  return Type::enumeration(name, labels);
}

bool is_type_name(std::string_view name) {
  return std::ranges::any_of(spellings, [&](const TypeName& each) { return equal_ignoring_case(each.name, name); });
}

std::string_view nearest_type_name(std::string_view name) {
  NearestName nearest(name);
  for (const TypeName& spelling : spellings) nearest.consider(spelling.name);
  return nearest.best();
}

Type type_named(std::string_view name, List<int64_t> sizes, Span span) {
  for (const TypeName& spelling : spellings) {
    if (equal_ignoring_case(spelling.name, name)) return sized(spelling, sizes, span);
  }
  if (is_among(name, "HUGEINT INT128")) return Type::huge_integer(max_precision);
  if (is_among(name, "NVARCHAR NCHAR BPCHAR")) return type_named("VARCHAR", sizes, span);
  if (counterpart_of(name) || upper(name).ends_with("WITH TIME ZONE") ||
      is_among(name, "TIMETZ TIMESTAMP_NS UHUGEINT BIT BITSTRING UNION VARIANT BIGNUM")) {
    refuse(span, format("the type {}", upper(name)));
  }
  const std::string_view meant = nearest_type_name(name);
  fail(Code::UnknownType, span, format("unknown type {}", excerpt(name)),
       meant.empty() ? "" : format("did you mean {}?", meant));
}

}  // namespace tufa::core
