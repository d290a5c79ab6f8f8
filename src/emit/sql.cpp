#include "emit/sql.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "emit/dialects/duckdb_writer.h"
#include "emit/dialects/engine_writer.h"
#include "physical/names.h"
#include "plan/build.h"
#include "plan/guards.h"
#include "plan/traverse.h"

// Operators fill the clauses of a SELECT from the bottom. One whose clause is taken, or would run too early,
// starts a new SELECT around it. Every column is qualified, so no alias can capture a name.
namespace tufa::core {
namespace {

struct Select {
  std::string from;
  bool joins = false;
  std::string where;
  std::string group_by;
  std::string order_by;
  List<SortKey> order;
  std::string limit;
  std::vector<ColumnId> columns;
  std::optional<ColumnSet> totals;  // Where only an aggregate in the select list makes it one row: their columns.
  ColumnSet computed;               // Whose text is an expression, not a name.

  bool is_plain() const { return group_by.empty() && !totals && order_by.empty() && limit.empty() && computed.empty(); }
};

bool is_simple_name(std::string_view name) {
  const auto is_simple = [](char c) { return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || is_digit(c); };
  return !is_digit(name[0]) && std::ranges::all_of(name, is_simple);
}

// A division is written so that it cannot fail.
bool can_fail_in_sql(const Expr* expr) {
  if (!expr->needs_guard) return false;
  Workspace::check_stack();
  return (!is_arithmetic(expr->op) && fails_for_some_values(*expr)) || std::ranges::any_of(expr->args, can_fail_in_sql);
}

// Under IS TRUE, an engine does not take an inequality of intervals for a condition to join on.
const Expr* as_opaque_test(const Expr* conjunct) {
  const bool needs_it =
      is_comparison(conjunct->op) && conjunct->op != Op::Equal && conjunct->arg(0).type.is(TypeId::Interval);
  return needs_it ? make_test(Op::IsTrue, {conjunct}) : conjunct;
}

// SQL has no right-sided semi-join, so such joins are written with their inputs the other way round.
struct WrittenJoin {
  lowered::JoinKind kind;
  Exprs conjuncts;
  const lowered::Node* left;
  const lowered::Node* right;

  WrittenJoin(const lowered::Join& join, const lowered::Node& node)
      : kind(join.kind), conjuncts(join.conjuncts), left(node.inputs[0]), right(node.inputs[1]) {
    using enum lowered::JoinKind;
    if (kind != RightSemi && kind != RightAnti) return;
    kind = kind == RightSemi ? Semi : Anti;
    std::swap(left, right);
  }

  bool only_tests() const { return kind == lowered::JoinKind::Semi || kind == lowered::JoinKind::Anti; }
};

class SqlWriter {
 public:
  SqlWriter(const PlanInstance& instance, Target target,
            DuckDbWriter::Sketches sketches = DuckDbWriter::Sketches::Exact)
      : instance_(instance), plan_(*instance.plan), dialect_(dialect_of(target)) {
    if (target == Target::DuckDb) {
      exprs_ = std::make_unique<DuckDbWriter>(*plan_.options, instance.values, column_text_, sketches);
    } else {
      exprs_ = std::make_unique<EngineWriter>(dialect_, *plan_.options, instance.values, column_text_);
    }
  }

  bool replaced_a_sketch() const { return exprs_->replaced_a_sketch(); }

  std::string stage(const lowered::Stage& stage) {
    if (&stage == &plan_.stages.back()) return result(*stage.root);
    return render(*select(*stage.root, ColumnSet(stage.columns)), stage.columns,
                  [&](size_t i) { return label(stage.columns[i]); });
  }

  std::string shared_query(const lowered::Stage& shared) {
    if (!dialect_.materializes_with && shared.must_run_once)
      exprs_->cannot_say("a subquery that is read twice and has a LIMIT or a volatile call",
                         "the engine would run it twice, perhaps to different rows");
    return format("{}({})", dialect_.materializes_with ? "MATERIALIZED " : "", stage(shared));
  }

 private:
  // On the heap, so that a deep plan takes little stack.
  using Selected = std::unique_ptr<Select>;

  struct ColumnText {
    std::unordered_map<ColumnId, std::string> text;
    std::string_view operator()(ColumnId id) const { return text.at(id); }
  };

