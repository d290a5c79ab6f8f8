#include "plan/value_shares.h"

#include <algorithm>
#include <array>
#include <limits>

#include "types/calendar.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

// The first bytes of `text`, as the digits of a fraction. With the column's own alphabet, digits and letters spread
// over the whole interval, and not over the few of 256 steps that they take up.
double as_fraction(std::string_view text, std::string_view alphabet) {
  constexpr size_t most_bytes = 10;
  const auto unsigned_byte = [](char byte) { return static_cast<unsigned char>(byte); };
  double fraction = 0;
  double step = 1;
  for (const char byte : text.substr(0, most_bytes)) {
    const auto* digit = std::ranges::lower_bound(alphabet, unsigned_byte(byte), {}, unsigned_byte);
    step /= static_cast<double>(alphabet.size());
    fraction += step * static_cast<double>(digit - alphabet.begin());
    if (digit == alphabet.end() || *digit != byte) break;
  }
  return fraction;
}

// How far `point` is from `low` to `high`, which differ and have it between them.
double position_between(const ValuePoint& low, const ValuePoint& point, const ValuePoint& high,
                        std::string_view alphabet) {
  if (std::isinf(low.number)) return 1;
  // Halved, so that no difference overflows.
  if (alphabet.empty()) return (point.number / 2 - low.number / 2) / (high.number / 2 - low.number / 2);
  const auto shared = static_cast<size_t>(std::ranges::mismatch(low.text, high.text).in1 - low.text.begin());
  const auto fraction = [&](const ValuePoint& each) { return as_fraction(each.text.substr(shared), alphabet); };
  return (fraction(point) - fraction(low)) / (fraction(high) - fraction(low));
}

struct RangeEnd {
  ValuePoint point;
  bool is_inclusive;
};

constexpr RangeEnd no_lower_end{{-std::numeric_limits<double>::infinity()}, true};
constexpr RangeEnd no_upper_end{{std::numeric_limits<double>::infinity()}, true};

// The shares of a table's rows that have certain values in one column.
class ValueShares {
 public:
  explicit ValueShares(const Column& column)
      : known_(column.source->statistics),
        common_(known_.distribution->common),
        one_row_(1 / stored_rows(*column.table)),
        not_null_(std::max(stored_share_not_null(*column.table, *column.source), one_row_)),
        uncommon_(std::max(not_null_ - known_.distribution->common_share, 0.0)),
        uncommon_values_(stored_distinct(*column.table, *column.source) - static_cast<double>(common_.size())) {}

  double not_null() const { return not_null_; }
  // Statistics may be stale, so no value is taken to be absent.
  double least() const { return std::max(uncommon_ / std::max(uncommon_values_, 1.0), one_row_); }
  // That of most values.
  double typical() const { return uncommon_values_ >= 1 ? least() : not_null_ / static_cast<double>(common_.size()); }

  double equal_to(const ValuePoint& point) const {
    const auto found = std::ranges::lower_bound(common_, point, std::less(), &CommonValue::value);
    return found != common_.end() && found->value == point ? found->share : least();
  }

  double between(const RangeEnd& low, const RangeEnd& high) const {
    const auto common_below = [&](const ValuePoint& point, bool or_at) {
      return or_at ? std::ranges::upper_bound(common_, point, std::less(), &CommonValue::value)
                   : std::ranges::lower_bound(common_, point, std::less(), &CommonValue::value);
    };
    double share = 0;
    const auto end = common_below(high.point, high.is_inclusive);
    for (auto each = common_below(low.point, !low.is_inclusive); each < end; ++each) share += each->share;
    return share + uncommon_ * uncommon_between(low, high);
  }

 private:
  double uncommon_between(const RangeEnd& low, const RangeEnd& high) const {
    const std::array extremes{ValuePoint{known_.min.value_or(0)}, ValuePoint{known_.max.value_or(0)}};
    List<ValuePoint> bounds = known_.distribution->bounds;
    if (bounds.empty() && known_.min && known_.max && !(extremes[1] < extremes[0])) bounds = extremes;
    if (bounds.empty()) return unknown_selectivity;
    return std::max(
        share_below(bounds, high.point, high.is_inclusive) - share_below(bounds, low.point, !low.is_inclusive), 0.0);
  }

