#include "plan/properties.h"
#include "substrait/reader.h"

namespace tufa::core::substrait {
namespace {

// Of one that tufa cannot read.
std::string name_of_relation(uint32_t kind, const Fields& rel) {
  const auto of_type = [&](uint32_t detail) {
    return format("the extension relation {}", excerpt(rel.message(detail).text(pb::first)));
  };
  switch (kind) {
    case pb::rel::extension_leaf: return of_type(2);
    case pb::rel::extension_single:
    case pb::rel::extension_multi: return of_type(3);
    case pb::rel::expand: return "Substrait's ExpandRel";
    case pb::rel::write: return "Substrait's WriteRel";
    case pb::rel::ddl: return "Substrait's DdlRel";
    case pb::rel::update: return "Substrait's UpdateRel";
    default: return format("field {} of Substrait's Rel", kind);
  }
}

}  // namespace

Reader::Rows Reader::computed(const Rows& rows) {
  // Neither an outer query's column nor a subquery's value is.
  const ColumnSet& own = output_of(*handles_.node_of(rows.op));
  const auto is_own_column = [&](const Expression& field) {
    const Expr* expr = handles_.expr_of(field);
    return expr->is_column() && own.contains(expr->id);
  };
  return std::ranges::all_of(rows.fields, is_own_column) ? rows : all_of(shown(rows));
}

Reader::Rows Reader::filtered(Rows input, const Fields& condition) {
  const Expression test = read_expression(condition, input);
  input.op = builder_.filter(input.op, {test});
  return input;
}

Reader::Rows Reader::read_fetch(const Fields& rel, const Rows& input) {
  using namespace pb::fetch;
  Rows no_input{input.op, {}};
  const auto amount = [&](uint32_t number, uint32_t expression) -> std::optional<Expression> {
    if (rel.has(expression)) return read_expression(rel.message(expression), no_input);
    return rel.has(number) && rel.number(number) != -1 ? std::optional(builder_.literal(rel.number(number)))
                                                       : std::nullopt;
  };
  // Before a count could be absent, one of 0 was not written.
  constexpr int64_t first_with_optional_count = 65;
  const bool keeps_none = version_ < first_with_optional_count && !rel.has(count) && !rel.has(count_expr) &&
                          (version_ > 0 || !rel.has(offset)) && !rel.has(offset_expr);
  return {builder_.limit(input.op, keeps_none ? builder_.literal(int64_t{0}) : amount(count, count_expr),
                         amount(offset, offset_expr)),
          input.fields};
}

Reader::Rows Reader::read_set(const Fields& rel) {
  using enum pb::SetOp;
  using enum view::SetOpType;
  std::vector<Operator> inputs;
  for (const Fields& input : rel.messages(pb::set::inputs)) inputs.push_back(shown(read_rel(input)));
  if (inputs.size() < 2) fail_malformed("a SetRel needs two inputs");
  const int64_t number = rel.number(pb::set::op);
  if (number < 1 || number > static_cast<int64_t>(IntersectionMultisetAll))
    refuse({}, format("Substrait's set operation {}", number));
  const auto op = static_cast<pb::SetOp>(number);
  // A row is to be in any of the others.
  if (op == IntersectionPrimary && inputs.size() > 2) {
    const Operator others = builder_.set_operation(Union, {inputs.begin() + 1, inputs.end()}, true);
    inputs = {inputs[0], others};
  }
  if (op == MinusMultiset) refuse({}, "Substrait's SET_OP_MINUS_MULTISET");
  const view::SetOpType type = op == UnionAll || op == UnionDistinct         ? Union
                               : op == MinusPrimary || op == MinusPrimaryAll ? Except
                                                                             : Intersect;
  return all_of(
      builder_.set_operation(type, inputs, op == UnionAll || op == MinusPrimaryAll || op == IntersectionMultisetAll));
}

// Its own frame, so that a deep plan takes little stack.
[[gnu::noinline]] Reader::Rows Reader::read_over_input(uint32_t kind, const Fields& rel, Rows input) {
  using namespace pb::any_rel;
  constexpr uint32_t below = pb::any_rel::input;
  switch (kind) {
    case pb::rel::filter:
      rel.only("FilterRel", {common, below, pb::filter::condition, advanced_extension});
      return filtered(std::move(input), rel.message(pb::filter::condition));
    case pb::rel::project: {
      rel.only("ProjectRel", {common, below, pb::project::expressions, advanced_extension});
      const Values added = read_all(rel.messages(pb::project::expressions), input);
      input.fields.insert(input.fields.end(), added.begin(), added.end());
      // One that is chosen twice has one value.
      return std::ranges::any_of(added, &Expression::is_volatile) ? computed(input) : input;
    }
    case pb::rel::window: {
      rel.only("ConsistentPartitionWindowRel",
               {common, below, pb::window::functions, pb::window::partitions, pb::window::sorts, advanced_extension});
      Values added;
      for (const Fields& function : rel.messages(pb::window::functions))
        added.push_back(read_window_function(function, rel, pb::window::partitions, pb::window::sorts, input));
      input.fields.insert(input.fields.end(), added.begin(), added.end());
      return input;
    }
    case pb::rel::aggregate:
      rel.only("AggregateRel", {common, below, pb::aggregate::groupings, pb::aggregate::measures,
                                pb::aggregate::grouping_expressions, advanced_extension});
      return read_aggregate(rel, std::move(input));
    case pb::rel::fetch:
      return read_fetch(rel.only("FetchRel", {common, below, pb::fetch::offset, pb::fetch::count,
                                              pb::fetch::offset_expr, pb::fetch::count_expr, advanced_extension}),
                        input);
    case pb::rel::exchange:
      // tufa places exchanges of its own. The kinds that are left out repeat rows.
      rel.only("ExchangeRel",
               {common, below, pb::exchange::partition_count, pb::exchange::targets, pb::exchange::by_fields,
                pb::exchange::single_target, pb::exchange::round_robin, advanced_extension});
      return input;
    default: break;
  }
  const std::vector<Ordering> order = read_order(rel.messages(pb::sort::sorts), input);
  input.op = builder_.sort(input.op, order);
  if (kind == pb::rel::sort) {
    rel.only("SortRel", {common, below, pb::sort::sorts, advanced_extension});
    return input;
  }
  rel.only("TopNRel", {common, below, pb::sort::sorts, pb::sort::offset, pb::sort::count, pb::sort::mode,
                       pb::sort::advanced_extension});
  check_no_enhancement(rel, pb::sort::advanced_extension);
  if (rel.number(pb::sort::mode) > 1) refuse({}, "a TopNRel with ties");
  Rows no_input{input.op, {}};
  const auto amount = [&](uint32_t field) {
    return rel.has(field) ? std::optional(read_expression(rel.message(field), no_input)) : std::nullopt;
  };
  return {builder_.limit(input.op, amount(pb::sort::count), amount(pb::sort::offset)), input.fields};
}

Reader::Rows Reader::read_operator(uint32_t kind, const Fields& rel) {
  switch (kind) {
    case pb::rel::read: return read_table(rel);
    case pb::rel::set:
      return read_set(
          rel.only("SetRel", {pb::any_rel::common, pb::set::inputs, pb::set::op, pb::any_rel::advanced_extension}));
    case pb::rel::join:
    case pb::rel::lateral_join:
    case pb::rel::cross:
    case pb::rel::hash_join:
    case pb::rel::merge_join:
    case pb::rel::nested_loop_join: return read_join(kind, rel);
    case pb::rel::filter:
    case pb::rel::project:
    case pb::rel::window:
    case pb::rel::aggregate:
    case pb::rel::fetch:
    case pb::rel::exchange:
    case pb::rel::sort:
    case pb::rel::top_n: return read_over_input(kind, rel, read_rel(rel.message(pb::any_rel::input)));
    default: refuse({}, name_of_relation(kind, rel));
  }
}

Reader::Rows Reader::read_rel(const Fields& rel) {
  const uint32_t kind = rel.choice();
  if (kind == 0) fail_malformed("a relation is missing");
  const Fields parts = rel.message(kind);
  if (kind == pb::rel::reference) return read_reference(parts.number(pb::first));
  Rows rows = read_operator(kind, parts);
  const Fields common = parts.message(pb::any_rel::common)
                            .only("RelCommon", {pb::common::direct, pb::common::emit, pb::common::hint,
                                                pb::common::advanced_extension, pb::common::rel_anchor});
  check_no_enhancement(parts, pb::any_rel::advanced_extension);
  check_no_enhancement(common, pb::common::advanced_extension);
  if (common.has(pb::common::emit))
    rows.fields = chosen(rows.fields, common.message(pb::common::emit).numbers(pb::first));
  rows = computed(rows);
  rows.anchor = common.number(pb::common::rel_anchor);
  return rows;
}

Reader::Values Reader::chosen(const Values& fields, List<int64_t> places) {
  Values values;
  values.reserve(places.size());
  for (const int64_t place : places) {
    if (place < 0 || std::cmp_greater_equal(place, fields.size()))
      fail_malformed(format("a relation chooses field {}, which is not there", place));
    values.push_back(fields[static_cast<size_t>(place)]);
  }
  return values;
}

}  // namespace tufa::core::substrait
