#include <set>

#include "emit/dialects/sql_dialect.h"
#include "tests/unit/support.h"
#include "types/coercion.h"
#include "types/date_part.h"
#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

class InWorkspace : public ::testing::Test {
  Arena arena_;
  const Workspace workspace_{arena_};
};
using NestedTypes = InWorkspace;
using NestedValues = InWorkspace;
using Signatures = InWorkspace;
using DialectTables = InWorkspace;

Type text_type(uint32_t length) {
  Type type = TypeId::Varchar;
  type.length = length;
  return type;
}
Type row_type(Type a, Type b) { return Type::row(keep<Field>({{"a", a}, {"b", b}})); }
Value array_value(std::initializer_list<Value> items) { return Value::of_array(keep(items)); }
Value row_value(std::initializer_list<Value> fields) { return Value::of_row(keep(fields)); }

TEST_F(NestedTypes, AreComparedByStructure) {
  const auto made = [](Type leaf) { return row_type(TypeId::Date, leaf.array().array()).array(); };
  EXPECT_EQ(to_string(made(text_type(3))), "ROW(a DATE, b VARCHAR(3)[][]) ARRAY");
  EXPECT_TRUE(made(text_type(3)) == made(text_type(3)));
  EXPECT_FALSE(made(text_type(3)) == made(text_type(4)));
  EXPECT_FALSE(made(text_type(3)) == made(text_type(3).array()));
  EXPECT_TRUE(same_representation(made(text_type(3)), made(text_type(4))));
  EXPECT_FALSE(same_representation(made(Type::decimal(5, 1)), made(Type::decimal(5, 2))));
  EXPECT_TRUE(equal_means_identical(made(TypeId::Integer)));
  EXPECT_FALSE(equal_means_identical(made(TypeId::Double)));
}

TEST_F(NestedTypes, KeepTheElementsSizesToItself) {
  const Type type = text_type(3).array().array();
  EXPECT_EQ(type.length, 0U);
  EXPECT_EQ(type.dimensions(), 2);
  EXPECT_EQ(to_string(type.element()), "VARCHAR(3) ARRAY");
  EXPECT_EQ(to_string(type.innermost()), "VARCHAR(3)");
  EXPECT_EQ(to_string(without_length(type)), "VARCHAR[][]");
}

TEST_F(NestedValues, SortItemByItemWithNullLast) {
  const Value one = Value::of_integer(1);
  const Value two = Value::of_integer(2);
  const Value null = Value::null();
  const std::vector ascending{
      array_value({}),    array_value({one}),  array_value({one, two}),  array_value({one, null}),
      array_value({two}), array_value({null}), array_value({null, one}), null};
  for (size_t i = 0; i < ascending.size(); ++i) {
    for (size_t j = 0; j < ascending.size(); ++j) {
      EXPECT_EQ(compare(ascending[i], ascending[j]), (i > j) - (i < j)) << i << " and " << j;
      EXPECT_EQ(identical(ascending[i], ascending[j]), i == j) << i << " and " << j;
    }
  }
  EXPECT_FALSE(identical(array_value({one}), row_value({one})));
}

TEST_F(NestedValues, AreTypedConvertedAndPrinted) {
  const Value value = row_value({Value::of_text("it's"), array_value({Value::of_integer(300), Value::null()})});
  EXPECT_EQ(to_string(natural_type(value)), "ROW(f1 VARCHAR, f2 INTEGER ARRAY)");
  EXPECT_EQ(to_string(value, natural_type(value)), "('it''s', [300, NULL])");
  const Type wider = row_type(TypeId::Varchar, Type::decimal(5, 2).array());
  EXPECT_EQ(to_string(convert(value, wider).value_or(Value::null()), wider), "('it''s', [300.00, NULL])");
  EXPECT_FALSE(convert(value, row_type(TypeId::Varchar, Type(TypeId::TinyInt).array())));
  EXPECT_FALSE(convert(value, Type(TypeId::Varchar).array()));
}

// The converted arguments and the result, or "no match".
std::string resolved(const Function& function, std::initializer_list<Argument> arguments) {
  const std::optional<SignatureMatch> match = match_signature(function, keep(arguments));
  if (!match) return "no match";
  return join(match->arguments, ", ", [](const auto& each) { return to_string(each.type); }) + " -> " +
         to_string(result_type(function, *match, {}));
}

