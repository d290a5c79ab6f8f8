#pragma once

#include <cmath>

#include "emit/plan_fields.h"
#include "emit/plan_instance.h"
#include "emit/sql.h"
#include "emit/text.h"
#include "physical/names.h"
#include "plan/extensions.h"

// What goes in each field of the JSON plan. json.cpp writes this as text, and structs.cpp puts it in the structs of
// tufa/physical.h. Each gives an `out` for one object, with:
//   set(field, value)             a truth value, a number, text, a Word, a Type, ordinals, or a literal
//   list(field, items, value_of)  a list of such values
//   object(field, fill)           `fill` gets the `out` of that object
//   objects(field, items, fill)   the same for each item
//   rows(field, rows, fill)       the same for each item of each row
//   op(operator, inputs, fill)    a node's operator; `inputs` sets those, and `fill` gets the operator's `out`
namespace tufa::core {

template <auto member>
struct FieldOf {
  static constexpr std::string_view key = physical::key_of(member);
};
template <auto member>
inline constexpr FieldOf<member> field;

// Text of tufa's own, which needs no escaping.
struct Word {
  std::string_view text;
};

// A constant as the JSON has it: as text, which keeps every digit in any reader.
struct LiteralField {
  const Expr& expr;
  const Value* value;  // Null for NULL, TRUE and FALSE.
};

// A plan has a few types many times over, so each is spelled once.
class TypeTexts {
 public:
  std::string_view of(Type type) {
    auto& [known, text] =
        recent_[(static_cast<size_t>(type.id) + size_t{7} * type.precision + size_t{11} * type.length) %
                recent_.size()];
    if (text.empty() || !(known == type) || !type.fields().empty()) {
      known = type;
      text = keep(to_string(type));
    }
    return text;
  }

 private:
  std::array<std::pair<Type, std::string_view>, 31> recent_{};
};

class PlanDescription {
 public:
  PlanDescription(const PlanInstance& instance, bool with_sql)
      : instance_(instance), plan_(*instance.plan), with_sql_(with_sql) {}

  void describe(auto& out) const {
    using physical::Plan;
    constexpr int64_t format_version = 1;
    out.set(field<&Plan::version>, format_version);
    result_schema(out, field<&Plan::result_schema>);
    if (!plan_.parameters.empty()) out.list(field<&Plan::parameters>, plan_.parameters, std::identity());
    if (!plan_.parameter_names.empty())
      out.list(field<&Plan::parameter_names>, plan_.parameter_names, [](const Name& name) { return name.text; });
    out.set(field<&Plan::approximate_function_applied>, !plan_.approximated.empty());
    if (!plan_.approximated.empty())
      out.objects(field<&Plan::approximations>, plan_.approximated,
                  [&](auto& each, const Call* call) { approximation(each, *call); });
    out.object(field<&Plan::memory>, [&](auto& inner) { memory(inner); });
    if (const auto warnings = instance_.warnings(); !warnings.empty())
      out.list(field<&Plan::warnings>, warnings, std::identity());
    options(out, field<&Plan::options>, instance_.options);
    out.objects(field<&Plan::stages>, plan_.stages, [&](auto& each, const lowered::Stage& it) { stage(each, it); });
  }

 private:
  // Of a Column, an Expression or a Call.
  template <class Typed>
  static void set_type(auto& out, Type type) {
    out.set(field<&Typed::type>, type);
    if (const Type item = type.innermost(); item.is_collated()) out.set(field<&Typed::collation>, item.name());
  }

  static void column(auto& out, std::string_view name, Type type) {
    out.set(field<&physical::Column::name>, name);
    set_type<physical::Column>(out, type);
  }

  void result_schema(auto& out, auto key) const {
    out.objects(key, plan_.result, [&](auto& each, const ResultColumn& it) {
      column(each, it.name, it.type);
      each.set(field<&physical::Column::nullable>, it.nullable);
    });
  }

  void output_columns(auto& out, auto key, List<lowered::Column> columns) const {
    out.objects(key, columns, [&](auto& each, lowered::Column it) {
      column(each, instance_.name_of(it.id), instance_.type_of(it.id));
    });
  }

