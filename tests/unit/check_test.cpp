#include "tests/unit/support.h"

namespace tufa::test {
namespace {

TEST(Check, LeavesThePlannerAsItWas) {
  const Planner planner = planner_with();
  const std::string product = "SELECT name FROM customers, products";
  const std::string before = text_of(planner, product);
  const auto meters = planner.meters();
  const CheckReport report =
      check(planner, {{"reader", "TABLE made"}, {"maker", "DROP TABLE visits;\nCREATE VIEW made AS " + product}})
          .value();
  EXPECT_EQ(report.statements, 3);
  ASSERT_EQ(report.diagnostics.size(), 1);
  EXPECT_EQ(report.diagnostics[0].severity, Diagnostic::Severity::Warning);
  EXPECT_THAT(report.diagnostics[0].to_string(), HasSubstr("maker:2:49: warning:"));
  EXPECT_THAT(warning_codes(), testing::Contains(report.diagnostics[0].detail.code));
  EXPECT_EQ(planner.meters(), meters);
  EXPECT_EQ(text_of(planner, product), before);
  EXPECT_THAT(planner.plan(product).value().warnings(), IsEmpty());
  EXPECT_TRUE(planner.plan("TABLE visits"));
  EXPECT_FALSE(planner.plan("TABLE made"));
}

TEST(Check, EveryPrefixOfAScriptGetsPlacedErrorsOrNone) {
  const Planner planner = planner_with();
  const std::string script =
      "SET a = 1; CREATE OR REPLACE TEMP VIEW s.v (x) AS SELECT 'é' FROM m WITH LOCAL CHECK OPTION; DROP VIEW s.v, w; "
      "ALTER TABLE m RENAME TO n; CREATE UNIQUE INDEX i ON n (x); CREATE TABLE c (LIKE n) INHERITS (n); "
      "INSERT INTO c (x) (TABLE n); COMMENT ON TABLE c IS 'a'";
  for (size_t size = 0; size <= script.size(); ++size) {
    const CheckReport report =
        check(planner, {{"cut", script.substr(0, size)}, {"m", "CREATE TABLE m (x INT)"}}).value();
    for (const Diagnostic& each : report.diagnostics) {
      EXPECT_NE(each.detail.code, "INTERNAL_ERROR") << each.to_string();
      EXPECT_EQ(each.detail.line, 1) << each.to_string();
    }
  }
}

TEST(Script, StatementsHaveKinds) {
  EXPECT_EQ(statement_kind("SET a = 1; /* c */ create table t as select 1"), StatementKind::CreateTableAs);
  EXPECT_EQ(statement_kind("CREATE TABLE t (x INT GENERATED ALWAYS AS (1)) STORED AS ORC"), StatementKind::Definition);
  EXPECT_EQ(statement_kind("CREATE MATERIALIZED VIEW v AS SELECT 1"), StatementKind::CreateMaterializedView);
  EXPECT_EQ(statement_kind("DROP MATERIALIZED VIEW v"), StatementKind::Definition);
  EXPECT_EQ(statement_kind("EXPLAIN CREATE TABLE t AS SELECT 1"), StatementKind::Query);
  EXPECT_EQ(statement_kind("commit"), StatementKind::PassedOver);
  EXPECT_EQ(statement_kind(""), StatementKind::Query);
}

TEST(Script, TheCatalogChangesOnlyWhenItIsSet) {
  Planner planner = planner_with();
  const Catalog changed = catalog_after(planner, "CREATE VIEW v AS SELECT name FROM customers").value();
  EXPECT_FALSE(planner.plan("TABLE v"));
  planner.set_catalog(changed);
  EXPECT_TRUE(planner.plan("TABLE v"));
}

}  // namespace
}  // namespace tufa::test