  std::string result(const lowered::Node& root) {
    Vec<ColumnId> columns;
    for (const ResultColumn& column : plan_.result) columns.push_back(column.id);
    ColumnSet needed(columns.list());
    for (const SortKey& key : plan_.order) needed |= key.value->columns;
    Selected top = select(root, needed);
    // SQL keeps no order through a subquery, so the outermost SELECT states it.
    if (!plan_.order.empty() && !std::ranges::equal(top->order, plan_.order)) sort(*top, plan_.order, needed);
    return render(*top, columns.list(), [&](size_t i) { return plan_.result[i].name; });
  }

  std::string label_sql(std::string_view name) const {
    return dialect_.takes_any_name && is_simple_name(name) ? std::string(name) : quoted_name(dialect_, name);
  }

  // Most engines cut long names short, or fold more than ASCII letters. Either could make two names one.
  std::string_view label(ColumnId id) const {
    constexpr size_t longest = 50;
    const std::string_view name = instance_.name_of(id);
    if (dialect_.takes_any_name || (is_simple_name(name) && name.size() <= longest && name[0] != '_')) return name;
    const std::string_view tail = name.substr(name.rfind('.') + 1, longest);
    return keep(
        format("_{}_{}", instance_.plan->columns[id].labelled_as, !tail.empty() && is_simple_name(tail) ? tail : ""));
  }

  std::string render(const Select& select, Columns columns, FunctionRef<std::string_view(size_t)> name_at) const {
    std::string sql = columns.empty() ? "SELECT 1" : "SELECT ";
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string_view text = column_text_(columns[i]);
      const std::string name = label_sql(name_at(i));
      sql.append(i > 0 ? ", " : "").append(text);
      if (select.computed.contains(columns[i]) || text.substr(text.find('.') + 1) != name)
        sql.append(" AS ").append(name);
    }
    const std::pair<std::string_view, const std::string*> clauses[] = {{" FROM ", &select.from},
                                                                       {" WHERE ", &select.where},
                                                                       {" GROUP BY ", &select.group_by},
                                                                       {" ORDER BY ", &select.order_by},
                                                                       {"", &select.limit}};
    for (const auto& [keyword, text] : clauses) {
      if (text == &select.group_by && select.totals && !select.totals->intersects(ColumnSet(columns)))
        sql += " HAVING count(*) >= 0";
      if (!text->empty()) sql.append(keyword).append(*text);
    }
    return sql;
  }

  // Starts `select` afresh over a table whose columns are called `names`.
  void read(Select& select, std::string table, Columns columns, FunctionRef<std::string_view(size_t)> name_at) {
    const std::string alias = format("t{}", ++aliases_);
    for (size_t i = 0; i < columns.size(); ++i)
      column_text_.text[columns[i]] = format("{}.{}", alias, label_sql(name_at(i)));
    select = {.from = std::move(table.append(" AS ").append(alias)), .columns = {columns.begin(), columns.end()}};
  }

  void read_labelled(Select& select, std::string table, Columns columns, Columns named_after) {
    read(select, std::move(table), columns, [&](size_t i) { return label(named_after[i]); });
  }

  [[gnu::noinline]] void wrap(Select& select, const ColumnSet& needed) {
    const Columns kept = keep(filter_list(Columns(select.columns), [&](ColumnId id) { return needed.contains(id); }));
    read_labelled(select, "(" + render(select, kept, [&](size_t i) { return label(kept[i]); }) + ")", kept, kept);
  }

  // The engine's own optimizer would move a condition that can fail below its guards, but not below an OFFSET.
  void fence(Select& select, const lowered::Node& input, Exprs conjuncts, const ColumnSet& needed) {
    const auto needs_fence = [&](const Expr* each) {
      return can_fail_in_sql(each) && each->columns.intersects(ColumnSet(select.columns));
    };
    if (!dialect_.offset_is_a_fence || !input.may_drop_rows || std::ranges::none_of(conjuncts, needs_fence)) return;
    if (select.limit.empty()) select.limit = " OFFSET 0";
    wrap(select, needed);
  }

  void compute(Select& select, ColumnId id, std::string text) {
    column_text_.text[id] = std::move(text);
    select.columns.push_back(id);
    select.computed.add(id);
  }

