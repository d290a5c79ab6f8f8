#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tufa::core {

// Memory that is handed out by bumping a pointer and released all at once. No destructor runs.
class Arena {
 public:
  explicit Arena(size_t limit = SIZE_MAX) : limit_(limit) {}
  // For one that is kept long, and may hold little.
  struct StartSmall {};
  explicit Arena(StartSmall /*tag*/) : smallest_block_(512) {}
  // Starts in the caller's buffer, so that a small job never reaches the heap.
  Arena(char* buffer, size_t size, size_t limit) : next_(buffer), end_(buffer + size), limit_(limit) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* allocate(size_t size) {
    size = (size + alignment - 1) & ~(alignment - 1);
    if (size > static_cast<size_t>(end_ - next_)) return allocate_in_new_block(size);
    char* result = next_;
    next_ += size;
    return result;
  }

  std::string_view copy(std::string_view text);
  // Counts memory that is held elsewhere against the limit.
  void charge(size_t bytes);
  size_t heap_bytes() const { return heap_bytes_; }

  static constexpr size_t alignment = 16;

 private:
  struct alignas(alignment) Block {
    Block* previous;
  };

  void* allocate_in_new_block(size_t size);

  char* next_ = nullptr;
  char* end_ = nullptr;
  Block* last_block_ = nullptr;
  size_t heap_bytes_ = 0;
  size_t limit_ = SIZE_MAX;
  size_t smallest_block_ = size_t{8} * 1024;
};

}  // namespace tufa::core
