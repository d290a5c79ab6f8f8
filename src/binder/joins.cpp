#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/build.h"
#include "plan/properties.h"

namespace tufa::core {
namespace {

using Written = ast::JoinType;

JoinType type_of(Written join) {
  switch (join) {
    case Written::Left:
    case Written::Right: return JoinType::Left;
    case Written::Full: return JoinType::Full;
    case Written::Semi: return JoinType::Semi;
    case Written::Anti: return JoinType::Anti;
    default: return JoinType::Inner;
  }
}

List<ast::Identifier> common_names(Relations left, Relations right, Span span) {
  Vec<ast::Identifier> names;
  for (const ColumnPlace& place : all_columns(left)) {
    const ast::Identifier name{place.name(), span};
    if (find_column(right, {&name, 1}, span)) names.push_back(name);
  }
  return names.list();
}

ColumnPlace using_column(Relations side, const ast::Identifier& name, std::string_view which) {
  const std::optional<ColumnPlace> place = find_column(side, {&name, 1}, name.span);
  if (!place) {
    fail(Code::UnknownColumn, name.span,
         format("the {} side of this join has no column {}, or USING names it twice", which, excerpt(name.name.text)));
  }
  return *place;
}

struct Using {
  Vec<const Expr*> conjuncts;
  Vec<OutputColumn> merged;
  Vec<Computed> coalesced;
};

Using bind_using(const ast::Source& syntax, Relations left, Relations right, Block& block) {
  Query& query = block.query;
  Using result;
  for (const ast::Identifier& name : syntax.natural ? common_names(left, right, syntax.span) : syntax.using_columns) {
    const ColumnPlace a = using_column(left, name, "left");
    const ColumnPlace b = using_column(right, name, "right");
    const Expr* pair[] = {query.reference(a.id()), query.reference(b.id())};
    if (block.scope.binding.keeps_references()) {
      for (const Expr* side : pair) note_named_column(side->id, block.scope.binding);
    }
    const bool is_inequality =
        syntax.asof && syntax.match_condition == nullptr && &name == &syntax.using_columns.back();
    result.conjuncts.push_back(
        comparison(is_inequality ? Op::GreaterOrEqual : Op::Equal, pair[0], pair[1], name.span, block));
    if (syntax.join == Written::Semi || syntax.join == Written::Anti) continue;
    a.relation->merged.add(a.position);
    b.relation->merged.add(b.position);
    result.merged.push_back({a.name(), syntax.join == Written::Right ? b.id() : a.id()});
    if (syntax.join != Written::Full) continue;
    const Type type = unify(pair, "the columns of USING", query, name.span);
    result.merged.back().id = query.add_column({a.name().text, type});
    result.coalesced.push_back({result.merged.back().id, make_expr(Op::Coalesce, type, keep(Exprs(pair)))});
  }
  return result;
}

Condition bind_on(const ast::Expr& syntax, Block& block) {
  Condition on = bind_condition(syntax, block);
  if (block.scope.binding.keeps_references()) note_join_condition(on, block.scope.binding);
  return on;
}

Columns every_column(Relations relations) {
  Vec<ColumnId> columns;
  for (Relation* relation : relations) {
    for (size_t i = 0; i < relation->size(); ++i) columns.push_back(relation->id(i));
  }
  return ColumnSet(columns.list()).list();
}

void rename_columns(Relations relations, Columns from, Columns to) {
  for (Relation* relation : relations) {
    for (size_t i = 0; i < relation->size(); ++i) {
      const auto found = std::ranges::find(from, relation->id(i));
      if (found != from.end()) relation->replace_id(i, to[found - from.begin()]);
    }
  }
}

// A lateral subquery cannot keep its own unmatched rows, so FULL JOIN becomes the LEFT JOIN and those rows.
const Node* full_join_laterally(const ast::Source& syntax, const Source& left, const Source& right, Condition& on,
                                Block& block) {
  Query& query = block.query;
  const Columns left_columns = every_column(left.relations);
  const Columns right_columns = every_column(right.relations);
  if (!outer_columns(*left.plan).empty() || !outer_columns(*right.plan).empty()) {
    refuse(syntax.span, "a FULL JOIN that has a subquery in ON and an input that reads an outer query");
  }
  Shared* shared_left = query.share(left.plan, left_columns, "left");
  Shared* shared_right = query.share(right.plan, right_columns, "right");
  const Node* matched =
      join_laterally(JoinType::Left, Query::read_shared(shared_left), Query::read_shared(shared_right), on);

  const SharedScan* left_again = query.read_shared(shared_left, left_columns);
  const SharedScan* right_again = query.read_shared(shared_right, right_columns);
  const Columns first = concat(left_columns, right_columns);
  const Columns second = concat(left_again->columns, right_again->columns);
  rename_columns(block.visible, first, second);
  Condition on_again = bind_on(*syntax.on, block);
  Vec<Computed> nulls;
  Vec<ColumnId> padded;
  for (const ColumnId id : left_columns) {
    padded.push_back(query.copy_column(id));
    nulls.push_back({padded.back(), make_null(query.column(id).type)});
  }
  padded.append(right_again->columns);
  const Node* unmatched = make_project(join_laterally(JoinType::Anti, right_again, left_again, on_again), nulls.list());

  const Columns output = map_list(first, [&](ColumnId id) { return query.copy_column(id); });
  rename_columns(block.visible, second, output);
  if (block.scope.binding.keeps_references()) note_renaming(first, output, block.scope.binding);
  return make_union(keep({matched, unmatched}), output, keep({first, padded.list()}));
}

[[gnu::noinline]] Source join_sources(const ast::Source& syntax, const Source& left, Relations lateral, Block& block) {
  const JoinType type = type_of(syntax.join);
  const bool keeps_right = syntax.join == Written::Right || syntax.join == Written::Full;
  const uint32_t references = block.lateral_references;
  const Source right = bind_source(*syntax.right, keeps_right ? lateral : concat(lateral, left.relations), block);
  bool is_lateral = block.lateral_references != references && !keeps_right;
  check_distinct_names(left.relations, right.relations);
  if (ClauseObserver* observer = clause_observer_of(block)) {
    observer->source(*syntax.left, *left.plan);
    observer->source(*syntax.right, *right.plan);
  }
  block.visible = concat(left.relations, right.relations);
  Relations relations = yields_right_columns(type) ? block.visible : left.relations;

  const InClause in_on(block, Clause::On);
  Condition on = syntax.on != nullptr ? bind_on(*syntax.on, block) : Condition();
  const Using common = bind_using(syntax, left.relations, right.relations, block);
  if (!common.merged.empty()) relations = concat(keep({make<Relation>(common.merged.list())}), relations);
  Exprs conjuncts = concat(concat(on.plain, on.rest), common.conjuncts.list());
  const Node* first = left.plan;
  const Node* second = right.plan;
  if (syntax.asof) {
    if (!on.steps.empty()) refuse(syntax.on->span, "a subquery in the condition of an ASOF JOIN");
    const NearestMatch nearest = bind_asof(syntax, first, second, conjuncts, block);
    second = nearest.right;
    conjuncts = nearest.conjuncts;
    is_lateral |= nearest.is_lateral;
  }
  if (syntax.join == Written::Right) std::swap(first, second);
  if (!on.steps.empty()) {
    return {type == JoinType::Full ? full_join_laterally(syntax, left, right, on, block)
                                   : join_laterally(type, first, second, on),
            relations};
  }
  const Node* plan =
      is_lateral ? make_apply(type, first, second, conjuncts) : make_join(type, first, second, conjuncts);
  return {make_project(plan, common.coalesced.list()), relations};
}

}  // namespace

const Node* join_laterally(JoinType type, const Node* left, const Node* right, Condition& on) {
  if (type == JoinType::Inner) return apply_condition(make_apply(type, left, right), on);
  return make_apply(type, left, apply_condition(right, on));
}

Source bind_join(const ast::Source& syntax, Relations lateral, Block& block) {
  // A run of joins leans left, and can be longer than the stack is deep.
  Vec<const ast::Source*> run;
  run.push_back(&syntax);
  while (run.back()->left->kind == ast::Source::Kind::Join && run.back()->left->alias.name.empty())
    run.push_back(run.back()->left);
  Source joined = bind_source(*run.back()->left, lateral, block);
  for (; !run.empty(); run.pop_back()) {
    joined = join_sources(*run.back(), joined, lateral, block);
    check_depth(*joined.plan, run.back()->span, block.query);
  }
  return joined;
}

}  // namespace tufa::core
