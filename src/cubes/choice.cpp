#include "cubes/choice.h"

#include <algorithm>

#include "catalog/json_place.h"

namespace tufa::core {
namespace {

// The type that the argument is cast to for this sketch, if it takes one that keeps distinct values distinct.
// Floating numbers do not go through text, which each engine writes differently.
std::optional<Type> item_for(const Json& sketch, Type argument) {
  if (family_of(sketch).estimates == Estimate::Quantile) return parse_type(sketch["items"][0].get<std::string>());
  const Type item = argument.is_integer() ? TypeId::BigInt : argument.is_floating() ? TypeId::Double : TypeId::Varchar;
  const bool is_taken = std::ranges::any_of(
      sketch["items"], [&](const Json& name) { return parse_type(name.get<std::string>()) == item; });
  const Type value = argument.innermost();
  const bool has_text_form =
      (value.is_primitive() || value.is_text_like()) && !value.is(TypeId::Varbinary) && !value.is(TypeId::Time);
  return is_taken && has_text_form ? std::optional(item) : std::nullopt;
}

// tufa answers in SQL, so a reader counts only if its SQL reads the sketch, unless the user asks for that sketch.
Strategy strategy_with(const Json& sketch, const CubeEngines& engines, bool is_wanted) {
  const auto all_readers = [&](const char* capability, const char* or_else = nullptr) {
    return std::ranges::all_of(engines.readers, [&](Target reader) {
      return capability_of(sketch, name_of(reader), capability) != nullptr ||
             (or_else != nullptr && capability_of(sketch, name_of(reader), or_else) != nullptr);
    });
  };
  if (!all_readers("read", is_wanted ? "load" : nullptr)) return Strategy::FactGrain;
  if (capability_of(sketch, name_of(engines.writer), "write") != nullptr) return Strategy::PreAggregated;
  return all_readers("ingest") ? Strategy::IngestTime : Strategy::FactGrain;
}

// Enlarges the sketch for a quantile near 0 or 1, until its rank error is at most half the distance to that end.
void fit_to_tail(SketchChoice& choice, double quantile) {
  const Family& family = family_of(*choice.sketch);
  const auto error = [&] { return family.error(static_cast<double>(choice.size), quantile); };
  const double tolerable = std::min(quantile, 1 - quantile) / 2;
  while (error() > tolerable && 2 * choice.size <= choice.sketch->value("largestSize", 0)) choice.size *= 2;
  const bool is_made_for_it = family.accuracy == Family::Accuracy::BestInTails;
  choice.reason += is_made_for_it ? format("; {} is most accurate in the tails", family.name)
                                  : format("; its size is {}, for the tail", choice.size);
  if (is_made_for_it && error() <= tolerable) return;
  choice.warnings.push_back(format("{} is {} the tail: p{:.6g} may lie anywhere from p{:.4g} to p{:.4g}", family.name,
                                   error() > tolerable ? "poor for" : "no more accurate in", 100 * quantile,
                                   100 * std::max(quantile - error(), 0.0), 100 * std::min(quantile + error(), 1.0)));
}

// Lower is better.
int rank_away_from_tails(Family::Accuracy accuracy) {
  switch (accuracy) {
    case Family::Accuracy::Uniform: return 0;
    case Family::Accuracy::BestInTails: return 1;
    case Family::Accuracy::Bulky: break;
  }
  return 2;
}

}  // namespace

std::string_view name_of(Strategy strategy) {
  switch (strategy) {
    case Strategy::PreAggregated: return "pre-aggregated";
    case Strategy::IngestTime: return "ingest-time";
    case Strategy::FactGrain: break;
  }
  return "fact-grain";
}

int rank_of(Strategy strategy) {
  switch (strategy) {
    case Strategy::PreAggregated: return 0;
    case Strategy::IngestTime: return 1;
    case Strategy::FactGrain: break;
  }
  return 2;
}

const Family& family_named(const SketchTable& table, std::string_view word) {
  if (const Family* family = find_family(word)) return *family;
  for (const Json& sketch : table.sketches()) {
    if (same_loose_name(sketch["name"].get<std::string>(), word)) return family_of(sketch);
  }
  fail(Code::BadSetting, {}, format("unknown sketch {}", excerpt(word)), format("the families are {}", family_names()));
}

SketchChoice choose_sketch(const SketchTable& table, const CubeEngines& engines, Estimate estimates, Type argument,
                           double quantile, std::string_view wanted) {
  const bool is_tail = estimates == Estimate::Quantile && std::min(quantile, 1 - quantile) < 0.0501;
  const auto rank = [&](Strategy strategy, const Json& sketch) {
    const Family& family = family_of(sketch);
    // REQ is kept accurate at the high end only.
    const bool suits_tail =
        family.accuracy == Family::Accuracy::BestInTails && family.error(100, quantile) < family.error(100, 0.5);
    return std::pair(rank_of(strategy), is_tail && suits_tail ? -1 : rank_away_from_tails(family.accuracy));
  };
  SketchChoice best;
  for (const Json& sketch : table.sketches()) {
    const bool is_wanted = !wanted.empty() && (same_loose_name(wanted, family_of(sketch).name) ||
                                               same_loose_name(wanted, sketch["name"].get<std::string>()));
    const std::optional<Type> item = item_for(sketch, argument);
    const Strategy strategy = strategy_with(sketch, engines, is_wanted);
    if (family_of(sketch).estimates != estimates || is_wanted == wanted.empty() || !item ||
        strategy == Strategy::FactGrain)
      continue;
    if (best.sketch == nullptr || rank(strategy, sketch) < rank(best.strategy, *best.sketch))
      best = {strategy, &sketch, sketch["size"], *item};
  }
  const std::string_view writer = name_of(engines.writer);
  const std::string readers = join(engines.readers, " and ", [](Target reader) { return name_of(reader); });
  const std::string kind = format("{} sketch of {}",
                                  !wanted.empty()                   ? wanted
                                  : estimates == Estimate::Quantile ? "quantile"
                                                                    : "distinct-count",
                                  to_string(argument));
  const std::string lack = format("{} writes no {} that the SQL of {} can read", writer, kind, readers);
  if (best.sketch == nullptr) {
    best.reason = format("{}, and none can be built at ingestion for every reader", lack);
    if (!wanted.empty())
      fail(Code::Unsupported, {}, best.reason, "tufa sketches shows what each engine writes and reads");
    return best;
  }
  const std::string name = (*best.sketch)["name"];
  best.reason = best.strategy == Strategy::PreAggregated
                    ? format("{} writes {}, and {} can merge its bytes", writer, name, readers)
                    : format("{}, so {} builds {} from the rows", lack, readers, name);
  if (!wanted.empty()) best.reason += ", as asked";
  if (is_tail) fit_to_tail(best, quantile);
  for (const Target target : all_targets) {
    const std::string_view engine = name_of(target);
    const bool is_involved = (engine == writer && best.strategy == Strategy::PreAggregated) ||
                             std::ranges::any_of(engines.readers, [&](Target each) { return name_of(each) == engine; });
    if (const Json* caveat = is_involved ? capability_of(*best.sketch, engine, "caveat") : nullptr)
      best.warnings.push_back(format("{}: {}", engine, caveat->get<std::string>()));
  }
  return best;
}

}  // namespace tufa::core
