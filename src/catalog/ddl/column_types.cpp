#include "catalog/ddl/column_types.h"

#include <algorithm>

#include "types/type_names.h"

namespace tufa::core {
namespace {

// Other engines' own types, so that none is taken for a typo of one that tufa knows.
constexpr std::string_view opaque_types =
    "BIT VARBIT BITSTRING MONEY SMALLMONEY INET CIDR MACADDR MACADDR8 POINT LINE LSEG BOX PATH POLYGON CIRCLE TSVECTOR "
    "TSQUERY TIMETZ TIMESTAMP_NS TIME_NS UHUGEINT UINT128 VARINT BIGNUM UNION VARIANT OBJECT GEOMETRY GEOGRAPHY "
    "LINESTRING STRUCT MAP ROW LIST NAME TID XID XID8 CID JSONPATH INT4RANGE INT8RANGE NUMRANGE TSRANGE TSTZRANGE "
    "DATERANGE INT2VECTOR VECTOR RASTER CUBE LTREE HSTORE SEG LO ISBN INET4 INET6 NUMBER RAW ROWID CLOB NCLOB BFILE "
    "IMAGE "
    "NTEXT "
    "VARCHAR2 NVARCHAR2 DATETIME2 DATETIME64 DATE32 SMALLDATETIME DATETIMEOFFSET TIMESTAMP_NTZ TIMESTAMP_LTZ "
    "TIMESTAMP_TZ FLOAT32 FLOAT64 INT3 INT256 UINT256 BYTEINT BYTE SHORT FIXED DECFLOAT BIGNUMERIC BIGDECIMAL GUID";

// Whether an integer is unsigned, by the words after it. ZEROFILL implies it.
bool take_unsigned(DdlCursor& in) {
  bool is_unsigned = false;
  for (; in.at_any("UNSIGNED ZEROFILL SIGNED"); in.skip()) is_unsigned |= !in.at("SIGNED");
  return is_unsigned;
}

// MAX is no size, and a unit may follow one, as in VARCHAR(10 CHAR).
Vec<int64_t> read_sizes(DdlCursor& in) {
  Vec<int64_t> sizes;
  if (!in.take(Tok::OPEN)) return sizes;
  do {
    if (in.take({"MAX"})) continue;
    const int64_t sign = in.take(Tok::MINUS) ? -1 : 1;
    if (in.peek().kind != Tok::NUMBER) in.fail_expected("a size");
    sizes.push_back(sign * parse_integer(in.statement().text_of(in.peek().span)).value_or(INT32_MAX + int64_t{1}));
    in.skip();
    in.take_any("CHAR BYTE");
  } while (in.take(Tok::COMMA));
  in.expect(Tok::CLOSE);
  return sizes;
}

// PostgreSQL's NUMERIC(5,-2) holds hundreds of up to seven digits, and NUMERIC(3,5) small fractions.
void normalize_decimal(Vec<int64_t>& sizes) {
  if (sizes.size() != 2 || sizes[0] < 1) return;
  sizes[0] = sizes[1] < 0 ? sizes[0] - sizes[1] : std::max(sizes[0], sizes[1]);
  sizes[1] = std::max<int64_t>(sizes[1], 0);
}

// MySQL's UNSIGNED doubles the range.
Type without_sign(Type type, TableColumn& column) {
  column.is_unsigned |= type.is_integer();
  switch (type.id) {
    case TypeId::TinyInt: return TypeId::SmallInt;
    case TypeId::SmallInt: return TypeId::Integer;
    case TypeId::Integer: return TypeId::BigInt;
    case TypeId::BigInt: return Type::huge_integer(20);
    default: return type;
  }
}

std::optional<Type> read_known_type(DdlCursor& in, TableColumn& column) {
  const Span start = in.peek().span;
  std::string words(in.name().text);
  if (in.take({"PRECISION"})) words += " PRECISION";
  if (in.take({"VARYING"})) words += " VARYING";
  if (equal_ignoring_case(words, "LONG") && in.at_any("VARCHAR VARBINARY")) words = in.name().text;
  Vec<int64_t> sizes = read_sizes(in);
  const Type plain = type_named(words, {}, start);
  if (plain.is(TypeId::Decimal)) normalize_decimal(sizes);
  if (plain.is(TypeId::Interval)) {
    while (in.take_any("YEAR MONTH DAY HOUR MINUTE SECOND TO")) read_sizes(in);
  }
  // The precision of an interval, or a length of 0, says nothing that tufa keeps.
  if (plain.is(TypeId::Interval) || (plain.is_string() && sizes.size() == 1 && (sizes[0] == 0 || sizes[0] > INT32_MAX)))
    sizes.truncate(0);
  if (in.at("WITH") && in.at("LOCAL", 1)) refuse(in.peek().span, "a timestamp WITH LOCAL TIME ZONE");
  const bool has_zone = in.take({"WITH", "TIME", "ZONE"});
  in.take({"WITHOUT", "TIME", "ZONE"});
  if ((has_zone && plain.is(TypeId::Time)) || has_nanoseconds(plain, sizes.list()) ||
      (plain.is(TypeId::Decimal) && !sizes.empty() && sizes[0] > max_precision))
    return std::nullopt;
  const bool has_seconds = plain.is(TypeId::Timestamp) || plain.is(TypeId::TimestampTz) || plain.is(TypeId::Time);
  column.rounds_time = has_seconds && !sizes.empty() && sizes[0] < 6;
  if (has_zone && plain.is(TypeId::Timestamp)) return TypeId::TimestampTz;
  column.is_padded = equal_ignoring_case(words, "CHAR") || equal_ignoring_case(words, "CHARACTER");
  column.is_unsized_numeric = plain.is(TypeId::Decimal) && sizes.empty();
  // MySQL's DOUBLE(8,2) only says how to show it.
  const Type type = plain.is_floating() && sizes.size() == 2 ? plain : type_named(words, sizes.list(), in.since(start));
  return take_unsigned(in) ? without_sign(type, column) : type;
}

// From the opening parenthesis on.
Type read_enumeration(DdlCursor& in, std::string_view name) {
  const Span start = in.peek().span;
  in.expect(Tok::OPEN);
  Vec<std::string_view> labels;
  do {
    if (in.peek().kind == Tok::CLOSE) break;
    labels.push_back(in.string());
  } while (in.take(Tok::COMMA));
  in.expect(Tok::CLOSE);
  return checked_enumeration(name, labels.list(), in.since(start));
}

Type read_member_type(DdlCursor& in, const TypeScope& scope, TableColumn& column) {
  Workspace::check_stack();
  TableColumn member;
  read_column_type(in, scope, member);
  if (std::string_view collation; take_collation(in, collation)) member.type = with_collation(member.type, collation);
  in.skip_item();
  column.is_unsigned |= member.is_unsigned;
  column.rounds_time |= member.rounds_time;
  return member.type;
}

// From the opening parenthesis on. Nothing where it has no field.
std::optional<Type> read_structure(DdlCursor& in, const TypeScope& scope, TableColumn& column) {
  const Span start = in.peek().span;
  in.expect(Tok::OPEN);
  if (in.take(Tok::CLOSE)) return std::nullopt;
  Vec<Field> fields;
  do {
    const std::string_view name = in.name().text;
    fields.push_back({name, read_member_type(in, scope, column)});
  } while (in.take(Tok::COMMA));
  in.expect(Tok::CLOSE);
  return checked_structure(fields.list(), in.since(start));
}

Type read_map(DdlCursor& in, const TypeScope& scope, TableColumn& column) {
  in.expect(Tok::OPEN);
  const Type key = read_member_type(in, scope, column);
  in.expect(Tok::COMMA);
  const Type value = read_member_type(in, scope, column);
  in.expect(Tok::CLOSE);
  return Type::map(key, value);
}

std::optional<Type> read_other_type(DdlCursor& in, const TypeScope& scope, TableColumn& column) {
  const Span start = in.peek().span;
  const List<Name> path = in.path();
  const Name& name = path.back();
  in.take({"VARYING"});
  if (in.peek().kind == Tok::OPEN) {
    if (name.is("STRUCT") || name.is("ROW")) return read_structure(in, scope, column);
    if (name.is("MAP")) return read_map(in, scope, column);
    if (name.is("ENUM")) return read_enumeration(in, {});
    in.skip();
  }
  if (const DeclaredType* declared = scope.catalog.find_type(path, scope.search_path, in.since(start))) {
    column.is_padded = declared->like.is_padded;
    column.is_unsigned = declared->like.is_unsigned;
    column.is_unsized_numeric = declared->like.is_unsized_numeric;
    column.rounds_time = declared->like.rounds_time;
    column.declared_type = declared->id;
    return declared->like.type;
  }
  if (name.is("CITEXT")) return Type::collated("nocase");
  column.is_padded = name.is("BPCHAR");
  column.rounds_time = name.is("TIMESTAMP_S") || name.is("TIMESTAMP_MS");
  if (const std::optional<Type> counterpart = path.size() == 1 ? counterpart_of(name.text) : std::nullopt) {
    column.is_unsigned |= counterpart->is_exact() && to_upper(name.text[0]) == 'U';
    return take_unsigned(in) ? without_sign(*counterpart, column) : *counterpart;
  }
  // A name that is close to a known type is reported as a typo. Any other name is taken for an extension's type.
  // So is a table's, which stands for its rows.
  const std::string_view meant =
      is_one_of(name.text, opaque_types) || path.size() > 1 ? "" : nearest_type_name(name.text);
  if (!meant.empty() && scope.catalog.tables_named(name, 1).empty() &&
      (!scope.catalog.has_unseen_changes || to_upper(name.text[0]) == meant[0]))
    type_named(name.text, {}, in.since(start));
  return std::nullopt;
}

}  // namespace

bool at_known_type(const DdlCursor& in, const TypeScope& scope, size_t ahead) {
  const std::string_view word = in.word(ahead);
  return is_type_name(word) || (counterpart_of(word) && !in.at("SET", ahead)) ||
         scope.catalog.declared_types.contains(Name(word));
}

void read_column_type(DdlCursor& in, const TypeScope& scope, TableColumn& column) {
  if (in.at("pg_catalog") && in.peek(1).kind == Tok::DOT) {
    in.skip();
    in.skip();
  }
  if (in.at_any("CHAR CHARACTER VARCHAR", 1)) in.take({"NATIONAL"});
  if (in.take({"UNSIGNED", "BIG", "INT"})) {
    column.type = TypeId::BigInt;  // SQLite's, which has a sign all the same.
    return;
  }
  const Span start = in.peek().span;
  if (in.peek().kind != Tok::NAME && in.peek().kind != Tok::UNION && !in.at("ROW")) in.fail_expected("a type");
  const bool is_builtin = is_type_name(in.statement().name_of(in.peek()).text) && in.peek(1).kind != Tok::DOT;
  const std::optional<Type> type = is_builtin ? read_known_type(in, column) : read_other_type(in, scope, column);
  column.type = type ? *type : Type::opaque(keep(in.statement().text_of(in.since(start))));
  while (in.peek().kind == Tok::ARRAY || in.peek().kind == Tok::OPEN_BRACKET) {
    if (!in.take(Tok::ARRAY) || in.peek().kind == Tok::OPEN_BRACKET) in.skip();
    column.type = column.type.array();
    column.is_padded = column.is_unsized_numeric = false;
  }
}

TableColumn read_type_definition(DdlCursor& in, const TypeScope& scope, const Name& name) {
  TableColumn like{.type = Type::opaque(name.text)};
  if (in.at("ENUM") && (in.peek(2).kind == Tok::STRING || in.peek(2).kind == Tok::CLOSE)) {
    in.skip();
    like.type = read_enumeration(in, name.text);
  } else if (in.peek().kind == Tok::OPEN) {
    like.type = read_structure(in, scope, like).value_or(like.type);
  } else if (in.peek().kind == Tok::NAME && !in.at("RANGE") && !in.at("ENUM")) {
    read_column_type(in, scope, like);
    // A domain's NOT NULL is not kept: PostgreSQL lets the NULL of an outer join into such a column.
    for (std::string_view collation; !in.at_end();) {
      if (!take_collation(in, collation)) in.skip();
      if (!collation.empty()) like.type = with_collation(like.type, collation);
    }
  }
  return like;
}

bool take_collation(DdlCursor& in, std::string_view& collation) {
  const bool is_character_set = in.take({"CHARACTER", "SET"}) || in.take({"CHARSET"});
  if (!is_character_set && !in.take({"COLLATE"})) return false;
  in.take(Tok::EQUAL);
  List<Name> path = in.peek().kind == Tok::STRING ? keep({Name(in.string())}) : in.path();
  if (path.size() > 1 && (path[0].is("pg_catalog") || is_default_schema(path[0]))) path = path.subspan(1);
  if (!is_character_set || path[0].is("binary")) {
    collation = keep(join(path, ".", [](const Name& part) { return part.text; }));
  } else if (collation.empty()) {
    collation = mysql_default_collation;
  }
  return true;
}

TableColumn column_of_type(std::string_view name, std::string_view type) {
  TableColumn column{.name = Name(keep(name))};
  try {
    const Scanned statement = Scanner(type).next_statement();
    DdlCursor in(statement);
    TableColumn typed = column;
    read_column_type(in, {Catalog()}, typed);
    if (std::string_view collation; take_collation(in, collation)) typed.type = with_collation(typed.type, collation);
    if (in.at_end()) return typed;
  } catch (const Failure& failure) {
    if (failure.code == Code::LimitExceeded) throw Failure{failure.code, {}, failure.message, failure.hint};
  }
  // In quotes, so that it is a name wherever it is written.
  column.type = Type::opaque(keep(quote(type, '"')));
  return column;
}

Type parse_type(std::string_view text) try {
  const Scanned statement = Scanner(text).next_statement();
  DdlCursor in(statement);
  TableColumn column;
  read_column_type(in, {Catalog()}, column);
  if (column.type.contains(is_opaque) || !in.at_end())
    fail(Code::UnknownType, {}, format("unknown type {}", excerpt(text)));
  return column.type;
} catch (Failure& failure) {
  failure.span = {};
  throw;
}

}  // namespace tufa::core
