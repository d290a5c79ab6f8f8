#include "views/answers.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/guards.h"
#include "views/grain.h"
#include "views/stored_rows.h"

namespace tufa::core {
namespace {

bool is_same_call(const Call& a, const Call& b, Literals& literals) {
  const auto is_same_key = [&](const SortKey& x, const SortKey& y) {
    return x.descending == y.descending && x.nulls_first == y.nulls_first && same_expr(*x.value, *y.value, literals);
  };
  return a.function == b.function && !a.is_grouping() && a.distinct == b.distinct && a.params == b.params &&
         same_exprs(a.args, b.args, literals) && same_optional_expr(a.filter, b.filter, literals) &&
         std::ranges::equal(a.order, b.order, is_same_key);
}

// Maps the view's keys and calls onto the query's. False unless each group of the query is one of the view's.
bool map_groups(Match& match, const QueryGroups& groups, Importer& results, EqualColumns& equal_keys) {
  Query& query = match.part.query;
  const StoredTable& table = match.view.tables[0];
  const auto is_fixed = [&](const Expr& value) {
    return std::ranges::any_of(match.part.conjuncts, [&](const Expr* each) {
      return each->op == Op::Equal && each->arg(1).op == Op::Literal && same_expr(each->arg(0), value, query.literals);
    });
  };
  ColumnSet matched;
  for (const Computed& key : table.keys) {
    const Expr* value = match.import(key.value);
    if (value == nullptr) return false;
    value = match.part.canonical(value);
    for (size_t i = 0; i < groups.keys.size(); ++i) {
      if (!same_expr(*groups.keys[i], *value, query.literals)) continue;
      const Expr* theirs = query.reference(groups.aggregate.keys[i]);
      if (const Expr* earlier = results.mapped(key.id)) equal_keys.add(*make_test(Op::Equal, {earlier, theirs}));
      results.map(key.id, theirs);
      matched.add(theirs->id);
    }
    // Without a key of its own, the query has a row even if the view has none with that value.
    if (results.mapped(key.id) == nullptr && (groups.keys.empty() || !is_fixed(*value))) return false;
  }
  for (const Call& stored : table.calls) {
    const std::optional<Call> own = match.import(stored);
    if (!own) continue;
    const Call call = match.part.canonical(*own);
    const auto same =
        std::ranges::find_if(groups.calls, [&](const Call& each) { return is_same_call(each, call, query.literals); });
    if (same != groups.calls.end()) results.map(stored.output, query.reference(same->output));
  }
  return matched.size() == groups.keys.size();
}

// A column for each of `needed`, unless `is_there` holds. False if `value_of` gives null for one.
bool compute_needed(const ColumnSet& needed, FunctionRef<bool(ColumnId)> is_there,
                    FunctionRef<const Expr*(ColumnId)> value_of, Vec<Computed>& computed) {
  for (const ColumnId id : needed.list()) {
    if (is_there(id)) continue;
    computed.push_back({id, value_of(id)});
    if (computed.back().value == nullptr) return false;
  }
  return true;
}

}  // namespace

QueryGroups::QueryGroups(const Aggregate& of, const QueryPart& part)
    : aggregate(of),
      calls(map_list(of.calls, [&](const Call& call) { return part.canonical(part.form.normalize(call)); })) {
  Vec<const Expr*> values;
  for (const ColumnId key : of.keys) values.push_back(part.canonical(part.form.normalize(part.query.reference(key))));
  keys = values.list();
}

const Node* answer_with_rows(Match& match, const ColumnSet& needed, Outcome& outcome) {
  const QueryPart& part = match.part;
  StoredRows rows(match.view.tables[0], match);
  if (!rows.can_compensate()) return outcome.decline("it lacks a column that the query filters or joins by");
  Vec<Computed> computed;
  const auto value_of = [&](ColumnId id) {
    return rows.translate(part.canonical(part.form.normalize(part.query.reference(id))));
  };
  if (!compute_needed(needed, [&](ColumnId id) { return rows.keeps(id); }, value_of, computed))
    return outcome.decline("it lacks a column that the query reads");
  outcome.answered_from = match.view.name;
  return make_project(rows.build(), computed.list());
}

// The filters keep or drop whole groups, so a stored row that is left has the results of one of the query's.
const Node* answer_with_groups(Match& match, const QueryGroups& groups, const SelectProjectJoin& above,
                               const ColumnSet& needed, Outcome& outcome) {
  const StoredView& view = match.view;
  Query& query = match.part.query;
  Importer results(view, query);
  EqualColumns equal_keys;
  if (!match.is_whole() || !groups.aggregate.sets.empty() || !map_groups(match, groups, results, equal_keys))
    return outcome.decline("it has a HAVING, and other groups than the query");
  StoredRows rows(view.tables[0], match);
  // The one row of a total stays, whatever a filter leaves of the facts.
  if (!rows.can_compensate() || (groups.keys.empty() && rows.needs_filter()))
    return outcome.decline("a filter does not follow from its dimensions");

  const auto canonical = [&](const Expr* expr) { return expr != nullptr ? equal_keys.canonical(expr, query) : expr; };
  const Exprs wanted = map_list(above.conjuncts(), canonical);
  const Exprs having = map_list(view.having, [&](const Expr* each) { return canonical(results(each)); });
  const Premises of_query(wanted, query.literals);
  if (!std::ranges::all_of(having, [&](const Expr* each) { return each != nullptr && of_query.imply(each); }))
    return outcome.decline("its HAVING drops groups that the query has");

  Vec<Computed> stored;
  for (uint32_t ordinal = 0; ordinal < rows.table.columns.size(); ++ordinal) {
    if (const Expr* value = results(rows.table.columns[ordinal].value))
      stored.push_back({rows.column(ordinal), canonical(value)});
  }
  const auto translate = [&](const Expr* expr) {
    return over_dimensions(expr, stored.list(), match.part.outer, query);
  };
  const Premises of_view(having, query.literals);
  const Exprs conjuncts =
      map_list(filter_list(wanted, [&](const Expr* each) { return !of_view.imply(each); }), translate);
  Vec<Computed> computed;
  const auto value_of = [&](ColumnId id) { return translate(canonical(above.normalize(query.reference(id)))); };
  if (std::ranges::count(conjuncts, nullptr) > 0 ||
      !compute_needed(needed, [](ColumnId /*id*/) { return false; }, value_of, computed))
    return outcome.decline("it lacks a column that the query reads");
  outcome.answered_from = view.name;
  return make_project(make_guarded_filter(rows.build(), conjuncts), computed.list());
}

}  // namespace tufa::core
