#include "catalog/column_types.h"

#include <algorithm>
#include <array>

#include "types/type_names.h"

namespace tufa::core {
namespace {

struct ForeignType {
  std::string_view names;
  std::string_view counterpart;  // It holds every value.
};

constexpr auto foreign_types = std::to_array<ForeignType>({
    {"SMALLSERIAL UTINYINT YEAR", "SMALLINT"},
    {"SERIAL MEDIUMINT USMALLINT", "INTEGER"},
    {"BIGSERIAL UINTEGER OID", "BIGINT"},
    {"UBIGINT", "DECIMAL(20,0)"},
    {"HUGEINT", "DECIMAL(38,0)"},
    {"UUID JSON JSONB XML ENUM SET BPCHAR NVARCHAR NCHAR TINYTEXT MEDIUMTEXT LONGTEXT", "VARCHAR"},
    {"TINYBLOB MEDIUMBLOB LONGBLOB", "VARBINARY"},
    {"TIMESTAMPTZ TIMESTAMP_S TIMESTAMP_MS", "TIMESTAMP"},
    {"BIT MONEY INET CIDR POINT LINE TSVECTOR TIMETZ TIMESTAMP_NS UHUGEINT STRUCT MAP UNION GEOMETRY", ""},
});

const ForeignType* find_foreign_type(const Name& name) {
  const auto has_it = [&](const ForeignType& type) {
    return std::ranges::any_of(split(type.names, ' '), [&](std::string_view each) { return name.is(each); });
  };
  const auto* found = std::ranges::find_if(foreign_types, has_it);
  return found == foreign_types.end() ? nullptr : found;
}

// MySQL's UNSIGNED doubles the range.
Type without_sign(Type type) {
  switch (type.id) {
    case TypeId::TinyInt: return TypeId::SmallInt;
    case TypeId::SmallInt: return TypeId::Integer;
    case TypeId::Integer: return TypeId::BigInt;
    case TypeId::BigInt: return Type::decimal(20, 0);
    default: return type;
  }
}

std::optional<Type> read_known_type(DdlCursor& in) {
  const Span start = in.peek().span;
  std::string words(in.name().text);
  if (in.take({"PRECISION"})) words += " PRECISION";
  if (in.take({"VARYING"})) words += " VARYING";
  Vec<int64_t> sizes;
  if (in.take(Tok::OPEN)) {
    do {
      if (in.peek().kind != Tok::NUMBER) in.fail_expected("a size");
      sizes.push_back(parse_integer(in.statement().text_of(in.peek().span)).value_or(INT64_MAX));
      in.skip();
    } while (in.take(Tok::COMMA));
    in.expect(Tok::CLOSE);
  }
  const bool has_zone = in.take({"WITH", "TIME", "ZONE"});
  in.take({"WITHOUT", "TIME", "ZONE"});
  const Type plain = type_named(words, {}, start);
  if ((has_zone && plain.is(TypeId::Time)) || (plain.is(TypeId::Decimal) && !sizes.empty() && sizes[0] > max_precision))
    return std::nullopt;
  // MySQL's DOUBLE(8,2) only says how to show it.
  const Type type = plain.is_floating() && sizes.size() == 2 ? plain : type_named(words, sizes.list(), in.since(start));
  return in.take({"UNSIGNED"}) ? without_sign(type) : type;
}

std::optional<Type> read_other_type(DdlCursor& in, const Catalog& catalog) {
  const Span start = in.peek().span;
  const List<Name> path = in.path();
  if (in.peek().kind == Tok::OPEN) in.skip();
  if (const auto declared = catalog.declared_types.find(path.back()); declared != catalog.declared_types.end())
    return declared->second;
  if (const ForeignType* foreign = find_foreign_type(path.back())) {
    return foreign->counterpart.empty() ? std::nullopt : std::optional(parse_type(foreign->counterpart));
  }
  // A name that is close to a known type is reported as a typo. Any other name is taken for an extension's type.
  if (path.size() == 1 && !nearest_type_name(path[0].text).empty()) type_named(path[0].text, {}, in.since(start));
  return std::nullopt;
}

}  // namespace

void read_column_type(DdlCursor& in, const Catalog& catalog, TableColumn& column) {
  const Span start = in.peek().span;
  if (in.peek().kind != Tok::NAME && in.peek().kind != Tok::UNION) in.fail_expected("a type");
  std::optional<Type> type =
      is_type_name(in.statement().name_of(in.peek()).text) ? read_known_type(in) : read_other_type(in, catalog);
  while (in.peek().kind == Tok::ARRAY || in.peek().kind == Tok::OPEN_BRACKET) {
    if (!in.take(Tok::ARRAY) || in.peek().kind == Tok::OPEN_BRACKET) in.skip();
    if (type) type = type->array();
  }
  column.type = type.value_or(TypeId::Varbinary);
  if (!type) column.unsupported_type = keep(excerpt(in.statement().text_of(in.since(start))));
}

Type parse_type(std::string_view text) try {
  const Scanned statement = Scanner(text).next_statement();
  DdlCursor in(statement);
  TableColumn column;
  read_column_type(in, {}, column);
  if (!column.unsupported_type.empty() || in.peek().kind != Tok::FINISH)
    fail(Code::UnknownType, {}, format("unknown type {}", excerpt(text)));
  return column.type;
} catch (Failure& failure) {
  failure.span = {};
  throw;
}

}  // namespace tufa::core
