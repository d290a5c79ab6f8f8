#include <algorithm>

#include "binder/bind.h"
#include "parser/parser.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

// A scan with filters and columns costs less to repeat than to hold, and can take each reader's filters.
bool is_cheap(const Node* plan) {
  constexpr uint32_t deepest = 4;
  if (plan->depth > deepest) return false;
  while ((plan->kind == Kind::Filter || plan->kind == Kind::Project) && !is_volatile(*plan)) plan = plan->input();
  return plan->kind == Kind::Scan;
}

Bound bind_definition(const NamedQuery& named, Binding& binding) {
  const std::optional<Bound> recursive = named.may_recurse ? bind_recursion(named, binding) : std::nullopt;
  Bound bound = recursive ? *recursive : bind_query(*named.query, {binding, named.outer, named.previous});
  if (named.alias.columns.empty()) return bound;
  Relation* renamed = as_relation(bound, named.alias, binding.query);
  Vec<OutputColumn> columns;
  for (size_t i = 0; i < renamed->size(); ++i) columns.push_back({renamed->column_name(i), renamed->id(i)});
  bound.columns = columns.list();
  return bound;
}

void define(NamedQuery& named, Binding& binding) {
  named.bound = bind_definition(named, binding);
  const Node* plan = named.bound.plan;
  // One that reads an outer query's row has no single result to share. Lineage runs nothing, so it binds each once.
  if (!binding.keeps_references() && (is_cheap(plan) || (named.outer != nullptr && !outer_columns(*plan).empty())))
    return;
  ColumnSet columns;
  for (const OutputColumn& column : named.bound.columns) columns.add(column.id);
  for (const SortKey& key : named.bound.order) columns.add(key.value->id);
  named.shared = binding.query.share(plan, columns.list(), named.alias.name.name.text);
}

NamedQuery* read_view(const Table& view, Binding& binding) {
  Query& query = binding.query;
  const Scanned text = Scanner(view.view).next_statement();
  const auto first_slot = static_cast<Slot>(query.literals.values().size());
  for (const Value& literal : text.literals) query.literals.constant(literal);
  Vec<ast::Identifier> columns;
  for (const TableColumn& column : view.columns) columns.push_back({column.name});
  const Parsed parsed = parse_query(text, 0, first_slot, query.options.nesting);
  binding.clock_has_zone |= parsed.converts_zones;
  if (&view == binding.described) {
    query.parameter_types.resize(parsed.parameters, Type());
    query.parameter_names = parsed.parameter_names;
  } else if (parsed.parameters > 0) {
    fail(Code::InvalidQuery, {}, "a view cannot have parameters");
  }
  return make<NamedQuery>(
      NamedQuery{.alias = {{view.path.back()}, columns.list()}, .query = parsed.query, .view = &view});
}

}  // namespace

NamedQuery* find_named_query(NamedQuery* last, const Name& name) {
  while (last != nullptr) {
    if (last->alias.name.name == name) return last;
    if (const WithClauses* siblings = last->siblings) {
      for (const NamePosition& other : candidates(siblings->index, name)) {
        if (other.position < last->position && siblings->defined[other.position]->alias.name.name == name)
          return siblings->defined[other.position];
      }
      last = siblings->defined[0];
    }
    last = last->previous;
  }
  return nullptr;
}

NamedQuery* define_with_clauses(List<ast::With> clauses, Scope scope) {
  Vec<NamePosition> index;
  for (const ast::With& clause : clauses)
    index.push_back({clause.alias.name.name.hash, static_cast<uint32_t>(index.size())});
  std::ranges::sort(index);
  NamedQuery* last = scope.named;
  WithClauses* siblings = clauses.size() > 1 ? make<WithClauses>(WithClauses{index.list()}) : nullptr;
  for (const ast::With& clause : clauses) {
    const ast::Identifier& name = clause.alias.name;
    for (const NamePosition& other : candidates(index.list(), name.name)) {
      if (&clauses[other.position] >= &clause || !(clauses[other.position].alias.name.name == name.name)) continue;
      fail(Code::DuplicateName, name.span, format("WITH defines {} twice", excerpt(name.name.text)));
    }
    last = make<NamedQuery>(NamedQuery{.alias = clause.alias,
                                       .query = clause.query,
                                       .outer = scope.outer,
                                       .previous = last,
                                       .may_recurse = clause.recursive,
                                       .siblings = siblings,
                                       .position = static_cast<uint32_t>(&clause - clauses.data())});
    if (siblings != nullptr) siblings->defined.push_back(last);
    define(*last, scope.binding);
  }
  return last;
}

Bound use_named_query(NamedQuery& named, Binding& binding) {
  if (named.recursion != nullptr) return read_working_table(named, binding.query);
  const bool is_first = !std::exchange(named.is_used, true);
  if (named.shared == nullptr) {
    if (is_first) return named.bound;
    // Those that read each other twice double at each step.
    if (!is_cheap(named.bound.plan) && ++binding.correlated_copies > binding.query.options.plan_depth) {
      fail(Code::LimitExceeded, {},
           format("a WITH that reads an outer row is copied for each use, here more than {} times",
                  binding.query.options.plan_depth),
           "the setting query.max.plan.depth is the limit");
    }
    return bind_definition(named, binding);
  }
  // Lineage must tell what one reader does with a column from what the others do.
  if (is_first && !binding.keeps_references())
    return {Query::read_shared(named.shared), named.bound.columns, named.bound.order};
  return read_under_new_ids(named.shared, named.bound, binding.query);
}

Bound read_under_new_ids(Shared* shared, const Bound& bound, Query& query) {
  const SharedScan* scan = query.read_shared(shared, shared->columns);
  const auto renewed = [&](ColumnId id) {
    return scan->columns[std::ranges::lower_bound(scan->sources, id) - scan->sources.begin()];
  };
  Vec<OutputColumn> columns(bound.columns);
  for (OutputColumn& column : columns) column.id = renewed(column.id);
  Vec<SortKey> order(bound.order);
  for (SortKey& key : order) key.value = query.reference(renewed(key.value->id));
  return {scan, columns.list(), order.list()};
}

Bound use_view(const Table& view, Binding& binding, Span span) {
  NamedQuery* const* known = std::ranges::find(binding.views, &view, &NamedQuery::view);
  NamedQuery* named = known == binding.views.end() ? nullptr : *known;
  if (named != nullptr && named->bound.plan == nullptr)
    refuse(span, format("the recursive view {}", excerpt(view.name())));
  try {
    ++binding.view_depth;
    const Table* outer_view = std::exchange(binding.view, &view);
    if (named == nullptr) {
      binding.views.push_back(named = read_view(view, binding));
      define(*named, binding);
    }
    const Bound bound = use_named_query(*named, binding);
    --binding.view_depth;
    binding.view = outer_view;
    return bound;
  } catch (Failure& failure) {
    // Its span is in the view's text, which the reader of the error does not have.
    if (!failure.message.starts_with("in view "))
      failure.message = format("in view {}: {}", excerpt(view.name()), failure.message);
    failure.span = span;
    throw;
  }
}

}  // namespace tufa::core
