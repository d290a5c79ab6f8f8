#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace tufa::core {

// A thread takes the seat with the fewest others, and leaves it when it ends. So threads share one only if there are
// more of them than seats, however many have come and gone.
class ThreadSeat {
 public:
  static unsigned count() {
    static const unsigned seats = std::clamp<unsigned>(2 * std::thread::hardware_concurrency(), 4, most_seats);
    return seats;
  }
  static size_t own() {
    thread_local const ThreadSeat seat;
    return seat.number_;
  }

 private:
  static constexpr size_t most_seats = 32;

  ThreadSeat() {
    const std::scoped_lock lock(mutex_);
    number_ = std::min_element(occupants_.begin(), occupants_.begin() + count()) - occupants_.begin();
    ++occupants_[number_];
  }
  ~ThreadSeat() {
    const std::scoped_lock lock(mutex_);
    --occupants_[number_];
  }

  static inline std::mutex mutex_;
  static inline std::array<unsigned, most_seats> occupants_{};
  size_t number_ = 0;
};

// Copies of a T, each with its own lock and cache lines. A thread always uses the same copy, so readers on
// different cores share nothing that they write; a writer visits every copy.
template <class T>
class PerThread {
 public:
  template <class Use>
  decltype(auto) with_own(Use&& use) const {
    return with(copies_[ThreadSeat::own()], use);
  }

  template <class Use>
  void with_each(Use&& use) const {
    for (Copy& copy : copies_) with(copy, use);
  }

  // The same under all the locks at once, so that no reader sees a changed copy before another sees an old one.
  template <class Use>
  void with_all_at_once(Use&& use) const {
    std::vector<std::unique_lock<std::mutex>> locks;
    locks.reserve(copies_.size());
    for (Copy& copy : copies_) locks.emplace_back(copy.mutex);
    for (Copy& copy : copies_) use(copy.value);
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

  mutable std::vector<Copy> copies_{ThreadSeat::count()};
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
