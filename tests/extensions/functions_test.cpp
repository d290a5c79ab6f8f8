#include "tests/extensions/database.h"

// An engine's functions, and the settings that change what SQL means.
namespace tufa::test {
namespace {

template <class... Functions>
Planner planner_with_functions(const Functions&... functions) {
  Catalog catalog = company();
  (catalog.add_function(functions).value(), ...);
  return planner_with("", catalog);
}

std::string type_or_error(const Planner& planner, const std::string& expression, const std::string& option = "") {
  const Result<Plan> plan = planner.plan(option + "SELECT " + expression + " FROM people");
  return plan ? plan->result_schema()[0].type : plan.error().code;
}

TEST(OwnFunctions, CanBeGenericOrVariadicOrComputeTheirType) {
  const ReturnTypeOf array_of_first = [](const std::vector<std::string>& types) {
    return types[0] == "BOOLEAN" ? std::nullopt : std::optional(types[0] + " ARRAY");
  };
  const Planner planner = planner_with_functions(
      ScalarFunction{.name = "pick", .argument_types = {"INTEGER", "T"}, .return_type = "T", .is_variadic = true},
      ScalarFunction{"push", {"T ARRAY", "T"}, "T ARRAY"}, ScalarFunction{"fingerprint", {"ANY", "ANY"}, "BIGINT"},
      ScalarFunction{.name = "wrap", .argument_types = {"ANY"}, .return_type_of = array_of_first},
      AggregateFunction{"sample_of", {"T"}, "T ARRAY"});
  for (const auto& [expression, type] : {std::pair("pick(1, id, 2.5, salary)", "DECIMAL(11,1)"),
                                         {"pick(1, '2020-01-01', hired)", "DATE"},
                                         {"pick(1, 'a')", "VARCHAR"},
                                         {"pick(1)", "BAD_CALL"},
                                         {"pick(1, id, hired)", "BAD_CALL"},
                                         {"push([1], 2e0)", "DOUBLE ARRAY"},
                                         {"push(id, id)", "BAD_CALL"},
                                         {"fingerprint(skills, hired)", "BIGINT"},
                                         {"wrap(hired)", "DATE ARRAY"},
                                         {"wrap(TRUE)", "BAD_CALL"},
                                         {"sample_of(name)", "VARCHAR ARRAY"}})
    EXPECT_EQ(type_or_error(planner, expression), type) << expression;
  EXPECT_THAT(error_of(planner.plan("SELECT pick()")), HasSubstr("expected PICK(INTEGER, T, ...)"));
  EXPECT_THAT(error_of(Catalog().add_function(ScalarFunction{"f", {"ANY"}, "T"})),
              HasSubstr("no argument of f says what its return type T is"));
}

TEST(OwnFunctions, CanOverloadOrReplaceABuiltIn) {
  const Planner planner = planner_with_functions(
      ScalarFunction{
          .name = "abs", .argument_types = {"DATE"}, .return_type = "BOOLEAN", .if_built_in = IfBuiltIn::Overload},
      ScalarFunction{
          .name = "abs", .argument_types = {"BIGINT"}, .return_type = "VARCHAR", .if_built_in = IfBuiltIn::Overload},
      ScalarFunction{
          .name = "upper", .argument_types = {"VARCHAR"}, .return_type = "DATE", .if_built_in = IfBuiltIn::Replace},
      AggregateFunction{.name = "sum",
                        .argument_types = {"VARCHAR ARRAY"},
                        .return_type = "VARCHAR",
                        .if_built_in = IfBuiltIn::Overload});
  for (const std::string option : {"", "SET sql.dialect = 'postgres';"}) {
    for (const auto& [expression, type] : {std::pair("abs(hired)", "BOOLEAN"),
                                           {"abs(CAST(id AS BIGINT))", "VARCHAR"},
                                           {"abs(id + 1)", "INTEGER"},
                                           {"abs(skills)", "BAD_CALL"},
                                           {"upper('a')", "DATE"},
                                           {"sum(skills)", "VARCHAR"},
                                           {"sum(id)", "BIGINT"}})
      EXPECT_EQ(type_or_error(planner, expression, option), type) << option << expression;
  }
  const Json values =
      nodes_of(json_of(planner, "SELECT abs(id), abs(hired), upper('a') FROM people"), "Project").at(0)["columns"];
  EXPECT_FALSE(values[0]["value"].contains("declared"));
  EXPECT_EQ(values[1]["value"]["declared"], true);
  EXPECT_EQ(values[2]["value"]["call"], "UPPER") << "it is not folded as the built-in would be";
  const char* nested = "SELECT abs(abs((SELECT MIN(salary) FROM people)) - id) FROM people";
  company_database().expect_rows_of(planner.plan(nested), nested);
  EXPECT_THAT(error_of(Catalog().add_function(ScalarFunction{"abs", {"DATE"}, "DATE"})),
              HasSubstr("there is already a function ABS"));
}

TEST(OwnFunctions, CanStandInFrom) {
  const auto named_by_literal = [](const std::vector<Expression>& args) {
    return std::vector<ColumnDefinition>{{std::get<std::string>(args[0].value()), "INTEGER"}};
  };
  Catalog catalog = company();
  catalog.add_function(TableFunction{"up_to", {"BIGINT"}, {{"n", "BIGINT", false}}}).value();
  catalog
      .add_function(TableFunction{.name = "one_column", .argument_types = {"VARCHAR"}, .columns_of = named_by_literal})
      .value();
  const Planner planner = planner_with("query.plan.cache.enabled=true", catalog);
  for (const std::string name : {"a", "b"})
    EXPECT_EQ(planner.plan("SELECT * FROM one_column('" + name + "')").value().result_schema()[0].name, name);
  EXPECT_THAT(error_of(planner.plan("SELECT * FROM up_to(DATE '2020-01-01')")), HasSubstr("expected UP_TO(BIGINT)"));
  EXPECT_THAT(planner.lineage("SELECT n FROM teams, up_to(team)").value().to_json(), HasSubstr("teams.team"));

  Database database(std::string(company_ddl) + company_rows +
                    "CREATE MACRO up_to(k) AS TABLE SELECT range + 1 AS n FROM range(k)");
  for (const std::string sql :
       {"SELECT * FROM up_to(3)", "SELECT title, m FROM teams JOIN up_to(2) AS u(m) ON m = team",
        "SELECT team, n FROM teams, up_to(team - 1) WHERE team < 4 AND n > 1",
        "SELECT team, n FROM teams LEFT JOIN LATERAL up_to(parent) ON TRUE",
        "SELECT (SELECT SUM(n) FROM up_to(team)) FROM teams"}) {
    const Lines expected = database.rows_of(sql);
    EXPECT_THAT(expected, Not(IsEmpty()));
    EXPECT_EQ(database.rows_as_one_query(planner.plan(sql).value()), expected) << sql;
  }
}

TEST(Meaning, QuotedNamesCanBeExact) {
  std::vector<std::string> asked;
  Catalog catalog;
  catalog.add_ddl(R"(CREATE TABLE Bare ("Quoted" INT, Plain INT))").value();
  catalog.set_table_provider([&](const std::vector<std::string>& path) {
    asked.push_back(path.back());
    return path.back().starts_with("s3") ? std::optional(TableDefinition{{{"x", "INTEGER"}}}) : std::nullopt;
  });
  const Planner exact = planner_with("sql.exactQuotedNames=true\nquery.plan.cache.enabled=true", catalog);
  EXPECT_THAT(exact.plan(R"(SELECT x FROM "s3://Bucket/X")").value().to_sql(Dialect::DuckDb).value(),
              HasSubstr(R"("s3://Bucket/X")"));
  exact.plan(R"(SELECT x FROM "s3://bucket/X")").value();
  planner_with("", catalog).plan(R"(SELECT x FROM "s3://Bucket/Y")").value();
  EXPECT_THAT(asked, ElementsAre("s3://Bucket/X", "s3://bucket/X", "s3://bucket/y"));
  EXPECT_TRUE(exact.plan(R"(SELECT "Quoted", quoted, "plain", "Plain" FROM "bare")"));
  EXPECT_THAT(error_of(exact.plan(R"(SELECT "quoted" FROM bare)")), HasSubstr("UNKNOWN_COLUMN"));
  EXPECT_THAT(error_of(exact.plan(R"(SELECT 1 FROM "BARE")")), HasSubstr("UNKNOWN_TABLE"));
  company_database().expect_rows(exact.plan(R"(SELECT "A" - "a" FROM (SELECT 1 AS "a", 5 AS "A"))"), {"4"});
}

TEST(Meaning, NullsCanSortElsewhere) {
  for (const auto& [order, ascending, descending] : {std::tuple("high", "LAST", "FIRST"),
                                                     {"low", "FIRST", "LAST"},
                                                     {"FIRST", "FIRST", "FIRST"},
                                                     {"last", "LAST", "LAST"}}) {
    const char* sql =
        "SELECT id, RANK() OVER (ORDER BY team DESC {1}), (SELECT list(salary ORDER BY salary {0}) FROM people) FROM "
        "people ORDER BY salary {0}, id LIMIT 2";
    company_database().expect_rows_of(
        planner_with(std::string("sql.nullOrder=") + order, company()).plan(fmt::format(fmt::runtime(sql), "", "")),
        fmt::format(fmt::runtime(sql), std::string("NULLS ") + ascending, std::string("NULLS ") + descending));
  }
}

TEST(Meaning, DecimalsCanDivideExactly) {
  const Planner planner = planner_with("sql.exactDecimalDivision=true", company());
  for (const auto& [expression, type] : {std::pair("1.5 / id", "DECIMAL(7,6)"),
                                         {"id / 0.25", "DECIMAL(18,6)"},
                                         {"id / 2", "INTEGER"},
                                         {"1.5 / 2e0", "DOUBLE"},
                                         {"AVG(id)", "DOUBLE"},
                                         {"AVG(CAST(id AS DECIMAL(20,8)))", "DECIMAL(38,8)"}})
    EXPECT_EQ(type_or_error(planner, expression), type) << expression;
  Database& database = company_database();
  database.expect_rows(
      planner.plan("SELECT budget / 3, 2 / budget, budget / (team - 1) FROM teams"),
      {"-2.416667|-0.275862|-3.625000", "333.500000|0.001999|NULL", "6.666667|0.100000|20.000000", "NULL|NULL|NULL"});
  database.expect_rows(planner.plan("SELECT 0.000001 / (team * 2), -0.000001 / (team * 2), "
                                    "12345678901234567890123456.78 / (team * 7) FROM teams WHERE team = 1"),
                       {"0.000001|-0.000001|1763668414462081127160493.825714"});
  database.expect_rows(planner.plan("SELECT c / c, -c / (c * 3) FROM (SELECT CAST(team AS DECIMAL(30,20)) AS c FROM "
                                    "teams WHERE team = 2)"),
                       {"1.00000000000000000000|-0.33333333333333333333"});
  database.expect_rows(planner.plan("SELECT AVG(budget), AVG(DISTINCT budget) FILTER (WHERE team > 1), AVG(budget) "
                                    "FILTER (WHERE team > 9) FROM teams"),
                       {"337.750000|6.375000|NULL"});
  database.expect_rows(planner.plan("SELECT AVG(budget) OVER (ORDER BY team) FROM teams WHERE team < 3"),
                       {"1000.500000", "510.250000"});
}

}  // namespace
}  // namespace tufa::test
