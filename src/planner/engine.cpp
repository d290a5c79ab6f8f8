#include "planner/engine.h"

#include <chrono>
#include <cmath>

#include "base/callback.h"
#include "base/errors.h"
#include "base/interrupt.h"
#include "emit/json.h"
#include "emit/text.h"
#include "parser/normalizer.h"
#include "planner/api/access.h"
#include "planner/setting_table.h"

namespace tufa::core {
namespace {

bool is_cacheable(const Request& request) {
  const Scanned& statement = request.statement;
  const Tok first = statement.tokens[0].kind;
  return first == Tok::SELECT || first == Tok::WITH || first == Tok::OPEN || first == Tok::VALUES ||
         first == Tok::TABLE || statement.is_word(statement.tokens[0], "INSERT") ||
         statement.is_word(statement.tokens[0], "CREATE");
}

// Evenly spaced, so that the rate holds exactly and a run can be repeated.
bool is_sampled(int64_t hit, double rate) {
  return rate > 0 && std::floor(static_cast<double>(hit) * rate) > std::floor(static_cast<double>(hit - 1) * rate);
}

std::string all_renderings(const BoundPlan& plan) {
  return plan.emit([](const PlanInstance& it) { return plan_json(it, true) + plan_text(it); });
}

std::string template_for_log(std::string_view sql, const Options& options) {
  const Result<std::string> text = guarded(sql, [&] {
    check_text_size(sql, options);
    Arena arena;
    const Workspace workspace(arena);
    return std::string(template_of(scan_request(sql).statement));
  });
  return text ? *text : "";
}

// A query that has failed already keeps its own error.
[[gnu::noinline]] void write_log(std::string_view sql, const Engine::Call& call,
                                 std::chrono::duration<double, std::micro> elapsed, Result<Plan>& result) {
  const std::string code = result ? "" : result.error().code;
  // Scanning the text again would put off the answer that was asked for at once.
  const bool was_stopped = code == name_of(Code::Cancelled) || code == name_of(Code::DeadlineExceeded);
  const QueryLogRecord record{was_stopped ? "" : template_for_log(sql, call.snapshot->options),
                              elapsed.count(),
                              result && result->approximate_function_applied(),
                              result && result->from_cache(),
                              code,
                              call.context.user};
  const Result<void> logged =
      guarded({}, [&] { call_back({Code::CallbackFailed, "the query log"}, [&] { call.snapshot->log(record); }); });
  if (result && !logged) result = logged.error();
}

std::shared_ptr<const BoundPlan> plan_afresh(std::string_view sql, const Engine::Call& call, bool records_guards) {
  const Snapshot& snapshot = *call.snapshot;
  return std::make_shared<BoundPlan>(
      BoundPlan::fresh(compile(sql, snapshot.catalog, snapshot.options, *snapshot.rules,
                               {.records_guards = records_guards, .requester = snapshot.requester_for(call.context)})));
}

void evict(const CompiledPlan& plan, const Engine::Call& call) {
  call.snapshot->cache->evict(PlanCache::key_of(plan.request.statement, plan.identity()));
}

// Counts the hit, and compares a sample of hits with fresh plans.
std::shared_ptr<const BoundPlan> accept_hit(std::shared_ptr<ReusedPlan> hit, std::string_view sql,
                                            const Engine::Call& call) {
  if (!hit->finish()) {
    call.count(Meter::CacheMiss);
    evict(*hit->compiled, call);
    return plan_afresh(sql, call, false);
  }
  if (!is_sampled(call.count(Meter::CacheHit), call.snapshot->options.cache_verification_rate)) return hit;
  const auto discredit = [&] {
    call.count(Meter::CacheVerificationFailure);
    evict(*hit->compiled, call);
  };
  std::shared_ptr<const BoundPlan> fresh;
  try {
    fresh = plan_afresh(sql, call, false);
  } catch (const Failure&) {
    discredit();
    throw;
  }
  const auto rendered = [](const BoundPlan& plan) {
    const Result<std::string> text = guarded({}, [&] { return all_renderings(plan); });
    return text ? *text : text.error().message;
  };
  const bool agree = rendered(*hit) == rendered(*fresh);
  Workspace::check_interrupt();
  if (agree) return hit;
  discredit();
  return fresh;
}

std::shared_ptr<const BoundPlan> plan_through_cache(std::string_view sql, const Engine::Call& call) {
  const Snapshot& snapshot = *call.snapshot;
  check_text_size(sql, snapshot.options);
  auto probe = std::make_shared<ReusedPlan>(static_cast<size_t>(snapshot.options.planning_bytes));
  const Workspace workspace(probe->arena);
  const std::string identity = identity_of(call.context);
  if (snapshot.cache->find_by_text(sql, identity, *probe)) return accept_hit(probe, sql, call);

  const Request request = scan_request(keep(sql));
  const Options* options = &snapshot.options;
  if (!request.options.empty()) {
    const auto* requested = make<RequestOptions>(apply_options(request, snapshot.options));
    options = &requested->options;
    probe->passed = requested->passed;
    probe->warnings = requested->warnings;
  }
  if (!options->use_cache || !is_cacheable(request)) return plan_afresh(sql, call, false);

  const std::string_view key = PlanCache::key_of(request.statement, identity);
  const PlanCache::Outcome outcome = snapshot.cache->find(key, request.statement, *options, *probe);
  if (outcome == PlanCache::Outcome::Hit) return accept_hit(probe, sql, call);
  const bool is_miss = outcome == PlanCache::Outcome::Miss;
  if (is_miss) call.count(Meter::CacheMiss);
  std::shared_ptr<const BoundPlan> fresh = plan_afresh(sql, call, is_miss);
  if (!is_miss || !snapshot.cache->store(key, fresh->compiled)) call.count(Meter::CacheUncacheable);
  return fresh;
}

}  // namespace

Engine::Engine(const tufa::Catalog& catalog, const Settings& settings) {
  publish(std::make_shared<Snapshot>(Snapshot{.catalog = Access::tables(catalog), .process = settings}), false);
}

void Engine::publish(const std::shared_ptr<Snapshot>& snapshot, bool checks_rule_names) {
  Arena arena;
  const Workspace workspace(arena);
  Options& options = snapshot->options = {};
  for (const auto& [settings, level] :
       {std::pair(&snapshot->process, SettingLevel::Process), std::pair(&snapshot->cluster, SettingLevel::Cluster)}) {
    for (const auto& [key, value] : Access::values(*settings))
      apply_setting(*find_setting(key), value, level, {}, options);
  }
  if (checks_rule_names) snapshot->rules->switched_off(options);
  if (snapshot->cache == nullptr && options.cache_enabled) {
    snapshot->cache = std::make_shared<PlanCache>(snapshot->catalog, static_cast<size_t>(options.cache_templates),
                                                  static_cast<size_t>(options.cache_bytes));
  }
  // All that may fail or take long is done outside the locks, and so is releasing the old state.
  std::vector<std::shared_ptr<const Snapshot>> copies(ThreadSeat::count());
  for (auto& copy : copies) copy = with_own_count(snapshot);
  auto next = copies.begin();
  locals_.with_all_at_once([&](Local& local) { local.snapshot.swap(*next++); });
}

std::shared_ptr<const Snapshot> Engine::snapshot() const {
  return locals_.with_own([](const Local& local) { return local.snapshot; });
}

void Engine::change(FunctionRef<void(Snapshot&)> edit) {
  const std::scoped_lock lock(changing_);
  const std::shared_ptr<const Snapshot> old = snapshot();
  const auto changed = std::make_shared<Snapshot>(*old);
  edit(*changed);
  const bool has_new_settings = changed->process != old->process || changed->cluster != old->cluster;
  if (has_new_settings || changed->rules != old->rules || changed->policies != old->policies) changed->cache = nullptr;
  // There is no telling what an engine's own rules have read.
  if (changed->cache != nullptr && changed->catalog != old->catalog &&
      (changed->rules != RuleSet::builtin() || !changed->cache->move_to(changed->catalog)))
    changed->cache = nullptr;
  publish(changed, has_new_settings);
}

std::map<std::string, int64_t> Engine::meters() const {
  constexpr std::array<const char*, meter_count> names{"APPROXIMATE_FUNCTION_OVERRIDES", "QUERY_PLAN_CACHE_HIT",
                                                       "QUERY_PLAN_CACHE_MISS", "QUERY_PLAN_CACHE_UNCACHEABLE",
                                                       "QUERY_PLAN_CACHE_VERIFICATION_FAILURE"};
  std::map<std::string, int64_t> totals;
  locals_.with_each([&](const Local& local) {
    for (size_t i = 0; i < meter_count; ++i) totals[names[i]] += local.meters[i];
  });
  const std::shared_ptr<PlanCache> cache = snapshot()->cache;
  totals["QUERY_PLAN_CACHE_SIZE"] = cache != nullptr ? static_cast<int64_t>(cache->size()) : 0;
  return totals;
}

Result<Plan> Engine::answer(std::string_view sql, const QueryContext& context, const Cancellation& cancellation,
                            MakePlan make_plan) const {
  using Clock = std::chrono::steady_clock;
  const Call call = locals_.with_own([&](Local& local) { return Call{local.snapshot, &local, context}; });
  const Snapshot& snapshot = *call.snapshot;
  const Clock::time_point start = snapshot.log ? Clock::now() : Clock::time_point();
  Result<Plan> result = guarded(sql, [&] {
    const Interrupt interrupt(cancellation);
    std::shared_ptr<const BoundPlan> plan = make_plan(call);
    if (plan->compiled->is_approximate()) call.count(Meter::ApproximateOverrides);
    return Access::wrap(std::move(plan));
  });
  if (snapshot.log) write_log(sql, call, Clock::now() - start, result);
  return result;
}

Result<Plan> Engine::plan(std::string_view sql, const QueryContext& context) const {
  return answer(sql, context, context.cancellation, [&](const Call& call) {
    return call.snapshot->cache != nullptr ? plan_through_cache(sql, call) : plan_afresh(sql, call, false);
  });
}

int64_t Engine::Call::count(Meter meter) const {
  return local->meters[static_cast<size_t>(meter)].fetch_add(1, std::memory_order_relaxed) + 1;
}

std::shared_ptr<ContextRequester> Snapshot::requester_for(const QueryContext& context) const {
  if (policies == nullptr && context.user.empty() && context.search_path.empty()) return nullptr;
  return std::make_shared<ContextRequester>(context, policies, options);
}

bool ReusedPlan::asks_engine_again() {
  if (!compiled->has_same_policies()) return false;
  try {
    write_pushed_queries();
  } catch (const Failure&) {
    // The connector's dialect cannot say these values. A fresh plan keeps them from it.
    pushed_queries.clear();
    return false;
  }
  return true;
}

}  // namespace tufa::core