  double share_below(List<ValuePoint> bounds, const ValuePoint& point, bool or_at) const {
    const auto above = or_at ? std::ranges::upper_bound(bounds, point, std::less())
                             : std::ranges::lower_bound(bounds, point, std::less());
    if (above == bounds.begin()) return 0;
    if (above == bounds.end()) return 1;
    const double within = position_between(above[-1], point, *above, known_.distribution->alphabet);
    const auto whole_buckets = static_cast<double>(above - bounds.begin() - 1);
    return (whole_buckets + (std::isnan(within) ? 0.5 : std::clamp(within, 0.0, 1.0))) /
           static_cast<double>(bounds.size() - 1);
  }

  const ColumnStatistics& known_;
  List<CommonValue> common_;
  double one_row_;
  double not_null_;
  double uncommon_;
  double uncommon_values_;
};

// A condition without its literals. The plan cache keeps it, to estimate the condition for other literals.
struct ValueTest {
  enum class Form : uint8_t { AnyOf, Range, Pattern };

  ValueShares shares;
  Form form = Form::AnyOf;
  bool is_negated = false;
  bool counts_days = false;  // The column is a DATE, and the literals are timestamps.
  // Of a range, whose literals are in this order.
  std::optional<Op> lower = {};
  std::optional<Op> upper = {};

  // The estimate is this times a power of two. So all the values of an even column share one plan, and lose nothing
  // to rounding.
  double unit() const { return form == Form::AnyOf && !is_negated ? shares.typical() : shares.not_null(); }

  ValuePoint point_of(const Value& value) const {
    return counts_days ? ValuePoint{value.to_double() / static_cast<double>(micros_per_day)} : ValuePoint::of(value);
  }
};

double share_of_any(List<Value> values, const ValueTest& test) {
  double share = 0;
  for (const Value& value : values[0].kind == Value::Kind::Array ? values[0].items : values)
    share += test.shares.equal_to(test.point_of(value));
  return share;
}

double share_of_range(List<Value> values, const ValueTest& test) {
  const auto end_at = [&](const Value& value, Op op) { return RangeEnd{test.point_of(value), holds(op, 0)}; };
  return test.shares.between(test.lower ? end_at(values.front(), *test.lower) : no_lower_end,
                             test.upper ? end_at(values.back(), *test.upper) : no_upper_end);
}

// The text before the first wildcard is a range.
double share_of_pattern(std::string_view pattern, const ValueShares& shares) {
  const size_t wildcard = pattern.find_first_of("%_");
  if (wildcard == std::string_view::npos) return shares.equal_to({0, pattern});
  const std::string_view prefix = pattern.substr(0, wildcard);
  // No UTF-8 text has this byte.
  const std::string beyond = std::string(prefix) + '\xff';
  const double share = prefix.empty() ? shares.not_null() : shares.between({{0, prefix}, true}, {{0, beyond}, false});
  return pattern.find_first_not_of('%', wildcard) == std::string_view::npos ? share : share * pattern_selectivity;
}

int64_t probe_value_test(List<Value> values, Type /*type*/, const void* subject) {
  const auto& test = *static_cast<const ValueTest*>(subject);
  double share = 0;
  switch (test.form) {
    case ValueTest::Form::AnyOf: share = share_of_any(values, test); break;
    case ValueTest::Form::Range: share = share_of_range(values, test); break;
    case ValueTest::Form::Pattern: share = share_of_pattern(test.point_of(values[0]).text, test.shares); break;
  }
  if (test.is_negated) share = test.shares.not_null() - share;
  if (test.is_negated || test.form != ValueTest::Form::AnyOf) share = std::max(share, test.shares.least());
  return bucket_of(std::min(share, test.shares.not_null()) / test.unit());
}

double observe_share(const ValueTest& test, List<Slot> literals, Query& query) {
  const int64_t bucket = query.literals.observe(probe_value_test, literals, "the share of rows that it selects", {},
                                                make<ValueTest>(test));
  return std::min(test.unit() * middle_of(bucket), test.shares.not_null());
}

