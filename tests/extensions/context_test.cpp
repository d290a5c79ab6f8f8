#include <pthread.h>

#include "tests/extensions/database.h"

// Search paths, cancellation, locked settings, and what callbacks throw.
namespace tufa::test {
namespace {

TEST(SearchPath, ChoosesAmongSchemasAndHidesTheOthers) {
  Catalog catalog;
  catalog
      .add_ddl(
          R"(CREATE TABLE a.t (in_a INT); CREATE TABLE b.t (in_b INT); CREATE TABLE b.only_b (x INT); CREATE TABLE common (x INT);
                     CREATE VIEW v AS SELECT * FROM a.t)")
      .value();
  const Planner planner = planner_with("query.plan.cache.enabled=true", catalog);
  const auto column_of = [&](const std::string& table, const std::vector<std::string>& path) {
    const Result<Plan> plan = planner.plan("SELECT * FROM " + table, {.search_path = path});
    return plan ? plan->result_schema()[0].name : plan.error().code;
  };
  EXPECT_EQ(column_of("t", {"a", "b"}), "in_a");
  EXPECT_EQ(column_of("t", {"none", "B", "a"}), "in_b");
  EXPECT_EQ(column_of("t", {}), "AMBIGUOUS_NAME");
  EXPECT_EQ(column_of("a.t", {"b"}), "in_a");
  EXPECT_EQ(column_of("v", {"b"}), "in_a");
  EXPECT_EQ(column_of("common", {"a"}), "x");
  EXPECT_EQ(column_of("only_b", {}), "x");
  EXPECT_EQ(column_of("only_b", {"a"}), "UNKNOWN_TABLE");
  EXPECT_EQ(column_of("t", {"none"}), "UNKNOWN_TABLE");
  for (const char* sql : {"INSERT INTO t VALUES (1)", "CREATE TABLE fresh AS SELECT 1 AS x"})
    EXPECT_THAT(planner.plan(sql, {.search_path = {"b"}}).value().to_text().value(),
                ::testing::ContainsRegex("Write [A-Z]+ b\\."));
}

TEST(Cancelling, StopsAQueryBeforeItStartsOrWhileItIsPlanned) {
  Planner planner = planner_with("query.plan.cache.enabled=true", company());
  std::string sql = "SELECT 1 FROM people p0";
  for (int i = 1; i < 12; ++i) sql += fmt::format(" JOIN people p{0} ON p{0}.id = p{1}.team", i, i - 1);
  EXPECT_THAT(error_of(planner.plan(sql, {.cancellation = {std::chrono::steady_clock::now()}})),
              HasSubstr("DEADLINE_EXCEEDED"));
  const std::stop_source source;
  int later_calls = 0;
  const auto stop = [source](const Operator& /*scan*/, Rewriter& /*rewriter*/) {
    std::stop_source(source).request_stop();
    return std::nullopt;
  };
  const auto count = [&](const Operator& /*scan*/, Rewriter& /*rewriter*/) {
    ++later_calls;
    return std::nullopt;
  };
  planner.add_rule({"Stop", "BASIC", "Scan", stop}).value();
  planner.add_rule({"Count", "POST_LOGICAL", "Scan", count}).value();
  const Cancellation cancellation{.stop = source.get_token()};
  EXPECT_THAT(error_of(planner.plan(sql, {.cancellation = cancellation})), HasSubstr("CANCELLED"));
  EXPECT_EQ(later_calls, 0);
  EXPECT_THAT(error_of(planner.prepare(sql).value().bind({}, cancellation)), HasSubstr("CANCELLED"));
  EXPECT_TRUE(planner.plan(sql, {.cancellation = {std::chrono::steady_clock::now() + std::chrono::hours(1)}}));
  EXPECT_THAT(error_of(planner.plan(sql, {.cancellation = cancellation})), HasSubstr("CANCELLED"))
      << "though it is cached";
}

TEST(LockedSettings, CannotBeChangedByAnOptionOrAHint) {
  const Planner planner = planner_with(
      "requireBoundedMemory=true\nquery.locked.settings=requireBoundedMemory, "
      "numgroupslimit\nquery.plan.cache.enabled=true",
      company());
  EXPECT_THAT(error_of(planner.plan("SET pinot.broker.REQUIREBOUNDEDMEMORY = false; SELECT 1")),
              HasSubstr("1:1: BAD_SETTING: requireBoundedMemory is locked"));
  EXPECT_THAT(error_of(planner.plan("SELECT /*+ aggOptions(num_groups_limit='9') */ id FROM people GROUP BY id")),
              HasSubstr("numgroupslimit is locked"));
  EXPECT_THAT(error_of(planner.plan("SET query.locked.settings = ''; SELECT 1")),
              HasSubstr("a setting of the process"));
  EXPECT_THAT(error_of(planner.builder({}, settings("requireBoundedMemory=false"))), HasSubstr("is locked"));
  EXPECT_TRUE(planner.plan("SET requireBoundedMemory = true; SET numWorkers = 2; SELECT 1"));
  EXPECT_THAT(error_of(Settings::parse("query.locked.settings=requireBoundedMemry")),
              HasSubstr("did you mean requireBoundedMemory?"));
}

// For each callback: how an error names it, and a query that calls `action` in it.
std::vector<std::pair<std::string, std::function<Result<Plan>()>>> queries_calling(
    const std::function<void()>& action) {
  const auto plan_with = [](const char* sql, const std::function<void(Catalog&)>& declare,
                            const std::function<void(Planner&)>& set_up = {}) {
    return [=] {
      Catalog catalog = company();
      if (declare) declare(catalog);
      Planner planner(catalog);
      if (set_up) set_up(planner);
      return planner.plan(sql);
    };
  };
  const auto acts = [action]<class T>(T result) {
    return [action, result](const auto&... /*arguments*/) {
      action();
      return result;
    };
  };
  const auto connector_with = [&](const std::function<void(Connector&)>& change) {
    return plan_with("SELECT COUNT(*) FROM people JOIN grants USING (team) WHERE id = 1", [=](Catalog& catalog) {
      Connector connector{.name = "c",
                          .tables = [](const std::vector<std::string>& path) { return path; },
                          .filters = [](const auto&... /*any*/) { return Connector::Filtering::Exact; }};
      change(connector);
      catalog.add_connector(connector).value();
    });
  };
  return {
      {"in the table provider",
       plan_with("SELECT * FROM other", [=](Catalog& catalog) { catalog.set_table_provider(acts(std::nullopt)); })},
      {"in return_type_of of f", plan_with("SELECT f(1)",
                                           [=](Catalog& catalog) {
                                             catalog
                                                 .add_function(ScalarFunction{.name = "f",
                                                                              .argument_types = {"ANY"},
                                                                              .return_type_of = acts("INTEGER")})
                                                 .value();
                                           })},
      {"in columns_of of F",
       plan_with("SELECT * FROM f()",
                 [=](Catalog& catalog) {
                   catalog.add_function(TableFunction{.name = "f", .columns_of = acts(std::vector<ColumnDefinition>())})
                       .value();
                 })},
      {"in rule R",
       plan_with("SELECT id FROM people", {},
                 [=](Planner& planner) { planner.add_rule({"R", "PRUNE", "Scan", acts(std::nullopt)}).value(); })},
      {"in the policy provider",
       plan_with("SELECT id FROM people", {}, [=](Planner& planner) { planner.set_policy_provider(acts(Policy())); })},
      {"in the query log", plan_with("SELECT 1", {}, [=](Planner& planner) { planner.set_query_log(acts(0)); })},
      {"in tables of connector c",
       connector_with([=](Connector& connector) { connector.tables = acts(std::nullopt); })},
      {"in filters of connector c",
       connector_with([=](Connector& connector) { connector.filters = acts(Connector::Filtering::No); })},
      {"in absorbs of connector c", connector_with([=](Connector& connector) { connector.absorbs = acts(false); })},
      {"in partitions of connector c",
       connector_with([=](Connector& connector) { connector.partitions = acts(std::nullopt); })},
      {"in estimated_rows of connector c",
       connector_with([=](Connector& connector) { connector.estimated_rows = acts(1.0); })},
      {"in handle of connector c", connector_with([=](Connector& connector) { connector.handle = acts(""); })}};
}

TEST(Callbacks, WhatOneThrowsIsTheQuerysErrorAndNamesIt) {
  for (const auto& [name, plan] : queries_calling([] { throw std::runtime_error("no luck"); }))
    EXPECT_THAT(error_of(plan()), HasSubstr(name + ": no luck"));
  for (const auto& [name, plan] : queries_calling([] { throw 7; }))
    EXPECT_THAT(error_of(plan()), HasSubstr(name + ": it threw what is not a std::exception"));
}

TEST(Callbacks, AThreadThatIsCancelledInOneUnwinds) {
  const auto cancel = [] {
    pthread_cancel(pthread_self());
    pthread_testcancel();
  };
  for (auto& [name, plan] : queries_calling(cancel)) {
    const auto run = [](void* query) -> void* {
      static_cast<void>((*static_cast<std::function<Result<Plan>()>*>(query))());
      return nullptr;
    };
    pthread_t thread;
    void* outcome = nullptr;
    ASSERT_EQ(pthread_create(&thread, nullptr, run, &plan), 0);
    pthread_join(thread, &outcome);
    EXPECT_EQ(outcome, PTHREAD_CANCELED) << name;
  }
}

}  // namespace
}  // namespace tufa::test
