#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/limits.h"
#include "types/engine.h"

namespace tufa::core {

// Where a setting came from, weakest first.
enum class SettingLevel : uint8_t { Default, Process, Cluster, Table, Query };

// Whose meaning the SQL has.
enum class InputDialect : uint8_t { Standard, Pinot, Postgres };

struct NamedDialect {
  std::string_view name;
  InputDialect dialect;
};
inline constexpr std::array<NamedDialect, 3> input_dialects{
    {{"standard", InputDialect::Standard}, {"pinot", InputDialect::Pinot}, {"postgres", InputDialect::Postgres}}};

// Where NULL sorts if ORDER BY does not say: as the highest or the lowest value, or first or last in either direction.
enum class NullOrder : uint8_t { High, Low, First, Last };

// All the settings that one query sees. docs/settings.md describes them.
struct Options : Limits {
  bool use_approximate_function = false;
  SettingLevel approximate_level = SettingLevel::Default;
  std::string_view distinct_count_params;
  std::string_view percentile_params;

  InputDialect dialect = InputDialect::Standard;
  NullOrder null_order = NullOrder::High;
  bool exact_quoted_names = false;
  bool divides_decimals_exactly = false;
  std::string_view time_zone = "UTC";
  std::string_view locked_settings;

  int64_t groups_limit = 100'000;
  bool error_on_groups_limit = true;
  int64_t value_bytes = 512;
  int64_t aggregation_bytes = 0;  // Zero: no budget.
  bool require_bounded_memory = false;

  bool multistage = true;
  bool single_node = false;
  int64_t workers = 4;
  int64_t broadcast_rows = 1'000'000;
  double cost_per_row = 1;
  double cost_per_byte_moved = 0.1;
  double cost_per_byte_held = 0.005;
  std::optional<Target> sql_target;  // The engine whose SQL the plan is to become.
  bool keep_join_order = false;
  bool transfers_keys = true;
  bool uses_materialized_views = false;
  bool trust_layout_hints = false;
  std::string_view skipped_rules;
  std::string_view used_rules;
  bool validate = false;
  bool states_estimates = false;

  bool cache_enabled = false;
  bool use_cache = true;
  int64_t cache_templates = 1000;
  int64_t cache_bytes = int64_t{256} << 20;
  double cache_verification_rate = 0;

  // What estimates divide the rows among.
  double parallelism() const { return single_node ? 1 : static_cast<double>(workers); }

  // Takes all the settings that bear on what a text of SQL means.
  void take_meaning_of(const Options& other) {
    dialect = other.dialect;
    null_order = other.null_order;
    divides_decimals_exactly = other.divides_decimals_exactly;
    time_zone = other.time_zone;
  }

  bool operator==(const Options&) const = default;
};

}  // namespace tufa::core
