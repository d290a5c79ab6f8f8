#include "views/stored_scan.h"

#include <algorithm>

#include "binder/bind.h"
#include "plan/build.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "views/components.h"
#include "views/importer.h"

namespace tufa::core {
namespace {

const Node* import_facts(const StoredView& view, Importer& import, Query& query) {
  Vec<const Node*> scans;
  for (const StoredSource& source : view.sources) {
    Scan* scan = copy_node(*source.scan);
    Vec<ColumnId> columns;
    for (const ColumnId column : scan->columns) columns.push_back(import.copy(column));
    scan->columns = columns.list();
    query.has_connectors |= scan->remote != nullptr;
    query.stored_views->tables_read.push_back(scan->table);
    scans.push_back(scan);
  }
  const Node* plan = scans[0];
  for (size_t i = 1; i < scans.size(); ++i) {
    const std::optional<Exprs>& on = view.sources[i].on;
    plan = make_join(on ? JoinType::Left : JoinType::Inner, plan, scans[i], import(on.value_or(Exprs())));
  }
  return make_guarded_filter(plan, import(view.conjuncts));
}

const Node* import_groups(const StoredTable& table, const Node* facts, Importer& import) {
  Vec<Call> calls;
  for (const Call& stored : table.calls) {
    const auto column = std::ranges::find(table.columns, &stored, &StoredColumn::call);
    const StoredSketches* sketches = column != table.columns.end() ? column->sketches : nullptr;
    Call call = import(stored).value_or(stored);
    if (sketches != nullptr) {
      call = {.function = sketches->writer,
              .args = keep({sketched_value(call, sketches->item)}),
              .tuning = sketches->writer->intermediate.tuning};
    }
    calls.push_back(call);
  }
  // A key may be a column of the facts, which is mapped anew here. So all that reads the facts comes first.
  Vec<Computed> computed;
  for (const Computed& key : table.keys) computed.push_back({key.id, import(key.value)});
  Vec<ColumnId> keys;
  for (Computed& key : computed) keys.push_back(key.id = import.copy(key.id));
  for (size_t i = 0; i < calls.size(); ++i) calls[i].output = import.copy(table.calls[i].output);
  return make_aggregate(make_project(facts, computed.list()), keys.list(), calls.list());
}

}  // namespace

ColumnId StoredScan::column(uint32_t ordinal) {
  if (const uint32_t* known = std::ranges::find(ordinals_, ordinal); known != ordinals_.end())
    return columns_[known - ordinals_.begin()];
  const Table& table = *table_->table;
  const TableColumn& source = table.columns[ordinal];
  ordinals_.push_back(ordinal);
  columns_.push_back(query_->add_column({source.name.text, source.type, table.name(), &table, &source}));
  return columns_.back();
}

const Node* StoredScan::scan(Columns columns) const {
  auto* scan = make_node<Scan>();
  scan->table = table_->table;
  scan->columns = columns;
  scan->ordinals = ordinals_.list();
  find_connector(*scan, {}, *query_);
  query_->stored_views->tables_read.push_back(scan->table);
  return scan;
}

const Expr* StoredScan::time() const {
  return make_leaf(Op::Literal, table_->table->columns[table_->time_column].type,
                   query_->literals.constant(view_->complete_until.value_or(Value())));
}

const Node* StoredScan::newer_rows(Vec<ColumnId>& columns) const {
  Importer import(*view_, *query_);
  const Node* plan = import_facts(*view_, import, *query_);
  const Expr* moment = import(table_->columns[table_->time_column].dimension);
  const Expr* is_newer = make_test(Op::GreaterOrEqual, {moment, time()});
  if (may_be_null(*moment, not_null_columns(*plan)))
    is_newer = make_test(Op::Or, {is_newer, make_test(Op::IsNull, {moment})});
  plan = make_filter(plan, keep({is_newer}));
  if (view_->is_grouped) plan = import_groups(*table_, plan, import);
  plan = make_guarded_filter(plan, import(view_->having));
  Vec<Computed> computed;
  for (size_t i = 0; i < ordinals_.size(); ++i) {
    columns.push_back(query_->add_column({query_->column(columns_[i]).name, query_->column(columns_[i]).type}));
    computed.push_back({columns.back(), import(table_->columns[ordinals_[i]].value)});
  }
  return make_project(plan, computed.list());
}

// The time is a dimension, so each row of the view lies wholly before it or does not. The two branches thus make the
// view as it would be now, and whatever is valid over the one is valid over the other.
const Node* StoredScan::build() {
  if (!view_->complete_until) return build_stored();
  const ColumnId moment = column(table_->time_column);
  const Columns stored = map_list(columns_.list(), [&](ColumnId id) { return query_->copy_column(id); });
  const Expr* is_older = make_test(Op::Less, {query_->reference(stored[position_in(columns_.list(), moment)]), time()});
  const Node* older = make_filter(scan(stored), keep({is_older}));
  Vec<ColumnId> computed;
  const Node* newer = newer_rows(computed);
  return make_union(keep({older, newer}), columns_.list(), keep({stored, computed.list()}));
}

}  // namespace tufa::core
