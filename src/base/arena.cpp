#include "base/arena.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "base/failure.h"
#include "base/workspace.h"

namespace tufa::core {
namespace {

// AddressSanitizer sees an overrun only at the end of a block.
#ifdef __SANITIZE_ADDRESS__
constexpr bool one_block_each = true;
#else
constexpr bool one_block_each = false;
#endif

}  // namespace

Arena::~Arena() {
  while (last_block_) {
    Block* previous = last_block_->previous;
    ::operator delete(last_block_);
    last_block_ = previous;
  }
}

void Arena::charge(size_t bytes) {
  if (bytes > limit_ - heap_bytes_) {
    fail(Code::LimitExceeded, {}, format("planning needs more than {} bytes of memory", limit_),
         "simplify the query or raise query.max.planning.bytes");
  }
  heap_bytes_ += bytes;
}

void* Arena::allocate_in_new_block(size_t size) {
  // Blocks stay below the size at which malloc maps fresh pages for each request.
  constexpr size_t largest_block = size_t{64} * 1024;
  if (heap_bytes_ >= largest_block) Workspace::check_interrupt();
  const size_t usual = std::clamp(heap_bytes_, smallest_block_, largest_block);
  const size_t capacity = std::max(size, one_block_each ? 0 : usual);
  charge(capacity);
  last_block_ = new (::operator new(sizeof(Block) + capacity)) Block{last_block_};
  char* start = reinterpret_cast<char*>(last_block_ + 1);
  if (capacity > size) {
    next_ = start + size;
    end_ = start + capacity;
  }
  return start;
}

std::string_view Arena::copy(std::string_view text) {
  if (text.empty()) return {};
  return {static_cast<const char*>(std::memcpy(allocate(text.size()), text.data(), text.size())), text.size()};
}

}  // namespace tufa::core
