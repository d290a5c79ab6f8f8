#include <algorithm>

#include "emit/sql_writer.h"
#include "physical/names.h"
#include "plan/series.h"

// Joins and UNNEST, on whose syntax engines differ most.
namespace tufa::core {
namespace {

// Under IS TRUE, an engine does not take an inequality of intervals for a condition to join on.
const Expr* as_opaque_test(const Expr* conjunct) {
  const bool needs_it =
      is_comparison(conjunct->op) && conjunct->op != Op::Equal && conjunct->arg(0).type.is(TypeId::Interval);
  return needs_it ? make_test(Op::IsTrue, {conjunct}) : conjunct;
}

}  // namespace

// SQL has no right-sided semi-join, so such joins are written with their inputs the other way round.
struct SqlWriter::WrittenJoin {
  lowered::JoinKind kind;
  Exprs conjuncts;
  const lowered::Node* left;
  const lowered::Node* right;
  bool keeps_order;

  WrittenJoin(const lowered::Join& join, const lowered::Node& node)
      : kind(join.kind),
        conjuncts(join.conjuncts),
        left(node.inputs[0]),
        right(node.inputs[1]),
        keeps_order(join.keeps_order) {
    using enum lowered::JoinKind;
    if (kind != RightSemi && kind != RightAnti) return;
    kind = kind == RightSemi ? Semi : Anti;
    std::swap(left, right);
  }

