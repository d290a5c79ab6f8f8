#pragma once

#include <tufa/physical.h>

#include <deque>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>

#include "duck.h"
#include "memory_limits.h"

namespace engine {

struct StageReport {
  int64_t peak_state_bytes = 0;  // The largest on any worker.
  int64_t rows = 0;
  int64_t bytes = 0;  // Of those rows, where they were measured.
};

struct Outcome {
  Rows rows;
  std::map<int64_t, StageReport> stages;
};

// Workers are threads, each with a connection that sees its own share of every table.
class Cluster {
 public:
  // `layout` is a JSON catalog. Its partitionedBy and replicated say how to deal the rows out, where a plan does not.
  Cluster(const std::string& database, int workers, const nlohmann::json& layout);

  Outcome run(const tufa::physical::Plan& plan, bool measures);

 private:
  struct Layout {
    bool is_replicated = false;
    std::vector<std::string> partitioned_by = {};

    bool operator==(const Layout&) const = default;
  };
  struct StoredTable {
    std::string schema;
    std::string name;
    Layout given = {};
    std::optional<Layout> dealt = {};
  };

  void deal_out(StoredTable& table, const Layout& layout);
  void follow_layouts(const tufa::physical::Plan& plan);
  void check_support(const tufa::physical::Stage& stage, const tufa::physical::Node& node) const;
  std::vector<int> places_of(const tufa::physical::Stage& stage) const;
  std::string rows_received(const tufa::physical::Stage::Input& input, const tufa::physical::Plan& plan,
                            int place) const;
  int64_t run_task(const tufa::physical::Plan& plan, const tufa::physical::Stage& stage, int place, Rows& result);
  void measure(const tufa::physical::Stage& stage, StageReport& report);
  void clear();

  Owned<duckdb_database, duckdb_close> database_;
  int workers_;
  std::deque<Connection> places_;  // The workers', and last the one for stages that run once.
  std::set<std::string> functions_;
  std::vector<StoredTable> tables_;
};

}  // namespace engine
