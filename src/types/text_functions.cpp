#include <array>

#include "types/fold_functions.h"
#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

Type array_of_text(const CallArguments& /*call*/) { return Type(TypeId::Varchar).array(); }

constexpr Function no_longer(Fold fold = nullptr, std::string_view aliases = {}) {
  return {.aliases = aliases, .fold = fold, .length = TextLength::First};
}
constexpr Function cut_to_count(Fold fold) {
  return {.fails = Fails::ForSomeLaterArguments, .fold = fold, .length = TextLength::FirstCutToCount};
}
constexpr Function padding{.fails = Fails::ForSomeValues, .length = TextLength::Count};
constexpr Function with_pattern{.fails = Fails::ForSomeLaterArguments};
constexpr Function formatting{.fails = Fails::ForSomeValues, .prints_arguments = true};

constexpr Parameter regex_options = optional<constant_text>;
constexpr auto text_or_bytes = either<takes<text>, takes<bytes>>;
constexpr auto format_and_values = either<takes<text>, takes<text, repeated<any>>>;

constexpr auto text_rows = std::to_array<Function>({
    scalar("ASCII", takes<text>, TypeId::Integer),
    scalar("UNICODE", takes<text>, TypeId::Integer, {.aliases = "ORD"}),
    scalar("CHR", takes<as_integer>, TypeId::Varchar, {.fails = Fails::ForSomeValues, .length = TextLength::One}),
    scalar("LENGTH", takes<text>, TypeId::BigInt, {.aliases = "CHAR_LENGTH CHARACTER_LENGTH LEN", .fold = fold_length}),
    scalar("OCTET_LENGTH", text_or_bytes, TypeId::BigInt),
    scalar("BIT_LENGTH", takes<text>, TypeId::BigInt),
    scalar("CONCAT", takes<repeated<not_array_as_text>>, TypeId::Varchar,
           {.nulls = Nulls::Never, .fold = fold_concat_present, .length = TextLength::Sum}),
    scalar("CONCAT_WS", takes<text, repeated<any_as_text>>, TypeId::Varchar,
           {.nulls = Nulls::Any, .length = TextLength::Separated}),
    scalar("FORMAT", format_and_values, TypeId::Varchar, formatting),
    scalar("PRINTF", format_and_values, TypeId::Varchar, formatting),
    scalar("LOWER", takes<text>, TypeId::Varchar, no_longer(fold_lower, "LCASE")),
    scalar("UPPER", takes<text>, TypeId::Varchar, no_longer(fold_upper, "UCASE")),
    scalar("LEFT", takes<text, integer>, TypeId::Varchar, cut_to_count(fold_left)),
    scalar("RIGHT", takes<text, integer>, TypeId::Varchar, cut_to_count(fold_right)),
    scalar("LPAD", takes<text, as_integer, text>, TypeId::Varchar, padding),
    scalar("RPAD", takes<text, as_integer, text>, TypeId::Varchar, padding),
    scalar("LTRIM", takes<text, optional<text>>, TypeId::Varchar, no_longer(fold_left_trim)),
    scalar("RTRIM", takes<text, optional<text>>, TypeId::Varchar, no_longer(fold_right_trim)),
    scalar("TRIM", takes<text, optional<text>>, TypeId::Varchar, no_longer(fold_trim, "BTRIM")),
    scalar("REPEAT", takes<text, integer>, TypeId::Varchar,
           {.fails = Fails::ForSomeValues, .length = TextLength::Repeated}),
    scalar("REPLACE", takes<text, text, text>, TypeId::Varchar, {.fold = fold_replace, .length = TextLength::Replaced}),
    scalar("TRANSLATE", takes<text, text, text>, TypeId::Varchar, no_longer()),
    scalar("OVERLAY", takes<text, text, position, optional<integer>>, TypeId::Varchar, {.fails = Fails::ForSomeValues}),
    scalar("REVERSE", takes<text>, TypeId::Varchar, no_longer()),
    scalar("SPLIT_PART", takes<text, text, integer>, TypeId::Varchar,
           {.nulls = Nulls::Any, .length = TextLength::First}),
    // A NULL separator leaves the text whole.
    scalar("STRING_SPLIT", takes<text, text>, array_of_text,
           {.aliases = "SPLIT STR_SPLIT STRING_TO_ARRAY", .nulls = Nulls::Any, .length = TextLength::First}),
    scalar("STARTS_WITH", takes<text, text>, TypeId::Boolean, {.fold = fold_starts_with}),
    scalar("ENDS_WITH", takes<text, text>, TypeId::Boolean, {.fold = fold_ends_with}),
    scalar("CONTAINS", takes<text, text>, TypeId::Boolean),
    scalar("STRPOS", takes<text, text>, TypeId::BigInt, {.aliases = "INSTR", .fold = fold_strpos}),
    scalar("POSITION", takes<text, text>, TypeId::BigInt, {.aliases = "LOCATE"}),
    scalar("SUBSTRING", takes<text, position, optional<integer>>, TypeId::Varchar,
           {.aliases = "SUBSTR",
            .fails = Fails::ForSomeLaterArguments,
            .fold = fold_substring,
            .length = TextLength::Substring}),
    scalar("LEVENSHTEIN", takes<text, text>, TypeId::BigInt),

    scalar("MD5", text_or_bytes, TypeId::Varchar, {.length = TextLength::HexDigest}),
    scalar("SHA1", text_or_bytes, TypeId::Varchar),
    scalar("SHA256", text_or_bytes, TypeId::Varchar),
    scalar("HEX", either<takes<text>, takes<bytes>, takes<as_bigint>>, TypeId::Varchar, {.aliases = "TO_HEX"}),
    scalar("UNHEX", takes<text>, TypeId::Varbinary, {.aliases = "FROM_HEX", .fails = Fails::ForSomeValues}),
    scalar("TO_BASE64", takes<bytes>, TypeId::Varchar, {.aliases = "BASE64"}),
    scalar("FROM_BASE64", takes<text>, TypeId::Varbinary, {.fails = Fails::ForSomeValues}),
    scalar("URL_ENCODE", takes<text>, TypeId::Varchar),
    scalar("URL_DECODE", takes<text>, TypeId::Varchar, {.fails = Fails::ForSomeValues, .length = TextLength::First}),

    scalar("REGEXP_LIKE", takes<text, text>, TypeId::Boolean,
           {.aliases = "REGEXP_MATCHES", .fails = Fails::ForSomeLaterArguments}),
    // A row of its own, since each engine has other options.
    scalar("REGEXP_MATCHES", takes<text, text, constant_text>, TypeId::Boolean, with_pattern),
    scalar("REGEXP_FULL_MATCH", takes<text, text, regex_options>, TypeId::Boolean, with_pattern),
    scalar("REGEXP_REPLACE", takes<text, text, text, regex_options>, TypeId::Varchar,
           {.fails = Fails::ForSomeLaterArguments, .length = TextLength::MatchesReplaced}),
    scalar("REGEXP_EXTRACT", takes<text, text, optional<constant_integer>, regex_options>, TypeId::Varchar,
           {.fails = Fails::ForSomeLaterArguments, .length = TextLength::First}),
    // A group that the pattern lacks fails only where the text matches.
    scalar("REGEXP_EXTRACT_ALL", takes<text, text, optional<as_integer>, regex_options>, array_of_text,
           {.fails = Fails::ForSomeValues, .length = TextLength::First}),
    scalar("REGEXP_SPLIT_TO_ARRAY", takes<text, text, regex_options>, array_of_text,
           {.aliases = "STRING_SPLIT_REGEX",
            .nulls = Nulls::Any,
            .fails = Fails::ForSomeLaterArguments,
            .length = TextLength::First}),
});

}  // namespace

List<Function> text_functions() { return text_rows; }

}  // namespace tufa::core::builtins
