#pragma once

#include <tufa/catalog.h>
#include <tufa/plan.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// docs/statistics.md is the guide.
namespace tufa {

struct AnalyzeOptions {
  Dialect dialect = Dialect::DuckDb;     // Or Postgres.
  std::vector<std::string> tables = {};  // Named as in a JSON catalog. All of them if there is none.
  // The size of a larger table's sample, or 0 for all its rows. By default 100,000, and fewer for a wide table.
  std::optional<int64_t> sample_rows = {};
  bool from_pg_stats = false;  // Read what PostgreSQL's ANALYZE has stored, and no table.
};

// Queries that measure the catalog's tables: one, unless PostgreSQL is to scan over 500 of them. Each yields a row for
// each of its tables, with one text for Catalog::add_json.
TUFA_API Result<std::vector<std::string>> analyze_queries(const Catalog& catalog, const AnalyzeOptions& options = {});

}  // namespace tufa
