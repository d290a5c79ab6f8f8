#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/build.h"
#include "plan/grouping_sets.h"
#include "plan/properties.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

using Sets = Vec<ColumnSet>;

bool is_call_of(const ast::Expr& syntax, std::string_view word) {
  if (syntax.kind != ast::Expr::Kind::Call || !syntax.call->name.name.is(word) || !syntax.call->schema.empty())
    return false;
  check_plain(syntax, "a list of grouping sets");
  return true;
}

bool is_row(const ast::Expr& syntax) { return syntax.kind == ast::Expr::Kind::Operator && syntax.op == Op::Row; }

std::optional<ColumnId> find_key(const Expr& value, Block& block) {
  if (value.is_column() && block.key_set.contains(value.id)) return value.id;
  return block.computed_keys.find(value, block.query.literals);
}

ColumnId add_key(const Expr* value, std::string_view name, Span span, Block& block) {
  if (const std::optional<ColumnId> known = find_key(*value, block)) return *known;
  if (value->type.is_array() && block.query.options.dialect == InputDialect::Pinot)
    refuse(span, "GROUP BY an array under sql.dialect=pinot", "Pinot groups by each item. For that, use UNNEST");
  const ColumnId key = block.as_column(value, name, span);
  if (!value->is_column() || value->id != key) block.computed_keys.add({key, value}, block.query.literals);
  block.keys.push_back(key);
  block.key_set.add(key);
  return key;
}

ColumnId group_by_item(SelectItem& item, Block& block) {
  if (item.is_key && item.id) return *item.id;
  const Expr* value = item.id ? block.query.reference(*item.id) : bind_select_item(item, block);
  item.is_key = true;
  return item.id.emplace(add_key(value, item.name.text, item.span, block));
}

// Here a column wins over an alias of the same name, the reverse of ORDER BY.
SelectItem* find_grouped_item(const ast::Expr& syntax, Block& block) {
  const bool is_column = syntax.kind == ast::Expr::Kind::Name && find_column(block.visible, syntax.path, syntax.span);
  return is_column ? nullptr : find_select_item(syntax, block);
}

ColumnSet bind_keys(const ast::Expr& syntax, Block& block) {
  Workspace::check_stack();
  ColumnSet keys;
  if (is_row(syntax)) {
    for (const ast::Expr* part : syntax.args) keys |= bind_keys(*part, block);
  } else if (SelectItem* item = find_grouped_item(syntax, block)) {
    keys.add(group_by_item(*item, block));
  } else {
    keys.add(add_key(bind_expr(syntax, block), "group_key", syntax.span, block));
  }
  return keys;
}

void check_count(size_t sets, Span span, const Block& block) {
  if (static_cast<int64_t>(sets) <= block.query.options.grouping_sets) return;
  fail(Code::LimitExceeded, span, format("this makes more than {} grouping sets", block.query.options.grouping_sets),
       "the setting query.max.grouping.sets is the limit");
}

Sets product(const Sets& left, const Sets& right, Span span, const Block& block) {
  check_count(left.size() * right.size(), span, block);
  Sets sets;
  for (const ColumnSet& a : left) {
    for (const ColumnSet& b : right) sets.push_back(a | b);
  }
  return sets;
}

Sets bind_element(const ast::Expr& syntax, Block& block) {
  Workspace::check_stack();
  Sets sets;
  if (is_call_of(syntax, "SETS")) {
    for (const ast::Expr* element : syntax.args) {
      sets.append(bind_element(*element, block).list());
      check_count(sets.size(), syntax.span, block);
    }
    if (sets.empty()) fail(Code::Syntax, syntax.span, "GROUPING SETS needs a set", "the empty set is written ()");
  } else if (is_call_of(syntax, "ROLLUP")) {
    check_count(syntax.args.size() + 1, syntax.span, block);
    sets.push_back({});
    for (const ast::Expr* element : syntax.args) sets.push_back(sets.back() | bind_keys(*element, block));
    std::ranges::reverse(sets);
  } else if (is_call_of(syntax, "CUBE")) {
    sets.push_back({});
    for (const ast::Expr* element : syntax.args) {
      Sets with_or_without(2, {});
      with_or_without[0] = bind_keys(*element, block);
      sets = product(sets, with_or_without, syntax.span, block);
    }
  } else {
    sets.push_back(bind_keys(syntax, block));
  }
  return sets;
}

struct Contents {
  bool column = false;
  bool aggregate_or_window = false;
};

// `earlier` has the contents of the items before this one, whose aliases it may use.
void survey(const ast::Expr* syntax, List<Contents> earlier, Block& block, Contents& contents) {
  if (syntax == nullptr) return;
  Workspace::check_stack();
  if (syntax->kind == ast::Expr::Kind::Name) {
    const bool may_be_alias = syntax->path.size() == 1 && !find_column(block.visible, syntax->path, syntax->span);
    const SelectItem* item = may_be_alias ? find_earlier_alias(syntax->path[0], earlier.size(), block) : nullptr;
    const Contents named = item != nullptr ? earlier[item - block.items.begin()] : Contents{.column = true};
    contents.column |= named.column;
    contents.aggregate_or_window |= named.aggregate_or_window;
  }
  if (syntax->kind == ast::Expr::Kind::Call) {
    const List<const Function*> found = block.query.catalog->functions_named(syntax->call->name.name.text);
    contents.aggregate_or_window |= found.empty() ? upper(syntax->call->name.name.text).starts_with("PERCENTILE")
                                                  : found[0]->kind != Function::Kind::Scalar;
  }
  for (const ast::Expr* arg : syntax->args) survey(arg, earlier, block, contents);
}

