// Switches approximation on in a running planner, as a broker would when its cluster config changes.
#include <tufa/tufa.h>

#include <iostream>

namespace {

void report(const char* when, const tufa::Planner& planner) {
  const tufa::Result<tufa::Plan> plan = planner.plan("SELECT day, COUNT(DISTINCT user_id) FROM visits GROUP BY day");
  std::cout << when << ": ";
  if (!plan) {
    std::cout << plan.error().to_string() << '\n';
  } else if (const std::optional<int64_t> bytes = plan->memory_bound()) {
    std::cout << "at most " << *bytes << " bytes" << (plan->approximate_function_applied() ? ", approximate\n" : "\n");
  } else {
    std::cout << "unbounded\n";
  }
}

}  // namespace

int main() try {
  tufa::Planner planner{tufa::Catalog::load("shop.sql").value()};
  report("before", planner);

  tufa::Settings cluster;
  cluster.set("use.approximate.function", "true").value();
  cluster.set("approximate.function.distinct.count.params", "threshold=1000;log2m=12").value();
  planner.set_cluster_settings(cluster).value();
  report("after", planner);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