TEST_F(Signatures, GiveEachVariableOneType) {
  using namespace builtins;
  const Function function = scalar("F", takes<array_of<t>, t, optional<u>>, array_of<u>);
  const Type integers = Type(TypeId::Integer).array();
  EXPECT_EQ(describe_signatures(function)[0], "F(T array, T [, U])");
  EXPECT_EQ(resolved(function, {{integers}, {TypeId::Double}, {TypeId::Date}}),
            "DOUBLE ARRAY, DOUBLE, DATE -> DATE ARRAY");
  // A string literal follows its neighbours, and a column of text does not.
  EXPECT_EQ(resolved(function, {{integers}, {TypeId::Varchar, true}, {integers}}),
            "INTEGER ARRAY, INTEGER, INTEGER ARRAY -> INTEGER[][]");
  EXPECT_EQ(resolved(function, {{integers}, {TypeId::Varchar}}), "no match");
  EXPECT_EQ(resolved(function, {{TypeId::Null}, {TypeId::Date}, {TypeId::Real}}),
            "DATE ARRAY, DATE, REAL -> REAL ARRAY");
  EXPECT_EQ(resolved(function, {{TypeId::Integer}, {TypeId::Integer}}), "no match");
  EXPECT_EQ(resolved(function, {{integers}}), "no match");
}

TEST_F(Signatures, OfEveryFunctionAreWellFormed) {
  for (const Function* function : all_functions()) {
    EXPECT_FALSE(function->signatures.empty()) << function->name;
    for (const Signature signature : function->signatures) {
      for (size_t i = 1; i < signature.size(); ++i) {
        const Parameter::Count before = signature[i - 1].count;
        const bool both_optional = before == Parameter::Count::Optional && signature[i].count == before;
        EXPECT_TRUE(before == Parameter::Count::One || both_optional) << function->name;
      }
      const TypeVariable returned = function->returns.variable;
      EXPECT_TRUE(returned == TypeVariable::None ||
                  std::ranges::find(signature, returned, &Parameter::variable) != signature.end())
          << function->name;
    }
  }
}

// A mistyped name would make a dialect refuse the function, or call it by a name that the engine lacks.
TEST_F(DialectTables, NameOnlyWhatExistsAndEachCaseOnce) {
  // No query can name these two. The binder makes calls of them.
  std::set<std::string_view> known{"SIGNIFICANT_DIGITS", "EXACT_NUMERIC"};
  for (const Function* function : all_functions()) known.insert(function->name);
  for (const OpTraits& op : op_traits) known.insert(op.name);
  for (const Target target : all_targets) {
    const SqlDialect& dialect = dialect_of(target);
    EXPECT_TRUE(dialect.target == target);
    std::vector<CallSpelling> rows(dialect.spellings.begin(), dialect.spellings.end());
    for (const std::string_view name : dialect.own_names) rows.push_back({name, own_name});
    std::set<std::tuple<std::string_view, Variant, std::optional<size_t>>> seen;
    for (const CallSpelling& row : rows) {
      EXPECT_TRUE(known.contains(row.name) || date_part_named(row.name)) << dialect.title << ": " << row.name;
      EXPECT_TRUE(seen.emplace(row.name, row.when.variant, row.when.arguments).second)
          << dialect.title << ": " << row.name;
    }
  }
}

TEST(DateParts, AreCheckedAlikeInTheSingularAndThePlural) {
  const tufa::Planner planner = test::planner_with();
  for (const std::string unit : {"week", "weeks"}) {
    EXPECT_THAT(test::error_of(planner.plan("SELECT DATE_PART('" + unit + "', INTERVAL '20' DAY)")),
                test::HasSubstr("INTERVAL has no WEEK"));
  }
}

TEST(ArrayContains, FoldsOverNestedConstantsAndIsFoldedAgainOnAHit) {
  const tufa::Planner planner = test::planner_with("query.plan.cache.enabled=true");
  const auto text_for = [&](const std::string& wanted) {
    return test::text_of(planner, "SELECT ARRAY_CONTAINS(ARRAY[ROW(1, 'a'), NULL, ROW(2, NULL)], " + wanted + ") AS x");
  };
  EXPECT_THAT(text_for("ROW(1, 'a')"), test::HasSubstr("TRUE"));
  EXPECT_THAT(text_for("ROW(1, 'b')"), test::HasSubstr("FALSE"));
  EXPECT_THAT(text_for("ROW(2, NULL)"), test::HasSubstr("TRUE"));
  // A month equals 30 days, which only the engine compares.
  EXPECT_THAT(test::text_of(planner, "SELECT ARRAY_CONTAINS(ARRAY[INTERVAL '1' MONTH], INTERVAL '30' DAY)"),
              test::HasSubstr("ARRAY_CONTAINS"));
}

}  // namespace
}  // namespace tufa::core
