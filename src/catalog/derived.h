#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "base/function_ref.h"

namespace tufa::core {

// Things that a higher layer works out from a catalog when a query first needs them. Any thread may ask.
class DerivedOnce {
 public:
  class Item {
   public:
    virtual ~Item() = default;

   private:
    friend class DerivedOnce;
    std::unique_ptr<const Item> previous_;
  };

  DerivedOnce() = default;
  // A catalog is copied in order to be changed, so a copy starts with none.
  DerivedOnce(const DerivedOnce& /*other*/) {}
  DerivedOnce& operator=(const DerivedOnce& other) {
    if (this != &other) clear();
    return *this;
  }

  // Only while no query reads the catalog.
  void clear() {
    newest_ = nullptr;
    owned_.reset();
  }

  const Item& find_or_make(FunctionRef<bool(const Item&)> is_wanted,
                           FunctionRef<std::unique_ptr<Item>()> make_item) const {
    if (const Item* known = find(is_wanted)) return *known;
    // Outside the lock, so that a query can be cancelled while another thread is at work. The first to finish stands.
    std::unique_ptr<Item> made = make_item();
    const std::scoped_lock lock(adding_);
    if (const Item* known = find(is_wanted)) return *known;
    made->previous_ = std::move(owned_);
    owned_ = std::move(made);
    newest_ = owned_.get();
    return *owned_;
  }

 private:
  const Item* find(FunctionRef<bool(const Item&)> is_wanted) const {
    const Item* item = newest_;
    while (item != nullptr && !is_wanted(*item)) item = item->previous_.get();
    return item;
  }

  mutable std::mutex adding_;
  mutable std::unique_ptr<const Item> owned_;
  mutable std::atomic<const Item*> newest_ = nullptr;
};

}  // namespace tufa::core
