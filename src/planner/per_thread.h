#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace tufa::core {

// Copies of a T, each with its own lock and cache lines. A thread always uses the same copy, so readers on
// different cores share nothing that they write; a writer visits every copy.
template <class T>
class PerThread {
 public:
  template <class Use>
  decltype(auto) with_own(Use&& use) const {
    return with(copies_[thread_number() % copies_.size()], use);
  }

  template <class Use>
  void with_each(Use&& use) const {
    for (Copy& copy : copies_) with(copy, use);
  }

 private:
  struct alignas(128) Copy {
    std::mutex mutex;
    T value;
  };

  template <class Use>
  static decltype(auto) with(Copy& copy, Use& use) {
    const std::scoped_lock lock(copy.mutex);
    return use(copy.value);
  }

  static unsigned thread_number() {
    static std::atomic<unsigned> threads{0};
    thread_local const unsigned number = threads++;
    return number;
  }

  static unsigned copy_count() {
    static const unsigned count = std::clamp(2 * std::thread::hardware_concurrency(), 4U, 32U);
    return count;
  }

  mutable std::vector<Copy> copies_{copy_count()};
};

// The same object under a reference count of its own, for one thread to copy without slowing the others.
template <class T>
std::shared_ptr<T> with_own_count(const std::shared_ptr<T>& shared) {
  struct alignas(128) Holder {
    std::shared_ptr<T> held;
  };
  return {std::make_shared<Holder>(Holder{shared}), shared.get()};
}

}  // namespace tufa::core
