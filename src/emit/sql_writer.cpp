#include "emit/sql_writer.h"

#include <algorithm>
#include <unordered_set>

#include "emit/dialects/engine_writer.h"
#include "plan/equality.h"
#include "plan/guards.h"

// Names, and the clauses of one SELECT.
namespace tufa::core {
namespace {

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

// An engine moves a condition on these below the operator, even one that tells their equal values apart.
ColumnSet keys_that_group(const lowered::Node& input) {
  const lowered::Node* node = &input;
  while (std::holds_alternative<lowered::Project>(node->op)) node = node->inputs[0];
  if (const auto* window = std::get_if<lowered::Window>(&node->op))
    return ColumnSet(node->input_columns(window->partition));
  const auto* aggregate = std::get_if<lowered::Aggregate>(&node->op);
  return aggregate != nullptr ? ColumnSet(node->input_columns(aggregate->keys)) : ColumnSet();
}

}  // namespace

SqlWriter::SqlWriter(const PlanInstance& instance, Target target, DuckDbWriter::Sketches sketches)
    : instance_(instance), plan_(*instance.plan), dialect_(dialect_of(target)) {
  if (target == Target::DuckDb) {
    exprs_ = std::make_unique<DuckDbWriter>(*plan_.options, instance.values, column_text_, sketches);
  } else {
    exprs_ = std::make_unique<EngineWriter>(dialect_, *plan_.options, instance.values, column_text_);
    // In ORDER BY, an engine may take t1 for a column of the result that has this name.
    for (const ResultColumn& column : plan_.result) {
      const bool may_be_alias = column.name.size() > 1 && column.name.size() < 9 && to_lower(column.name[0]) == 't';
      if (may_be_alias)
        aliases_ = static_cast<uint32_t>(std::max<int64_t>(aliases_, parse_integer(column.name.substr(1)).value_or(0)));
    }
  }
}

std::string SqlWriter::label_sql(std::string_view name) const {
  return dialect_.takes_any_name && is_simple_name(name) ? std::string(name) : quoted_name(dialect_, name);
}

std::string SqlWriter::table_sql(List<Name> path) const {
  return join(path, ".", [&](const Name& part) { return quoted_name(dialect_, stored_name(dialect_, part)); });
}

// Most engines cut long names short, or fold more than ASCII letters. Either could make two names one.
std::string_view SqlWriter::label(ColumnId id) const {
  constexpr size_t longest = 50;
  const std::string_view name = instance_.name_of(id);
  if (dialect_.takes_any_name || (is_simple_name(name) && name.size() <= longest && name[0] != '_')) return name;
  const std::string_view tail = name.substr(name.rfind('.') + 1, longest);
  return keep(
      format("_{}_{}", instance_.plan->columns[id].labelled_as, !tail.empty() && is_simple_name(tail) ? tail : ""));
}

std::string SqlWriter::render(const Select& select, Columns columns,
                              FunctionRef<std::string_view(size_t)> name_at) const {
  std::string sql = select.hints.empty() ? "SELECT " : format("SELECT /*+ {} */ ", select.hints);
  if (columns.empty()) sql += '1';
  std::unordered_set<std::string> taken;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string_view text = column_text_(columns[i]);
    std::string name = label_sql(name_at(i));
    for (size_t suffix = i + 1; dialect_.needs_distinct_aliases && !taken.insert(name).second; ++suffix)
      name = label_sql(format("{}_{}", name_at(i), suffix));
    sql.append(i > 0 ? ", " : "").append(text);
    if (dialect_.needs_distinct_aliases || select.computed.contains(columns[i]) ||
        text.substr(text.find('.') + 1) != name)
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
void SqlWriter::read(Select& select, std::string table, Columns columns,
                     FunctionRef<std::string_view(size_t)> name_at) {
  const std::string alias = format("t{}", ++aliases_);
  for (size_t i = 0; i < columns.size(); ++i)
    column_text_.text[columns[i]] = format("{}.{}", alias, label_sql(name_at(i)));
  select = {.from = std::move(table.append(" AS ").append(alias)), .columns = {columns.begin(), columns.end()}};
}

void SqlWriter::read_labelled(Select& select, std::string table, Columns columns, Columns named_after) {
  read(select, std::move(table), columns, [&](size_t i) { return label(named_after[i]); });
}

void SqlWriter::wrap(Select& select, const ColumnSet& needed) {
  const Columns kept = keep(filter_list(Columns(select.columns), [&](ColumnId id) { return needed.contains(id); }));
  read_labelled(select, "(" + render(select, kept, [&](size_t i) { return label(kept[i]); }) + ")", kept, kept);
}

// The engine's own optimizer would move a condition that can fail below its guards, but not below an OFFSET.
// DuckDB 1.5 also makes an aggregate of a filtered row number, which loses rows and the expressions computed below it.
void SqlWriter::fence(Select& select, const lowered::Node& input, Exprs conjuncts, const ColumnSet& needed) {
  const auto needs_fence = [&](const Expr* each) {
    return can_fail_in_sql(each) && each->columns.intersects(ColumnSet(select.columns));
  };
  const bool is_guarded =
      dialect_.offset_is_a_fence && ((input.may_drop_rows && std::ranges::any_of(conjuncts, needs_fence)) ||
                                     !respects_equality(conjuncts, keys_that_group(input)));
  const auto reads_row_number = [&](ColumnId id) {
    return fenced_row_numbers_.contains(id) && columns_of(conjuncts).contains(id);
  };
  if (!is_guarded && std::ranges::none_of(select.columns, reads_row_number)) return;
  if (select.limit.empty()) select.limit = " OFFSET 0";
  wrap(select, needed);
}

void SqlWriter::compute(Select& select, ColumnId id, std::string text) {
  column_text_.text[id] = std::move(text);
  select.columns.push_back(id);
  select.computed.add(id);
}

void SqlWriter::sort(Select& select, List<SortKey> keys, const ColumnSet& needed) {
  const auto is_computed = [&](const SortKey& key) { return select.computed.intersects(key.value->columns); };
  if (!select.limit.empty() || !select.order_by.empty() || std::ranges::any_of(keys, is_computed)) wrap(select, needed);
  select.order_by = exprs_->keys(keys);
  select.order = keys;
}

SqlWriter::Selected SqlWriter::select_from(std::string_view table, const lowered::Node& node, Columns named_after) {
  auto fresh = std::make_unique<Select>();
  read_labelled(*fresh, std::string(table), node.output_columns(), named_after);
  return fresh;
}

}  // namespace tufa::core
