#include "emit/sql.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "emit/dialects/duckdb_writer.h"
#include "emit/dialects/engine_writer.h"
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

// DuckDB has no semi-join on a bare inequality of intervals.
const Expr* as_opaque_test(const Expr* conjunct) {
  const bool needs_it =
      is_comparison(conjunct->op) && conjunct->op != Op::Equal && conjunct->arg(0).type.is(TypeId::Interval);
  return needs_it ? make_test(Op::IsTrue, {conjunct}) : conjunct;
}

class SqlWriter {
 public:
  SqlWriter(const PlanView& plan, const Labels& labels, Target target,
            DuckDbWriter::Sketches sketches = DuckDbWriter::Sketches::Exact)
      : query_(plan.query), labels_(labels), target_(target) {
    if (target == Target::DuckDb) {
      exprs_ = std::make_unique<DuckDbWriter>(plan.query, plan.values, column_text_, sketches);
    } else {
      exprs_ = std::make_unique<EngineWriter>(target, plan.query, plan.values, column_text_);
    }
  }

  void name_input(const void* source, std::string_view name) { input_names_[source] = name; }
  bool replaced_a_sketch() const { return exprs_->replaced_a_sketch(); }

  std::string statement(const Node& root, Columns columns) {
    return render(*select(root, ColumnSet(columns)), columns, [&](size_t i) { return label(columns[i]); });
  }

  std::string shared_query(const Shared& shared) {
    const bool runs_once = target_ == Target::DuckDb || target_ == Target::Postgres;
    for_each_node(*shared.root, runs_once || shared.readers < 2 ? 0 : shared.root->kinds, [&](const Node& node) {
      if (node.kind == Kind::Sort || is_volatile(node))
        exprs_->cannot_say("a subquery that is read twice and has a LIMIT or a volatile call",
                           "the engine would run it twice, perhaps to different rows");
    });
    return format("{}({})", runs_once ? "MATERIALIZED " : "", statement(*shared.root, shared.columns));
  }

  std::string stage(const Stage& stage, List<Edge> edges) {
    for (const Edge& edge : edges) name_input(edge.receive, edge.name);
    return stage.id == 0 ? result(*stage.root) : statement(*stage.root, stage.columns);
  }

  std::string result(const Node& root) {
    const ColumnSet needed = result_columns(query_);
    Selected top = select(root, needed);
    // SQL keeps no order through a subquery, so the outermost SELECT states it.
    if (!query_.order.empty() && !std::ranges::equal(top->order, query_.order)) sort(*top, query_.order, needed);
    Vec<ColumnId> columns;
    for (const ResultColumn& column : query_.result) columns.push_back(column.id);
    return render(*top, columns.list(), [&](size_t i) { return query_.result[i].name; });
  }

 private:
  // On the heap, so that a deep plan takes little stack.
  using Selected = std::unique_ptr<Select>;

  struct ColumnText {
    std::unordered_map<ColumnId, std::string> text;
    std::string_view operator()(ColumnId id) const { return text.at(id); }
  };

  // After AS or a dot, DuckDB takes any word.
  std::string label_sql(std::string_view name) const {
    return target_ == Target::DuckDb && is_simple_name(name) ? std::string(name) : quoted_name(name, target_);
  }

