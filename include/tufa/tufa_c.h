#pragma once

// tufa for C, and for languages that call C. Strings are UTF-8 and end in NUL. Each char* that is returned is
// JSON, to be released with tufa_free; an error is {"error": {"code": ..., "message": ...}}. A function that has no
// answer of its own returns NULL on success. docs/c.md is the guide.

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): it is C.
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)
#include <tufa/export.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tufa_planner;
struct tufa_context;
struct tufa_plan;
struct tufa_prepared;
struct tufa_answer;

// NULL if there is no memory.
TUFA_API struct tufa_planner* tufa_create(void);
TUFA_API void tufa_destroy(struct tufa_planner* planner);

// These change nothing if they fail. Call them from one thread at a time.
TUFA_API char* tufa_add_catalog(struct tufa_planner* planner, const char* ddl_or_json);
TUFA_API char* tufa_configure(struct tufa_planner* planner, const char* key, const char* value);
TUFA_API char* tufa_add_function(struct tufa_planner* planner, const char* json);
// `provide` is asked, perhaps by several threads, for a table that the catalog lacks. `path` is a JSON list of any
// schema and the name. `release`, unless it is NULL, is given `data` once nothing can call `provide` any more.
TUFA_API char* tufa_set_table_provider(struct tufa_planner* planner,
                                       void (*provide)(void* data, const char* path, struct tufa_answer* answer),
                                       void* data, void (*release)(void* data));
// Within `provide`: the table as JSON, or an error. It is copied. With no call, there is no such table.
TUFA_API void tufa_answer_with(struct tufa_answer* answer, const char* json);

// Who asks, and until when. `user` may be NULL, and a timeout of 0 sets none. NULL if there is no memory.
TUFA_API struct tufa_context* tufa_context_create(const char* user, int64_t timeout_micros);
// From any thread. Calls with this context then fail with CANCELLED.
TUFA_API void tufa_context_cancel(struct tufa_context* context);
TUFA_API void tufa_context_destroy(struct tufa_context* context);

// Any number of threads may call all that follows at once. A context may be NULL. On an error, an output is NULL.

// The plan, or an error.
TUFA_API char* tufa_plan_json(const struct tufa_planner* planner, const char* sql);
// {"text": ...}. The format is text, dot or html. The phase to stop after may be NULL.
TUFA_API char* tufa_explain(const struct tufa_planner* planner, const char* sql, const char* format, const char* phase,
                            const struct tufa_context* context);
TUFA_API char* tufa_lineage(const struct tufa_planner* planner, const char* sql);

// A plan and a prepared query outlive their planner.
TUFA_API char* tufa_plan_sql(const struct tufa_planner* planner, const char* sql, const struct tufa_context* context,
                             struct tufa_plan** plan);
TUFA_API char* tufa_plan_substrait(const struct tufa_planner* planner, const void* bytes, size_t size,
                                   const struct tufa_context* context, struct tufa_plan** plan);
TUFA_API void tufa_plan_destroy(struct tufa_plan* plan);

// With the dialect duckdb in place of NULL, each stage also has its SQL.
TUFA_API char* tufa_to_json(const struct tufa_plan* plan, const char* stage_dialect);
// {"sql": ...}
TUFA_API char* tufa_to_sql(const struct tufa_plan* plan, const char* dialect);
// The target is spec, datafusion or acero. Release the bytes with tufa_free.
TUFA_API char* tufa_to_substrait(const struct tufa_plan* plan, const char* target, char** bytes, size_t* size);

TUFA_API char* tufa_prepare(const struct tufa_planner* planner, const char* sql, const struct tufa_context* context,
                            struct tufa_prepared** prepared);
// {"parameters": [{"name": ..., "type": ...}], "resultSchema": [...]}
TUFA_API char* tufa_describe(const struct tufa_prepared* prepared);
// `values` is a JSON list. Give decimals, dates and times as strings. Of the context, only its end counts.
TUFA_API char* tufa_bind(const struct tufa_prepared* prepared, const char* values, const struct tufa_context* context,
                         struct tufa_plan** plan);
TUFA_API void tufa_prepared_destroy(struct tufa_prepared* prepared);

TUFA_API void tufa_free(char* json);

#ifdef __cplusplus
}
#endif
