#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

// The position just past the quoted key that opens at `start`.
size_t past_quoted_key(std::string_view path, size_t start) {
  size_t next = start + 1;
  while (next < path.size() && path[next] != '"') next += path[next] == '\\' ? 2 : 1;
  return next + 1;
}

// Whether a path can match any number of values. One that does not start with $ is a key or a JSON pointer.
bool has_wildcard(std::string_view path) {
  if (!path.starts_with('$')) return path == "*";
  for (size_t next = 1; next < path.size();) {
    const std::string_view rest = path.substr(next);
    if (rest.starts_with(".*") || rest.starts_with("..") || rest.starts_with("[*") || rest.starts_with(".\"*\""))
      return true;
    next = rest.starts_with(".\"") ? past_quoted_key(path, next + 1) : next + 1;
  }
  return false;
}

int64_t probe_has_wildcard(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return has_wildcard(values[0].text) ? 1 : 0;
}

bool is_wildcard_path(const Expr& path, Query& query) {
  return is_string_literal(path) &&
         query.literals.observe(probe_has_wildcard, {&path.id, 1}, "whether the path has a wildcard") != 0;
}

std::optional<Value> fold_member_path(List<Value> arguments, Type /*result*/) {
  const std::string_view name = arguments[0].text;
  if (name.find_first_of("\"\\") != std::string_view::npos) return std::nullopt;
  return Value::of_text(keep(format("$.\"{}\"", name)));
}

int64_t probe_may_be_number(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const std::string_view text = values[0].text;
  const size_t first = text.find_first_not_of(" \t\n\v\f\r+-.");
  return first != std::string_view::npos && text[first] >= '0' && text[first] <= '9' ? 1 : 0;
}

const Expr* as_json_document(const Expr* value, const NestedCall& call) {
  if (value->type.is(TypeId::Varchar)) return make_expr(Op::Cast, TypeId::Json, {value});
  if (!value->type.is(TypeId::Json) && !value->type.is(TypeId::Null))
    call.fail_argument("JSON or text", *value, "convert it with TO_JSON");
  return coerce(value, TypeId::Json, call.query, call.span);
}

const Expr* as_json_path(const Expr* path, const NestedCall& call) {
  if (path->op == Op::Array) {
    const auto is_plain = [&](const Expr* each) {
      return is_string_literal(*each) && !is_wildcard_path(*each, call.query);
    };
    if (!std::ranges::all_of(path->args, is_plain))
      refuse(call.span, "an array of JSON paths that are not all strings without wildcards");
    return coerce(path, Type(TypeId::Varchar).array(), call.query, call.span);
  }
  // The functions that yield what they find also take the position in an array.
  const bool extracts = &call.function == &builtin("JSON_EXTRACT") || &call.function == &builtin("JSON_VALUE") ||
                        &call.function == &builtin("JSON_EXTRACT_STRING");
  if (extracts && path->type.is_integer()) return coerce(path, TypeId::BigInt, call.query, call.span);
  if (!path->type.is(TypeId::Varchar) && !path->type.is(TypeId::Null)) call.fail_argument("a path that is text", *path);
  // A wildcard in a constant changes the type of the result, and this one cannot be read yet.
  if (!is_leaf(path->op) && !path->reads_data())
    refuse(call.span, "a JSON path that is computed from constants", "write it as one string");
  return coerce(path, TypeId::Varchar, call.query, call.span);
}

}  // namespace

const Expr* bind_json_lookup(const NestedCall& call) {
  if (call.args.empty() || call.args.size() > 2) return call.with(call.args);
  const Expr* document = as_json_document(call.args[0], call);
  if (call.args.size() == 1) return call.with(keep({document}));
  const Expr* path = as_json_path(call.args[1], call);
  const Expr* one = call.with(keep({document, path}));
  if (!path->type.is_array() && !is_wildcard_path(*path, call.query)) return one;
  return make_expr(Op::Call, one->type.array(), one->args, &call.function);
}

const Expr* bind_json_contains(const NestedCall& call) {
  return call.with(map_list(call.args, [&](const Expr* arg) { return as_json_document(arg, call); }));
}

const Expr* bind_json_object(const NestedCall& call) {
  if (call.args.size() % 2 != 0) fail(Code::BadCall, call.span, "JSON_OBJECT takes a value after each key");
  Vec<const Expr*> args(call.args);
  for (size_t i = 0; i < args.size(); i += 2) {
    if (!args[i]->type.is(TypeId::Varchar) && !is_untyped_parameter(*args[i]))
      call.fail_argument("keys that are text", *args[i], "convert it with CAST");
    args[i] = coerce(args[i], TypeId::Varchar, call.query, call.span);
  }
  return call.with(args.list());
}

const Expr* bind_json_item(const Expr* document, const Expr* index, Span span, Query& query) {
  if (!is_string_literal(*index))
    return bind_json_lookup({builtin("JSON_EXTRACT"), keep({document, index}), span, query});
  // DuckDB would take it for a position, and PostgreSQL for either.
  if (query.literals.observe(probe_may_be_number, {&index->id, 1}, "whether it starts as a number") != 0)
    refuse(span, "a subscript of JSON that is a string and starts as a number", "write an integer, or use ->");
  return bind_json_member(document, index, span, query);
}

const Expr* bind_json_member(const Expr* document, const Expr* name, Span span, Query& query) {
  const std::optional<Slot> path =
      query.literals.derive(fold_member_path, TypeId::Varchar, {&name->id, 1}, "whether it can stand in a JSON path");
  if (!path) refuse(span, "a key of JSON with a quote or a backslash", "use -> with a JSON pointer");
  return bind_json_lookup(
      {builtin("JSON_EXTRACT"), keep({document, make_leaf(Op::Literal, TypeId::Varchar, *path)}), span, query});
}

}  // namespace tufa::core
