#include "binder/nested_calls.h"

#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

template <const Expr* (*bind)(const NestedCall&)>
const Expr* with_bound_arguments(const ast::Expr& syntax, const Function& function, Block& block) {
  return bind({function, bind_all(syntax.args, block).list(), syntax.span, block.query});
}

const Expr* bind_array_extract(const ast::Expr& syntax, const Function& function, Block& block) {
  if (syntax.args.size() != 2)
    return make_call(keep({&function}), bind_all(syntax.args, block).list(), syntax.span, block.query);
  const Expr* value = bind_expr(*syntax.args[0], block);
  if (value->type.is(TypeId::Row)) return bind_row_item(value, *syntax.args[1], block);
  return bind_item(value, bind_expr(*syntax.args[1], block), syntax.span, block);
}

struct NestedBinder {
  std::string_view function;
  const Expr* (*bind)(const ast::Expr& syntax, const Function& function, Block& block);
};

constexpr auto nested_binders = std::to_array<NestedBinder>({
    {"LIST_VALUE", with_bound_arguments<bind_list_value>},
    {"RANGE", with_bound_arguments<bind_array_series>},
    {"GENERATE_SERIES", with_bound_arguments<bind_array_series>},
    {"ARRAY_CONCAT", with_bound_arguments<bind_array_concat>},
    {"FLATTEN", with_bound_arguments<bind_flatten>},
    {"CARDINALITY", with_bound_arguments<bind_cardinality>},
    {"ARRAY_LENGTH", with_bound_arguments<bind_array_length>},
    {"ARRAY_EXTRACT", bind_array_extract},
    {"ARRAY_TO_STRING", with_bound_arguments<bind_array_to_string>},
    {"ARRAY_SORT", with_bound_arguments<bind_array_sort>},
    {"ARRAY_TRANSFORM", bind_array_transform},
    {"ARRAY_FILTER", bind_array_filter},
    {"ARRAY_REDUCE", bind_array_reduce},
    {"MAP_FROM_ENTRIES", with_bound_arguments<bind_map_from_entries>},
    {"MAP_CONCAT", with_bound_arguments<bind_of_maps>},
    {"MAP_KEYS", with_bound_arguments<bind_of_maps>},
    {"MAP_VALUES", with_bound_arguments<bind_of_maps>},
    {"MAP_ENTRIES", with_bound_arguments<bind_of_maps>},
    {"MAP_CONTAINS", with_bound_arguments<bind_map_lookup>},
    {"MAP_EXTRACT_VALUE", with_bound_arguments<bind_map_lookup>},
    {"ELEMENT_AT", with_bound_arguments<bind_map_lookup>},
    {"JSON_EXTRACT", with_bound_arguments<bind_json_lookup>},
    {"JSON_EXTRACT_STRING", with_bound_arguments<bind_json_lookup>},
    {"JSON_VALUE", with_bound_arguments<bind_json_lookup>},
    {"JSON_EXISTS", with_bound_arguments<bind_json_lookup>},
    {"JSON_TYPE", with_bound_arguments<bind_json_lookup>},
    {"JSON_KEYS", with_bound_arguments<bind_json_lookup>},
    {"JSON_ARRAY_LENGTH", with_bound_arguments<bind_json_lookup>},
    {"JSON_CONTAINS", with_bound_arguments<bind_json_contains>},
    {"JSON_OBJECT", with_bound_arguments<bind_json_object>},
});

}  // namespace

const Expr* NestedCall::with(Exprs converted) const { return make_call(keep({&function}), converted, span, query); }

void NestedCall::fail_argument(std::string_view wanted, const Expr& given, std::string_view hint) const {
  fail(Code::BadCall, span, format("{} takes {}, not {}", function.name, wanted, excerpt(to_string(given.type))),
       std::string(hint));
}

const Expr* bind_nested_call(const ast::Expr& syntax, List<const Function*> candidates, Block& block) {
  const Function& function = *candidates[0];
  const auto* binder = std::ranges::find(nested_binders, function.name, &NestedBinder::function);
  if (binder == nested_binders.end()) fail(Code::Internal, syntax.span, format("nothing binds {}", function.name));
  return binder->bind(syntax, function, block);
}

const Expr* bind_item(const Expr* value, const Expr* index, Span span, Block& block) {
  Query& query = block.query;
  require_type(*value, span);
  const Type type = value->type;
  if (type.is(TypeId::Map)) return bind_map_lookup({builtin("MAP_EXTRACT_VALUE"), keep({value, index}), span, query});
  if (type.is(TypeId::Json)) return bind_json_item(value, index, span, query);
  if ((!type.is_array() && !type.is(TypeId::Varchar) && !type.is(TypeId::Null)) ||
      (!index->type.is_integer() && !index->type.is(TypeId::Null))) {
    fail(Code::TypeMismatch, span,
         format("[] takes an array and an integer, not {} and {}", to_string(type), to_string(index->type)));
  }
  index = coerce(index, TypeId::BigInt, query, span);
  if (type.is_array()) return make_expr(Op::Subscript, type.element(), {value, index});
  return make_call(find_functions("SUBSTRING"), keep({value, index, query.integer(1)}), span, query);
}

const Expr* bind_key(const Expr* value, const ast::Identifier& name, Query& query) {
  const Expr* key = query.text(name.name.text);
  if (value->type.is(TypeId::Json)) return bind_json_member(value, key, name.span, query);
  return bind_map_lookup({builtin("MAP_EXTRACT_VALUE"), keep({value, key}), name.span, query});
}

const Expr* bind_slice(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  Vec<const Expr*> args;
  for (const ast::Expr* part : syntax.args) args.push_back(part == nullptr ? nullptr : bind_expr(*part, block));
  // A position that is left out is an end of the array: 1 or -1. A negative step goes from the back.
  const Expr* is_backward = nullptr;
  if (args.size() == 4 && (args[1] == nullptr || args[2] == nullptr)) {
    if (!args[3]->type.is_integer() && !args[3]->type.is(TypeId::Null))
      fail(Code::TypeMismatch, syntax.args[3]->span, "the step of a slice must be an integer");
    args[3] = block.evaluated_once(coerce(args[3], TypeId::BigInt, query, syntax.span));
    is_backward = make_test(Op::Less, {args[3], query.integer(0)});
  }
  const auto end = [&](int64_t forward) {
    if (is_backward == nullptr) return query.integer(forward);
    return make_expr(Op::Case, TypeId::BigInt, {is_backward, query.integer(-forward), query.integer(forward)});
  };
  if (args[1] == nullptr) args[1] = end(1);
  if (args[2] == nullptr) args[2] = end(-1);
  return make_call(find_functions("ARRAY_SLICE"), args.list(), syntax.span, query);
}

}  // namespace tufa::core
