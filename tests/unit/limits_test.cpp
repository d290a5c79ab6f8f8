#include "bench/large_inputs.h"
#include "tests/unit/support.h"

namespace tufa::test {
namespace {

using bench::repeated;

// The tests are never optimized, but the library is where NDEBUG is set.
#ifndef NDEBUG
constexpr size_t small_stack = size_t{12} * 512 * 1024;
constexpr size_t tiny_stack = size_t{256} * 1024;
constexpr int scale_down = 10;
#else
constexpr size_t small_stack = size_t{512} * 1024;
constexpr size_t tiny_stack = small_stack / 6;
constexpr int scale_down = 1;
#endif

// Plans and renders on a small stack, and gives the first error.
std::string outcome_of(const bench::LargeInput& input) {
  std::string outcome;
  bench::run_with_stack(small_stack, [&] {
    Catalog catalog;
    catalog.add_ddl(input.ddl).value();
    const Result<Plan> plan = Planner(catalog).plan(input.sql);
    outcome = error_of(plan);
    if (!plan) return;
    for (const Result<std::string>& text :
         {plan->to_json(Dialect::DuckDb), plan->to_text(), plan->to_sql(Dialect::DuckDb)}) {
      if (!text) outcome = error_of(text);
    }
  });
  return outcome;
}

std::string outcome_of(const std::string& sql) { return outcome_of(bench::over_one_table(sql)); }

std::string nested(const std::string& open, const std::string& core, const std::string& close, int depth) {
  return repeated(open, "", depth) + core + repeated(close, "", depth);
}

TEST(Limits, LargeInputsPlanOnASmallStack) {
  for (const bench::Shape& shape : bench::large_shapes())
    EXPECT_EQ(outcome_of(shape.make(shape.size / scale_down)), "no error") << shape.name;
  EXPECT_EQ(outcome_of("SELECT 1 FROM t t0" + repeated(" JOIN t t# ON t#.x = t@.y", "", 300)), "no error");
}

TEST(Limits, NestingWorksUpToItsLimitAndNoFurther) {
  for (const auto& query : std::vector<std::function<std::string(int)>>{
           [](int depth) { return "SELECT " + nested("(1 + ", "x", ")", depth) + " FROM t"; },
           [](int depth) { return "SELECT " + nested("ABS(", "x", ")", depth) + " FROM t"; },
           [](int depth) { return "SELECT " + nested("CASE WHEN y = # THEN x ELSE ", "0", " END", depth) + " FROM t"; },
           [](int depth) { return nested("SELECT x, SUM(y) AS y FROM (", "SELECT * FROM t", ") q GROUP BY x", depth); },
           [](int depth) { return nested("SELECT x FROM t t# WHERE x IN (", "SELECT y FROM t", ")", depth); },
           [](int depth) { return nested("SELECT (", "SELECT 1", ")", depth); }}) {
    EXPECT_EQ(outcome_of(query(200)), "no error") << query(2);
    EXPECT_THAT(outcome_of(query(201)), HasSubstr("nested more than 200 deep"));
  }
}

TEST(Limits, WhatGrowsWithoutBracketsIsRefusedNotFatal) {
  for (const std::string& sql :
       {"SELECT " + repeated("NOT", " ", 100'000) + " TRUE",
        "SELECT x" + repeated("::INT::BIGINT", "", 50'000) + " FROM t",
        "SELECT " + repeated("x * 2 / 3", " % ", 50'000) + " FROM t",
        repeated("SELECT 1 EXCEPT SELECT 2", " UNION ", 20'000), "SELECT 1 FROM " + repeated("t t#", ", ", 5000),
        "SELECT " + nested("(", "TRUE", " BETWEEN TRUE AND TRUE)", 100),
        "SELECT 1 FROM t GROUP BY CUBE (" + repeated("x + #", ", ", 40) + ")"}) {
    EXPECT_THAT(outcome_of(sql), HasSubstr("LIMIT_EXCEEDED")) << sql.substr(0, 60);
  }
}

TEST(Limits, TheStackIsTheThreadsOwn) {
  const auto outcome_on = [](size_t stack, const std::string& sql) {
    std::string outcome;
    bench::run_with_stack(stack, [&] { outcome = error_of(planner_with().plan(sql)); });
    return outcome;
  };
  const std::string deep = nested("SELECT page FROM visits v# WHERE page IN (", "SELECT page FROM visits", ")", 190);
  EXPECT_THAT(outcome_on(tiny_stack, deep), HasSubstr("stack allowance"));
  const std::string flat =
      "SELECT " + repeated("millis IN (SELECT millis + # FROM visits)", ", ", 300) + " FROM visits";
  EXPECT_THAT(outcome_on(small_stack / 6, flat), HasSubstr("stack allowance"));
  EXPECT_EQ(outcome_on(small_stack / 6, "SELECT page FROM visits"), "no error");
  EXPECT_EQ(outcome_on(small_stack * 8, flat), "no error");
}

TEST(Limits, OutputCountsAgainstThePlanningMemory) {
  const std::string branches = repeated("SELECT page FROM visits WHERE millis = #", " UNION ALL ", 100);
  const auto plan_with = [&](const std::string& condition) {
    return planner_with("query.max.planning.bytes=2000000")
        .plan("SELECT * FROM (" + branches + ") q WHERE " + condition)
        .value();
  };
  const Plan copied = plan_with("page <> '" + std::string(50'000, 'x') + "'");
  for (const std::string& error : {error_of(copied.to_json()), error_of(copied.to_physical()),
                                   error_of(copied.to_text()), error_of(copied.to_sql(Dialect::Trino))})
    EXPECT_THAT(error, HasSubstr("query.max.planning.bytes"));
  EXPECT_LT(plan_with("page IN (" + repeated("'p#'", ", ", 3000) + ")").to_json().value().size(), 200'000);
}

TEST(Limits, ACorrelatedWithIsNotCopiedWithoutEnd) {
  const std::string steps = repeated("q# AS (SELECT l.x, r.y FROM q@ l JOIN q@ r ON l.y = r.x)", ", ", 16);
  EXPECT_THAT(outcome_of("SELECT (WITH q0 AS (SELECT x, y FROM t i WHERE i.x = o.x), " + steps +
                         " SELECT MAX(y) FROM q16) FROM t o"),
              HasSubstr("copied for each use"));
}

TEST(StatementReader, CutsAlikeHoweverTheBytesArriveAndSkipsWhatIsTooLong) {
  const std::vector<std::string> queries{"SELECT ';'';', \";\" /* ; /* ; */ ; */ -- ;\n",
                                         "SELECT E'\\';''\\\\', $a$;$b$;$a$, a$b, $1 - 1 / 2",
                                         "SELECT '" + std::string(100, ';') + "', E'\\';'", "SELECT 1"};
  const std::string script = queries[0] + ";" + queries[1] + ";" + queries[2] + ";\n" + queries[3];
  for (const size_t piece : {size_t{1}, size_t{2}, size_t{7}, script.size()}) {
    StatementReader reader(80);
    std::vector<std::string> read;
    for (size_t at = 0; at < script.size() + piece; at += piece) {
      at < script.size() ? reader.feed(script.substr(at, piece)) : reader.finish();
      while (const std::optional<Statement> next = reader.next())
        read.push_back(std::to_string(next->line) + (next->is_too_long ? "too long" : next->text));
    }
    EXPECT_THAT(read, ElementsAre("1" + queries[0], "2" + queries[1], "2too long", "3" + queries[3])) << piece;
  }
}

TEST(Limits, AreSettingsThatAQueryCannotRaise) {
  EXPECT_THAT(error_of(Planner().plan(std::string(size_t{16} << 20, ' ') + "SELECT 1")),
              HasSubstr("longer than 16777216 bytes"));
  EXPECT_THAT(error_of(planner_with("query.max.nesting=1").plan("SELECT ((1))")), HasSubstr("more than 1 deep"));
  EXPECT_THAT(error_of(planner_with("query.max.planning.bytes=65536").plan("SELECT " + repeated("#", ", ", 5000))),
              HasSubstr("query.max.planning.bytes"));
  EXPECT_THAT(error_of(planner_with().plan("SET query.max.nesting = 999; SELECT 1")), HasSubstr("not of a query"));
}

}  // namespace
}  // namespace tufa::test