void group_by_all(Block& block) {
  Vec<Contents> earlier;
  for (SelectItem& item : block.items) {
    Contents contents{.column = item.syntax == nullptr};
    survey(item.syntax, earlier.list(), block, contents);
    if (contents.column && !contents.aggregate_or_window) group_by_item(item, block);
    earlier.push_back(contents);
  }
  if (!block.keys.empty()) block.sets.push_back(block.key_set);
}

[[noreturn]] void fail_ungrouped(ColumnSet columns, List<Step> steps, const Block& block) {
  // The user wrote the operands of a search, not its column.
  for (const Step& step : steps) {
    if (step.search != nullptr && columns.contains(step.column)) columns |= step.search->columns() - block.key_set;
  }
  const auto* mention =
      std::ranges::find_if(block.mentions, [&](const auto& each) { return columns.contains(each.first); });
  const bool is_known = mention != block.mentions.end();
  fail(Code::Grouping, is_known ? mention->second : block.items[0].span,
       format("column {} is neither grouped nor aggregated",
              excerpt(block.query.column(is_known ? mention->first : columns.first()).name)),
       "add it to GROUP BY, or use an aggregate such as ANY_VALUE");
}

// A set that is listed n times yields each of its rows n times: once for each row here that names it.
const Node* repeat_sets(Aggregate* aggregate, List<ColumnSet> listed, Query& query) {
  const List<Call> identifiers = set_identifiers(*aggregate, query);
  aggregate->calls = concat(aggregate->calls, identifiers);
  Vec<ColumnId> columns;
  Vec<const Expr*> conjuncts;
  for (const Call& call : identifiers) {
    columns.push_back(query.copy_column(call.output));
    conjuncts.push_back(make_test(Op::Equal, {query.reference(call.output), query.reference(columns.back())}));
  }
  Vec<Exprs> rows;
  for (const ColumnSet& set : listed) {
    Vec<const Expr*> row;
    for (const Call& call : identifiers) row.push_back(query.integer(grouping_value(call, set)));
    rows.push_back(row.list());
  }
  auto* values = make_node<Values>();
  values->columns = columns.list();
  values->rows = rows.list();
  return make_join(JoinType::Inner, aggregate, values, conjuncts.list());
}

}  // namespace

void bind_group_by(Block& block) {
  block.clause = Clause::GroupBy;
  block.sees_aliases = true;
  if (block.select->group_by_all) group_by_all(block);
  for (const ast::Expr* element : block.select->group_by) {
    Sets sets = bind_element(*element, block);
    if (block.sets.size() == 1 && sets.size() == 1) {
      block.sets[0] |= sets[0];
    } else {
      block.sets = block.sets.empty() ? std::move(sets) : product(block.sets, sets, element->span, block);
    }
  }
}

const Expr* bind_grouping_call(const ast::Expr& syntax, Block& block) {
  constexpr size_t most_keys = 63;
  if (!block.is_above_grouping())
    fail(Code::Grouping, syntax.span, format("GROUPING cannot stand in {}", describe(block.clause)));
  if (syntax.args.empty() || syntax.args.size() > most_keys || syntax.call->over != nullptr) {
    fail(Code::BadCall, syntax.span, format("GROUPING takes 1 to {} keys, and no OVER", most_keys));
  }
  check_plain(syntax, "no aggregate of values");
  Vec<const Expr*> keys;
  ColumnSet named;
  for (const ast::Expr* argument : syntax.args) {
    const bool saw_aliases = std::exchange(block.sees_aliases, true);
    const std::optional<ColumnId> key = find_key(*bind_expr(*argument, block), block);
    block.sees_aliases = saw_aliases;
    if (!key) fail(Code::Grouping, argument->span, "the arguments of GROUPING must be keys of GROUP BY");
    keys.push_back(block.query.reference(*key));
    named.add(*key);
  }
  if (std::ranges::all_of(block.sets, [&](const ColumnSet& set) { return named.subset_of(set); }))
    return block.query.integer(0);
  return add_aggregate({.function = &builtin("GROUPING"), .args = keys.list()}, TypeId::BigInt, block);
}

const Node* build_aggregate(const Node* input, Block& block) {
  const Steps steps(block.before_grouping.list());
  input = apply_steps(input, block.before_grouping);
  const ColumnSet ungrouped = (block.read_above_grouping & output_of(*input)) - block.key_set;
  if (!ungrouped.empty()) fail_ungrouped(ungrouped, steps.list(), block);
  auto* aggregate = make_node<Aggregate>(input);
  aggregate->keys = block.keys.list();
  aggregate->calls = block.aggregates.list();
  Sets different;
  for (const ColumnSet& set : block.sets) {
    if (std::ranges::find(different, set) == different.end()) different.push_back(set);
  }
  if (different.size() > 1) aggregate->sets = different.list();
  return different.size() == block.sets.size() ? aggregate : repeat_sets(aggregate, block.sets.list(), block.query);
}

}  // namespace tufa::core
