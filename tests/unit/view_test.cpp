#include <tufa/view.h>

#include <set>

#include "support.h"

namespace tufa::test {
namespace {

// Between them, they have every operator.
constexpr std::array queries_for_view{
    "SELECT name, SUM(total), AVG(quantity) FILTER (WHERE coupon IS NULL) "
    "FROM orders JOIN customers USING (customer_id) "
    "WHERE total > 5 GROUP BY name HAVING COUNT(*) > 1 ORDER BY 2 DESC NULLS LAST LIMIT 3 OFFSET 1",
    "SELECT name, total FROM orders o RIGHT JOIN customers c ON o.customer_id = c.customer_id AND placed > joined",
    "SELECT name FROM customers WHERE customer_id NOT IN (SELECT user_id FROM visits WHERE page = ?)",
    "SELECT day, page, GROUPING(page), DISTINCTCOUNTHLL(user_id), COUNT(DISTINCT millis) FROM visits GROUP BY ROLLUP "
    "(day, page)",
    "SELECT SUM(latency_ms) OVER (PARTITION BY page ORDER BY millis ROWS 2 PRECEDING), RANK() OVER (ORDER BY day) FROM "
    "visits",
    "SELECT page, tag, n FROM visits, UNNEST(tags) WITH ORDINALITY AS u (tag, n) WHERE LOWER(tag) IN ('a', 'b')",
    "SELECT country, name FROM customers EXCEPT ALL VALUES ('NO', 'Ada'), (NULL, 'Bo')",
    "SELECT STRING_AGG(title, ',' ORDER BY price DESC) FROM products",
    "WITH RECURSIVE r (a, b) AS (SELECT 1, 2 UNION SELECT b, b + 1 FROM r WHERE b < $most) SELECT a FROM r",
    "INSERT INTO customers (name, customer_id) SELECT title, product_id FROM products",
    "CREATE TEMP TABLE busy AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page",
};

void expect_same(const view::Expr& shown, const physical::Expression& stated);
void expect_same(const view::Node& shown, const physical::Node& stated);

void expect_same(uint32_t shown, int64_t stated) { EXPECT_EQ(shown, stated); }
void expect_same(std::string_view shown, const std::string& stated) { EXPECT_EQ(shown, stated); }
void expect_same(const view::Type& shown, const std::string& stated) { EXPECT_EQ(shown.to_string(), stated); }

void expect_same(const view::Column& shown, const physical::Column& stated) {
  EXPECT_EQ(shown.type.to_string(), stated.type);
  EXPECT_EQ(shown.nullable, stated.nullable.value_or(shown.nullable));
}

void expect_same(const view::SortKey& shown, const physical::SortKey& stated) {
  expect_same(shown.value, stated.value);
  EXPECT_EQ(std::pair(shown.descending, shown.nulls_first), std::pair(stated.descending, stated.nulls_first));
}

void expect_same(const view::Join::Key& shown, const physical::Join::Key& stated) {
  EXPECT_EQ(std::tuple(int64_t{shown.left}, int64_t{shown.right}, shown.nulls_match),
            std::tuple(stated.left, stated.right, stated.nulls_match));
}

void expect_same(const view::Expr& shown, const physical::Project::Item& stated) { expect_same(shown, stated.value); }
void expect_same(const view::Call& shown, const physical::Call& stated);
void expect_same(const view::WindowCall& shown, const physical::Call& stated);

template <class Shown, class Stated>
void expect_same(const Shown& shown, const std::vector<Stated>& stated) {
  ASSERT_EQ(shown.size(), stated.size());
  for (size_t index = 0; index < stated.size(); ++index) expect_same(shown[index], stated[index]);
}

// The JSON leaves out an empty list.
template <class Shown, class Stated>
void expect_same(const Shown& shown, const std::optional<std::vector<Stated>>& stated) {
  expect_same(shown, stated.value_or(std::vector<Stated>()));
}

void expect_same(const std::optional<view::Expr>& shown, const std::optional<physical::Expression>& stated) {
  EXPECT_EQ(shown.has_value(), stated.has_value());
  if (shown && stated) expect_same(*shown, *stated);
}

// The JSON joins conjuncts with AND.
void expect_same_condition(const view::Items<view::Expr>& conjuncts,
                           const std::optional<physical::Expression>& stated) {
  if (conjuncts.size() == 1 && stated) return expect_same(conjuncts[0], *stated);
  expect_same(conjuncts, stated ? stated->args : std::nullopt);
}

void expect_same(const view::Expr& shown, const physical::Expression& stated) {
  if (stated.column || stated.parameter) {
    EXPECT_EQ(shown.kind, stated.column ? view::ExprKind::Column : view::ExprKind::Parameter);
    EXPECT_EQ(shown.index, stated.column ? stated.column : stated.parameter);
  }
  if (stated.type) expect_same(shown.type, *stated.type);
  EXPECT_EQ(shown.kind == view::ExprKind::Literal, stated.literal.has_value());
  if (const std::optional<view::Signature> function = shown.function()) {
    EXPECT_EQ(function->name, stated.call);
  }
  expect_same(shown.args, stated.args);
}

void expect_same(const view::Call& shown, const physical::Call& stated) {
  expect_same(shown.function.name, stated.function);
  expect_same(shown.type, stated.type);
  expect_same(shown.args, stated.args);
  expect_same(shown.filter, stated.filter);
  expect_same(shown.within_group, stated.within_group);
  expect_same(shown.intermediate, stated.intermediate.value_or(""));
  EXPECT_EQ(shown.distinct, stated.distinct.value_or(false));
  EXPECT_EQ(shown.sketch.value_or(view::Sketch()).size, stated.sketch.value_or(physical::Sketch()).size);
  EXPECT_EQ(shown.max_value_bytes, stated.max_value_bytes);
}

void expect_same(const view::WindowCall& shown, const physical::Call& stated) {
  expect_same(static_cast<const view::Call&>(shown), stated);
  expect_same(shown.order_by, stated.order_by);
  EXPECT_EQ(shown.frame.has_value(), stated.frame.has_value());
  if (shown.frame && stated.frame) expect_same(shown.frame->start_offset, stated.frame->start_offset);
}

void expect_same_operator(const view::Node& node, const physical::Scan& stated) {
  const auto shown = node.as<view::Scan>();
  expect_same(shown.table, stated.table);
  expect_same(node.output, stated.columns);
  EXPECT_TRUE(std::ranges::equal(shown.names, stated.columns, {}, {}, &physical::Column::name));
  expect_same_condition(shown.conjuncts, stated.filter);
}

void expect_same_operator(const view::Node& node, const physical::Values& stated) {
  expect_same(node.as<view::Values>().rows, stated.rows);
  expect_same(node.output, stated.columns);
}

void expect_same_operator(const view::Node& node, const physical::Receive& stated) {
  expect_same(node.as<view::Receive>().stage, stated.stage);
}

void expect_same_operator(const view::Node& node, const physical::Filter& stated) {
  expect_same_condition(node.as<view::Filter>().conjuncts, stated.condition);
}

void expect_same_operator(const view::Node& node, const physical::Project& stated) {
  expect_same(node.as<view::Project>().values, stated.columns);
}

void expect_same_operator(const view::Node& node, const physical::Aggregate& stated) {
  const auto shown = node.as<view::Aggregate>();
  using enum view::AggregateMode;
  EXPECT_EQ(
      (std::map<view::AggregateMode, std::string>{{Direct, "DIRECT"}, {Leaf, "LEAF"}, {Final, "FINAL"}}.at(shown.mode)),
      stated.mode);
  expect_same(shown.keys, stated.keys);
  expect_same(shown.grouping_sets, stated.grouping_sets);
  expect_same(shown.calls, stated.calls);
  EXPECT_EQ(shown.memory_bound, stated.memory.bytes);
}

void expect_same_operator(const view::Node& node, const physical::Window& stated) {
  expect_same(node.as<view::Window>().partition_by, stated.partition_by);
  expect_same(node.as<view::Window>().calls, stated.calls);
}

void expect_same_operator(const view::Node& node, const physical::Sort& stated) {
  const auto shown = node.as<view::Sort>();
  expect_same(shown.keys, stated.keys);
  expect_same(shown.limit, stated.limit);
  expect_same(shown.offset, stated.offset);
}

void expect_same_operator(const view::Node& node, const physical::Unnest& stated) {
  expect_same(node.as<view::Unnest>().arrays, stated.arrays);
  EXPECT_EQ(node.as<view::Unnest>().ordinality, stated.ordinality);
}

void expect_same_operator(const view::Node& node, const physical::Join& stated) {
  const auto shown = node.as<view::Join>();
  using enum view::JoinType;
  const std::map<view::JoinType, std::string> names{{Inner, "INNER"},
                                                    {Left, "LEFT"},
                                                    {Full, "FULL"},
                                                    {Semi, "SEMI"},
                                                    {Anti, "ANTI"},
                                                    {Right, "RIGHT"},
                                                    {RightSemi, "RIGHT_SEMI"},
                                                    {RightAnti, "RIGHT_ANTI"}};
  EXPECT_EQ(names.at(shown.type), stated.type);
  EXPECT_EQ(shown.build == view::Side::Left ? "left" : "right", stated.build);
  expect_same(shown.keys, stated.keys);
  expect_same_condition(shown.conjuncts, stated.condition);
}

void expect_same_operator(const view::Node& node, const physical::SetOp& stated) {
  expect_same(node.as<view::SetOp>().sources, stated.sources);
  EXPECT_EQ(node.as<view::SetOp>().all, stated.all);
  expect_same(node.output, stated.columns);
}

void expect_same_operator(const view::Node& node, const physical::Recursion& stated) {
  const auto shown = node.as<view::Recursion>();
  EXPECT_EQ(shown.name, stated.name);
  EXPECT_EQ(shown.all, stated.all);
  expect_same(shown.sources, stated.sources);
  expect_same(node.output, stated.columns);
}

void expect_same_operator(const view::Node& node, const physical::WorkingScan& stated) {
  EXPECT_EQ(node.as<view::WorkingScan>().name, stated.name);
  expect_same(node.as<view::WorkingScan>().columns, stated.columns);
}

// The tests of the extension API have these two.
void expect_same_operator(const view::Node& /*node*/, const physical::Custom& /*it*/) { ADD_FAILURE(); }
void expect_same_operator(const view::Node& /*node*/, const physical::ConnectorScan& /*it*/) { ADD_FAILURE(); }

void expect_same_operator(const view::Node& node, const physical::Write& stated) {
  const auto shown = node.as<view::Write>();
  expect_same(shown.table, stated.table);
  EXPECT_EQ(shown.mode == view::WriteMode::Insert, stated.mode == "INSERT");
  EXPECT_EQ(shown.temporary, stated.temporary);
  expect_same(shown.declared, stated.columns);
  EXPECT_EQ(shown.columns.size(), node.inputs[0].output.size());
}

void expect_same(const view::Node& shown, const physical::Node& stated) {
  const auto expect_same_op = [&](const auto& op) { expect_same_operator(shown, op); };
  static_assert(std::variant_size_v<decltype(stated.op)> == 11, "a released program may visit each alternative");
  stated.other_op ? std::visit(expect_same_op, *stated.other_op) : std::visit(expect_same_op, stated.op);
  expect_same(shown.inputs, stated.inputs);
}

// Producers first.
std::vector<view::Node> nodes_in_view(const Plan& plan) {
  std::vector<view::Node> found;
  const auto visit = [&](const auto& self, const view::Node& node) -> void {
    for (const view::Node input : node.inputs) self(self, input);
    found.push_back(node);
  };
  for (const view::Stage stage : plan.view().stages) visit(visit, stage.root);
  return found;
}

template <class Operator>
std::vector<Operator> operators_in_view(const Plan& plan, view::Op op) {
  std::vector<Operator> found;
  for (const view::Node& node : nodes_in_view(plan)) {
    if (node.op == op) found.push_back(node.as<Operator>());
  }
  return found;
}

view::Expr first_conjunct(const Plan& plan) {
  return operators_in_view<view::Filter>(plan, view::Op::Filter).at(0).conjuncts[0];
}

TEST(View, AgreesWithThePhysicalPlan) {
  std::set<view::Op> seen;
  for (const char* features : {"{}", R"({"engineFeatures": ["rightJoins"]})"}) {
    const Planner planner = planner_with("", shop(features));
    for (const char* sql : queries_for_view) {
      SCOPED_TRACE(sql);
      const Plan plan = planner.plan(sql).value();
      const view::Plan shown = plan.view();
      const physical::Plan stated = plan.to_physical().value();
      expect_same(shown.result_schema, stated.result_schema);
      expect_same(shown.parameters, stated.parameters);
      expect_same(shown.parameter_names, stated.parameter_names);
      ASSERT_EQ(shown.stages.size(), stated.stages.size());
      for (size_t index = 0; index < stated.stages.size(); ++index) {
        const view::Stage stage = shown.stages[index];
        const physical::Stage& other = stated.stages[index];
        expect_same(stage.id, other.id);
        EXPECT_EQ(stage.parallel, other.parallel);
        expect_same(stage.root, other.root);
        // The last stage's schema is the result's, which can rule out a NULL that the split operators cannot.
        expect_same(stage.id == 0 ? shown.result_schema : stage.root.output, other.schema);
        const auto type_of = [](const view::Column& column) { return column.type.to_string(); };
        EXPECT_TRUE(std::ranges::equal(stage.root.output, other.schema, {}, type_of, &physical::Column::type));
        ASSERT_EQ(stage.inputs.size(), other.inputs.size());
        for (size_t input = 0; input < other.inputs.size(); ++input)
          expect_same(stage.inputs[input].keys, other.inputs[input].keys);
      }
      const std::string json = plan.to_json().value();
      EXPECT_EQ(physical::Plan::from_json(json).value().to_json().value(), json);
      for (const view::Node& node : nodes_in_view(plan)) seen.insert(node.op);
    }
  }
  // No query alone has these two.
  seen.insert({view::Op::Custom, view::Op::ConnectorScan});
  EXPECT_EQ(seen.size(), std::variant_size_v<decltype(physical::Node::op)> +
                             std::variant_size_v<decltype(physical::Node::other_op)::value_type>);
}

TEST(View, ThePhysicalPlanWritesTheSameJson) {
  const Planner planner = planner_with("includeEstimates=true");
  for (const char* sql : queries_for_view) {
    const Plan plan = planner.plan(sql).value();
    for (const std::optional<Dialect> dialect : {std::optional<Dialect>(), std::optional(Dialect::DuckDb)})
      EXPECT_EQ(plan.to_physical(dialect).value().to_json().value(), plan.to_json(dialect).value());
  }
}

// Checks the type against the JSON's, and that the JSON has this text.
class ViewOfLiteral {
 public:
  ViewOfLiteral(const std::string& sql, view::TypeKind kind, const Json& in_json)
      : plan_(planner_with().plan("VALUES (" + sql + ")").value()) {
    const Json stated = nodes_of(Json::parse(plan_.to_json().value()), "Values").at(0)["rows"][0][0];
    EXPECT_EQ(stated["literal"], in_json) << sql;
    EXPECT_EQ(stated["type"], expr().type.to_string()) << sql;
    EXPECT_EQ(expr().type.kind(), kind) << sql;
  }

