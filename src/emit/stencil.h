#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "emit/plan_instance.h"

namespace tufa::core {

// The bytes of a plan that is used again, with the places of its literals. This one stands for a plan that has none.
class Stencil {
 public:
  virtual ~Stencil() = default;
  // The bytes that the writer would give for this instance. Nothing where more than those places might differ.
  virtual std::optional<std::string> fill(const PlanInstance& /*plan*/) const { return std::nullopt; }
};

// A plan's stencils, each made when it is first asked for. Any thread may ask.
class Stencils {
 public:
  // Substrait has one for each target, from `substrait` on.
  static constexpr size_t json = 0;
  static constexpr size_t substrait = 1;

  Stencils() = default;
  Stencils(const Stencils&) = delete;
  Stencils& operator=(const Stencils&) = delete;
  ~Stencils() {
    for (const std::atomic<const Stencil*>& each : made_) delete each.load(std::memory_order_relaxed);
  }

  const Stencil& find_or_make(size_t form, FunctionRef<std::unique_ptr<Stencil>()> make_stencil) const {
    const Stencil* known = made_.at(form).load(std::memory_order_acquire);
    if (known != nullptr) return *known;
    std::unique_ptr<Stencil> made = make_stencil();
    return made_[form].compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::array<std::atomic<const Stencil*>, 4> made_{};
};

}  // namespace tufa::core
