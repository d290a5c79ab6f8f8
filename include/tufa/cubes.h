#pragma once

#include <tufa/catalog.h>
#include <tufa/plan.h>

#include <string>
#include <vector>

// docs/cubes.md describes the JSON that these give.
namespace tufa {

class Planner;

struct CubeOptions {
  Dialect writer = Dialect::Spark;
  std::vector<Dialect> readers = {};
  std::vector<std::string> sketches = {};       // A family for the cube, such as KLL, or for one metric: p99=KLL.
  std::vector<std::string> sketch_tables = {};  // JSON texts that extend the table of sketches.
};

// For CREATE MATERIALIZED VIEW name AS SELECT ...: each metric's strategy, the statements that build the cube,
// and the fragment of a catalog that lets queries read it.
TUFA_API Result<std::string> design_cube(const Catalog& catalog, std::string_view sql, const CubeOptions& options);

struct LoggedQuery {
  std::string text;
  bool is_template = false;  // Its literals are masked, as in the planner's query log.
};

// The few cubes that would answer most of these queries, each with the share that it does answer and its size.
TUFA_API Result<std::string> propose_cubes(const Planner& planner, const std::vector<LoggedQuery>& log,
                                           const CubeOptions& options, size_t most_cubes = 5);

// Which engine writes and reads which sketch.
TUFA_API Result<std::string> sketch_table(const std::vector<std::string>& extensions = {});

}  // namespace tufa
