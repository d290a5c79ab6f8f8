#include "types/literals.h"

#include <algorithm>

namespace tufa::core {
namespace {

// Past this, checking the steps costs about as much as planning.
constexpr size_t most_steps = 100'000;

List<Value> gather(List<Value> values, List<Slot> slots) {
  if (slots.size() == 1) return values.subspan(slots[0], 1);
  Vec<Value> gathered;
  gathered.reserve(slots.size());
  for (const Slot slot : slots) gathered.push_back(values[slot]);
  return gathered.list();
}

// A probe keeps none of its values, so the usual two need no room in the arena.
int64_t run_probe(Probe probe, List<Value> values, List<Slot> slots, Type type, const void* subject) {
  if (slots.size() == 2) return probe({{values[slots[0]], values[slots[1]]}}, type, subject);
  return probe(gather(values, slots), type, subject);
}

int64_t probe_equal(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return identical(values[0], values[1]) ? 1 : 0;
}

int64_t probe_order(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return compare(values[0], values[1]);
}

int64_t probe_type(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return fingerprint(natural_type(values[0]));
}

}  // namespace

Literals::Literals(List<Value> written, bool recording)
    : values_(written), varies_(written.size(), true), recording_(recording) {}

Slot Literals::vary_only(List<Value> parameters) {
  std::ranges::fill(varies_, false);
  steps_.truncate(0);
  recording_ = true;
  first_written_ = static_cast<Slot>(values_.size());
  values_.append(parameters);
  varies_.resize(values_.size(), true);
  return first_written_;
}

Slot Literals::constant(const Value& value) {
  values_.push_back(value);
  varies_.push_back(false);
  return static_cast<Slot>(values_.size() - 1);
}

std::optional<Slot> Literals::derive(Fold fold, Type type, List<Slot> arguments, std::string_view why) {
  const std::optional<Value> value = fold(gather(values(), arguments), type);
  if (!value) {
    record({.kind = Step::Kind::FailToDerive, .arguments = arguments, .why = why, .type = type, .fold = fold});
    return std::nullopt;
  }
  const Slot slot = constant(*value);
  varies_[slot] = any_varies(arguments);
  record({.kind = Step::Kind::Derive, .arguments = arguments, .why = why, .type = type, .fold = fold, .outcome = slot});
  return slot;
}

int64_t Literals::observe(Probe probe, List<Slot> arguments, std::string_view why, Type type, const void* subject) {
  const int64_t fact = run_probe(probe, values(), arguments, type, subject);
  record({Step::Kind::Observe, arguments, why, type, nullptr, probe, subject, fact});
  return fact;
}

Value Literals::pin(Slot slot, std::string_view why) {
  record({.kind = Step::Kind::Pin, .arguments = {&slot, 1}, .why = why});
  return values_[slot];
}

bool Literals::equal(Slot a, Slot b) {
  return a == b || observe(probe_equal, {{a, b}}, "whether it equals another literal") != 0;
}

int64_t Literals::order(Slot a, Slot b) {
  return a == b ? 0 : observe(probe_order, {{a, b}}, "whether it is below another literal");
}

Type Literals::natural_type_of(Slot slot) {
  if (!is_text(slot)) observe(probe_type, {&slot, 1}, "the type that holds it");
  return natural_type(values_[slot]);
}

std::optional<List<Value>> Literals::rebind(List<Value> written) const {
  if (steps_.empty() && written.size() == values_.size()) return written;
  Vec<Value> bound;
  bound.reserve(values_.size());
  bound.append(values().first(first_written_));
  bound.append(written);
  bound.append(values().subspan(bound.size()));
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::Pin) {
      if (!identical(bound[step.arguments[0]], values_[step.arguments[0]])) return std::nullopt;
    } else if (step.kind == Step::Kind::Observe) {
      if (run_probe(step.probe, bound.list(), step.arguments, step.type, step.subject) != step.outcome)
        return std::nullopt;
    } else {
      const std::optional<Value> value = step.fold(gather(bound.list(), step.arguments), step.type);
      if (value.has_value() != (step.kind == Step::Kind::Derive)) return std::nullopt;
      if (value) bound[static_cast<size_t>(step.outcome)] = *value;
    }
  }
  return bound.list();
}

bool Literals::any_varies(List<Slot> slots) const {
  return std::ranges::any_of(slots, [&](Slot slot) { return varies_[slot]; });
}

void Literals::record(Step step) {
  if (!recording_ || !any_varies(step.arguments)) return;
  step.arguments = keep(step.arguments);
  steps_.push_back(step);
  recording_ = steps_.size() < most_steps;
}

}  // namespace tufa::core
