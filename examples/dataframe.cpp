// Builds TPC-H's third query with no SQL, as a dataframe library would, and compares its plan with that of the SQL.
#include <tufa/tufa.h>

#include <iostream>

namespace {

const char* const schema = R"(
  CREATE TABLE customer (c_custkey INTEGER PRIMARY KEY, c_name VARCHAR, c_mktsegment VARCHAR);
  CREATE TABLE orders (o_orderkey BIGINT PRIMARY KEY, o_custkey INTEGER, o_orderdate DATE, o_shippriority INTEGER);
  CREATE TABLE lineitem (l_orderkey BIGINT, l_extendedprice DECIMAL(15,2), l_discount DECIMAL(15,2), l_shipdate DATE))";

const char* const sql = R"(
  SELECT l_orderkey, SUM(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
  FROM customer, orders, lineitem
  WHERE c_mktsegment = 'BUILDING' AND c_custkey = o_custkey AND l_orderkey = o_orderkey
    AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
  GROUP BY l_orderkey, o_orderdate, o_shippriority
  ORDER BY revenue DESC, o_orderdate LIMIT 10)";

tufa::Operator shipping_priority(tufa::Builder& b) {
  const tufa::Operator all = b.join(b.join(b.scan("customer"), b.scan("orders"), {}), b.scan("lineitem"), {});
  const auto column = [&](const char* name) { return all.column(name); };
  const tufa::Expression day = b.literal("1995-03-15", "DATE");
  const tufa::Operator unshipped =
      b.filter(all, {b.call("=", {column("c_mktsegment"), b.literal("BUILDING")}),
                     b.call("=", {column("c_custkey"), column("o_custkey")}),
                     b.call("=", {column("l_orderkey"), column("o_orderkey")}),
                     b.call("<", {column("o_orderdate"), day}), b.call(">", {column("l_shipdate"), day})});
  const tufa::Expression price =
      b.call("*", {column("l_extendedprice"), b.call("-", {b.literal(1), column("l_discount")})});
  const tufa::Operator orders =
      b.aggregate(unshipped, {column("l_orderkey"), column("o_orderdate"), column("o_shippriority")},
                  {{.function = "SUM", .args = {price}, .name = "revenue"}});
  const tufa::Expression revenue = orders.column("revenue");
  const tufa::Operator shown =
      b.project(orders, {column("l_orderkey"), revenue, column("o_orderdate"), column("o_shippriority")});
  return b.limit(b.sort(shown, {{.value = revenue, .descending = true}, {column("o_orderdate")}}), b.literal(10));
}

}  // namespace

int main() try {
  tufa::Catalog catalog;
  catalog.add_ddl(schema).value();
  const tufa::Planner planner(catalog);
  tufa::Builder builder = planner.builder().value();
  const tufa::Plan plan = planner.plan(shipping_priority(builder)).value();
  const bool is_same = plan.to_json().value() == planner.plan(sql).value().to_json().value();
  std::cout << plan.to_text().value() << (is_same ? "the same plan as the SQL's\n" : "another plan than the SQL's\n");
  return is_same ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
