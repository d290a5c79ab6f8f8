#include "views/stored_view.h"

#include <algorithm>

#include "plan/estimates.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/driver.h"
#include "types/calendar.h"
#include "types/registry.h"
#include "views/equal_columns.h"

namespace tufa::core {
namespace {

bool reads_clock(const Expr& expr) {
  Workspace::check_stack();
  return (expr.op == Op::Call && expr.function->reads_clock) ||
         std::ranges::any_of(expr.args, [](const Expr* arg) { return reads_clock(*arg); });
}

// Empty unless the view joins the two by a foreign key.
List<KeyColumns> foreign_key_between(const Scan& child, const Scan& parent, const EqualColumns& equal,
                                     const Query& query) {
  Vec<KeyColumns> pairs;
  Vec<const Expr*> equalities;
  for (const ColumnId column : parent.columns) {
    const ColumnSet referring = equal.class_of(column) & output_of(child);
    if (referring.empty()) continue;
    pairs.push_back({referring.first(), column});
    equalities.push_back(make_test(Op::Equal, {query.reference(referring.first()), query.reference(column)}));
  }
  const bool is_key = is_foreign_key(pairs.list(), child, parent) && matches_at_most_once(parent, equalities.list());
  return is_key ? pairs.list() : List<KeyColumns>();
}

void find_optional_sources(Vec<StoredSource>& sources, Exprs conjuncts, const Query& query) {
  EqualColumns equal;
  ColumnSet filtered;
  for (const Expr* conjunct : conjuncts) {
    if (EqualColumns::is_equality(*conjunct)) {
      equal.add(*conjunct);
    } else {
      filtered |= conjunct->columns;
    }
  }
  // Keys may refer to each other in a ring, of which one table must stay.
  const auto hangs_on = [&](size_t source, size_t other) {
    while (source != other && !sources[source].foreign_key.empty()) source = sources[source].child;
    return source == other;
  };
  for (size_t i = sources.size(); i-- > 0;) {
    StoredSource& source = sources[i];
    ColumnSet own_filtered = filtered & output_of(*source.scan);
    if (source.on) source.is_optional = own_filtered.empty() && matches_at_most_once(*source.scan, *source.on);
    for (size_t child = 0; child < sources.size() && !source.on && !source.is_optional; ++child) {
      if (sources[child].scan->table->foreign_keys.empty() || hangs_on(child, i)) continue;
      const List<KeyColumns> key = foreign_key_between(*sources[child].scan, *source.scan, equal, query);
      ColumnSet beyond_key = own_filtered;
      for (const KeyColumns pair : key) beyond_key -= ColumnSet{pair.parent};
      if (!key.empty() && beyond_key.empty()) source = {source.scan, std::nullopt, true, child, key};
    }
  }
}

// Facts up to a Wednesday do not make that week's row complete.
Value at_start_of_unit(const Value& time, const Expr* dimension, const Query& query) {
  while (dimension->op == Op::Cast) dimension = dimension->args[0];
  if (dimension->op != Op::Call || dimension->function != &builtin("DATE_TRUNC") || dimension->arg(0).op != Op::Literal)
    return time;
  const bool is_date = time.kind == Value::Kind::Date;
  const Value moment = Value::of(Value::Kind::Timestamp, time.exact * (is_date ? micros_per_day : 1));
  const std::optional<Value> start =
      dimension->function->fold({{query.literals.values()[dimension->arg(0).id], moment}}, TypeId::Timestamp);
  return start && time.kind != Value::Kind::Exact ? Value::of(time.kind, start->exact / (is_date ? micros_per_day : 1))
                                                  : time;
}

}  // namespace

bool reads_clock(const Node& plan) {
  Vec<const Node*> roots(1, &plan);
  bool reads = false;
  for (size_t next = 0; next < roots.size(); ++next) {
    for_each_node(*roots[next], all_kinds, [&](const Node& node) {
      for_each_expr(node, [&](const Expr& expr) { reads = reads || reads_clock(expr); });
      const auto* reader = node.as<SharedScan>();
      if (reader != nullptr && std::ranges::find(roots, reader->shared->root) == roots.end())
        roots.push_back(reader->shared->root);
    });
  }
  return reads;
}

bool set_facts(StoredView& view, const SelectProjectJoin& facts) {
  Vec<StoredSource> sources;
  for (const SelectProjectJoin::Source& source : facts.sources()) {
    if (source.scan() == nullptr) return false;
    sources.push_back({source.scan(), source.on});
  }
  find_optional_sources(sources, facts.conjuncts(), *view.definition);
  view.sources = sources.list();
  view.conjuncts = facts.conjuncts();
  return true;
}

double estimate_stored_rows(StoredView& view) {
  Query& query = *view.definition;
  optimize(query, *RuleSet::builtin(), Phase::FilterPushdown, nullptr);
  const double rows = estimate_rows(*query.root, query);
  // Without statistics any join seems to multiply its rows, and few people store such a one.
  double largest = 1;
  for (const Table* table : query.tables) largest = std::max(largest, stored_rows(*table));
  return std::min(rows, largest);
}

void set_completeness(StoredView& view, const Completeness& completeness,
                      FunctionRef<std::optional<uint32_t>(size_t table)> find_column) {
  Vec<StoredTable> tables(view.tables);
  for (size_t i = 0; i < tables.size(); ++i) {
    const std::optional<uint32_t> ordinal = find_column(i);
    if (!ordinal || tables[i].columns[*ordinal].dimension == nullptr)
      fail(Code::BadCatalog, {}, format("completeUntil: it has no dimension {}", excerpt(completeness.column.text)));
    tables[i].time_column = *ordinal;
    view.complete_until = at_start_of_unit(time_of(completeness, tables[i].table->columns[*ordinal].type),
                                           tables[i].columns[*ordinal].dimension, *view.definition);
  }
  view.tables = tables.list();
}

}  // namespace tufa::core