bool cast_keeps_points(const Expr& cast) {
  const Type from = cast.arg(0).type;
  return is_widening(cast) || (from.is_number() && cast.type.is_floating()) ||
         (has_text_points(from) && cast.type.is(TypeId::Varchar));
}

// The stored column that `value` is, if the catalog has its distribution.
const Column* measured_column(const Expr& value, const Query& query) {
  const Expr* inner = &value;
  while (inner->op == Op::Cast && cast_keeps_points(*inner)) inner = inner->args[0];
  if (!inner->is_column()) return nullptr;
  const Column& column = query.column(inner->id);
  const bool is_measured = column.source != nullptr && column.source->statistics.distribution != nullptr;
  return is_measured && column.type.id == column.source->type.id ? &column : nullptr;
}

bool compares_by_bytes(Type type) { return !type.is_collated() || type.name() == pad_space; }

// The test that `condition` makes of `column`, which is its first operand.
std::optional<ValueTest> as_value_test(const Expr& condition, const Column& column) {
  if (!std::ranges::all_of(condition.args.subspan(1), [](const Expr* arg) { return arg->op == Op::Literal; }))
    return std::nullopt;
  const Type compared = condition.arg(0).type;
  ValueTest test{.shares = ValueShares(column),
                 .is_negated = condition.op == Op::NotEqual,
                 .counts_days = column.type.is(TypeId::Date) && !compared.is(TypeId::Date)};
  if (!is_range_comparison(condition.op) && condition.op != Op::Like)
    return compares_by_bytes(compared) || compared.name() == column.type.name() ? std::optional(test) : std::nullopt;
  if (!compares_by_bytes(compared) || compared.is(TypeId::Enum) || condition.args.size() != 2) return std::nullopt;
  test.form = condition.op == Op::Like ? ValueTest::Form::Pattern : ValueTest::Form::Range;
  if (condition.op != Op::Like) (is_upper_bound(condition.op) ? test.upper : test.lower) = condition.op;
  return test;
}

std::optional<double> share_of_truth(const Expr& value, bool truth, const Query& query) {
  const Column* column = measured_column(value, query);
  return column != nullptr ? std::optional(ValueShares(*column).equal_to({truth ? 1.0 : 0.0})) : std::nullopt;
}

}  // namespace

std::optional<double> measured_share(const Expr& condition, ShareOf counted, Query& query) {
  const bool is_negated = condition.op == Op::Not;
  const Expr& inner = is_negated ? condition.arg(0) : condition;
  const bool is_ordered = is_range_comparison(inner.op) || inner.op == Op::Like;
  // One value is one of the distinct values, however many rows it has.
  if (counted == ShareOf::Values && !is_ordered) return std::nullopt;
  if (inner.is_column()) return share_of_truth(inner, !is_negated, query);
  if (condition.op == Op::IsTrue || condition.op == Op::IsFalse)
    return share_of_truth(condition.arg(0), condition.op == Op::IsTrue, query);
  if (!is_ordered && !is_comparison(inner.op) && !is_in_list(inner.op) && condition.op != Op::Same) return std::nullopt;
  const Column* column = measured_column(inner.arg(0), query);
  std::optional<ValueTest> test = column != nullptr ? as_value_test(inner, *column) : std::nullopt;
  if (!test) return std::nullopt;
  test->is_negated ^= is_negated;
  Vec<Slot> literals;
  for (const Expr* literal : inner.args.subspan(1)) literals.push_back(literal->id);
  return observe_share(*test, literals.list(), query);
}

std::optional<double> measured_share_between(const Expr& low, const Expr& high, Query& query) {
  const Column* column = measured_column(low.arg(0), query);
  if (column == nullptr || measured_column(high.arg(0), query) != column) return std::nullopt;
  std::optional<ValueTest> test = as_value_test(low, *column);
  const std::optional<ValueTest> other = as_value_test(high, *column);
  if (!test || !other || test->counts_days != other->counts_days) return std::nullopt;
  test->upper = high.op;
  return observe_share(*test, {{low.arg(1).id, high.arg(1).id}}, query);
}

}  // namespace tufa::core
