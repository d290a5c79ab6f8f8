#include "substrait/message.h"

#include <array>

namespace tufa::core::substrait {

struct Message::Insert {
  const char* place;  // In the buffer that the outer message had then.
  Message inner;
  const Insert* previous;
};

// What it has so far stays where it is, if that is large.
void Message::grow(size_t bytes) {
  if (size() + bytes > most_substrait_bytes) fail_too_large();
  const Message before = *this;
  constexpr size_t most_spare_room = 4096;
  start_buffer(bytes + before.copied_size() + std::min(before.size(), most_spare_room));
  last_insert_ = nullptr;
  inserted_ = 0;
  append(before, 0);
}

Message& Message::refer_to(const Message& other) {
  if (size() + other.size() > most_substrait_bytes) fail_too_large();
  last_insert_ = make<Insert>(Insert{end_, other, last_insert_});
  inserted_ += static_cast<uint32_t>(other.size());
  return *this;
}

Message& Message::enclose(uint32_t field) {
  const size_t length = size();
  const size_t header = header_bytes(field, length);
  if (header > front_) return *this = Message().message(field, *this);
  front_ -= static_cast<uint16_t>(header);
  begin_ -= header;
  put_header(begin_, field, length);
  if (depth_ < UINT16_MAX) ++depth_;
  return *this;
}

Message& Message::numbers(uint32_t field, List<uint32_t> values) {
  size_t length = 0;
  for (const uint32_t value : values) length += varint_bytes(value);
  char* out = put_header(room_for(most_header_bytes + length), field, length);
  for (const uint32_t value : values) out = put_varint(out, value);
  end_ = out;
  return *this;
}

Message& Message::real(uint32_t field, float value) {
  char* out = put_tag(room_for(most_header_bytes), field, WireType::Fixed32);
  end_ = std::ranges::copy(std::bit_cast<std::array<char, sizeof value>>(value), out).out;
  return *this;
}

Message& Message::real(uint32_t field, double value) {
  char* out = put_tag(room_for(most_header_bytes), field, WireType::Fixed64);
  end_ = std::ranges::copy(std::bit_cast<std::array<char, sizeof value>>(value), out).out;
  return *this;
}

// From the end, since each insert knows the one before it. The first is at the start, and needs no recursion: a long
// list is a chain of those.
void Message::lay_out(char* out) const {
  Workspace::check_stack();
  for (const Message* part = this; part != nullptr;) {
    char* end = out + part->size();
    const char* own_end = part->end_;
    const Message* first = nullptr;
    for (const Insert* each = part->last_insert_; each != nullptr; each = each->previous) {
      end = std::copy_backward(each->place, own_end, end) - each->inner.size();
      own_end = each->place;
      if (end == out) {
        first = &each->inner;
      } else {
        each->inner.lay_out(end);
      }
    }
    std::copy<const char*>(part->begin_, own_end, out);
    part = first;
  }
}

std::string Message::bytes() const {
  std::string all(size(), '\0');
  lay_out(all.data());
  return all;
}

bool Message::same_as(const Message& other) const {
  if (size() != other.size()) return false;
  if (last_insert_ != nullptr || other.last_insert_ != nullptr) return bytes() == other.bytes();
  return std::equal(begin_, end_, other.begin_);
}

}  // namespace tufa::core::substrait