  static void options(auto& out, auto key, const auto& pairs) {
    if (pairs.empty()) return;
    out.objects(key, pairs, [](auto& each, const auto& pair) {
      const auto& [name, value] = pair;
      each.set(field<&physical::Option::name>, name);
      each.set(field<&physical::Option::value>, value);
    });
  }

  void approximation(auto& out, const Call& call) const {
    using physical::Approximation;
    const Sketch& sketch = *call.function->intermediate.sketch;
    out.set(field<&Approximation::original>, std::string_view(call_text(call.approximation->original, instance_)));
    out.set(field<&Approximation::function>, Word{call.function->name});
    out.set(field<&Approximation::level>, Word{name_of(call.approximation->level)});
    out.set(field<&Approximation::threshold>, call.tuning.threshold);
    out.set(field<&Approximation::expected_error>, call.tuning.threshold == 0 ? 0.0 : sketch.error(call.tuning.size));
    out.set(field<&Approximation::error_kind>, Word{sketch.error_kind});
  }

  void memory(auto& out) const {
    using physical::Memory;
    const Options& options = *plan_.options;
    out.set(field<&Memory::bounded>, plan_.unbounded.empty());
    if (plan_.unbounded.empty()) {
      out.set(field<&Memory::bytes>, plan_.memory_bytes);
    } else {
      out.objects(field<&Memory::unbounded>, plan_.unbounded, [&](auto& each, const lowered::Unbounded& it) {
        each.set(field<&Memory::Blame::call>, std::string_view(blamed_text(it, instance_)));
        each.set(field<&Memory::Blame::remedy>, it.remedy);
      });
    }
    out.set(field<&Memory::num_groups_limit>, options.groups_limit);
    out.set(field<&Memory::error_on_num_groups_limit>, options.error_on_groups_limit);
    out.set(field<&Memory::max_value_bytes>, options.value_bytes);
    if (options.aggregation_bytes > 0) out.set(field<&Memory::max_aggregation_bytes>, options.aggregation_bytes);
  }

  void stage(auto& out, const lowered::Stage& it) const {
    using physical::Stage;
    out.set(field<&Stage::id>, int64_t{it.id});
    out.set(field<&Stage::parallel>, it.parallel);
    out.objects(field<&Stage::inputs>, it.inputs, [&](auto& each, const lowered::Receive* input) {
      each.set(field<&Stage::Input::stage>, int64_t{input->from->id});
      each.set(field<&Stage::Input::name>, Word{input->name});
      each.set(field<&Stage::Input::distribution>, Word{name_of(input->distribution)});
      if (input->distribution == Distribution::Hash) each.set(field<&Stage::Input::keys>, input->keys);
    });
    if (it.id == 0) {
      result_schema(out, field<&Stage::schema>);
    } else {
      out.objects(field<&Stage::schema>, it.root->output, [&](auto& each, lowered::Column sent) {
        column(each, instance_.name_of(sent.id), instance_.type_of(sent.id));
        each.set(field<&physical::Column::nullable>, sent.nullable);
      });
    }
    out.object(field<&Stage::root>, [&](auto& root) { node(root, *it.root); });
    if (plan_.options->states_estimates)
      out.set(field<&Stage::estimated_rows>, int64_t{std::llround(std::min(it.estimated_rows, 9e18))});
    if (!with_sql_) return;
    out.set(field<&Stage::sql>, std::string_view(stage_sql(instance_, it)));
    if (const auto sql = accumulator_sql(instance_, it))
      out.set(field<&Stage::accumulator_sql>, std::string_view(*sql));
  }

  template <class Out>
  void node(Out& out, const lowered::Node& at) const {
    Workspace::check_stack();
    const auto inputs = [&] {
      out.objects(field<&physical::Node::inputs>, at.inputs,
                  [&](Out& each, const lowered::Node* input) { node(each, *input); });
    };
    const FunctionRef<void()> write_inputs = inputs;
    std::visit([&](const auto& op) { with_operator(out, op, at, write_inputs); }, at.op);
    options(out, field<&physical::Node::hints>, at.hints);
    if (at.has_sorted_input) out.set(field<&physical::Node::sorted_input>, true);
  }

