#include <rapidcheck.h>

#include "base/files.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/support.h"

namespace tufa::test {
namespace {

Planner planner_over(std::string_view ddl) {
  Catalog catalog;
  catalog.add_ddl(ddl).value();
  return planner_with("", catalog);
}

TEST(Ddl, GivesTypesAndNullability) {
  const Planner planner = planner_over(
      "create table if not exists T (A int default 3 check (a is not null), \"b c\" Double Precision NOT NULL, key "
      "numeric(5, 2) references u (x),"
      " d text[], e timestamp(3) without time zone, constraint pk primary key (E),); ALTER TABLE t ADD COLUMN f bytea; "
      "COMMENT ON TABLE t IS ';'");
  EXPECT_THAT(planner.plan("TABLE t")->result_schema(),
              ElementsAre(ResultColumn{"A", "INTEGER"}, ResultColumn{"b c", "DOUBLE", false},
                          ResultColumn{"key", "DECIMAL(5,2)"}, ResultColumn{"d", "VARCHAR ARRAY"},
                          ResultColumn{"e", "TIMESTAMP", false}, ResultColumn{"f", "VARBINARY"}));
}

TEST(Ddl, AMistakeIsNamedAndChangesNothing) {
  for (const auto& [ddl, cause] :
       std::map<std::string, std::string>{{"CREATE TABLE b (x INTEGR)", "did you mean INTEGER"},
                                          {"CREATE TABLE b (x INT y INT)", "expected ,"},
                                          {"CREATE TABLE b (x INT, X INT)", "two columns"},
                                          {"CREATE TABLE b (x INT) CREATE TABLE c (x INT)", "with ;"},
                                          {"CREATE TABLE b (x INT, PRIMARY KEY (y))", "no column y"},
                                          {"CREATE TABLE A (x INT)", "already"},
                                          {"ALTER TABLE a DROP COLUMN y", "no column y"},
                                          {"ALTER TABLE b ADD y INT", "unknown table b"},
                                          {"CREATE TABEL b (x INT)", "did you mean TABLE"},
                                          {"CREATE TABLE b (x INT NOT NUL)", "expected NULL"},
                                          {"CREATE TABLE b (x INT PRIMRY KEY)", "expected PRIMARY KEY"},
                                          {"CREATE TABLE b (x INT, y INT PRIMARY KEY (x))", "expected ,"},
                                          {"CREATE TABLE b (x INT, y INT", "ends too soon"},
                                          {"ALTER TABLE a ADD y INT\nDROP TABLE a", "with ;"},
                                          {"CREAT TABLE b (x INT)", "expected CREATE TABLE"},
                                          {"CREATE VIEW v AS", "2:"}}) {
    Catalog catalog;
    EXPECT_THAT(error_of(catalog.add_ddl("CREATE TABLE a (x INT);\n" + ddl)), HasSubstr(cause));
    EXPECT_FALSE(Planner(catalog).plan("TABLE a"));
  }
}

TEST(Ddl, SchemasTellTablesApart) {
  const Planner planner = planner_over(
      "CREATE TABLE eu.t (x INT); CREATE TABLE us.t (y INT); CREATE TABLE us.only (z INT); CREATE TABLE stage_1 (w "
      "INT)");
  EXPECT_TRUE(planner.plan("SELECT eu.t.x, US.T.y, z FROM eu.t, us.t, only, public.stage_1"));
  EXPECT_THAT(error_of(planner.plan("TABLE t")), HasSubstr("write eu.t or us.t"));
  EXPECT_EQ(json_of(planner, "TABLE stage_1")["stages"][1]["inputs"][0]["name"], "stage__1");
}

TEST(Ddl, AFaultInAViewIsReportedWhereItIsUsed) {
  const Planner planner = planner_over("CREATE VIEW v AS SELECT nope; CREATE VIEW w AS TABLE w");
  EXPECT_THAT(error_of(planner.plan("SELECT * FROM v")), HasSubstr("1:15: UNKNOWN_COLUMN: in view v"));
  EXPECT_THAT(error_of(planner.plan("TABLE w")), HasSubstr("recursive view"));
}

TEST(JsonCatalog, AMistakeIsNamed) {
  for (const auto& [json, cause] :
       std::map<std::string, std::string>{{R"({"tables": {"order": {}}})", "did you mean orders"},
                                          {R"({"tables": {"orders": {"row": 1}}})", "unknown field tables.orders.row"},
                                          {R"({"tables": {"orders": {"rows": "many"}}})", "must be a number"},
                                          {R"({"version": 2})", "version must be 1"},
                                          {"{\n\"tables\": {,}}", "2:12"},
                                          {R"({"tables": {"orders": {"partitionedBy": ["id"]}}})", "no column id"}}) {
    EXPECT_THAT(error_of(shop().add_json(json)), HasSubstr(cause));
  }
}

TEST(JsonCatalog, Version1StillOpens) {
  Catalog catalog = shop();
  catalog.add_file(TUFA_SOURCE_DIR "/tests/formats/catalog-1.json").value();
  const Planner planner(catalog);
  EXPECT_TRUE(planner.plan("SET useMultistageEngine = false; SELECT COUNT(DISTINCT coupon) FROM orders")
                  ->approximate_function_applied());
  EXPECT_EQ(
      nodes_of(json_of(planner, "SELECT SUM(total) FILTER (WHERE total > 1) FROM orders GROUP BY order_id, coupon"),
               "Aggregate")
          .size(),
      1U);
  EXPECT_FALSE(planner.plan("SELECT MAX(total) FROM orders"));
}

TEST(Properties, AreReadAsJavaAndPeopleWriteThem) {
  const Settings clean =
      settings("numGroupsLimit=5\napproximate.function.percentile.params=threshold=1;compression=50");
  for (const char* text :
       {"\xEF\xBB\xBF# A note\r\n\r\n  PINOT.BROKER.NUMGROUPSLIMIT : 5 \r\napproximate.function.percentile.params "
        "threshold\\=1;\\\r\n   compression\\=50\r\n",
        "! A note\rnumGroupsLimit = 5\rapproximate.function.percentile.params = \"threshold=1;compression=50\""}) {
    EXPECT_EQ(settings(text), clean);
  }
  EXPECT_THAT(error_of(Settings::parse("\nuse.approximate.function=yes")),
              HasSubstr("2:1: BAD_SETTING: use.approximate.function: expected true or false"));
  EXPECT_TRUE(Settings::parse("helix.thing=1", Settings::UnknownKeys::Ignore));
  EXPECT_FALSE(Settings::parse("use.approximate.functions=true", Settings::UnknownKeys::Ignore));
}

TEST(Text, StaysText) {
  const Planner planner = planner_over(R"(CREATE TABLE "a""; --" ("é$1" VARCHAR))");
  const std::string sql = R"(SELECT "é$1" || '\"'';)"
                          "\n\x1b"
                          R"(' AS "x""y" FROM "a""; --")";
  const Json plan = json_of(planner, sql);
  EXPECT_EQ(plan["resultSchema"][0]["name"], "x\"y");
  EXPECT_EQ(nodes_of(plan, "Project")[0]["columns"][0]["value"]["args"][1]["literal"], "\\\"';\n\x1b");
  EXPECT_EQ(json_of(planner, planner.plan(sql)->to_sql(Dialect::DuckDb).value()), plan);
  EXPECT_THAT(text_of(planner, sql), HasSubstr(R"(;\n\x1b')"));
  EXPECT_THAT(error_of(planner.plan("SELECT 'caf\xE9'")), HasSubstr("not valid UTF-8"));
}

TEST(Parameters, TakeTheirTypesFromTheirPlaces) {
  const Json plan = json_of(
      planner_with(), "SELECT ?::DATE, UPPER(?) FROM orders WHERE total > ? AND quantity + ? IN (?, 2) AND ? LIMIT ?");
  EXPECT_EQ(plan["parameters"], Json({"DATE", "VARCHAR", "DECIMAL(12,2)", "INTEGER", "INTEGER", "BOOLEAN", "BIGINT"}));
}

TEST(FuzzTargets, FindNothingInSplicesOfRealInput) {
  std::vector<std::string> seeds =
      fuzz::statements_of(core::read_file(TUFA_SOURCE_DIR "/tests/rows/queries.sql"), 1 << 20);
  seeds.push_back(core::read_file(TUFA_SOURCE_DIR "/tests/rows/schema.sql"));
  EXPECT_TRUE(rc::check([&] {
    const auto cut = [](const std::string& text) {
      return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size() + 1));
    };
    const std::string head = *rc::gen::elementOf(seeds);
    const std::string tail = *rc::gen::elementOf(seeds);
    for (const std::string& bytes : {head, head.substr(0, cut(head)) + tail.substr(cut(tail))}) {
      RC_ASSERT(
          (fuzz::fuzz_scanner(bytes) + fuzz::fuzz_parser(bytes) + fuzz::fuzz_planner(bytes) + fuzz::fuzz_catalog(bytes))
              .empty());
    }
  }));
}

TEST(Inputs, NoCutOrChangedSubstraitPlanBreaksTheReader) {
  const std::string plan = core::read_file(TUFA_SOURCE_DIR "/tests/formats/plan-1.substrait");
  for (size_t place = 0; place < plan.size(); ++place) {
    std::string changed = plan;
    changed[place] = static_cast<char>(changed[place] ^ 1 << place % 7);
    EXPECT_EQ(fuzz::fuzz_substrait(changed) + fuzz::fuzz_substrait(plan.substr(0, place)), "") << place;
  }
}

}  // namespace
}  // namespace tufa::test
