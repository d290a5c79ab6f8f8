#include <algorithm>

#include "binder/bind.h"
#include "plan/build.h"
#include "plan/traverse.h"
#include "rules/aggregates/component_merger.h"
#include "types/registry.h"
#include "views/answers.h"
#include "views/components.h"
#include "views/stored_rows.h"

// Each row of a grouped view stands for facts that agree on its dimensions. If the query's keys, filters and joins
// follow from those, each of its groups is a set of the view's rows, and merging their components gives its calls.
namespace tufa::core {
namespace {

// The part of the answer that comes from one of the view's tables.
class TableAnswer {
 public:
  TableAnswer(const StoredTable& stored, Match& match)
      : match_(match), query_(match.part.query), rows_(stored, match), merger_(query_) {
    for (uint32_t ordinal = 0; ordinal < stored.columns.size(); ++ordinal) {
      const StoredColumn& column = stored.columns[ordinal];
      if (const std::optional<Call> call = column.call != nullptr ? match.import(*column.call) : std::nullopt)
        measures_.push_back({ordinal, match.part.canonical(*call), column.sketches});
    }
  }

  // Rewrites the query's group keys over the table's dimensions. False if that is not possible.
  bool group(Exprs keys) {
    // A table without keys has a row even for no facts, which must not become a group or meet another table.
    if (!rows_.can_compensate() || (!has_keys() && (!keys.empty() || !match_.is_whole()))) return false;
    keys_ = map_list(keys, [&](const Expr* key) { return rows_.translate(key); });
    return std::ranges::count(keys_, nullptr) == 0;
  }

  bool serve(const Call& call) {
    const bool serves = from_components(call) || from_dimensions(call) || from_sketch(call);
    is_used |= serves;
    return serves;
  }

  bool needs_window() const { return merger_.needs_window(); }

  const Node* build(Columns keys, List<ColumnSet> sets) {
    Vec<Computed> computed;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!rows_.keeps(keys[i])) computed.push_back({keys[i], keys_[i]});
    }
    return merger_.build(make_project(rows_.build(), computed.list()), keys, sets);
  }

  bool is_used = false;
  std::string_view table_name() const { return match_.view.is_cube ? rows_.table.table->name() : match_.view.name; }
  Vec<std::string_view> accuracies;

 private:
  struct Measure {
    uint32_t ordinal;
    Call call;
    const StoredSketches* sketches;
  };

  bool has_keys() const { return !rows_.table.keys.empty(); }

  // Null if the filter does not follow from the dimensions.
  const Expr* null_unless(const Expr* filter, const Expr* value) const {
    if (filter == nullptr) return value;
    const Expr* condition = rows_.translate(filter);
    return condition != nullptr ? make_expr(Op::Case, value->type, {condition, value, make_null(value->type)})
                                : nullptr;
  }

  // Reads the stored column for a call with these arguments and this filter, as NULL in the rows that the filter
  // drops. Returns null if the column was computed from other arguments or under another filter.
  const Expr* value_of(const Measure& measure, Exprs args, const Expr* filter) {
    const Call& stored = measure.call;
    if (!same_exprs(measure.sketches != nullptr ? stored.args.first(1) : stored.args, args, query_.literals))
      return nullptr;
    const bool has_same_filter = same_optional_expr(stored.filter, filter, query_.literals);
    if (!has_same_filter && stored.filter != nullptr) return nullptr;
    return null_unless(has_same_filter ? nullptr : filter, query_.reference(rows_.column(measure.ordinal)));
  }

  const Expr* stored_part(const Function& function, Exprs args, const Expr* filter) {
    for (const Measure& measure : measures_) {
      if (measure.sketches != nullptr || measure.call.function != &function || components_of(measure.call).empty())
        continue;
      if (const Expr* part = value_of(measure, args, filter)) return part;
    }
    return nullptr;
  }

  // A value that all the facts of a row share counts as often as there are facts.
  const Expr* weighted_part(const Call& wanted, Type type) {
    const Function& count = builtin("COUNT");
    const bool counts = wanted.function == &count;
    if (!has_keys() || wanted.args.size() != 1 || (!counts && wanted.function != &builtin("SUM"))) return nullptr;
    const Expr* value = rows_.translate(wanted.args[0]);
    const Expr* facts = value != nullptr ? stored_part(count, {}, nullptr) : nullptr;
    // A value that can fail must not meet a row that the call's filter drops.
    if (facts == nullptr || (wanted.filter != nullptr && value->needs_guard)) return nullptr;
    if (counts)
      return null_unless(wanted.filter,
                         make_expr(Op::Case, type, {make_test(Op::IsNotNull, {value}), facts, make_null(type)}));
    // A product of BIGINTs can overflow where their sum does not.
    if (!value->type.is_number() || value->type.is_huge_integer || value->type.is(TypeId::BigInt)) return nullptr;
    const Expr* factor = type.is(TypeId::Decimal) ? value : make_cast(value, type);
    return null_unless(wanted.filter, make_cast(arithmetic(Op::Multiply, factor, facts, wanted.span, query_), type));
  }

