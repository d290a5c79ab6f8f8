#include "catalog/column_types.h"

#include <algorithm>
#include <array>

#include "types/type_names.h"

namespace tufa::core {
namespace {

constexpr auto opaque_types =
    std::to_array<std::string_view>({"BIT", "MONEY", "INET", "CIDR", "POINT", "LINE", "TSVECTOR", "TIMETZ",
                                     "TIMESTAMP_NS", "UHUGEINT", "UNION", "GEOMETRY", "STRUCT", "MAP", "ROW"});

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
  if ((has_zone && plain.is(TypeId::Time)) || has_nanoseconds(plain, sizes.list()) ||
      (plain.is(TypeId::Decimal) && !sizes.empty() && sizes[0] > max_precision))
    return std::nullopt;
  if (has_zone && plain.is(TypeId::Timestamp)) return TypeId::TimestampTz;
  column.is_padded = equal_ignoring_case(words, "CHAR") || equal_ignoring_case(words, "CHARACTER");
  column.is_unsized_numeric = plain.is(TypeId::Decimal) && sizes.empty();
  // MySQL's DOUBLE(8,2) only says how to show it.
  const Type type = plain.is_floating() && sizes.size() == 2 ? plain : type_named(words, sizes.list(), in.since(start));
  return in.take({"UNSIGNED"}) ? without_sign(type, column) : type;
}

// From the opening parenthesis on.
Type read_enumeration(DdlCursor& in, std::string_view name) {
  const Span start = in.peek().span;
  in.expect(Tok::OPEN);
  Vec<std::string_view> labels;
  do {
    if (in.peek().kind == Tok::CLOSE) break;
    if (in.peek().kind != Tok::STRING) in.fail_expected("a string");
    labels.push_back(keep(in.statement().literals[in.peek().slot].text));
    in.skip();
  } while (in.take(Tok::COMMA));
  in.expect(Tok::CLOSE);
  return checked_enumeration(name, labels.list(), in.since(start));
}

Type read_member_type(DdlCursor& in, const Catalog& catalog, TableColumn& column) {
  Workspace::check_stack();
  TableColumn member;
  read_column_type(in, catalog, member);
  if (in.take({"COLLATE"})) member.type = with_collation(member.type, read_collation(in));
  while (!in.at_item_end()) in.skip();
  column.is_unsigned |= member.is_unsigned;
  return member.type;
}

// From the opening parenthesis on. Nothing where it has no field.
std::optional<Type> read_structure(DdlCursor& in, const Catalog& catalog, TableColumn& column) {
  const Span start = in.peek().span;
  in.expect(Tok::OPEN);
  if (in.take(Tok::CLOSE)) return std::nullopt;
  Vec<Field> fields;
  do {
    const std::string_view name = in.name().text;
    fields.push_back({name, read_member_type(in, catalog, column)});
  } while (in.take(Tok::COMMA));
  in.expect(Tok::CLOSE);
  return checked_structure(fields.list(), in.since(start));
}

Type read_map(DdlCursor& in, const Catalog& catalog, TableColumn& column) {
  in.expect(Tok::OPEN);
  const Type key = read_member_type(in, catalog, column);
  in.expect(Tok::COMMA);
  const Type value = read_member_type(in, catalog, column);
  in.expect(Tok::CLOSE);
  return Type::map(key, value);
}

std::optional<Type> read_other_type(DdlCursor& in, const Catalog& catalog, TableColumn& column) {
  const Span start = in.peek().span;
  const List<Name> path = in.path();
  const Name& name = path.back();
  if (in.peek().kind == Tok::OPEN) {
    if (name.is("STRUCT") || name.is("ROW")) return read_structure(in, catalog, column);
    if (name.is("MAP")) return read_map(in, catalog, column);
    if (name.is("ENUM")) return read_enumeration(in, {});
    in.skip();
  }
  if (const auto declared = catalog.declared_types.find(name); declared != catalog.declared_types.end()) {
    column.is_padded = declared->second.is_padded;
    column.is_unsigned = declared->second.is_unsigned;
    column.is_unsized_numeric = declared->second.is_unsized_numeric;
    return declared->second.type;
  }
  if (name.is("CITEXT")) return Type::collated("nocase");
  column.is_padded = name.is("BPCHAR");
  if (const std::optional<Type> counterpart = counterpart_of(name.text)) {
    column.is_unsigned |= counterpart->is_exact() && to_upper(name.text[0]) == 'U';
    return in.take({"UNSIGNED"}) ? without_sign(*counterpart, column) : *counterpart;
  }
  // A name that is close to a known type is reported as a typo. Any other name is taken for an extension's type.
  const bool is_known = std::ranges::any_of(opaque_types, [&](std::string_view each) { return name.is(each); });
  if (!is_known && path.size() == 1 && !nearest_type_name(name.text).empty())
    type_named(name.text, {}, in.since(start));
  return std::nullopt;
}

}  // namespace

void read_column_type(DdlCursor& in, const Catalog& catalog, TableColumn& column) {
  const Span start = in.peek().span;
  if (in.peek().kind != Tok::NAME && in.peek().kind != Tok::UNION && !in.at("ROW")) in.fail_expected("a type");
  const std::optional<Type> type = is_type_name(in.statement().name_of(in.peek()).text)
                                       ? read_known_type(in, column)
                                       : read_other_type(in, catalog, column);
  column.type = type ? *type : Type::opaque(keep(in.statement().text_of(in.since(start))));
  while (in.peek().kind == Tok::ARRAY || in.peek().kind == Tok::OPEN_BRACKET) {
    if (!in.take(Tok::ARRAY) || in.peek().kind == Tok::OPEN_BRACKET) in.skip();
    column.type = column.type.array();
    column.is_padded = column.is_unsized_numeric = false;
  }
}

TableColumn read_type_definition(DdlCursor& in, const Catalog& catalog, const Name& name) {
  TableColumn like{.type = Type::opaque(name.text)};
  if (in.at("ENUM") && (in.peek(2).kind == Tok::STRING || in.peek(2).kind == Tok::CLOSE)) {
    in.skip();
    like.type = read_enumeration(in, name.text);
  } else if (in.peek().kind == Tok::OPEN && in.statement().tokens[in.position() - 1].kind == Tok::AS) {
    like.type = read_structure(in, catalog, like).value_or(like.type);
  } else if (in.peek().kind == Tok::NAME && !in.at("RANGE") && !in.at("ENUM")) {
    read_column_type(in, catalog, like);
    if (in.take({"COLLATE"})) like.type = with_collation(like.type, read_collation(in));
  }
  return like;
}

std::string_view read_collation(DdlCursor& in) {
  if (in.peek().kind == Tok::STRING) {
    const std::string_view name = keep(in.statement().literals[in.peek().slot].text);
    in.skip();
    return name;
  }
  List<Name> path = in.path();
  if (path.size() > 1 && (path[0].is("pg_catalog") || is_default_schema(path[0]))) path = path.subspan(1);
  return keep(join(path, ".", [](const Name& part) { return part.text; }));
}

Type parse_type(std::string_view text) try {
  const Scanned statement = Scanner(text).next_statement();
  DdlCursor in(statement);
  TableColumn column;
  read_column_type(in, {}, column);
  if (column.type.contains(is_opaque) || in.peek().kind != Tok::FINISH)
    fail(Code::UnknownType, {}, format("unknown type {}", excerpt(text)));
  return column.type;
} catch (Failure& failure) {
  failure.span = {};
  throw;
}

}  // namespace tufa::core