  void sort(Select& select, List<SortKey> keys, const ColumnSet& needed) {
    const auto is_computed = [&](const SortKey& key) { return select.computed.intersects(key.value->columns); };
    if (!select.limit.empty() || !select.order_by.empty() || std::ranges::any_of(keys, is_computed))
      wrap(select, needed);
    select.order_by = exprs_->keys(keys);
    select.order = keys;
  }

  [[gnu::noinline]] Selected select(const lowered::Values& values, const lowered::Node& node,
                                    const ColumnSet& /*needed*/) {
    auto fresh = std::make_unique<Select>();
    const Columns columns = node.output_columns();
    if (values.rows.empty()) {
      for (const ColumnId id : columns) compute(*fresh, id, exprs_->text(*make_null(instance_.type_of(id))));
      fresh->where = "FALSE";
    } else if (values.rows.size() > 1 || !columns.empty()) {
      const auto row_sql = [&](Exprs row) { return format("({})", row.empty() ? "1" : exprs_->list(row)); };
      read_labelled(*fresh, format("(VALUES {})", join(values.rows, ", ", row_sql)), columns, columns);
      if (!columns.empty())
        fresh->from +=
            format("({})", join(columns, ", ", [&](ColumnId id) { return quoted_name(dialect_, label(id)); }));
    }
    return fresh;
  }

  [[gnu::noinline]] Selected select(const lowered::Scan& scan, const lowered::Node& node, const ColumnSet& /*needed*/) {
    auto fresh = std::make_unique<Select>();
    read(*fresh,
         join(scan.table->path, ".",
              [&](const Name& part) { return quoted_name(dialect_, stored_name(dialect_, part)); }),
         node.output_columns(),
         [&](size_t i) { return stored_name(dialect_, scan.table->columns[scan.stored[i]].name); });
    if (!scan.conjuncts.empty()) fresh->where = exprs_->conjunction(scan.conjuncts);
    if (scan.limit != nullptr) fresh->limit = " LIMIT " + exprs_->count(*scan.limit);
    return fresh;
  }

  [[gnu::noinline]] Selected select_from(std::string_view table, const lowered::Node& node, Columns named_after) {
    auto fresh = std::make_unique<Select>();
    read_labelled(*fresh, std::string(table), node.output_columns(), named_after);
    return fresh;
  }

  Selected select(const lowered::SharedScan& scan, const lowered::Node& node, const ColumnSet& /*needed*/) {
    return select_from(scan.from->table_name, node, scan.sources);
  }

  Selected select(const lowered::Receive& receive, const lowered::Node& node, const ColumnSet& /*needed*/) {
    return select_from(receive.name, node, receive.from->columns);
  }

  [[gnu::noinline]] Selected select(const lowered::SetOp& set_op, const lowered::Node& node,
                                    const ColumnSet& /*needed*/) {
    if (!dialect_.has_set_operations) exprs_->cannot_say(name_of(set_op.type));
    std::string sql;
    for (size_t k = 0; k < node.inputs.size(); ++k) {
      const Columns sources = node.input_columns(set_op.sources[k], k);
      const Selected input = select(*node.inputs[k], ColumnSet(sources));
      if (k > 0) sql.append(" ").append(name_of(set_op.type)).append(set_op.all ? " ALL " : " ");
      sql.append("(").append(render(*input, sources, [&](size_t i) { return label(node.output[i].id); })) += ')';
    }
    return select_from("(" + sql + ")", node, node.output_columns());
  }

  void add_exists(Select& left, Select& right, const WrittenJoin& join) {
    if (dialect_.semi_join == SemiJoinSyntax::Exists) {
      left.where = format("{}EXISTS (SELECT 1 FROM {} WHERE {})", join.kind == lowered::JoinKind::Anti ? "NOT " : "",
                          right.from, exprs_->conjunction(join.conjuncts));
      return;
    }
    const Expr* test = join.conjuncts.size() == 1 && join.conjuncts[0]->op == Op::Equal ? join.conjuncts[0] : nullptr;
    const ColumnSet inner(right.columns);
    const size_t side = test != nullptr && test->arg(0).columns.subset_of(inner) ? 0 : 1;
    if (join.kind == lowered::JoinKind::Anti || test == nullptr || !test->arg(side).columns.subset_of(inner) ||
        test->arg(1 - side).columns.intersects(inner))
      exprs_->cannot_say("NOT EXISTS, NOT IN, or EXISTS on more than one equality");
    left.where = format("({}) IN (SELECT {} FROM {})", exprs_->text(test->arg(1 - side)), exprs_->text(test->arg(side)),
                        right.from);
  }

