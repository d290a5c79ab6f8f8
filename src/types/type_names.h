#pragma once

#include "types/type.h"

// Types as people spell them.
namespace tufa::core {

bool is_type_name(std::string_view name);
// Empty where none is near.
std::string_view nearest_type_name(std::string_view name);
// Reads a type from its words, joined by single spaces, and the numbers in its parentheses.
Type type_named(std::string_view name, List<int64_t> sizes, Span span);
// As TIMESTAMP(9) has.
bool has_nanoseconds(Type type, List<int64_t> sizes);

// Other engines' names for a type that holds every value of theirs.
std::optional<Type> counterpart_of(std::string_view name);
// Text under that collation, which is plain if the collation goes by bytes.
Type with_collation(Type type, std::string_view collation);
// Whether a query may name it: NOCASE, NOACCENT, NFC, a language such as de or en_us, or several joined by dots.
bool is_standard_collation(std::string_view collation);
// CHAR(n) in PostgreSQL, where trailing spaces do not count.
inline constexpr std::string_view pad_space = "PAD SPACE";

// Fails for two fields of one name.
Type checked_structure(List<Field> fields, Span span);
Type checked_enumeration(std::string_view name, List<std::string_view> labels, Span span);

}  // namespace tufa::core
