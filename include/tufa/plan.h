#pragma once

#include <tufa/physical.h>
#include <tufa/view.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tufa {

namespace core {
struct BoundPlan;
struct Access;
}  // namespace core

enum class Dialect { DuckDb, Spark, Trino, Postgres, Druid, Pinot, ClickHouse };

// From duckdb, spark, trino, postgres, druid, pinot or clickhouse, in any case.
TUFA_API Result<Dialect> dialect_named(std::string_view name);

// Who is to read a Substrait plan. Spec is the current specification, with tufa's extension.
enum class SubstraitTarget { Spec, DataFusion, Acero };

// From spec, datafusion or acero, in any case.
TUFA_API Result<SubstraitTarget> substrait_target_named(std::string_view name);

// A larger plan is neither written nor read. It is where many protobuf libraries stop.
inline constexpr size_t most_substrait_bytes = size_t{64} << 20;

struct ResultColumn {
  std::string name;
  std::string type;  // As SQL writes it.
  bool nullable = true;

  bool operator==(const ResultColumn&) const = default;
};

// A finished physical plan. It is immutable, cheap to copy, safe to share between threads, and outlives its Planner.
class TUFA_API Plan {
 public:
  std::vector<ResultColumn> result_schema() const;
  bool approximate_function_applied() const;
  // The worst case for aggregation state on one worker, or nothing if there is no bound.
  std::optional<int64_t> memory_bound() const;
  std::vector<std::string> warnings() const;
  bool from_cache() const;

  // The plan, typed, to walk where it lies. It is valid while this Plan or a copy of it lives.
  view::Plan view() const&;
  view::Plan view() const&& = delete;

  // On one line. With Dialect::DuckDb, each stage also has its SQL.
  Result<std::string> to_json(std::optional<Dialect> stage_sql = std::nullopt) const;
  // The same as values of its own, which outlive the plan.
  Result<physical::Plan> to_physical(std::optional<Dialect> stage_sql = std::nullopt) const;
  // A tree for people.
  Result<std::string> to_text() const;
  // The optimized query as one statement. What the dialect cannot say is an UNSUPPORTED error.
  Result<std::string> to_sql(Dialect dialect) const;
  // The whole query for one node, as the bytes of a Substrait plan. What the target lacks is an UNSUPPORTED error.
  Result<std::string> to_substrait(SubstraitTarget target) const;
  // One such plan for each of the view's stages, in their order. It reads its inputs as tables with their names.
  Result<std::vector<std::string>> to_substrait_stages(SubstraitTarget target) const;

 private:
  friend struct core::Access;
  explicit Plan(std::shared_ptr<const core::BoundPlan> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const core::BoundPlan> plan_;
};

}  // namespace tufa
