#include "types/type.h"

#include <algorithm>
#include <array>

namespace tufa::core {
namespace {

// Rows of rows double in size with each level, though they take little text to write. The limit on depth lets all
// other walks over a type do without a check of the stack.
void check_size(List<Field> children) {
  constexpr size_t most_values = 10'000;
  constexpr int most_levels = 128;
  size_t values = 0;
  const auto count = [&](const auto& self, List<Field> inner, int level) -> void {
    values += inner.size();
    if (values > most_values) fail(Code::LimitExceeded, {}, format("a row holds more than {} values", most_values));
    if (level > most_levels) fail(Code::LimitExceeded, {}, format("a type is nested more than {} deep", most_levels));
    for (const Field& field : inner) {
      if (field.type.is_nested()) self(self, field.type.innermost().children(), level + field.type.dimensions() + 1);
    }
  };
  count(count, children, 1);
}

}  // namespace

Type Type::decimal(int precision, int scale) {
  Type type = TypeId::Decimal;
  type.precision = static_cast<uint8_t>(std::min(precision, max_precision));
  type.scale = static_cast<uint8_t>(scale);
  return type;
}

Type Type::huge_integer(int digits) {
  Type type = decimal(digits, 0);
  type.is_huge_integer = true;
  return type;
}

Type Type::interval(bool with_time) {
  Type type = TypeId::Interval;
  type.precision = with_time ? 1 : 0;
  return type;
}

Type::Type(TypeId type_id, List<Field> children) : id(type_id), children_(make<List<Field>>(children)) {}

Type Type::row(List<Field> fields) {
  check_size(fields);
  return {TypeId::Row, fields};
}

Type Type::structure(List<Field> fields) {
  Type type = row(fields);
  type.precision = 1;
  return type;
}

Type Type::map(Type key, Type value) {
  const List<Field> children = keep({Field{"key", key}, Field{"value", value}});
  check_size(children);
  return {TypeId::Map, children};
}

Type Type::enumeration(std::string_view name, List<std::string_view> labels) {
  Vec<Field> names;
  names.push_back({name});
  for (const std::string_view label : labels) names.push_back({label});
  return {TypeId::Enum, names.list()};
}

Type Type::opaque(std::string_view name) { return {TypeId::Opaque, keep({Field{name}})}; }
Type Type::collated(std::string_view collation) { return {TypeId::Varchar, keep({Field{collation}})}; }

std::optional<size_t> Type::find_field(std::string_view field_name) const {
  const auto found =
      std::ranges::find_if(fields(), [&](const Field& each) { return equal_ignoring_case(each.name, field_name); });
  return found == fields().end() ? std::nullopt : std::optional<size_t>(found - fields().begin());
}

bool Type::contains(bool (*test)(Type)) const {
  return test(*this) || std::ranges::any_of(children(), [&](const Field& each) { return each.type.contains(test); });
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

bool Type::same_children(const Type& other) const {
  if (children_ == nullptr || other.children_ == nullptr) return false;
  const auto is_same = [&](const Field& a, const Field& b) {
    return (is_collated() ? equal_ignoring_case(a.name, b.name) : a.name == b.name) && a.type == b.type;
  };
  return std::ranges::equal(*children_, *other.children_, is_same);
}

std::string_view unnamed_field(size_t position) { return keep(format("f{}", position + 1)); }

bool same_representation(Type a, Type b) {
  while (a.is_array() && b.is_array()) {
    a = a.element();
    b = b.element();
  }
  if (a.id != b.id) return false;
  if (a.is(TypeId::Decimal) || a.is(TypeId::Enum) || a.is(TypeId::Opaque)) return a == b;
  if (a.is(TypeId::Varchar)) return equal_ignoring_case(a.name(), b.name());
  const auto is_same = [](const Field& x, const Field& y) {
    return x.name == y.name && same_representation(x.type, y.type);
  };
  return a.is_struct() == b.is_struct() && std::ranges::equal(a.children(), b.children(), is_same);
}

bool equal_means_identical(Type type) {
  if (type.is_nested()) return std::ranges::all_of(type.children(), equal_means_identical, &Field::type);
  return !type.is_floating() && !type.is(TypeId::Interval) && !type.is_collated() && !type.is(TypeId::Opaque);
}

bool is_hashable(Type type) {
  return !type.contains([](Type each) { return each.is_collated(); });
}

}  // namespace tufa::core
