#include "substrait/writer.h"

namespace tufa::core::substrait {

struct Writer::KeyPair {
  const Expr* left;
  const Expr* right;
  bool nulls_match;
};

namespace {

// Whether it equates a value of the left input with one of the right.
bool equates_sides(const Expr& conjunct, const ColumnSet& left) {
  if ((conjunct.op != Op::Equal && conjunct.op != Op::Same) || conjunct.is_volatile) return false;
  const auto goes = [&](const ColumnSet& a, const ColumnSet& b) {
    return !a.empty() && !b.empty() && a.subset_of(left) && !b.intersects(left);
  };
  return goes(conjunct.arg(0).columns, conjunct.arg(1).columns) ||
         goes(conjunct.arg(1).columns, conjunct.arg(0).columns);
}

Value any_value_of(Type type) {
  return type.is_string() ? Value::of_text("") : type.is_floating() ? Value::of_floating(0) : Value::of_integer(0);
}

}  // namespace

// IS NOT DISTINCT FROM as two equalities, which an engine can hash, and in which it loses no NULL.
Term Writer::same_value(const Term& a, const Term& b) {
  const auto filled = [&](const Term& value) {
    return terms.or_else(value, terms.literal(any_value_of(value.type), value.type));
  };
  return terms.both(terms.compare(Op::Equal, terms.is_null(a), terms.is_null(b)),
                    terms.compare(Op::Equal, filled(a), filled(b)));
}

Term Writer::join_condition(const Expr& conjunct, const ColumnSet& left) {
  if (target.is_specification || (conjunct.op != Op::Equal && conjunct.op != Op::Same) || conjunct.is_volatile)
    return terms.lower(conjunct);
  const Term a = terms.lower(conjunct.arg(0));
  const Term b = terms.lower(conjunct.arg(1));
  if (conjunct.op == Op::Same) return same_value(a, b);
  // The consumer takes any equality of two columns for a key.
  return equates_sides(conjunct, left) ? terms.compare(Op::Equal, a, b)
                                       : terms.negation(terms.compare(Op::NotEqual, a, b));
}

// Adds one column that is equal on both sides just where all the keys are. Several are written into one text, each
// after its length.
Rel Writer::with_packed_key(const Rel& input, List<KeyPair> keys, bool is_left) {
  terms.read_from(input.columns);
  Vec<NamedTerm> columns = all_of(input);
  Vec<Term> parts;
  for (const KeyPair& key : keys) {
    const Term value = terms.as_key(terms.lower(is_left ? *key.left : *key.right));
    if (keys.size() == 1 && !key.nulls_match) {
      columns.push_back({new_id(), value});
      return project(input, columns.list());
    }
    const Term text = terms.cast(value, TypeId::Varchar);
    const Term length = terms.cast(terms.call("LENGTH", TypeId::BigInt, {text}), TypeId::Varchar);
    const Term part = terms.call("CONCATENATE", TypeId::Varchar, {length, terms.text(":"), text});
    parts.push_back(key.nulls_match ? terms.or_else(part, terms.text("-")) : part);
  }
  columns.push_back({new_id(), parts.empty()       ? terms.integer(0)
                               : parts.size() == 1 ? parts[0]
                                                   : terms.call("CONCATENATE", TypeId::Varchar, parts.list())});
  return project(input, columns.list());
}

Rel Writer::join_on_keys(const Rel& left, const Rel& right, pb::JoinType type, List<KeyPair> keys) {
  const Rel first = with_packed_key(left, keys, true);
  Rel second = with_packed_key(right, keys, false);
  const bool is_anti = type == pb::JoinType::LeftAnti;
  if (is_anti) second = distinct(select(second, {{second.columns.back().id}}));
  const size_t width = first.columns.size();
  const Term right_key = column_of(second, second.columns.size() - 1, width);
  const Rel rel = join(first, second, is_anti ? pb::JoinType::Left : type,
                       terms.test("EQUALS", {column_of(first, width - 1), right_key}));
  // The consumer takes a semi join to have the columns of both sides, unless it is told.
  if (type == pb::JoinType::LeftSemi) return with_explicit_choice(rel);
  return is_anti ? filter(rel, terms.is_null(right_key)) : rel;
}

Rel Writer::join_by_one_key(const Rel& left, const Rel& right, pb::JoinType type, Exprs conjuncts) {
  const ColumnSet left_ids(ids_in(left));
  Vec<KeyPair> keys;
  Vec<const Expr*> rest;
  for (const Expr* conjunct : conjuncts) {
    if (!equates_sides(*conjunct, left_ids) || !same_representation(conjunct->arg(0).type, conjunct->arg(1).type)) {
      rest.push_back(conjunct);
      continue;
    }
    const size_t side = conjunct->arg(0).columns.subset_of(left_ids) ? 0 : 1;
    keys.push_back({conjunct->args[side], conjunct->args[1 - side], conjunct->op == Op::Same});
  }
  if (rest.empty() || type == pb::JoinType::Inner)
    return filtered(join_on_keys(left, right, type, keys.list()), rest.list());
  // What a left row matches depends only on the columns that the condition reads. So the matches are found by an inner
  // join for each of their values, and then joined to the left input by those. That reads it twice.
  const Columns read = (core::columns_of(conjuncts) & left_ids).list();
  if (type == pb::JoinType::Outer || !left.is_repeatable)
    target.cannot_say("this outer, semi or anti join with more than equalities");
  const Rel matches = filtered(
      read.empty() ? right : join_on_keys(distinct(select(left, read)), right, pb::JoinType::Inner, keys.list()),
      rest.list());
  Vec<ColumnId> ids(read);
  Vec<ColumnId> new_ids;
  Vec<KeyPair> by_value;
  for (const ColumnId id : read) {
    new_ids.push_back(new_id());
    by_value.push_back(
        {make_leaf(Op::Column, plan_.type_of(id), id), make_leaf(Op::Column, plan_.type_of(id), new_ids.back()), true});
  }
  for (const RelColumn& column : type == pb::JoinType::Left ? right.columns : List<RelColumn>()) {
    ids.push_back(column.id);
    new_ids.push_back(column.id);
  }
  return join_on_keys(left, select(matches, ids.list(), new_ids.list()), type, by_value.list());
}

Rel Writer::lower(const lowered::Join& op, const lowered::Node& node, List<Rel> inputs) {
  using enum lowered::JoinKind;
  // Columns go by their ids, so a right-sided join can be a left-sided one with its inputs exchanged.
  const size_t first = op.kind == Right || op.kind == RightSemi || op.kind == RightAnti ? 1 : 0;
  const pb::JoinType type = op.kind == Inner                          ? pb::JoinType::Inner
                            : op.kind == Full                         ? pb::JoinType::Outer
                            : op.kind == Left || op.kind == Right     ? pb::JoinType::Left
                            : op.kind == Semi || op.kind == RightSemi ? pb::JoinType::LeftSemi
                                                                      : pb::JoinType::LeftAnti;
  const Rel left = guarded(inputs[first], *node.inputs[first], op.conjuncts);
  const Rel right = guarded(inputs[1 - first], *node.inputs[1 - first], op.conjuncts);
  if (target.joins_on_one_equality) return join_by_one_key(left, right, type, op.conjuncts);
  if (op.conjuncts.empty() && type == pb::JoinType::Inner) return join(left, right, type, {});
  terms.read_from(concat(left.columns, right.columns));
  const ColumnSet left_ids = target.is_specification ? ColumnSet() : ColumnSet(ids_in(left));
  Vec<Term> conditions;
  for (const Expr* conjunct : op.conjuncts) conditions.push_back(join_condition(*conjunct, left_ids));
  return join(left, right, type, terms.connect("AND", conditions.list()));
}

}  // namespace tufa::core::substrait
