#include "check/working_catalog.h"

namespace tufa::core {
namespace {

// Gives the table that had the name.
const Table* exchange_table(Catalog& catalog, const ObjectName& name, const Table* other) {
  const Table* present = catalog.find_exactly(name.path());
  if (present != nullptr) catalog.remove(present->id);
  if (other != nullptr) catalog.update(*other);
  return present;
}

}  // namespace

void WorkingCatalog::enter_file(size_t file) {
  if (file == now_.file) return;
  saved_.clear();
  apply([file](State& state) {
    for (const size_t each : {std::exchange(state.file, file), file}) {
      const auto found = state.put_away.find(each);
      if (found == state.put_away.end()) continue;
      for (auto& [name, table] : found->second) table = exchange_table(state.catalog, *name, table);
    }
  });
}

void WorkingCatalog::change(const std::vector<PrivateName>& made_private, const Edit& edit) {
  apply([made_private, edit](State& state) {
    Vec<const Table*> hidden;
    for (const auto& [name, key] : made_private) {
      state.private_keys.emplace(state.file, key);
      const Table* namesake = exchange_table(state.catalog, *name, nullptr);
      state.put_away[state.file].push_back({name, namesake});
      if (namesake != nullptr) hidden.push_back(namesake);
    }
    edit(state.catalog, hidden.list());
  });
}

void WorkingCatalog::restore(size_t mark) {
  fallback_ = now_ = saved_.at(mark);
  edits_since_fallback_.clear();
}

void WorkingCatalog::apply(std::function<void(State&)> edit) {
  const Workspace workspace(arena_);
  try {
    edit(now_);
  } catch (const Failure&) {
    for (const auto& earlier : std::exchange(edits_since_fallback_, {})) earlier(fallback_);
    now_ = fallback_;
    throw;
  }
  edits_since_fallback_.push_back(std::move(edit));
}

}  // namespace tufa::core
