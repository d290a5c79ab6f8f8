#include "rules/exchanges/fields_read.h"

#include <algorithm>

#include "plan/traverse.h"

namespace tufa::core {

FieldsRead::FieldsRead(Query& query) : query_(query), whole_(result_columns(query)) {
  for (const Shared* shared : query.shared_plans()) {
    whole_ |= ColumnSet(shared->columns);
    add_tree(*shared->root);
  }
  add_tree(*query.root);
  // So a path comes right before those within it.
  std::ranges::sort(accesses_, [](const Access& a, const Access& b) {
    return a.column != b.column ? a.column < b.column : std::ranges::lexicographical_compare(a.names, b.names);
  });
}

void FieldsRead::add_tree(const Node& root) {
  for_each_node(root, all_kinds, [&](const Node& node) {
    whole_ |= used_columns(*map_exprs(node, [&](const Expr* expr) { return without_accesses(expr); }));
  });
}

// Notes each chain of field accesses that starts at a column, and puts NULL in its place.
const Expr* FieldsRead::without_accesses(const Expr* expr) {
  Workspace::check_stack();
  Vec<std::string_view> names;
  const Expr* row = expr;
  for (; is_field_access(*row); row = row->args[0])
    names.push_back(query_.literals.pin(row->arg(1).id, "the field of that name").text);
  if (names.empty() || !row->is_column())
    return with_args(*row, map_list(row->args, [&](const Expr* arg) { return without_accesses(arg); }));
  std::ranges::reverse(names);
  accesses_.push_back({row->id, names.list()});
  return make_null(expr->type);
}

List<FieldPath> FieldsRead::paths_in(const Scan& scan) const {
  Vec<FieldPath> paths;
  for (uint32_t position = 0; position < scan.columns.size(); ++position) {
    if (whole_.contains(scan.columns[position])) continue;
    List<std::string_view> last;
    for (const Access& access : std::ranges::equal_range(accesses_, scan.columns[position], {}, &Access::column)) {
      if (!last.empty() && std::ranges::mismatch(last, access.names).in1 == last.end()) continue;
      last = access.names;
      paths.push_back({position, last});
    }
  }
  return paths.list();
}

}  // namespace tufa::core
