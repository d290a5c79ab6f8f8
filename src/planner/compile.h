#pragma once

#include <memory>

#include "catalog/catalog.h"
#include "emit/plan_instance.h"
#include "parser/parser.h"
#include "parser/request.h"
#include "rules/driver.h"

namespace tufa::core {

// What a query's SET statements come to.
struct RequestOptions {
  Options options;
  List<PassedOption> passed;
  List<std::string_view> warnings;
};

RequestOptions apply_options(const Request& request, const Options& defaults);

// A planned query, with all that it points to. It does not change once it is made.
struct CompiledPlan {
  explicit CompiledPlan(size_t most_bytes) : arena(most_bytes) {}

  Arena arena;
  std::shared_ptr<const Catalog> catalog;
  std::string_view text;
  Request request;
  RequestOptions requested;
  List<Spelling> spellings;
  std::optional<List<Token>> literal_places;
  const Query* query = nullptr;
  List<Shared*> shared;
  const lowered::Plan* lowered = nullptr;  // Without stages, if planning stopped early.

  bool is_approximate() const { return !lowered->approximated.empty(); }
};

struct CompileMode {
  bool records_guards = false;
  std::optional<Phase> last_phase = Phase::PostLogical;  // None stops after binding.
  RuleObserver* observer = nullptr;
  ClauseObserver* clause_observer = nullptr;
};

// The one way from text to a plan.
std::shared_ptr<const CompiledPlan> compile(std::string_view sql, const std::shared_ptr<const Catalog>& catalog,
                                            const Options& defaults, const RuleSet& rules,
                                            const CompileMode& mode = {});

// A compiled plan with one query's literals and options.
struct BoundPlan {
  std::shared_ptr<const CompiledPlan> compiled;
  List<Value> values;
  List<PassedOption> passed;
  List<std::string_view> warnings;
  bool from_cache = false;

  static BoundPlan fresh(std::shared_ptr<const CompiledPlan> compiled);
  PlanInstance instance() const { return {compiled->lowered, values, passed, warnings}; }
  // The same before exchanges, in the current workspace.
  PlanInstance logical_instance() const;

  // Runs an emitter in a workspace of its own.
  template <class Emit>
  auto emit(Emit&& write) const {
    const Options& options = compiled->query->options;
    Arena scratch(static_cast<size_t>(options.planning_bytes));
    const Workspace workspace(scratch, static_cast<size_t>(options.stack_bytes));
    return write(instance());
  }
};

}  // namespace tufa::core
