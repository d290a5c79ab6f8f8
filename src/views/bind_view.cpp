#include <algorithm>

#include "binder/bind.h"
#include "plan/build.h"
#include "plan/equality.h"
#include "plan/estimates.h"
#include "views/stored_view.h"

// A materialized view of the catalog as a StoredView.
namespace tufa::core {
namespace {

using Opens = SelectProjectJoin::Opens;

// Null if it reads more than the keys, or can tell apart facts that the keys do not.
const Expr* as_dimension(const Expr* value, const ComputedIndex& keys) {
  const bool follows_from_keys = value->columns.subset_of(keys.columns()) && respects_equality(*value, keys.columns());
  return follows_from_keys ? keys.inline_into(value) : nullptr;
}

void set_grouped_form(StoredView& view, StoredTable& table, Vec<StoredColumn>& columns, const Aggregate& aggregate,
                      const SelectProjectJoin& facts) {
  Vec<Computed> keys;
  for (const ColumnId key : aggregate.keys) keys.push_back({key, facts.normalize(view.definition->reference(key))});
  table.keys = keys.list();
  table.calls = map_list(aggregate.calls, [&](const Call& call) { return facts.normalize(call); });
  const ComputedIndex by_id(table.keys);
  for (StoredColumn& column : columns) {
    column.dimension = as_dimension(column.value, by_id);
    const auto call = std::ranges::find(table.calls, column.value->id, &Call::output);
    if (column.value->is_column() && call != table.calls.end()) column.call = &*call;
  }
}

// Gives the reason why it has no such form, if that is so.
std::string_view set_form(StoredView& view, StoredTable& table, const Bound& bound) {
  Query& query = *view.definition;
  if (reads_clock(*bound.plan)) return "its definition reads the clock, which has moved on since it was built";
  const SelectProjectJoin top(*bound.plan, query, Opens::All);
  const Aggregate* aggregate = top.aggregate();
  std::optional<SelectProjectJoin> below;
  if (aggregate != nullptr) below.emplace(*aggregate->input(), query, Opens::All);
  if ((aggregate != nullptr && !aggregate->sets.empty()) || !set_facts(view, below ? *below : top))
    return "it has more than tables, filters, inner or left joins and one GROUP BY";
  Vec<StoredColumn> columns;
  for (const OutputColumn& column : bound.columns) {
    const Expr* value = top.normalize(query.reference(column.id));
    columns.push_back({value, value});
  }
  if (below) {
    view.is_grouped = true;
    view.having = top.conjuncts();
    set_grouped_form(view, table, columns, *aggregate, *below);
  }
  table.columns = columns.list();
  // Whether the stored column kept the collation is the engine's affair.
  const auto has_collation = [](const StoredColumn& column) { return !is_hashable(column.value->type); };
  return std::ranges::any_of(table.columns, has_collation) ? "it has text with a collation" : "";
}

// A row stands for one group, so the keys are unique if they are all there.
List<List<uint32_t>> unique_keys_of(const StoredTable& table) {
  Vec<uint32_t> ordinals;
  for (const Computed& key : table.keys) {
    const auto is_it = [&](const StoredColumn& column) {
      return column.value->is_column() && column.value->id == key.id;
    };
    const auto found = std::ranges::find_if(table.columns, is_it);
    if (found == table.columns.end()) return {};
    ordinals.push_back(static_cast<uint32_t>(found - table.columns.begin()));
  }
  return ordinals.empty() ? List<List<uint32_t>>() : keep({ordinals.list()});
}

// A column that is passed on has its source's values, though perhaps not as often.
ColumnStatistics inherited_statistics(const Column& column, const StoredView& view) {
  if (column.source == nullptr || column.table == nullptr) return {};
  ColumnStatistics statistics = column.source->statistics;
  if (statistics.distinct) statistics.distinct = std::min(*statistics.distinct, view.rows);
  if (statistics.nulls) *statistics.nulls *= view.rows / stored_rows(*column.table);
  if (view.is_grouped || !view.why_unmatchable.empty()) statistics.distribution = nullptr;
  return statistics;
}

// Its text is read against today's tables, and its rows came from those of the day that it was made.
void check_unchanged(const Table& declared, const StoredView& view) {
  const Query& query = *view.definition;
  const auto reads_same_columns = [&](const Table& now, const Table& before) {
    for (ColumnId id = 0; id < query.column_count(); ++id) {
      const Column& column = query.column(id);
      if (column.table != &now || column.source == nullptr) continue;
      const auto same = std::ranges::find(before.columns, column.source->id, &TableColumn::id);
      if (same == before.columns.end() || same->type != column.source->type) return false;
    }
    return true;
  };
  for (const Table* now : view.reads) {
    auto before = std::ranges::find(declared.made_from, now->id, &Table::id);
    if (before == declared.made_from.end())
      before = std::ranges::find_if(declared.made_from,
                                    [&](const Table* each) { return std::ranges::equal(each->path, now->path); });
    if (now->declaration == nullptr || before == declared.made_from.end()) continue;
    if ((*before)->id != now->id || (*before)->view != now->view || !reads_same_columns(*now, **before))
      fail(Code::BadCatalog, {}, format("{} has changed since the view was made", dotted(now->path)));
  }
}

// Each engine has its own name for a column that is given none.
void check_named(const Bound& bound) {
  for (size_t i = 0; i < bound.columns.size(); ++i) {
    const std::string_view name = bound.columns[i].name.text;
    if (name == unnamed_column(i) || name.starts_with("approx_count_distinct_p14("))
      fail(Code::BadCatalog, {}, format("its column {} needs a name, given with AS", i + 1));
  }
}

Table* make_stored_table(const Table& declared, const Bound& bound, const StoredView& view) {
  const Query& query = *view.definition;
  // A table that the view reads may have changed since those facts were given.
  const auto is_same_column = [](const TableColumn& stated, const ResultColumn& now) {
    return stated.name.is(now.name) && stated.type.id == now.type.id;
  };
  const bool has_facts =
      declared.stored != nullptr && std::ranges::equal(declared.stored->columns, query.result, is_same_column);
  auto* table = make<Table>(has_facts ? *declared.stored : Table());
  Vec<TableColumn> columns;
  for (const ResultColumn& result : query.result) {
    const size_t ordinal = columns.size();
    const bool is_stated = has_facts && table->columns[ordinal].statistics.distinct;
    columns.push_back(
        {bound.columns[ordinal].name, result.type, !result.nullable,
         is_stated ? table->columns[ordinal].statistics : inherited_statistics(query.column(result.id), view)});
  }
  table->path = declared.path;
  table->implied_schema = declared.implied_schema;
  table->columns = columns.list();
  table->rows = view.rows;
  index_columns(*table, {});
  return table;
}

}  // namespace

const StoredView* bind_materialized_view(const Table& declared, const Catalog& catalog, const Options& options) {
  Query& query = *make<Query>(options);
  use_catalog(catalog, query);
  const Bound bound = bind_described(declared, catalog, query);
  if (!query.parameter_types.empty()) fail(Code::InvalidQuery, {}, "a view cannot have parameters");
  set_result(bound, {}, query);
  query.views.push_back(&declared);
  auto* view = make<StoredView>(StoredView{.name = keep(declared.full_name()),
                                           .definition = &query,
                                           .reads = concat(query.tables.list(), query.views.list())});
  check_unchanged(declared, *view);
  check_named(bound);
  StoredTable stored{};
  view->why_unmatchable = set_form(*view, stored, bound);
  const bool has_rows = declared.stored != nullptr && declared.stored->rows;
  view->rows = has_rows ? stored_rows(*declared.stored) : estimate_stored_rows(*view);
  Table* table = make_stored_table(declared, bound, *view);
  if (view->why_unmatchable.empty()) table->keys = unique_keys_of(stored);
  stored.table = table;
  view->tables = keep({stored});
  if (const Completeness* completeness = declared.complete_until) {
    if (!view->why_unmatchable.empty())
      fail(Code::BadCatalog, {}, format("it cannot have completeUntil, since {}", view->why_unmatchable));
    set_completeness(*view, *completeness, [&](size_t /*table*/) { return table->find_column(completeness->column); });
  }
  return view;
}

}  // namespace tufa::core
