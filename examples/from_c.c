// The C API: a table on demand, a function, a prepared query, each form of the plan, and cancellation.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tufa/tufa_c.h>

static void must(char* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", error);
  abort();
}

static void show(char* json) {
  printf("%s\n", json);
  tufa_free(json);
}

static void provide(void* data, const char* path, struct tufa_answer* answer) {
  if (strcmp(path, "[\"visits\"]") == 0) tufa_answer_with(answer, data);
}

int main(void) {
  char visits[] =
      "{\"rows\": 5000000, \"columns\": [{\"name\": \"day\", \"type\": \"DATE\"}, {\"name\": \"page\", \"type\": "
      "\"VARCHAR\"}]}";
  struct tufa_planner* planner = tufa_create();
  must(tufa_set_table_provider(planner, provide, visits, NULL));
  must(tufa_add_function(planner,
                         "{\"name\": \"SITE_OF\", \"argumentTypes\": [\"VARCHAR\"], \"returnType\": \"VARCHAR\"}"));
  show(tufa_explain(planner, "SELECT SITE_OF(page) FROM visits", "text", NULL, NULL));
  show(tufa_lineage(planner, "SELECT MAX(day) AS last FROM visits"));

  struct tufa_prepared* query = NULL;
  struct tufa_plan* plan = NULL;
  must(tufa_prepare(planner, "SELECT page FROM visits WHERE day > ?", NULL, &query));
  show(tufa_describe(query));
  must(tufa_bind(query, "[\"2026-01-01\"]", NULL, &plan));
  show(tufa_to_sql(plan, "postgres"));

  char* bytes = NULL;
  size_t size = 0;
  must(tufa_to_substrait(plan, "spec", &bytes, &size));
  tufa_plan_destroy(plan);
  must(tufa_plan_substrait(planner, bytes, size, NULL, &plan));
  show(tufa_to_json(plan, "duckdb"));
  tufa_plan_destroy(plan);
  tufa_free(bytes);

  struct tufa_context* context = tufa_context_create("kim", 0);
  tufa_context_cancel(context);
  show(tufa_plan_sql(planner, "SELECT COUNT(*) FROM visits", context, &plan));
  tufa_context_destroy(context);
  tufa_prepared_destroy(query);
  tufa_destroy(planner);
  return 0;
}
