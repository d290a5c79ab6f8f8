#pragma once

#include <cstring>
#include <string>

#include "substrait/wire.h"

namespace tufa::core::substrait {

// A message that is being written, in the arena. A large one is put into another by reference, so nesting copies
// little, and the size of the whole is known before any of it is laid out.
class Message {
 public:
  // Small ones are copied this many bytes at a time. So there are as many more after the end of each.
  static constexpr size_t chunk = 16;

  Message() = default;
  // With room for about so many bytes.
  explicit Message(size_t expected) { start_buffer(expected); }
  // Bytes that are written already, and outlive it.
  Message(const char* bytes, uint32_t size, uint16_t depth)
      : begin_(const_cast<char*>(bytes)), end_(begin_ + size), depth_(depth) {}
  // A copy has no room of its own, so adding to it leaves the original alone.
  Message(const Message& other)
      : begin_(other.begin_),
        end_(other.end_),
        last_insert_(other.last_insert_),
        inserted_(other.inserted_),
        depth_(other.depth_) {}
  Message& operator=(const Message& other) {
    if (this == &other) return *this;
    begin_ = other.begin_;
    end_ = other.end_;
    room_end_ = nullptr;
    last_insert_ = other.last_insert_;
    inserted_ = other.inserted_;
    depth_ = other.depth_;
    front_ = 0;
    return *this;
  }

  // The bytes of a length, with no field around them.
  static Message varint(uint64_t value) {
    char* bytes = allocate<char>(most_varint_bytes + chunk);
    return {bytes, static_cast<uint32_t>(put_varint(bytes, value) - bytes), 0};
  }

  // A negative number is written in two's complement.
  Message& number(uint32_t field, int64_t value) {
    end_ = put_varint(put_tag(room_for(most_header_bytes), field, WireType::Varint), static_cast<uint64_t>(value));
    return *this;
  }
  Message& text(uint32_t field, std::string_view bytes) {
    end_ = std::ranges::copy(bytes, put_header(room_for(most_header_bytes + bytes.size()), field, bytes.size())).out;
    return *this;
  }
  Message& message(uint32_t field, const Message& inner) {
    end_ = put_header(room_for(most_header_bytes + inner.copied_size()), field, inner.size());
    return append(inner, 1);
  }
  // The same as a message in `field` that has nothing but `inner`, in `inner_field`.
  Message& message(uint32_t field, uint32_t inner_field, const Message& inner) {
    char* out = put_header(room_for(2 * most_header_bytes + inner.copied_size()), field,
                           header_bytes(inner_field, inner.size()) + inner.size());
    end_ = put_header(out, inner_field, inner.size());
    return append(inner, 2);
  }
  Message& fields_of(const Message& other) {
    room_for(other.copied_size());
    return append(other, 0);
  }
  Message& numbers(uint32_t field, List<uint32_t> values);
  Message& real(uint32_t field, float value);
  Message& real(uint32_t field, double value);
  // Makes what it has so far the value of its one field.
  Message& enclose(uint32_t field);

  size_t size() const { return static_cast<size_t>(end_ - begin_) + inserted_; }
  // How many messages lie within each other in it.
  uint32_t depth() const { return depth_; }
  std::string bytes() const;
  void lay_out(char* out) const;
  bool same_as(const Message& other) const;

 private:
  struct Insert;

  static constexpr size_t most_header_bytes = 2 + most_varint_bytes;
  static constexpr size_t most_copied_bytes = 128;

  static char* put_varint(char* out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out++ = static_cast<char>(value);
    return out;
  }
  static char* put_tag(char* out, uint32_t field, WireType type) {
    return put_varint(out, field << 3 | static_cast<uint32_t>(type));
  }
  static char* put_header(char* out, uint32_t field, size_t length) {
    return put_varint(put_tag(out, field, WireType::Delimited), length);
  }
  static size_t varint_bytes(uint64_t value) {
    return value < 0x80 ? 1 : (static_cast<size_t>(std::bit_width(value)) + 6) / 7;
  }
  static size_t header_bytes(uint32_t field, size_t length) { return varint_bytes(field << 3) + varint_bytes(length); }

  size_t copied_size() const { return size() <= most_copied_bytes ? size() : 0; }
  char* room_for(size_t bytes) {
    constexpr size_t least_room = 56;
    if (end_ == nullptr && bytes <= most_copied_bytes + least_room) {
      start_buffer(bytes + least_room);
    } else if (room_end_ == nullptr || bytes > static_cast<size_t>(room_end_ - end_)) {
      grow(bytes);
    }
    return end_;
  }
  Message& append(const Message& other, uint32_t levels) {
    depth_ = std::max(depth_, static_cast<uint16_t>(std::min<uint32_t>(other.depth_ + levels, UINT16_MAX)));
    const size_t size = other.size();
    if (size > most_copied_bytes) return refer_to(other);
    char* const out = end_;
    const char* const in = other.begin_;
    for (size_t done = 0; done < size; done += chunk) std::memcpy(out + done, in + done, chunk);
    end_ = out + size;
    return *this;
  }
  void start_buffer(size_t room) {
    begin_ = end_ = allocate<char>(front_room + room + chunk) + front_room;
    room_end_ = begin_ + room;
    front_ = front_room;
  }
  void grow(size_t bytes);
  Message& refer_to(const Message& other);

  static constexpr uint16_t front_room = 8;

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* room_end_ = nullptr;  // Null if the buffer is not its own.
  const Insert* last_insert_ = nullptr;
  uint32_t inserted_ = 0;  // The size of those.
  uint16_t depth_ = 0;
  uint16_t front_ = 0;  // The room before `begin_`.
};

}  // namespace tufa::core::substrait
