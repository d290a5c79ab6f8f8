#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

// (a, b) IN ((1, 2), ...) is bound as an OR of ANDs, which an engine tries one by one for each row. A long one becomes
// a semi-join with its rows, which the engine hashes. NOT IN, which is an AND of ORs, becomes an anti-join.
namespace tufa::core {
namespace {

constexpr size_t fewest_listed_rows = 16;

// The rows of tests such as a = 1 AND b = 2 that all have the same subjects.
class RowList {
 public:
  RowList(Op connective, Op comparison, Query& query)
      : connective_(connective), comparison_(comparison), query_(query) {}

  bool add(const Expr& test) {
    const auto is_part = [&](const Expr* each) {
      return each->op == comparison_ && each->arg(1).op == Op::Literal && each->arg(0).is_movable() &&
             cannot_fail(each->arg(0));
    };
    if (test.op != connective_ || !std::ranges::all_of(test.args, is_part)) return false;
    const Exprs subjects = map_list(test.args, [](const Expr* each) { return each->args[0]; });
    if (rows_.empty()) subjects_ = subjects;
    if (!same_exprs(subjects_, subjects, query_.literals)) return false;
    rows_.push_back(map_list(test.args, [](const Expr* each) { return make_cast(each->args[1], each->arg(0).type); }));
    return true;
  }

  size_t size() const { return rows_.size(); }
  Exprs subjects() const { return subjects_; }

  const Node* joined(JoinType type, const Node* input) const {
    auto* values = make_node<Values>();
    Vec<ColumnId> columns;
    Vec<const Expr*> equalities;
    for (const Expr* subject : subjects_) {
      columns.push_back(query_.add_column({"listed", subject->type}));
      equalities.push_back(make_test(Op::Equal, {subject, query_.reference(columns.back())}));
    }
    values->columns = columns.list();
    values->rows = rows_.list();
    return make_join(type, input, values, equalities.list());
  }

 private:
  Op connective_;
  Op comparison_;
  Query& query_;
  Exprs subjects_;
  Vec<Exprs> rows_;
};

const Node* with_row_lists_joined(const Node* node, Query& query) {
  const Exprs conjuncts = conjuncts_in(*node);
  const auto is_long = [](const Expr* each) { return each->op == Op::Or && each->args.size() >= fewest_listed_rows; };
  if ((conjuncts.size() < fewest_listed_rows && std::ranges::none_of(conjuncts, is_long)) ||
      (node->kind == Kind::Join && node->to<Join>().type != JoinType::Inner))
    return node;
  Vec<const RowList*> wanted;
  RowList unwanted(Op::Or, Op::NotEqual, query);
  Vec<const Expr*> excluding;
  Vec<const Expr*> rest;
  for (const Expr* conjunct : conjuncts) {
    // One that can fail may rely on the list to keep some rows away.
    if (conjunct->needs_guard || !conjunct->is_movable()) return node;
    RowList& list = *make<RowList>(Op::And, Op::Equal, query);
    if (is_long(conjunct) && std::ranges::all_of(conjunct->args, [&](const Expr* each) { return list.add(*each); })) {
      wanted.push_back(&list);
    } else {
      (unwanted.add(*conjunct) ? excluding : rest).push_back(conjunct);
    }
  }
  const bool excludes = unwanted.size() >= fewest_listed_rows;
  if (wanted.empty() && !excludes) return node;
  const Node* rows = with_conjuncts(*node, excludes ? rest.list() : concat(rest.list(), excluding.list()));
  for (const RowList* list : wanted) rows = list->joined(JoinType::Semi, rows);
  if (!excludes) return rows;
  // A row with a NULL equals none, yet passes only if it surely differs from each. Those few are still tried one by
  // one.
  const Expr* has_no_null =
      make_and(map_list(unwanted.subjects(), [](const Expr* each) { return make_test(Op::IsNotNull, {each}); }));
  rows = unwanted.joined(JoinType::Anti, rows);
  const auto is_never_null = [&](const Expr* each) { return !may_be_null(*each, not_null_columns(*rows)); };
  if (std::ranges::all_of(unwanted.subjects(), is_never_null)) return rows;
  return make_filter(
      rows, keep({make_expr(Op::Case, TypeId::Boolean, {has_no_null, make_truth(true), make_and(excluding.list())})}));
}

}  // namespace

bool row_lists_to_joins(RuleContext& cx) {
  const std::optional<Target> target = cx.query.options.sql_target;
  cx.decline("no filter has a long list of rows, or the engine would not join it");
  if (target == Target::Druid || target == Target::Pinot || !cx.query.options.multistage) return false;
  return rewrite_roots(cx.query, [&](const Node* root) {
    return transform_up(root, mask_of(Kind::Filter, Kind::Join),
                        [&](const Node* node) { return with_row_lists_joined(node, cx.query); });
  });
}

}  // namespace tufa::core
