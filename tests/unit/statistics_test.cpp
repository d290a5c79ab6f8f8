#include <cmath>

#include "tests/unit/support.h"

namespace tufa::test {
namespace {

Catalog measured_shop(std::string_view more_json = "{}") {
  Catalog catalog = shop();
  catalog.add_file(TUFA_SOURCE_DIR "/tests/formats/catalog-1-statistics.json").value();
  catalog.add_json(more_json).value();
  return catalog;
}

double estimated_rows_of(const std::string& sql, const Catalog& catalog = measured_shop()) {
  return json_of(planner_with("singleNode=true\nincludeEstimates=true", catalog), sql)["stages"]
      .back()["estimatedRows"];
}

TEST(Statistics, EstimateFiltersToAPowerOfTwo) {
  for (const auto& [filter, rows] : std::map<std::string, double>{
           {"quantity = 1", 8000},
           {"quantity = 7", 200},
           {"quantity IS NOT DISTINCT FROM 2", 4000},
           {"quantity <> 1", 8000},
           {"quantity IN (2, 7, 8)", 4400},
           {"quantity NOT IN (1, 2)", 4000},
           {"quantity > 20", 1000},
           {"quantity > 1", 8000},
           {"quantity >= 1", 16000},
           {"quantity BETWEEN 5 AND 20", 2000},
           {"quantity > 9000", 200},
           {"quantity < 1.5", 8000},
           {"placed > TIMESTAMP '2030-01-01 00:00:00'", 8000},
           {"placed < DATE '2023-07-01'", 2000},
           {"coupon = 'WELCOME'", 4000},
           {"coupon <> 'WELCOME'", 4000},
           {"coupon LIKE 'B%'", 2000},
           {"coupon LIKE 'WEL%'", 4000},
           {"coupon NOT LIKE 'WEL%'", 4000},
           {"coupon < 'B00'", 1000},
       }) {
    EXPECT_NEAR(std::log2(estimated_rows_of("SELECT 1 FROM orders WHERE " + filter) / rows), 0, 0.5) << filter;
  }
  EXPECT_EQ(estimated_rows_of("SELECT 1 FROM visits WHERE is_mobile"), 900);
  EXPECT_EQ(estimated_rows_of("SELECT 1 FROM visits WHERE NOT is_mobile"), 100);
  EXPECT_EQ(estimated_rows_of("SELECT 1 FROM visits WHERE user_id = 5"), 1);
}

TEST(Statistics, AreNotUsedThroughACastThatChangesValues) {
  EXPECT_EQ(estimated_rows_of("SELECT 1 FROM orders WHERE CAST(quantity AS VARCHAR) = '1'"), std::round(16000 / 22.0));
}

TEST(Statistics, CountACommonValueAsOneGroup) {
  EXPECT_EQ(estimated_rows_of("SELECT quantity FROM orders WHERE quantity IN (1, 2) GROUP BY quantity"), 2);
}

TEST(Statistics, ALaterFileReplacesOnlyItsOwnFields) {
  const Catalog first = measured_shop();
  Catalog second = first;
  second.add_json(R"({"tables": {"orders": {"columns": {"quantity": {"mostCommon": []}}}}})").value();
  EXPECT_EQ(estimated_rows_of("SELECT 1 FROM orders WHERE quantity > 20", first), 1000);
  EXPECT_EQ(estimated_rows_of("SELECT 1 FROM orders WHERE quantity > 20", second), 4000);
}

TEST(Statistics, LeaveTheMemoryBoundAlone) {
  const std::string sql = "SELECT coupon, MAX(coupon) FROM orders WHERE quantity = 7 GROUP BY coupon";
  const std::string narrow = R"({"tables": {"orders": {"columns": {"coupon": {"width": 1}}}}})";
  EXPECT_EQ(json_of(planner_with("singleNode=true", measured_shop(narrow)), sql)["memory"],
            json_of(planner_with("singleNode=true"), sql)["memory"]);
}

TEST(Statistics, GuardACachedPlanByTheShareThatALiteralSelects) {
  const std::string estimates = "includeEstimates=true\n";
  const Planner cached = planner_with(estimates + "query.plan.cache.enabled=true", measured_shop());
  const Planner fresh = planner_with(estimates, measured_shop());
  for (const auto& [filter, hits] : std::vector<std::pair<std::string, bool>>{{"quantity = 7", false},
                                                                              {"quantity = 300", true},
                                                                              {"quantity = 1", false},
                                                                              {"quantity = 1", true},
                                                                              {"coupon LIKE 'B%'", false},
                                                                              {"coupon LIKE 'Z%'", false},
                                                                              {"coupon LIKE 'Y%'", true}}) {
    const std::string sql = "SELECT name FROM orders JOIN customers USING (customer_id) WHERE " + filter;
    const Plan plan = cached.plan(sql).value();
    EXPECT_EQ(plan.from_cache(), hits) << filter;
    EXPECT_EQ(plan.to_json().value(), fresh.plan(sql)->to_json().value()) << filter;
  }
}

TEST(Statistics, AMistakeIsNamed) {
  for (const auto& [fields, cause] : std::map<std::string, std::string>{
           {R"("mostCommon": [1, 2])", "quantity.mostCommon must be a list of [value, share"},
           {R"("mostCommon": [[1, 0]])", "with shares above 0"},
           {R"("mostCommon": [[1, 500]])", "add up to 1 at most"},
           {R"("mostCommon": [["one", 0.5]])", R"(must hold values of type INTEGER, not "one")"},
           {R"("histogram": [1])", "two or more bounds"},
           {R"("histogram": [1, null])", "not null"},
           {R"("histogram": [1, [2]])", "not an array"},
           {R"("width": -1)", "not negative"}}) {
    EXPECT_THAT(error_of(shop().add_json(R"({"tables": {"orders": {"columns": {"quantity": {)" + fields + "}}}}}")),
                HasSubstr(cause));
  }
}

TEST(JsonCatalog, MayHoldSeveralDocuments) {
  const std::string rows = R"({"tables": {"orders": {"rows": 7}}})";
  for (const std::string& text : {"{}\n" + rows, "\xEF\xBB\xBF{}\r\n// why\r\n\r\n" + rows + "\r\n", rows + "{}"})
    EXPECT_EQ(estimated_rows_of("TABLE orders", shop(text)), 7) << text;
  EXPECT_THAT(error_of(shop().add_json("{}\n{}\n{,}")), HasSubstr("3:2"));
  EXPECT_THAT(error_of(shop().add_json("{}\n{\"tables\" {}}")), HasSubstr("2:11"));
  EXPECT_THAT(error_of(shop().add_json("{}\n(1 row)")), HasSubstr("2:1"));
}

TEST(JsonCatalog, RefusesAnUnknownScanFilter) {
  Catalog catalog = shop();
  const auto add_filter = [&](const std::string& name) {
    return error_of(catalog.add_json(R"({"tables": {"orders": {"scan": {"filters": [")" + name + R"("]}}}})"));
  };
  EXPECT_THAT(add_filter("EQUAL"), HasSubstr("did you mean EQUALS?"));
  EXPECT_THAT(add_filter("<="), HasSubstr("the plan calls it LESS_THAN_OR_EQUAL"));
  EXPECT_THAT(add_filter("list_contains"), HasSubstr("the plan calls it ARRAY_CONTAINS"));
  EXPECT_EQ(add_filter("array_contains"), "no error");
  EXPECT_THAT(add_filter("is_spam"), HasSubstr("unknown operator or function is_spam"));
  catalog.add_function(ScalarFunction{"is_spam", {"VARCHAR"}, "BOOLEAN"}).value();
  EXPECT_EQ(add_filter("is_spam"), "no error");
}

TEST(AnalyzeQueries, SpellNamesAsPostgresKeepsThem) {
  Catalog catalog;
  catalog.add_ddl(R"(CREATE TABLE Sales."Q1" (Total INT, "Net" INT))").value();
  EXPECT_THAT(analyze_queries(catalog, {Dialect::Postgres}).value(),
              ElementsAre(testing::AllOf(HasSubstr(R"(FROM "sales"."Q1")"), HasSubstr(R"(t."total")"),
                                         HasSubstr(R"(t."Net")"))));
}

TEST(AnalyzeQueries, AreSeveralOnlyWherePostgresWouldLockTooManyTables) {
  std::string ddl;
  for (int i = 0; i < 501; ++i) ddl += "CREATE TABLE t" + std::to_string(i) + " (a INT);";
  Catalog catalog;
  catalog.add_ddl(ddl).value();
  EXPECT_THAT(analyze_queries(catalog, {Dialect::Postgres}).value(),
              ElementsAre(HasSubstr(R"(FROM "t499")"), HasSubstr(R"(FROM "t500")")));
  EXPECT_EQ(analyze_queries(catalog, {.dialect = Dialect::Postgres, .from_pg_stats = true})->size(), 1U);
  EXPECT_EQ(analyze_queries(catalog)->size(), 1U);
}

TEST(AnalyzeQueries, PassOverAnUnusableTable) {
  Catalog catalog;
  catalog.add_ddl("CREATE TABLE good (a INT); CREATE TABLE spoilt (a INT); ALTER TABLE spoilt FROBNICATE a").value();
  EXPECT_THAT(analyze_queries(catalog).value(), ElementsAre(Not(HasSubstr("spoilt"))));
  EXPECT_THAT(error_of(analyze_queries(catalog, {.tables = {"spoilt"}})), HasSubstr("spoilt cannot be measured"));
  catalog.add_json(R"({"tables": {"good": {"rows": 3}, "spoilt": {"columns": {"b": {"nulls": 1}}}}})").value();
  EXPECT_EQ(estimated_rows_of("TABLE good", catalog), 3);
}

TEST(AnalyzeQueries, RefuseWhatTheyCannotDo) {
  EXPECT_THAT(error_of(analyze_queries(shop(), {Dialect::Spark})), HasSubstr("UNSUPPORTED"));
  EXPECT_THAT(error_of(analyze_queries(shop(), {.tables = {"spending"}})), HasSubstr("spending is a view"));
  EXPECT_THAT(error_of(analyze_queries(shop(), {.tables = {"order"}})), HasSubstr("did you mean orders"));
  EXPECT_THAT(error_of(analyze_queries(shop(), {.sample_rows = -1})), HasSubstr("BAD_SETTING"));
  EXPECT_THAT(error_of(analyze_queries(shop(), {.from_pg_stats = true})), HasSubstr("only PostgreSQL"));
  EXPECT_THAT(error_of(analyze_queries(Catalog())), HasSubstr("no table to measure"));
}

}  // namespace
}  // namespace tufa::test
