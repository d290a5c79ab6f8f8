#include "cubes/log_query.h"

#include <algorithm>
#include <array>

#include "emit/expr_writer.h"
#include "plan/estimates.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "types/calendar.h"
#include "types/registry.h"
#include "views/components.h"
#include "views/grain.h"
#include "views/select_project_join.h"

namespace tufa::core {
namespace {

std::string name_sql(std::string_view name) { return quote(name, '"'); }

bool has_literal(const Expr& expr) {
  Workspace::check_stack();
  return expr.op == Op::Literal || std::ranges::any_of(expr.args, [](const Expr* arg) { return has_literal(*arg); });
}

class NeedsFinder {
 public:
  NeedsFinder(const Aggregate& aggregate, Query& query, bool has_stand_ins)
      : aggregate_(aggregate),
        query_(query),
        has_stand_ins_(has_stand_ins),
        facts_(*aggregate.input(), query, SelectProjectJoin::Opens::OfTables) {}

  std::optional<CubeNeeds> find() {
    if (!name_tables()) return std::nullopt;
    std::set<std::string> joins;
    for (const Expr* conjunct : facts_.conjuncts()) {
      if (!is_join_condition(*conjunct)) {
        add_dimensions_of(conjunct);
        continue;
      }
      std::array sides{sql(conjunct->arg(0)), sql(conjunct->arg(1))};
      std::ranges::sort(sides);
      joins.insert(format("{} = {}", sides[0], sides[1]));
    }
    if (!joins.empty()) needs_.from += " WHERE " + join(joins, " AND ");
    for (const ColumnId key : aggregate_.keys) add_dimensions_of(facts_.normalize(query_.reference(key)));
    const auto is_added = [&](const Call& call) { return add_metric(facts_.normalize(call)); };
    return std::ranges::all_of(aggregate_.calls, is_added) ? std::optional(needs_) : std::nullopt;
  }

 private:
  struct ColumnSql {
    std::map<ColumnId, std::string> text;
    // A column of an outer query has none.
    std::string_view operator()(ColumnId id) const { return text.contains(id) ? std::string_view(text.at(id)) : ""; }
  };

  std::string sql(const Expr& expr) const { return ExprWriter(query_.literals.values(), columns_).text(expr); }

  // In an order and under names that do not depend on how the query was written.
  bool name_tables() {
    std::vector<SelectProjectJoin::Source> sources(facts_.sources().begin(), facts_.sources().end());
    if (std::ranges::count(sources, nullptr, &SelectProjectJoin::Source::scan) > 0) return false;
    std::ranges::stable_sort(sources, {}, [](const auto& each) {
      return each.on ? std::pair(1, std::string()) : std::pair(0, each.scan()->table->full_name());
    });
    std::map<std::string, int> mentions;
    for (const SelectProjectJoin::Source& source : sources) {
      const Scan& scan = *source.scan();
      const int mention = ++mentions[lower(scan.table->name())];
      const std::string alias =
          name_sql(mention > 1 ? format("{}_{}", scan.table->name(), mention) : scan.table->name());
      for (size_t i = 0; i < scan.columns.size(); ++i) {
        const std::string name = name_sql(scan.table->columns[scan.ordinals[i]].name.text);
        columns_.text[scan.columns[i]] = sources.size() > 1 ? format("{}.{}", alias, name) : name;
      }
      if (!needs_.from.empty()) needs_.from += source.on ? " LEFT JOIN " : " CROSS JOIN ";
      needs_.from += join(scan.table->path, ".", [](const Name& part) { return name_sql(part.text); });
      if (mention > 1) needs_.from += " " + alias;
      if (const std::optional<Exprs> on = source.on) {
        const Expr& condition = *make_and(*on);
        if (has_stand_ins_ && has_literal(condition)) return false;
        needs_.from += " ON " + sql(condition);
      }
      if (stored_rows(*scan.table) <= needs_.fact_rows) continue;
      needs_.fact_rows = stored_rows(*scan.table);
      needs_.facts = scan.table->name();
    }
    return true;
  }

  const Node* source_of(ColumnId column) const {
    for (const SelectProjectJoin::Source& source : facts_.sources()) {
      if (output_of(*source.node).contains(column)) return source.node;
    }
    return nullptr;
  }

  bool is_join_condition(const Expr& conjunct) const {
    if (conjunct.op != Op::Equal || conjunct.arg(0).columns.size() != 1 || conjunct.arg(1).columns.size() != 1)
      return false;
    const Node* left = source_of(conjunct.arg(0).columns.first());
    const Node* right = source_of(conjunct.arg(1).columns.first());
    return left != nullptr && right != nullptr && left != right && !has_literal(conjunct);
  }

  const Expr* truncated(const Expr* moment, IntervalUnit unit) {
    return make_expr(Op::Call, moment->type, keep({query_.text(keep(lower(name_of(unit)))), moment}),
                     &builtin("DATE_TRUNC"));
  }

  // Its columns; and of a timestamp, the coarsest grain from which the expression follows.
  void add_dimensions_of(const Expr* expr) {
    expr->columns.for_each([&](ColumnId id) {
      const Node* source = source_of(id);
      if (source == nullptr) return;
      const Expr* value = query_.reference(id);
      const Column column = query_.column(id);
      CubeNeeds::Dimension dimension{std::string(column.source->name.text),
                                     estimate_distinct(id, *source, query_).domain};
      for (const IntervalUnit unit : {IntervalUnit::Day, IntervalUnit::Hour, IntervalUnit::Minute}) {
        if (!column.type.is(TypeId::Timestamp) || dimension.grain) break;
        const Computed grain{query_.copy_column(id), truncated(value, unit)};
        if (over_dimensions(expr, {&grain, 1}, expr->columns - value->columns, query_) == nullptr) continue;
        dimension.grain = unit;
        dimension.values = periods_in(column.source->statistics, unit);
      }
      CubeNeeds one;
      one.dimensions.emplace(sql(*value), dimension);
      needs_.add(one);
    });
  }

