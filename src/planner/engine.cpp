#include "planner/engine.h"

#include <chrono>
#include <cmath>

#include "base/errors.h"
#include "emit/json.h"
#include "emit/text.h"
#include "parser/normalizer.h"
#include "planner/api/access.h"
#include "planner/setting_table.h"

namespace tufa::core {
namespace {

// A hit keeps its values with it, in one allocation if they are few.
struct CacheProbe : BoundPlan {
  explicit CacheProbe(size_t most_bytes) : arena(buffer, sizeof buffer, most_bytes) {}

  Arena arena;
  alignas(Arena::alignment) char buffer[832];
};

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
    snapshot->cache = std::make_shared<PlanCache>(static_cast<size_t>(options.cache_templates),
                                                  static_cast<size_t>(options.cache_bytes));
  }
  locals_.with_each([&](Local& local) { local.snapshot = with_own_count(snapshot); });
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
  if (has_new_settings || changed->catalog != old->catalog || changed->rules != old->rules) changed->cache = nullptr;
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

std::shared_ptr<const BoundPlan> Engine::plan_afresh(std::string_view sql, const Snapshot& snapshot,
                                                     bool records_guards) const {
  return std::make_shared<BoundPlan>(
      BoundPlan::fresh(compile(sql, snapshot.catalog, snapshot.options, *snapshot.rules, {records_guards})));
}

std::shared_ptr<const BoundPlan> Engine::accept_hit(std::shared_ptr<BoundPlan> hit, std::string_view sql,
                                                    const Context& context) const {
  hit->from_cache = true;
  if (!is_sampled(context.count(Meter::CacheHit), context.snapshot->options.cache_verification_rate)) return hit;
  const auto discredit = [&] {
    context.count(Meter::CacheVerificationFailure);
    context.snapshot->cache->evict(template_of(hit->compiled->request.statement));
  };
  std::shared_ptr<const BoundPlan> fresh;
  try {
    fresh = plan_afresh(sql, *context.snapshot, false);
  } catch (const Failure&) {
    discredit();
    throw;
  }
  const auto rendered = [](const BoundPlan& plan) {
    const Result<std::string> text = guarded({}, [&] { return all_renderings(plan); });
    return text ? *text : text.error().message;
  };
  if (rendered(*hit) == rendered(*fresh)) return hit;
  discredit();
  return fresh;
}

std::shared_ptr<const BoundPlan> Engine::plan_through_cache(std::string_view sql, const Context& context) const {
  const Snapshot& snapshot = *context.snapshot;
  check_text_size(sql, snapshot.options);
  const auto probe = std::make_shared<CacheProbe>(static_cast<size_t>(snapshot.options.planning_bytes));
  const Workspace workspace(probe->arena);
  if (snapshot.cache->find_by_text(sql, *probe)) return accept_hit(probe, sql, context);

  const Request request = scan_request(keep(sql));
  const Options* options = &snapshot.options;
  if (!request.options.empty()) {
    const auto* requested = make<RequestOptions>(apply_options(request, snapshot.options));
    options = &requested->options;
    probe->passed = requested->passed;
    probe->warnings = requested->warnings;
  }
  if (!options->use_cache || !is_cacheable(request)) return plan_afresh(sql, snapshot, false);

  const std::string_view key = template_of(request.statement);
  const PlanCache::Outcome outcome = snapshot.cache->find(key, request.statement, *options, *probe);
  if (outcome == PlanCache::Outcome::Hit) return accept_hit(probe, sql, context);
  const bool is_miss = outcome == PlanCache::Outcome::Miss;
  if (is_miss) context.count(Meter::CacheMiss);
  std::shared_ptr<const BoundPlan> fresh = plan_afresh(sql, snapshot, is_miss);
  if (!is_miss || !snapshot.cache->store(key, fresh->compiled)) context.count(Meter::CacheUncacheable);
  return fresh;
}

Result<Plan> Engine::plan(std::string_view sql) const {
  using Clock = std::chrono::steady_clock;
  const Context context = locals_.with_own([](Local& local) { return Context{local.snapshot, &local}; });
  const Snapshot& snapshot = *context.snapshot;
  const Clock::time_point start = snapshot.log ? Clock::now() : Clock::time_point();
  Result<Plan> result = guarded(sql, [&] {
    std::shared_ptr<const BoundPlan> plan =
        snapshot.cache != nullptr ? plan_through_cache(sql, context) : plan_afresh(sql, snapshot, false);
    if (plan->compiled->is_approximate()) context.count(Meter::ApproximateOverrides);
    return Access::wrap(std::move(plan));
  });
  if (snapshot.log) {
    const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start;
    snapshot.log({template_for_log(sql, snapshot.options), elapsed.count(),
                  result && result->approximate_function_applied(), result && result->from_cache(),
                  result ? "" : result.error().code});
  }
  return result;
}

}  // namespace tufa::core
