#include "binder/bind.h"
#include "binder/built.h"
#include "binder/conversion.h"
#include "plan/build.h"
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
    Condition condition = bind_condition(parse(sql), block_);
    return apply_condition(plan, condition);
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
  const Options own_options = std::exchange(query.options, query.requester->process_options);
  ClauseObserver* const observer = std::exchange(query.clause_observer, nullptr);
  const auto restore = [&] {
    query.options = own_options;
    query.clause_observer = observer;
  };
  try {
    PolicyBinder binder(table, relation, query);
    plan = binder.mask(binder.filter(plan, policy.row_filter), policy.masks, relation, unmasked);
  } catch (const Failure& failure) {
    restore();
    fail(failure.code == Code::LimitExceeded ? failure.code : Code::BadPolicy, span,
         format("in the policy of {}: {}", excerpt(table.full_name()), failure.message), failure.hint);
  }
  restore();
  auto* barrier = make_node<Barrier>(plan);
  barrier->table = &table;
  barrier->hides_rows = !policy.row_filter.empty();
  barrier->columns = all_ids();
  barrier->unmasked = unmasked;
  query.has_barriers = true;
  return barrier;
}

const Expr* bind_current_user(const ast::Identifier& name, Query& query) {
  if (!name.name.is_bare || !name.name.is("CURRENT_USER") || query.requester == nullptr) return nullptr;
  check_utf8(query.requester->user, name.span);
  return query.text(query.requester->user);
}

}  // namespace tufa::core
