#pragma once

#include <tufa/catalog.h>
#include <tufa/context.h>
#include <tufa/lineage.h>
#include <tufa/plan.h>
#include <tufa/prepared.h>
#include <tufa/rule.h>
#include <tufa/settings.h>

#include <functional>
#include <map>
#include <memory>
#include <string_view>

namespace tufa {

namespace core {
class Engine;
}

// One call of Planner::plan.
struct QueryLogRecord {
  std::string query_template;  // Empty for a relation, or if the text could not be scanned.
  double planning_micros = 0;
  bool approximate_function_applied = false;
  bool from_cache = false;
  std::string error_code;  // Empty on success.
  std::string user = {};
};

// What a run of the plan measured in one stage.
struct StageActuals {
  int64_t id = 0;
  std::vector<std::string> columns = {};  // The names in its schema, by which another plan's figures are told apart.
  int64_t rows = 0;
  int64_t peak_state_bytes = 0;
};

struct ExplainOptions {
  enum class Format { Text, Dot, Html };

  // Stop after BIND or a phase of rules, such as FILTER_PUSHDOWN. Empty runs them all.
  std::string phase = {};
  Format format = Format::Text;
  bool trace = false;  // Fill in the diffs of the events.
  bool estimates = false;
  QueryContext context = {};               // For SQL. A relation has that of its builder.
  std::vector<StageActuals> actuals = {};  // For a page: of every stage, or of none.
};

// From text, dot or html, in any case.
TUFA_API Result<ExplainOptions::Format> explain_format_named(std::string_view name);

struct RuleEvent {
  std::string rule;
  std::string phase;
  bool fired = false;
  std::string reason;  // Why it declined.
  double micros = 0;
  std::string diff = {};
};

struct Explanation {
  std::string text;
  std::vector<RuleEvent> events;
  size_t diffs_left_out = 0;  // The last so many rules that fired have none, since all would take too much room.
};

// The time of a step of planning, such as PARSE or JOIN_ORDER, or of all tries of one rule within it.
struct StepTime {
  std::string step;
  std::string rule;  // Empty for the whole step.
  double micros = 0;
};

// A literal, or a list of literals after IN.
struct TemplateSlot {
  size_t offset = 0;  // In bytes of the query's text.
  size_t length = 0;
  bool is_text = false;
  std::vector<std::string> values;  // Digits, or text without its quotes.
  std::vector<std::string> guards;  // What about it the plan depends on.
};

struct Template {
  std::string text;
  std::vector<TemplateSlot> slots;
};

// Safe to share between threads. Each query sees one catalog and one set of settings from start to end.
class TUFA_API Planner {
 public:
  explicit Planner(const Catalog& catalog = {}, const Settings& settings = {});
  Planner(Planner&&) noexcept;
  Planner& operator=(Planner&&) noexcept;
  ~Planner();

  // `sql` is one query, after any number of SET statements that give its options.
  Result<Plan> plan(std::string_view sql) const;
  Result<Plan> plan(std::string_view sql, const QueryContext& context) const;
  // Checks a query that has parameters, and gives them their types.
  Result<Prepared> prepare(std::string_view sql, const QueryContext& context = {}) const;

  // It keeps the catalog and the settings as they are now. `options` are what SET statements would be.
  Result<Builder> builder(const QueryContext& context = {}, const Settings& options = {}) const {
    return make_builder(context, options, [](const Error& error) { throw BadResult(error); });
  }
  // What such a builder has made, which stays as it is. It bypasses the plan cache.
  Result<Plan> plan(const Operator& relation) const;
  Result<Explanation> explain(const Operator& relation, const ExplainOptions& options = {}) const;

  // Plans afresh, and tells what the rules did. It touches neither the cache, the meters nor the log.
  Result<Explanation> explain(std::string_view sql, const ExplainOptions& options = {}) const;
  // Plans afresh for some milliseconds, and gives median times. The last step is writing the JSON.
  Result<std::vector<StepTime>> profile(std::string_view sql) const;
  // What a statement reads, and each column's sources. It runs no rule, and touches neither cache, meters nor log.
  Result<Lineage> lineage(std::string_view sql) const;
  // One pass over the text: it needs no catalog, and does not check the syntax.
  Result<Template> normalize(std::string_view sql) const;
  // The same, but it plans the query to fill in the guards.
  Result<Template> normalize_with_guards(std::string_view sql) const;

  // Each takes effect at once for new queries. A change drops the cached plans that it may bear on.
  void set_catalog(const Catalog& catalog);
  // These two fail, and change nothing, if the settings name a rule that this planner lacks.
  Result<void> set_settings(const Settings& settings);
  Result<void> set_cluster_settings(const Settings& stronger);
  // It is tried after the built-in rules of its phase, and its every result is validated.
  Result<void> add_rule(const Rule& rule);
  // It stays through changes of catalog and settings. A query without a context has the empty user.
  void set_policy_provider(PolicyProvider provider);
  // Called at the end of each `plan` and `bind`, on its thread.
  void set_query_log(std::function<void(const QueryLogRecord&)> log);

  Catalog catalog() const;
  Settings settings() const;
  // The longest query that it takes, which query.max.text.bytes sets.
  size_t most_text_bytes() const;
  std::vector<std::string> rule_names() const;
  std::map<std::string, int64_t> meters() const;
  // Another planner with the same catalog, settings, rules and policies, and a cache and meters of its own.
  Planner fork() const;

 private:
  friend struct core::Access;
  // The library has a C++ runtime of its own, so what the host is to catch is thrown by the host's code.
  Result<Builder> make_builder(const QueryContext& context, const Settings& options, void (*raise)(const Error&)) const;

  std::shared_ptr<core::Engine> engine_;
};

}  // namespace tufa
