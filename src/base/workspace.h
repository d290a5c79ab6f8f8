#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "base/arena.h"

namespace tufa::core {

class Interrupt;

// The arena and the stack allowance of the job that this thread is doing. Every entry point opens one,
// which is what lets nodes, lists and sets allocate without carrying a pointer each.
class Workspace {
 public:
  // As much as the thread has.
  static constexpr size_t default_stack_bytes = 0;

  explicit Workspace(Arena& arena, size_t stack_bytes = default_stack_bytes)
      : arena_(arena),
        stack_floor_(floor_for(stack_bytes)),
        tripwire_(interrupt_ != nullptr ? UINTPTR_MAX : stack_floor_),
        outer_(current_) {
    current_ = this;
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { current_ = outer_; }

  static Arena& arena() { return current_->arena_; }

  static bool is_open_on(const Arena& arena) { return current_ != nullptr && &current_->arena_ == &arena; }

  // Counts output that is kept outside the arena against the arena's limit.
  static void charge(size_t bytes) {
    if (current_ != nullptr) current_->arena_.charge(bytes);
  }

  // For a workspace within this one.
  static size_t stack_bytes_left() {
    return (std::max(stack_position(), current_->stack_floor_) - current_->stack_floor_) / frame_inflation + 1;
  }

  // Recursive functions call this, so that a query within every other limit is still refused, not fatal.
  // It is also where a cancelled query stops.
  static void check_stack() {
    if (stack_position() < current_->tripwire_) [[unlikely]]
      check_stack_and_interrupt();
  }
  // For a long loop that does not recurse.
  static void check_interrupt() {
    if (interrupt_ != nullptr) [[unlikely]]
      check_interrupt_now();
  }

 private:
  friend class Interrupt;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__OPTIMIZE__)
  static constexpr size_t frame_inflation = 12;
#else
  static constexpr size_t frame_inflation = 1;
#endif

  static uintptr_t stack_position() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }
  static uintptr_t floor_for(size_t stack_bytes);
  [[gnu::cold]] static void check_stack_and_interrupt();
  [[gnu::cold]] static void check_interrupt_now();

  static constinit inline thread_local Workspace* current_ = nullptr;
  static constinit inline thread_local Interrupt* interrupt_ = nullptr;
  Arena& arena_;
  uintptr_t stack_floor_;
  // The floor; or under an Interrupt, above any frame. So a query that cannot be cancelled pays for no second test.
  uintptr_t tripwire_;
  Workspace* outer_;
};

// An immutable list, usually in the arena.
template <class T>
using List = std::span<const T>;

template <class T>
T* allocate(size_t count) {
  static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= Arena::alignment);
  return static_cast<T*>(Workspace::arena().allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
}

template <class T, class... Arguments>
T* make(Arguments&&... arguments) {
  return new (allocate<T>(1)) T(std::forward<Arguments>(arguments)...);
}

template <class T>
List<T> keep(List<T> items) {
  T* copy = allocate<T>(items.size());
  std::uninitialized_copy(items.begin(), items.end(), copy);
  return {copy, items.size()};
}

template <class T>
List<T> keep(std::initializer_list<T> items) {
  return keep(List<T>(items.begin(), items.size()));
}

inline std::string_view keep(std::string_view text) { return Workspace::arena().copy(text); }

// A growing list in the arena. A List taken from it stays valid after it grows or goes out of scope.
template <class T>
class Vec {
 public:
  Vec() = default;
  explicit Vec(List<T> items) { append(items); }
  Vec(size_t count, const T& value) { resize(count, value); }
  Vec(Vec&& other) noexcept { *this = std::move(other); }
  Vec& operator=(Vec&& other) noexcept {
    items_ = std::exchange(other.items_, nullptr);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    T* larger = allocate<T>(capacity);
    std::uninitialized_move(begin(), end(), larger);
    items_ = larger;
    capacity_ = static_cast<uint32_t>(capacity);
  }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the item may be one of its own, which growing moves.
  void push_back(T item) {
    if (size_ == capacity_) reserve(capacity_ ? size_t{2} * capacity_ : 4);
    new (items_ + size_++) T(std::move(item));
  }
  void append(List<T> items) {
    if (size_ + items.size() > capacity_) reserve(size_t{2} * size_ + items.size());
    for (const T& item : items) new (items_ + size_++) T(item);
  }
  void resize(size_t count, const T& value) {
    if (count > capacity_) reserve(count + size_);
    while (size_ < count) new (items_ + size_++) T(value);
  }
  void truncate(size_t count) { size_ = static_cast<uint32_t>(count); }
  void pop_back() { --size_; }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  T& operator[](size_t index) { return items_[index]; }
  const T& operator[](size_t index) const { return items_[index]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }
  List<T> list() const { return {items_, size_}; }

 private:
  T* items_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

template <class T>
List<T> concat(List<T> first, List<T> second) {
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  Vec<T> both;
  both.reserve(first.size() + second.size());
  both.append(first);
  both.append(second);
  return both.list();
}

// Applies `change` to each item. Returns `items` itself where nothing changed: test with `unchanged`.
template <class T, class Change>
List<T> map_list(List<T> items, Change&& change) {
  Vec<T> changed;
  for (size_t i = 0; i < items.size(); ++i) {
    T item = change(items[i]);
    if (changed.empty()) {
      if (item == items[i]) continue;
      changed.reserve(items.size());
      changed.append(items);
    }
    changed[i] = item;
  }
  return changed.empty() ? items : changed.list();
}

template <class T>
bool unchanged(List<T> before, List<T> after) {
  return before.size() == after.size() && (before.empty() || before.data() == after.data());
}

template <class T, class Test>
List<T> filter_list(List<T> items, Test&& test) {
  Vec<T> kept;
  for (const T& item : items) {
    if (test(item)) kept.push_back(item);
  }
  return kept.size() == items.size() ? items : kept.list();
}

}  // namespace tufa::core
