#include "tests/unit/support.h"

namespace tufa::test {
namespace {

// The columns of `table`, with ! after one that holds no NULL, and "key" after one that is trusted to be unique.
std::string facts_of(const Catalog& catalog, const std::string& table) {
  const Planner planner = planner_with("", catalog);
  const Result<Plan> all = planner.plan("SELECT * FROM " + table);
  if (!all) return all.error().code + ": " + all.error().message;
  std::string text;
  for (const ResultColumn& column : all->result_schema()) {
    const Result<Plan> distinct = planner.plan("SELECT DISTINCT \"" + column.name + "\" FROM " + table);
    const bool is_key = distinct && distinct->to_text()->find("Aggregate") == std::string::npos;
    text += (text.empty() ? "" : ", ") + column.name + " " + column.type + (column.nullable ? "" : "!") +
            (is_key ? " key" : "");
  }
  return text;
}

struct HistoryCase {
  std::string ddl;
  std::string facts;  // Of t.
};

void check_histories(const std::string& start, const std::vector<HistoryCase>& cases) {
  for (const HistoryCase& each : cases) {
    Catalog whole;
    const Result<void> added = whole.add_ddl(start + ";\n" + each.ddl);
    EXPECT_EQ(added ? facts_of(whole, "t") : error_of(added), each.facts) << each.ddl;
    Catalog in_two_files;
    in_two_files.add_ddl(start).value();
    if (each.facts.find("line ") != std::string::npos || !in_two_files.add_ddl(each.ddl)) continue;
    EXPECT_EQ(facts_of(in_two_files, "t"), each.facts) << "in a second file: " << each.ddl;
  }
}

TEST(DdlHistory, ColumnsChange) {
  check_histories(
      "CREATE TABLE t (a INT PRIMARY KEY, b INT NOT NULL UNIQUE)",
      {{"", "a INTEGER! key, b INTEGER! key"},
       {"ALTER TABLE t DROP a", "b INTEGER! key"},
       {"ALTER TABLE t DROP COLUMN a, ADD a TEXT", "b INTEGER! key, a VARCHAR"},
       {"ALTER TABLE t DROP COLUMN IF EXISTS c, ADD COLUMN IF NOT EXISTS b TEXT", "a INTEGER! key, b INTEGER! key"},
       {"ALTER TABLE t RENAME a TO c; ALTER TABLE t RENAME COLUMN b TO a", "c INTEGER! key, a INTEGER! key"},
       {"ALTER TABLE t ALTER b SET DEFAULT 1, ALTER b DROP NOT NULL", "a INTEGER! key, b INTEGER"},
       {"ALTER TABLE t ALTER COLUMN b TYPE numeric(9,2) USING round(b, 1)", "a INTEGER! key, b DECIMAL(9,2)! key"},
       {"ALTER TABLE t ADD c INT, ALTER c SET NOT NULL", "a INTEGER! key, b INTEGER! key, c INTEGER!"},
       {"ALTER TABLE t ADD PRIMARY KEY (c), ADD c INT, DROP PRIMARY KEY", "a INTEGER, b INTEGER! key, c INTEGER! key"},
       {"DROP TEMPORARY TABLE IF EXISTS t", "a INTEGER! key, b INTEGER! key"},
       {"ALTER TABLE t MODIFY b BIGINT FIRST", "b BIGINT, a INTEGER! key"},
       {"ALTER TABLE t CHANGE a c BIGINT AFTER b, ALGORITHM=COPY", "b INTEGER! key, c BIGINT! key"},
       {"ALTER TABLE t ADD (c INT, d INT INVISIBLE)", "a INTEGER! key, b INTEGER! key, c INTEGER"},
       {"ALTER TABLE [t] ALTER COLUMN [b] BIGINT NULL\nGO\n", "a INTEGER! key, b BIGINT"}});
}

TEST(DdlHistory, ConstraintsEnd) {
  check_histories(
      "CREATE TABLE t (a INT NOT NULL PRIMARY KEY, b INT NOT NULL UNIQUE, c INT CONSTRAINT filled NOT NULL, "
      "CONSTRAINT positive CHECK (a > 0), CONSTRAINT link FOREIGN KEY (b) REFERENCES u (x) DEFERRABLE)",
      {{"ALTER TABLE t DROP CONSTRAINT t_pkey", "a INTEGER!, b INTEGER! key, c INTEGER!"},
       {"ALTER TABLE t DROP PRIMARY KEY", "a INTEGER!, b INTEGER! key, c INTEGER!"},
       {"ALTER TABLE t RENAME b TO d; ALTER TABLE t DROP CONSTRAINT t_b_key", "a INTEGER! key, d INTEGER!, c INTEGER!"},
       {"ALTER TABLE t DROP INDEX b", "a INTEGER! key, b INTEGER!, c INTEGER!"},
       {"ALTER TABLE t DROP CONSTRAINT filled, DROP CONSTRAINT t_b_not_null", "a INTEGER! key, b INTEGER, c INTEGER"},
       {"ALTER TABLE t DROP CONSTRAINT positive, DROP CONSTRAINT link, DROP CONSTRAINT IF EXISTS other",
        "a INTEGER! key, b INTEGER! key, c INTEGER!"},
       {"ALTER TABLE t DROP CONSTRAINT named_by_the_engine", "a INTEGER!, b INTEGER!, c INTEGER!"},
       {"ALTER INDEX t_pkey RENAME TO pk; ALTER TABLE t DROP CONSTRAINT IF EXISTS pk",
        "a INTEGER!, b INTEGER! key, c INTEGER!"},
       {"ALTER TABLE t DISABLE CONSTRAINT t_b_key", "a INTEGER! key, b INTEGER!, c INTEGER!"},
       {"BEGIN; ALTER TABLE t DROP c; SAVEPOINT s; DROP TABLE t; ROLLBACK TO s; COMMIT",
        "a INTEGER! key, b INTEGER! key"},
       {"BEGIN; ALTER TABLE t ADD UNIQUE (c); ROLLBACK", "a INTEGER! key, b INTEGER! key, c INTEGER!"},
       {"DO $$ BEGIN IF true THEN ALTER TABLE t DROP CONSTRAINT t_pkey, ADD UNIQUE (c); END IF; END $$",
        "a INTEGER!, b INTEGER! key, c INTEGER!"},
       {"CREATE PROCEDURE p() LANGUAGE sql AS 'ALTER TABLE t ALTER c DROP NOT NULL'",
        "a INTEGER! key, b INTEGER! key, c INTEGER!"},
       {"CREATE PROCEDURE p() LANGUAGE sql AS 'ALTER TABLE t ALTER c DROP NOT NULL'; CALL p()",
        "a INTEGER! key, b INTEGER! key, c INTEGER"}});
}

TEST(DdlHistory, OnlyWhatAlwaysHoldsIsTrusted) {
  check_histories(
      "", {{"CREATE TABLE t (a INT PRIMARY KEY NOT ENFORCED)", "a INTEGER"},
           {"CREATE TABLE t (a INT PRIMARY KEY DEFERRABLE)", "a INTEGER!"},
           {"CREATE TABLE t (a INT PRIMARY KEY NOT DEFERRABLE REFERENCES u DEFERRABLE)", "a INTEGER! key"},
           {"CREATE TABLE t (a INT NOT NULL DISABLE, PRIMARY KEY (a) RELY NOVALIDATE)", "a INTEGER"},
           {"CREATE FOREIGN TABLE t (a INT NOT NULL) SERVER s", "a INTEGER"},
           {"CREATE TABLE t (a INT PRIMARY KEY) ENGINE = MergeTree", "a INTEGER!"},
           {"CREATE TABLE t (a VARCHAR(3) PRIMARY KEY) ENGINE = InnoDB", "a VARCHAR(3)!"},
           {"CREATE TABLE t (a VARCHAR(3) PRIMARY KEY) CHARSET = utf8mb4 COLLATE = utf8mb4_bin", "a VARCHAR(3)! key"},
           {"CREATE DOMAIN d AS INT NOT NULL; CREATE TABLE t (a d)", "a INTEGER"}});
  check_histories(
      "CREATE TABLE t (a INT NOT NULL, b INT)",
      {{"ALTER TABLE t ADD CONSTRAINT n NOT NULL b NOT VALID", "a INTEGER!, b INTEGER"},
       {"ALTER TABLE t ADD CONSTRAINT n NOT NULL b NOT VALID, VALIDATE CONSTRAINT n", "a INTEGER!, b INTEGER!"},
       {"CREATE UNIQUE INDEX i ON t USING btree (a DESC) INCLUDE (b)", "a INTEGER! key, b INTEGER"},
       {"CREATE UNIQUE INDEX i ON t (a) INCLUDE (b); ALTER TABLE t DROP b", "a INTEGER!"},
       {"CREATE INDEX ON t (a); CREATE UNIQUE INDEX IF NOT EXISTS t_a_idx ON t (a)", "a INTEGER!, b INTEGER"},
       {"CREATE UNIQUE INDEX i ON t (a); ALTER TABLE i RENAME TO j; DROP INDEX j", "a INTEGER!, b INTEGER"},
       {"\\if :x\nALTER TABLE t ADD UNIQUE (a);\n\\endif", "a INTEGER!, b INTEGER"},
       {"-- +goose Up\nALTER TABLE t ADD UNIQUE (a);\n-- +goose Down\nDROP TABLE t;", "a INTEGER! key, b INTEGER"},
       {"CREATE TABLE s.t (a INT); BEGIN; SET LOCAL search_path = s; COMMIT; ALTER TABLE t ALTER a DROP NOT NULL",
        "a INTEGER, b INTEGER"},
       {"ALTER TABLE t ADD UNIQUE (a); DO $$ BEGIN CREATE TABLE c () INHERITS (t); END $$", "a INTEGER!, b INTEGER"},
       {"DO $$ BEGIN -- drop table t\n CREATE TYPE state AS ENUM ('x'); END $$; ALTER TABLE t ADD c state",
        "a INTEGER!, b INTEGER, c ENUM('x')"},
       {"ALTER TABLE t ADD UNIQUE (a), ADD CONSTRAINT a FOREIGN KEY (b) REFERENCES u (x); DROP INDEX a ON t",
        "a INTEGER!, b INTEGER"},
       {"ALTER TABLE t ADD UNIQUE (a); ALTER TABLE t COMMENT = 'x' ENGINE = MERGE", "a INTEGER!, b INTEGER"},
       {"ALTER TABLE t ADD UNIQUE k (a); PREPARE p FROM \"DROP INDEX k ON t\"; ALTER TABLE auth.users ADD x INT",
        "a INTEGER!, b INTEGER"},
       {"CREATE UNIQUE INDEX i ON t (a) WHERE b > 0", "a INTEGER!, b INTEGER"},
       {"CREATE UNIQUE INDEX i ON t (a, (b + 1))", "a INTEGER!, b INTEGER"},
       {"CREATE INDEX i ON t (b); CREATE UNIQUE INDEX IF NOT EXISTS i ON t (a)", "a INTEGER!, b INTEGER"},
       {"CREATE UNIQUE INDEX i ON t (a); DROP INDEX IF EXISTS j, public.i", "a INTEGER!, b INTEGER"},
       {"CREATE UNIQUE INDEX ON t (a); DROP INDEX t_a_idx", "a INTEGER!, b INTEGER"},
       {"CREATE UNIQUE INDEX i ON t (b); ALTER TABLE t ADD PRIMARY KEY USING INDEX i", "a INTEGER!, b INTEGER! key"}});
}

TEST(DdlHistory, AParentHasItsChildrensRows) {
  check_histories(
      "CREATE TABLE t (a INT PRIMARY KEY, b INT NOT NULL)",
      {{"CREATE TABLE c () INHERITS (t)", "a INTEGER!, b INTEGER!"},
       {"CREATE TABLE c () INHERITS (t); CREATE TABLE d () INHERITS (c); ALTER TABLE d ALTER b DROP NOT NULL",
        "a INTEGER!, b INTEGER"},
       {"CREATE FOREIGN TABLE c () INHERITS (t) SERVER s", "a INTEGER, b INTEGER"},
       {"CREATE TABLE c () INHERITS (t); DROP TABLE c", "a INTEGER! key, b INTEGER!"},
       {"CREATE TABLE c () INHERITS (t); ALTER TABLE c NO INHERIT t", "a INTEGER! key, b INTEGER!"},
       {"CREATE TABLE c (a INT, b INT); ALTER TABLE t ATTACH PARTITION c DEFAULT", "a INTEGER! key, b INTEGER!"}});
  check_histories(
      "CREATE TABLE p (a INT NOT NULL, b INT); CREATE TABLE q (c INT); CREATE TABLE t (b INT, d INT) INHERITS (p, q)",
      {{"", "a INTEGER!, b INTEGER, c INTEGER, d INTEGER"},
       {"ALTER TABLE p DROP a, DROP b, ADD e INT NOT NULL", "b INTEGER, c INTEGER, d INTEGER, e INTEGER!"},
       {"ALTER TABLE p ALTER a DROP NOT NULL, ALTER b TYPE TEXT; ALTER TABLE q RENAME c TO e",
        "a INTEGER, b VARCHAR, e INTEGER, d INTEGER"},
       {"DROP TABLE q CASCADE", "UNKNOWN_TABLE: unknown table t"}});
  check_histories(
      "CREATE TABLE m (a INT NOT NULL, b INT, CONSTRAINT k UNIQUE (a)) PARTITION BY RANGE (a)",
      {{"CREATE TABLE t PARTITION OF m (b NOT NULL) FOR VALUES FROM (1) TO (5)", "a INTEGER!, b INTEGER!"},
       {"CREATE TABLE t PARTITION OF m (UNIQUE (a)) DEFAULT; ALTER TABLE m DROP CONSTRAINT k", "a INTEGER!, b INTEGER"},
       {"CREATE TABLE t (a INT NOT NULL) PARTITION BY LIST (a); CREATE TABLE c PARTITION OF t DEFAULT; ALTER TABLE "
        "ONLY t ADD UNIQUE (a)",
        "a INTEGER!"},
       {"CREATE TABLE t LIKE m; DROP INDEX IF EXISTS k ON t", "a INTEGER!, b INTEGER"},
       {"CREATE TABLE t (LIKE m, c INT)", "a INTEGER!, b INTEGER, c INTEGER"},
       {"CREATE TABLE t (LIKE m INCLUDING ALL)", "a INTEGER! key, b INTEGER"},
       {"CREATE TABLE t LIKE m", "a INTEGER! key, b INTEGER"}});
}

TEST(DdlHistory, TablesComeAndGo) {
  check_histories(
      "CREATE TABLE public.s (a INT PRIMARY KEY, b TEXT[]); CREATE TABLE other.u (z INT)",
      {{"ALTER TABLE s RENAME TO t", "a INTEGER! key, b VARCHAR ARRAY"},
       {"RENAME TABLE s TO x, other.u TO t", "z INTEGER"},
       {"CREATE TABLE t (x INT); DROP TABLE IF EXISTS public.t, u; CREATE TABLE t AS TABLE u", "z INTEGER"},
       {"CREATE TABLE t (k, n) AS SELECT a, COUNT(*) FROM s GROUP BY a WITH NO DATA", "k INTEGER, n BIGINT"},
       {"SELECT b, {'x': a} AS r INTO t FROM s", "b VARCHAR ARRAY, r STRUCT(x INTEGER)"},
       {"CREATE TABLE t (x INT); CREATE OR REPLACE TABLE t AS SELECT x / 2.0 AS y FROM t", "y DOUBLE"},
       {"CREATE SCHEMA shop CREATE TABLE w (x INT) CREATE TABLE t (y INT); ALTER TABLE shop.t ADD z INT",
        "y INTEGER, z INTEGER"},
       {"CREATE TABLE other.t (x INT); DROP SCHEMA other CASCADE", "UNKNOWN_TABLE: unknown table t"},
       {"USE one; CREATE TABLE t (x INT); USE two; CREATE TABLE t (y INT)",
        "AMBIGUOUS_NAME: table t is in several schemas"},
       {"SET search_path = one; CREATE TABLE t (x INT); SET search_path = two; CREATE TABLE t (y INT); DROP TABLE t",
        "x INTEGER"}});
}

TEST(DdlHistory, TypesChange) {
  check_histories(
      "CREATE TYPE x.level AS ENUM ('low', 'high'); CREATE TYPE y.level AS ENUM ('low', 'high');"
      "CREATE DOMAIN x.amount AS NUMERIC(9,2); CREATE DOMAIN y.amount AS INT; CREATE TABLE t (a x.level[], b y.level, "
      "c x.amount)",
      {{"ALTER TYPE x.level ADD VALUE 'mid' AFTER 'low'; ALTER TYPE y.level RENAME VALUE 'low' TO 'no'",
        "a ENUM('low', 'mid', 'high') ARRAY, b ENUM('no', 'high'), c DECIMAL(9,2)"},
       {"DROP TYPE x.level CASCADE; DROP DOMAIN x.amount CASCADE", "b ENUM('low', 'high')"},
       {"ALTER TABLE t DROP a, DROP b, ADD d y.amount, ADD e numeric(5,-2), ADD f interval day to second(3), ADD g "
        "daterange",
        "c DECIMAL(9,2), d INTEGER, e DECIMAL(7,0), f INTERVAL, g daterange"}});
}

TEST(DdlHistory, AViewKeepsWhatItWasMadeOver) {
  check_histories(
      "CREATE TABLE s (a INT NOT NULL, b TEXT); CREATE VIEW t AS SELECT * FROM s WHERE s.a > 0",
      {{"ALTER TABLE s ADD c INT", "a INTEGER!, b VARCHAR"},
       {"ALTER TABLE s RENAME a TO x", "a INTEGER!, b VARCHAR"},
       {"ALTER TABLE s RENAME a TO x; ALTER TABLE s RENAME b TO a",
        "AMBIGUOUS_NAME: in view t: a was renamed after the view was made, and another column took its name"},
       {"ALTER VIEW t RENAME TO v; CREATE VIEW t AS TABLE v; CREATE OR REPLACE VIEW v AS SELECT *, 1 AS c FROM s",
        "a INTEGER!, b VARCHAR"},
       {"CREATE OR REPLACE VIEW t AS WITH s AS (TABLE s) TABLE s; ALTER TABLE s ADD c INT", "a INTEGER!, b VARCHAR"},
       {"DROP VIEW t; CREATE TABLE t ()", "UNSUPPORTED: * over tables with no column is not supported"},
       {"ALTER TABLE s RENAME TO old", "a INTEGER!, b VARCHAR"},
       {"ALTER TABLE s RENAME TO old; CREATE TABLE s (a INT)",
        "AMBIGUOUS_NAME: in view t: s became old after the view was made, and another table took its name"},
       {"DROP TABLE s CASCADE", "UNKNOWN_TABLE: unknown table t"},
       {"DROP TABLE s; CREATE TABLE s (a BIGINT)", "a BIGINT!"}});
}

TEST(DdlHistory, WhatCannotBeReadSpoilsOnlyItsTable) {
  Catalog catalog;
  const std::string ddl =
      "CREATE TABLE good (a INT);\nCREATE TABLE t (a INT PRIMARY KEY);\nGRANT ALL ON t TO ann;\nALTER TABLE t\n  "
      "LOOSEN a;\n"
      "CREATE VIEW v AS TABLE t; CREATE TABLE made AS SELECT nope FROM good; ALTER TABLE t ADD b INT";
  catalog.add_ddl(ddl, {.file = "shop.sql"}).value();
  EXPECT_EQ(facts_of(catalog, "good"), "a INTEGER");
  EXPECT_THAT(facts_of(catalog, "v"),
              HasSubstr("BAD_CATALOG: in view v: t cannot be used: shop.sql:5: unexpected LOOSEN"));
  EXPECT_THAT(facts_of(catalog, "made"), HasSubstr("shop.sql:6: unknown column nope"));
  std::vector<std::string> listed;
  for (const SkippedStatement& each : catalog.skipped())
    listed.push_back(std::to_string(each.line) + " " + each.statement + " / " + each.table);
  EXPECT_THAT(listed, ElementsAre("3 GRANT ALL ON t TO ann / ", "5 ALTER TABLE t LOOSEN a / t",
                                  "6 CREATE TABLE made AS SELECT nope FROM good / made"));
  EXPECT_TRUE(catalog.add_json(R"({"tables": {"t": {"rows": 5, "columns": {"gone": {"nulls": 0}}}}})"));
  catalog.add_ddl("DROP TABLE t; CREATE TABLE t (b INT)").value();
  EXPECT_EQ(facts_of(catalog, "v"), "b INTEGER");
  EXPECT_THAT(error_of(Catalog().add_ddl(ddl, {.strict = true})), HasSubstr("5:3: SYNTAX_ERROR"));
}

TEST(DdlHistory, ScriptsAreCutAsTheirClientsDo) {
  check_histories(
      "CREATE TABLE t (a INT)",
      {{"CREATE RULE r AS ON INSERT TO t DO INSTEAD (DELETE FROM t; NOTIFY x); ALTER TABLE t ADD b INT",
        "a INTEGER, b INTEGER"},
       {"CREATE FUNCTION f() RETURNS INT BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2; END; ALTER TABLE t "
        "ADD b INT",
        "a INTEGER, b INTEGER"},
       {"CREATE TRIGGER g AFTER UPDATE OF begin ON t EXECUTE FUNCTION f(); ALTER TABLE t ADD b INT",
        "a INTEGER, b INTEGER"},
       {"DELIMITER $$\nCREATE PROCEDURE p() BEGIN DROP TABLE t; END$$\nALTER TABLE t ADD b INT$$\ndelimiter ;",
        "a INTEGER, b INTEGER"},
       {"\\restrict k\r\nCOPY t (a) FROM stdin WITH (FORMAT csv);\r\nit's\r\n\\.\r\nSELECT 1 \\gset\r\nALTER TABLE t "
        "ADD b INT",
        "a INTEGER, b INTEGER"},
       {"INSERT INTO `t` VALUES ('\\';', 0x1F, '\xFF'); ALTER TABLE t ADD b ENUM('it\\'s', \"x\") DEFAULT 0x00 COMMENT "
        "\"\"",
        "a INTEGER, b ENUM('it''s', 'x')"},
       {"ALTER TABLE t ADD b timestamp DEFAULT '2020-01-01'::timestamp without time zone NOT NULL",
        "a INTEGER, b TIMESTAMP!"}});
}

TEST(DdlHistory, ADumpedViewKeepsMySqlsMeaning) {
  Catalog catalog;
  const auto view = [](const std::string& name, const std::string& query) {
    return "/*!50001 CREATE ALGORITHM=UNDEFINED */\n/*!50013 DEFINER=`a`@`%` SQL SECURITY DEFINER */\n/*!50001 VIEW `" +
           name + "` AS " + query + " */;";
  };
  catalog
      .add_ddl("CREATE TABLE `t` (`a` int, `b` text);" +
               view("v", "select concat(`b`,_utf8mb4'\\'') AS `c`,(`a` / 2) AS `h` from `t` order by `a` limit 3") +
               view("w", "select length(`b`) AS `n` from `t`"))
      .value();
  EXPECT_EQ(facts_of(catalog, "v"), "c VARCHAR, h DOUBLE");
  EXPECT_THAT(text_of(Planner(catalog), "TABLE v"), testing::AllOf(HasSubstr("a NULLS FIRST"), HasSubstr("|| ''''")));
  EXPECT_THAT(facts_of(catalog, "w"), HasSubstr("MySQL's LENGTH in a view is not supported"));
}

TEST(DdlHistory, MeasurementsAndLayoutEndWithTheirColumn) {
  Catalog catalog;
  catalog.add_ddl("CREATE TABLE t (x INT, a INT)").value();
  catalog.add_json(R"({"tables": {"t": {"partitionedBy": ["a"]}}})").value();
  const auto stages = [&](const std::string& ddl) {
    catalog.add_ddl(ddl).value();
    return json_of(Planner(catalog), "SELECT b, COUNT(*) FROM t GROUP BY b")["stages"].size();
  };
  EXPECT_EQ(stages("ALTER TABLE t DROP x; ALTER TABLE t RENAME a TO b"), 2U);
  EXPECT_EQ(stages("ALTER TABLE t ALTER b TYPE BIGINT"), 3U);
}

TEST(DdlHistory, PinotsConfigMakesColumnsNullable) {
  Catalog catalog;
  catalog.add_json(R"({"schemaName": "t", "dimensionFieldSpecs": [{"name": "a", "dataType": "INT"}]})").value();
  EXPECT_EQ(facts_of(catalog, "t"), "a INTEGER!");
  catalog.add_json(R"({"tableName": "t_REALTIME", "tableIndexConfig": {"nullHandlingEnabled": true}})").value();
  catalog.add_json(R"({"tableName": "t_OFFLINE", "tableIndexConfig": {"nullHandlingEnabled": false}})").value();
  EXPECT_EQ(facts_of(catalog, "t"), "a INTEGER");
}

TEST(DdlHistory, AProvidersUnknownFilterIsAnError) {
  Catalog catalog;
  catalog.set_table_provider([](const std::vector<std::string>&) {
    return TableDefinition{.columns = {{"a", "INT"}}, .scan = {.filters = {"EQUAL"}}};
  });
  EXPECT_THAT(facts_of(catalog, "t"), testing::AllOf(HasSubstr("BAD_CATALOG"), HasSubstr("EQUAL")));
}

TEST(DdlHistory, AProvidersOddColumnSpoilsOnlyItself) {
  Catalog catalog;
  catalog.set_table_provider([](const std::vector<std::string>&) {
    return TableDefinition{.columns = {{"a", "INT"}, {"b", "tsvector"}, {"c", "list<int"}}};
  });
  EXPECT_EQ(facts_of(catalog, "t"), "a INTEGER, b tsvector, c \"list<int\"");
  EXPECT_THAT(error_of(Planner(catalog).plan("SELECT c + 1 FROM t")), HasSubstr("list<int"));
}

}  // namespace
}  // namespace tufa::test
