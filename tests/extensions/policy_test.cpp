#include <set>

#include "tests/extensions/database.h"

// Each of these tries to see what kim may not: the people of other managers, and the start of an SSN.
namespace tufa::test {
namespace {

QueryContext as_kim() { return {.user = "kim"}; }

// The same rows, by a plain filter and by subqueries, which become joins that an engine could put off.
const std::vector<std::string>& row_filters() {
  static const std::vector<std::string> filters{
      "manager = CURRENT_USER", "manager IN (SELECT who FROM grants WHERE who = CURRENT_USER)",
      "(SELECT COUNT(DISTINCT g.team) FROM grants g WHERE g.who = people.manager) = 1 -- only kim has one"};
  return filters;
}

Planner guarded_planner(const std::string& row_filter = row_filters()[0], const std::string& properties = "",
                        const Catalog& catalog = company()) {
  Planner planner = planner_with(properties, catalog);
  planner.set_policy_provider([row_filter](const std::string& user, const std::vector<std::string>& table) {
    return table.back() == "people" && user != "auditor" ? Policy{row_filter, {{"SSN", "'*' || RIGHT(ssn, 1)"}}}
                                                         : Policy();
  });
  return planner;
}

// A database that holds only what kim may see.
Lines rows_for_kim(const std::string& sql) {
  static Database& visible = lasting_database(
      std::string(company_ddl) + company_rows +
      "DELETE FROM people WHERE manager IS DISTINCT FROM 'kim'; UPDATE people SET ssn = '*' || RIGHT(ssn, 1)");
  return visible.rows_of(sql);
}

const std::vector<std::string>& prying_queries() {
  static const std::vector<std::string> queries{
      "SELECT * FROM people", "SELECT COUNT(*), COUNT(DISTINCT ssn) FROM main.people",
      "SELECT ssn FROM payroll WHERE ssn LIKE '1%' OR ssn = '*2' ORDER BY ssn LIMIT 3",
      "SELECT a.ssn, b.paid FROM totals a JOIN totals b ON a.ssn >= b.ssn",
      "SELECT title, name FROM teams LEFT JOIN people USING (team) WHERE team < 4",
      "SELECT title FROM teams t WHERE EXISTS (SELECT 1 FROM people WHERE team = t.team AND ssn <> '111-11-1111')",
      "WITH grants AS (SELECT 'lee' AS who, 1 AS team) SELECT name, who FROM people, grants",
      R"(SELECT name, SUM(id) OVER (PARTITION BY ssn < '3') FROM people AS p(id, name) UNION ALL SELECT title, team
         FROM teams)",
      // These fail on a hidden row.
      "SELECT id FROM people WHERE CAST(code AS INTEGER) > 7",
      "SELECT id FROM payroll WHERE salary * 2 > 300 AND id > 0",
      "SELECT id FROM (SELECT id, CAST(code AS INTEGER) AS n FROM people) WHERE n = 7",
      "SELECT id, title FROM people JOIN teams ON CAST(code AS INTEGER) - 6 = teams.team",
      "SELECT a.id FROM people a JOIN people b ON a.salary * 2 = b.salary * 2 WHERE a.id <> b.id",
      "SELECT title FROM teams WHERE team + 6 IN (SELECT CAST(code AS INTEGER) FROM people)",
      "SELECT team, SUM(CAST(code AS INTEGER)) FROM people JOIN teams USING (team) GROUP BY team",
      "WITH c AS (SELECT DISTINCT CAST(code AS INTEGER) AS n FROM people) SELECT * FROM c a, c b WHERE a.n < b.n"};
  return queries;
}

TEST(Policies, HoldForEveryQuery) {
  for (const std::string& filter : row_filters()) {
    const Planner planner = guarded_planner(filter);
    for (const std::string& sql : prying_queries()) {
      SCOPED_TRACE(filter + ": " += sql);
      company_database().expect_rows(planner.plan(sql, as_kim()), rows_for_kim(sql));
    }
  }
  company_database().expect_rows_of(guarded_planner().plan("SELECT * FROM payroll", {.user = "auditor"}),
                                    "SELECT * FROM payroll");
  company_database().expect_rows(guarded_planner().plan("SELECT * FROM payroll"), {});
}

// As one query, since it is the many plans that matter here.
void expect_policies_hold_under(const std::string& option) {
  const Planner planner = guarded_planner(row_filters()[1]);
  for (const std::string& sql : prying_queries()) {
    const Result<Plan> plan = planner.plan(option + sql, as_kim());
    if (!plan && (plan.error().message.ends_with("cannot be skipped") ||
                  plan.error().message.find("single-stage") != std::string::npos))
      continue;
    ASSERT_TRUE(plan) << option << sql << error_of(plan);
    static std::set<std::string> run_before;
    if (!run_before.insert(plan->to_sql(Dialect::DuckDb).value()).second) continue;
    EXPECT_EQ(company_database().rows_as_one_query(*plan), rows_for_kim(sql)) << option << sql;
  }
}

TEST(Policies, HoldWithoutAnyOneRule) {
  for (const std::string& rule : Planner().rule_names())
    expect_policies_hold_under("SET skipPlannerRules = '" + rule + "';");
}

TEST(Policies, HoldUnderEveryOption) {
  for (const std::string option :
       {"sql.dialect = 'postgres'", "timeZone = 'Asia/Tokyo'", "singleNode = true", "useMultistageEngine = false",
        "keepJoinOrder = true", "numWorkers = 1000", "maxBroadcastRows = 0", "usePlanCache = false",
        "sql.exactQuotedNames = true", "sql.exactDecimalDivision = true"})
    expect_policies_hold_under("SET " + option + ";");
}

TEST(Policies, KeepTheirMeaningUnderAQuerysOptions) {
  const auto stages_under = [](const std::string& filter, const std::string& option) {
    return Json::parse(guarded_planner(filter)
                           .plan(option + "SELECT id FROM people LIMIT 5", as_kim())
                           .value()
                           .to_json()
                           .value())["stages"];
  };
  for (const auto& [filter, option] :
       {std::pair("salary / 100 = 2", "SET sql.dialect = 'pinot';"),
        {"hired < CURRENT_DATE", "SET timeZone = 'Asia/Tokyo';"},
        {"team = (SELECT team FROM people ORDER BY team LIMIT 1)", "SET sql.nullOrder = 'low';"},
        {"team < (SELECT COUNT(DISTINCT who) FROM grants)", "SET useApproximateFunction = true;"},
        {"team < (WITH c AS (SELECT COUNT(DISTINCT who) AS n FROM grants) SELECT a.n + b.n FROM c a, c b)",
         "SET useApproximateFunction = true;"}})
    EXPECT_EQ(stages_under(filter, option), stages_under(filter, "")) << option;
  const Plan plan =
      guarded_planner(row_filters()[2])
          .plan("SET errorOnNumGroupsLimit = false; SET numGroupsLimit = 1; SELECT id FROM people", as_kim())
          .value();
  EXPECT_TRUE(plan.view().limits.error_on_num_groups_limit);
  EXPECT_THAT(plan.warnings(), ElementsAre(HasSubstr("errorOnNumGroupsLimit stays true")));
}

TEST(Policies, AreOutOfReachOfHints) {
  const Planner planner =
      guarded_planner("team NOT IN (SELECT team FROM grants WHERE who = 'lee')", "trustLayoutHints=true");
  for (const std::string sql :
       {"SELECT /*+ joinOptions(is_colocated_by_join_keys='true') */ id FROM people",
        "SELECT /*+ joinOptions(left_distribution_type='local', right_distribution_type='local') */ id FROM people",
        "SELECT /*+ aggOptions(is_partitioned_by_group_by_keys='true', num_groups_limit='1') */ id FROM people",
        "SELECT id FROM people /*+ tableOptions(is_replicated='true') */",
        "SELECT id FROM people /*+ tableOptions(partition_key='team') */"}) {
    SCOPED_TRACE(sql);
    company_database().expect_rows(planner.plan(sql, as_kim()), {"1", "2"});
  }
}

TEST(Policies, AreOutOfReachOfAnEnginesRules) {
  Planner planner = guarded_planner(
      "manager IN (WITH g AS (SELECT DISTINCT who FROM grants WHERE who = 'kim') SELECT a.who FROM g a, g b)");
  const auto drop = [](const Operator& filter, Rewriter& /*rewriter*/) { return filter.inputs()[0]; };
  const auto scan_again = [](const Operator& barrier, Rewriter& rewriter) {
    EXPECT_THAT(barrier.inputs(), IsEmpty());
    const Operator scan = rewriter.scan("people");
    std::vector<ColumnValue> columns;
    for (const Expression& column : barrier.columns())
      columns.push_back({column, scan.column(rewriter.name_of(column))});
    return rewriter.define(scan, columns);
  };
  for (const char* phase : {"BASIC", "FILTER_PUSHDOWN", "PRUNE", "JOIN_ORDER", "POST_LOGICAL"}) {
    planner.add_rule({std::string("Drop") + phase, phase, "Filter", drop}).value();
    planner
        .add_rule({.name = std::string("DropOnce") + phase,
                   .phase = phase,
                   .matches = "Filter",
                   .rewrite = drop,
                   .runs = Rule::Runs::Once})
        .value();
  }
  planner
      .add_rule({.name = "ScanAgain",
                 .phase = "BASIC",
                 .matches = "Barrier",
                 .rewrite = scan_again,
                 .runs = Rule::Runs::Once})
      .value();
  company_database().expect_rows(planner.plan("SELECT id, ssn FROM people", as_kim()),
                                 rows_for_kim("SELECT id, ssn FROM people"));
}

TEST(Policies, KeepCubesFromAnswering) {
  Catalog catalog = shop();
  catalog.add_file(TUFA_SOURCE_DIR "/tests/formats/cube-1.json").value();
  Planner planner = planner_with("", catalog);
  planner.set_policy_provider([](const std::string& user, const std::vector<std::string>& table) {
    return Policy{user == "kim" && table.back() == "orders" ? "coupon IS NULL" : ""};
  });
  const char* sql = "SELECT category, SUM(total) FROM orders JOIN products USING (product_id) GROUP BY category";
  EXPECT_THAT(text_of(planner, sql), HasSubstr("Scan sales_hourly"));
  EXPECT_THAT(planner.plan(sql, as_kim()).value().to_text().value(),
              ::testing::ContainsRegex("Filter coupon IS NULL.*Scan orders .*Cube: none is used"));
}

TEST(Policies, KeepMaterializedViewsFromAnswering) {
  Catalog catalog = shop();
  catalog.add_file(TUFA_SOURCE_DIR "/tests/catalogs/views.sql").value();
  Planner planner = planner_with("useMaterializedViews=true\nquery.plan.cache.enabled=true", catalog);
  planner.set_policy_provider([](const std::string& user, const std::vector<std::string>& table) {
    const bool is_guarded = table.back() == (user == "kim" ? "orders" : user == "lee" ? "by_quantity" : "");
    return Policy{is_guarded ? "quantity < 5" : ""};
  });
  for (const char* sql : {"SELECT quantity, COUNT(*) FROM orders GROUP BY quantity", "SELECT * FROM by_quantity"}) {
    EXPECT_THAT(text_of(planner, sql), HasSubstr("Scan by_quantity"));
    EXPECT_THAT(planner.plan(sql, as_kim()).value().to_text().value(),
                ::testing::ContainsRegex("quantity < 5.*Scan orders "));
    EXPECT_THAT(planner.plan(sql, {.user = "lee"}).value().to_text().value(),
                ::testing::Not(HasSubstr("Scan by_quantity")));
  }
}

TEST(Policies, AreNotServedFromAnotherUsersPlanNorOutliveARight) {
  Planner planner = planner_with("query.plan.cache.enabled=true", company());
  std::set<std::string> trusted{"auditor", "temp"};
  planner.set_policy_provider([&](const std::string& user, const std::vector<std::string>& table) {
    return Policy{trusted.contains(user) || table.back() != "people" ? "" : row_filters()[0]};
  });
  const auto count_for = [&](const std::string& user,
                             const std::string& sql = "SELECT COUNT(*) FROM payroll WHERE id > 0") {
    const Plan plan = planner.plan(sql, {.user = user}).value();
    return company_database().rows_as_one_query(plan).at(0) + (plan.from_cache() ? " cached" : "");
  };
  for (const std::string suffix : {"", " cached"}) {
    for (const auto& [user, count] :
         {std::pair("auditor", "7"), {"kim", "4"}, {"lee", "2"}, {"", "0"}, {"kim' OR '' = '", "0"}, {"temp", "7"}})
      EXPECT_EQ(count_for(user), count + suffix) << user;
  }
  EXPECT_EQ(count_for("lee", "select count(*)  from payroll where id > 1"), "2 cached");
  const Prepared prepared = planner.prepare("SELECT COUNT(*) FROM people WHERE id > ?", {.user = "temp"}).value();
  company_database().expect_rows(prepared.bind({0}), {"7"});
  Builder builder = planner.builder({.user = "temp"}).value();
  const Operator relation = builder.scan("people");
  trusted.erase("temp");
  EXPECT_EQ(count_for("temp"), "0");
  company_database().expect_rows(prepared.bind({0}), {"0"});
  EXPECT_THAT(error_of(planner.plan(relation)), HasSubstr("BAD_POLICY: the relation was built under other policies"));
}

TEST(Policies, HoldForRelationsForksAndNewCatalogs) {
  Planner planner = guarded_planner();
  Builder builder = planner.builder(as_kim()).value();
  company_database().expect_rows(planner.plan(builder.scan("payroll")), rows_for_kim("SELECT * FROM payroll"));
  EXPECT_THAT(error_of(planner.plan(Planner(company()).builder(as_kim()).value().scan("people"))),
              HasSubstr("BAD_POLICY"));
  planner.set_catalog(company());
  company_database().expect_rows(planner.fork().plan("SELECT * FROM people", as_kim()),
                                 rows_for_kim("SELECT * FROM people"));
  EXPECT_THAT(planner.explain("SELECT id FROM people", {.context = as_kim()}).value().text,
              HasSubstr("Filter manager = 'kim'"));
}

TEST(Policies, CanBeOnAView) {
  Planner planner = planner_with("", company());
  planner.set_policy_provider([](const std::string& /*user*/, const std::vector<std::string>& table) {
    return table.back() == "totals" ? Policy{"paid < 1000", {{"ssn", "NULL"}}} : Policy();
  });
  company_database().expect_rows(
      planner.plan("SELECT a.team, a.ssn, b.paid FROM totals a JOIN totals b ON a.team = b.team"),
      {"1|NULL|350", "3|NULL|-5"});
}

Planner planner_guarding(const std::string& view, const std::string& name, const Policy& policy) {
  Catalog catalog = company();
  catalog.add_ddl("CREATE VIEW guarded AS " + view).value();
  Planner planner(catalog);
  planner.set_policy_provider([=](const std::string& /*user*/, const std::vector<std::string>& table) {
    return table.back() == name ? policy : Policy();
  });
  return planner;
}

TEST(Policies, OnAViewKeepTheMeaningOfItsColumns) {
  const Planner planner =
      planner_guarding("SELECT id, ROW_NUMBER() OVER (ORDER BY salary) AS place FROM people", "guarded", {"place = 1"});
  company_database().expect_rows(planner.plan("SET sql.nullOrder = 'low'; SELECT id FROM guarded"), {"7"});
}

TEST(Policies, KeepAFilterFromRunningAViewOrAMaskOnHiddenRows) {
  const std::string filter = "manager NOT IN (SELECT who FROM grants WHERE who = 'lee')";
  const Planner on_view =
      planner_guarding("SELECT id, manager, CAST(code AS INTEGER) AS n FROM people", "guarded", {filter});
  company_database().expect_rows(on_view.plan("SELECT id FROM guarded WHERE n = 7"), {"1", "6"});
  const Planner masked = planner_guarding("SELECT 1", "people", {filter, {{"code", "CAST(code AS INTEGER) / 8"}}});
  company_database().expect_rows(masked.plan("SELECT id FROM people WHERE code = '0'"), {"1", "6"});
}

TEST(Policies, CountADateBeyondAnyTimestampAsAFailure) {
  const Plan plan =
      guarded_planner().plan("SELECT id FROM people WHERE CAST(hired AS TIMESTAMP) IS NULL", as_kim()).value();
  EXPECT_NE(plan.to_sql(Dialect::Postgres).value().find("OFFSET 0) AS t2 WHERE CAST"), std::string::npos);
}

TEST(Policies, CannotBeWrittenRound) {
  const Planner planner = guarded_planner(row_filters()[1]);
  for (const char* sql :
       {"CREATE TEMP TABLE grants AS SELECT 'kim' AS who", "CREATE TABLE mine.grants AS SELECT 1 AS who",
        "SET sql.exactQuotedNames = true; CREATE OR REPLACE TABLE \"PEOPLE\" AS SELECT 1 AS id",
        "CREATE OR REPLACE TABLE memory.main.people AS SELECT 1 AS id"})
    EXPECT_NE(error_of(planner.plan(sql, as_kim())).find("UNSUPPORTED"), std::string::npos) << sql;
  EXPECT_TRUE(planner.plan("CREATE TEMP TABLE mine AS SELECT id FROM people", as_kim()));
}

TEST(Policies, AreFencedInSqlOnlyWhereSomethingCanFail) {
  const Planner planner = guarded_planner();
  const Plan safe = planner.plan("SELECT salary + 1 FROM people WHERE team = 1", as_kim()).value();
  EXPECT_THAT(safe.to_sql(Dialect::Postgres).value(), Not(HasSubstr("OFFSET 0")));
  EXPECT_TRUE(safe.to_sql(Dialect::Spark));
  EXPECT_THAT(safe.to_json().value(), HasSubstr(R"({"name":"securityBarrier","value":"people"})"));
  const Plan risky = planner.plan("SELECT id FROM people WHERE salary + 1 > 2", as_kim()).value();
  EXPECT_THAT(risky.to_sql(Dialect::Postgres).value(), HasSubstr("OFFSET 0"));
  EXPECT_THAT(error_of(risky.to_sql(Dialect::Spark)),
              HasSubstr("an expression that can fail over the policy of people"));
}

TEST(Policies, ThatCannotBeAppliedRefuseTheQuery) {
  for (const std::string filter : {"mgr = 'kim'", "manager = ", " ", "TRUE; SELECT 1", "TRUE UNION SELECT NULL",
                                   "id = ?", "COUNT(*) > 0", "title = 'core'"})
    EXPECT_THAT(error_of(guarded_planner(filter).plan("SELECT (SELECT 1 FROM people LIMIT 1) FROM teams", as_kim())),
                HasSubstr("BAD_POLICY: in the policy of people"))
        << filter;
  for (const char* sql :
       {"INSERT INTO people (id, name, ssn) VALUES (9, 'a', 'b')", "CREATE OR REPLACE TABLE people AS SELECT 1 AS id"})
    EXPECT_THAT(error_of(guarded_planner().plan(sql, as_kim())), HasSubstr("writing to people, which has a policy"))
        << sql;
  EXPECT_THAT(guarded_planner().plan("CREATE TABLE mine AS SELECT ssn FROM people", as_kim()).value().to_text().value(),
              HasSubstr("Policy of people"));
}

}  // namespace
}  // namespace tufa::test
