#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

// binder/json_calls.cpp checks these two. It casts text to JSON, so it is the cast that fails for malformed text.
constexpr Parameter json_document{"json"};
constexpr Parameter json_path{"path"};

Type json_names(const CallArguments& /*call*/) { return Type(TypeId::Varchar).array(); }

// A row's fields have no names to show, and the text of an instant would depend on the engine's time zone.
bool has_no_json_form(Type type) {
  return (type.is(TypeId::Row) && !type.is_struct()) || type.is(TypeId::TimestampTz) || type.is(TypeId::Opaque) ||
         type.is_huge_integer;
}

Type json_of_values(const CallArguments& call) {
  for (const Type type : call.types) {
    if (!type.contains(has_no_json_form)) continue;
    refuse(call.span, format("making JSON of {}", excerpt(to_string(type))),
           "give a row's fields names, and CAST other values to VARCHAR");
  }
  return TypeId::Json;
}

// It is NULL where the path leads nowhere, and fails for a malformed one.
constexpr Function at_path(std::string_view aliases = {}) {
  return {.aliases = aliases,
          .nulls = Nulls::PropagateOrProduce,
          .binder = Function::Binder::Nested,
          .fails = Fails::ForSomeLaterArguments};
}

constexpr Function collects_json{
    .nulls = Nulls::Any, .intermediate = {.growth = Growth::AllValues}, .order_matters = true};

constexpr auto json_rows = std::to_array<Function>({
    scalar("JSON_EXTRACT", takes<json_document, json_path>, TypeId::Json, at_path("JSON_EXTRACT_PATH")),
    scalar("JSON_EXTRACT_STRING", takes<json_document, json_path>, TypeId::Varchar, at_path("JSON_EXTRACT_PATH_TEXT")),
    scalar("JSON_VALUE", takes<json_document, json_path>, TypeId::Varchar, at_path()),
    scalar("JSON_EXISTS", takes<json_document, json_path>, TypeId::Boolean, at_path()),
    scalar("JSON_TYPE", takes<json_document, optional<json_path>>, TypeId::Varchar, at_path()),
    scalar("JSON_KEYS", takes<json_document, optional<json_path>>, json_names, at_path()),
    scalar("JSON_ARRAY_LENGTH", takes<json_document, optional<json_path>>, TypeId::BigInt, at_path()),
    scalar("JSON_CONTAINS", takes<json_document, json_document>, TypeId::Boolean, {.binder = Function::Binder::Nested}),
    scalar("JSON_VALID", takes<text>, TypeId::Boolean),

    scalar("TO_JSON", takes<any>, json_of_values),
    scalar("JSON_ARRAY", either<takes<>, takes<repeated<any>>>, json_of_values, {.nulls = Nulls::Never}),
    scalar("JSON_OBJECT", either<takes<>, takes<text, repeated<any>>>, json_of_values,
           {.nulls = Nulls::Never, .binder = Function::Binder::Nested}),
    aggregate("JSON_GROUP_ARRAY", takes<any>, json_of_values, collects_json),
    aggregate("JSON_GROUP_OBJECT", takes<any_as_text, any>, json_of_values, collects_json),
});

}  // namespace

List<Function> json_functions() { return json_rows; }

}  // namespace tufa::core::builtins
