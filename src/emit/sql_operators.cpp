#include <algorithm>

#include "emit/sql_writer.h"
#include "physical/names.h"

// Each operator as clauses of a SELECT, apart from those in sql_joins.cpp.
namespace tufa::core {
namespace {

// Whether it yields rows of one table, and computes nothing.
bool only_filters_a_table(const lowered::Node* node) {
  for (;; node = node->inputs[0]) {
    const auto* project = std::get_if<lowered::Project>(&node->op);
    if (project != nullptr ? !project->computed.empty() : !std::holds_alternative<lowered::Filter>(node->op)) break;
  }
  return std::holds_alternative<lowered::Scan>(node->op) || std::holds_alternative<lowered::Receive>(node->op);
}

std::string without_signed_zero(std::string_view value, std::string_view type) {
  return format("CAST({} + 0 AS {})", value, type);
}

}  // namespace

std::string SqlWriter::stage(const lowered::Stage& stage) {
  if (const auto* write = std::get_if<lowered::Write>(&stage.root->op))
    return written_rows(*write, *stage.root->inputs[0]);
  if (&stage == &plan_.stages.back()) return result(*stage.root);
  return render(*select(*stage.root, ColumnSet(stage.columns)), stage.columns,
                [&](size_t i) { return label(stage.columns[i]); });
}

std::string SqlWriter::shared_query(const lowered::Stage& shared) {
  if (!dialect_.materializes_with && shared.must_run_once)
    exprs_->cannot_say("a subquery that is read twice and has a LIMIT or a volatile call",
                       "the engine would run it twice, perhaps to different rows");
  return format("{}({})", dialect_.materializes_with ? "MATERIALIZED " : "", stage(shared));
}

ColumnSet SqlWriter::with_sort_columns(Columns columns, List<SortKey> order) {
  ColumnSet needed(columns);
  for (const SortKey& key : order) needed |= key.value->columns;
  return needed;
}

// SQL keeps no order through a subquery, so the outermost SELECT states it.
void SqlWriter::state_order(Select& top, List<SortKey> order, const ColumnSet& needed) {
  if (!order.empty() && !std::ranges::equal(top.order, order)) sort(top, order, needed);
}

std::string SqlWriter::result(const lowered::Node& root) {
  Vec<ColumnId> columns;
  for (const ResultColumn& column : plan_.result) columns.push_back(column.id);
  const ColumnSet needed = with_sort_columns(columns.list(), plan_.order);
  const Selected top = select(root, needed);
  state_order(*top, plan_.order, needed);
  const ColumnSet distinct_columns(columns.list());
  for (const ColumnId id : distinct_columns.list()) {
    if (!instance_.type_of(id).is_nested()) continue;
    std::string sql = exprs_->result_sql(std::string(column_text_(id)), instance_.type_of(id));
    if (sql != column_text_(id)) compute(*top, id, std::move(sql));
  }
  return render(*top, columns.list(), [&](size_t i) { return plan_.result[i].name; });
}

SqlWriter::Selected SqlWriter::select(const lowered::Values& values, const lowered::Node& node,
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
      fresh->from += format("({})", join(columns, ", ", [&](ColumnId id) { return quoted_name(dialect_, label(id)); }));
  }
  return fresh;
}

SqlWriter::Selected SqlWriter::select(const lowered::Scan& scan, const lowered::Node& node,
                                      const ColumnSet& /*needed*/) {
  auto fresh = std::make_unique<Select>();
  read(*fresh, table_sql(scan.path()), node.output_columns(),
       [&](size_t i) { return stored_name(dialect_, scan.table->columns[scan.stored[i]].name); });
  for (const ColumnId id :
       scan.table->is_of_cube&& dialect_.ingests_times_as_numbers ? node.output_columns() : Columns()) {
    const Type type = instance_.type_of(id);
    std::string& text = column_text_.text[id];
    if (type.is(TypeId::Boolean)) text = format("({} = 1)", text);
    if (type.has_date() || type.is(TypeId::TimestampTz))
      text = format("CAST(MILLIS_TO_TIMESTAMP({}) AS {})", text, exprs_->type_name(type));
  }
  if (!scan.conjuncts.empty()) fresh->where = exprs_->conjunction(scan.conjuncts);
  if (scan.limit != nullptr) fresh->limit = " LIMIT " + exprs_->count(*scan.limit);
  return fresh;
}

SqlWriter::Selected SqlWriter::select(const lowered::SharedScan& scan, const lowered::Node& node,
                                      const ColumnSet& /*needed*/) {
  return select_from(scan.from->table_name, node, scan.sources);
}

SqlWriter::Selected SqlWriter::select(const lowered::Receive& receive, const lowered::Node& node,
                                      const ColumnSet& /*needed*/) {
  return select_from(receive.name, node, receive.from->columns);
}

