#pragma once

#include <tufa/runtime.h>
#include <tufa/tufa.h>

#include "parser/normalizer.h"
#include "parser/parser.h"
#include "parser/rescan.h"

// Any bytes may be refused. None may crash, and none may break what is checked here: each target returns
// what is wrong, or nothing. The unit tests run them too.
namespace tufa::fuzz {

inline std::vector<std::string> statements_of(std::string_view bytes, size_t chunk) {
  StatementReader reader;
  std::vector<std::string> statements;
  const auto drain = [&] {
    while (const std::optional<Statement> statement = reader.next()) statements.push_back(statement->text);
  };
  for (size_t position = 0; position < bytes.size(); position += chunk) {
    reader.feed(bytes.substr(position, chunk));
    drain();
  }
  reader.finish();
  drain();
  return statements;
}

inline std::string fuzz_scanner(std::string_view bytes) {
  // Text with these bytes may pass for UTF-16 in one piece and not in another.
  const bool may_be_wide = bytes.find_first_of(std::string_view("\0\xFE\xFF", 3)) != std::string_view::npos;
  if (statements_of(bytes, 3) != statements_of(bytes, bytes.size()) && !may_be_wide)
    return "chunks change the statements";
  core::Arena arena;
  const core::Workspace workspace(arena);
  try {
    const core::Scanned scanned = core::Scanner(bytes).next_statement();
    core::template_of(scanned);
    const auto places = core::literal_places(scanned);
    const auto again = places ? core::rescan(bytes, bytes, *places) : scanned.literals.list();
    return again && std::ranges::equal(*again, scanned.literals, core::identical) ? "" : "a rescan differs";
  } catch (const core::Failure& failure) {
    return failure.code == core::Code::Internal ? failure.message : "";
  }
}

inline std::string fuzz_parser(std::string_view bytes) {
  core::Arena arena;
  const core::Workspace workspace(arena);
  try {
    return core::parse_query(core::Scanner(bytes).next_statement(), 0, 0, 200).query != nullptr ? "" : "no tree";
  } catch (const core::Failure& failure) {
    return failure.span.begin <= failure.span.end ? "" : "a span ends before it starts";
  }
}

template <class T>
std::string fault_in(const Result<T>& result) {
  return !result && result.error().code == "INTERNAL_ERROR" ? result.error().to_string() : "";
}

inline std::string faults_in_substrait(const Plan& plan) {
  std::string faults;
  for (const SubstraitTarget target : {SubstraitTarget::Spec, SubstraitTarget::DataFusion, SubstraitTarget::Acero})
    faults += fault_in(plan.to_substrait(target)) + fault_in(plan.to_substrait_stages(target));
  return faults;
}

// The binder, every rule under the validator, every emitter, and the cache against a fresh plan.
inline std::string fuzz_planner(std::string_view bytes) {
  const auto planner_with = [](const std::string& setting) {
    Catalog catalog = Catalog::load(TUFA_SOURCE_DIR "/tests/rows/schema.sql").value();
    catalog.add_file(TUFA_SOURCE_DIR "/tests/rows/layout.json").value();
    return Planner(catalog, Settings::parse("query.max.planning.bytes=8000000\nvalidatePlan=true\n" + setting).value());
  };
  static const Planner fresh = planner_with("");
  static const Planner cached = planner_with("query.plan.cache.enabled=true\nquery.plan.cache.size=200");
  const Result<Plan> plan = fresh.plan(bytes);
  if (!plan) return fault_in(plan);
  const Result<std::string> json = plan->to_json(Dialect::DuckDb);
  const Result<Plan> again = cached.plan(bytes);
  if (json && (!again || again->to_json(Dialect::DuckDb).value() != *json)) return "the cached plan differs";
  return fault_in(json) + fault_in(plan->to_text()) + fault_in(plan->to_sql(Dialect::DuckDb)) +
         faults_in_substrait(*plan);
}

// The reader, then every rule under the validator, and every writer.
inline std::string fuzz_substrait(std::string_view bytes) {
  static const Planner planner(Catalog::load(TUFA_SOURCE_DIR "/tests/rows/schema.sql").value(),
                               Settings::parse("query.max.planning.bytes=8000000\nvalidatePlan=true").value());
  try {
    Builder builder = planner.builder().value();
    const Plan plan = planner.plan(builder.substrait(bytes)).value();
    return fault_in(plan.to_json(Dialect::DuckDb)) + faults_in_substrait(plan);
  } catch (const BadResult& failure) {
    return fault_in(Result<void>(failure.error()));
  }
}

inline std::string fuzz_catalog(std::string_view bytes) {
  static const Catalog known = Catalog::load(TUFA_SOURCE_DIR "/examples/shop.sql").value();
  Catalog catalog = known;
  const Result<void> as_ddl = catalog.add_ddl(bytes);
  const Result<void> as_json = catalog.add_json(bytes);
  std::string faults = fault_in(as_ddl) + fault_in(as_json) + fault_in(Settings::parse(bytes));
  if (!as_ddl && !as_json) return faults;
  const Planner planner(catalog);
  return faults + fault_in(planner.plan("SELECT * FROM orders JOIN spending USING (customer_id) WHERE quantity > 3")) +
         fault_in(planner.plan("TABLE loose"));
}

// Bytes that a reader accepts can be merged, read out, written and read again.
inline std::string fuzz_states(std::string_view bytes) {
  using enum runtime::Format;
  for (const auto& [format, params] : {std::pair(ValueSet, ""),
                                       {ValueList, ""},
                                       {Hll, "log2m=9"},
                                       {Kll, "k=20"},
                                       {TDigest, "compression=10"},
                                       {SmartHll, "threshold=9"},
                                       {SmartTDigest, "threshold=9"}}) {
    const runtime::Aggregator aggregator = runtime::Aggregator::create({format, params}).value();
    runtime::Accumulator state = aggregator.start().value();
    if (const Result<void> read = state.merge_serialized(bytes); !read) {
      if (read.error().code != "BAD_STATE") return read.error().to_string();
      continue;
    }
    const std::string faults =
        fault_in(state.merge(state)) + fault_in(state.distinct_count()) + fault_in(state.quantile(0.3));
    const Result<void> again = aggregator.start().value().merge_serialized(state.serialize().value());
    if (!again || !faults.empty()) return again ? faults : again.error().to_string();
  }
  return "";
}

}  // namespace tufa::fuzz