  [[gnu::noinline]] void add_join(Select& left, Select& right, const WrittenJoin& join, const ColumnSet& needed) {
    fence(left, *join.left, join.conjuncts, needed);
    fence(right, *join.right, join.conjuncts, needed);
    for (Select* side : {&left, &right}) {
      if (!side->is_plain() || !side->where.empty() || side->from.empty()) wrap(*side, needed);
    }
    if (join.only_tests() && dialect_.semi_join != SemiJoinSyntax::Join) return add_exists(left, right, join);
    const auto is_equality = [&](const Expr* each) {
      const ColumnSet ours(left.columns);
      const auto is_side = [&](size_t i, bool on_left) {
        return on_left ? each->arg(i).columns.subset_of(ours) : !each->arg(i).columns.intersects(ours);
      };
      return each->op == Op::Equal &&
             ((is_side(0, true) && is_side(1, false)) || (is_side(0, false) && is_side(1, true)));
    };
    if (dialect_.full_join_needs_equality && join.kind == lowered::JoinKind::Full && !join.conjuncts.empty() &&
        std::ranges::none_of(join.conjuncts, is_equality))
      exprs_->cannot_say("a FULL JOIN without an equality");
    const bool crosses = join.kind == lowered::JoinKind::Inner && join.conjuncts.empty();
    left.from += format(" {} JOIN {}", crosses ? "CROSS" : name_of(join.kind),
                        right.joins ? "(" + right.from + ")" : right.from);
    const bool hides_intervals = join.only_tests() && !dialect_.semi_joins_on_interval_inequality;
    if (!crosses)
      left.from +=
          " ON " + exprs_->conjunction(hides_intervals ? map_list(join.conjuncts, as_opaque_test) : join.conjuncts);
    left.joins = true;
    if (!join.only_tests()) left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  }

  [[gnu::noinline]] void add(const lowered::Aggregate& aggregate, const lowered::Node& node, Select& select,
                             const ColumnSet& below) {
    if (!select.is_plain()) wrap(select, below);
    const auto listed = [&](Columns keys) { return join(keys, ", ", column_text_); };
    // A key that was dropped splits no group, and not every engine has an ANY_VALUE for it.
    Vec<ColumnId> keys(node.input_columns(aggregate.keys));
    const List<lowered::Call> calls = filter_list(aggregate.calls, [&](const lowered::Call& call) {
      if (dialect_.has_any_value_of_all_types || !call.applied->stands_for_key) return true;
      column_text_.text[call.applied->output] = std::string(column_text_(call.applied->args[0]->id));
      keys.push_back(call.applied->output);
      return false;
    });
    if (!aggregate.sets.empty()) {
      select.group_by = format("GROUPING SETS ({})", join(aggregate.sets, ", ", [&](lowered::Ordinals set) {
                                 return "(" + listed(node.input_columns(set)) + ")";
                               }));
    } else if (!keys.empty() || dialect_.has_empty_group_by) {
      select.group_by = keys.empty() ? "()" : listed(keys.list());
    } else {
      select.totals.emplace();
    }
    select.columns.assign(keys.begin(), keys.end());
    for (const lowered::Call& call : calls) {
      const bool is_constant = call.applied->is_grouping() && aggregate.sets.empty();
      compute(select, call.applied->output, is_constant ? "CAST(0 AS BIGINT)" : exprs_->call_sql(call));
    }
    if (select.totals) select.totals = select.computed;
    if (dialect_.omits_empty_grouping_set && std::ranges::any_of(aggregate.sets, &lowered::Ordinals::empty))
      add_row_for_no_input(select, aggregate);
  }