  template <class Out>
  void expr(Out& out, const Expr& it, const lowered::Node& at) const {
    using physical::Expression;
    if (it.is_column()) return out.set(field<&Expression::column>, int64_t{at.ordinal_of(it.id)});
    if (it.op == Op::Parameter) {
      out.set(field<&Expression::parameter>, int64_t{it.id});
    } else if (it.op == Op::Variable) {
      out.set(field<&Expression::variable>, int64_t{it.id});
    } else if (it.is_constant()) {
      out.set(field<&Expression::literal>, LiteralField{it, it.op == Op::Literal ? &instance_.values[it.id] : nullptr});
    } else {
      Workspace::check_stack();
      out.set(field<&Expression::call>, Word{name_of(it)});
      out.objects(field<&Expression::args>, it.args, [&](Out& each, const Expr* arg) { expr(each, *arg, at); });
    }
    set_type<Expression>(out, it.type);
    if (it.op == Op::Call && shares_built_in_name(*it.function)) out.set(field<&Expression::declared>, true);
  }

  static bool shares_built_in_name(const Function& function) {
    return function.declaration != nullptr && function.declaration->has_built_in_namesake;
  }

  void optional_expr(auto& out, auto key, const Expr* it, const lowered::Node& at) const {
    if (it != nullptr) out.object(key, [&](auto& inner) { expr(inner, *it, at); });
  }

  void exprs(auto& out, auto key, Exprs list, const lowered::Node& at) const {
    out.objects(key, list, [&](auto& each, const Expr* it) { expr(each, *it, at); });
  }

  void condition(auto& out, auto key, Exprs conjuncts, const lowered::Node& at) const {
    optional_expr(out, key, conjuncts.empty() ? nullptr : make_and(conjuncts), at);
  }

  void sort_keys(auto& out, auto key, List<SortKey> keys, const lowered::Node& at) const {
    out.objects(key, keys, [&](auto& each, const SortKey& it) {
      optional_expr(each, field<&physical::SortKey::value>, it.value, at);
      each.set(field<&physical::SortKey::descending>, it.descending);
      each.set(field<&physical::SortKey::nulls_first>, it.nulls_first);
    });
  }

  void call(auto& out, const lowered::Call& lowered, const lowered::Node& at) const {
    using P = physical::Call;
    const Call& it = *lowered.applied;
    out.set(field<&P::function>, Word{it.function->name});
    if (shares_built_in_name(*it.function)) out.set(field<&P::declared>, true);
    out.set(field<&P::name>, instance_.name_of(it.output));
    set_type<P>(out, lowered.type);
    exprs(out, field<&P::args>, it.args, at);
    if (it.distinct) out.set(field<&P::distinct>, true);
    optional_expr(out, field<&P::filter>, it.filter, at);
    if (!it.order.empty()) sort_keys(out, field<&P::within_group>, it.order, at);
    if (!it.params.empty()) out.set(field<&P::params>, it.params);
    if (lowered.step != AggregateStep::Whole) out.set(field<&P::intermediate>, Word{lowered.intermediate});
    if (const Sketch* sketch = it.function->intermediate.sketch) {
      out.object(field<&P::sketch>, [&](auto& inner) {
        inner.set(field<&physical::Sketch::size>, it.tuning.size);
        if (it.tuning.threshold > 0) inner.set(field<&physical::Sketch::threshold>, it.tuning.threshold);
        inner.set(field<&physical::Sketch::expected_error>, sketch->error(it.tuning.size));
        inner.set(field<&physical::Sketch::error_kind>, Word{sketch->error_kind});
      });
    }
    if (lowered.max_value_bytes > 0) out.set(field<&P::max_value_bytes>, lowered.max_value_bytes);
  }

  void window_call(auto& out, const lowered::Call& lowered, const lowered::Node& at) const {
    using P = physical::Frame;
    const Call& it = *lowered.applied;
    call(out, lowered, at);
    if (it.ignore_nulls) out.set(field<&physical::Call::ignore_nulls>, true);
    sort_keys(out, field<&physical::Call::order_by>, it.window_order, at);
    const std::optional<Frame> frame = lowered.frame();
    if (!frame) return;
    out.object(field<&physical::Call::frame>, [&](auto& inner) {
      inner.set(field<&P::unit>, Word{name_of(frame->unit)});
      inner.set(field<&P::start>, Word{name_of(frame->start)});
      optional_expr(inner, field<&P::start_offset>, it.frame_start, at);
      inner.set(field<&P::end>, Word{name_of(frame->end)});
      optional_expr(inner, field<&P::end_offset>, it.frame_end, at);
      inner.set(field<&P::exclude>, Word{name_of(frame->exclusion)});
    });
  }

