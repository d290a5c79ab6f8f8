#include "runtime/account.h"

namespace tufa::runtime::detail {

using core::Code;

void Ledger::take(int64_t bytes, std::string_view taker) {
  int64_t before = held();
  do {
    if (limit_ > 0 && before + bytes > limit_) {
      core::fail(Code::OverBudget, {},
                 core::format("{} needs more than the {} bytes of maxAggregationBytes on one worker", taker, limit_),
                 "group by fewer values, SET useApproximateFunction = true with a lower threshold or a smaller sketch, "
                 "or raise maxAggregationBytes");
    }
  } while (!held_.compare_exchange_weak(before, before + bytes, std::memory_order_relaxed));
  for (int64_t highest = peak(); highest < before + bytes;) {
    if (peak_.compare_exchange_weak(highest, before + bytes, std::memory_order_relaxed)) break;
  }
}

Account::Account(std::shared_ptr<Recipe> recipe) : recipe_(std::move(recipe)) {
  if (recipe_->groups.fetch_add(1, std::memory_order_relaxed) < recipe_->groups_limit || recipe_->groups_limit == 0)
    return;
  --recipe_->groups;
  core::fail(Code::TooManyGroups, {},
             core::format("{} has more groups on one worker than numGroupsLimit allows", recipe_->name),
             "group by fewer values, or raise numGroupsLimit");
}

Account::~Account() {
  if (recipe_ == nullptr) return;
  recipe_->ledger->give_back(bytes_);
  --recipe_->groups;
}

void Account::charge(int64_t bytes) {
  if (recipe_ != nullptr) bytes > 0 ? recipe_->ledger->take(bytes, recipe_->name) : recipe_->ledger->give_back(-bytes);
  bytes_ += bytes;
}

}  // namespace tufa::runtime::detail