  // Where the engine leaves out the row of the empty grouping set, an outer join puts one of NULLs in its place.
  void add_row_for_no_input(Select& select, const lowered::Aggregate& aggregate) {
    wrap(select, ColumnSet(select.columns));
    select.from = format("(SELECT 1) AS t{} LEFT JOIN {} ON TRUE", ++aliases_, select.from);
    select.joins = true;
    for (const lowered::Call& each : aggregate.calls) {
      const Call& call = *each.applied;
      if (call.function->nulls != Nulls::Never) continue;
      const uint64_t value = call.is_grouping() ? (uint64_t{1} << call.args.size()) - 1 : 0;
      column_text_.text[call.output] = format("coalesce({}, {})", column_text_(call.output), value);
      select.computed.add(call.output);
    }
  }

  // `made` has a column for each array, and then any for the position.
  void add_lateral_unnest(Select& select, const lowered::Unnest& unnest, Columns made, const ColumnSet& below) {
    const bool is_standard = dialect_.unnest == UnnestSyntax::Standard;
    const bool explodes = dialect_.unnest == UnnestSyntax::PosExplode;
    if (!is_standard && (unnest.arrays.size() > 1 || (unnest.has_ordinality && !explodes)))
      exprs_->cannot_say("UNNEST of several arrays, or with ordinality");
    if (select.from.empty()) wrap(select, below);
    const std::string arrays = join(unnest.arrays, ", ", [&](const Expr* array) {
      exprs_->type_name(array->type);  // It refuses a type that the engine lacks.
      return exprs_->text(*array);
    });
    const std::string alias = format("t{}", ++aliases_);
    std::vector<std::string> names;
    if (explodes) names.emplace_back("place");
    for (const ColumnId item : made.first(unnest.arrays.size())) {
      names.push_back(format("item{}", names.size()));
      compute(select, item, format("{}.{}", alias, names.back()));
    }
    if (unnest.has_ordinality)
      compute(select, made.back(), is_standard ? alias + ".place" : format("CAST({}.place + 1 AS BIGINT)", alias));
    if (unnest.has_ordinality && is_standard) names.emplace_back("place");
    select.from += format(" CROSS JOIN {}({}){} AS {}({})", explodes ? "LATERAL posexplode" : "UNNEST", arrays,
                          unnest.has_ordinality && is_standard ? " WITH ORDINALITY" : "", alias, join(names, ", "));
  }

  [[gnu::noinline]] void add_unnest(Select& select, const lowered::Unnest& unnest, const lowered::Node& node,
                                    const ColumnSet& needed, const ColumnSet& below) {
    if (!select.is_plain()) wrap(select, below);
    const Columns made = node.output_columns().subspan(node.inputs[0]->output.size());
    if (dialect_.unnest != UnnestSyntax::InSelectList) return add_lateral_unnest(select, unnest, made, below);
    for (size_t i = 0; i < unnest.arrays.size(); ++i)
      compute(select, made[i], format("unnest({})", exprs_->text(*unnest.arrays[i])));
    if (unnest.has_ordinality) {
      const auto length = [&](const Expr* array) { return format("len({})", exprs_->text(*array)); };
      compute(select, made.back(), format("unnest(range(1, greatest({}) + 1))", join(unnest.arrays, ", ", length)));
    }
    wrap(select, needed | select.computed);
  }

  [[gnu::noinline]] void add(const lowered::Sort& limited, const lowered::Node& /*node*/, Select& select,
                             const ColumnSet& below) {
    sort(select, limited.keys, below);
    if (limited.limit != nullptr) select.limit = " LIMIT " + exprs_->count(*limited.limit);
    if (limited.offset != nullptr)
      select.limit.insert(dialect_.offset_precedes_limit ? 0 : select.limit.size(),
                          " OFFSET " + exprs_->count(*limited.offset));
  }

  [[gnu::noinline]] void add(const lowered::Project& project, const lowered::Node& node, Select& select,
                             const ColumnSet& below) {
    if (project.computed.empty()) return;
    if (!select.limit.empty() || !select.order_by.empty() || select.computed.intersects(node.reads))
      wrap(select, below);
    for (const Computed& column : project.computed) compute(select, column.id, exprs_->text(*column.value));
  }

