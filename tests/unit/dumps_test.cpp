#include "tests/unit/support.h"

namespace tufa::test {
namespace {

Catalog dump(const std::string& name) { return Catalog::load(TUFA_SOURCE_DIR "/tests/catalogs/" + name).value(); }

std::string columns_of(const Catalog& catalog, const std::string& sql) {
  std::string text;
  const std::vector<ResultColumn> schema = Planner(catalog).plan(sql).value().result_schema();
  for (const ResultColumn& column : schema) {
    text += (text.empty() ? "" : ", ") + column.name + " " + column.type + (column.nullable ? "" : "!");
  }
  return text;
}

TEST(Dumps, PostgreSql) {
  const Catalog catalog = dump("postgres.sql");
  EXPECT_EQ(columns_of(catalog, "SELECT id, store_id, tip, paid FROM receipts"),
            "id BIGINT!, store_id INTEGER!, tip INTEGER, paid DECIMAL(8,2)");
  EXPECT_EQ(columns_of(catalog, "SELECT state, opened, tags, closed FROM sales.old_stores"),
            "state ENUM('calm', 'busy'), opened TIMESTAMP WITH TIME ZONE, tags VARCHAR ARRAY, closed DATE");
  EXPECT_EQ(columns_of(catalog, "SELECT * FROM busy JOIN names USING (name)"), "name VARCHAR(40)!, paid DECIMAL(38,2)");
  EXPECT_EQ(columns_of(catalog, "SELECT area FROM stores"), "area point");
  EXPECT_THAT(text_of(Planner(catalog), "SELECT DISTINCT id FROM receipts"), Not(HasSubstr("Aggregate")));
  EXPECT_THAT(text_of(Planner(catalog), "SELECT DISTINCT id FROM stores"), HasSubstr("Aggregate"))
      << "a child table may repeat a key";
  EXPECT_GT(catalog.skipped_statements(), 20U);
}

TEST(Dumps, MySql) {
  EXPECT_EQ(columns_of(dump("mysql.sql"), "TABLE stores"),
            "id BIGINT!, name VARCHAR(40)!, state ENUM('calm', 'busy'), open TINYINT!, rating DOUBLE, notes VARCHAR, "
            "changed TIMESTAMP");
  EXPECT_EQ(dump("mysql.sql").skipped_statements(), 2U);
}

TEST(Dumps, DuckDb) {
  EXPECT_EQ(columns_of(dump("duckdb.sql"), "SELECT id, state, big, hours FROM stores JOIN open_stores USING (id)"),
            "id DECIMAL(20,0)!, state ENUM('calm', 'busy'), big DECIMAL(38,0), hours INTEGER ARRAY");
}

TEST(Dumps, Pinot) {
  Catalog catalog = dump("pinot_schema.json");
  EXPECT_EQ(columns_of(catalog, "TABLE stores"), "area REAL, labels VARCHAR ARRAY, opened TIMESTAMP, storeId BIGINT!");
  catalog.add_file(TUFA_SOURCE_DIR "/tests/catalogs/pinot_table.json").value();
  const std::string sql = "SET useMultistageEngine = false; SELECT DISTINCTCOUNT(area) FROM stores";
  EXPECT_TRUE(Planner(catalog).plan(sql)->approximate_function_applied());
  EXPECT_EQ(json_of(Planner(catalog), sql)["stages"].size(), 1U) << "a dimension table is replicated";
  catalog.add_json(R"({"REALTIME": {"tableName": "stores_REALTIME", "query": {"useApproximateFunction": "false"}}})")
      .value();
  EXPECT_FALSE(Planner(catalog).plan(sql)->approximate_function_applied());
}

}  // namespace
}  // namespace tufa::test