  view::Expr expr() const { return operators_in_view<view::Values>(plan_, view::Op::Values).at(0).rows[0][0]; }
  template <class T>
  T as() const {
    return std::get<T>(expr().value());
  }

 private:
  Plan plan_;
};

TEST(View, HasLiteralsOfEveryTypeAsValues) {
  using enum view::TypeKind;
  EXPECT_TRUE(ViewOfLiteral("TRUE", Boolean, true).as<bool>());
  EXPECT_FALSE(ViewOfLiteral("CAST('false' AS BOOLEAN)", Boolean, false).as<bool>());
  EXPECT_EQ(ViewOfLiteral("CAST(NULL AS DATE)", Date, nullptr).as<std::monostate>(), std::monostate());
  EXPECT_EQ(ViewOfLiteral("CAST(-128 AS TINYINT)", TinyInt, "-128").as<int64_t>(), -128);
  EXPECT_EQ(ViewOfLiteral("CAST(300 AS SMALLINT)", SmallInt, "300").as<int64_t>(), 300);
  EXPECT_EQ(ViewOfLiteral("7", Integer, "7").as<int64_t>(), 7);
  EXPECT_EQ(ViewOfLiteral("9223372036854775807", BigInt, "9223372036854775807").as<int64_t>(), INT64_MAX);
  EXPECT_EQ(ViewOfLiteral("CAST(0.1 AS REAL)", Real, "0.1").as<double>(), double{0.1F});
  EXPECT_EQ(ViewOfLiteral("25e-2", Double, "0.25").as<double>(), 0.25);
  EXPECT_EQ(ViewOfLiteral("'it''s'", Varchar, "it's").as<std::string_view>(), "it's");
  EXPECT_EQ(ViewOfLiteral("DATE '1969-12-30'", Date, "1969-12-30").as<view::Date>().days, -2);
  EXPECT_EQ(ViewOfLiteral("TIME '00:01:00.5'", Time, "00:01:00.500000").as<view::Time>().micros, 60'500'000);
  EXPECT_EQ(
      ViewOfLiteral("TIMESTAMP '1970-01-02 00:00:01'", Timestamp, "1970-01-02 00:00:01").as<view::Timestamp>().micros,
      86'401'000'000);

  const ViewOfLiteral price("CAST(-1.5 AS DECIMAL(30,3))", Decimal, "-1.500");
  EXPECT_TRUE(price.as<view::Decimal>().unscaled == -1500);
  EXPECT_EQ(price.as<view::Decimal>().scale, 3);
  EXPECT_EQ(std::pair(price.expr().type.precision(), price.expr().type.scale()), std::pair(30, 3));

  const auto span =
      ViewOfLiteral("INTERVAL '1 year 2 days 3 seconds'", Interval, "12 months 2 days 3 seconds").as<view::Interval>();
  EXPECT_EQ(std::tuple(span.months, span.days, span.micros), std::tuple(12, 2, 3'000'000));

  const ViewOfLiteral blob("x'00fF'", Varbinary, "00fF");
  const auto bytes = blob.as<view::Bytes>();
  EXPECT_THAT(std::vector(bytes.begin(), bytes.end()), ElementsAre(std::byte{0}, std::byte{255}));
}

TEST(View, TheItemsOfASetHaveTheScaleOfItsType) {
  const Plan plan = planner_with().plan("SELECT title FROM products WHERE price IN (1, 2.5)").value();
  const view::Expr test = first_conjunct(plan);
  ASSERT_EQ(test.kind, view::ExprKind::InSet);
  EXPECT_EQ(test.args[1].type.element().scale(), 2);
  const auto items = std::get<view::Items<view::Value>>(test.args[1].value());
  std::vector<int64_t> unscaled;
  for (const view::Value item : items) unscaled.push_back(static_cast<int64_t>(std::get<view::Decimal>(item).unscaled));
  EXPECT_THAT(unscaled, ElementsAre(100, 250));
}

TEST(View, ALeafAndItsFinalHaveTheSignatureOfTheWholeCall) {
  const Plan plan = planner_with().plan("SELECT AVG(total), COUNT(DISTINCT coupon), MAX(placed) FROM orders").value();
  std::vector<std::string> calls;
  for (const view::Aggregate& aggregate : operators_in_view<view::Aggregate>(plan, view::Op::Aggregate)) {
    for (const view::Call call : aggregate.calls) {
      ASSERT_EQ(call.function.parameters.size(), 1);
      calls.push_back(std::string(call.function.name) + "(" + call.function.parameters[0].to_string() + ") " +
                      call.function.result.to_string());
      const view::Type between = aggregate.mode == view::AggregateMode::Leaf ? call.type : call.args[0].type;
      calls.back() += " by " + std::string(call.intermediate) + " " + between.to_string();
    }
  }
  const std::string average = "AVG(DECIMAL(12,2)) DOUBLE by SUM_COUNT ROW(total DECIMAL(38,2), n BIGINT)";
  const std::string count = "COUNT(VARCHAR(12)) BIGINT by VALUE_SET VARCHAR(12) ARRAY";
  const std::string latest = "MAX(TIMESTAMP) TIMESTAMP by MAX TIMESTAMP";
  EXPECT_THAT(calls, ElementsAre(average, count, latest, average, count, latest));
}

TEST(View, AScanSaysWhereItsColumnsAreInTheTable) {
  const Plan plan = planner_with().plan("SELECT product_id, price FROM products").value();
  const view::Ordinals columns = operators_in_view<view::Scan>(plan, view::Op::Scan).at(0).columns;
  EXPECT_THAT(std::vector(columns.begin(), columns.end()), ElementsAre(0, 3));
}

TEST(View, AsAnotherOperatorThrows) {
  const Plan plan = planner_with().plan("VALUES (1)").value();
  EXPECT_THROW(plan.view().stages[0].root.as<view::Join>(), std::bad_variant_access);
}

TEST(View, ACacheHitShowsItsOwnLiterals) {
  const Planner planner = planner_with("query.plan.cache.enabled=true");
  const Plan first = planner.plan("SELECT day FROM visits WHERE page = 'home'").value();
  const Plan second = planner.plan("SELECT day FROM visits WHERE page = 'cart'").value();
  ASSERT_TRUE(second.from_cache());
  EXPECT_EQ(std::get<std::string_view>(first_conjunct(first).args[1].value()), "home");
  EXPECT_EQ(std::get<std::string_view>(first_conjunct(second).args[1].value()), "cart");
}

TEST(View, LivesAsLongAsACopyOfItsPlanAndOutlivesThePlanner) {
  std::optional<Plan> copy;
  view::Expr test;
  view::Scan scan;
  {
    const Planner planner = planner_with("query.plan.cache.enabled=true");
    planner.plan("SELECT day FROM visits WHERE page = 'home'").value();
    const Plan plan = planner.plan(std::string("SELECT day FROM visits WHERE page = 'cart'")).value();
    test = first_conjunct(plan);
    scan = operators_in_view<view::Scan>(plan, view::Op::Scan).at(0);
    copy = plan;
  }
  EXPECT_EQ(scan.table[0], "visits");
  EXPECT_EQ(scan.names[test.args[0].index], "page");
  EXPECT_EQ(std::get<std::string_view>(test.args[1].value()), "cart");
}

}  // namespace
}  // namespace tufa::test
