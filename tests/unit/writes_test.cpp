#include "support.h"

namespace tufa::test {
namespace {

TEST(Writes, AHitHasItsOwnValues) {
  const Planner cached = planner_with("query.plan.cache.enabled=true");
  const Planner fresh = planner_with();
  const std::pair<const char*, const char*> pairs[] = {
      {"INSERT INTO customers VALUES (1, 'Ada', 'NO', '2024-01-01')",
       "insert into customers values (2, 'Bo', 'SE', '2025-06-30')"},
      {"CREATE TABLE few AS SELECT name FROM customers WHERE country = 'NO'",
       "CREATE TABLE few AS SELECT name FROM customers WHERE country = 'SE'"}};
  for (const auto& [first, second] : pairs) {
    EXPECT_FALSE(cached.plan(first).value().from_cache());
    const Plan hit = cached.plan(second).value();
    EXPECT_TRUE(hit.from_cache()) << second;
    EXPECT_EQ(hit.to_json(Dialect::DuckDb).value(), fresh.plan(second).value().to_json(Dialect::DuckDb).value());
    EXPECT_EQ(hit.to_sql(Dialect::Postgres).value(), fresh.plan(second).value().to_sql(Dialect::Postgres).value());
  }
  EXPECT_THAT(error_of(cached.plan("INSERT INTO customers VALUES (3, 'Cy', 'DK', 'soon')")), HasSubstr("BAD_LITERAL"));
}

// A template has a word before a parenthesis in upper case.
TEST(Writes, AHitKeepsTheSpellingOfANewTable) {
  const Planner planner = planner_with("query.plan.cache.enabled=true");
  for (const std::string name : {"Made", "made", "MADE"}) {
    const Json plan = json_of(planner, "CREATE TABLE " + name + " (day) AS SELECT 1");
    EXPECT_EQ(nodes_of(plan, "Write").at(0)["table"], Json::array({name}));
  }
}

TEST(Writes, StoredEstimatesAreAnnounced) {
  const std::string sql = "CREATE TABLE daily AS SELECT day, COUNT(DISTINCT user_id) AS users FROM visits GROUP BY day";
  const Plan plan = planner_with("use.approximate.function=true").plan(sql).value();
  EXPECT_TRUE(plan.approximate_function_applied());
  EXPECT_THAT(plan.warnings(), ElementsAre(HasSubstr("daily may get estimates")));
  EXPECT_THAT(planner_with().plan(sql).value().warnings(), IsEmpty());
}

TEST(Writes, PicturesShowTheTarget) {
  for (const auto format : {ExplainOptions::Format::Dot, ExplainOptions::Format::Html}) {
    ExplainOptions options;
    options.format = format;
    options.estimates = true;
    EXPECT_THAT(planner_with().explain("INSERT INTO products FROM products", options).value().text,
                HasSubstr("Write INSERT products"));
  }
}

TEST(Writes, AViewCannotWrite) {
  Catalog catalog = shop();
  const Result<void> added = catalog.add_ddl("CREATE VIEW v AS WITH p AS (FROM products) INSERT INTO products FROM p");
  EXPECT_THAT(added ? error_of(planner_with("", catalog).plan("FROM v")) : error_of(added), HasSubstr("INSERT"));
}

}  // namespace
}  // namespace tufa::test
