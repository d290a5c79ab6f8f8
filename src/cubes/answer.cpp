#include "cubes/answer.h"

#include <algorithm>

#include "cubes/grain.h"
#include "cubes/select_project_join.h"
#include "plan/build.h"
#include "plan/guards.h"
#include "plan/traverse.h"
#include "rules/aggregates/component_merger.h"

// Each row of a cube stands for facts that agree on its dimensions. If the query's keys and filters follow from those,
// each of its groups is a set of the cube's rows, and merging their components gives its calls.
namespace tufa::core {
namespace {

// The part of the answer that comes from one table of the cube.
class TableAnswer {
 public:
  TableAnswer(const CubeTable& stored, const SelectProjectJoin& cube_facts, Query& query)
      : query_(query), scan_(make_node<Scan>()), merger_(query) {
    Vec<ColumnId> ids;
    Vec<uint32_t> ordinals;
    const auto normalize = [&](const Expr* expr) { return cube_facts.normalize(expr); };
    for (CubeColumn column : stored.columns) {
      const TableColumn& source = stored.table->columns[ids.size()];
      ordinals.push_back(static_cast<uint32_t>(ids.size()));
      ids.push_back(query.add_column({source.name.text, source.type, stored.table->name(), stored.table, &source}));
      if (column.dimension != nullptr) {
        dimensions_.push_back({ids.back(), normalize(column.dimension)});
      } else {
        column.call = map_exprs(column.call, normalize);
        column.call.output = ids.back();
        measures_.push_back(column);
      }
    }
    scan_->table = stored.table;
    scan_->columns = ids.list();
    scan_->ordinals = ordinals.list();
  }

  // Rewrites the query's group keys and filters over the table's dimensions. False if that is not possible.
  bool group(Exprs keys, Exprs conjuncts) {
    // A table without dimensions has a row even for no facts, which must not become a group or a value.
    return (keys.empty() || !dimensions_.empty()) && translate(keys, keys_) && translate(conjuncts, conjuncts_);
  }

  bool serve(const Call& call) {
    const bool serves = from_components(call) || from_dimensions(call) || from_sketch(call);
    is_used |= serves;
    return serves;
  }

  bool needs_window() const { return merger_.needs_window(); }

  const Node* build(Columns keys, List<ColumnSet> sets) const {
    Vec<Computed> computed;
    for (const ColumnId key : keys) computed.push_back({key, keys_[computed.size()]});
    return merger_.build(make_project(make_guarded_filter(scan_, conjuncts_), computed.list()), keys, sets);
  }

  bool is_used = false;
  std::string_view table_name() const { return scan_->table->name(); }
  Vec<std::string_view> accuracies;

 private:
  bool translate(Exprs exprs, Exprs& into) {
    into = map_list(exprs, [&](const Expr* each) { return over_dimensions(each, dimensions_.list(), query_); });
    return std::ranges::find(into, nullptr) == into.end();
  }

  // Reads the stored column for a call with these arguments and this filter, as NULL in the rows that the filter
  // drops. Returns null if the column was computed from other arguments or under another filter.
  const Expr* value_of(const CubeColumn& column, Exprs args, const Expr* filter) {
    const Exprs stored_args = column.reader != nullptr ? column.call.args.first(1) : column.call.args;
    if (!same_exprs(stored_args, args, query_.literals)) return nullptr;
    const Expr* value = query_.reference(column.call.output);
    if (same_optional_expr(column.call.filter, filter, query_.literals)) return value;
    const Expr* condition = filter != nullptr && column.call.filter == nullptr
                                ? over_dimensions(filter, dimensions_.list(), query_)
                                : nullptr;
    return condition == nullptr ? nullptr
                                : make_expr(Op::Case, value->type, {condition, value, make_null(value->type)});
  }

  bool from_components(const Call& call) {
    Vec<const Expr*> parts;
    for (const Component& component : components_of(call)) {
      const Call wanted = component_call(call, component, query_.column(call.output).type).first;
      const Expr* part = nullptr;
      for (const CubeColumn& column : measures_) {
        if (part == nullptr && column.reader == nullptr && column.call.function == wanted.function)
          part = value_of(column, wanted.args, wanted.filter);
      }
      if (part == nullptr) return false;
      parts.push_back(part);
    }
    if (!parts.empty()) merger_.add_from_components(call, parts.list());
    return !parts.empty();
  }

  // A call that ignores duplicates can be computed from the dimensions themselves.
  bool from_dimensions(const Call& call) {
    bool is_whole = (call.distinct || call.function->ignores_duplicates) && !dimensions_.empty();
    const Call translated = map_exprs(call, [&](const Expr* expr) {
      const Expr* over = is_whole ? over_dimensions(expr, dimensions_.list(), query_) : nullptr;
      is_whole = over != nullptr;
      return is_whole ? over : expr;
    });
    if (is_whole || call.is_grouping()) merger_.add(call.is_grouping() ? call : translated);
    return is_whole || call.is_grouping();
  }

