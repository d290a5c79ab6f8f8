#pragma once

#include <memory>

#include "catalog/catalog.h"
#include "emit/stencil.h"
#include "parser/parser.h"
#include "parser/request.h"
#include "physical/lower.h"
#include "planner/requester.h"
#include "rules/driver.h"

namespace tufa::core {

// What a query's SET statements come to.
struct RequestOptions {
  Options options;
  List<PassedOption> passed;
  List<std::string_view> warnings;
};

RequestOptions apply_options(const Request& request, const Options& defaults);

// A planned query, with all that it points to. But for its stencils, it does not change once it is made.
struct CompiledPlan {
  explicit CompiledPlan(size_t most_bytes) : arena(most_bytes) {}

  Arena arena;
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<ContextRequester> requester;  // Null without a context or a provider of policies.
  std::shared_ptr<const void> builder;          // Of a relation, whose expressions the plan shares.
  std::string_view text;
  Request request;
  RequestOptions requested;
  List<Spelling> spellings;
  std::optional<List<Token>> literal_places;
  const Query* query = nullptr;
  List<Shared*> shared;
  const lowered::Plan* lowered = nullptr;  // Without stages, if planning stopped early.
  Stencils stencils;

  // So that a stencil takes no more memory than the plan, which is what the cache counts.
  size_t most_stencil_bytes() const { return arena.heap_bytes(); }
  std::string_view identity() const { return requester != nullptr ? requester->identity : std::string_view(); }
  bool has_same_policies() const { return requester == nullptr || requester->has_same_policies(); }
  bool is_approximate() const { return !lowered->approximated.empty(); }
};

struct CompileMode {
  bool records_guards = false;
  std::optional<Phase> last_phase = Phase::PostLogical;  // None stops after binding.
  RuleObserver* observer = nullptr;
  ClauseObserver* clause_observer = nullptr;
  std::shared_ptr<ContextRequester> requester = {};
  // For a prepared query: gives the values for its parameters. The guards are then on those alone.
  const FunctionRef<List<Value>(const Query&)>* parameters = nullptr;
};

// The one way from text to a plan.
std::shared_ptr<const CompiledPlan> compile(std::string_view sql, const std::shared_ptr<const Catalog>& catalog,
                                            const Options& defaults, const RuleSet& rules,
                                            const CompileMode& mode = {});

// All of `compile` that follows binding, in the plan's workspace.
void optimize_and_lower(Query& query, const RuleSet& rules, const CompileMode& mode, Span span, CompiledPlan& plan);

// Copies their text to the current workspace, since a plan may outlive the settings.
void keep_texts(Options& options);

// A compiled plan with one query's literals and options.
struct BoundPlan {
  std::shared_ptr<const CompiledPlan> compiled;
  List<Value> values;
  List<PassedOption> passed;
  List<std::string_view> warnings;
  bool from_cache = false;
  std::vector<std::string> pushed_queries = {};  // For each ConnectorScan, with these values. The view points to them.

  static BoundPlan fresh(std::shared_ptr<const CompiledPlan> compiled);
  void write_pushed_queries();
  PlanInstance instance() const { return {compiled->lowered, values, passed, warnings}; }
  // The same before exchanges, in the current workspace.
  PlanInstance logical_instance(Labels labels = Labels::Unique) const;

  // For a plan that is used again: its bytes from a stencil, which `cut` makes from the plan's own literals.
  using CutStencil = FunctionRef<std::unique_ptr<Stencil>(const BoundPlan& own)>;
  std::optional<std::string> from_stencil(size_t form, CutStencil cut) const;

  // Runs an emitter in a workspace of its own.
  template <class Emit>
  auto emit(Emit&& write) const {
    const Options& options = compiled->query->options;
    alignas(Arena::alignment) char buffer[4096];
    Arena scratch(buffer, sizeof buffer, static_cast<size_t>(options.planning_bytes));
    const Workspace workspace(scratch, static_cast<size_t>(options.stack_bytes));
    return write(instance());
  }
};

}  // namespace tufa::core
