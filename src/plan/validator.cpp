#include "plan/validator.h"

#include <algorithm>

#include "plan/properties.h"
#include "plan/recursion.h"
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
      require(!defined_.contains(column), "a column is defined twice");
      defined_.add(column);
    }
    for_each_expr(node, [&](const Expr& expr) { check(expr); });
    switch (node.kind) {
      case Kind::Scan: return check_conditions(node.to<Scan>().conjuncts);
      case Kind::Filter: return check_conditions(node.to<Filter>().conjuncts);
      case Kind::Project: return check_types(node.to<Project>());
      case Kind::Aggregate: return check_aggregate(node.to<Aggregate>());
      case Kind::Window: return check_own(node.to<Window>().partition, *node.input());
      case Kind::Join: return check_join(node.to<Join>());
      case Kind::SetOp: return check_sources(node.to<SetOp>());
      case Kind::Recursion: return check_recursion(node.to<Recursion>());
      case Kind::Barrier: return check_own(node.to<Barrier>().columns, *node.input());
      case Kind::Custom:
      case Kind::ConnectorScan:
      case Kind::WorkingScan:
      case Kind::Values:
      case Kind::SharedScan:
      case Kind::Receive:
      case Kind::Sort:
      case Kind::Unnest:
      case Kind::Apply: return;
    }
  }

 private:
  void check_aggregate(const Aggregate& aggregate) const {
    check_own(aggregate.keys, *aggregate.input());
    for (const Call& call : aggregate.calls)
      require(!call.stands_for_key || call.args[0]->is_column(), "a call that stands for a group key reads no column");
  }

  void check_join(const Join& join) const {
    check_conditions(join.conjuncts);
    require(join.type != JoinType::Mark, "a join is of type Mark");
    require(!outer_columns(*join.right()).intersects(output_of(*join.left())), "a join's right side reads its left");
  }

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

  void check_recursion(const Recursion& recursion) const {
    check_sources(recursion);
    for_each_node(*recursion.step(), mask_of(Kind::WorkingScan), [&](const Node& node) {
      const auto& scan = node.to<WorkingScan>();
      const auto is_column = [&](ColumnId id, uint32_t ordinal) {
        return ordinal < recursion.columns.size() &&
               fits(query_.column(id).type, query_.column(recursion.columns[ordinal]).type);
      };
      require(
          scan.working_table != recursion.working_table || std::ranges::equal(scan.columns, scan.ordinals, is_column),
          "a step reads a column that its working table lacks");
    });
  }

  template <class SetOpOrRecursion>
  void check_sources(const SetOpOrRecursion& set_op) const {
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

bool can_run_in(const Stage& stage, const Node& node, const Options& options) {
  switch (node.kind) {
    case Kind::Scan: return stage.parallel || options.single_node || node.to<Scan>().table->replicated;
    case Kind::Receive: return (node.to<Receive>().distribution == Distribution::Singleton) != stage.parallel;
    case Kind::Recursion:
    case Kind::WorkingScan: return !stage.parallel;
    case Kind::SharedScan:
    case Kind::Apply: return false;
    case Kind::Values:
    case Kind::Filter:
    case Kind::Project:
    case Kind::Aggregate:
    case Kind::Window:
    case Kind::Sort:
    case Kind::Unnest:
    case Kind::Join:
    case Kind::Barrier:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::SetOp: break;
  }
  return true;
}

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
  validator.require(query.staged == nullptr ||
                        std::ranges::count_if(query.stages(), &Stage::writes) == (query.write != nullptr ? 1 : 0),
                    "the statement does not write exactly once");
  for (const Stage* stage : query.stages()) {
    validate(query, *stage->root, {}, culprit);
    validator.require(working_tables_read_by(*stage->root).empty(), "a stage reads another's working table");
    validator.require(
        std::ranges::equal(ordered_output(*stage->root), stage->writes ? result_ids(query) : stage->columns),
        "a stage lacks its columns");
    for_each_node(*stage->root, all_kinds, [&](const Node& node) {
      validator.require(can_run_in(*stage, node, query.options), "a stage reads what it cannot reach");
    });
    if (query.options.single_node) {
      validator.require(!stage->parallel && (stage->id == 0 || !stage->shared_name.empty()),
                        "a plan for a single node has a stage that is parallel, or that computes no shared plan");
    }
  }
}

}  // namespace tufa::core
