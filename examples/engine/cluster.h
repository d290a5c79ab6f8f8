#pragma once

#include <tufa/physical.h>

#include <deque>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>

#include "duck.h"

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
  // `layout` is a JSON catalog. Its partitionedBy and replicated say how to deal the rows out.
  Cluster(const std::string& database, int workers, const nlohmann::json& layout);

  Outcome run(const tufa::physical::Plan& plan, bool measures);

 private:
  void deal_out(const std::string& schema, const std::string& table, const nlohmann::json& layout);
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
};

// Visits a node and all below it.
template <class Visit>
void for_each_node(const tufa::physical::Node& node, Visit&& visit) {
  visit(node);
  for (const tufa::physical::Node& input : node.inputs) for_each_node(input, visit);
}

}  // namespace engine