  static double periods_in(const ColumnStatistics& known, IntervalUnit unit) {
    constexpr double unknown_span = 365.0 * micros_per_day;
    const double span = known.min && known.max ? *known.max - *known.min : unknown_span;
    const double periods =
        1 + span / static_cast<double>(unit == IntervalUnit::Day ? micros_per_day : size_of(unit).micros);
    return std::min(periods, known.distinct.value_or(periods));
  }

  bool add_metric(const Call& call) {
    if (call.is_grouping()) return true;
    const bool is_estimate = call.function->estimates != Estimate::Nothing;
    if (!is_estimate && components_of(call).empty()) {
      for_each_expr(call, [&](const Expr& expr) { add_dimensions_of(&expr); });
      return call.distinct || call.function->ignores_duplicates;
    }
    needs_.has_sketches |= is_estimate;
    Call stored = call;
    const Exprs values = is_estimate ? call.args.first(1) : call.args;
    if (call.filter != nullptr && has_stand_ins_ && has_literal(*call.filter))
      add_dimensions_of(std::exchange(stored.filter, nullptr));
    const auto is_known = [&](const Expr* value) { return !has_stand_ins_ || !has_literal(*value); };
    const std::string function =
        lower(call.function->estimates == Estimate::DistinctCount ? "APPROX_COUNT_DISTINCT" : call.function->name);
    const std::string name = values.empty() || !values[0]->is_column()
                                 ? function
                                 : format("{}_{}", function, query_.column(values[0]->id).name);
    needs_.metrics.emplace(ExprWriter(query_.literals.values(), columns_).call(stored), name);
    return std::ranges::all_of(values, is_known);
  }

  const Aggregate& aggregate_;
  Query& query_;
  bool has_stand_ins_;
  SelectProjectJoin facts_;
  ColumnSql columns_;
  CubeNeeds needs_;
};

std::string_view stand_in_for(char mask, std::string_view before) {
  if (mask != 's') return mask == 'i' ? "1" : "0.5";
  const std::string words = upper(trim(before.substr(before.size() - std::min<size_t>(before.size(), 16))));
  if (words.ends_with("TRUNC(") || words.ends_with("PART(")) return "'day'";
  // It is a date, a timestamp and text alike.
  return words.ends_with("INTERVAL") ? "'1'" : "'2001-01-01'";
}

}  // namespace

void CubeNeeds::add(const CubeNeeds& other) {
  for (const auto& [sql, dimension] : other.dimensions) {
    Dimension& known = dimensions.try_emplace(sql, dimension).first->second;
    if (known.grain && (!dimension.grain || is_shorter(*dimension.grain, *known.grain))) known = dimension;
  }
  metrics.insert(other.metrics.begin(), other.metrics.end());
  has_sketches |= other.has_sketches;
}

double CubeNeeds::estimated_rows() const {
  double rows = 1;
  for (const auto& [sql, dimension] : dimensions) rows = std::min(rows * dimension.values, fact_rows);
  return rows;
}

std::string CubeNeeds::definition(std::string_view name) const {
  std::vector<std::string> items;
  std::vector<std::string> keys;
  std::set<std::string> names;
  const auto select = [&](const std::string& sql, std::string label) {
    while (!names.insert(lower(label)).second) label += '_';
    items.push_back(sql == name_sql(label) ? sql : format("{} AS {}", sql, name_sql(label)));
  };
  for (const auto& [sql, dimension] : dimensions) {
    const std::string unit = dimension.grain ? lower(name_of(*dimension.grain)) : "";
    select(unit.empty() ? sql : format("DATE_TRUNC('{}', {})", unit, sql),
           unit.empty() ? dimension.name : format("{}_{}", dimension.name, unit));
    keys.push_back(std::to_string(items.size()));
  }
  for (const auto& [sql, label] : metrics) select(sql, label);
  return format("CREATE MATERIALIZED VIEW {} AS SELECT {} FROM {}{}{}", name_sql(name), join(items, ", "), from,
                keys.empty() ? "" : " GROUP BY ", join(keys, ", "));
}

std::string with_stand_ins(std::string_view query_template) {
  std::string sql;
  char open_quote = 0;
  for (size_t i = 0; i < query_template.size(); ++i) {
    const char c = query_template[i];
    if (c == open_quote || (open_quote == 0 && (c == '"' || c == '`' || c == '\'')))
      open_quote = open_quote == 0 ? c : '\0';
    const char mask = i + 1 < query_template.size() ? query_template[i + 1] : ' ';
    if (c != '?' || open_quote != 0 || to_lower(mask) < 'a' || to_lower(mask) > 'z') {
      sql += c;
      continue;
    }
    sql += stand_in_for(mask, sql);
    i += query_template.substr(i + 2).starts_with("...") ? 4 : 1;
  }
  return sql;
}

std::vector<CubeNeeds> needs_of(Query& query, bool has_stand_ins) {
  std::vector<CubeNeeds> all;
  const auto find_in = [&](const Node& root) {
    for_each_node(root, mask_of(Kind::Aggregate), [&](const Node& node) {
      std::optional<CubeNeeds> needs = NeedsFinder(node.to<Aggregate>(), query, has_stand_ins).find();
      if (needs && (!needs->dimensions.empty() || !needs->metrics.empty())) all.push_back(std::move(*needs));
    });
  };
  for (const Shared* shared : query.shared_plans()) find_in(*shared->root);
  find_in(*query.root);
  return all;
}

}  // namespace tufa::core
