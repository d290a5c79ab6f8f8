#include "tests/extensions/database.h"

namespace tufa::test {
namespace {

using view::JoinType;

class Built : public ::testing::Test {
 protected:
  void expect_rows_of(const Operator& relation, const std::string& sql) {
    company_database().expect_rows_of(planner.plan(relation), sql);
  }
  void expect_plan_of(const Operator& relation, const std::string& sql) {
    EXPECT_EQ(planner.plan(relation).value().to_text().value(), text_of(planner, sql));
    expect_rows_of(relation, sql);
  }
  Expression of(const char* name) const { return people.column(name); }
  Expression same_team() { return b.call("=", {of("team"), teams.column("team")}); }
  Operator ids(const Operator& rows) { return b.project(rows, {of("id")}); }

  Planner planner = planner_with("", company());
  Builder b = planner.builder().value();
  Operator people = b.scan("people");
  Operator teams = b.scan("teams");
};

TEST_F(Built, OperatorsGoByTheirNamesInThePlanOrTheirSymbols) {
  const Expression salary = of("salary");
  const Expression name = of("name");
  const std::vector<std::pair<Expression, std::string>> cases{
      {b.call("PLUS", {of("id"), b.literal(1), of("team")}), "id + 1 + team"},
      {b.call("-", {salary}), "-salary"},
      {b.call("/", {salary, b.literal(3)}), "salary / 3"},
      {b.call("TIMES", {salary, b.literal(view::Decimal{15, 1})}), "salary * 1.5"},
      {b.call("||", {name, b.literal("!"), of("id")}), "name || '!' || id"},
      {b.call("<", {of("hired"), b.literal("2021-01-01")}), "hired < '2021-01-01'"},
      {b.call("+", {b.literal(view::Date{0}), of("id")}), "DATE '1970-01-01' + id"},
      {b.call("IS_NOT_DISTINCT_FROM", {salary, b.literal(Constant())}), "salary IS NOT DISTINCT FROM NULL"},
      {b.call("between", {salary, b.literal(0), b.literal(100)}), "salary BETWEEN 0 AND 100"},
      {b.call("IN", {salary, of("id"), b.literal(250)}), "salary IN (id, 250)"},
      {b.call("IN_SET", {name, b.literal(std::vector<Constant>{"Bo", "a, b"})}), "name IN ('Bo', 'a, b')"},
      {b.call("IN_SET", {salary, b.literal(std::vector<Constant>{0, Constant()})}), "salary IN (0, NULL)"},
      {b.call("IN_SET", {salary, b.literal(std::vector<Constant>{})}), "FALSE"},
      {b.call("CASE", {b.call("IS NULL", {salary}), b.literal("none"), b.call("LIKE", {name, b.literal("A%")}), name}),
       "CASE WHEN salary IS NULL THEN 'none' WHEN name LIKE 'A%' THEN name END"},
      {b.call("COALESCE", {salary, b.literal(-1)}), "COALESCE(salary, -1)"},
      {b.call("ITEM", {of("skills"), b.literal(1)}), "skills[1]"},
      {b.call("upper", {name}), "UPPER(name)"},
      {b.cast(salary, "DECIMAL(12,1)"), "CAST(salary AS DECIMAL(12,1))"},
      {b.expression("list_transform($1, s -> s || $2)", {of("skills"), name}),
       "list_transform(skills, s -> s || name)"}};
  for (const auto& [value, sql] : cases)
    expect_plan_of(b.project(people, {{value, "v"}}), "SELECT " + sql + " AS v FROM people");
}

TEST_F(Built, MistakesGetTheErrorsOfSqlAndSpoilNothing) {
  EXPECT_THAT(thrown_by([&] { b.scan("peple"); }),
              HasSubstr("UNKNOWN_TABLE: unknown table peple\nhint: did you mean people?"));
  EXPECT_THAT(thrown_by([&] { of("salry"); }),
              HasSubstr("UNKNOWN_COLUMN: unknown column salry\nhint: did you mean salary?"));
  EXPECT_THAT(thrown_by([&] { b.call("=", {of("hired"), of("id")}); }),
              HasSubstr("TYPE_MISMATCH: cannot compare DATE with INTEGER"));
  EXPECT_THAT(thrown_by([&] { b.call("=", {of("hired"), b.literal("soon")}); }), HasSubstr("BAD_LITERAL"));
  EXPECT_THAT(thrown_by([&] { b.call("NOT", {}); }), HasSubstr("BAD_CALL"));
  EXPECT_THAT(thrown_by([&] { b.call("SUM", {of("id")}); }), HasSubstr("no scalar function SUM"));
  EXPECT_THAT(thrown_by([&] { b.filter(people, {of("hired")}); }), HasSubstr("a condition must be BOOLEAN"));
  EXPECT_THAT(thrown_by([&] { b.aggregate(people, {}, {{"SUM", {of("name")}}}); }), HasSubstr("BAD_CALL"));
  EXPECT_THAT(thrown_by([&] { b.limit(people, b.literal(-1)); }), HasSubstr("cannot be negative"));
  EXPECT_THAT(thrown_by([&] { b.expression("1 +"); }), HasSubstr("1:4: SYNTAX_ERROR"));
  EXPECT_THAT(thrown_by([&] { b.expression("1 UNION SELECT 2"); }), HasSubstr("more than one expression"));
  EXPECT_THAT(thrown_by([&] { b.literal("\xff"); }), HasSubstr("BAD_ENCODING"));
  EXPECT_THAT(thrown_by([&] { b.join(people, ids(people), {}); }), HasSubstr("copy()"));
  EXPECT_THAT(thrown_by([&] { b.join(people, teams, {}).column("team"); }), HasSubstr("AMBIGUOUS_NAME"));
  EXPECT_THAT(thrown_by([&] { planner.builder().value().filter(people, {}); }), HasSubstr("another builder"));
  EXPECT_THAT(error_of(planner.plan(b.project(b.aggregate(people, {of("team")}), {of("name")}))),
              HasSubstr("UNKNOWN_COLUMN: column name is read where no input has it"));
  EXPECT_EQ(std::uncaught_exceptions(), 0);
  expect_plan_of(ids(people), "SELECT id FROM people");
}

TEST_F(Built, JoinsOfEveryType) {
  const auto joined = [&](JoinType type) { return b.join(people, teams, {same_team()}, type); };
  for (const auto& [type, word] : {std::pair(JoinType::Inner, "INNER"),
                                   {JoinType::Left, "LEFT"},
                                   {JoinType::Right, "RIGHT"},
                                   {JoinType::Full, "FULL"},
                                   {JoinType::Semi, "SEMI"},
                                   {JoinType::Anti, "ANTI"}})
    expect_rows_of(joined(type), fmt::format("SELECT * FROM people {} JOIN teams ON people.team = teams.team", word));
  expect_rows_of(joined(JoinType::RightAnti), "SELECT * FROM teams ANTI JOIN people ON people.team = teams.team");
  const Operator parents = b.copy(teams);
  expect_rows_of(b.join(teams, parents, {b.call("=", {teams.column("parent"), parents.column("team")})}),
                 "SELECT * FROM teams a JOIN teams b ON a.parent = b.team");
  const Operator best = b.limit(ids(b.sort(b.filter(people, {same_team()}), {{of("name"), true}})), b.literal(1));
  expect_rows_of(b.join(teams, best, {}, JoinType::Left),
                 "SELECT * FROM teams t LEFT JOIN LATERAL (SELECT id FROM people WHERE team = t.team ORDER BY name "
                 "DESC LIMIT 1) ON TRUE");
}

TEST_F(Built, SubqueriesArePlannedAsInSql) {
  const Operator own_team = b.filter(teams, {same_team()});
  expect_plan_of(ids(b.filter(people, {b.call("NOT", {b.exists(own_team)})})),
                 "SELECT id FROM people WHERE NOT EXISTS (SELECT 1 FROM teams WHERE people.team = teams.team)");
  const Expression is_parent = b.any(of("team"), b.project(teams, {teams.column("parent")}));
  expect_rows_of(b.project(people, {of("id"), is_parent, is_parent}),
                 "SELECT id, team IN (SELECT parent FROM teams), team IN (SELECT parent FROM teams) FROM people");
  expect_rows_of(b.project(people, {b.scalar(b.project(own_team, {teams.column("title")}))}),
                 "SELECT (SELECT title FROM teams WHERE team = people.team) FROM people");
  // The subquery is over the same relation as the query.
  const Expression least = b.scalar(b.aggregate(people, {}, {{"MIN", {of("salary")}}}));
  expect_rows_of(ids(b.filter(people, {b.call(">", {of("salary"), least})})),
                 "SELECT id FROM people WHERE salary > (SELECT MIN(salary) FROM people)");
  // CASE guards it.
  const Expression matches =
      b.exists(b.filter(teams, {b.call(">", {b.cast(of("code"), "INTEGER"), teams.column("team")})}));
  expect_rows_of(b.project(people, {b.call("CASE", {b.call("=", {of("manager"), b.literal("kim")}), matches})}),
                 "SELECT CASE WHEN manager = 'kim' THEN TRUE END FROM people");
}

TEST(Builders, RefuseAColumnThatTheInputHasDropped) {
  Builder b = Planner(company()).builder().value();
  const Operator teams = b.scan("teams");
  const Operator next = b.project(teams, {{b.call("+", {teams.column("team"), b.literal(1)}), "next"}});
  const Expression is_child = b.call("=", {next.column("next"), teams.column("parent")});
  EXPECT_NE(thrown_by([&] { b.filter(next, {is_child}); }).find("has dropped column parent"), std::string::npos);
}

TEST_F(Built, AggregatesAndWindows) {
  const FunctionCall paid{
      .function = "SUM", .args = {of("salary")}, .name = "paid", .filter = b.call("<", {of("id"), b.literal(4)})};
  expect_plan_of(b.aggregate(people, {of("team")}, {paid, {"COUNT", {}, "n"}}),
                 "SELECT team, SUM(salary) FILTER (WHERE id < 4) AS paid, COUNT(*) AS n FROM people GROUP BY team");
  expect_rows_of(
      b.aggregate(people, {b.call("%", {of("id"), b.literal(2)}), of("manager")},
                  {{"GROUPING", {of("manager")}}, {.function = "COUNT", .args = {of("salary")}, .distinct = true}},
                  {{0, 1}, {0}, {}}),
      "SELECT id % 2, manager, GROUPING(manager), COUNT(DISTINCT salary) FROM people GROUP BY ROLLUP (id % 2, "
      "manager)");
  expect_rows_of(
      b.aggregate(people, {},
                  {{.function = "PERCENTILE_DISC", .args = {b.literal(view::Decimal{5, 1})}, .order = {{of("id")}}}}),
      "SELECT PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY id) FROM people");
  const WindowFrame last_two{
      .unit = view::FrameUnit::Rows, .start = view::FrameEdge::Preceding, .start_offset = b.literal(1)};
  expect_rows_of(b.window(people, {of("manager")},
                          {{.function = "RANK", .window_order = {{of("salary"), true}}},
                           {.function = "MAX", .args = {of("name")}, .window_order = {{of("id")}}, .frame = last_two}}),
                 "SELECT *, RANK() OVER (PARTITION BY manager ORDER BY salary DESC), MAX(name) OVER (PARTITION BY "
                 "manager ORDER BY id ROWS 1 PRECEDING) FROM people");
}

TEST_F(Built, SetOperationsUnnestValuesAndRecursion) {
  const Operator used = b.project(people, {of("team")});
  expect_rows_of(b.set_operation(view::SetOpType::Union, {used, used}, true),
                 "SELECT team FROM people UNION ALL SELECT team FROM people");
  expect_rows_of(b.set_operation(view::SetOpType::Except, {b.query("SELECT team FROM teams"), used}, false),
                 "SELECT team FROM teams EXCEPT SELECT team FROM people");
  expect_rows_of(b.unnest(people, {{of("skills"), "skill"}}, "place"),
                 "SELECT * FROM people, UNNEST(skills) WITH ORDINALITY AS u(s, n)");
  expect_rows_of(
      b.values({"a", "b"}, {{b.literal(1), b.literal("x")}, {b.literal(view::Decimal{25, 1}), b.literal(Constant())}}),
      "VALUES (1, 'x'), (2.5, NULL)");
  expect_rows_of(b.table_function("range", {b.literal(3)}), "SELECT * FROM range(3)");
  const auto children = [&](const Operator& last) {
    return b.project(b.join(last, teams, {b.call("=", {last.column("team"), teams.column("parent")})}),
                     {teams.column("team")});
  };
  const Operator tools =
      b.project(b.filter(teams, {b.call("=", {teams.column("title"), b.literal("tools")})}), {teams.column("team")});
  expect_rows_of(b.recursion(tools, children, true), "VALUES (2), (3)");
}

TEST_F(Built, ARelationCanBePlannedAgainAndItsPlanOutlivesIt) {
  std::optional<Plan> plan;
  std::string first;
  {
    Builder own = planner.builder().value();
    const Operator totals = own.scan("totals");
    const Operator twice = own.join(totals, own.copy(totals), {});
    first = planner.plan(twice).value().to_json().value();
    expect_rows_of(totals, "SELECT * FROM totals");
    plan = planner.plan(twice).value();
  }
  EXPECT_EQ(plan->to_json().value(), first);
  company_database().expect_rows_of(*plan, "SELECT * FROM totals a, totals b");
}

TEST_F(Built, OptionsParametersWritesAndExplain) {
  Builder approximate = planner.builder({}, settings("useApproximateFunction=true")).value();
  const Operator rows = approximate.scan("people");
  EXPECT_TRUE(planner
                  .plan(approximate.aggregate(rows, {},
                                              {{.function = "COUNT", .args = {rows.column("name")}, .distinct = true}}))
                  .value()
                  .approximate_function_applied());
  EXPECT_THAT(error_of(planner.builder({}, settings("query.max.nesting=5000"))), HasSubstr("a setting of the process"));
  const Operator one = b.filter(people, {b.call("=", {of("id"), b.parameter(1, "INTEGER")})});
  EXPECT_EQ(Json::parse(planner.plan(one).value().to_json().value())["parameters"], Json({"INTEGER"}));
  EXPECT_FALSE(Json::parse(planner.plan(people).value().to_json().value()).contains("parameters"));
  const Operator insert = b.write(b.project(people, {of("team"), {of("name"), "who"}}), {}, "grants");
  EXPECT_THAT(planner.plan(insert).value().to_sql(Dialect::DuckDb).value(), HasSubstr("INSERT INTO \"grants\""));
  EXPECT_THAT(thrown_by([&] { b.filter(insert, {}); }), HasSubstr("a write can only be planned"));
  EXPECT_THAT(planner.explain(ids(one), {.phase = "PRUNE"}).value().text, HasSubstr("Scan people [id]"));
}

}  // namespace
}  // namespace tufa::test
