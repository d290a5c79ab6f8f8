#include "binder/bind.h"
#include "binder/built.h"
#include "binder/conversion.h"
#include "plan/barriers.h"
#include "plan/build.h"
#include "plan/properties.h"
#include "types/time_zone.h"

// Row filters and column masks. plan/barriers.h says how they stay in force.
namespace tufa::core {
namespace {

// A policy has a Binding of its own, so it sees no WITH of the query, and shares no view with it.
class PolicyBinder {
 public:
  PolicyBinder(const Table& table, Relation& stored, Query& query)
      : table_(table),
        binding_{.query = query,
                 .catalog = *query.catalog,
                 .clock_has_zone = !is_utc(query.options.time_zone),
                 .is_in_policy = true},
        block_({binding_}, Clause::Where) {
    block_.visible = keep({&stored});
  }

  const Node* filter(const Node* plan, std::string_view sql) {
    if (sql.empty()) return plan;
    const auto filtered = [&](const Node* rows) {
      Condition condition = bind_condition(parse(sql), block_);
      return apply_condition(rows, condition);
    };
    const auto* project = plan->as<Project>();
    if (project == nullptr) return filtered(plan);
    // A view's columns that can fail are computed for the visible rows alone, unless the filter reads them.
    Vec<Computed> early;
    Vec<Computed> late;
    for (const Computed& column : project->computed) (is_leakproof(*column.value) ? early : late).push_back(column);
    const Node* visible = filtered(make_project(project->input(), early.list()));
    return outer_columns(*visible).empty() ? make_project(visible, late.list()) : filtered(plan);
  }

  // All masks read the stored values.
  const Node* mask(const Node* plan, List<std::pair<Name, std::string_view>> masks, Relation& relation,
                   ColumnSet& unmasked) {
    Query& query = block_.query;
    block_.clause = Clause::Scalar;
    Vec<Computed> masked;
    Vec<uint32_t> positions;
    for (const auto& [name, sql] : masks) {
      const ast::Identifier identifier{name};
      const std::optional<ColumnPlace> place = find_column(block_.visible, {&identifier, 1}, {});
      if (!place)
        fail(Code::UnknownColumn, {}, format("{} has no column {}", excerpt(table_.name()), excerpt(name.text)));
      if (!unmasked.contains(place->id()))
        fail(Code::DuplicateName, {}, format("{} has two masks", excerpt(name.text)));
      unmasked -= ColumnSet{place->id()};
      const Column stored = query.column(place->id());
      const Expr* value = explicit_cast(bind_expr(parse(sql), block_), stored.type, query, {});
      masked.push_back({query.add_column({stored.name, stored.type}), value});
      positions.push_back(place->position);
    }
    for (size_t i = 0; i < masked.size(); ++i) relation.replace_id(positions[i], masked[i].id);
    return make_project(apply_steps(plan, block_.pending), masked.list());
  }

 private:
  const ast::Expr& parse(std::string_view sql) {
    const ParsedExpr parsed = parse_fixed_expr(sql, block_.query);
    if (parsed.whole.parameters > 0) fail(Code::InvalidQuery, {}, "a policy cannot have parameters");
    binding_.clock_has_zone |= parsed.whole.converts_zones;
    return *parsed.syntax;
  }

  const Table& table_;
  Binding binding_;
  Block block_;
};

// While it lives, text has the meaning that the process gives it, whatever the query has set.
class ProcessMeaning {
 public:
  explicit ProcessMeaning(Query& query)
      : query_(query),
        options_(std::exchange(query.options, query.requester->process_options)),
        observer_(std::exchange(query.clause_observer, nullptr)) {}
  ProcessMeaning(const ProcessMeaning&) = delete;
  ProcessMeaning& operator=(const ProcessMeaning&) = delete;
  ~ProcessMeaning() {
    query_.options = options_;
    query_.clause_observer = observer_;
  }

 private:
  Query& query_;
  Options options_;
  ClauseObserver* observer_;
};

}  // namespace

TablePolicy policy_of(const Table& table, Span span, const Binding& binding) {
  Requester* requester = binding.query.requester;
  return requester != nullptr && !binding.is_in_policy ? requester->policy_of(table, span) : TablePolicy();
}

const Node* apply_policy(const TablePolicy& policy, const Table& table, const Node* plan, Relation& relation, Span span,
                         Query& query) {
  // The query may yet name any column, and the barrier must list them.
  const auto all_ids = [&] {
    Vec<ColumnId> ids;
    for (size_t i = 0; i < relation.size(); ++i) ids.push_back(relation.id(i));
    return ids.list();
  };
  ColumnSet unmasked(all_ids());
  // A filter on a view's column runs that column's expression, which must then not fail on a hidden row.
  const bool columns_can_fail = !policy.row_filter.empty() && computes_what_can_fail(*plan);
  try {
    const ProcessMeaning meaning(query);
    PolicyBinder binder(table, relation, query);
    plan = binder.mask(binder.filter(plan, policy.row_filter), policy.masks, relation, unmasked);
  } catch (const Failure& failure) {
    fail(failure.code == Code::LimitExceeded ? failure.code : Code::BadPolicy, span,
         format("in the policy of {}: {}", excerpt(table.full_name()), failure.message), failure.hint);
  }
  auto* barrier = make_node<Barrier>(plan);
  barrier->table = &table;
  barrier->hides_rows = !policy.row_filter.empty();
  barrier->columns = all_ids();
  barrier->unmasked = columns_can_fail ? ColumnSet() : unmasked;
  query.has_barriers = true;
  return barrier;
}

// The policy reads the view's columns, so those too must mean the same for every query. Such views thus have a Binding
// of their own, which shares nothing that was bound under the query's options.
Bound use_view_under_policy(const TablePolicy& policy, const Table& view, Binding& binding, Span span) {
  Query& query = binding.query;
  const ProcessMeaning meaning(query);
  if (binding.of_guarded_views == nullptr) {
    binding.of_guarded_views = make<Binding>(
        Binding{.query = query, .catalog = binding.catalog, .clock_has_zone = !is_utc(query.options.time_zone)});
    binding.of_guarded_views->of_guarded_views = binding.of_guarded_views;
  }
  Bound bound = use_view(view, *binding.of_guarded_views, span);
  Relation* relation = as_relation(bound, {{view.path.back()}}, query);
  const Node* plan = apply_policy(policy, view, bound.plan, *relation, span, query);
  Vec<OutputColumn> columns;
  for (size_t i = 0; i < relation->size(); ++i) columns.push_back({relation->column_name(i), relation->id(i)});
  // Its order is dropped, since that may be by a column that is masked.
  return {plan, columns.list()};
}

const Expr* bind_current_user(const ast::Identifier& name, Query& query) {
  if (!name.name.is_bare || !name.name.is("CURRENT_USER") || query.requester == nullptr) return nullptr;
  check_utf8(query.requester->user, name.span);
  return query.text(query.requester->user);
}

}  // namespace tufa::core
