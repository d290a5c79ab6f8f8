#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

const Expr* as_map(const Expr* value, const NestedCall& call) {
  require_type(*value, call.span);
  if (value->type.is(TypeId::Null)) return coerce(value, Type::map({}, {}), call.query, call.span);
  if (!value->type.is(TypeId::Map)) call.fail_argument("a MAP", *value);
  return value;
}

}  // namespace

const Expr* bind_map(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> keys;
  Vec<const Expr*> values;
  for (size_t i = 0; i < syntax.args.size(); i += 2) {
    keys.push_back(bind_expr(*syntax.args[i], block));
    values.push_back(bind_expr(*syntax.args[i + 1], block));
  }
  const Exprs arrays =
      keep({make_array(keys.list(), syntax.span, block.query), make_array(values.list(), syntax.span, block.query)});
  return make_call(find_functions("MAP"), arrays, syntax.span, block.query);
}

const Expr* bind_map_from_entries(const NestedCall& call) {
  if (call.args.size() != 1) return call.with(call.args);
  const Expr* entries = call.args[0];
  if (entries->type.element().is(TypeId::Null)) {
    const Type entry = Type::structure(keep({Field{"key", {}}, Field{"value", {}}}));
    entries = coerce(entries, entry.array(), call.query, call.span);
  }
  if (entries->type.element().fields().size() != 2) call.fail_argument("an array of rows of two fields", *entries);
  return call.with(keep({entries}));
}

const Expr* bind_of_maps(const NestedCall& call) {
  Vec<const Expr*> maps;
  for (const Expr* arg : call.args) maps.push_back(as_map(arg, call));
  unify(maps, "these maps", call.query, call.span);
  return call.with(maps.list());
}

// The key and the map's keys are compared in their common type.
const Expr* bind_map_lookup(const NestedCall& call) {
  if (call.args.size() != 2) return call.with(call.args);
  const Expr* map = as_map(call.args[0], call);
  Vec<const Expr*> keys;
  keys.append({{make_null(map->type.child(0)), call.args[1]}});
  const Type key = unify(keys, "this key and the map's", call.query, call.span, Purpose::Compare);
  return call.with(keep({coerce(map, Type::map(key, map->type.child(1)), call.query, call.span), keys[1]}));
}

}  // namespace tufa::core
