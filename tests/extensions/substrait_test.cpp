#include "tests/extensions/database.h"

namespace tufa::test {
namespace {

std::string substrait_of(const Planner& planner, const std::string& sql) {
  return planner.plan(sql).value().to_substrait(SubstraitTarget::Spec).value();
}

TEST(Substrait, APlanThatIsReadCanBeBuiltOn) {
  Database database(std::string(company_ddl) + company_rows);
  const Planner planner(company());
  Builder builder = planner.builder().value();
  const Operator totals =
      builder.substrait(substrait_of(planner, "SELECT team, COUNT(*) AS n FROM people GROUP BY team"));
  const Plan plan = planner.plan(builder.filter(totals, {builder.expression("$1 > 1", {totals.column("n")})})).value();
  EXPECT_EQ(database.rows_in_stages(plan),
            database.rows_of("SELECT team, COUNT(*) FROM people GROUP BY team HAVING COUNT(*) > 1"));
}

TEST(Substrait, APlanThatIsReadIsUnderThePolicies) {
  Database database(std::string(company_ddl) + company_rows);
  Planner planner(company());
  const std::string names = substrait_of(planner, "SELECT name FROM people");
  Catalog other;
  other.add_ddl("CREATE TABLE archive.people (name VARCHAR)").value();
  const std::string unlisted = substrait_of(Planner(other), "SELECT name FROM archive.people");
  planner.set_policy_provider([](const std::string&, const std::vector<std::string>&) {
    return Policy{.row_filter = "manager = CURRENT_USER"};
  });
  Builder builder = planner.builder({.user = "lee"}).value();
  EXPECT_EQ(database.rows_as_one_query(planner.plan(builder.substrait(names)).value()), (Lines{"Di", "Ed"}));
  EXPECT_THAT([&] { builder.substrait(unlisted); },
              ::testing::ThrowsMessage<BadResult>(::testing::HasSubstr("unknown table archive.people")));
}

TEST(Substrait, TheEnginesOwnFunctionsGoOutAndComeIn) {
  Catalog catalog = company();
  catalog.add_function(ScalarFunction{.name = "SOUNDS_LIKE", .argument_types = {"VARCHAR"}, .return_type = "VARCHAR"})
      .value();
  const Planner planner(catalog);
  const std::string plan = substrait_of(planner, "SELECT SOUNDS_LIKE(name) FROM people");
  EXPECT_THAT(planner.plan(planner.builder().value().substrait(plan)).value().to_text().value(),
              ::testing::HasSubstr("SOUNDS_LIKE(name)"));
  Builder without = Planner(company()).builder().value();
  EXPECT_THAT([&] { without.substrait(plan); },
              ::testing::ThrowsMessage<BadResult>(::testing::HasSubstr("function sounds_like of extension:engine")));
}

TEST(Substrait, ACachedPlanHasItsOwnLiterals) {
  const Planner cached(company(), Settings::parse("query.plan.cache.enabled=true").value());
  const std::string sql = "SELECT name FROM people WHERE salary > 200";
  cached.plan("SELECT name FROM people WHERE salary > 100").value();
  ASSERT_TRUE(cached.plan(sql).value().from_cache());
  EXPECT_EQ(substrait_of(cached, sql), substrait_of(Planner(company()), sql));
}

}  // namespace
}  // namespace tufa::test
