// Writes a query as a Substrait plan, then reads that with no catalog and distributes it.
#include <tufa/tufa.h>

#include <iostream>

int main() try {
  const tufa::Planner shop{tufa::Catalog::load("shop.sql").value()};
  const tufa::Plan plan = shop.plan("SELECT country, COUNT(*) AS n FROM customers GROUP BY country").value();
  const std::string bytes = plan.to_substrait(tufa::SubstraitTarget::Spec).value();

  const tufa::Planner planner;
  tufa::Builder builder = planner.builder().value();
  std::cout << planner.plan(builder.substrait(bytes)).value().to_text().value();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
