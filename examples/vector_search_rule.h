#pragma once

#include <tufa/tufa.h>

// The engine's distance between two vectors, and a table with an index on one.
inline tufa::Catalog vector_catalog() {
  tufa::Catalog catalog;
  catalog.add_ddl("CREATE TABLE documents (id BIGINT, title VARCHAR, embedding DOUBLE[] NOT NULL)").value();
  catalog
      .add_function(tufa::ScalarFunction{
          .name = "distance", .argument_types = {"DOUBLE ARRAY", "DOUBLE ARRAY"}, .return_type = "DOUBLE"})
      .value();
  return catalog;
}

// ORDER BY distance(embedding, target) LIMIT k needs only each worker's k nearest rows, which its index finds. The Sort
// stays above, to choose among those.
inline tufa::Rule vector_search_rule() {
  const auto rewrite = [](const tufa::Operator& sort, tufa::Rewriter& rewriter) -> std::optional<tufa::Operator> {
    const tufa::Operator project = sort.inputs()[0];
    const std::vector<tufa::Ordering> order = sort.order();
    const std::optional<tufa::Expression> count = sort.limit();
    if (project.name() != "Project" || order.size() != 1 || !count || sort.offset()) return std::nullopt;
    const tufa::Operator scan = project.inputs()[0];
    if (scan.table() != "documents") return std::nullopt;
    if (order[0].descending || order[0].nulls_first == true)
      return rewriter.decline("the index finds the nearest rows");
    for (const auto& [column, value] : project.computed()) {
      if (column != order[0].value || value.name() != "DISTANCE") continue;
      const tufa::Expression vector = value.args()[0];
      const tufa::Expression target = value.args()[1];
      if (vector.name() != "COLUMN" || !target.columns().empty() || target.is_volatile()) continue;
      const tufa::Operator search = rewriter.custom({.name = "VectorSearch",
                                                     .inputs = {scan},
                                                     .args = {vector, target, *count},
                                                     .payload = "index=documents_hnsw",
                                                     .passes_input = true,
                                                     .needs = tufa::CustomOperator::Needs::Anywhere,
                                                     .rows = 100,
                                                     .memory_bytes = 1 << 20});
      return rewriter.with_inputs(sort, {rewriter.with_inputs(project, {search})});
    }
    return std::nullopt;
  };
  return {.name = "UseVectorIndex", .phase = "PRUNE", .matches = "Sort", .rewrite = rewrite};
}
