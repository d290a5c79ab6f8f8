#include <tufa/tufa_c.h>

#include "tests/unit/support.h"

namespace tufa::test {
namespace {

std::string taken(char* json) {
  const std::string text = json != nullptr ? json : "";
  tufa_free(json);
  return text;
}

using CPlanner = std::unique_ptr<tufa_planner, decltype(&tufa_destroy)>;

TEST(CApi, NamesWhatIsWrongWithItsJson) {
  const CPlanner planner(tufa_create(), tufa_destroy);
  for (const auto& [json, cause] :
       {std::pair("{", "invalid JSON"),
        {R"({"name": "F"})", "returnType"},
        {R"({"name": "F", "returnType": "INT", "pure": true})", "unknown field pure"},
        {R"({"name": "ABS", "returnType": "INT"})", "already a function ABS"},
        {R"({"name": "F", "kind": "window", "returnType": "INT"})", "scalar, aggregate or table"}})
    EXPECT_THAT(taken(tufa_add_function(planner.get(), json)), HasSubstr(cause));
  EXPECT_EQ(taken(tufa_add_function(planner.get(),
                                    R"({"kind": "table", "name": "F", "columns": [{"name": "x", "type": "INT"}]})")),
            "");
  EXPECT_EQ(taken(tufa_add_function(
                planner.get(), R"({"kind": "aggregate", "name": "G", "argumentTypes": ["INT"], "returnType": "INT"})")),
            "");

  tufa_prepared* query = nullptr;
  ASSERT_EQ(taken(tufa_prepare(planner.get(), "SELECT G(x) FROM F() WHERE x = ?", nullptr, &query)), "");
  tufa_plan* plan = nullptr;
  for (const std::string& values : std::vector<std::string>{"[1.5]", "[]", "7", "[{}]", "[18446744073709551615]",
                                                            std::string(100'000, '[') + std::string(100'000, ']')}) {
    EXPECT_THAT(taken(tufa_bind(query, values.c_str(), nullptr, &plan)), HasSubstr("error"));
    EXPECT_EQ(plan, nullptr);
  }
  EXPECT_THAT(taken(tufa_bind(query, "[1]", nullptr, nullptr)), HasSubstr("an argument is NULL"));
  tufa_prepared_destroy(query);
}

TEST(CApi, ReleasesAProviderAfterItsLastPlan) {
  CPlanner planner(tufa_create(), tufa_destroy);
  int releases = 0;
  const auto provide = [](void* /*data*/, const char* path, tufa_answer* answer) {
    if (std::string_view(path) == R"(["s","t"])")
      tufa_answer_with(answer, R"({"columns": [{"name": "x", "type": "INT"}]})");
    if (std::string_view(path) == R"(["down"])")
      tufa_answer_with(answer, R"({"error": {"message": "the store is down"}})");
  };
  ASSERT_EQ(taken(tufa_set_table_provider(planner.get(), provide, &releases,
                                          [](void* count) { ++*static_cast<int*>(count); })),
            "");
  EXPECT_THAT(taken(tufa_plan_json(planner.get(), "TABLE down")), HasSubstr("the store is down"));
  EXPECT_THAT(taken(tufa_plan_json(planner.get(), "TABLE other")), HasSubstr("UNKNOWN_TABLE"));
  tufa_plan* plan = nullptr;
  ASSERT_EQ(taken(tufa_plan_sql(planner.get(), "TABLE s.t", nullptr, &plan)), "");
  planner.reset();
  EXPECT_THAT(taken(tufa_to_sql(plan, "trino")), HasSubstr("SELECT"));
  EXPECT_EQ(releases, 0);
  tufa_plan_destroy(plan);
  EXPECT_EQ(releases, 1);
}

}  // namespace
}  // namespace tufa::test
