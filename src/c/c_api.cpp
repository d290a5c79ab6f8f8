#include <tufa/builder.h>
#include <tufa/planner.h>
#include <tufa/tufa_c.h>

#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/thread_exit.h"
#include "c/c_json.h"

struct tufa_planner {
  tufa::Planner planner;
};

struct tufa_context {
  std::stop_source stop;
  tufa::QueryContext context;
};

struct tufa_plan {
  tufa::Plan plan;
};

struct tufa_prepared {
  tufa::Prepared prepared;
};

struct tufa_answer {
  std::optional<std::string> json;
  bool lacks_memory = false;
};

namespace {

// What is returned when not even an error can be allocated. tufa_free knows it.
char out_of_memory[] = R"({"error":{"code":"LIMIT_EXCEEDED","message":"there is not enough memory"}})";

char* copy_for_c(const std::string& json) {
  char* copy = json.empty() ? nullptr : strdup(json.c_str());
  return copy != nullptr || json.empty() ? copy : out_of_memory;
}

// `work` gives the JSON to return, or nothing for NULL. It takes the value of each Result, and so throws its error.
template <class Work>
char* for_c(std::initializer_list<const void*> required, Work&& work) {
  try {
    try {
      if (std::ranges::count(required, nullptr) > 0) throw tufa::BadResult({"BAD_CALL", "an argument is NULL"});
      if constexpr (std::is_void_v<decltype(work())>) {
        work();
        return nullptr;
      } else {
        return copy_for_c(work());
      }
    } catch (const tufa::BadResult& failure) {
      return copy_for_c(failure.error().to_json());
    }
  } catch (const tufa::core::ThreadExit&) {
    throw;
  } catch (...) {
    return out_of_memory;
  }
}

// For a function that makes an object.
template <class Handle, class Make>
char* make_for_c(Handle** output, std::initializer_list<const void*> required, Make&& make) {
  if (output == nullptr) return for_c({nullptr}, [] {});
  *output = nullptr;
  return for_c(required, [&] { *output = new Handle{make()}; });
}

template <class Edit>
void change_catalog(tufa_planner& handle, Edit&& edit) {
  tufa::Catalog catalog = handle.planner.catalog();
  edit(catalog);
  handle.planner.set_catalog(catalog);
}

tufa::QueryContext context_or_none(const tufa_context* handle) {
  return handle != nullptr ? handle->context : tufa::QueryContext();
}

std::string json_text(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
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
  return for_c({planner, ddl_or_json}, [&] {
    change_catalog(*planner, [&](tufa::Catalog& catalog) { catalog.add_text(ddl_or_json).value(); });
  });
}

char* tufa_configure(tufa_planner* planner, const char* key, const char* value) {
  return for_c({planner, key, value}, [&] {
    tufa::Settings settings = planner->planner.settings();
    settings.set(key, value).value();
    planner->planner.set_settings(settings).value();
  });
}

char* tufa_add_function(tufa_planner* planner, const char* json) {
  return for_c({planner, json}, [&] {
    change_catalog(*planner,
                   [&](tufa::Catalog& catalog) { tufa::core::add_function_from_json(catalog, json).value(); });
  });
}

char* tufa_set_table_provider(tufa_planner* planner, void (*provide)(void*, const char*, tufa_answer*), void* data,
                              void (*release)(void*)) {
  return for_c({planner, provide != nullptr ? planner : nullptr}, [&] {
    const std::shared_ptr<void> owned(data, [release](void* given) {
      if (release != nullptr) release(given);
    });
    const auto find = [provide, owned](const std::vector<std::string>& path) -> std::optional<tufa::TableDefinition> {
      tufa_answer answer;
      provide(owned.get(), json_text(path).c_str(), &answer);
      if (answer.lacks_memory) throw std::bad_alloc();
      if (!answer.json) return std::nullopt;
      const tufa::Result<tufa::TableDefinition> table = tufa::core::table_from_json(*answer.json);
      return table ? *table : throw std::runtime_error(table.error().message);
    };
    change_catalog(*planner, [&](tufa::Catalog& catalog) { catalog.set_table_provider(find); });
  });
}

void tufa_answer_with(tufa_answer* answer, const char* json) {
  if (answer == nullptr || json == nullptr) return;
  try {
    answer->json = json;
  } catch (const std::bad_alloc&) {
    answer->lacks_memory = true;
  }
}

tufa_context* tufa_context_create(const char* user, int64_t timeout_micros) {
  // Any longer time could overflow the clock.
  constexpr std::chrono::microseconds longest = std::chrono::years(100);
  try {
    auto handle = std::make_unique<tufa_context>();
    handle->context = {.user = user != nullptr ? user : "", .cancellation = {.stop = handle->stop.get_token()}};
    if (timeout_micros != 0) {
      handle->context.cancellation.deadline =
          std::chrono::steady_clock::now() + std::clamp(std::chrono::microseconds(timeout_micros), -longest, longest);
    }
    return handle.release();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void tufa_context_cancel(tufa_context* context) {
  if (context != nullptr) context->stop.request_stop();
}

void tufa_context_destroy(tufa_context* context) { delete context; }

char* tufa_plan_json(const tufa_planner* planner, const char* sql) {
  return for_c({planner, sql}, [&] { return planner->planner.plan(sql).value().to_json().value(); });
}

char* tufa_explain(const tufa_planner* planner, const char* sql, const char* format, const char* phase,
                   const tufa_context* context) {
  return for_c({planner, sql, format}, [&] {
    const tufa::ExplainOptions options{.phase = phase != nullptr ? phase : "",
                                       .format = tufa::explain_format_named(format).value(),
                                       .context = context_or_none(context)};
    return json_text({{"text", planner->planner.explain(sql, options).value().text}});
  });
}

char* tufa_lineage(const tufa_planner* planner, const char* sql) {
  return for_c({planner, sql}, [&] { return planner->planner.lineage(sql).value().to_json(); });
}

char* tufa_plan_sql(const tufa_planner* planner, const char* sql, const tufa_context* context, tufa_plan** plan) {
  return make_for_c(plan, {planner, sql}, [&] { return planner->planner.plan(sql, context_or_none(context)).value(); });
}

char* tufa_plan_substrait(const tufa_planner* planner, const void* bytes, size_t size, const tufa_context* context,
                          tufa_plan** plan) {
  return make_for_c(plan, {planner, bytes}, [&] {
    tufa::Builder builder = planner->planner.builder(context_or_none(context)).value();
    return planner->planner.plan(builder.substrait({static_cast<const char*>(bytes), size})).value();
  });
}

void tufa_plan_destroy(tufa_plan* plan) { delete plan; }

char* tufa_to_json(const tufa_plan* plan, const char* stage_dialect) {
  return for_c({plan}, [&] {
    return plan->plan
        .to_json(stage_dialect != nullptr ? std::optional(tufa::dialect_named(stage_dialect).value()) : std::nullopt)
        .value();
  });
}

char* tufa_to_sql(const tufa_plan* plan, const char* dialect) {
  return for_c({plan, dialect},
               [&] { return json_text({{"sql", plan->plan.to_sql(tufa::dialect_named(dialect).value()).value()}}); });
}

char* tufa_to_substrait(const tufa_plan* plan, const char* target, char** bytes, size_t* size) {
  if (bytes != nullptr) *bytes = nullptr;
  return for_c({plan, target, static_cast<const void*>(bytes), size}, [&] {
    const std::string written = plan->plan.to_substrait(tufa::substrait_target_named(target).value()).value();
    *bytes = static_cast<char*>(std::malloc(written.size()));
    if (*bytes == nullptr) throw std::bad_alloc();
    *size = written.copy(*bytes, written.size());
  });
}

char* tufa_prepare(const tufa_planner* planner, const char* sql, const tufa_context* context,
                   tufa_prepared** prepared) {
  return make_for_c(prepared, {planner, sql},
                    [&] { return planner->planner.prepare(sql, context_or_none(context)).value(); });
}

char* tufa_describe(const tufa_prepared* prepared) {
  return for_c({prepared}, [&] {
    nlohmann::ordered_json json{{"parameters", nlohmann::json::array()}, {"resultSchema", nlohmann::json::array()}};
    for (const tufa::Prepared::Parameter& parameter : prepared->prepared.parameters())
      json["parameters"].push_back({{"name", parameter.name}, {"type", parameter.type}});
    for (const tufa::ResultColumn& column : prepared->prepared.result_schema())
      json["resultSchema"].push_back({{"name", column.name}, {"type", column.type}, {"nullable", column.nullable}});
    return json_text(json);
  });
}

char* tufa_bind(const tufa_prepared* prepared, const char* values, const tufa_context* context, tufa_plan** plan) {
  return make_for_c(plan, {prepared, values}, [&] {
    return prepared->prepared
        .bind(tufa::core::constants_from_json(values).value(), context_or_none(context).cancellation)
        .value();
  });
}

void tufa_prepared_destroy(tufa_prepared* prepared) { delete prepared; }

void tufa_free(char* json) {
  if (json != out_of_memory) std::free(json);
}