  bool only_tests() const { return kind == lowered::JoinKind::Semi || kind == lowered::JoinKind::Anti; }
};

// The same on all rows, though the engine takes it for a key of that side.
std::string SqlWriter::constant_key(Select& side) {
  if (!side.columns.empty()) return format("materialize(ignore({}))", column_text_(side.columns[0]));
  side.from = format("(SELECT materialize(0) AS zero FROM {}) AS t{}", side.from, ++aliases_);
  side.joins = false;
  return format("t{}.zero", aliases_);
}

void SqlWriter::add_exists(Select& left, Select& right, const WrittenJoin& join) {
  if (dialect_.semi_join == SemiJoinSyntax::Exists) {
    left.where = format("{}EXISTS (SELECT 1 FROM {} WHERE {})", join.kind == lowered::JoinKind::Anti ? "NOT " : "",
                        right.from, exprs_->conjunction(join.conjuncts));
    return;
  }
  const Expr* test = join.conjuncts.size() == 1 && join.conjuncts[0]->op == Op::Equal ? join.conjuncts[0] : nullptr;
  const ColumnSet inner(right.columns);
  const size_t side = test != nullptr && test->arg(0).columns.subset_of(inner) ? 0 : 1;
  if (join.kind == lowered::JoinKind::Anti || test == nullptr || !test->arg(side).columns.subset_of(inner) ||
      test->arg(1 - side).columns.intersects(inner))
    exprs_->cannot_say("NOT EXISTS, NOT IN, or EXISTS on more than one equality");
  left.where = format("({}) IN (SELECT {} FROM {})", exprs_->text(test->arg(1 - side)), exprs_->text(test->arg(side)),
                      right.from);
}

void SqlWriter::add_join(Select& left, Select& right, const WrittenJoin& join, const ColumnSet& needed) {
  fence(left, *join.left, join.conjuncts, needed);
  fence(right, *join.right, join.conjuncts, needed);
  for (Select* side : {&left, &right}) {
    // The engine still chooses how to join, and may look up the rows of a table by an index.
    if (join.keeps_order && side->joins && side->limit.empty() && dialect_.offset_is_a_fence) side->limit = " OFFSET 0";
    if (!side->is_plain() || !side->where.empty() || side->from.empty()) wrap(*side, needed);
  }
  if (right.joins && !dialect_.has_nested_joins) wrap(right, needed);
  if (join.only_tests() && dialect_.semi_join != SemiJoinSyntax::Join) return add_exists(left, right, join);
  const auto compares_sides = [&](const Expr* each) {
    const ColumnSet ours(left.columns);
    const auto is_side = [&](size_t i, bool on_left) {
      return on_left ? each->arg(i).columns.subset_of(ours) : !each->arg(i).columns.intersects(ours);
    };
    return (is_side(0, true) && is_side(1, false)) || (is_side(0, false) && is_side(1, true));
  };
  const auto is_equality = [&](const Expr* each) { return each->op == Op::Equal && compares_sides(each); };
  if (dialect_.full_join_needs_equality && join.kind == lowered::JoinKind::Full && !join.conjuncts.empty() &&
      std::ranges::none_of(join.conjuncts, is_equality))
    exprs_->cannot_say("a FULL JOIN without an equality");
  const auto is_key = [&](const Expr* each) {
    return (each->op == Op::Equal || each->op == Op::Same) && compares_sides(each) && !each->arg(0).columns.empty() &&
           !each->arg(1).columns.empty();
  };
  std::string key;
  if (dialect_.only_inner_joins_lack_keys && join.kind != lowered::JoinKind::Inner &&
      std::ranges::none_of(join.conjuncts, is_key)) {
    key = constant_key(left);
    key += format(" = {}", constant_key(right));
  }
  const bool crosses = join.kind == lowered::JoinKind::Inner && join.conjuncts.empty();
  left.from +=
      format(" {} JOIN {}", crosses ? "CROSS" : name_of(join.kind), right.joins ? "(" + right.from + ")" : right.from);
  const bool hides_intervals = join.only_tests() && !dialect_.semi_joins_on_interval_inequality;
  const std::string condition =
      exprs_->conjunction(hides_intervals ? map_list(join.conjuncts, as_opaque_test) : join.conjuncts);
  if (!crosses) left.from += key.empty() ? " ON " + condition : format(" ON {} AND ({})", key, condition);
  left.joins = true;
  if (!join.only_tests()) left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
}

std::string SqlWriter::series_in_from(const Expr& series) {
  const size_t count = series.args.size();
  const std::string step = count == 3 ? exprs_->text(series.arg(2)) : "1";
  std::string end = exprs_->text(series.arg(count == 1 ? 0 : 1));
  if (excludes_end(series)) {
    if (!series.type.element().is_integer()) exprs_->cannot_say("RANGE of timestamps");
    end = format("({}) - {}", end, count == 3 ? format("CASE WHEN ({}) < 0 THEN -1 ELSE 1 END", step) : "1");
  }
  // There a step of zero is an error.
  const bool may_be_zero =
      count == 3 && (series.arg(2).op != Op::Literal || is_zero_step(instance_.values[series.arg(2).id]));
  return format("generate_series({}, {}, {})", count == 1 ? "0" : exprs_->text(series.arg(0)), end,
                may_be_zero ? format("NULLIF({}, '0')", step) : step);
}

// `made` has a column for each array, and then any for the position.
void SqlWriter::add_lateral_unnest(Select& select, const lowered::Unnest& unnest, Columns made,
                                   const ColumnSet& below) {
  const bool is_standard = dialect_.unnest == UnnestSyntax::Standard;
  const bool explodes = dialect_.unnest == UnnestSyntax::PosExplode;
  if (!is_standard && (unnest.arrays.size() > 1 || (unnest.has_ordinality && !explodes)))
    exprs_->cannot_say("UNNEST of several arrays, or with ordinality");
  if (select.from.empty()) wrap(select, below);
  const bool generates = dialect_.has_series_in_from && unnest.arrays.size() == 1 && is_series(*unnest.arrays[0]);
  const std::string arrays = join(unnest.arrays, ", ", [&](const Expr* array) {
    if (generates) return series_in_from(*array);
    exprs_->type_name(array->type);  // It refuses a type that the engine lacks.
    return exprs_->text(*array);
  });
  const std::string alias = format("t{}", ++aliases_);
  std::vector<std::string> names;
  if (explodes) names.emplace_back("place");
  for (const ColumnId item : made.first(unnest.arrays.size())) {
    names.push_back(format("item{}", names.size()));
    compute(select, item, format("{}.{}", alias, names.back()));
  }
  if (unnest.has_ordinality)
    compute(select, made.back(), is_standard ? alias + ".place" : format("CAST({}.place + 1 AS BIGINT)", alias));
  if (unnest.has_ordinality && is_standard) names.emplace_back("place");
  const std::string rows = generates ? arrays : format("{}({})", explodes ? "LATERAL posexplode" : "UNNEST", arrays);
  select.from += format(" CROSS JOIN {}{} AS {}({})", rows,
                        unnest.has_ordinality && is_standard ? " WITH ORDINALITY" : "", alias, join(names, ", "));
}

void SqlWriter::add_array_join(Select& select, const lowered::Unnest& unnest, Columns made, const ColumnSet& needed) {
  if (unnest.arrays.size() > 1) exprs_->cannot_say("UNNEST of several arrays");
  const std::string array = exprs_->text(*unnest.arrays[0]);
  const uint32_t number = ++aliases_;
  select.from += format(" ARRAY JOIN {} AS t{}_item", array, number);
  compute(select, made[0], format("t{}_item", number));
  if (unnest.has_ordinality) {
    select.from += format(", arrayEnumerate({}) AS t{}_place", array, number);
    compute(select, made.back(), format("toInt64(t{}_place)", number));
  }
  wrap(select, needed);
}

// In FROM, a series is never held whole. There a step of zero is an error, where the array is empty.
bool SqlWriter::is_table_function(const Expr& array) const {
  if (!is_series(array) || !array.type.element().is_integer()) return false;
  const auto is_literal = [](const Expr* arg) { return arg->op == Op::Literal; };
  return std::ranges::all_of(array.args, is_literal) &&
         (array.args.size() < 3 || !is_zero_step(instance_.values[array.arg(2).id]));
}

void SqlWriter::add_unnest(Select& select, const lowered::Unnest& unnest, const lowered::Node& node,
                           const ColumnSet& needed, const ColumnSet& below) {
  if (!select.is_plain()) wrap(select, below);
  const Columns made = node.output_columns().subspan(node.inputs[0]->output.size());
  if (dialect_.unnest == UnnestSyntax::ArrayJoin) {
    if (select.from.empty()) wrap(select, below);
    return add_array_join(select, unnest, made, needed);
  }
  if (dialect_.unnest != UnnestSyntax::InSelectList) return add_lateral_unnest(select, unnest, made, below);
  if (select.from.empty() && select.where.empty() && made.size() == 1 && is_table_function(*unnest.arrays[0])) {
    read(select, exprs_->text(*unnest.arrays[0]), made, [](size_t /*position*/) { return "item"; });
    select.from += "(item)";
    return;
  }
  for (size_t i = 0; i < unnest.arrays.size(); ++i)
    compute(select, made[i], format("unnest({})", exprs_->text(*unnest.arrays[i])));
  if (unnest.has_ordinality) {
    const auto length = [&](const Expr* array) { return format("len({})", exprs_->text(*array)); };
    compute(select, made.back(), format("unnest(range(1, greatest({}) + 1))", join(unnest.arrays, ", ", length)));
  }
  wrap(select, needed | select.computed);
}

SqlWriter::Selected SqlWriter::select(const lowered::Unnest& unnest, const lowered::Node& node,
                                      const ColumnSet& needed) {
  const ColumnSet& below = needed_below(node, needed);
  Selected input = select(*node.inputs[0], below);
  add_unnest(*input, unnest, node, needed, below);
  return input;
}

SqlWriter::Selected SqlWriter::select(const lowered::Join& op, const lowered::Node& node, const ColumnSet& needed) {
  const WrittenJoin join(op, node);
  const ColumnSet& below = needed_below(node, needed);
  Selected left = select(*join.left, below);
  add_join(*left, *select(*join.right, below), join, below);
  return left;
}

}  // namespace tufa::core