  bool from_sketch(const Call& call) {
    const bool counts = call.function->estimates == Estimate::DistinctCount;
    for (const CubeColumn& column : measures_) {
      if (column.reader == nullptr || column.reader->estimates != call.function->estimates ||
          (call.distinct && !counts) || !query_.workers_support(*column.reader))
        continue;
      const Expr* sketches = value_of(column, call.args.first(1), call.filter);
      if (sketches == nullptr) continue;
      merger_.add({.function = column.reader,
                   .output = call.output,
                   .args = concat(keep({sketches}), call.args.subspan(1)),
                   .span = call.span,
                   .tuning = column.reader->intermediate.tuning});
      if (std::ranges::find(accuracies, column.accuracy) == accuracies.end()) accuracies.push_back(column.accuracy);
      return true;
    }
    return false;
  }

  Query& query_;
  Scan* scan_;
  Vec<Computed> dimensions_;
  Vec<CubeColumn> measures_;
  Exprs keys_;
  Exprs conjuncts_;
  ComponentMerger merger_;
};

// Every table has every group, so an inner join on the keys combines their answers.
const Node* join_answers(List<TableAnswer*> answers, const Aggregate& aggregate, Query& query) {
  const Node* plan = answers[0]->build(aggregate.keys, aggregate.sets);
  for (const TableAnswer* answer : answers.subspan(1)) {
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

// Returns null if the cube does not fit. `note` gets the reason, or else the tables that answer.
const Node* answer_from(const BoundCube& cube, const Aggregate& aggregate, const SelectProjectJoin& facts,
                        std::string& note, Query& query) {
  const auto no = [&](std::string_view why) {
    note = format("{} does not fit: {}", cube.name, why);
    return nullptr;
  };
  if (cube.reads_clock) return no("its definition reads the clock, which has moved on since it was built");
  std::optional<SelectProjectJoin> stored = SelectProjectJoin::of(*cube.facts, query);
  const std::optional<Exprs> conjuncts = stored ? stored->compensation_for(facts) : std::nullopt;
  if (!stored || !conjuncts) return no("its tables, joins or filters are not the query's");
  Vec<const Expr*> keys;
  for (const ColumnId key : aggregate.keys) keys.push_back(facts.normalize(query.reference(key)));
  Vec<TableAnswer*> answers;
  for (const CubeTable& table : cube.tables) {
    auto* answer = make<TableAnswer>(table, *stored, query);
    if (answer->group(keys.list(), *conjuncts)) answers.push_back(answer);
  }
  if (answers.empty()) return no("a group key or a filter does not follow from its dimensions");
  for (const Call& call : aggregate.calls) {
    const Call normal =
        call.is_grouping() ? call : map_exprs(call, [&](const Expr* expr) { return facts.normalize(expr); });
    if (std::ranges::any_of(answers, [&](TableAnswer* answer) { return answer->serve(normal); })) continue;
    const bool is_exact = call.function->estimates == Estimate::Nothing && components_of(call).empty();
    return no(format("it has nothing for this {}{}", call.function->name,
                     is_exact ? ", and only APPROX_ calls are answered from sketches" : ""));
  }
  answers[0]->is_used |= aggregate.calls.empty();
  const List<TableAnswer*> used =
      filter_list(answers.list(), [](const TableAnswer* answer) { return answer->is_used; });
  if (!aggregate.sets.empty() && (used.size() > 1 || used[0]->needs_window()))
    return no("with grouping sets, it serves no variances, and from one table only");
  note =
      format("answered from {}", join(used, " and ", [](const TableAnswer* answer) { return answer->table_name(); }));
  for (const TableAnswer* answer : used) {
    for (const std::string_view accuracy : answer->accuracies) note += format("; {}", accuracy);
  }
  return join_answers(used, aggregate, query);
}

}  // namespace

BoundCubes::BoundCubes(List<const BoundCube*> cubes) : cubes_(cubes) {
  Vec<const Table*> stored;
  for (const BoundCube* cube : cubes) {
    for (const CubeTable& each : cube->tables) stored.push_back(each.table);
  }
  tables = stored.list();
}

const Node* BoundCubes::answer(const Aggregate& aggregate, Query& query) const {
  const std::optional<SelectProjectJoin> facts = SelectProjectJoin::of(*aggregate.input(), query);
  const size_t earlier = query.cube_notes.size();
  for (const BoundCube* cube : cubes_) {
    std::string note = format("{} does not fit: the aggregate reads more than joined and filtered tables", cube->name);
    const Node* plan = facts ? answer_from(*cube, aggregate, *facts, note, query) : nullptr;
    if (plan != nullptr) query.cube_notes.truncate(earlier);
    if (std::ranges::find(query.cube_notes, note) == query.cube_notes.end()) query.cube_notes.push_back(keep(note));
    if (plan != nullptr) return plan;
  }
  return nullptr;
}

}  // namespace tufa::core
