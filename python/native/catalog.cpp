#include "bindings.h"

namespace tufa::python {
namespace {

using Names = std::vector<std::string>;
using Count = std::optional<double>;

void bind_definitions(nb::module_& module) {
  nb::class_<ColumnDefinition>(module, "Column", "A column of a provided table, or of a table function.")
      .def(nb::init<std::string, std::string, bool, Count, Count, Count, Count>(), "name"_a, "type"_a, nb::kw_only(),
           "nullable"_a = true, "distinct"_a = nb::none(), "nulls"_a = nb::none(), "min"_a = nb::none(),
           "max"_a = nb::none());
  nb::class_<TableDefinition>(module, "Table", "What a table provider answers with.")
      .def(nb::init<std::vector<ColumnDefinition>, std::vector<Names>, Count, Names, bool>(), "columns"_a,
           nb::kw_only(), "unique_keys"_a = std::vector<Names>(), "rows"_a = nb::none(), "partitioned_by"_a = Names(),
           "replicated"_a = false);
}

void bind_functions(nb::class_<Catalog>& type) {
  type.def(
      "add_function",
      [](Catalog& self, const std::string& name, const Names& arguments, const std::string& result, bool is_volatile,
         bool follows_null, bool never_fails, bool is_variadic) {
        self.add_function(ScalarFunction{name, arguments, result, is_volatile, follows_null, never_fails, is_variadic})
            .value();
      },
      "name"_a, "argument_types"_a, "return_type"_a, nb::kw_only(), "volatile"_a = false, "follows_null"_a = false,
      "never_fails"_a = false, "variadic"_a = false, "Declares a scalar function of the engine's own.");
  type.def(
      "add_aggregate",
      [](Catalog& self, const std::string& name, const Names& arguments, const std::string& result,
         const std::string& format, const std::string& intermediate, std::optional<int64_t> state_bytes) {
        self.add_function(AggregateFunction{name, arguments, result, format, intermediate, state_bytes}).value();
      },
      "name"_a, "argument_types"_a, "return_type"_a, nb::kw_only(), "intermediate_format"_a = "",
      "intermediate_type"_a = "VARBINARY", "state_bytes"_a = nb::none());
  type.def(
      "add_table_function",
      [](Catalog& self, const std::string& name, const Names& arguments, const std::vector<ColumnDefinition>& columns) {
        self.add_function(TableFunction{name, arguments, columns}).value();
      },
      "name"_a, "argument_types"_a, "columns"_a);
}

}  // namespace

void bind_catalog(nb::module_& module) {
  bind_definitions(module);
  nb::class_<Catalog> type(module, "Catalog");
  type.def(nb::init<>())
      .def(
          "add", [](Catalog& self, std::string_view text) { self.add_text(text).value(); }, "text"_a,
          "Adds DDL, or JSON if it starts with a brace. If it fails, nothing changes.")
      .def(
          "add_path", [](Catalog& self, const std::string& path) { self.add_file(path).value(); }, "path"_a)
      .def(
          "set_table_provider",
          [](Catalog& self, const Catalog::TableProvider& provider) {
            self.set_table_provider(as_callback(provider, "tufa.Table"));
          },
          "provider"_a, "It is asked for a table that the catalog lacks, by any schema and the name.")
      .def(
          "tables",
          [](const Catalog& self) {
            std::vector<std::pair<std::string, Names>> tables;
            for (const TableInfo& table : self.tables()) tables.emplace_back(table.name, table.columns);
            return tables;
          },
          "The name and the columns of each.")
      .def(
          "analyze_queries",
          [](const Catalog& self, const std::string& dialect, const Names& tables, std::optional<int64_t> sample_rows) {
            return analyze_queries(self, {dialect_named(dialect).value(), tables, sample_rows}).value();
          },
          "dialect"_a = "duckdb", nb::kw_only(), "tables"_a = Names(), "sample_rows"_a = nb::none(),
          "SQL that measures the tables. Each row of its result is a text for add.");
  bind_functions(type);
}

}  // namespace tufa::python
