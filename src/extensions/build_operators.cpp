#include "binder/bind.h"
#include "extensions/calls.h"
#include "plan/build.h"
#include "plan/properties.h"

// A builder's operators over one input. Most are a SELECT of one clause, whose FROM is bound already.
namespace tufa::core {
namespace {

class BuiltSelect {
 public:
  BuiltSelect(const Operator& input, const Handles& handles) : handles_(handles), input_(handles.bound_of(input)) {}

  void add(const ast::Expr* value, const Name& name) { select.items.push_back({value, {name}}); }

  void add(const NamedValue& item) {
    const Expr* value = handles_.expr_of(item.value);
    Name name =
        item.name.empty() ? Name(unnamed_column(select.items.size())) : checked_name(item.name, handles_.query());
    if (item.name.empty() && value->is_column()) {
      const auto shown = std::ranges::find(input_.columns, value->id, &OutputColumn::id);
      if (shown != input_.columns.end()) name = shown->name;
    }
    add(handles_.syntax_of(item.value), name);
  }

  void add(const FunctionCall& call, std::optional<ast::Exprs> partition) {
    add(syntax_of_call(call, partition, handles_),
        checked_name(call.name.empty() ? lower(call.function) : call.name, handles_.query()));
  }

  void add_input_columns() {
    for (const OutputColumn& column : input_.columns)
      add(as_syntax(handles_.query().reference(column.id), {}), column.name);
  }

  // How GROUP BY names an item.
  const ast::Expr* position(size_t item) const {
    const Slot slot = handles_.query().literals.constant(Value::of_integer(item + 1));
    return make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Literal, .slot = slot});
  }

  Operator bind() {
    if (select.items.empty())
      return handles_.wrap(Bound{select.group_by.empty() ? input_.plan : make_one_row(),
                                 {},
                                 select.group_by.empty() ? input_.order : List<SortKey>()});
    Building building(handles_.query());
    Block& block = building.block(Clause::From, {input_});
    block.select = &select;
    return handles_.wrap(bind_clauses({.select = &select}, {input_.plan, {}, input_.order}, block));
  }

  ast::Select select;

 private:
  const Handles& handles_;
  Bound input_;
};

const ast::Expr* row_syntax(ast::Exprs items) {
  return make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Operator, .op = Op::Row, .args = items});
}

const ast::Expr* grouping_syntax(const BuiltSelect& built, size_t keys, const std::vector<std::vector<size_t>>& sets) {
  Vec<const ast::Expr*> all;
  for (size_t key = 0; key < keys; ++key) all.push_back(built.position(key));
  if (sets.empty()) return row_syntax(all.list());
  Vec<const ast::Expr*> rows;
  BitSet used;
  for (const std::vector<size_t>& set : sets) {
    Vec<const ast::Expr*> row;
    for (const size_t key : set) {
      require_of_caller(key < keys, format("a grouping set has the position {}, and there are {} keys", key, keys));
      used.add(static_cast<uint32_t>(key));
      row.push_back(all[key]);
    }
    rows.push_back(row_syntax(row.list()));
  }
  require_of_caller(used.size() == keys, "a key is in no grouping set");
  return make<ast::Expr>(ast::Expr{
      .kind = ast::Expr::Kind::Call, .args = rows.list(), .call = make<ast::Call>(ast::Call{.name = {Name("SETS")}})});
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

Operator Builder::filter(const Operator& input, const std::vector<Expression>& conjuncts) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    Bound bound = handles.bound_of(input);
    Building building(handles.query());
    const ast::Expr all{.kind = ast::Expr::Kind::Operator, .op = Op::And, .args = handles.syntax_of(conjuncts)};
    Condition condition = bind_condition(all, building.block(Clause::Where, {bound}));
    bound.plan = apply_condition(bound.plan, condition);
    return handles.wrap(bound);
  });
}

Operator Builder::project(const Operator& input, const std::vector<NamedValue>& columns) {
  return bench_->run([&] {
    const core::Handles handles{bench_};
    core::BuiltSelect built(input, handles);
    for (const NamedValue& column : columns) built.add(column);
    return built.bind();
  });
}

Operator Builder::aggregate(const Operator& input, const std::vector<NamedValue>& keys,
                            const std::vector<FunctionCall>& calls,
                            const std::vector<std::vector<size_t>>& grouping_sets) {
  return bench_->run([&] {
    const core::Handles handles{bench_};
    core::BuiltSelect built(input, handles);
    for (const NamedValue& key : keys) built.add(key);
    for (const FunctionCall& call : calls) built.add(call, std::nullopt);
    core::require_of_caller(!built.select.items.empty() || grouping_sets.size() <= 1,
                            "grouping sets need a key or a call");
    built.select.group_by = core::keep({core::grouping_syntax(built, keys.size(), grouping_sets)});
    return built.bind();
  });
}

Operator Builder::window(const Operator& input, const std::vector<Expression>& partition,
                         const std::vector<FunctionCall>& calls) {
  return bench_->run([&] {
    const core::Handles handles{bench_};
    core::BuiltSelect built(input, handles);
    built.add_input_columns();
    for (const FunctionCall& call : calls) built.add(call, handles.syntax_of(partition));
    return built.bind();
  });
}

Operator Builder::unnest(const Operator& input, const std::vector<NamedValue>& arrays, const std::string& ordinality) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    Query& query = handles.query();
    const Bound bound = handles.bound_of(input);
    require_of_caller(!arrays.empty(), "unnest needs an array");
    Building building(query);
    Block& block = building.block(Clause::Scalar, {bound});
    Vec<OutputColumn> columns(bound.columns);
    const auto add_column = [&](const std::string& name, Type type) {
      const Name kept = checked_name(name, query);
      columns.push_back({kept, query.add_column({kept.text, type})});
      return columns.back().id;
    };
    Vec<Computed> items;
    for (const NamedValue& each : arrays) {
      const Expr* array = block.evaluated_once(bind_expr(*handles.syntax_of(each.value), block));
      if (!array->type.is_array())
        fail(Code::TypeMismatch, {}, format("UNNEST takes an array, not {}", to_string(array->type)));
      items.push_back({add_column(each.name.empty() ? "unnest" : each.name, array->type.element()), array});
    }
    auto* node = make_node<Unnest>(apply_steps(bound.plan, block.pending));
    node->items = items.list();
    if (!ordinality.empty()) node->ordinality = add_column(ordinality, TypeId::BigInt);
    return handles.wrap(Bound{node, columns.list()});
  });
}

Operator Builder::sort(const Operator& input, const std::vector<Ordering>& keys) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    Bound bound = handles.bound_of(input);
    Building building(handles.query());
    Block& block = building.block(Clause::Scalar, {bound});
    bound.order = bind_order(syntax_of_order(keys, handles), block);
    bound.plan = apply_steps(bound.plan, block.pending);
    return handles.wrap(bound);
  });
}

Operator Builder::limit(const Operator& input, const std::optional<Expression>& count,
                        const std::optional<Expression>& offset) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    Bound bound = handles.bound_of(input);
    Building building(handles.query());
    const ast::Query syntax{.limit = count ? handles.syntax_of(*count) : nullptr,
                            .offset = offset ? handles.syntax_of(*offset) : nullptr};
    bound.plan = bind_limit(syntax, bound.plan, bound.order, building.scope());
    return handles.wrap(bound);
  });
}

}  // namespace tufa
