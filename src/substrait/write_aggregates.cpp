#include "plan/grouping_sets.h"
#include "substrait/writer.h"

namespace tufa::core::substrait {

// Among several keys, NaN does not equal itself there. So it is grouped as 0, with one more key that tells the two
// apart.
Rel Writer::grouped_without_nans(const Rel& input, List<Term> keys, const Calls& calls, Columns key_ids) {
  Vec<NamedTerm> columns = all_of(input);
  const auto add = [&](const Term& term) {
    columns.push_back({new_id(), term});
    return Terms::column(static_cast<uint32_t>(columns.size()) - 1, term.type, term.nullable);
  };
  Vec<Term> all_keys(keys);
  Vec<ColumnId> all_ids(key_ids);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i].type.is_floating()) continue;
    all_keys[i] = add(terms.call("NAN_OR", keys[i].type, {keys[i], terms.real(0, keys[i].type)}));
    all_keys.push_back(add(terms.test("ISNAN", {keys[i]})));
    all_ids.push_back(new_id());
  }
  const Rel rel = aggregate_rel(project(input, columns.list()), all_keys.list(), {}, calls, all_ids.list());
  const Vec<NamedTerm> all = all_of(rel);
  Vec<NamedTerm> restored(all.list().first(keys.size()));
  const NamedTerm* next = all.begin() + keys.size();
  for (NamedTerm& key : restored) {
    if (!key.term.type.is_floating()) continue;
    key.term = terms.pick({next->term, terms.nan(key.term.type), key.term});
    ++next;
  }
  restored.append({next, all.end()});
  return project(rel, restored.list());
}

Rel Writer::grouped(const Rel& input, List<Term> keys, List<Ordinals> sets, const Calls& calls, Columns key_ids) {
  if (target.groups_nans_apart && keys.size() > 1 && std::ranges::any_of(keys, &Type::is_floating, &Term::type))
    return grouped_without_nans(input, keys, calls, key_ids);
  return aggregate_rel(input, keys, sets, calls, key_ids);
}

// `sets` are positions among the keys. With several, the last column tells a row's.
Rel Writer::aggregate_rel(const Rel& input, List<Term> keys, List<Ordinals> sets, const Calls& calls, Columns key_ids) {
  Message body;
  Vec<RelColumn> columns;
  Vec<uint32_t> all;
  for (const Term& key : keys) {
    if (target.is_specification) body.message(pb::aggregate::grouping_expressions, key.message);
    columns.push_back({key_ids[all.size()], key.type, key.nullable || !sets.empty()});
    all.push_back(static_cast<uint32_t>(all.size()));
  }
  for (const Ordinals set : sets.empty() ? keep({all.list()}) : sets) {
    Message grouping;
    if (!target.has_grouping_references()) {
      for (const uint32_t key : set) grouping.message(pb::grouping::expressions, keys[key].message);
    } else if (!set.empty()) {
      grouping.numbers(pb::grouping::references, set);
    }
    body.message(pb::aggregate::groupings, grouping);
  }
  for (const Calls::Result& result : calls.results()) {
    Message measure = Message().message(pb::measure::function, result.function);
    if (result.filter.size() > 0) measure.message(pb::measure::filter, result.filter);
    body.message(pb::aggregate::measures, measure);
    columns.push_back(result.column);
  }
  if (sets.size() > 1) columns.push_back({new_id(), TypeId::Integer, false});
  Rel rel = over(input, pb::rel::aggregate, body, columns.list());
  rel.names = Rel::Names::OfCalls;
  rel.is_repeatable &= !calls.depends_on_row_order();
  return rel;
}

