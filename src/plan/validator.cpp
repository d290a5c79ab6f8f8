#include "plan/validator.h"

#include <algorithm>

#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

// A bare NULL fits everywhere.
bool fits(Type a, Type b) { return same_representation(a, b) || a.is(TypeId::Null) || b.is(TypeId::Null); }

class Validator {
 public:
  Validator(const Query& query, std::string_view culprit) : query_(query), culprit_(culprit) {}

  void require(bool holds, std::string_view broken) const {
    if (!holds) fail(Code::Internal, {}, format("after {}, {}", culprit_, broken), "please report this query");
  }

  void check(const Node& node) {
    Vec<ColumnId> defined;
    add_defined_columns(node, defined);
    for (const ColumnId column : defined) {
      // ANY_VALUE of what was a group key keeps the key's id.
      const bool is_passed = node.kind == Kind::Aggregate && output_of(*node.input()).contains(column);
      require(is_passed || !defined_.contains(column), "a column is defined twice");
      defined_.add(column);
    }
    map_exprs(node, [&](const Expr* expr) { return check(*expr), expr; });
    if (const auto* filter = node.as<Filter>()) check_conditions(filter->conjuncts);
    if (const auto* project = node.as<Project>()) check_types(*project);
    if (const auto* aggregate = node.as<Aggregate>()) check_own(aggregate->keys, *node.input());
    if (const auto* window = node.as<Window>()) check_own(window->partition, *node.input());
    if (const auto* set_op = node.as<SetOp>()) check_sources(*set_op);
    if (const auto* join = node.as<Join>()) {
      check_conditions(join->conjuncts);
      require(join->type != JoinType::Mark, "a join is of type Mark");
      require(!outer_columns(*node.right()).intersects(output_of(*node.left())), "a join's right side reads its left");
    }
  }

 private:
  void check_conditions(Exprs conjuncts) const {
    for (const Expr* conjunct : conjuncts) require(fits(conjunct->type, TypeId::Boolean), "a condition is not BOOLEAN");
  }

  void check_own(Columns keys, const Node& input) const {
    require(ColumnSet(keys).subset_of(output_of(input)), "a key is not a column of the input");
  }

  void check_types(const Project& project) const {
    for (const Computed& column : project.computed) {
      require(fits(column.value->type, query_.column(column.id).type), "a column has changed its type");
    }
  }

  void check_sources(const SetOp& set_op) const {
    for (size_t input = 0; input < set_op.inputs.size(); ++input) {
      check_own(set_op.sources[input], *set_op.inputs[input]);
      require(std::ranges::equal(
                  set_op.sources[input], set_op.columns,
                  [&](ColumnId a, ColumnId b) { return fits(query_.column(a).type, query_.column(b).type); }),
              "the inputs of a set operation differ in type");
    }
  }

  void check(const Expr& expr) const {
    Workspace::check_stack();
    for (const Expr* arg : expr.args) check(*arg);
    require(expr.op != Op::Literal || !expr.type.is(TypeId::Boolean), "a truth value is a literal");
    if (expr.op == Op::And || expr.op == Op::Or || expr.op == Op::Not) check_conditions(expr.args);
    if (is_comparison(expr.op) || expr.op == Op::Same) {
      require(fits(expr.arg(0).type, expr.arg(1).type), "a comparison has operands of two types");
    }
    if (expr.op == Op::Case || expr.op == Op::Coalesce) {
      require(fits(expr.args.back()->type, expr.type), "a branch differs in type from its expression");
    }
  }

  const Query& query_;
  std::string_view culprit_;
  ColumnSet defined_;
};

}  // namespace

void validate(const Query& query, const Node& root, const ColumnSet& outer, std::string_view culprit) {
  Validator validator(query, culprit);
  for_each_node(root, root.kinds, [&](const Node& node) { validator.check(node); });
  validator.require(outer_columns(root).subset_of(outer), "a column is read where it does not exist");
}

void validate(Query& query, std::string_view culprit) {
  const Validator validator(query, culprit);
  for (const Shared* shared : query.shared_plans()) validate(query, *shared->root, {}, culprit);
  validate(query, *query.root, {}, culprit);
  validator.require(result_columns(query).subset_of(output_of(*query.root)), "a column of the result is missing");
  for (const Stage* stage : query.stages()) {
    validate(query, *stage->root, {}, culprit);
    validator.require(std::ranges::equal(ordered_output(*stage->root), stage->columns), "a stage lacks its columns");
    for_each_node(
        *stage->root, mask_of(Kind::Scan, Kind::Receive, Kind::Apply, Kind::SharedScan), [&](const Node& node) {
          const auto* receive = node.as<Receive>();
          const auto* scan = node.as<Scan>();
          validator.require(receive != nullptr ? (receive->distribution == Distribution::Singleton) != stage->parallel
                                               : scan != nullptr && (stage->parallel || scan->table->replicated),
                            "a stage reads what it cannot reach");
        });
  }
}

}  // namespace tufa::core
