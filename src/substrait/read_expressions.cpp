#include <array>

#include "binder/bind.h"
#include "substrait/reader.h"

namespace tufa::core::substrait {

Reader::Values Reader::read_all(List<Fields> expressions, Rows& input) {
  Values values;
  values.reserve(expressions.size());
  for (const Fields& each : expressions) values.push_back(read_expression(each, input));
  return values;
}

Expression Reader::read_selection(const Fields& selection, Rows& input) {
  selection.only("FieldReference",
                 {pb::selection::direct, pb::selection::expression, pb::selection::root, pb::selection::outer});
  const Values* row = &input.fields;
  if (selection.has(pb::selection::outer)) {
    const Fields outer = selection.message(pb::selection::outer)
                             .only("OuterReference", {pb::outer::steps_out, pb::outer::rel_reference});
    const int64_t anchor = outer.number(pb::outer::rel_reference);
    const int64_t steps = anchor == 0
                              ? outer.number(pb::outer::steps_out)
                              : std::ranges::find(outer_rows_.rbegin(), outer_rows_.rend(), anchor, &OuterRow::anchor) -
                                    outer_rows_.rbegin() + 1;
    if (steps < 1 || std::cmp_greater(steps, outer_rows_.size()))
      fail_malformed("an outer reference is to no query around it");
    row = outer_rows_[outer_rows_.size() - static_cast<size_t>(steps)].fields;
  }
  std::optional<Expression> value;
  if (selection.has(pb::selection::expression))
    value = read_expression(selection.message(pb::selection::expression), input);
  Fields segment = selection.message(pb::selection::direct);
  for (uint32_t kind = segment.choice(); kind != 0; kind = segment.choice()) {
    segment.only("ReferenceSegment", {pb::segment::struct_field, pb::segment::list_element});
    const Fields step = segment.message(kind);
    const int64_t position = step.number(pb::step::position);
    if (kind == pb::segment::list_element && value && std::in_range<int32_t>(position)) {
      value = builder_.call("ITEM", {*value, builder_.literal(position < 0 ? position : position + 1)});
    } else if (kind != pb::segment::struct_field || position < 0 ||
               std::cmp_greater_equal(position, value ? type_of(*value).fields().size() : row->size())) {
      fail_malformed(format("a reference is to field {}, which is not there", position));
    } else {
      const auto place = static_cast<size_t>(position);
      value = value ? handles_.wrap(make_field(handles_.plain(*value), place, handles_.query())) : (*row)[place];
    }
    segment = step.message(pb::step::child);
  }
  if (!value) fail_malformed("a reference is to no field");
  return *value;
}

Expression Reader::read_choice(const Fields& choice, bool has_subject, Rows& input) {
  std::optional<Expression> subject;
  if (has_subject) subject = read_expression(choice.message(pb::if_then::match), input);
  Values parts;
  for (const Fields& clause : choice.messages(pb::if_then::clauses)) {
    const Fields tested = clause.message(pb::clause::condition);
    const Expression test = has_subject ? read_literal(tested) : read_expression(tested, input);
    // DataFusion writes the subject of a CASE as a first clause with no result.
    if (!subject && parts.empty() && !clause.has(pb::clause::result)) {
      subject = test;
      continue;
    }
    parts.push_back(subject ? builder_.call("=", {*subject, test}) : test);
    parts.push_back(read_expression(clause.message(pb::clause::result), input));
  }
  if (choice.has(pb::if_then::otherwise))
    parts.push_back(read_expression(choice.message(pb::if_then::otherwise), input));
  return parts.size() == 1 ? parts[0] : builder_.call("CASE", parts);
}

Expression Reader::read_cast(const Fields& cast, Rows& input) {
  Expression value = read_expression(cast.message(pb::cast::input), input);
  const Type to = known_type(cast.message(pb::cast::type));
  const Type from = type_of(value);
  if (is_from_datafusion_ && to.is_integer() && from.is_number() && !from.is_integer())
    value = builder_.call("TRUNC", {value});
  // An interval keeps what is known of it: that it has whole days.
  if (from.is(TypeId::Interval) && to.is(TypeId::Interval)) return value;
  const Fields type = cast.message(pb::cast::type);
  const bool has_precision = type.has(pb::type::precision_timestamp) || type.has(pb::type::precision_timestamp_tz) ||
                             type.has(pb::type::precision_time);
  const int64_t digits = has_precision && !from.is(TypeId::Date) ? type.message(type.choice()).number(pb::first) : 6;
  const bool may_fail = cast.number(pb::cast::failure_behavior) != pb::ReturnNull;
  if (digits < 6) {
    if ((digits != 0 && digits != 3) || !to.is(TypeId::Timestamp) || !may_fail)
      refuse({}, format("this cast to {} digits of a second", digits));
    return builder_.call(
        "DATE_TRUNC", {builder_.literal(std::string(digits == 0 ? "second" : "millisecond")), this->cast(value, to)});
  }
  if (may_fail) return this->cast(value, to);
  return builder_.expression(format("TRY_CAST($1 AS {})", to_string(to)), {value});
}

Operator Reader::read_inner_query(const Fields& rel, const Rows& input) {
  outer_rows_.push_back({&input.fields, input.anchor});
  const Rows rows = read_rel(rel);
  outer_rows_.pop_back();
  return shown(rows);
}

Expression Reader::read_subquery(const Fields& subquery, Rows& input) {
  const uint32_t kind = subquery.choice();
  const Fields parts = subquery.message(kind);
  switch (kind) {
    case pb::subquery::scalar: return builder_.scalar(read_inner_query(parts.message(pb::first), input));
    case pb::subquery::in_predicate: {
      const Expression needle = row_of(read_all(parts.messages(pb::in_predicate::needles), input));
      return builder_.any(needle, read_inner_query(parts.message(pb::in_predicate::haystack), input));
    }
    case pb::subquery::set_predicate:
      if (parts.number(pb::set_predicate::op) != pb::Exists) refuse({}, "Substrait's UNIQUE predicate");
      return builder_.exists(read_inner_query(parts.message(pb::set_predicate::tuples), input));
    case pb::subquery::set_comparison: break;
    default: refuse({}, format("field {} of Substrait's Subquery", kind));
  }
  constexpr std::array comparisons{Op::Equal, Op::NotEqual, Op::Less, Op::Greater, Op::LessOrEqual, Op::GreaterOrEqual};
  const int64_t comparison = parts.number(pb::set_comparison::comparison);
  const int64_t reduction = parts.number(pb::set_comparison::reduction);
  if (comparison < 1 || std::cmp_greater(comparison, comparisons.size()) ||
      (reduction != pb::Any && reduction != pb::All))
    fail_malformed("a comparison with a subquery has no operator");
  const Op op = comparisons[static_cast<size_t>(comparison) - 1];
  const Expression left = read_expression(parts.message(pb::set_comparison::left), input);
  const Expression any = builder_.any(left, read_inner_query(parts.message(pb::set_comparison::right), input),
                                      std::string(symbol_of(reduction == pb::All ? negated(op) : op)));
  return reduction == pb::All ? builder_.call("NOT", {any}) : any;
}

Expression Reader::read_expression(const Fields& expression, Rows& input) {
  const uint32_t kind = expression.choice();
  if (kind == 0) fail_malformed("an expression is missing");
  const Fields parts = expression.message(kind);
  switch (kind) {
    case pb::expression::literal: return read_literal(parts);
    case pb::expression::selection: return read_selection(parts, input);
    case pb::expression::scalar_function: return read_scalar_function(parts, input);
    case pb::expression::window_function:
      return read_window_function(parts, parts, pb::window_function::partitions, pb::window_function::sorts, input);
    case pb::expression::if_then: return read_choice(parts, false, input);
    case pb::expression::switch_on: return read_choice(parts, true, input);
    case pb::expression::cast: return read_cast(parts, input);
    case pb::expression::subquery: return read_subquery(parts, input);
    case pb::expression::singular_or_list:
    case pb::expression::multi_or_list: return read_in_list(parts, kind == pb::expression::multi_or_list, input);
    case pb::expression::nested: {
      parts.only("Nested", {pb::nested::nullable, pb::nested::type_variation, pb::nested::row, pb::nested::list});
      const uint32_t shape = parts.choice({pb::nested::nullable, pb::nested::type_variation});
      return builder_.call(shape == pb::nested::row ? "ROW" : "ARRAY",
                           read_all(parts.message(shape).messages(pb::first), input));
    }
    case pb::expression::dynamic_parameter:
      return builder_.parameter(static_cast<uint32_t>(parts.number(pb::parameter::reference)) + 1,
                                to_string(known_type(parts.message(pb::parameter::type))));
    case pb::expression::lambda: refuse({}, "a lambda in a Substrait plan");
    default: refuse({}, format("field {} of Substrait's Expression", kind));
  }
}

Expression Reader::read_in_list(const Fields& list, bool has_rows, Rows& input) {
  const Expression value = row_of(read_all(list.messages(pb::or_list::value), input));
  Values args{value};
  for (const Fields& option : list.messages(pb::or_list::options))
    args.push_back(has_rows ? row_of(read_all(option.messages(pb::first), input)) : read_expression(option, input));
  if (args.size() == 1) return builder_.literal(false);
  const auto is_literal = [&](const Expression& each) {
    return constant_of(each) != nullptr && (type_of(each).is_exact() || type_of(each).is(TypeId::Varchar));
  };
  if (!std::all_of(args.begin() + 1, args.end(), is_literal)) return builder_.call("IN", args);
  return builder_.call("IN_SET", {value, builder_.call("ARRAY", {args.begin() + 1, args.end()})});
}

std::vector<Ordering> Reader::read_order(List<Fields> keys, Rows& input) {
  std::vector<Ordering> order;
  for (const Fields& key : keys) {
    const int64_t direction =
        key.only("SortField", {pb::sort_field::expr, pb::sort_field::direction}).number(pb::sort_field::direction);
    if (direction < pb::AscendingNullsFirst || direction > pb::DescendingNullsLast)
      refuse({}, format("Substrait's sort direction {}", direction));
    order.push_back({read_expression(key.message(pb::sort_field::expr), input), direction >= pb::DescendingNullsFirst,
                     direction == pb::AscendingNullsFirst || direction == pb::DescendingNullsFirst});
  }
  return order;
}

}  // namespace tufa::core::substrait
