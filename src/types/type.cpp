#include "types/type.h"

#include <algorithm>
#include <array>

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
    {"INT", TypeId::Integer},
    {"INT4", TypeId::Integer},
    {"INT8", TypeId::BigInt},
    {"INT2", TypeId::SmallInt},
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
    if (type.is(TypeId::Timestamp) || type.is(TypeId::Time) || type.is_integer()) return type;
  }
  fail(Code::UnknownType, span, format("{} cannot have this size", spelling.name));
}

}  // namespace

Type Type::decimal(int precision, int scale) {
  Type type = TypeId::Decimal;
  type.precision = static_cast<uint8_t>(std::min(precision, max_precision));
  type.scale = static_cast<uint8_t>(scale);
  return type;
}

Type Type::interval(bool with_time) {
  Type type = TypeId::Interval;
  type.precision = with_time ? 1 : 0;
  return type;
}

Type::Type(TypeId type_id, List<Field> children) : id(type_id), children_(make<List<Field>>(children)) {}

Type Type::row(List<Field> fields) {
  // Rows of rows double in size with each level, though they take little text to write.
  constexpr size_t most_values = 10'000;
  size_t values = 0;
  const auto count = [&](const auto& self, List<Field> inner) -> void {
    Workspace::check_stack();
    values += inner.size();
    if (values > most_values) fail(Code::LimitExceeded, {}, format("a row holds more than {} values", most_values));
    for (const Field& field : inner) self(self, field.type.innermost().fields());
  };
  count(count, fields);
  return {TypeId::Row, fields};
}

Type Type::array() const {
  constexpr int most_dimensions = 32;
  if (dimensions() == most_dimensions) {
    fail(Code::LimitExceeded, {}, format("an array has more than {} dimensions", most_dimensions));
  }
  return {TypeId::Array, keep({Field{{}, *this}})};
}

Type Type::innermost() const {
  Type type = *this;
  while (type.is_array()) type = type.element();
  return type;
}

int Type::dimensions() const {
  int count = 0;
  for (Type type = *this; type.is_array(); type = type.element()) ++count;
  return count;
}

int Type::bits() const { return is(TypeId::TinyInt) ? 8 : is(TypeId::SmallInt) ? 16 : is(TypeId::Integer) ? 32 : 64; }

Type Type::as_decimal() const {
  switch (id) {
    case TypeId::TinyInt: return decimal(3, 0);
    case TypeId::SmallInt: return decimal(5, 0);
    case TypeId::Integer: return decimal(10, 0);
    case TypeId::BigInt: return decimal(19, 0);
    default: return *this;
  }
}

// These walks pass the levels of an array in a loop, so that only rows take stack.
bool Type::same_children(const Type& other) const {
  if (is_array()) return dimensions() == other.dimensions() && innermost() == other.innermost();
  return std::ranges::equal(children(), other.children(), {}, &Field::type, &Field::type);
}

std::string_view unnamed_field(size_t position) { return keep(format("f{}", position + 1)); }

bool same_representation(Type a, Type b) {
  while (a.is_array() && b.is_array()) {
    a = a.element();
    b = b.element();
  }
  if (a.id != b.id) return false;
  if (!a.is_nested()) return !a.is(TypeId::Decimal) || a == b;
  return std::ranges::equal(a.children(), b.children(), same_representation, &Field::type, &Field::type);
}

bool equal_means_identical(Type type) {
  type = type.innermost();
  return !type.is_floating() && !type.is(TypeId::Interval) &&
         std::ranges::all_of(type.children(), equal_means_identical, &Field::type);
}

std::string to_string(Type type) {
  if (type.dimensions() == 1) return to_string(type.element()) + " ARRAY";
  if (type.is_array()) {
    std::string brackets;
    for (; type.is_array(); type = type.element()) brackets += "[]";
    return to_string(type) + brackets;
  }
  if (type.id == TypeId::Row) {
    return format("ROW({})", join(type.fields(), ", ", [](const Field& field) {
                    return format("{} {}", field.name, to_string(field.type));
                  }));
  }
  // A column that holds nothing but NULL still needs a type that engines know.
  const TypeId id = type.id == TypeId::Null ? TypeId::Integer : type.id;
  const std::string_view name = std::ranges::find(spellings, id, &TypeName::id)->name;
  if (id == TypeId::Decimal) return format("{}({},{})", name, type.precision, type.scale);
  return type.length > 0 ? format("{}({})", name, type.length) : std::string(name);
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
  if (upper(name).ends_with("WITH TIME ZONE") || equal_ignoring_case(name, "TIMESTAMPTZ")) {
    refuse(span, format("the type {}", upper(name)), "use TIMESTAMP, with values in UTC");
  }
  const std::string_view meant = nearest_type_name(name);
  fail(Code::UnknownType, span, format("unknown type {}", excerpt(name)),
       meant.empty() ? "" : format("did you mean {}?", meant));
}

}  // namespace tufa::core
