#include <cxxabi.h>
#include <tufa/planner.h>
#include <tufa/tufa_c.h>

#include <cstdlib>
#include <cstring>

struct tufa_planner {
  tufa::Planner planner;
};

namespace {

// What is returned when not even an error can be allocated. tufa_free knows it.
char out_of_memory[] = R"({"error":{"code":"LIMIT_EXCEEDED","message":"there is not enough memory"}})";

// `work` gives the JSON to return, or nothing for NULL.
template <class Work>
char* for_c(bool has_arguments, Work&& work) {
  try {
    const std::string json = has_arguments ? work() : tufa::Error{"BAD_CALL", "an argument is NULL"}.to_json();
    char* copy = json.empty() ? nullptr : strdup(json.c_str());
    return copy != nullptr || json.empty() ? copy : out_of_memory;
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (...) {
    return out_of_memory;
  }
}

}  // namespace

tufa_planner* tufa_create() {
  try {
    return new tufa_planner;
  } catch (...) {
    return nullptr;
  }
}

void tufa_destroy(tufa_planner* planner) { delete planner; }

char* tufa_add_catalog(tufa_planner* planner, const char* ddl_or_json) {
  return for_c(planner != nullptr && ddl_or_json != nullptr, [&]() -> std::string {
    tufa::Catalog catalog = planner->planner.catalog();
    if (const tufa::Result<void> added = catalog.add_text(ddl_or_json); !added) return added.error().to_json();
    planner->planner.set_catalog(catalog);
    return {};
  });
}

char* tufa_configure(tufa_planner* planner, const char* key, const char* value) {
  return for_c(planner != nullptr && key != nullptr && value != nullptr, [&]() -> std::string {
    tufa::Settings settings = planner->planner.settings();
    tufa::Result<void> done = settings.set(key, value);
    if (done) done = planner->planner.set_settings(settings);
    return done ? "" : done.error().to_json();
  });
}

char* tufa_plan_json(const tufa_planner* planner, const char* sql) {
  return for_c(planner != nullptr && sql != nullptr, [&] {
    const tufa::Result<tufa::Plan> plan = planner->planner.plan(sql);
    const tufa::Result<std::string> json = plan ? plan->to_json() : plan.error();
    return json ? *json : json.error().to_json();
  });
}

void tufa_free(char* json) {
  if (json != out_of_memory) std::free(json);
}
