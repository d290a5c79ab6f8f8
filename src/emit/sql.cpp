#include "emit/sql.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "emit/duckdb_writer.h"
#include "plan/build.h"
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
  std::string limit;
  std::vector<ColumnId> columns;
  ColumnSet computed;  // Whose text is an expression, not a name.

  bool is_plain() const { return group_by.empty() && order_by.empty() && limit.empty() && computed.empty(); }
};

// After AS or a dot, DuckDB takes any word.
std::string label_sql(std::string_view name) {
  const auto is_simple = [](char c) { return (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || is_digit(c); };
  return !is_digit(name[0]) && std::ranges::all_of(name, is_simple) ? std::string(name) : quote(name, '"');
}

class SqlWriter {
 public:
  SqlWriter(const PlanView& plan, const Labels& labels, DuckDbWriter::Sketches sketches)
      : query_(plan.query), labels_(labels), exprs_(plan.query, plan.values, column_text_, sketches) {}

  void name_input(const void* source, std::string_view name) { input_names_[source] = name; }
  bool replaced_a_sketch() const { return exprs_.replaced_a_sketch(); }

  std::string statement(const Node& root, Columns columns) {
    return render(*select(root, ColumnSet(columns)), columns, [&](size_t i) { return labels_[columns[i]]; });
  }

  std::string stage(const Stage& stage, List<Edge> edges) {
    for (const Edge& edge : edges) name_input(edge.receive, edge.name);
    return stage.id == 0 ? result(*stage.root) : statement(*stage.root, stage.columns);
  }

  std::string result(const Node& root) {
    const ColumnSet needed = result_columns(query_);
    Selected top = select(root, needed);
    // SQL keeps no order through a subquery, so the outermost SELECT states it.
    if (top->order_by.empty() && !query_.order.empty()) sort(*top, query_.order, needed);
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
    read(select, std::move(table), columns, [&](size_t i) { return labels_[named_after[i]]; });
  }

  [[gnu::noinline]] void wrap(Select& select, const ColumnSet& needed) {
    const Columns kept = keep(filter_list(Columns(select.columns), [&](ColumnId id) { return needed.contains(id); }));
    read_labelled(select, "(" + render(select, kept, [&](size_t i) { return labels_[kept[i]]; }) + ")", kept, kept);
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
    select.order_by = exprs_.keys(keys);
  }

  [[gnu::noinline]] void read_values(Select& select, const Values& values) {
    if (values.rows.empty()) {
      for (const ColumnId id : values.columns) compute(select, id, exprs_.text(*make_null(query_.column(id).type)));
      select.where = "FALSE";
    } else if (values.rows.size() > 1 || !values.columns.empty()) {
      const auto row_sql = [&](Exprs row) { return format("({})", row.empty() ? "1" : exprs_.list(row)); };
      read_labelled(select, format("(VALUES {})", join(values.rows, ", ", row_sql)), values.columns, values.columns);
      if (!values.columns.empty())
        select.from += format("({})", join(values.columns, ", ", [&](ColumnId id) { return quote(labels_[id], '"'); }));
    }
  }

  [[gnu::noinline]] void read_leaf(Select& select, const Node& node) {
    if (const auto* scan = node.as<Scan>()) {
      read(select, join(scan->table->path, ".", [](const Name& part) { return quote(part.text, '"'); }), scan->columns,
           [&](size_t i) { return scan->table->columns[scan->ordinals[i]].name.text; });
      if (!scan->conjuncts.empty()) select.where = exprs_.conjunction(scan->conjuncts);
      if (scan->limit != nullptr) select.limit = " LIMIT " + exprs_.count(*scan->limit);
    } else if (const auto* shared = node.as<SharedScan>()) {
      read_labelled(select, std::string(input_names_.at(shared->shared)), shared->columns, shared->sources);
    } else if (const auto* receive = node.as<Receive>()) {
      read_labelled(select, std::string(input_names_.at(receive)), receive->columns, receive->from->columns);
    } else {
      read_values(select, node.to<Values>());
    }
  }

  [[gnu::noinline]] void read_set_op(Select& into, const SetOp& set_op) {
    std::string sql;
    for (size_t k = 0; k < set_op.inputs.size(); ++k) {
      const Selected input = select(*set_op.inputs[k], ColumnSet(set_op.sources[k]));
      if (k > 0) sql.append(" ").append(name_of(set_op.type)).append(set_op.all ? " ALL " : " ");
      sql.append("(").append(render(*input, set_op.sources[k], [&](size_t i) { return labels_[set_op.columns[i]]; })) +=
          ')';
    }
    read_labelled(into, "(" + sql + ")", set_op.columns, set_op.columns);
  }

  [[gnu::noinline]] void add_join(Select& left, Select& right, const Join& join, const ColumnSet& needed) {
    for (Select* side : {&left, &right}) {
      if (!side->is_plain() || !side->where.empty() || side->from.empty()) wrap(*side, needed);
    }
    const bool crosses = join.type == JoinType::Inner && join.conjuncts.empty();
    left.from += format(" {} JOIN {}", crosses ? "CROSS" : name_of(join.type),
                        right.joins ? "(" + right.from + ")" : right.from);
    if (!crosses) left.from += " ON " + exprs_.conjunction(join.conjuncts);
    left.joins = true;
    if (join.type < JoinType::Semi) left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  }

  void add_aggregate(Select& select, const Aggregate& aggregate) {
    const auto listed = [&](Columns keys) { return join(keys, ", ", column_text_); };
    if (aggregate.sets.empty()) {
      select.group_by = aggregate.keys.empty() ? "()" : listed(aggregate.keys);
    } else {
      select.group_by =
          format("GROUPING SETS ({})",
                 join(aggregate.sets, ", ", [&](const ColumnSet& set) { return "(" + listed(set.list()) + ")"; }));
    }
    select.columns.assign(aggregate.keys.begin(), aggregate.keys.end());
    // A call may have the id of a column that the next one reads.
    std::vector<std::string> calls;
    for (const Call& call : aggregate.calls) calls.push_back(exprs_.call(call));
    for (size_t i = 0; i < calls.size(); ++i) compute(select, aggregate.calls[i].output, std::move(calls[i]));
  }

  // In a select list, DuckDB's unnest calls advance together and pad the shorter arrays.
  void add_unnest(Select& select, const Unnest& unnest, const ColumnSet& needed) {
    for (const Computed& item : unnest.items) compute(select, item.id, format("unnest({})", exprs_.text(*item.value)));
    if (unnest.ordinality) {
      const auto length = [&](const Computed& item) { return format("len({})", exprs_.text(*item.value)); };
      compute(select, *unnest.ordinality,
              format("unnest(range(1, greatest({}) + 1))", join(unnest.items, ", ", length)));
    }
    wrap(select, needed | select.computed);
  }

  [[gnu::noinline]] void add_operator(Select& select, const Node& node, const ColumnSet& needed,
                                      const ColumnSet& below) {
    if (const auto* limited = node.as<Sort>()) {
      sort(select, limited->keys, below);
      if (limited->limit != nullptr) select.limit = " LIMIT " + exprs_.count(*limited->limit);
      if (limited->offset != nullptr) select.limit += " OFFSET " + exprs_.count(*limited->offset);
      return;
    }
    if (const auto* project = node.as<Project>()) {
      if (project->computed.empty()) return;
      if (!select.limit.empty() || !select.order_by.empty() || select.computed.intersects(used_columns(node)))
        wrap(select, below);
      for (const Computed& column : project->computed) compute(select, column.id, exprs_.text(*column.value));
      return;
    }
    if (!select.is_plain() || (node.kind == Kind::Filter && !select.where.empty())) wrap(select, below);
    if (const auto* filter = node.as<Filter>()) select.where = exprs_.conjunction(filter->conjuncts);
    if (const auto* aggregate = node.as<Aggregate>()) add_aggregate(select, *aggregate);
    if (const auto* unnest = node.as<Unnest>()) add_unnest(select, *unnest, needed);
    if (const auto* window = node.as<Window>()) {
      for (const Call& call : window->calls) compute(select, call.output, exprs_.call(call, window->partition));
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
  DuckDbWriter exprs_;
  std::unordered_map<const void*, std::string_view> input_names_;
  uint32_t aliases_ = 0;
};

}  // namespace

std::string query_sql(const PlanView& plan) {
  const Labels labels(plan.query, Labels::Of::LogicalPlan);
  SqlWriter writer(plan, labels, DuckDbWriter::Sketches::Exact);
  std::string sql;
  size_t count = 0;
  for (const Shared* shared : plan.query.final_shared) {
    const std::string_view name = keep(format("{}{}", plan.query.edge_prefix, ++count));
    sql += format("{} {} AS MATERIALIZED ({})", count == 1 ? "WITH" : ",", name,
                  writer.statement(*shared->root, shared->columns));
    writer.name_input(shared, name);
  }
  sql.append(sql.empty() ? "" : " ").append(writer.result(*plan.query.root));
  return writer.replaced_a_sketch() ? "/* DuckDB lacks this query's sketches: their exact answers stand in. */ " + sql
                                    : sql;
}

std::string stage_sql(const PlanView& plan, const Labels& labels, const Stage& stage, List<Edge> edges) {
  return SqlWriter(plan, labels, DuckDbWriter::Sketches::ByName).stage(stage, edges);
}

std::optional<std::string> accumulator_sql(const PlanView& plan, const Labels& labels, const Stage& stage,
                                           List<Edge> edges) {
  bool differs = false;
  for_each_node(*stage.root, mask_of(Kind::Aggregate),
                [&](const Node& node) { differs |= std::ranges::any_of(calls_of(node), has_exact_accumulator); });
  if (!differs) return std::nullopt;
  return SqlWriter(plan, labels, DuckDbWriter::Sketches::ByNameWithExact).stage(stage, edges);
}

}  // namespace tufa::core