// Each row once for each set. It adds the keys, NULL where the set lacks them, and the set's number.
Rel Writer::repeated_for_sets(const Rel& input, List<Term> keys, List<Ordinals> sets) {
  if (target.is_minimal) target.cannot_say("grouping sets");
  const auto number = [&](size_t set) { return terms.integer(set, TypeId::Integer); };
  Vec<List<Term>> set_numbers;
  for (size_t set = 0; set < sets.size(); ++set) set_numbers.push_back(keep({number(set)}));
  const Rel pairs =
      join(values(keep({RelColumn{new_id(), TypeId::Integer}}), set_numbers.list()), input, pb::JoinType::Inner, {});
  const Term own_set = column_of(pairs, 0);
  Vec<NamedTerm> columns;
  for (size_t i = 0; i < input.columns.size(); ++i) columns.push_back({input.columns[i].id, column_of(input, i, 1)});
  for (uint32_t key = 0; key < keys.size(); ++key) {
    Vec<Term> tests;
    for (size_t set = 0; set < sets.size(); ++set) {
      if (std::ranges::find(sets[set], key) != sets[set].end())
        tests.push_back(terms.compare(Op::Equal, own_set, number(set)));
    }
    columns.push_back({new_id(), terms.only_if(terms.connect("OR", tests.list()),
                                               column_of(input, keys[key].ordinal.value_or(0), 1))});
  }
  columns.push_back({new_id(), own_set});
  Rel rel = project(pairs, columns.list());
  const auto empty_set = std::ranges::find_if(sets, &Ordinals::empty);
  if (empty_set == sets.end()) return rel;
  // The empty set has a group even without rows. A row of NULLs makes that, and changes no aggregate.
  Vec<Term> blank;
  for (const RelColumn& column : rel.columns) blank.push_back(terms.null(column.type));
  blank.back() = number(static_cast<size_t>(empty_set - sets.begin()));
  return set_operation(pb::SetOp::UnionAll, keep({rel, values(rel.columns, keep({blank.list()}))}), ids_in(rel));
}

Term Writer::grouping_of(const core::Call& call, const lowered::Aggregate& op, const lowered::Node& node,
                         const Term& set) {
  Vec<Term> parts;
  for (size_t i = 0; i < op.sets.size(); ++i) {
    if (i + 1 < op.sets.size()) parts.push_back(terms.compare(Op::Equal, set, terms.integer(i, TypeId::Integer)));
    parts.push_back(terms.integer(grouping_value(call, ColumnSet(node.input_columns(op.sets[i])))));
  }
  return parts.size() > 1 ? terms.pick(parts.list()) : parts.empty() ? terms.integer(0) : parts[0];
}

Rel Writer::lower(const lowered::Aggregate& op, const lowered::Node& node, List<Rel> inputs) {
  Calls calls(*this, inputs[0]);
  Vec<ColumnId> key_ids(node.input_columns(op.keys));
  Vec<Term> keys;
  for (const ColumnId id : key_ids) keys.push_back(calls.operand(terms.as_key(terms.column_with(id))));
  Vec<Ordinals> sets;
  for (const Ordinals set : op.sets)
    sets.push_back(map_list(set, [&](uint32_t key) { return static_cast<uint32_t>(position_in(op.keys, key)); }));
  // Engines differ on grouping sets, or lack them. There, the number of the set is one more key.
  const bool repeats_rows = !sets.empty() && !target.is_specification;
  if (repeats_rows) calls.is_real_row = calls.operand(terms.integer(1));
  calls.start_results_at(static_cast<uint32_t>(keys.size()) + (repeats_rows ? 1 : 0));
  Vec<NamedTerm> results;
  for (const lowered::Call& call : op.calls) {
    const Function& function = *call.applied->function;
    if (repeats_rows && function.declaration != nullptr)
      target.cannot_say(format("{} over grouping sets", function.name));
    if (!function.is_grouping) results.push_back({call.applied->output, calls.aggregate(call)});
  }
  if (keys.empty() && calls.results().empty()) calls.measure("COUNT", TypeId::BigInt, {});
  Rel input = calls.operands();
  if (repeats_rows) {
    const size_t first_key = input.columns.size();
    input = repeated_for_sets(input, keys.list(), std::exchange(sets, {}).list());
    keys = {};
    for (size_t i = first_key; i < input.columns.size(); ++i) keys.push_back(column_of(input, i));
    key_ids.push_back(new_id());
  }
  const Rel rel = grouped(input, keys.list(), sets.list(), calls, key_ids.list());
  Vec<NamedTerm> columns;
  for (size_t i = 0; i < op.keys.size(); ++i) columns.push_back({key_ids[i], column_of(rel, i)});
  for (const lowered::Call& call : op.calls) {
    if (!call.applied->is_grouping()) continue;
    const Term set = column_of(rel, repeats_rows ? op.keys.size() : rel.columns.size() - 1);
    results.push_back({call.applied->output, grouping_of(*call.applied, op, node, set)});
  }
  columns.append(results.list());
  return project(rel, columns.list());
}

Rel Writer::distinct(const Rel& input) {
  Calls calls(*this, input);
  Vec<Term> keys;
  for (const NamedTerm& column : all_of(input)) keys.push_back(calls.operand(terms.as_key(column.term)));
  return grouped(calls.operands(), keys.list(), {}, calls, ids_in(input));
}

}  // namespace tufa::core::substrait
