#include <nanobind/stl/tuple.h>

#include <algorithm>

#include "bindings.h"

namespace tufa::python {
namespace {

using Texts = std::vector<std::string>;
using TextPairs = std::vector<std::pair<std::string, std::string>>;

nb::bytes as_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

Settings settings_of(const TextPairs& pairs) {
  Settings settings;
  for (const auto& [key, value] : pairs) settings.set(key, value).value();
  return settings;
}

std::vector<std::tuple<std::string, std::string, bool>> tuples_of(const std::vector<ResultColumn>& columns) {
  std::vector<std::tuple<std::string, std::string, bool>> tuples;
  tuples.reserve(columns.size());
  for (const ResultColumn& column : columns) tuples.emplace_back(column.name, column.type, column.nullable);
  return tuples;
}

void bind_context(nb::module_& module) {
  nb::class_<QueryContext>(module, "Context")
      .def(
          "__init__",
          [](QueryContext* self, const std::string& user, const Texts& search_path, std::optional<double> seconds) {
            constexpr double longest = 1e9;
            new (self) QueryContext{user, search_path};
            if (!seconds || !(*seconds < longest)) return;
            self->cancellation.deadline = std::chrono::steady_clock::now() +
                                          std::chrono::microseconds(std::llround(std::max(*seconds, 0.0) * 1e6));
          },
          "user"_a, "search_path"_a, "timeout"_a.none());
  nb::class_<Policy>(module, "Policy", "What one user sees of a table: a row filter, and masks by column, as SQL.")
      .def(
          "__init__",
          [](Policy* self, const std::string& row_filter, const std::map<std::string, std::string>& masks) {
            new (self) Policy{row_filter};
            for (const auto& [column, value] : masks) self->masks.push_back({column, value});
          },
          "row_filter"_a = "", "masks"_a = std::map<std::string, std::string>());
}

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

void bind_plan(nb::module_& module) {
  nb::class_<Plan>(module, "Plan")
      .def("result_schema", [](const Plan& self) { return tuples_of(self.result_schema()); })
      .def("approximate_function_applied", &Plan::approximate_function_applied)
      .def("memory_bound", &Plan::memory_bound)
      .def("warnings", &Plan::warnings)
      .def("from_cache", &Plan::from_cache)
      .def(
          "to_json",
          [](const Plan& self, bool has_sql) {
            return self.to_json(has_sql ? std::optional(Dialect::DuckDb) : std::nullopt).value();
          },
          WithoutGil())
      .def(
          "to_text", [](const Plan& self) { return self.to_text().value(); }, WithoutGil())
      .def(
          "to_sql",
          [](const Plan& self, std::string_view dialect) {
            return self.to_sql(dialect_named(dialect).value()).value();
          },
          WithoutGil())
      .def("to_substrait",
           [](const Plan& self, std::string_view target) {
             return as_bytes(
                 without_gil([&] { return self.to_substrait(substrait_target_named(target).value()).value(); }));
           })
      .def("to_substrait_stages", [](const Plan& self, std::string_view target) {
        const Texts written =
            without_gil([&] { return self.to_substrait_stages(substrait_target_named(target).value()).value(); });
        std::vector<nb::bytes> stages;
        std::ranges::transform(written, std::back_inserter(stages), as_bytes);
        return stages;
      });
  nb::class_<Prepared>(module, "Prepared")
      .def("parameters",
           [](const Prepared& self) {
             TextPairs parameters;
             for (const Prepared::Parameter& each : self.parameters()) parameters.emplace_back(each.name, each.type);
             return parameters;
           })
      .def("result_schema", [](const Prepared& self) { return tuples_of(self.result_schema()); })
      .def(
          "bind",
          [](const Prepared& self, const nb::args& values) {
            std::vector<Constant> constants;
            for (const nb::handle value : values) constants.push_back(constant_of(value));
            return without_gil([&] { return self.bind(constants).value(); });
          },
          nb::sig("def bind(self, *values: object) -> Plan"));
}

ExplainOptions explain_options(std::string_view format, const std::string& phase, bool estimates,
                               const QueryContext& context) {
  return {.phase = phase, .format = explain_format_named(format).value(), .estimates = estimates, .context = context};
}

Texts diagnostics_of(const Planner& planner, const std::vector<SqlFile>& files) {
  const CheckReport report = check(planner, files).value();
  Texts lines;
  for (const Diagnostic& diagnostic : report.diagnostics) lines.push_back(diagnostic.to_json());
  return lines;
}

void bind_queries(nb::class_<Planner>& type) {
  type.def(
          "plan",
          [](const Planner& self, std::string_view sql, const QueryContext& context) {
            return self.plan(sql, context).value();
          },
          WithoutGil())
      // A builder is for one thread at a time, which the GIL sees to.
      .def("plan_relation", [](const Planner& self, const Operator& relation) { return self.plan(relation).value(); })
      .def(
          "prepare",
          [](const Planner& self, std::string_view sql, const QueryContext& context) {
            return self.prepare(sql, context).value();
          },
          WithoutGil())
      .def("builder", [](const Planner& self, const QueryContext& context) { return self.builder(context).value(); })
      .def(
          "explain",
          [](const Planner& self, std::string_view sql, std::string_view format, const std::string& phase,
             bool estimates, const QueryContext& context) {
            return self.explain(sql, explain_options(format, phase, estimates, context)).value().text;
          },
          WithoutGil())
      .def("explain_relation",
           [](const Planner& self, const Operator& relation, std::string_view format, const std::string& phase,
              bool estimates) {
             return self.explain(relation, explain_options(format, phase, estimates, {})).value().text;
           })
      .def(
          "lineage", [](const Planner& self, std::string_view sql) { return self.lineage(sql).value().to_json(); },
          WithoutGil())
      .def(
          "template", [](const Planner& self, std::string_view sql) { return self.normalize(sql).value().text; },
          WithoutGil())
      .def(
          "check_paths",
          [](const Planner& self, const Texts& paths) { return diagnostics_of(self, read_sql_files(paths).value()); },
          WithoutGil())
      .def(
          "check_text",
          [](const Planner& self, const std::string& text) { return diagnostics_of(self, {{"-", text}}); },
          WithoutGil());
}

CubeOptions cube_options(std::string_view writer, const Texts& readers, const Texts& sketches) {
  CubeOptions options{dialect_named(writer).value(), {}, sketches};
  for (const std::string& reader : readers) options.readers.push_back(dialect_named(reader).value());
  return options;
}

void bind_tools(nb::class_<Planner>& type) {
  type.def(
          "design_cube",
          [](const Planner& self, std::string_view sql, std::string_view writer, const Texts& readers,
             const Texts& sketches) {
            return design_cube(self.catalog(), sql, cube_options(writer, readers, sketches)).value();
          },
          WithoutGil())
      .def(
          "propose_cubes",
          [](const Planner& self, const Texts& queries, std::string_view writer, const Texts& readers, size_t most) {
            std::vector<LoggedQuery> log;
            for (const std::string& sql : queries) log.push_back({sql});
            return propose_cubes(self, log, cube_options(writer, readers, {}), most).value();
          },
          WithoutGil())
      .def(
          "run_golden_file",
          [](const Planner& self, const std::string& path, bool update,
             const std::function<bool(size_t, std::string_view)>& select) {
            Texts failures;
            for (const GoldenBlock& block : run_golden_file(path, self, {update, select}).value())
              failures.push_back(block.failure);
            return failures;
          },
          WithoutGil());
}

}  // namespace

void bind_planner(nb::module_& module) {
  bind_context(module);
  bind_plan(module);
  nb::class_<Planner> type(module, "Planner");
  type.def(
          "__init__",
          [](Planner* self, const Catalog& catalog, const TextPairs& settings, const PolicyProvider& policies) {
            Planner planner(catalog);
            planner.set_settings(settings_of(settings)).value();
            if (policies) planner.set_policy_provider(as_callback(policies, "tufa.Policy"));
            new (self) Planner(std::move(planner));
          },
          "catalog"_a, "settings"_a, "policies"_a.none())
      .def("with_settings",
           [](const Planner& self, const TextPairs& stronger) {
             Planner other = self.fork();
             Settings settings = self.settings();
             settings.override_with(settings_of(stronger));
             other.set_settings(settings).value();
             return other;
           })
      .def("meters", &Planner::meters);
  bind_queries(type);
  bind_tools(type);
}

}  // namespace tufa::python
