#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/build.h"

namespace tufa::core {
namespace {

bool follows_from_items(const Expr& value, const Block& block) {
  ColumnSet selected = block.outer_references;
  for (const SelectItem& item : block.items) selected.add(item.id.value_or(0));
  return !value.is_volatile && value.columns.subset_of(selected);
}

// Null where there is no count. LIMIT NULL and OFFSET NULL mean the same.
const Expr* bind_count(const ast::Expr* syntax, Scope scope) {
  if (syntax == nullptr) return nullptr;
  Block& block = *make<Block>(scope, Clause::Limit);
  const Expr* count = bind_beside(*syntax, TypeId::BigInt, block);
  if (!count->columns.empty() || count->is_volatile) refuse(syntax->span, "a LIMIT or OFFSET that is not a constant");
  if (count->op == Op::Null) return nullptr;
  if (!count->type.is_number() && !count->type.is(TypeId::Null) && !is_string_literal(*count)) {
    fail(Code::TypeMismatch, syntax->span, format("a count of rows cannot be {}", to_string(count->type)));
  }
  count = coerce(count, TypeId::BigInt, block.query, syntax->span);
  if (is_negative_literal(*count, block.query)) {
    fail(Code::InvalidQuery, syntax->span, "a count of rows cannot be negative");
  }
  return count;
}

// A row ties with the last one that the limit keeps if no more than offset + limit - 1 rows sort before it.
const Node* keep_ties(const Node* plan, List<SortKey> order, const Expr* limit, const Expr* offset, Query& query) {
  const Expr* rank = add_ranking("RANK", plan, {}, order, query);
  if (offset == nullptr) return make_filter(plan, keep({make_test(Op::LessOrEqual, {rank, limit})}));
  const Expr* after_offset = make_expr(Op::Subtract, TypeId::BigInt, {rank, offset});
  return make_filter(plan, keep({make_test(Op::LessOrEqual, {after_offset, limit}),
                                 make_test(Op::Greater, {limit, query.integer(0)})}));
}

}  // namespace

SortKey sort_key(const ast::SortItem& item, const Expr* value, const Options& options) {
  const bool nulls_first = options.null_order == NullOrder::First ||
                           options.null_order == (item.descending ? NullOrder::High : NullOrder::Low);
  return {value, item.descending, item.nulls_first.value_or(nulls_first)};
}

std::optional<ColumnId> bind_sort_column(const ast::Expr& syntax, Block& block) {
  if (const SelectItem* item = find_select_item(syntax, block)) return item->id;
  const Expr* value = bind_expr(syntax, block);
  if (value->columns.empty() && !value->is_volatile) return std::nullopt;
  const bool distinct = block.select != nullptr && block.select->distinct;
  for (const SelectItem& item : block.items) {
    if (item.value != nullptr && same_expr(*item.value, *value, block.query.literals)) return item.id;
  }
  if (distinct && !follows_from_items(*block.over_groups(value), block)) {
    fail(Code::InvalidQuery, syntax.span, "with SELECT DISTINCT, ORDER BY must use the selected columns");
  }
  return block.as_column(value, "sort_key", syntax.span);
}

List<SortKey> bind_order(List<ast::SortItem> items, Block& block) {
  Vec<SortKey> keys;
  ColumnSet seen;
  const auto add = [&](const ast::SortItem& item, std::optional<ColumnId> column) {
    if (!column || seen.contains(*column)) return;
    seen.add(*column);
    keys.push_back(sort_key(item, block.query.reference(*column), block.query.options));
  };
  for (const ast::SortItem& item : items) {
    const ast::Expr& key = *item.value;
    if (key.kind == ast::Expr::Kind::Star && key.path.empty() && key.args.empty()) {
      for (const SelectItem& selected : block.items) add(item, selected.id);
    } else {
      add(item, bind_sort_column(key, block));
    }
  }
  return keys.list();
}

const Node* bind_limit(const ast::Query& syntax, const Node* plan, List<SortKey> order, Scope scope) {
  const Expr* limit = bind_count(syntax.limit, scope);
  const Expr* offset = bind_count(syntax.offset, scope);
  if (syntax.with_ties) {
    if (syntax.order.empty()) fail(Code::InvalidQuery, syntax.limit->span, "WITH TIES needs an ORDER BY");
    if (limit != nullptr) plan = keep_ties(plan, order, std::exchange(limit, nullptr), offset, scope.binding.query);
  }
  if (limit == nullptr && offset == nullptr) return plan;
  auto* sort = make_node<Sort>(plan);
  sort->keys = order;
  sort->limit = limit;
  sort->offset = offset;
  return sort;
}

const Expr* add_ranking(std::string_view function, const Node*& plan, Columns partition, List<SortKey> order,
                        Query& query) {
  Call call = query.call(function, TypeId::BigInt);
  call.window_order = order;
  auto* window = make_node<Window>(plan);
  window->partition = partition;
  window->calls = keep({call});
  plan = window;
  return query.reference(call.output);
}

}  // namespace tufa::core