  // Other engines cut long names short, or fold more than ASCII letters. Either could make two names one.
  std::string_view label(ColumnId id) const {
    constexpr size_t longest = 50;
    const std::string_view name = labels_[id];
    if (target_ == Target::DuckDb || (is_simple_name(name) && name.size() <= longest && name[0] != '_')) return name;
    const std::string_view tail = name.substr(name.rfind('.') + 1, longest);
    return keep(format("_{}_{}", id, !tail.empty() && is_simple_name(tail) ? tail : ""));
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
  void fence(Select& select, const Node& input, Exprs conjuncts, const ColumnSet& needed) {
    const bool drops_rows =
        (input.kinds & mask_of(Kind::Filter, Kind::Join, Kind::Unnest, Kind::SetOp, Kind::SharedScan)) != 0;
    const auto needs_fence = [&](const Expr* each) {
      return can_fail_in_sql(each) && each->columns.intersects(ColumnSet(select.columns));
    };
    if ((target_ != Target::DuckDb && target_ != Target::Postgres) || !drops_rows ||
        std::ranges::none_of(conjuncts, needs_fence))
      return;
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

  [[gnu::noinline]] void read_values(Select& select, const Values& values) {
    if (values.rows.empty()) {
      for (const ColumnId id : values.columns) compute(select, id, exprs_->text(*make_null(query_.column(id).type)));
      select.where = "FALSE";
    } else if (values.rows.size() > 1 || !values.columns.empty()) {
      const auto row_sql = [&](Exprs row) { return format("({})", row.empty() ? "1" : exprs_->list(row)); };
      read_labelled(select, format("(VALUES {})", join(values.rows, ", ", row_sql)), values.columns, values.columns);
      if (!values.columns.empty())
        select.from +=
            format("({})", join(values.columns, ", ", [&](ColumnId id) { return quoted_name(label(id), target_); }));
    }
  }

  [[gnu::noinline]] void read_leaf(Select& select, const Node& node) {
    if (const auto* scan = node.as<Scan>()) {
      read(select, join(scan->table->path, ".", [&](const Name& part) { return stored_name(part, target_); }),
           scan->columns, [&](size_t i) {
             const Name& name = scan->table->columns[scan->ordinals[i]].name;
             return target_ == Target::Postgres && name.is_bare ? keep(lower(name.text)) : name.text;
           });
      if (!scan->conjuncts.empty()) select.where = exprs_->conjunction(scan->conjuncts);
      if (scan->limit != nullptr) select.limit = " LIMIT " + exprs_->count(*scan->limit);
    } else if (const auto* shared = node.as<SharedScan>()) {
      read_labelled(select, std::string(input_names_.at(shared->shared)), shared->columns, shared->sources);
    } else if (const auto* receive = node.as<Receive>()) {
      read_labelled(select, std::string(input_names_.at(receive)), receive->columns, receive->from->columns);
    } else {
      read_values(select, node.to<Values>());
    }
  }

  [[gnu::noinline]] void read_set_op(Select& into, const SetOp& set_op) {
    if (target_ == Target::Druid) exprs_->cannot_say(name_of(set_op.type));
    std::string sql;
    for (size_t k = 0; k < set_op.inputs.size(); ++k) {
      const Selected input = select(*set_op.inputs[k], ColumnSet(set_op.sources[k]));
      if (k > 0) sql.append(" ").append(name_of(set_op.type)).append(set_op.all ? " ALL " : " ");
      sql.append("(").append(render(*input, set_op.sources[k], [&](size_t i) { return label(set_op.columns[i]); })) +=
          ')';
    }
    read_labelled(into, "(" + sql + ")", set_op.columns, set_op.columns);
  }

  void add_exists(Select& left, Select& right, const Join& join) {
    if (target_ != Target::Druid) {
      left.where = format("{}EXISTS (SELECT 1 FROM {} WHERE {})", join.type == JoinType::Anti ? "NOT " : "", right.from,
                          exprs_->conjunction(join.conjuncts));
      return;
    }
    // Druid has no correlated subqueries.
    const Expr* test = join.conjuncts.size() == 1 && join.conjuncts[0]->op == Op::Equal ? join.conjuncts[0] : nullptr;
    const ColumnSet inner(right.columns);
    const size_t side = test != nullptr && test->arg(0).columns.subset_of(inner) ? 0 : 1;
    if (join.type == JoinType::Anti || test == nullptr || !test->arg(side).columns.subset_of(inner) ||
        test->arg(1 - side).columns.intersects(inner))
      exprs_->cannot_say("NOT EXISTS, NOT IN, or EXISTS on more than one equality");
    left.where = format("({}) IN (SELECT {} FROM {})", exprs_->text(test->arg(1 - side)), exprs_->text(test->arg(side)),
                        right.from);
  }

  [[gnu::noinline]] void add_join(Select& left, Select& right, const Join& join, const ColumnSet& needed) {
    fence(left, *join.left(), join.conjuncts, needed);
    fence(right, *join.right(), join.conjuncts, needed);
    for (Select* side : {&left, &right}) {
      if (!side->is_plain() || !side->where.empty() || side->from.empty()) wrap(*side, needed);
    }
    if (join.type >= JoinType::Semi && target_ > Target::Spark) return add_exists(left, right, join);
    const auto is_equality = [&](const Expr* each) {
      const ColumnSet ours(left.columns);
      const auto is_side = [&](size_t i, bool on_left) {
        return on_left ? each->arg(i).columns.subset_of(ours) : !each->arg(i).columns.intersects(ours);
      };
      return each->op == Op::Equal &&
             ((is_side(0, true) && is_side(1, false)) || (is_side(0, false) && is_side(1, true)));
    };
    if (target_ == Target::Postgres && join.type == JoinType::Full && !join.conjuncts.empty() &&
        std::ranges::none_of(join.conjuncts, is_equality))
      exprs_->cannot_say("a FULL JOIN without an equality");
    const bool crosses = join.type == JoinType::Inner && join.conjuncts.empty();
    left.from += format(" {} JOIN {}", crosses ? "CROSS" : name_of(join.type),
                        right.joins ? "(" + right.from + ")" : right.from);
    const bool only_tests = join.type >= JoinType::Semi && target_ == Target::DuckDb;
    if (!crosses)
      left.from += " ON " + exprs_->conjunction(only_tests ? map_list(join.conjuncts, as_opaque_test) : join.conjuncts);
    left.joins = true;
    if (join.type < JoinType::Semi) left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  }

  void add_aggregate(Select& select, const Aggregate& aggregate) {
    const auto listed = [&](Columns keys) { return join(keys, ", ", column_text_); };
    // A key that was dropped splits no group, and not every engine has an ANY_VALUE for it.
    Vec<ColumnId> keys(aggregate.keys);
    const List<Call> calls = filter_list(aggregate.calls, [&](const Call& call) {
      const bool was_key = target_ != Target::DuckDb && used_columns(call).contains(call.output);
      if (was_key) keys.push_back(call.output);
      return !was_key;
    });
    if (!aggregate.sets.empty()) {
      select.group_by =
          format("GROUPING SETS ({})",
                 join(aggregate.sets, ", ", [&](const ColumnSet& set) { return "(" + listed(set.list()) + ")"; }));
    } else if (!keys.empty() || target_ == Target::DuckDb) {
      select.group_by = keys.empty() ? "()" : listed(keys.list());
    } else {
      select.totals.emplace();
    }
    select.columns.assign(keys.begin(), keys.end());
    // A call may have the id of a column that the next one reads.
    std::vector<std::string> texts;
    for (const Call& call : calls)
      texts.push_back(call.is_grouping() && aggregate.sets.empty() ? "CAST(0 AS BIGINT)" : exprs_->call(call));
    for (size_t i = 0; i < calls.size(); ++i) compute(select, calls[i].output, std::move(texts[i]));
    if (select.totals) select.totals = select.computed;
    if (target_ == Target::Spark && !aggregate.sets.empty() && aggregate.has_empty_set())
      add_row_for_no_input(select, aggregate);
  }

  // Over no rows, Spark leaves out the row of the empty grouping set. An outer join puts one of NULLs in its place.
  void add_row_for_no_input(Select& select, const Aggregate& aggregate) {
    wrap(select, ColumnSet(select.columns));
    select.from = format("(SELECT 1) AS t{} LEFT JOIN {} ON TRUE", ++aliases_, select.from);
    select.joins = true;
    for (const Call& call : aggregate.calls) {
      if (call.function->nulls != Nulls::Never) continue;
      const uint64_t value = call.is_grouping() ? (uint64_t{1} << call.args.size()) - 1 : 0;
      column_text_.text[call.output] = format("coalesce({}, {})", column_text_(call.output), value);
      select.computed.add(call.output);
    }
  }

  void add_lateral_unnest(Select& select, const Unnest& unnest, const ColumnSet& needed) {
    const bool is_standard = target_ == Target::Trino || target_ == Target::Postgres;
    if (!is_standard && (unnest.items.size() > 1 || (unnest.ordinality && target_ != Target::Spark)))
      exprs_->cannot_say("UNNEST of several arrays, or with ordinality");
    if (select.from.empty()) wrap(select, needed);
    const std::string arrays = join(unnest.items, ", ", [&](const Computed& item) {
      return exprs_->type_name(item.value->type), exprs_->text(*item.value);
    });
    const std::string alias = format("t{}", ++aliases_);
    std::vector<std::string> names;
    if (target_ == Target::Spark) names.emplace_back("place");
    for (const Computed& item : unnest.items) {
      names.push_back(format("item{}", names.size()));
      compute(select, item.id, format("{}.{}", alias, names.back()));
    }
    if (unnest.ordinality)
      compute(select, *unnest.ordinality,
              is_standard ? alias + ".place" : format("CAST({}.place + 1 AS BIGINT)", alias));
    if (unnest.ordinality && is_standard) names.emplace_back("place");
    select.from += format(" CROSS JOIN {}({}){} AS {}({})", target_ == Target::Spark ? "LATERAL posexplode" : "UNNEST",
                          arrays, unnest.ordinality && is_standard ? " WITH ORDINALITY" : "", alias, join(names, ", "));
  }

  // In a select list, DuckDB's unnest calls advance together and pad the shorter arrays.
  void add_unnest(Select& select, const Unnest& unnest, const ColumnSet& needed) {
    if (target_ != Target::DuckDb) return add_lateral_unnest(select, unnest, needed | used_columns(unnest));
    for (const Computed& item : unnest.items) compute(select, item.id, format("unnest({})", exprs_->text(*item.value)));
    if (unnest.ordinality) {
      const auto length = [&](const Computed& item) { return format("len({})", exprs_->text(*item.value)); };
      compute(select, *unnest.ordinality,
              format("unnest(range(1, greatest({}) + 1))", join(unnest.items, ", ", length)));
    }
    wrap(select, needed | select.computed);
  }

  [[gnu::noinline]] void add_operator(Select& select, const Node& node, const ColumnSet& needed,
                                      const ColumnSet& below) {
    if (const auto* limited = node.as<Sort>()) {
      sort(select, limited->keys, below);
      if (limited->limit != nullptr) select.limit = " LIMIT " + exprs_->count(*limited->limit);
      if (limited->offset != nullptr)
        select.limit.insert(target_ == Target::Trino ? 0 : select.limit.size(),
                            " OFFSET " + exprs_->count(*limited->offset));
      return;
    }
    if (const auto* project = node.as<Project>()) {
      if (project->computed.empty()) return;
      if (!select.limit.empty() || !select.order_by.empty() || select.computed.intersects(used_columns(node)))
        wrap(select, below);
      for (const Computed& column : project->computed) compute(select, column.id, exprs_->text(*column.value));
      return;
    }
    fence(select, *node.input(), conjuncts_in(node), below);
    if (!select.is_plain() || (node.kind == Kind::Filter && !select.where.empty())) wrap(select, below);
    if (const auto* filter = node.as<Filter>()) select.where = exprs_->conjunction(filter->conjuncts);
    if (const auto* aggregate = node.as<Aggregate>()) add_aggregate(select, *aggregate);
    if (const auto* unnest = node.as<Unnest>()) add_unnest(select, *unnest, needed);
    if (const auto* window = node.as<Window>()) {
      for (const Call& call : window->calls) compute(select, call.output, exprs_->call(call, window->partition));
    }
  }

  Selected select(const Node& node, const ColumnSet& needed) {
    Workspace::check_stack();
    if (node.inputs.empty() || node.kind == Kind::SetOp) {
      auto fresh = std::make_unique<Select>();
      node.inputs.empty() ? read_leaf(*fresh, node) : read_set_op(*fresh, node.to<SetOp>());
      return fresh;
    }
    const ColumnSet& below =
        *make<ColumnSet>(node.kind == Kind::Aggregate ? used_columns(node) : needed | used_columns(node));
    Selected input = select(*node.input(), below);
    if (const auto* join = node.as<Join>()) {
      add_join(*input, *select(*join->right(), below), *join, below);
    } else {
      add_operator(*input, node, needed, below);
    }
    return input;
  }

  const Query& query_;
  const Labels& labels_;
  ColumnText column_text_;
  Target target_;
  std::unique_ptr<DialectWriter> exprs_;
  std::unordered_map<const void*, std::string_view> input_names_;
  uint32_t aliases_ = 0;
};

}  // namespace

std::string query_sql(const PlanView& plan, Target target, std::string_view lead) {
  const Labels labels(plan.query, Labels::Of::LogicalPlan);
  SqlWriter writer(plan, labels, target);
  std::string sql;
  size_t count = 0;
  for (const Shared* shared : plan.query.final_shared) {
    const std::string_view name = keep(format("{}{}", plan.query.edge_prefix, ++count));
    sql += format("{} {} AS {}", count == 1 ? "WITH" : ",", name, writer.shared_query(*shared));
    writer.name_input(shared, name);
  }
  sql.append(sql.empty() ? "" : " ").append(writer.result(*plan.query.root));
  // By default, Druid approximates distinct counts and top rows, and Pinot takes NULL for a value.
  const std::string_view settings =
      target == Target::Druid   ? "SET useApproximateCountDistinct = FALSE; SET useApproximateTopN = FALSE; "
      : target == Target::Pinot ? "SET useMultistageEngine = true; SET enableNullHandling = true; "
                                : "";
  const std::string note =
      writer.replaced_a_sketch()
          ? format("/* {} lacks this query's sketches: their exact answers stand in. */ ", name_of(target))
          : "";
  return format("{}{}{}{}", note, settings, lead, sql);
}

std::string stage_sql(const PlanView& plan, const Labels& labels, const Stage& stage, List<Edge> edges) {
  return SqlWriter(plan, labels, Target::DuckDb, DuckDbWriter::Sketches::ByName).stage(stage, edges);
}

std::optional<std::string> accumulator_sql(const PlanView& plan, const Labels& labels, const Stage& stage,
                                           List<Edge> edges) {
  bool differs = false;
  for_each_node(*stage.root, mask_of(Kind::Aggregate),
                [&](const Node& node) { differs |= std::ranges::any_of(calls_of(node), has_exact_accumulator); });
  if (!differs) return std::nullopt;
  return SqlWriter(plan, labels, Target::DuckDb, DuckDbWriter::Sketches::ByNameWithExact).stage(stage, edges);
}

}  // namespace tufa::core
