#include "base/files.h"
#include "plan/build.h"
#include "planner/engine.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/support.h"

namespace tufa::test {
namespace {

constexpr const char* cache_on = "query.plan.cache.enabled=true\n";

std::string everything_about(const Result<Plan>& plan) {
  if (!plan) return error_of(plan);
  std::string all = plan->to_json().value() + plan->to_json(Dialect::DuckDb).value() + plan->to_text().value() +
                    plan->to_sql(Dialect::DuckDb).value();
  for (const SubstraitTarget target : {SubstraitTarget::Spec, SubstraitTarget::DataFusion, SubstraitTarget::Acero}) {
    const Result<std::string> bytes = plan->to_substrait(target);
    all += bytes ? *bytes : error_of(bytes);
  }
  return all;
}

// Whether `second` hits just after `first`. Either way it must give what a fresh plan does.
bool hits_after(const std::string& first, const std::string& second) {
  const Planner cached = planner_with(cache_on);
  EXPECT_TRUE(cached.plan(first)) << first;
  const Result<Plan> plan = cached.plan(second);
  EXPECT_EQ(everything_about(plan), everything_about(planner_with().plan(second))) << second;
  return plan && plan->from_cache();
}

// `pattern` has # where the two queries differ. Tried as they are, and with other spacing.
bool hits_with(const std::string& pattern, const std::string& first, const std::string& second) {
  const auto filled = [&](const std::string& value) {
    return std::string(pattern).replace(pattern.find('#'), 1, value);
  };
  const bool hit = hits_after(filled(first), filled(second));
  EXPECT_EQ(hits_after(filled(first), " " + filled(second)), hit);
  return hit;
}

TEST(PlanCache, IsOffByDefault) {
  const Planner planner = planner_with();
  EXPECT_TRUE(planner.plan("SELECT 1"));
  EXPECT_FALSE(planner.plan("SELECT 1")->from_cache());
}

TEST(PlanCache, IgnoresSpacingCommentsAndKeywordCase) {
  EXPECT_TRUE(hits_with("SELECT page FROM visits LIMIT #", "1", "\u00A02"));
  EXPECT_TRUE(hits_after(
      "SELECT count(*), CAST(day AS date) FROM visits WHERE page = 'a' GROUP BY day ORDER BY day NULLS FIRST",
      "select COUNT( * ),cast(day as DATE) -- why\r\nfrom visits where page='it''s' group by DAY order by day nulls "
      "first;"));
}

TEST(PlanCache, TellsApartWhatShowsInThePlan) {
  EXPECT_FALSE(hits_with("SELECT page AS # FROM visits", "p", "P"));
  EXPECT_FALSE(hits_with("SELECT page # FROM visits", "year", "YEAR"));
  EXPECT_FALSE(hits_with("SELECT /*+ # */ page FROM visits", "one", "two"));
  EXPECT_FALSE(hits_with("SELECT page FROM visits WHERE millis = #", "1", "'1'"));
  EXPECT_FALSE(hits_with("SELECT page FROM visits WHERE millis = #", "1", "1.5"));
  EXPECT_FALSE(hits_with("SELECT page FROM visits WHERE is_mobile AND# > 0", ".5", "1.5"));
}

TEST(PlanCache, SharesListsOfAnyLength) {
  EXPECT_TRUE(hits_with("SELECT page FROM visits WHERE user_id IN (#)", "1", "5, -6, 7000000000"));
  EXPECT_TRUE(hits_with("SELECT page FROM visits WHERE day IN (#)", "'2024-01-01', '2024-01-02'", "'2025-05-05'"));
  EXPECT_FALSE(hits_with("SELECT page FROM visits WHERE day IN (#)", "'2024-01-01'", "'2024-01-01', 'soon'"));
}

TEST(PlanCache, GuardsOnlyTheFactThatWasUsed) {
  const std::string narrow = "SELECT page FROM visits WHERE latency_ms < #";
  EXPECT_TRUE(hits_with(narrow, "1", "2147483647"));
  EXPECT_FALSE(hits_with(narrow, "1", "2147483648"));
  EXPECT_TRUE(hits_with("SELECT page FROM visits WHERE millis < #", "1", "2147483648"));
  EXPECT_TRUE(hits_with("SELECT page FROM visits WHERE 5 < #", "6", "900"));
  EXPECT_FALSE(hits_with("SELECT page FROM visits WHERE 5 < #", "6", "4"));
  EXPECT_TRUE(hits_with("SELECT page FROM visits LIMIT # OFFSET 3", "10", "7"));
  EXPECT_FALSE(hits_with("SELECT page, day FROM visits ORDER BY #", "1", "2"));
  EXPECT_TRUE(
      hits_with("SELECT page FROM visits WHERE day < DATE # + INTERVAL '3' MONTH", "'2024-01-31'", "'2023-11-30'"));
  const std::string joined = "SELECT title FROM orders JOIN products USING (product_id) WHERE price < #";
  EXPECT_TRUE(hits_with(joined, "400", "500"));
  EXPECT_FALSE(hits_with(joined, "400", "5"));
}

TEST(PlanCache, RefusesAnInvalidQueryOfAValidTemplate) {
  const std::string valid = "SELECT millis / 3 FROM visits GROUP BY millis / 3";
  EXPECT_TRUE(hits_after(valid, "SELECT millis / 5 FROM visits GROUP BY millis / 5"));
  EXPECT_FALSE(hits_after(valid, "SELECT millis / 3 FROM visits GROUP BY millis / 5"));
  EXPECT_FALSE(hits_with("SELECT PERCENTILE(millis, #) FROM visits", "99", "101"));
}

TEST(PlanCache, PlanningOptionsPickAVariantAndOthersAreBound) {
  const std::string sql = "SELECT COUNT(DISTINCT page) FROM visits";
  EXPECT_TRUE(hits_after("SET timeoutMs = 5;" + sql, "SET timeoutMs = 6;" + sql));
  EXPECT_FALSE(hits_after(sql, "SET useApproximateFunction = true;" + sql));
  Planner planner = planner_with(cache_on);
  int logged = 0;
  planner.set_query_log([&](const QueryLogRecord& record) { logged += record.approximate_function_applied ? 1 : 0; });
  for (int round = 0; round < 2; ++round) {
    EXPECT_FALSE(planner.plan(sql)->approximate_function_applied());
    EXPECT_TRUE(planner.plan("SET useApproximateFunction = true;" + sql)->approximate_function_applied());
  }
  EXPECT_EQ(logged, 2);
  EXPECT_EQ(planner.meters(), (std::map<std::string, int64_t>{{"APPROXIMATE_FUNCTION_OVERRIDES", 2},
                                                              {"QUERY_PLAN_CACHE_HIT", 2},
                                                              {"QUERY_PLAN_CACHE_MISS", 2},
                                                              {"QUERY_PLAN_CACHE_SIZE", 1},
                                                              {"QUERY_PLAN_CACHE_UNCACHEABLE", 0},
                                                              {"QUERY_PLAN_CACHE_VERIFICATION_FAILURE", 0}}));
}

TEST(PlanCache, IsBypassedOnRequestAndByWhatIsNotAQuery) {
  const Planner planner = planner_with(cache_on);
  EXPECT_TRUE(planner.plan("SET usePlanCache = false; SELECT 1"));
  EXPECT_TRUE(planner.plan("EXPLAIN PLAN FOR SELECT 1"));
  EXPECT_FALSE(planner.plan("DELETE FROM visits"));
  for (const auto& [meter, count] : planner.meters()) EXPECT_EQ(count, 0) << meter;
}

TEST(PlanCache, NeverOutlivesItsCatalogOrSettings) {
  Planner planner = planner_with(cache_on);
  const std::string sql = "SELECT COUNT(DISTINCT page) FROM visits";
  const Plan old = planner.plan(sql).value();
  planner.set_cluster_settings(settings("use.approximate.function=true")).value();
  EXPECT_TRUE(planner.plan(sql)->approximate_function_applied());
  planner.set_catalog({});
  EXPECT_THAT(error_of(planner.plan(sql)), HasSubstr("UNKNOWN_TABLE"));
  EXPECT_THAT(old.to_text().value(), HasSubstr("Scan visits"));
}

TEST(PlanCache, FillsLiteralsOfAnyLengthIntoTheWrittenBytes) {
  const std::string long_text = "'" + std::string(20'000, 'x') + "\"\\é'";
  for (const std::string& text :
       {std::string("''"), std::string("'b'"), "'" + std::string(120, 'y') + "'", long_text}) {
    EXPECT_TRUE(hits_with("SELECT page FROM visits WHERE page <> # AND millis > 5", "'a'", text));
    EXPECT_TRUE(hits_with("SELECT COUNT(DISTINCT page || #), MAX(page || 'b') FROM visits", "'a'", text));
    EXPECT_TRUE(hits_with("SELECT page FROM visits WHERE page NOT IN (#, 'z')", long_text, text + ", 'c'"));
  }
  EXPECT_TRUE(hits_with("SELECT page LIKE # FROM visits", "'%a_'", "'%\\_'"));
  EXPECT_TRUE(hits_with("SELECT millis + # FROM visits", "1", "2000000"));
  EXPECT_TRUE(hits_after("SET id = 1; SELECT 1", "SET id = 2; SELECT 2"));
}

TEST(PlanCache, GivesAFreshPlansBytesForEveryQueryWithOtherLiterals) {
  const Catalog catalog = Catalog::load(TUFA_SOURCE_DIR "/tests/rows/schema.sql").value();
  const Planner cached(catalog, settings(cache_on));
  const Planner fresh(catalog);
  const auto bytes_of = [](const Result<Plan>& plan, SubstraitTarget target) {
    const Result<std::string> bytes = plan ? plan->to_substrait(target) : plan.error();
    return (bytes ? *bytes : error_of(bytes)) + (plan ? plan->to_json().value() : "");
  };
  int hits = 0;
  for (std::string sql : fuzz::statements_of(core::read_file(TUFA_SOURCE_DIR "/tests/rows/queries.sql"), 1 << 20)) {
    if (!cached.plan(sql)) continue;
    for (const TemplateSlot& slot : cached.normalize(sql).value().slots) {
      char& digit = sql[slot.offset + slot.length - 1];
      if (digit >= '2' && digit < '9') ++digit;
    }
    const Result<Plan> plan = cached.plan("/* again */ " + sql);
    if (!plan || !plan->from_cache()) continue;
    const auto target = ++hits % 2 == 0 ? SubstraitTarget::Spec : SubstraitTarget::DataFusion;
    EXPECT_EQ(bytes_of(plan, target), bytes_of(fresh.plan(sql), target)) << sql;
  }
  EXPECT_GT(hits, 100);
}

TEST(PlanCache, TakesNoOtherTokensForNewSpacing) {
  const std::string start = "SELECT page FROM visits WHERE ";
  EXPECT_TRUE(hits_after(start + "(millis<=-1)", "-- a\n" + start + "( millis /* b */ <= - 2\r\n);;"));
  EXPECT_FALSE(hits_after(start + "millis <= 1", start + "millis < = 1"));
  EXPECT_FALSE(hits_after(start + "millis > 1 - - 1", start + "millis > 1 --1"));
  EXPECT_FALSE(hits_after(start + "millis > - 1", start + "millis > ---\n1"));
  EXPECT_FALSE(hits_after(start + "NOT millis > 1", start + "NOTmillis > 1"));
  EXPECT_FALSE(hits_after(start + "millis > millis", start + "millis > millis2"));
  EXPECT_FALSE(hits_after(start + "millis > 1", start + "millis > 1; SELECT 2"));
  EXPECT_FALSE(hits_after("SELECT page FROM visits", "SELECT /*+ any(a='b') */ page FROM visits"));
}

TEST(PlanCache, KeepsThePlansOfTablesThatHaveNotChanged) {
  Catalog catalog;
  catalog.add_ddl("CREATE TABLE a.t (x INT); CREATE TABLE u (x INT); CREATE VIEW v AS SELECT x FROM u").value();
  Planner planner(catalog, settings(cache_on));
  // The tables whose query is a hit after the change.
  const auto kept_after = [&](const std::string& change) {
    catalog.add_text(change).value();
    planner.set_catalog(catalog);
    std::string kept;
    for (const std::string table : {"t", "u", "v"}) {
      const Result<Plan> plan = planner.plan("SELECT * FROM " + table);
      EXPECT_EQ(everything_about(plan), everything_about(Planner(catalog).plan("SELECT * FROM " + table))) << change;
      if (plan && plan->from_cache()) kept += table;
    }
    return kept;
  };
  EXPECT_EQ(kept_after("{}"), "");
  EXPECT_EQ(kept_after(R"({"tables": {"t": {"replicated": true}}})"), "uv");
  EXPECT_EQ(kept_after(R"({"tables": {"u": {"rows": 5}}})"), "t");
  EXPECT_EQ(kept_after("CREATE TABLE other (x INT)"), "tuv");
  EXPECT_EQ(kept_after("ALTER TABLE u ADD COLUMN y INT"), "t");
  EXPECT_EQ(kept_after(R"({"engineFeatures": ["mergeJoins"]})"), "");
  EXPECT_EQ(kept_after("CREATE TABLE b.t (x INT)"), "uv");
}

TEST(Catalog, KeepsItsFiguresWhenEarlierVersionsGo) {
  const auto plan_after = [](int first_count) {
    Catalog catalog;
    catalog.add_ddl("CREATE TABLE t (s VARCHAR, k INT)").value();
    catalog.add_json(R"({"tables": {"t": {"partitionedBy": ["k"], "columns": {"s": {"mostCommon": [["a", 0.5]]}}}}})")
        .value();
    for (int rows = first_count; rows <= 200; ++rows) {
      catalog.add_json(R"({"tables": {"t": {"rows": )" + std::to_string(10 * rows) + "}}}").value();
      if (rows == 199) catalog.add_ddl("CREATE VIEW v AS SELECT * FROM t").value();
    }
    return json_of(planner_with("includeEstimates=true", catalog), "SELECT k FROM v WHERE s = 'a'");
  };
  const Json plan = plan_after(1);
  EXPECT_EQ(plan, plan_after(199));
  EXPECT_GE(plan["stages"].back()["estimatedRows"], 500);
  EXPECT_THAT(nodes_of(plan, "Scan").at(0)["partitionedBy"], ElementsAre("k"));
}

TEST(PlanCache, KeepsHotTemplatesThroughAFloodOfOthers) {
  for (const std::string cap : {"query.plan.cache.size=20", "query.plan.cache.max.bytes=600000"}) {
    const Planner planner = planner_with(cache_on + cap);
    const auto numbered = [&](int number) { return planner.plan("SELECT 1 AS c" + std::to_string(number)).value(); };
    for (int i = 0; i < 20; ++i) numbered(i % 10);
    for (int i = 100; i < 600; ++i) numbered(i);
    EXPECT_LT(planner.meters()["QUERY_PLAN_CACHE_SIZE"], 200) << cap;
    for (int i = 0; i < 10; ++i) EXPECT_TRUE(numbered(i).from_cache()) << cap;
  }
}

using Planted = core::Rewrite (*)(const core::Node&, core::RuleContext&);

std::unique_ptr<core::Engine> with_planted(const std::string& properties, Planted rewrite) {
  auto rules = std::make_shared<core::RuleSet>();
  rules->add({"Planted", "", core::during(core::Phase::Prune), core::mask_of(core::Kind::Sort), rewrite});
  auto engine = std::make_unique<core::Engine>(shop(), settings(properties));
  engine->change([&](core::Snapshot& snapshot) { snapshot.rules = rules; });
  return engine;
}

TEST(PlanCache, VerificationCatchesARuleThatReadsAValueWithoutAGuard) {
  const Planted rule = [](const core::Node& node, core::RuleContext& cx) {
    return cx.query.literals.values()[node.to<core::Sort>().limit->id].exact > 100 ? node.input() : nullptr;
  };
  const auto engine = with_planted(std::string(cache_on) + "query.plan.cache.verification.sample.rate=1", rule);
  EXPECT_TRUE(engine->plan("SELECT page FROM visits LIMIT 500"));
  EXPECT_TRUE(engine->plan("SELECT page FROM visits LIMIT 600")->from_cache());
  EXPECT_THAT(engine->plan("SELECT page FROM visits LIMIT 5")->to_text().value(), HasSubstr("limit 5"));
  EXPECT_EQ(engine->meters()["QUERY_PLAN_CACHE_VERIFICATION_FAILURE"], 1);
  EXPECT_EQ(engine->meters()["QUERY_PLAN_CACHE_SIZE"], 0);
}

TEST(PlanCache, ATemplateThatCannotReproduceItselfIsUncacheable) {
  const Planted rule = [](const core::Node& node, core::RuleContext& cx) -> core::Rewrite {
    const core::Fold unsteady = [](core::List<core::Value>, core::Type) {
      static int calls = 0;
      return std::optional(core::Value::of_integer(++calls));
    };
    cx.query.literals.derive(unsteady, {}, {&node.to<core::Sort>().limit->id, 1}, "");
    return nullptr;
  };
  const auto engine = with_planted(cache_on, rule);
  for (int i = 0; i < 3; ++i) EXPECT_FALSE(engine->plan("SELECT page FROM visits LIMIT 5")->from_cache());
  EXPECT_EQ(engine->meters()["QUERY_PLAN_CACHE_MISS"], 1);
  EXPECT_EQ(engine->meters()["QUERY_PLAN_CACHE_UNCACHEABLE"], 3);
}

TEST(RuleDriver, NamesARuleThatDoesNotSettleOrLosesAColumn) {
  const auto error_with = [](Planted rewrite) {
    return error_of(with_planted("validatePlan=true", rewrite)->plan("SELECT page FROM visits LIMIT 5"));
  };
  EXPECT_THAT(error_with([](const core::Node& node, core::RuleContext&) -> core::Rewrite {
                return core::copy_node(node.to<core::Sort>());
              }),
              HasSubstr("Planted does not settle"));
  EXPECT_THAT(error_with([](const core::Node&, core::RuleContext&) { return core::make_one_row(); }),
              HasSubstr("Planted lost a column"));
}

}  // namespace
}  // namespace tufa::test