  [[gnu::noinline]] void add(const lowered::Filter& filter, const lowered::Node& node, Select& select,
                             const ColumnSet& below) {
    fence(select, *node.inputs[0], filter.conjuncts, below);
    if (!select.is_plain() || !select.where.empty()) wrap(select, below);
    select.where = exprs_->conjunction(filter.conjuncts);
  }

  [[gnu::noinline]] void add(const lowered::Window& window, const lowered::Node& node, Select& select,
                             const ColumnSet& below) {
    if (!select.is_plain()) wrap(select, below);
    const Columns partition = node.input_columns(window.partition);
    for (const lowered::Call& call : window.calls)
      compute(select, call.applied->output, exprs_->call_sql(call, partition));
  }

  // In the arena, so that a deep plan takes little stack.
  [[gnu::noinline]] static const ColumnSet& needed_below(const lowered::Node& node, const ColumnSet& needed) {
    return std::holds_alternative<lowered::Aggregate>(node.op) ? node.reads : *make<ColumnSet>(needed | node.reads);
  }

  // An operator that fills a clause of its input's SELECT.
  template <class Operator>
  Selected select(const Operator& op, const lowered::Node& node, const ColumnSet& needed) {
    const ColumnSet& below = needed_below(node, needed);
    Selected input = select(*node.inputs[0], below);
    add(op, node, *input, below);
    return input;
  }

  Selected select(const lowered::Unnest& unnest, const lowered::Node& node, const ColumnSet& needed) {
    const ColumnSet& below = needed_below(node, needed);
    Selected input = select(*node.inputs[0], below);
    add_unnest(*input, unnest, node, needed, below);
    return input;
  }

  Selected select(const lowered::Join& op, const lowered::Node& node, const ColumnSet& needed) {
    const WrittenJoin join(op, node);
    const ColumnSet& below = needed_below(node, needed);
    Selected left = select(*join.left, below);
    add_join(*left, *select(*join.right, below), join, below);
    return left;
  }

  static Selected select(const lowered::Apply& /*apply*/, const lowered::Node& /*node*/, const ColumnSet& /*needed*/) {
    fail(Code::Internal, {}, "a subquery is left in a plan that is to be written as SQL");
  }

  Selected select(const lowered::Node& node, const ColumnSet& needed) {
    Workspace::check_stack();
    return std::visit([&](const auto& op) { return this->select(op, node, needed); }, node.op);
  }

  const PlanInstance& instance_;
  const lowered::Plan& plan_;
  ColumnText column_text_;
  const SqlDialect& dialect_;
  std::unique_ptr<DialectWriter> exprs_;

  uint32_t aliases_ = 0;
};

bool has_exact_accumulators(const lowered::Node& node) {
  Workspace::check_stack();
  const auto* aggregate = std::get_if<lowered::Aggregate>(&node.op);
  return (aggregate != nullptr && std::ranges::any_of(aggregate->calls, has_exact_accumulator)) ||
         std::ranges::any_of(node.inputs, [](const lowered::Node* input) { return has_exact_accumulators(*input); });
}

}  // namespace

std::string query_sql(const PlanInstance& plan, Target target, std::string_view lead) {
  const List<lowered::Stage> parts = plan.plan->stages;
  SqlWriter writer(plan, target);
  std::string sql;
  for (const lowered::Stage& shared : parts.first(parts.size() - 1))
    sql += format("{} {} AS {}", sql.empty() ? "WITH" : ",", shared.table_name, writer.shared_query(shared));
  sql.append(sql.empty() ? "" : " ").append(writer.stage(parts.back()));
  const std::string note =
      writer.replaced_a_sketch()
          ? format("/* {} lacks this query's sketches: their exact answers stand in. */ ", name_of(target))
          : "";
  return format("{}{}{}{}", note, dialect_of(target).preamble, lead, sql);
}

std::string stage_sql(const PlanInstance& plan, const lowered::Stage& stage) {
  return SqlWriter(plan, Target::DuckDb, DuckDbWriter::Sketches::ByName).stage(stage);
}

std::optional<std::string> accumulator_sql(const PlanInstance& plan, const lowered::Stage& stage) {
  if (!has_exact_accumulators(*stage.root)) return std::nullopt;
  return SqlWriter(plan, Target::DuckDb, DuckDbWriter::Sketches::ByNameWithExact).stage(stage);
}

}  // namespace tufa::core
