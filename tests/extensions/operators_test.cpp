#include "tests/extensions/database.h"

namespace tufa::test {
namespace {

using Needs = CustomOperator::Needs;

class OwnOperator : public ::testing::Test {
 protected:
  std::string text(const Operator& relation) const { return planner.plan(relation).value().to_text().value(); }
  CustomOperator scoring() const {
    return {.name = "Score",
            .inputs = {people},
            .args = {people.column("salary")},
            .columns = {{"score", "DOUBLE", false}},
            .payload = "model=\"a\"\n",
            .passes_input = true,
            .needs = Needs::Anywhere,
            .memory_bytes = 4096};
  }
  Operator scores(const Operator& rows) { return b.project(rows, {rows.column("score")}); }

  Planner planner = planner_with("", company());
  Builder b = planner.builder().value();
  Operator people = b.scan("people");
};

TEST_F(OwnOperator, IsInTheJsonTheStructsAndTheText) {
  const Plan plan = planner.plan(scores(b.custom(scoring()))).value();
  const std::string json = plan.to_json().value();
  Json node = nodes_of(Json::parse(json), "Custom").at(0);
  EXPECT_EQ(node["inputs"][0]["columns"].size(), 1) << "it reads only its arguments";
  node.erase("inputs");
  EXPECT_EQ(
      node,
      Json::parse(
          R"({"op": "Custom", "name": "Score", "args": [{"column": 0}], "columns": [{"name": "score", "type": "DOUBLE"}],
                                  "passesInput": true, "tableFunction": false, "payload": "model=\"a\"\n"})"));
  EXPECT_EQ(physical::Plan::from_json(json).value().to_json().value(), json);
  EXPECT_EQ(plan.to_physical().value().to_json().value(), json);
  EXPECT_THAT(plan.to_text().value(), HasSubstr("Custom Score(salary) [score] 'model=\"a\"\\n'"));
  EXPECT_FALSE(plan.result_schema()[0].nullable);
  EXPECT_THAT(error_of(plan.to_sql(Dialect::DuckDb)), HasSubstr("the operator Score"));
}

TEST_F(OwnOperator, FiltersAndLimitsPassOnlyWhereDeclared) {
  const auto filtered = [&](const CustomOperator& definition) {
    return text(scores(b.filter(b.custom(definition), {b.call("=", {people.column("team"), b.literal(1)}),
                                                       b.call(">", {people.column("id"), b.literal(1)})})));
  };
  const auto limited = [&](const CustomOperator& definition) {
    return text(b.limit(scores(b.custom(definition)), b.literal(3)));
  };
  CustomOperator open = scoring();
  open.filters_pass = {people.column("team")};
  open.limits_pass = true;
  EXPECT_THAT(filtered(scoring()), ::testing::ContainsRegex("Filter team = 1 AND id > 1.*Custom"));
  EXPECT_THAT(filtered(open), ::testing::ContainsRegex("Filter id > 1.*Custom.*Filter team = 1"));
  EXPECT_THAT(limited(scoring()), Not(::testing::ContainsRegex("Custom.*limit 3")));
  EXPECT_THAT(limited(open), ::testing::ContainsRegex("Custom.*limit 3"));
}

TEST_F(OwnOperator, GetsTheDistributionThatItNeeds) {
  const Operator teams = b.scan("teams");
  const auto exchanges = [&](Needs needs, const std::vector<Operator>& inputs,
                             const std::vector<std::vector<Expression>>& keys = {}) {
    const Json plan = Json::parse(
        planner
            .plan(b.custom(
                {.name = "Own", .inputs = inputs, .columns = {{"x", "INTEGER"}}, .needs = needs, .keys = keys}))
            .value()
            .to_json()
            .value());
    std::string found;
    for (const Json& stage : plan["stages"]) {
      if (nodes_of({{"stages", {stage}}}, "Custom").empty()) continue;
      found = stage["parallel"] ? "parallel" : "once";
      for (const Json& input : stage["inputs"]) found += " " + input["distribution"].get<std::string>();
    }
    return found;
  };
  EXPECT_EQ(exchanges(Needs::OnePlace, {people, teams}), "once singleton singleton");
  EXPECT_EQ(exchanges(Needs::Anywhere, {people, teams}), "parallel broadcast");
  EXPECT_EQ(exchanges(Needs::Hashed, {people, teams}, {{people.column("team")}, {teams.column("team")}}),
            "parallel hash hash");
  EXPECT_EQ(exchanges(Needs::Hashed, {b.aggregate(people, {people.column("team")})}, {{people.column("team")}}),
            "parallel hash");
  EXPECT_EQ(exchanges(Needs::Anywhere, {}), "parallel");
  EXPECT_EQ(exchanges(Needs::OnePlace, {}), "once");
  EXPECT_THAT(
      thrown_by([&] { exchanges(Needs::Hashed, {people, teams}, {{people.column("team")}, {teams.column("title")}}); }),
      HasSubstr("keys of the same types"));
}

TEST_F(OwnOperator, StatesItsRowsAndMemory) {
  CustomOperator definition = scoring();
  definition.rows_per_input_row = 0.5;
  EXPECT_EQ(b.custom(definition).estimated_rows(), people.estimated_rows() / 2);
  EXPECT_EQ(planner.plan(b.custom(definition)).value().memory_bound(), 4096);
  definition.memory_bytes.reset();
  EXPECT_THAT(text(b.custom(definition)), HasSubstr("Score keeps values without bound"));
  Builder bounded = planner.builder({}, settings("requireBoundedMemory=true")).value();
  EXPECT_THAT(error_of(planner.plan(bounded.custom({.name = "Hog", .columns = {{"x", "INTEGER"}}}))),
              HasSubstr("MEMORY_BOUND: Hog keeps values without bound"));
}

}  // namespace
}  // namespace tufa::test
