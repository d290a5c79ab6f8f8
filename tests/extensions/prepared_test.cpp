#include <limits>

#include "tests/extensions/database.h"

namespace tufa::test {
namespace {

using List = std::vector<Constant>;

TEST(PreparedQueries, GiveTheRowsOfTheirValuesInAnyOrder) {
  struct Case {
    std::string sql;  // {} stands for the parameter.
    std::vector<std::pair<Constant, std::string>> values;
  };
  const std::vector<Case> cases{
      {"SELECT id FROM people WHERE salary > {} AND salary < 200",
       {{0, "0"}, {300, "300"}, {Constant(), "NULL"}, {"-7", "-7"}, {100.0, "100"}, {1, "1"}}},
      {"SELECT id FROM people WHERE name = {} OR name LIKE 'A%'", {{"Bo", "'Bo'"}, {"it's", "'it''s'"}, {"", "''"}}},
      {"SELECT id FROM people WHERE hired >= {}",
       {{view::Date{19723}, "'2024-01-01'"}, {"2020-01-05", "'2020-01-05'"}}},
      {"SELECT team FROM teams WHERE budget * {} > 10", {{view::Decimal{5, 1}, "0.5"}, {0.75, "0.75"}, {-2, "-2"}}},
      {"SELECT id FROM people WHERE {} AND id < 3", {{true, "TRUE"}, {false, "FALSE"}, {true, "TRUE"}}},
      {"SELECT id FROM people ORDER BY id LIMIT {}", {{2, "2"}, {0, "0"}, {Constant(), "NULL"}, {3, "3"}}},
      {"SELECT id FROM people WHERE id = ANY ({})",
       {{List{1, 2}, "[1, 2]"}, {List{3, 4}, "[3, 4]"}, {List{5, Constant(), 6}, "[5, NULL, 6]"}, {List{}, "[]"}}},
      {"SELECT id FROM people WHERE CAST(salary AS DOUBLE) < {}",
       {{1, "1"}, {std::numeric_limits<double>::infinity(), "'inf'"}, {99.5, "99.5"}}},
      {"WITH t AS (SELECT team, COUNT(*) AS n FROM people WHERE id > {} GROUP BY team) SELECT * FROM t a JOIN t b "
       "ON a.n = b.n",
       {{1, "1"}, {5, "5"}}}};
  const Planner planner = planner_with("", company());
  for (const auto& [sql, values] : cases) {
    const Prepared prepared = planner.prepare(fmt::format(fmt::runtime(sql), "?")).value();
    for (const auto& [value, literal] : values) {
      const Result<Plan> plan = prepared.bind({value});
      company_database().expect_rows_of(plan, fmt::format(fmt::runtime(sql), literal));
      EXPECT_EQ(plan.value().result_schema(), prepared.result_schema());
      EXPECT_TRUE(plan.value().view().parameters.empty());
    }
  }
}

TEST(PreparedQueries, PlanAgainOnlyWhereAGuardFails) {
  const Prepared prepared =
      planner_with("", company())
          .prepare("SELECT id FROM people WHERE salary > :least AND salary < 200 AND name <> :name")
          .value();
  ASSERT_EQ(prepared.parameters().size(), 2);
  EXPECT_EQ(prepared.parameters()[0].name + " " + prepared.parameters()[0].type, "least INTEGER");
  const auto outcome = [&](int least) {
    const Plan plan = prepared.bind({least, "x"}).value();
    return fmt::format("{} {}", plan.from_cache() ? "reused" : "planned",
                       plan.to_text().value().find("Scan") != std::string::npos ? "scan" : "empty");
  };
  EXPECT_THAT((Lines{outcome(1), outcome(2), outcome(500), outcome(600), outcome(3)}),
              ElementsAre("planned scan", "reused scan", "planned empty", "reused empty", "reused scan"));
}

TEST(PreparedQueries, RefuseAValueThatWouldChange) {
  const Planner planner = planner_with("", company());
  const auto error_for = [&](const std::string& condition, const Constant& value) {
    return error_of(planner.prepare("SELECT id FROM people WHERE " + condition).value().bind({value}));
  };
  EXPECT_THAT(error_for("id > ?", 1.5), HasSubstr("BAD_LITERAL: parameter 1: 1.5"));
  for (const Constant& value : List{int64_t{1} << 40, "one", true, List{1}, view::Date{1}, std::vector<std::byte>(1)})
    EXPECT_THAT(error_for("id = ?", value), HasSubstr("is not a value of type INTEGER"));
  EXPECT_THAT(error_for("hired = ?", view::Timestamp{1}), HasSubstr("is not a value of type DATE"));
  EXPECT_THAT(error_for("hired = ?", view::Date{INT32_MAX}), HasSubstr("out of range"));
  EXPECT_THAT(error_for("name = ?", std::string("a\0b", 3)), HasSubstr("BAD_ENCODING"));
  EXPECT_THAT(error_for("TRUE LIMIT ?", -1), HasSubstr("cannot be negative"));
  EXPECT_THAT(error_for("id IN (?, ?)", 1), HasSubstr("the query has 2 parameters, and was given 1"));
  EXPECT_THAT(error_of(planner.prepare("SELECT nme FROM people WHERE id = ?")), HasSubstr("1:8: UNKNOWN_COLUMN"));
}

TEST(PreparedQueries, FollowTheirPlannersCatalog) {
  Planner planner = planner_with("", company());
  const Prepared prepared = planner.prepare("SELECT who FROM grants WHERE team = ?").value();
  prepared.bind({1}).value();
  Catalog changed = company();
  changed.add_ddl("ALTER TABLE grants ALTER COLUMN who TYPE INTEGER").value();
  planner.set_catalog(changed);
  EXPECT_EQ(prepared.bind({1}).value().result_schema()[0].type, "INTEGER");
  planner.set_catalog({});
  EXPECT_THAT(error_of(prepared.bind({1})), HasSubstr("UNKNOWN_TABLE"));
}

}  // namespace
}  // namespace tufa::test
