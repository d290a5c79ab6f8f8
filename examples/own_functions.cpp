// An engine's own functions take part in typing, exchanges and the memory bound.
#include <tufa/tufa.h>

#include <iostream>

int main() try {
  tufa::Catalog catalog = tufa::Catalog::load("shop.sql").value();
  catalog
      .add_function(
          tufa::ScalarFunction{.name = "URL_HOST", .argument_types = {"VARCHAR"}, .return_type = "VARCHAR(253)"})
      .value();
  catalog
      .add_function(tufa::AggregateFunction{.name = "HISTOGRAM",
                                            .argument_types = {"DOUBLE"},
                                            .return_type = "BIGINT ARRAY",
                                            .intermediate_format = "BUCKETS_64",
                                            .state_bytes = 512})
      .value();
  const tufa::Planner planner(catalog);
  std::cout
      << planner.plan("SELECT url_host(page), histogram(latency_ms) FROM visits GROUP BY 1").value().to_text().value();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
