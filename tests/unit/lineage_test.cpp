#include "bench/large_inputs.h"
#include "tests/unit/support.h"

namespace tufa::test {
namespace {

Planner planner_over(const std::string& ddl, const std::string& properties = "") {
  Catalog catalog;
  catalog.add_ddl(ddl).value();
  return Planner(catalog, settings(properties));
}

TEST(Lineage, GivesSourcesAndRoles) {
  const Lineage lineage = planner_with().lineage("SELECT spent FROM spending WHERE customer_id > 5").value();
  EXPECT_FALSE(lineage.target);
  EXPECT_THAT(lineage.tables, ElementsAre("orders"));
  EXPECT_THAT(lineage.views, ElementsAre("spending"));
  EXPECT_THAT(lineage.named.columns,
              ElementsAre(Lineage::Column{"spending", "customer_id"}, Lineage::Column{"spending", "spent"}));
  EXPECT_THAT(lineage.columns.at(0).sources, ElementsAre(Lineage::Column{"orders", "total"}));
  ASSERT_EQ(lineage.indirect.size(), 1U);
  EXPECT_EQ(lineage.indirect[0].column.to_string(), "orders.customer_id");
  EXPECT_THAT(lineage.indirect[0].roles, ElementsAre(Lineage::Role::Filter, Lineage::Role::Group));
}

TEST(Lineage, ListsTablesOfAProvider) {
  Catalog catalog;
  catalog.set_table_provider([](const std::vector<std::string>& /*path*/) {
    return TableDefinition{.columns = {{.name = "a", .type = "INTEGER"}, {.name = "b", .type = "INTEGER"}}};
  });
  const Lineage lineage = Planner(catalog).lineage("WITH unused AS (SELECT b FROM s.far) SELECT a FROM near").value();
  EXPECT_THAT(lineage.tables, ElementsAre("near", "s.far"));
  EXPECT_THAT(lineage.reads, ElementsAre(Lineage::Column{"near", "a"}, Lineage::Column{"s.far", "b"}));
}

TEST(Lineage, LeavesTheCacheAndTheMetersAlone) {
  const Planner planner = planner_with("query.plan.cache.enabled=true");
  const auto before = planner.meters();
  EXPECT_TRUE(planner.lineage("SELECT total FROM orders"));
  EXPECT_EQ(planner.meters(), before);
}

// Anything that doubles at each of 100 levels would pass the limit on memory.
TEST(Lineage, StaysLinearOnChainsThatDouble) {
  using bench::repeated;
  const Planner planner = planner_over("CREATE TABLE t (x BIGINT, y BIGINT); CREATE VIEW w0 AS FROM t;" +
                                           repeated("CREATE VIEW w# AS FROM w@ UNION ALL FROM w@", ";", 100),
                                       "query.max.planning.bytes=4000000");
  const auto chain = [](const std::string& first, const std::string& link) {
    return "WITH w0 AS (" + first + "), " + repeated("w# AS (" + link + ")", ", ", 100) + " SELECT x FROM w100";
  };
  for (const std::string& sql : {
           std::string("SELECT x FROM w100"),
           chain("FROM t", "SELECT a.x + b.x AS x FROM w@ a, w@ b"),
           chain("FROM t", "WITH unused AS (FROM w@) FROM w@"),
           "SELECT (" + chain("SELECT t.x", "FROM w@ UNION ALL FROM w@") + ") FROM t",
       }) {
    const Result<Lineage> lineage = planner.lineage(sql);
    ASSERT_EQ(error_of(lineage), "no error");
    EXPECT_THAT(lineage->columns.at(0).sources, ElementsAre(Lineage::Column{"t", "x"}));
  }
}

TEST(Lineage, RefusesDepth) {
  using bench::repeated;
  const Planner planner =
      planner_over("CREATE TABLE v0 (x BIGINT);" + repeated("CREATE VIEW v# AS FROM v@", ";", 20'000));
  for (const std::string& sql :
       {std::string("FROM v20000"), repeated("FROM (", "", 5000) + "FROM v0" + repeated(")", "", 5000)})
    EXPECT_THAT(error_of(planner.lineage(sql)), HasSubstr("LIMIT_EXCEEDED"));
}

TEST(Lineage, RefusesAnAnswerThatIsTooLarge) {
  using bench::repeated;
  const Planner planner =
      planner_over("CREATE TABLE t (" + repeated("c# INT", ", ", 300) + ")", "query.max.planning.bytes=4000000");
  const std::string sum = "(SELECT " + repeated("c#", " + ", 300) + " AS s FROM t)";
  EXPECT_EQ(planner.lineage("SELECT s FROM " + sum).value().columns.at(0).sources.size(), 300U);
  EXPECT_THAT(error_of(planner.lineage("SELECT " + repeated("s + #", ", ", 300) + " FROM " + sum)),
              HasSubstr("the lineage is larger than 4000000 bytes"));
}

}  // namespace
}  // namespace tufa::test
