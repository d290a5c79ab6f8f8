#include "substrait/calls.h"

#include <limits>

namespace tufa::core::substrait {
namespace {

constexpr std::string_view total_field = "total";
constexpr std::string_view count_field = "n";

// Its intermediate value is what the specification says of its standard function.
bool has_standard_phases(const lowered::Call& call) { return call.intermediate == call.whole->function->name; }

}  // namespace

Calls::Calls(Relations& relations, const Rel& input)
    : relations_(relations),
      terms_(relations.terms),
      target_(relations.target),
      input_(input),
      place_of_column_(input.columns.size(), UINT32_MAX) {
  terms_.read_from(input.columns);
  if (!target_.is_specification) ++terms_.compares_terms;
}

Calls::~Calls() {
  if (!target_.is_specification) --terms_.compares_terms;
}

Term Calls::operand(const Term& term) {
  if (target_.is_specification) return term;
  const auto is_same = [&](const NamedTerm& each) { return each.term.message.same_as(term.message); };
  const auto count = static_cast<uint32_t>(operands_.size());
  const uint32_t place = term.ordinal
                             ? place_of_column_[*term.ordinal] = std::min(place_of_column_[*term.ordinal], count)
                             : static_cast<uint32_t>(std::ranges::find_if(operands_, is_same) - operands_.begin());
  if (place == count)
    operands_.push_back({term.ordinal ? input_.columns[*term.ordinal].id : relations_.new_id(), term});
  return Terms::column(place, term.type, term.nullable);
}

Rel Calls::operands() { return target_.is_specification ? input_ : relations_.project(input_, operands_.list()); }

Term Calls::add_result(const Invocation& invocation, Type wanted, bool nullable) {
  namespace aggregate = pb::aggregate_function;
  namespace window = pb::window_function;
  const bool is_window = over_ != nullptr;
  Message function;
  function.number(pb::first, invocation.anchor)
      .number(is_window ? window::phase : aggregate::phase, phase_)
      .message(is_window ? window::output_type : aggregate::output_type, terms_.type(invocation.result, nullable))
      .number(is_window ? window::invocation : aggregate::invocation,
              is_distinct_ ? pb::DistinctValues : pb::AllValues);
  terms_.add_arguments(invocation, is_window ? window::arguments : aggregate::arguments,
                       is_window ? window::options : aggregate::options, function);
  function.fields_of(is_window ? *over_ : order_);
  // An engine may take two that are alike for one.
  const Result* known =
      target_.is_specification ? results_.end() : std::ranges::find_if(results_, [&](const Result& each) {
        return each.function.same_as(function) && each.filter.same_as(filter_);
      });
  const auto place = static_cast<uint32_t>(known - results_.begin());
  if (place == results_.size())
    results_.push_back({function, filter_, {relations_.new_id(), invocation.result, nullable}});
  return terms_.converted(Terms::column(first_result_ + place, invocation.result, nullable), invocation, wanted);
}

Term Calls::measure(std::string_view name, Type result, List<Term> args) {
  Vec<Term> columns(all_operands(args));
  if (args.empty() && is_real_row) columns.push_back(*is_real_row);
  if (args.empty() && over_ != nullptr && !target_.is_specification) columns.push_back(terms_.integer(1));
  const Spelling* spelling = target_.find(name, args.empty() ? Type() : args[0].type);
  const Invocation invocation = terms_.invoke(spelling, name, result, columns.list());
  return add_result(invocation, result, (invocation.flags & Spelling::NeverNull) == 0);
}

// An engine's sum of integers wraps around, and its sum of decimals may have no more digits than one of them.
Term Calls::sum(const Term& value, Type result) {
  adds_floats_ |= value.type.is_floating();
  const Type wide = value.type.is_floating() ? TypeId::Double
                    : value.type.is(TypeId::BigInt) || value.type.is(TypeId::Decimal)
                        ? Type::decimal(max_precision, value.type.scale)
                        : TypeId::BigInt;
  return terms_.convert(measure("SUM", wide, {{terms_.convert(value, wide)}}), result);
}

Term Calls::average(const Term& total, const Term& count) {
  return terms_.arithmetic(Op::Divide, terms_.convert(total, TypeId::Double), terms_.convert(count, TypeId::Double));
}

Term Calls::extreme(std::string_view name, const Term& value) {
  const Type type = value.type;
  is_distinct_ = false;
  if (type.is(TypeId::Boolean)) return terms_.cast(extreme(name, terms_.cast(value, TypeId::TinyInt)), type);
  // In a frame that has only NULLs left, an engine keeps the last value that it saw.
  const auto found_among = [&](const Term& each) {
    const Term result = measure(name, each.type, {{each}});
    return over_ == nullptr
               ? result
               : terms_.only_if(
                     terms_.test("GREATER_THAN", {measure("COUNT", TypeId::BigInt, {{each}}), terms_.integer(0)}),
                     result);
  };
  if (!type.is_floating()) return found_among(value);
  // Engines go wrong on what is not finite, so the kind of the extreme is found apart from it.
  const Term infinity = terms_.real(std::numeric_limits<double>::infinity(), type);
  const Term least = terms_.real(-std::numeric_limits<double>::infinity(), type);
  const auto rank = [&](int number) { return terms_.integer(number, TypeId::TinyInt); };
  const Term kind = terms_.pick({terms_.test("ISNAN", {value}), rank(3), terms_.test("EQUALS", {value, infinity}),
                                 rank(2), terms_.test("EQUALS", {value, least}), rank(0), terms_.is_null(value),
                                 terms_.null(TypeId::TinyInt), rank(1)});
  const Term found = found_among(kind);
  const Term finite = found_among(terms_.only_if(terms_.test("EQUALS", {kind, rank(1)}), value));
  const auto is = [&](int number) { return terms_.test("EQUALS", {found, rank(number)}); };
  return terms_.pick({is(3), terms_.nan(type), is(2), infinity, is(0), least, finite});
}

// Those whose intermediate value is not their result so far.
Term Calls::split_call(const lowered::Call& call, const Term& value) {
  const bool merges = call.step == AggregateStep::Merge;
  const Function& function = *call.whole->function;
  if (call.intermediate == "SUM_COUNT" && terms_.has("ROW named", value.type)) {
    const auto field = [&](std::string_view name, size_t position) {
      return terms_.call("FIELD named", value.type.child(position), {value, terms_.text(name)});
    };
    if (merges)
      return average(sum(field(total_field, 0), value.type.child(0)),
                     measure("SUM", TypeId::BigInt, {{field(count_field, 1)}}));
    return terms_.call("ROW named", call.type,
                       {terms_.text(total_field), sum(value, call.type.child(0)), terms_.text(count_field),
                        measure("COUNT", TypeId::BigInt, {{value}})});
  }
  const bool counts = function.counts_values || function.counts_distinct_exactly();
  if (call.intermediate != "VALUE_SET" || !counts || !terms_.has("ARRAY_AGG unordered", value.type))
    target_.cannot_say(format("{}{} in two steps", function.name, call.whole->distinct ? " DISTINCT" : ""));
  is_distinct_ = !merges;
  filter_ = operand(terms_.test("IS_NOT_NULL", {value})).message;
  Term all = measure("ARRAY_AGG unordered", value.type.array(), {{merges ? value : terms_.as_key(value)}});
  if (!merges) return all;
  const Term set =
      terms_.call("ARRAY_DISTINCT unordered", value.type, {terms_.call("FLATTEN lists", value.type, {all})});
  return terms_.or_else(terms_.call("CARDINALITY unless empty", TypeId::BigInt, {set}), terms_.integer(0));
}

Term Calls::engine_call(const lowered::Call& call, List<Term> args) {
  const Function& function = *call.applied->function;
  const std::string_view name = function.name;
  if (!call.applied->order.empty()) target_.cannot_say(format("{} with an order", name));
  const bool is_split = call.step != AggregateStep::Whole;
  if (function.declaration != nullptr && !is_split) {
    return add_result(terms_.invoke_declared(name, call.type, all_operands(args)), call.type, true);
  }
  if (is_split && !has_standard_phases(call)) return split_call(call, args[0]);
  if (call.step == AggregateStep::Merge && function.counts_values)
    return terms_.or_else(measure("SUM", TypeId::BigInt, args), terms_.integer(0));
  if (args.size() != 1) return measure(name, call.type, args);
  is_distinct_ |= function.counts_distinct_exactly();
  if (name == "MIN" || name == "BOOL_AND" || name == "ANY_VALUE") return extreme("MIN", args[0]);
  if (name == "MAX" || name == "BOOL_OR") return extreme("MAX", args[0]);
  if (is_distinct_ && over_ != nullptr) target_.cannot_say(format("{} DISTINCT in a window", name));
  // An engine takes out the rows that leave a frame, if it can at all. For floating numbers that leaves their errors
  // behind.
  const Frame* frame = call.applied->frame;
  const bool is_exact_total = function.counts_values || ((name == "SUM" || name == "AVG") && args[0].type.is_exact());
  if (frame != nullptr && frame->start != FrameEdge::UnboundedPreceding && !is_exact_total)
    target_.cannot_say(format("{} of {} over a frame whose start moves", name, to_string(args[0].type)));
  const Term value = is_distinct_ ? terms_.as_key(args[0]) : args[0];
  const bool counts = function.counts_values || function.counts_distinct_exactly();
  if (is_distinct_ && target_.is_minimal) {
    if (!counts) target_.cannot_say(format("{} DISTINCT", name));
    is_distinct_ = false;
    return measure("COUNT distinct", call.type, {{value}});
  }
  if (name == "SUM") return sum(value, call.type);
  if (name == "AVG" && value.type.is_number())
    return average(sum(value, TypeId::Double), measure("COUNT", TypeId::BigInt, {{value}}));
  // The consumer may make the value one more group key.
  if (counts && is_distinct_ && target_.groups_nans_apart && value.type.is_floating())
    return measure("COUNT", call.type, {{terms_.cast(value, TypeId::Varchar)}});
  return measure(counts ? "COUNT" : name, call.type, {{value}});
}

Term Calls::standard_call(const lowered::Call& call, List<Term> args) {
  const Function& function = *call.applied->function;
  phase_ = call.step == AggregateStep::Whole   ? pb::InitialToResult
           : call.step == AggregateStep::Merge ? pb::IntermediateToResult
                                               : pb::InitialToIntermediate;
  for (const SortKey& key : call.applied->order)
    order_.message(pb::aggregate_function::sorts,
                   Relations::sort_field({terms_.lower(*key.value), key.descending, key.nulls_first}));
  if (over_ != nullptr && order_.size() > 0)
    target_.cannot_say(format("{} with an order of its own in a window", function.name));
  if (!call.whole->params.empty()) args = concat(args, keep({terms_.text(call.whole->params)}));
  if (function.declaration != nullptr)
    return add_result(terms_.invoke_declared(function.name, call.type, args), call.type, true);
  if (call.step != AggregateStep::Whole && !has_standard_phases(call))
    return add_result(terms_.invoke(nullptr, function.name, call.type, args), call.type, true);
  // The standard mean has the type of its values.
  if (function.name == "AVG" && args[0].type.is_number() && !args[0].type.is(TypeId::Double)) {
    if (!is_distinct_) return measure("AVG", call.type, {{terms_.cast(args[0], TypeId::Double)}});
    return add_result(terms_.invoke(nullptr, function.name, call.type, args), call.type, true);
  }
  return measure(function.name, call.type, args);
}

List<Term> Calls::all_operands(List<Term> args) {
  Vec<Term> columns;
  for (const Term& arg : args) columns.push_back(operand(arg));
  return columns.list();
}

Term Calls::aggregate(const lowered::Call& call) {
  const core::Call& applied = *call.applied;
  const Function& function = *applied.function;
  if (function.engine_sql) target_.cannot_say(format("{}, which reads a cube's sketch,", function.name));
  is_distinct_ = applied.distinct && call.step != AggregateStep::Merge;
  filter_ = order_ = {};
  Vec<Term> args;
  for (const Expr* arg : applied.args) args.push_back(terms_.lower(*arg));
  if (applied.filter != nullptr) {
    const Term condition = terms_.lower(*applied.filter);
    terms_.check_may_be_eager(applied.args);
    if (target_.is_specification && over_ == nullptr) {
      filter_ = condition.message;
    } else {
      // To an aggregate that skips NULL, that is as good as no row.
      if (function.nulls == Nulls::Any || function.declaration != nullptr)
        target_.cannot_say(format("{} with a FILTER", function.name));
      if (args.empty()) args.push_back(terms_.integer(1));
      args[0] = terms_.only_if(condition, args[0]);
    }
  }
  return target_.is_specification ? standard_call(call, args.list()) : engine_call(call, args.list());
}

Term Calls::row_number(const Message& over) {
  over_ = make<Message>(over);
  return add_result(terms_.invoke(target_.find("ROW_NUMBER", {}), "ROW_NUMBER", TypeId::BigInt, {}), TypeId::BigInt,
                    true);
}

Term Calls::window_call(const lowered::Call& call, const Message& over) {
  const core::Call& applied = *call.applied;
  const std::string_view name = applied.function->name;
  over_ = make<Message>(over);
  if (applied.ignore_nulls) target_.cannot_say("IGNORE NULLS");
  if (applied.function->kind == Function::Kind::Aggregate) return aggregate(call);
  is_distinct_ = false;
  filter_ = {};
  Vec<Term> args;
  for (const Expr* arg : applied.args) {
    const Term term = terms_.lower(*arg);
    const bool is_count = args.size() == 1;
    // An engine passes over any other in silence.
    const bool is_plain =
        term.constant != nullptr &&
        (!is_count || (!term.constant.is_null() && term.constant->exact >= 1 && term.constant->exact <= INT32_MAX));
    if (!args.empty() && !is_plain && !target_.is_specification)
      target_.cannot_say(format("{} with a later argument that is no positive literal", name));
    args.push_back(args.empty()                            ? operand(term)
                   : is_count && !target_.is_specification ? terms_.integer(term.constant->exact)
                                                           : term);
  }
  const Invocation invocation =
      applied.function->declaration != nullptr
          ? terms_.invoke_declared(name, call.type, args.list())
          : terms_.invoke(target_.find(name, args.empty() ? Type() : args[0].type), name, call.type, args.list());
  return add_result(invocation, call.type, true);
}

}  // namespace tufa::core::substrait