SqlWriter::Selected SqlWriter::select(const lowered::SetOp& set_op, const lowered::Node& node,
                                      const ColumnSet& /*needed*/) {
  if (!dialect_.has_set_operations) exprs_->cannot_say(name_of(set_op.type));
  std::string sql;
  for (size_t k = 0; k < node.inputs.size(); ++k) {
    const Columns sources = node.input_columns(set_op.sources[k], k);
    const Selected input = select(*node.inputs[k], ColumnSet(sources));
    for (const ColumnId id : dialect_.hashes_signed_zeros ? sources : Columns()) {
      if (instance_.type_of(id).is_floating() && !(set_op.all && name_of(set_op.type) == "UNION"))
        compute(*input, id, without_signed_zero(column_text_(id), exprs_->type_name(instance_.type_of(id))));
    }
    if (k > 0) sql.append(" ").append(name_of(set_op.type)).append(set_op.all ? " ALL " : " ");
    sql.append("(").append(render(*input, sources, [&](size_t i) { return label(node.output[i].id); })) += ')';
  }
  return select_from("(" + sql + ")", node, node.output_columns());
}

void SqlWriter::add(const lowered::Aggregate& aggregate, const lowered::Node& node, Select& select,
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
  for (const ColumnId id : dialect_.hashes_signed_zeros ? keys.list() : Columns()) {
    if (instance_.type_of(id).is_floating())
      compute(select, id, without_signed_zero(column_text_(id), exprs_->type_name(instance_.type_of(id))));
  }
  if (!aggregate.sets.empty()) {
    select.group_by = format("GROUPING SETS ({})", join(aggregate.sets, ", ", [&](lowered::Ordinals set) {
                               return "(" + listed(node.input_columns(set)) + ")";
                             }));
    if (dialect_.empty_set_needs_aggregate) select.group_by += " HAVING count(*) >= 0";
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
void SqlWriter::add_row_for_no_input(Select& select, const lowered::Aggregate& aggregate) {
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

void SqlWriter::add(const lowered::Sort& limited, const lowered::Node& /*node*/, Select& select,
                    const ColumnSet& below) {
  sort(select, limited.keys, below);
  if (limited.limit != nullptr) select.limit = " LIMIT " + exprs_->count(*limited.limit);
  if (limited.offset != nullptr)
    select.limit.insert(dialect_.offset_precedes_limit ? 0 : select.limit.size(),
                        " OFFSET " + exprs_->count(*limited.offset));
}

void SqlWriter::add(const lowered::Project& project, const lowered::Node& node, Select& select,
                    const ColumnSet& below) {
  if (project.needs_fence) fence_barrier(project, select, below);
  if (project.computed.empty()) return;
  if (!select.limit.empty() || !select.order_by.empty() || select.computed.intersects(node.reads)) wrap(select, below);
  for (const Computed& column : project.computed) compute(select, column.id, exprs_->text(*column.value));
}

void SqlWriter::add(const lowered::Filter& filter, const lowered::Node& node, Select& select, const ColumnSet& below) {
  fence(select, *node.inputs[0], filter.conjuncts, below);
  if (!select.is_plain() || !select.where.empty()) wrap(select, below);
  select.where = exprs_->conjunction(filter.conjuncts);
}

void SqlWriter::add(const lowered::Window& window, const lowered::Node& node, Select& select, const ColumnSet& below) {
  if (!select.is_plain()) wrap(select, below);
  const Columns partition = node.input_columns(window.partition);
  const bool fences = dialect_.fences_row_numbers && !only_filters_a_table(node.inputs[0]);
  for (const lowered::Call& call : window.calls) {
    compute(select, call.applied->output, exprs_->call_sql(call, partition));
    if (fences && call.applied->function->name == "ROW_NUMBER") fenced_row_numbers_.add(call.applied->output);
  }
}

// In the arena, so that a deep plan takes little stack.
const ColumnSet& SqlWriter::needed_below(const lowered::Node& node, const ColumnSet& needed) {
  return std::holds_alternative<lowered::Aggregate>(node.op) ? node.reads : *make<ColumnSet>(needed | node.reads);
}

// An operator that fills a clause of its input's SELECT.
template <class Operator>
SqlWriter::Selected SqlWriter::select(const Operator& op, const lowered::Node& node, const ColumnSet& needed) {
  const ColumnSet& below = needed_below(node, needed);
  Selected input = select(*node.inputs[0], below);
  add(op, node, *input, below);
  return input;
}

SqlWriter::Selected SqlWriter::select(const lowered::Apply& /*apply*/, const lowered::Node& /*node*/,
                                      const ColumnSet& /*needed*/) {
  fail(Code::Internal, {}, "a subquery is left in a plan that is to be written as SQL");
}

void SqlWriter::check_arrays(const lowered::Node& node, const ColumnSet& needed) const {
  for (const auto& column : node.output) {
    if (column.nullable && needed.contains(column.id) && instance_.type_of(column.id).is_nested())
      exprs_->cannot_say("an array that may be NULL", "it has no such arrays: declare the column NOT NULL");
  }
}

SqlWriter::Selected SqlWriter::select(const lowered::Node& node, const ColumnSet& needed) {
  Workspace::check_stack();
  if (!dialect_.has_null_arrays) check_arrays(node, needed);
  Selected selected = std::visit([&](const auto& op) { return this->select(op, node, needed); }, node.op);
  if (dialect_.takes_options_and_hints && selected->hints.find(node.hint_text) == std::string::npos)
    selected->hints.append(selected->hints.empty() ? "" : ", ").append(node.hint_text);
  return selected;
}

}  // namespace tufa::core
