#include "plan/query.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/recursion.h"
#include "plan/traverse.h"
#include "types/registry.h"

namespace tufa::core {

Query* Query::without_plan() const {
  auto* copy = make<Query>(options);
  copy->catalog = catalog;
  copy->literals = Literals(literals.values(), false);
  copy->parameter_types.append(parameter_types.list());
  copy->warnings.append(warnings.list());
  copy->worker_aggregates = worker_aggregates;
  copy->has_connectors = has_connectors;
  copy->working_tables = working_tables;
  copy->engine = engine;
  copy->columns_.append(columns_.list());
  return copy;
}

ColumnId Query::add_column(const Column& column) {
  const auto id = static_cast<ColumnId>(columns_.size());
  if (id == 0) columns_.reserve(32);
  columns_.push_back(column);
  columns_.back().reference = make_leaf(Op::Column, columns_.back().type, id);
  columns_.back().labelled_as = id;
  return id;
}

ColumnId Query::copy_column_with_label(ColumnId original) {
  const ColumnId copy = copy_column(original);
  columns_[copy].labelled_as = columns_[original].labelled_as;
  return copy;
}

const Expr* Query::integer(int64_t value, Type type) {
  return make_leaf(Op::Literal, type, literals.constant(Value::of_integer(value)));
}

Call Query::call(std::string_view function, Type type, std::initializer_list<const Expr*> args) {
  return {.function = &builtin(function), .output = add_column({keep(lower(function)), type}), .args = keep(args)};
}

Shared* Query::share(const Node* plan, Columns columns, std::string_view name) {
  has_shared = true;
  return make<Shared>(Shared{.root = plan,
                             .name = name,
                             .columns = columns,
                             .not_null = not_null_columns(*plan),
                             .working_tables = working_tables > 0 ? working_tables_read_by(*plan) : BitSet()});
}

const Node* Query::read_shared(Shared* shared) {
  auto* scan = make_node<SharedScan>();
  scan->shared = shared;
  scan->columns = scan->sources = shared->columns;
  return scan;
}

const SharedScan* Query::read_shared(Shared* shared, Columns sources) {
  auto* scan = make_node<SharedScan>();
  scan->shared = shared;
  scan->sources = sources;
  scan->columns = map_list(sources, [&](ColumnId source) { return copy_column(source); });
  return scan;
}

List<Shared*> Query::find_shared_plans() {
  if (!known_roots_.empty() && known_roots_.back() == root &&
      std::ranges::equal(known_shared_, known_roots_.first(known_shared_.size()), {}, &Shared::root))
    return known_shared_;
  // A chain of WITH clauses can be longer than the stack is deep.
  struct Step {
    Shared* shared;
    bool finishes;
  };
  const uint32_t found = ++last_mark_;
  const uint32_t entered = ++last_mark_;
  Vec<Step> steps;
  Vec<Shared*> ordered;
  const auto add_read_by = [&](const Node& plan) {
    const size_t first = steps.size();
    for_each_node(plan, mask_of(Kind::SharedScan), [&](const Node& node) {
      Shared* shared = node.to<SharedScan>().shared;
      if (shared->mark < found) {
        shared->mark = found;
        shared->readers = 0;
      }
      ++shared->readers;
      steps.push_back({shared, false});
    });
    std::reverse(steps.begin() + first, steps.end());
  };
  add_read_by(*root);
  while (!steps.empty()) {
    const Step step = steps.back();
    steps.pop_back();
    if (step.finishes) {
      ordered.push_back(step.shared);
    } else if (step.shared->mark != entered) {
      step.shared->mark = entered;
      steps.push_back({step.shared, true});
      add_read_by(*step.shared->root);
    }
  }
  Vec<const Node*> roots;
  for (const Shared* shared : ordered) roots.push_back(shared->root);
  roots.push_back(root);
  known_roots_ = roots.list();
  return known_shared_ = ordered.list();
}

bool Query::workers_support(const Function& aggregate) const {
  return aggregate.declaration != nullptr || !worker_aggregates ||
         std::ranges::find(*worker_aggregates, aggregate.name) != worker_aggregates->end();
}

void Query::warn(std::string_view message) {
  constexpr size_t most_warnings = 100;
  if (warnings.size() < most_warnings && std::ranges::find(warnings, message) == warnings.end()) {
    warnings.push_back(keep(message));
  }
}

Columns result_ids(const Query& query) {
  Vec<ColumnId> columns;
  columns.reserve(query.result.size());
  for (const ResultColumn& column : query.result) columns.push_back(column.id);
  return columns.list();
}

ColumnSet result_columns(const Query& query) {
  ColumnSet columns;
  for (const ResultColumn& column : query.result) columns.add(column.id);
  for (const SortKey& key : query.order) columns |= key.value->columns;
  return columns;
}

const Node* sort_result(const Query& query) {
  const Node* top = query.root;
  while (top->kind == Kind::Project) top = top->input();
  if (query.order.empty() || (top->kind == Kind::Sort && std::ranges::equal(top->to<Sort>().keys, query.order)))
    return query.root;
  auto* sort = make_node<Sort>(query.root);
  sort->keys = query.order;
  return sort;
}

const Node* select_result(const Query& query, const Node* root) {
  const Columns columns = result_ids(query);
  if (std::ranges::equal(ordered_output(*root), columns)) return root;
  Project* project = root->kind == Kind::Project ? copy_node(root->to<Project>()) : make_node<Project>(root);
  project->selected = columns;
  return project;
}

}  // namespace tufa::core
