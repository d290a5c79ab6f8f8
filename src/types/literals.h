#pragma once

#include <optional>
#include <string_view>

#include "types/fold.h"

namespace tufa::core {

using Slot = uint32_t;

// Reduces values to the one fact that a decision needs. `type` and `subject` are the probe's own to use.
using Probe = int64_t (*)(List<Value> values, Type type, const void* subject);

// The constants of one query. Plans hold slots, never values, and planning can reach a value only through
// the calls below, each of which leaves a step. If other values lead through the same steps with the same
// outcomes, every decision would have been the same, so the plan is theirs too. The plan cache rests on this.
class Literals {
 public:
  struct Step {
    enum class Kind : uint8_t { Derive, FailToDerive, Observe, Pin };

    Kind kind;
    List<Slot> arguments;
    std::string_view why;  // Completes "the plan depends on ...".
    Type type;
    Fold fold = nullptr;
    Probe probe = nullptr;
    const void* subject = nullptr;
    int64_t outcome = 0;  // The fact observed, or the slot derived.
  };

  Literals() = default;
  // The query's own literals take the first slots.
  Literals(List<Value> written, bool recording);

  // For a prepared query, whose own literals never change: from now on it is these that do. Returns the first's slot.
  Slot vary_only(List<Value> parameters);

  // A value that is the same for every query of the template.
  Slot constant(const Value& value);
  // The result of `fold`, which is computed again for other literals.
  std::optional<Slot> derive(Fold fold, Type type, List<Slot> arguments, std::string_view why);
  int64_t observe(Probe probe, List<Slot> arguments, std::string_view why, Type type = {},
                  const void* subject = nullptr);
  // The value itself, which other queries must then share.
  Value pin(Slot slot, std::string_view why);

  bool equal(Slot a, Slot b);
  // Negative, zero or positive.
  int64_t order(Slot a, Slot b);
  Type natural_type_of(Slot slot);
  // The template says which literals are strings, so this leaves no step.
  bool is_text(Slot slot) const { return values_[slot].kind == Value::Kind::Text; }

  // For emitting a finished plan, and for the text of an error. Never for a decision.
  List<Value> values() const { return values_.list(); }
  List<Step> steps() const { return steps_.list(); }
  // Whether another query of the template may have another value there.
  bool varies(Slot slot) const { return varies_[slot]; }
  // False where there were too many steps to keep.
  bool replayable() const { return recording_; }
  // The value of every slot under other literals, or nothing where a step turns out differently.
  std::optional<List<Value>> rebind(List<Value> written) const;

 private:
  bool any_varies(List<Slot> slots) const;
  void record(Step step);

  Vec<Value> values_;
  Vec<bool> varies_;
  Vec<Step> steps_;
  Slot first_written_ = 0;
  bool recording_ = false;
};

}  // namespace tufa::core
