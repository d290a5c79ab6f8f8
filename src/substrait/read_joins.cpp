#include <array>

#include "binder/bind.h"
#include "plan/properties.h"
#include "substrait/reader.h"

namespace tufa::core::substrait {
namespace {

using enum pb::JoinType;

// As the physical joins number them.
constexpr std::array physical_join_types{Inner,    Outer,     Left,       Right,       LeftSemi, RightSemi,
                                         LeftAnti, RightAnti, LeftSingle, RightSingle, LeftMark, RightMark};

pb::JoinType join_type_of(uint32_t kind, const Fields& rel) {
  if (kind == pb::rel::cross) return Inner;
  const bool is_logical = kind == pb::rel::join || kind == pb::rel::lateral_join;
  const int64_t number = rel.number(is_logical                          ? pb::join::type
                                    : kind == pb::rel::nested_loop_join ? pb::loop_join::type
                                                                        : pb::keyed_join::type);
  if (number < 1 || std::cmp_greater(number, physical_join_types.size()))
    refuse({}, format("Substrait's join type {}", number));
  return is_logical ? static_cast<pb::JoinType>(number) : physical_join_types[static_cast<size_t>(number) - 1];
}

void check_fields_of_join(uint32_t kind, const Fields& rel) {
  using namespace pb::any_rel;
  using namespace pb::keyed_join;
  if (kind == pb::rel::cross) {
    rel.only("CrossRel", {common, input, right, advanced_extension});
  } else if (kind == pb::rel::hash_join || kind == pb::rel::merge_join) {
    rel.only("HashJoinRel or MergeJoinRel", {common, input, right, left_keys, right_keys, post_join_filter, type, keys,
                                             build_input, hash_residual, advanced_extension});
  } else {
    rel.only("JoinRel", {common, input, right, pb::join::expression, pb::join::post_join_filter, pb::join::type,
                         advanced_extension});
  }
}

}  // namespace

Reader::Values Reader::read_join_keys(const Fields& rel, Rows& left, Rows& right) {
  Values conjuncts;
  const auto add = [&](const Fields& first, const Fields& second, const std::string& comparison) {
    conjuncts.push_back(builder_.call(comparison, {read_selection(first, left), read_selection(second, right)}));
  };
  for (const Fields& key : rel.messages(pb::keyed_join::keys)) {
    const int64_t comparison =
        key.message(pb::join_key::comparison).only("ComparisonType", {pb::first}).number(pb::first);
    if (comparison != pb::KeysEqual && comparison != pb::KeysNotDistinct)
      refuse({}, format("Substrait's comparison {} of join keys", comparison));
    add(key.message(pb::join_key::left), key.message(pb::join_key::right),
        comparison == pb::KeysEqual ? "=" : "IS_NOT_DISTINCT_FROM");
  }
  if (!conjuncts.empty()) return conjuncts;
  const List<Fields> firsts = rel.messages(pb::keyed_join::left_keys);
  const List<Fields> seconds = rel.messages(pb::keyed_join::right_keys);
  if (firsts.size() != seconds.size()) fail_malformed("the sides of a join have different numbers of keys");
  for (size_t i = 0; i < firsts.size(); ++i) add(firsts[i], seconds[i], "=");
  return conjuncts;
}

Reader::Rows Reader::joined(const Rows& left, const Rows& right, const Values& conjuncts, pb::JoinType type) {
  const auto both = [&](view::JoinType shown) {
    Rows rows{builder_.join(left.op, right.op, conjuncts, shown), left.fields};
    rows.fields.insert(rows.fields.end(), right.fields.begin(), right.fields.end());
    return rows;
  };
  switch (type) {
    case Inner: return both(view::JoinType::Inner);
    case Outer: return both(view::JoinType::Full);
    case Left: return both(view::JoinType::Left);
    case Right: return both(view::JoinType::Right);
    case LeftSemi: return {builder_.join(left.op, right.op, conjuncts, view::JoinType::Semi), left.fields};
    case LeftAnti: return {builder_.join(left.op, right.op, conjuncts, view::JoinType::Anti), left.fields};
    case RightSemi: return {builder_.join(left.op, right.op, conjuncts, view::JoinType::RightSemi), right.fields};
    case RightAnti: return {builder_.join(left.op, right.op, conjuncts, view::JoinType::RightAnti), right.fields};
    default: break;
  }
  const bool keeps_left = type == LeftSingle || type == LeftMark;
  Rows rows = keeps_left ? left : right;
  const Rows& other = keeps_left ? right : left;
  // Each of these is one subquery over the other side. With more, nested joins would take exponential time.
  if (type == LeftMark || type == RightMark) {
    rows.fields.push_back(mark_of(other, conjuncts));
    return computed(rows);
  }
  if (other.fields.empty()) refuse({}, "a single join that takes no field");
  rows.fields.push_back(
      builder_.scalar(builder_.project(builder_.filter(other.op, conjuncts), {row_of(other.fields)})));
  rows = computed(rows);
  const Expression match = rows.fields.back();
  rows.fields.pop_back();
  Values values;
  for (size_t i = 0; i < other.fields.size(); ++i)
    values.push_back(other.fields.size() == 1 ? match
                                              : handles_.wrap(make_field(handles_.plain(match), i, handles_.query())));
  rows.fields.insert(keeps_left ? rows.fields.end() : rows.fields.begin(), values.begin(), values.end());
  return computed(rows);
}

// Without a match, it is NULL if the condition is for some row. DataFusion's is never NULL.
Expression Reader::mark_of(const Rows& other, const Values& conjuncts) {
  if (is_from_datafusion_ || conjuncts.empty()) return builder_.exists(builder_.filter(other.op, conjuncts));
  const Expression condition = conjuncts.size() == 1 ? conjuncts[0] : builder_.call("AND", conjuncts);
  const ColumnSet& own = output_of(*handles_.node_of(other.op));
  const Expr& test = *handles_.expr_of(condition);
  // As IN, it can be a join on a key. An expression with a subquery has syntax of its own.
  const bool is_plain = handles_.syntax_of(condition)->op == Op::Column;
  for (size_t side = 0; side < 2 && test.op == Op::Equal && test.arg(0).is_column() && test.arg(1).is_column();
       ++side) {
    if (own.contains(test.arg(side).id) && !own.contains(test.arg(1 - side).id) && is_plain)
      return builder_.any(handles_.wrap(test.args[1 - side]),
                          builder_.project(other.op, {handles_.wrap(test.args[side])}));
  }
  return builder_.any(builder_.literal(true), builder_.project(other.op, {condition}));
}

Reader::Rows Reader::read_join(uint32_t kind, const Fields& rel) {
  check_fields_of_join(kind, rel);
  Rows left = read_rel(rel.message(pb::any_rel::input));
  const bool is_lateral = kind == pb::rel::lateral_join;
  if (is_lateral)
    outer_rows_.push_back({&left.fields, rel.message(pb::any_rel::common).number(pb::common::rel_anchor)});
  Rows right = read_rel(rel.message(pb::any_rel::right));
  if (is_lateral) outer_rows_.pop_back();
  const bool has_keys = kind == pb::rel::hash_join || kind == pb::rel::merge_join;
  Values conjuncts = has_keys ? read_join_keys(rel, left, right) : Values();
  Rows pair{left.op, left.fields};
  pair.fields.insert(pair.fields.end(), right.fields.begin(), right.fields.end());
  const uint32_t condition = !has_keys                    ? pb::join::expression
                             : kind == pb::rel::hash_join ? pb::keyed_join::hash_residual
                                                          : pb::keyed_join::merge_residual;
  if (rel.has(condition)) conjuncts.push_back(read_expression(rel.message(condition), pair));
  const uint32_t after = has_keys ? pb::keyed_join::post_join_filter : pb::join::post_join_filter;
  const bool is_filtered = kind != pb::rel::nested_loop_join && rel.has(after);
  const Rows rows = joined(left, right, conjuncts, join_type_of(kind, rel));
  return is_filtered ? filtered(rows, rel.message(after)) : rows;
}

}  // namespace tufa::core::substrait
