#pragma once

#include "cubes/choice.h"
#include "cubes/definition.h"

// The tables that a cube is stored in, and what is written for each.
namespace tufa::core {

struct PlannedColumn {
  std::string name;
  size_t item;
  size_t call = 0;
  const Component* component = nullptr;
  std::optional<SketchChoice> sketch = {};  // With neither, it is a dimension or a call's argument.
};

struct PlannedTable {
  std::vector<Name> path;
  std::vector<PlannedColumn> columns;
  bool ships_rows = false;  // The writer leaves the facts ungrouped, for a store to roll up as it ingests them.
};

struct CubeSource {
  const Catalog& catalog;
  const Scanned& statement;
  size_t first_token;
  const CubeEngines& engines;
};

// CREATE TABLE ... AS in the writer's SQL.
std::string build_statement(const PlannedTable& table, const CubeSource& source);
// Its part of the catalog fragment.
nlohmann::json catalog_entry(const PlannedTable& table, const CubeDefinition& definition, const CubeEngines& engines);
// The parts of Druid's ingestion spec that depend on the cube.
nlohmann::json druid_ingestion(const PlannedTable& table, const CubeDefinition& definition, const Query& query);

}  // namespace tufa::core
