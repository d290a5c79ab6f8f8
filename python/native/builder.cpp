#include "bindings.h"

namespace tufa::python {
namespace {

using Expressions = std::vector<Expression>;
using Named = std::vector<std::pair<std::string, Expression>>;

std::vector<NamedValue> named_values(const Named& pairs) {
  std::vector<NamedValue> values;
  values.reserve(pairs.size());
  for (const auto& [name, value] : pairs) values.emplace_back(value, name);
  return values;
}

template <class Choice>
Choice choose(const std::string& word, std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  std::string known;
  for (const auto& [name, choice] : choices) {
    if (name == word) return choice;
    known.append(known.empty() ? "" : ", ").append(name);
  }
  throw BadResult({"BAD_CALL", "unknown kind " + word, "it is one of " + known});
}

void bind_handles(nb::module_& module) {
  nb::class_<Expression>(module, "Expression")
      .def_prop_ro("name", &Expression::name)
      .def_prop_ro("type", &Expression::type)
      .def_prop_ro("args", &Expression::args);
  nb::class_<Operator>(module, "Relation")
      .def_prop_ro("name", &Operator::name)
      .def_prop_ro("inputs", &Operator::inputs)
      .def_prop_ro("columns", &Operator::columns)
      .def_prop_ro("column_names", &Operator::column_names)
      .def("__getitem__", &Operator::column, "name"_a);
  nb::class_<Ordering>(module, "Ordering")
      .def(nb::init<Expression, bool, std::optional<bool>>(), "value"_a, nb::kw_only(), "descending"_a = false,
           "nulls_first"_a = nb::none());
  nb::class_<WindowFrame>(module, "Frame", "Rows around the current one. None is unbounded.")
      .def(
          "__init__",
          [](WindowFrame* self, const std::optional<Expression>& preceding, const std::optional<Expression>& following,
             const std::string& unit) {
            using enum view::FrameEdge;
            using view::FrameUnit;
            new (self) WindowFrame{
                choose<FrameUnit>(
                    unit, {{"rows", FrameUnit::Rows}, {"range", FrameUnit::Range}, {"groups", FrameUnit::Groups}}),
                preceding ? Preceding : UnboundedPreceding, preceding, following ? Following : UnboundedFollowing,
                following};
          },
          "preceding"_a.none(), "following"_a.none(), "unit"_a = "rows");
  nb::class_<FunctionCall>(module, "Call", "A call of an aggregate or a window function. COUNT(*) has no arguments.")
      .def(nb::init<std::string, Expressions, std::string, bool, std::optional<Expression>, std::vector<Ordering>,
                    std::vector<Ordering>, std::optional<WindowFrame>, bool>(),
           "function"_a, "args"_a = nb::tuple(), nb::kw_only(), "name"_a = "", "distinct"_a = false,
           "filter"_a = nb::none(), "order"_a = nb::tuple(), "window_order"_a = nb::tuple(), "frame"_a = nb::none(),
           "ignore_nulls"_a = false);
}

void bind_expressions(nb::class_<Builder>& type) {
  type.def(
          "literal",
          [](Builder& self, nb::handle value) {
            const Expression literal = self.literal(constant_of(value));
            return is_instant(value) ? self.cast(literal, "TIMESTAMP WITH TIME ZONE") : literal;
          },
          "value"_a.none())
      .def("parameter", &Builder::parameter, "number"_a, "type"_a)
      .def("call", &Builder::call, "name"_a, "args"_a, "A function, or an operator by its name or symbol.")
      .def("cast", &Builder::cast, "value"_a, "type"_a)
      .def("expression", &Builder::expression, "sql"_a, "args"_a = nb::tuple(),
           "SQL in which $1 and so on are the args.")
      .def("exists", &Builder::exists, "subquery"_a)
      .def("scalar", &Builder::scalar, "subquery"_a)
      .def("any", &Builder::any, "value"_a, "subquery"_a, "comparison"_a = "=");
}

Operator join_by_name(Builder& self, const Operator& left, const Operator& right, const Expressions& on,
                      const std::string& kind) {
  using enum view::JoinType;
  return self.join(
      left, right, on,
      choose<view::JoinType>(
          kind, {{"inner", Inner}, {"left", Left}, {"right", Right}, {"full", Full}, {"semi", Semi}, {"anti", Anti}}));
}

Operator set_operation_by_name(Builder& self, const std::string& kind, const std::vector<Operator>& inputs, bool all) {
  using enum view::SetOpType;
  return self.set_operation(
      choose<view::SetOpType>(kind, {{"union", Union}, {"intersect", Intersect}, {"except", Except}}), inputs, all);
}

Operator write_by_name(Builder& self, const Operator& input, const std::string& table,
                       const std::vector<std::string>& schema, const std::string& mode) {
  using enum view::WriteMode;
  return self.write(input, schema, table,
                    choose<view::WriteMode>(mode, {{"insert", Insert},
                                                   {"create", Create},
                                                   {"create or replace", CreateOrReplace},
                                                   {"create if not exists", CreateIfNotExists}}));
}

void bind_operators(nb::class_<Builder>& type) {
  type.def(
          "scan",
          [](Builder& self, const std::string& table, const std::vector<std::string>& schema) {
            return self.scan(schema, table);
          },
          "table"_a, "schema"_a = nb::tuple())
      .def("table_function", &Builder::table_function, "name"_a, "args"_a)
      .def("values", &Builder::values, "names"_a, "rows"_a)
      .def("query", &Builder::query, "sql"_a)
      .def(
          "substrait", [](Builder& self, const nb::bytes& plan) { return self.substrait({plan.c_str(), plan.size()}); },
          "plan"_a)
      .def("copy", &Builder::copy, "input"_a, "The same rows in new columns, for a self-join.")
      .def("filter", &Builder::filter, "input"_a, "conjuncts"_a)
      .def(
          "project",
          [](Builder& self, const Operator& input, const Named& columns) {
            return self.project(input, named_values(columns));
          },
          "input"_a, "columns"_a)
      .def("join", join_by_name, "left"_a, "right"_a, "on"_a, "kind"_a = "inner")
      .def(
          "aggregate",
          [](Builder& self, const Operator& input, const Named& keys, const std::vector<FunctionCall>& calls,
             const std::vector<std::vector<size_t>>& sets) {
            return self.aggregate(input, named_values(keys), calls, sets);
          },
          "input"_a, "keys"_a, "calls"_a = nb::tuple(), "grouping_sets"_a = nb::tuple())
      .def("window", &Builder::window, "input"_a, "partition"_a, "calls"_a)
      .def(
          "unnest",
          [](Builder& self, const Operator& input, const Named& arrays, const std::string& ordinality) {
            return self.unnest(input, named_values(arrays), ordinality);
          },
          "input"_a, "arrays"_a, "ordinality"_a = "")
      .def("sort", &Builder::sort, "input"_a, "keys"_a)
      .def("limit", &Builder::limit, "input"_a, "count"_a.none(), "offset"_a = nb::none())
      .def("set_operation", set_operation_by_name, "kind"_a, "inputs"_a, nb::kw_only(), "all"_a = false)
      .def("recursion", &Builder::recursion, "first"_a, "step"_a, nb::kw_only(), "all"_a = true)
      .def("write", write_by_name, "input"_a, "table"_a, "schema"_a = nb::tuple(), "mode"_a = "insert");
}

}  // namespace

void bind_builder(nb::module_& module) {
  bind_handles(module);
  nb::class_<Builder> type(module, "Builder", "Makes plans without SQL. Each call checks names and types as SQL does.");
  bind_expressions(type);
  bind_operators(type);
}

}  // namespace tufa::python
