#pragma once

// tufa for C, and for languages that call C. Strings are UTF-8 and end in NUL. Each char* that is returned is
// JSON, to be released with tufa_free; an error is {"error": {"code": ..., "message": ...}}.

#include <tufa/api.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tufa_planner;

// NULL if there is no memory.
TUFA_API struct tufa_planner* tufa_create(void);
TUFA_API void tufa_destroy(struct tufa_planner* planner);

// These return NULL on success, and otherwise change nothing. Call them from one thread at a time.
TUFA_API char* tufa_add_catalog(struct tufa_planner* planner, const char* ddl_or_json);
TUFA_API char* tufa_configure(struct tufa_planner* planner, const char* key, const char* value);

// The plan, or an error. Any number of threads may call it at once.
TUFA_API char* tufa_plan_json(const struct tufa_planner* planner, const char* sql);

TUFA_API void tufa_free(char* json);

#ifdef __cplusplus
}
#endif
