// An extension of DuckDB with the example engine's accumulators, since Python can give DuckDB no aggregate. tufa.dask
// loads it, and calls the first two functions here around each task, on the thread that runs the task.
#include <nlohmann/json.hpp>

#include "memory_limits.h"

duckdb_ext_api_v1 duckdb_ext_api{};

namespace {

struct RunningTask {
  tufa::physical::Plan plan;
  engine::Task task;
};

thread_local std::unique_ptr<RunningTask> running;
// What was returned last.
thread_local std::string answer;

const char* answer_with(const std::function<std::string()>& work) {
  try {
    answer = work();
  } catch (const engine::Failure& failure) {
    answer = failure.error.to_json();
  } catch (const std::exception& error) {
    answer = tufa::Error{"ENGINE_ERROR", error.what()}.to_json();
  }
  return answer.c_str();
}

}  // namespace

extern "C" {

// Takes a plan with one stage. Gives {"sql": ...}, which is what to run, or an error.
TUFA_API const char* tufa_begin_task(const char* json) {
  return answer_with([&] {
    running = std::make_unique<RunningTask>(engine::checked(tufa::physical::Plan::from_json(json)));
    const tufa::physical::Stage& stage = running->plan.stages.at(0);
    running->task = {"stage " + std::to_string(stage.id), tufa::runtime::Budget(engine::budget_bytes(running->plan)),
                     engine::accumulator_limits(running->plan, stage)};
    engine::Task::current = &running->task;
    const std::string sql = stage.accumulator_sql.value_or(stage.sql.value_or(""));
    return nlohmann::json{{"sql", engine::with_size_checks(stage, sql)}}.dump();
  });
}

// Takes DuckDB's message if the task failed, or else NULL. Gives {"peakStateBytes": ...}, or an error.
TUFA_API const char* tufa_end_task(const char* failure) {
  return answer_with([&] {
    const std::unique_ptr<RunningTask> done = std::move(running);
    engine::Task::current = nullptr;
    if (failure == nullptr) return nlohmann::json{{"peakStateBytes", done->task.budget.peak()}}.dump();
    return engine::explained(done->task.error.value_or(tufa::Error{"ENGINE_ERROR", failure}), done->plan,
                             done->task.name)
        .to_json();
  });
}

TUFA_API bool accumulators_init_c_api(duckdb_extension_info info, duckdb_extension_access* access) {
  const auto* api = static_cast<const duckdb_ext_api_v1*>(access->get_api(info, DUCKDB_EXTENSION_API_VERSION_STRING));
  if (api == nullptr) return false;
  // Each database gives the same, and other threads may be reading it.
  [[maybe_unused]] static const bool is_set = (duckdb_ext_api = *api, true);
  try {
    engine::register_accumulators(engine::Connection(*access->get_database(info)));
    return true;
  } catch (const engine::Failure& failure) {
    access->set_error(info, failure.error.message.c_str());
    return false;
  }
}
}