  const Expr* part_for(const Call& call, const Component& component) {
    const auto [made, type] = component_call(call, component, query_.column(call.output).type);
    const Call wanted = match_.part.canonical(made);
    if (const Expr* part = stored_part(*wanted.function, wanted.args, wanted.filter)) return part;
    // A mean of integers sums them as decimals, and a view may have their plain sum.
    const Expr* plain =
        wanted.function->adds_values ? stored_part(*wanted.function, call.args, wanted.filter) : nullptr;
    return plain != nullptr ? make_cast(plain, type) : weighted_part(wanted, type);
  }

  bool from_components(const Call& call) {
    Vec<const Expr*> parts;
    for (const Component& component : components_of(call)) {
      parts.push_back(part_for(call, component));
      if (parts.back() == nullptr) return false;
    }
    if (!parts.empty()) merger_.add_from_components(call, parts.list());
    return !parts.empty();
  }

  // A call that ignores duplicates can be computed from the dimensions themselves.
  bool from_dimensions(const Call& call) {
    bool is_whole = (call.distinct || call.function->ignores_duplicates) && has_keys();
    const Call translated = map_exprs(call, [&](const Expr* expr) {
      const Expr* over = is_whole ? rows_.translate(expr) : nullptr;
      is_whole = over != nullptr;
      return is_whole ? over : expr;
    });
    if (is_whole || call.is_grouping()) merger_.add(call.is_grouping() ? call : translated);
    return is_whole || call.is_grouping();
  }

  // Newer facts become sketches too, which the engine must be able to make.
  bool can_use(const StoredSketches& sketches) const {
    if (!query_.workers_support(*sketches.reader)) return false;
    if (sketches.writer == nullptr) return true;
    const std::optional<Target> target = query_.options.sql_target;
    const List<EnginePattern> engines = sketches.writer->engine_sql.value_or(List<EnginePattern>());
    return query_.workers_support(*sketches.writer) &&
           (!target || std::ranges::count(engines, name_of(*target), &EnginePattern::engine) > 0);
  }

  bool from_sketch(const Call& call) {
    const bool counts = call.function->estimates == Estimate::DistinctCount;
    for (const Measure& measure : measures_) {
      const StoredSketches* stored = measure.sketches;
      if (stored == nullptr || stored->reader->estimates != call.function->estimates || (call.distinct && !counts) ||
          !can_use(*stored))
        continue;
      const Expr* sketches = value_of(measure, call.args.first(1), call.filter);
      if (sketches == nullptr) continue;
      merger_.add({.function = stored->reader,
                   .output = call.output,
                   .args = concat(keep({sketches}), call.args.subspan(1)),
                   .span = call.span,
                   .tuning = stored->reader->intermediate.tuning});
      if (std::ranges::find(accuracies, stored->accuracy) == accuracies.end()) accuracies.push_back(stored->accuracy);
      return true;
    }
    return false;
  }

  Match& match_;
  Query& query_;
  StoredRows rows_;
  Vec<Measure> measures_;
  Exprs keys_;
  ComponentMerger merger_;
};

// Every table has every group, so an inner join on the keys combines their answers.
const Node* join_answers(List<TableAnswer*> answers, const Aggregate& aggregate, Query& query) {
  const Node* plan = answers[0]->build(aggregate.keys, aggregate.sets);
  for (TableAnswer* answer : answers.subspan(1)) {
    Vec<const Expr*> conjuncts;
    const Columns keys = map_list(aggregate.keys, [&](ColumnId key) {
      const ColumnId copy = query.copy_column(key);
      conjuncts.push_back(make_test(Op::Same, {query.reference(key), query.reference(copy)}));
      return copy;
    });
    plan = make_join(JoinType::Inner, plan, answer->build(keys, {}), conjuncts.list());
  }
  return plan;
}

}  // namespace

const Node* answer_by_rolling_up(Match& match, const QueryGroups& groups, Outcome& outcome) {
  const Aggregate& aggregate = groups.aggregate;
  Query& query = match.part.query;
  Vec<TableAnswer*> answers;
  for (const StoredTable& table : match.view.tables) {
    auto* answer = make<TableAnswer>(table, match);
    if (answer->group(groups.keys)) answers.push_back(answer);
  }
  if (answers.empty()) return outcome.decline("a group key or a filter does not follow from its dimensions");
  for (const Call& call : groups.calls) {
    if (std::ranges::any_of(answers, [&](TableAnswer* answer) { return answer->serve(call); })) continue;
    const bool is_exact = call.function->estimates == Estimate::Nothing && components_of(call).empty();
    return outcome.decline(
        keep(format("it has nothing for this {}{}", call.function->name,
                    is_exact && match.view.is_cube ? ", and only APPROX_ calls are answered from sketches" : "")));
  }
  answers[0]->is_used |= aggregate.calls.empty();
  const List<TableAnswer*> used =
      filter_list(answers.list(), [](const TableAnswer* answer) { return answer->is_used; });
  if (!aggregate.sets.empty() && (used.size() > 1 || used[0]->needs_window()))
    return outcome.decline("with grouping sets, it serves no variances, and from one table only");
  if (used.size() > 1 && (!match.is_whole() || !query.options.multistage))
    return outcome.decline("the calls are in several of its tables, which cannot be joined here");
  outcome.answered_from = join(used, " and ", [](const TableAnswer* answer) { return answer->table_name(); });
  for (const TableAnswer* answer : used) {
    for (const std::string_view accuracy : answer->accuracies) outcome.answered_from += format("; {}", accuracy);
  }
  return join_answers(used, aggregate, query);
}

}  // namespace tufa::core
