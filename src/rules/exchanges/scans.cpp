#include <algorithm>

#include "plan/build.h"
#include "rules/exchanges/placement.h"

// Pushes column selection, filters and limits into a scan, as far as the catalog says that the table supports them.
namespace tufa::core {
namespace {

bool scan_evaluates(const Expr& expr, const ScanCapabilities& skills) {
  if (is_leaf(expr.op)) return true;
  Workspace::check_stack();
  return std::ranges::find(skills.filters, name_of(expr)) != skills.filters.end() &&
         std::ranges::all_of(expr.args, [&](const Expr* arg) { return scan_evaluates(*arg, skills); });
}

}  // namespace

const Node* with_columns_that_scan_gives(const Scan& scan, Query& query) {
  if (scan.table->scan.selects_columns) return &scan;
  Vec<ColumnId> columns(scan.table->columns.size(), UINT32_MAX);
  for (size_t i = 0; i < scan.columns.size(); ++i) columns[scan.ordinals[i]] = scan.columns[i];
  Vec<uint32_t> ordinals;
  for (const TableColumn& stored : scan.table->columns) {
    ordinals.push_back(static_cast<uint32_t>(ordinals.size()));
    if (columns[ordinals.back()] == UINT32_MAX)
      columns[ordinals.back()] = query.add_column({stored.name.text, stored.type, scan.alias});
  }
  Scan* whole = copy_node(scan);
  whole->columns = columns.list();
  whole->ordinals = ordinals.list();
  return whole;
}

const Node* filter_in_scan(const Filter& filter, const Node* input) {
  const auto* scan = input->as<Scan>();
  if (scan == nullptr || scan->table->scan.filters.empty()) return with_input(filter, input);
  // A conjunct that the scan has already may be a guard, so one that can fail must then stay above.
  const auto [inside, above] = (scan->conjuncts.empty() ? split_for_same_values : split_movable)(
      filter.conjuncts, [&](const Expr& each) { return scan_evaluates(each, scan->table->scan); });
  Scan* filtering = copy_node(*scan);
  filtering->conjuncts = concat(scan->conjuncts, inside);
  return make_filter(filtering, above);
}

const Node* limit_in_scan(const Node* input, const Expr* rows) {
  Workspace::check_stack();
  if (input->kind == Kind::Project) {
    const Node* limited = limit_in_scan(input->input(), rows);
    return limited != nullptr ? with_input(*input, limited) : nullptr;
  }
  if (input->kind != Kind::Scan || !input->to<Scan>().table->scan.limits) return nullptr;
  Scan* limited = copy_node(input->to<Scan>());
  limited->limit = rows;
  return limited;
}

}  // namespace tufa::core
