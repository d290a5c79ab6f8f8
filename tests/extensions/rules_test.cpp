#include "tests/extensions/database.h"

namespace tufa::test {
namespace {

using Replacement = std::optional<Operator>;
using Runs = Rule::Runs;

// Three built-in rules, written again on the public API.

Replacement merge_projects(const Operator& upper, Rewriter& rewriter) {
  const Operator lower = upper.inputs()[0];
  if (lower.name() != "Project") return std::nullopt;
  std::vector<ColumnValue> merged = lower.computed();
  const std::vector<ColumnValue> below = merged;
  bool repeats_work = false;
  const auto inline_lower = [&](const Expression& part) -> std::optional<Expression> {
    const auto found = std::ranges::find(below, part, &ColumnValue::column);
    if (found == below.end()) return std::nullopt;
    repeats_work |= !found->value.args().empty() || found->value.kind() == view::ExprKind::Call;
    return found->value;
  };
  for (const auto& [column, value] : upper.computed())
    merged.push_back({column, rewriter.replace(value, inline_lower)});
  return repeats_work ? rewriter.decline("the upper reads a column that the lower computes")
                      : rewriter.define(lower.inputs()[0], merged);
}

Replacement merge_limits(const Operator& upper, Rewriter& rewriter) {
  Operator lower = upper.inputs()[0];
  if (lower.name() != "Sort" || lower.is_partial() || upper.is_partial() || upper.offset()) return std::nullopt;
  const auto is_same = [](const Ordering& a, const Ordering& b) {
    return a.value == b.value && a.descending == b.descending && a.nulls_first == b.nulls_first;
  };
  const std::vector<Ordering> wanted = upper.order();
  if (std::ranges::mismatch(wanted, lower.order(), is_same).in1 != wanted.end()) return std::nullopt;
  const auto count_of = [](const Operator& sort) {
    const std::optional<Expression> limit = sort.limit();
    return limit ? std::get<int64_t>(limit->value()) : INT64_MAX;
  };
  if (count_of(lower) <= count_of(upper)) return lower;
  return rewriter.limit(rewriter.sort(lower.inputs()[0], lower.order()), upper.limit(), lower.offset());
}

Replacement case_to_filter(const Operator& aggregate, Rewriter& rewriter) {
  std::vector<FunctionCall> calls = aggregate.calls();
  bool changed = false;
  for (FunctionCall& call : calls) {
    const bool skips_nulls =
        call.function == "SUM" || call.function == "COUNT" || call.function == "MIN" || call.function == "MAX";
    if (!skips_nulls || call.args.size() != 1 || call.args[0].name() != "CASE") continue;
    const std::vector<Expression> parts = call.args[0].args();
    if (parts.size() != 3 || parts[2].name() != "NULL" || !parts[1].never_fails() ||
        (call.filter && parts[0].needs_guard()))
      continue;
    call.args = {parts[1]};
    call.filter = call.filter ? rewriter.call("AND", {*call.filter, parts[0]}) : parts[0];
    changed = true;
  }
  return changed ? Replacement(rewriter.with_calls(aggregate, calls)) : std::nullopt;
}

// `changed` are queries that the rule changes, and `kept` ones that it must not.
void expect_stands_in(const std::string& built_in, const Rule& own, const std::vector<std::string>& changed,
                      const std::vector<std::string>& kept) {
  const Planner reference = planner_with("", company());
  const Planner without = planner_with("skipPlannerRules=" + built_in, company());
  Planner rewritten = without.fork();
  rewritten.add_rule(own).value();
  for (const auto* queries : {&changed, &kept}) {
    for (const std::string& sql : *queries) {
      EXPECT_EQ(json_of(rewritten, sql), json_of(reference, sql)) << sql;
      EXPECT_EQ(json_of(rewritten, sql) != json_of(without, sql), queries == &changed) << sql;
      company_database().expect_rows_of(rewritten.plan(sql), sql);
    }
  }
}

TEST(OwnRules, MergeProjectsAgain) {
  expect_stands_in("MergeProjects", {"OwnMergeProjects", "PROJECT_PUSHDOWN", "Project", merge_projects},
                   {"SELECT a, id + 2 FROM (SELECT id, id * 2 AS a FROM people)",
                    "SELECT one + id, b FROM (SELECT 1 AS one, id, UPPER(name) AS b FROM people)"},
                   {"SELECT a + a FROM (SELECT id * 2 AS a FROM people)"});
}

TEST(OwnRules, MergeLimitsAgain) {
  expect_stands_in("MergeLimits", {"OwnMergeLimits", "PRUNE", "Sort", merge_limits},
                   {"SELECT id FROM (SELECT id FROM people ORDER BY id DESC LIMIT 5 OFFSET 1) ORDER BY id DESC LIMIT 2",
                    "SELECT id FROM (SELECT id FROM people ORDER BY id LIMIT 2) ORDER BY id LIMIT 5"},
                   {"SELECT id FROM (SELECT id FROM people ORDER BY id LIMIT 5) ORDER BY id DESC LIMIT 2"});
}

TEST(OwnRules, CaseToFilterAgain) {
  expect_stands_in("CaseToFilter", {"OwnCaseToFilter", "PRUNE", "Aggregate", case_to_filter},
                   {"SELECT team, SUM(CASE WHEN id > 2 THEN salary END), COUNT(*) FROM people GROUP BY team",
                    "SELECT MAX(CASE WHEN id > 2 THEN name END) FILTER (WHERE team = 2) FROM people"},
                   {"SELECT SUM(CASE WHEN manager = 'kim' THEN CAST(code AS INTEGER) END) FROM people",
                    "SELECT SUM(CASE WHEN id > 2 THEN id ELSE 0 END) FROM people"});
}

Planner company_with(const Rule& rule, const std::string& properties = "") {
  Planner planner = planner_with(properties, company());
  planner.add_rule(rule).value();
  return planner;
}

TEST(OwnRules, ReadAllOfANode) {
  std::map<std::string, std::string> seen;
  const auto describe = [&](const Operator& root, Rewriter& rewriter) -> Replacement {
    const auto names = [&](const std::vector<Expression>& columns) {
      std::string text;
      for (const Expression& column : columns) text += rewriter.name_of(column) + " ";
      return text;
    };
    seen["result"] = fmt::format("{} by {}", fmt::join(root.column_names(), " "), names({root.order()[0].value}));
    const Operator aggregate = root.inputs()[0];
    const Operator filter = aggregate.inputs()[0];
    const Operator scan = filter.inputs()[0];
    seen["sort"] =
        fmt::format("{} {} {}", root.order()[0].descending,
                    rewriter.value_of(root.limit().value_or(root.order()[0].value)), root.offset().has_value());
    seen["aggregate"] = fmt::format("{}{} {}unique {}", names(aggregate.keys()), aggregate.calls()[0].function,
                                    names(aggregate.calls()[0].args), names(aggregate.unique_keys()[0]));
    seen["scan"] = fmt::format("{} {}{} {} {}", scan.table(), names(scan.columns()), scan.estimated_rows(),
                               scan.estimated_distinct(scan.column("team")), scan.may_be_null(scan.column("name")));
    const Expression list = filter.conjuncts()[0].args()[1];
    seen["list"] =
        fmt::format("{} of {}", rewriter.value_of(list), std::get<std::vector<Constant>>(list.value()).size());
    return std::nullopt;
  };
  Catalog catalog = company();
  catalog.add_json(R"({"tables": {"people": {"rows": 700, "columns": {"team": {"distinct": 20}}}}})").value();
  Planner planner(catalog);
  planner.add_rule({.name = "Look", .phase = "PRUNE", .rewrite = describe, .runs = Runs::OnWholePlan}).value();
  const char* sql =
      "SELECT team AS t, SUM(salary) AS paid FROM people WHERE name IN ({}) GROUP BY team ORDER BY paid DESC LIMIT 3";
  planner.plan(fmt::format(fmt::runtime(sql), "'a, b', 'c'")).value();
  EXPECT_EQ(seen, (std::map<std::string, std::string>{{"result", "t paid by paid "},
                                                      {"sort", "true 3 false"},
                                                      {"aggregate", "team SUM salary unique team "},
                                                      {"scan", "people name team salary 700 20 false"},
                                                      {"list", "'a, b', c of 2"}}));
  planner.plan(fmt::format(fmt::runtime(sql), "'a', 'b, c'")).value();
  EXPECT_EQ(seen["list"], "a, 'b, c' of 2");
}

Rule masking_rule(const std::string& mask) {
  const auto rewrite = [mask](const Operator& scan, Rewriter& rewriter) -> Replacement {
    if (std::ranges::count(scan.column_names(), "ssn") == 0) return std::nullopt;
    return rewriter.define(scan, {{scan.column("ssn"), rewriter.expression(mask, {scan.column("ssn")})}});
  };
  return {
      .name = "Mask", .phase = "BASIC", .matches = "Scan", .rewrite = rewrite, .runs = Runs::Once, .required = true};
}

TEST(OwnRules, ARequiredRuleThatRunsOnceMasksEveryUseOfAColumn) {
  const Planner planner = company_with(masking_rule("'*' || RIGHT($1, 1)"));
  company_database().expect_rows_of(planner.plan("SELECT ssn FROM people"), "SELECT '*' || RIGHT(ssn, 1) FROM people");
  company_database().expect_rows(
      planner.plan("SELECT a.ssn, b.ssn FROM totals a JOIN totals b USING (team) WHERE a.ssn = '*4'"), {"*4|*4"});
  EXPECT_THAT(error_of(planner.plan("SET skipPlannerRules = 'Mask'; SELECT ssn FROM people")),
              HasSubstr("Mask cannot be skipped"));
}

TEST(OwnRules, AMaskOfNullMakesTheColumnNullable) {
  const Planner planner = company_with(masking_rule("NULLIF($1, '111-11-1111')"));
  EXPECT_TRUE(planner.plan("SELECT ssn FROM people").value().result_schema()[0].nullable);
  company_database().expect_rows(
      planner.plan("WITH s AS (SELECT DISTINCT ssn FROM people) SELECT COUNT(*) FROM s a, s b WHERE a.ssn IS NULL"),
      {"7"});
}

TEST(OwnRules, APassCanReplaceATableByAnother) {
  const auto from_view = [](const Operator& scan, Rewriter& rewriter) -> Replacement {
    if (scan.table() != "grants") return std::nullopt;
    const Operator source = rewriter.query("SELECT manager AS who, team FROM people");
    std::vector<ColumnValue> columns;
    for (const Expression& column : scan.columns())
      columns.push_back({column, source.column(rewriter.name_of(column))});
    return rewriter.define(source, columns);
  };
  company_database().expect_rows_of(company_with({"Redirect", "PRUNE", "Scan", from_view})
                                        .plan("SELECT who, title FROM grants JOIN teams USING (team)"),
                                    "SELECT manager, title FROM people JOIN teams USING (team)");
}

TEST(OwnRules, OneThatNeverSettlesIsNamed) {
  const auto is_id = [](const Operator& rows, Rewriter& rewriter) {
    return rewriter.call(">", {rows.column("id"), rewriter.literal(0)});
  };
  const std::vector<Rule> rules{
      {"Restless", "PRUNE", "Filter", [](const Operator& filter, Rewriter& /*rewriter*/) { return filter; }},
      {"Restless", "PRUNE", "Scan",
       [&](const Operator& scan, Rewriter& rewriter) { return rewriter.filter(scan, {is_id(scan, rewriter)}); }},
      {"Restless", "POST_LOGICAL", "Scan",
       [&](const Operator& scan, Rewriter& rewriter) { return rewriter.filter(scan, {is_id(scan, rewriter)}); }},
      {"Restless", "FILTER_PUSHDOWN", "Filter",
       [&](const Operator& filter, Rewriter& rewriter) { return rewriter.filter(filter, {is_id(filter, rewriter)}); }},
      {"Restless", "JOIN_ORDER", "Filter", [](const Operator& filter, Rewriter& rewriter) {
         return rewriter.with_conjuncts(filter, {rewriter.call("OR", {filter.conjuncts()[0], filter.conjuncts()[0]})});
       }}};
  for (const Rule& rule : rules) {
    EXPECT_THAT(
        error_of(company_with(rule, "query.max.expression.size=100000").plan("SELECT id FROM people WHERE salary > 1")),
        HasSubstr("BAD_RULE: the rule Restless does not settle in " + rule.phase));
  }
}

TEST(OwnRules, AHandleDoesNotOutliveItsCall) {
  Planner planner(company());
  std::optional<Expression> kept;
  const auto rewrite = [&](const Operator& node, Rewriter& rewriter) -> std::optional<Operator> {
    if (kept) return rewriter.filter(node.inputs()[0], {*kept});
    kept = node.conjuncts()[0];
    return std::nullopt;
  };
  planner.add_rule({.name = "Hoards", .phase = "PRUNE", .matches = "Filter", .rewrite = rewrite}).value();
  std::ignore = planner.plan("SELECT id FROM people WHERE id > 1");
  EXPECT_NE(error_of(planner.plan("SELECT id FROM people WHERE id > 2")).find("earlier call"), std::string::npos);
}

TEST(OwnRules, BreachesAreNamed) {
  const auto error_with = [](const std::string& phase, const decltype(Rule::rewrite)& rewrite) {
    return error_of(
        company_with({.name = "Bad", .phase = phase, .matches = "Aggregate", .rewrite = rewrite, .runs = Runs::Once})
            .plan("SELECT MIN(id) FROM people"));
  };
  EXPECT_THAT(error_with("PRUNE", [](const Operator& node, Rewriter& /*rewriter*/) { return node.inputs()[0]; }),
              HasSubstr("BAD_RULE: Bad lost a column"));
  EXPECT_THAT(error_with("PRUNE",
                         [](const Operator& node, Rewriter& rewriter) {
                           return rewriter.filter(node, {rewriter.exists(rewriter.scan("teams"))});
                         }),
              HasSubstr("BAD_RULE: Bad makes a subquery"));
  EXPECT_THAT(error_with("BASIC",
                         [](const Operator& node, Rewriter& rewriter) {
                           std::vector<FunctionCall> calls = node.calls();
                           calls[0].function = "MAX";
                           return rewriter.with_calls(node, calls);
                         }),
              HasSubstr("BAD_RULE: in rule Bad: it changes an aggregate function, and did not declare that"));
  EXPECT_THAT(error_with("BASIC",
                         [](const Operator& node, Rewriter& rewriter) {
                           return rewriter.define(node, {{node.columns()[0], rewriter.literal(0.5)}});
                         }),
              HasSubstr("BAD_RULE: in rule Bad: min is INTEGER, and cannot be DOUBLE"));
}

}  // namespace
}  // namespace tufa::test