  using Inputs = FunctionRef<void()>;

  static void layout(auto& out, const Table& table) {
    if (table.replicated) out.set(field<&physical::Scan::replicated>, true);
    if (table.replicated || table.partitioned_by.empty()) return;
    out.list(field<&physical::Scan::partitioned_by>, table.partitioned_by,
             [&](uint32_t ordinal) { return table.columns[ordinal].name.text; });
  }

  void with_operator(auto& node, const lowered::Scan& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Scan;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.list(field<&P::table>, it.path(), [](const Name& part) { return part.text; });
      out.objects(field<&P::columns>, it.stored, [&](auto& each, uint32_t place) {
        column(each, it.table->columns[place].name.text, it.table->columns[place].type);
      });
      condition(out, field<&P::filter>, it.conjuncts, at);
      optional_expr(out, field<&P::limit>, it.limit, at);
      if (it.remote != nullptr && it.remote->partitions)
        out.list(field<&P::partitions>, *it.remote->partitions, std::identity());
      layout(out, *it.table);
      if (it.fields.empty()) return;
      out.objects(field<&P::fields>, it.fields, [](auto& each, const FieldPath& read) {
        each.set(field<&P::FieldPath::column>, int64_t{read.column});
        each.list(field<&P::FieldPath::path>, read.names, std::identity());
      });
    });
  }

  void with_operator(auto& node, const lowered::Values& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Values;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      output_columns(out, field<&P::columns>, at.output);
      out.rows(field<&P::rows>, it.rows, [&](auto& each, const Expr* value) { expr(each, *value, at); });
    });
  }

  void with_operator(auto& node, const lowered::Receive& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Receive;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::stage>, int64_t{it.from->id});
      out.set(field<&P::name>, Word{it.name});
      if (!it.merge_keys.empty()) sort_keys(out, field<&P::merge_by>, it.merge_keys, at);
    });
  }

  void with_operator(auto& node, const lowered::Filter& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Filter;
    node.op(std::type_identity<P>(), inputs,
            [&](auto& out) { condition(out, field<&P::condition>, it.conjuncts, at); });
  }

  void with_operator(auto& node, const lowered::Project& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Project;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      const Expr* const* value = it.values.data();
      out.objects(field<&P::columns>, at.output, [&](auto& each, lowered::Column made) {
        each.set(field<&P::Item::name>, instance_.name_of(made.id));
        optional_expr(each, field<&P::Item::value>, *value++, at);
      });
    });
  }

  void with_operator(auto& node, const lowered::Aggregate& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Aggregate;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::mode>, Word{name_of(it.mode)});
      out.set(field<&P::keys>, it.keys);
      if (!it.sets.empty()) out.list(field<&P::grouping_sets>, it.sets, std::identity());
      out.objects(field<&P::calls>, it.calls, [&](auto& each, const lowered::Call& made) { call(each, made, at); });
      out.object(field<&P::memory>, [&](auto& inner) {
        inner.set(field<&P::Memory::bounded>, it.memory.is_bounded);
        inner.set(field<&P::Memory::groups>, it.memory.groups);
        if (!it.memory.is_bounded) return;
        inner.set(field<&P::Memory::bytes_per_group>, it.memory.bytes_per_group);
        inner.set(field<&P::Memory::bytes>, it.memory.bytes);
        if (it.memory.max_key_bytes > 0) inner.set(field<&P::Memory::max_key_bytes>, it.memory.max_key_bytes);
      });
    });
  }

  void with_operator(auto& node, const lowered::Window& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Window;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::partition_by>, it.partition);
      out.objects(field<&P::calls>, it.calls,
                  [&](auto& each, const lowered::Call& made) { window_call(each, made, at); });
    });
  }

  void with_operator(auto& node, const lowered::Sort& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Sort;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      sort_keys(out, field<&P::keys>, it.keys, at);
      optional_expr(out, field<&P::limit>, it.limit, at);
      optional_expr(out, field<&P::offset>, it.offset, at);
    });
  }

  void with_operator(auto& node, const lowered::Unnest& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Unnest;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      exprs(out, field<&P::arrays>, it.arrays, at);
      out.set(field<&P::ordinality>, it.has_ordinality);
    });
  }

  void with_operator(auto& node, const lowered::Join& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Join;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::type>, Word{name_of(it.kind)});
      out.objects(field<&P::keys>, it.keys, [](auto& each, const lowered::Join::Key& key) {
        each.set(field<&P::Key::left>, int64_t{key.left});
        each.set(field<&P::Key::right>, int64_t{key.right});
        each.set(field<&P::Key::nulls_match>, key.nulls_match);
      });
      condition(out, field<&P::condition>, it.rest, at);
      out.set(field<&P::build>, Word{it.builds_left ? "left" : "right"});
      if (it.bloom_filter_bytes > 0) out.set(field<&P::bloom_filter_bytes>, it.bloom_filter_bytes);
    });
  }

  void with_operator(auto& node, const lowered::SetOp& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::SetOp;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::type>, Word{name_of(it.type)});
      out.set(field<&P::all>, it.all);
      output_columns(out, field<&P::columns>, at.output);
      out.list(field<&P::sources>, it.sources, std::identity());
    });
  }

  void with_operator(auto& node, const lowered::Recursion& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Recursion;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::name>, Word{it.name});
      out.set(field<&P::all>, it.all);
      output_columns(out, field<&P::columns>, at.output);
      out.list(field<&P::sources>, it.sources, std::identity());
    });
  }

  static void with_operator(auto& node, const lowered::WorkingScan& it, const lowered::Node& /*at*/, Inputs inputs) {
    using P = physical::WorkingScan;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::name>, Word{it.name});
      out.set(field<&P::columns>, it.columns);
    });
  }

  static void with_operator(auto& node, const lowered::Write& it, const lowered::Node& /*at*/, Inputs inputs) {
    using P = physical::Write;
    const Table& table = *it.target->table;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.list(field<&P::table>, table.path, [](const Name& part) { return part.text; });
      out.set(field<&P::mode>, Word{name_of(it.target->mode)});
      out.set(field<&P::temporary>, it.target->temporary);
      out.objects(field<&P::columns>, it.target->ordinals, [&](auto& each, uint32_t place) {
        column(each, table.columns[place].name.text, table.columns[place].type);
        each.set(field<&physical::Column::nullable>, !table.columns[place].not_null);
      });
    });
  }

  void with_operator(auto& node, const lowered::Custom& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::Custom;
    node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::name>, Word{it.traits->name});
      exprs(out, field<&P::args>, it.args, at);
      output_columns(out, field<&P::columns>, at.output.last(it.own_columns));
      out.set(field<&P::passes_input>, it.traits->passes_input);
      out.set(field<&P::table_function>, it.traits->is_table_function);
      out.set(field<&P::payload>, it.traits->payload);
    });
  }

  template <class Out>
  void with_operator(Out& out_node, const lowered::ConnectorScan& it, const lowered::Node& at, Inputs inputs) const {
    using P = physical::ConnectorScan;
    out_node.op(std::type_identity<P>(), inputs, [&](auto& out) {
      out.set(field<&P::connector>, it.connector->name);
      out.set(field<&P::name>, Word{it.name});
      output_columns(out, field<&P::columns>, at.output);
      out.objects(field<&P::pushed>, List<const lowered::Node*>(&it.pushed, 1),
                  [&](Out& each, const lowered::Node* root) { node(each, *root); });
      if (!it.handle.empty()) out.set(field<&P::handle>, it.handle);
      if (it.connector->dialect)
        out.set(field<&P::sql>, std::string_view(pushed_sql(instance_, *it.pushed, *it.connector->dialect)));
    });
  }

  template <lowered::LogicalOnly Operator>
  static void with_operator(auto& /*node*/, const Operator& /*it*/, const lowered::Node& /*at*/, Inputs /*inputs*/) {
    fail(Code::Internal, {}, "a plan without stages has no JSON");
  }

  const PlanInstance& instance_;
  const lowered::Plan& plan_;
  bool with_sql_;
};

}  // namespace tufa::core
