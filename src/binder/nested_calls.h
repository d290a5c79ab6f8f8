#pragma once

#include "binder/block.h"

// The calls on arrays, maps and JSON that signatures alone cannot bind.
namespace tufa::core {

// With its arguments bound, but not yet converted.
struct NestedCall {
  const Function& function;
  Exprs args;
  Span span;
  Query& query;

  // By the function's signatures.
  const Expr* with(Exprs converted) const;
  [[noreturn]] void fail_argument(std::string_view wanted, const Expr& given, std::string_view hint = {}) const;
};

// nested_calls.cpp
// value.name, of a map or of JSON.
const Expr* bind_key(const Expr* value, const ast::Identifier& name, Query& query);

// array_calls.cpp
const Expr* make_array(Exprs items, Span span, Query& query);
// a || b || ...
const Expr* concatenate_arrays(Exprs arrays, Span span, Query& query);
const Expr* bind_list_value(const NestedCall& call);
const Expr* bind_array_series(const NestedCall& call);
const Expr* bind_array_concat(const NestedCall& call);
const Expr* bind_flatten(const NestedCall& call);
const Expr* bind_cardinality(const NestedCall& call);
const Expr* bind_array_length(const NestedCall& call);
const Expr* bind_array_to_string(const NestedCall& call);
const Expr* bind_array_sort(const NestedCall& call);

// lambdas.cpp
const Expr* bind_array_transform(const ast::Expr& syntax, const Function& function, Block& block);
const Expr* bind_array_filter(const ast::Expr& syntax, const Function& function, Block& block);
const Expr* bind_array_reduce(const ast::Expr& syntax, const Function& function, Block& block);

// map_calls.cpp
const Expr* bind_map_from_entries(const NestedCall& call);
// A function whose arguments are all maps.
const Expr* bind_of_maps(const NestedCall& call);
// A function of a map and a key.
const Expr* bind_map_lookup(const NestedCall& call);

// json_calls.cpp
// A function of a document and perhaps a path.
const Expr* bind_json_lookup(const NestedCall& call);
const Expr* bind_json_contains(const NestedCall& call);
const Expr* bind_json_object(const NestedCall& call);
const Expr* bind_json_item(const Expr* document, const Expr* index, Span span, Query& query);
const Expr* bind_json_member(const Expr* document, const Expr* name, Span span, Query& query);

}  // namespace tufa::core
