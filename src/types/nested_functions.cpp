#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

// The functions of arrays and of maps.
namespace tufa::core::builtins {
namespace {

// No class of types stands for these. The binders that binder/nested_calls.cpp lists check them.
constexpr Parameter any_map{"map"};
constexpr Parameter map_key{"key"};
constexpr Parameter array_of_arrays{.description = "array", .is_array = true};
constexpr Parameter array_of_entries{.description = "entry", .is_array = true};
constexpr Parameter lambda{"lambda"};
constexpr Parameter series_step{"interval", TypeClass::Temporal};

constexpr Parameter series_bound = converted(timestamp, TypeId::Timestamp);
constexpr auto series =
    either<takes<as_bigint, optional<as_bigint>, optional<as_bigint>>, takes<series_bound, series_bound, series_step>>;

Type array_of_bounds(const CallArguments& call) { return call.types[0].array(); }
Type item_of_first(const CallArguments& call) { return call.types[0].element(); }

Type sum_of_items(const CallArguments& call) {
  Type item = call.types[0].element();
  if (!item.is(TypeId::Decimal)) return item.is_integer() ? TypeId::BigInt : TypeId::Double;
  item.precision = max_precision;
  return item;
}

Type keys_of_map(const CallArguments& call) { return call.types[0].child(0).array(); }
Type value_of_map(const CallArguments& call) { return call.types[0].child(1); }
Type values_of_map(const CallArguments& call) { return value_of_map(call).array(); }

Type entries_of_map(const CallArguments& call) {
  const Type map = call.types[0];
  return Type::structure(keep({Field{"key", map.child(0)}, Field{"value", map.child(1)}})).array();
}

Type map_of_arrays(const CallArguments& call) {
  return call.types.empty() ? Type::map({}, {}) : Type::map(call.types[0].element(), call.types[1].element());
}

Type map_of_entries(const CallArguments& call) {
  const Type entry = call.types[0].element();
  return Type::map(entry.child(0), entry.child(1));
}

std::optional<Value> fold_cardinality(List<Value> arguments, Type /*result*/) {
  if (arguments[0].kind != Value::Kind::Array) return std::nullopt;
  return Value::of_integer(std::ssize(arguments[0].items));
}

constexpr Function::Binder nested_binder = Function::Binder::Nested;

constexpr auto nested_rows = std::to_array<Function>({
    // Making arrays. Where these join arrays, they take a NULL one for empty.
    scalar("LIST_VALUE", takes<repeated<t>>, array_of<t>, {.nulls = Nulls::Never, .binder = nested_binder}),
    scalar("RANGE", series, array_of_bounds, {.binder = nested_binder, .fails = Fails::ForSomeValues}),
    scalar("GENERATE_SERIES", series, array_of_bounds, {.binder = nested_binder, .fails = Fails::ForSomeValues}),
    scalar("ARRAY_APPEND", takes<array_of<t>, t>, array_of<t>, {.aliases = "LIST_APPEND", .nulls = Nulls::Never}),
    scalar("ARRAY_PREPEND", takes<t, array_of<t>>, array_of<t>, {.aliases = "LIST_PREPEND", .nulls = Nulls::Never}),
    scalar("ARRAY_CONCAT", takes<repeated<array_of<t>>>, array_of<t>,
           {.aliases = "ARRAY_CAT LIST_CONCAT LIST_CAT CONCAT", .nulls = Nulls::Never, .binder = nested_binder}),
    // The operator ||, which does not.
    scalar("ARRAY_CONCAT_STRICT", takes<array_of<t>, array_of<t>>, array_of<t>),
    scalar("FLATTEN", takes<array_of_arrays>, item_of_first, {.binder = nested_binder}),

    // Reading them.
    scalar("CARDINALITY", takes<any_array>, TypeId::BigInt,
           {.aliases = "LEN LENGTH", .binder = nested_binder, .fold = fold_cardinality}),
    scalar("ARRAY_LENGTH", takes<any_array, optional<constant_integer>>, TypeId::BigInt, {.binder = nested_binder}),
    scalar("ARRAY_EXTRACT", either<takes<any_array, as_bigint>, takes<text, as_bigint>>, item_of_first,
           {.aliases = "LIST_EXTRACT LIST_ELEMENT", .nulls = Nulls::PropagateOrProduce, .binder = nested_binder}),
    scalar("ARRAY_SLICE",
           either<takes<any_array, as_bigint, as_bigint, optional<as_bigint>>, takes<text, as_bigint, as_bigint>,
                  takes<bytes, as_bigint, as_bigint>>,
           as_first, {.aliases = "LIST_SLICE", .fails = Fails::ForSomeLaterArguments, .length = TextLength::First}),
    scalar("ARRAY_TO_STRING", takes<any_array, text>, TypeId::Varchar, {.nulls = Nulls::Any, .binder = nested_binder}),
    scalar("LIST_SUM", takes<number_array>, sum_of_items, {.nulls = Nulls::PropagateOrProduce}),
    scalar("LIST_MIN", takes<any_array>, item_of_first,
           {.nulls = Nulls::PropagateOrProduce, .length = TextLength::First, .compares_values = true}),
    scalar("LIST_MAX", takes<any_array>, item_of_first,
           {.nulls = Nulls::PropagateOrProduce, .length = TextLength::First, .compares_values = true}),

    // Searching them.
    scalar("ARRAY_CONTAINS", takes<array_of<t>, t>, TypeId::Boolean,
           {.aliases = "LIST_CONTAINS CONTAINS", .fold = fold_array_contains}),
    scalar("ARRAY_POSITION", takes<array_of<t>, t>, TypeId::Integer, {.aliases = "LIST_POSITION", .nulls = Nulls::Any}),
    scalar("ARRAY_HAS_ANY", takes<array_of<t>, array_of<t>>, TypeId::Boolean, {.aliases = "LIST_HAS_ANY"}),
    scalar("ARRAY_HAS_ALL", takes<array_of<t>, array_of<t>>, TypeId::Boolean, {.aliases = "LIST_HAS_ALL"}),

    // Rearranging them.
    scalar("ARRAY_DISTINCT", takes<any_array>, as_first, {.aliases = "LIST_DISTINCT", .length = TextLength::First}),
    scalar("ARRAY_INTERSECT", takes<array_of<t>, array_of<t>>, array_of<t>,
           {.aliases = "LIST_INTERSECT", .nulls = Nulls::Any}),
    scalar("ARRAY_REVERSE", takes<any_array>, as_first,
           {.aliases = "LIST_REVERSE REVERSE", .length = TextLength::First}),
    scalar("ARRAY_SORT", takes<any_array, optional<constant_text>, optional<constant_text>>, as_first,
           {.aliases = "LIST_SORT", .binder = nested_binder, .length = TextLength::First, .compares_values = true}),

    // With a lambda.
    scalar("ARRAY_TRANSFORM", takes<any_array, lambda>, {}, {.aliases = "LIST_TRANSFORM", .binder = nested_binder}),
    scalar("ARRAY_FILTER", takes<any_array, lambda>, as_first,
           {.aliases = "LIST_FILTER", .binder = nested_binder, .length = TextLength::First}),
    // It fails for an empty array, unless it has a value to start from.
    scalar("ARRAY_REDUCE", takes<array_of<t>, lambda, optional<t>>, t,
           {.aliases = "LIST_REDUCE", .nulls = Nulls::Any, .binder = nested_binder, .fails = Fails::ForSomeValues}),

    // Maps. Making one fails for a key that is NULL or comes twice.
    scalar("MAP", either<takes<>, takes<array_of<t>, array_of<u>>>, map_of_arrays, {.fails = Fails::ForSomeValues}),
    scalar("MAP_FROM_ENTRIES", takes<array_of_entries>, map_of_entries,
           {.binder = nested_binder, .fails = Fails::ForSomeValues}),
    scalar("MAP_CONCAT", takes<any_map, repeated<any_map>>, as_first, {.nulls = Nulls::Skip, .binder = nested_binder}),
    scalar("MAP_KEYS", takes<any_map>, keys_of_map, {.binder = nested_binder}),
    scalar("MAP_VALUES", takes<any_map>, values_of_map, {.binder = nested_binder}),
    scalar("MAP_ENTRIES", takes<any_map>, entries_of_map, {.binder = nested_binder}),
    scalar("MAP_CONTAINS", takes<any_map, map_key>, TypeId::Boolean, {.binder = nested_binder}),
    scalar("MAP_EXTRACT_VALUE", takes<any_map, map_key>, value_of_map,
           {.nulls = Nulls::PropagateOrProduce, .binder = nested_binder}),
    scalar("ELEMENT_AT", takes<any_map, map_key>, values_of_map,
           {.aliases = "MAP_EXTRACT", .nulls = Nulls::Any, .binder = nested_binder}),
});

}  // namespace

List<Function> nested_functions() { return nested_rows; }

}  // namespace tufa::core::builtins
