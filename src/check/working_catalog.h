#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "catalog/catalog.h"
#include "check/outline.h"

namespace tufa::core {

// The catalog while files are checked. It is changed in place, since a copy for each model would take quadratic time.
class WorkingCatalog {
 public:
  using Edit = std::function<void(Catalog&, List<const Table*> just_hidden)>;

  struct PrivateName {
    const ObjectName* name;
    std::string_view key;  // Its model's.
  };

  explicit WorkingCatalog(const Catalog& start) : now_{start}, fallback_{start} {}

  const Catalog& get() const { return now_.catalog; }
  // Puts away the private tables of the last file, and brings back those of this one.
  void enter_file(size_t file);
  // If `edit` fails, nothing has changed. It is kept, and may be called again on another copy. From here on, the tables
  // named in `made_private` are the current file's alone, and their namesakes are hidden from it.
  void change(const std::vector<PrivateName>& made_private, const Edit& edit);
  bool is_private(std::string_view key) const { return now_.private_keys.contains({now_.file, key}); }
  // For a ROLLBACK. No other file may be entered between the two.
  void save(size_t mark) { saved_.insert_or_assign(mark, now_); }
  void restore(size_t mark);

 private:
  // Of two tables with one name, the one that is not in the catalog at present.
  struct PutAway {
    const ObjectName* name;
    const Table* table;
  };

  struct State {
    Catalog catalog;
    size_t file = 0;
    std::unordered_map<size_t, std::vector<PutAway>> put_away = {};   // By file.
    std::set<std::pair<size_t, std::string_view>> private_keys = {};  // With their files.
  };

  void apply(std::function<void(State&)> edit);

  Arena arena_;
  State now_;
  // To undo a failed edit, the fallback catches up with the edits before it, and is copied.
  State fallback_;
  std::vector<std::function<void(State&)>> edits_since_fallback_;
  std::unordered_map<size_t, State> saved_;
};

}  // namespace tufa::core
