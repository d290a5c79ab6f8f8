#pragma once

#include <algorithm>
#include <optional>

#include "check/outline.h"

namespace tufa::core {

// What held at the start of a script's open transaction, and at each of its savepoints.
template <class State>
class Savepoints {
 public:
  // Gives the state to go back to, if the step is a rollback that has one.
  std::optional<State> follow(const TransactionStep& step, const State& now) {
    std::optional<State> earlier;
    switch (step.kind) {
      case TransactionStep::Kind::None: return earlier;
      case TransactionStep::Kind::Begin: break;
      case TransactionStep::Kind::Commit: saved_.clear(); break;
      case TransactionStep::Kind::Rollback:
        if (!saved_.empty()) earlier = saved_[0].state;
        saved_.clear();
        break;
      case TransactionStep::Kind::Savepoint: saved_.push_back({step.savepoint, now}); break;
      case TransactionStep::Kind::Release:
        if (drop_after(step.savepoint)) saved_.pop_back();
        break;
      case TransactionStep::Kind::RollbackTo:
        if (drop_after(step.savepoint)) earlier = saved_.back().state;
        break;
    }
    if (step.begins && saved_.empty()) saved_.push_back({"", earlier.value_or(now)});
    return earlier;
  }

 private:
  struct Saved {
    std::string name;  // Empty for the start of the transaction.
    State state;
  };

  // False if there is no such savepoint.
  bool drop_after(const std::string& name) {
    const auto latest = std::ranges::find(saved_.rbegin(), saved_.rend(), name, &Saved::name);
    if (latest == saved_.rend()) return false;
    saved_.erase(latest.base(), saved_.end());
    return true;
  }

  std::vector<Saved> saved_;
};

}  // namespace tufa::core
