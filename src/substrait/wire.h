#pragma once

#include <tufa/plan.h>

#include <optional>
#include <string>

#include "base/failure.h"
#include "base/workspace.h"

// Protocol Buffers' wire format, as much of it as Substrait uses.
namespace tufa::core::substrait {

// A message that is being written, in the arena. A large one is put into another by reference, so nesting copies
// little, and the size of the whole is known before any of it is laid out.
class Message {
 public:
  Message() = default;
  // A copy has no spare room, so adding to it leaves the original alone.
  Message(const Message& other)
      : data_(other.data_),
        used_(other.used_),
        capacity_(other.used_),
        depth_(other.depth_),
        size_(other.size_),
        last_insert_(other.last_insert_) {}
  Message& operator=(const Message& other) {
    if (this == &other) return *this;
    data_ = other.data_;
    used_ = capacity_ = other.used_;
    depth_ = other.depth_;
    size_ = other.size_;
    last_insert_ = other.last_insert_;
    return *this;
  }

  // A negative number is written in two's complement.
  Message& number(uint32_t field, int64_t value);
  Message& numbers(uint32_t field, List<uint32_t> values);
  Message& real(uint32_t field, float value);
  Message& real(uint32_t field, double value);
  Message& text(uint32_t field, std::string_view bytes);
  Message& message(uint32_t field, const Message& inner);
  // The same as a message in `field` that has nothing but `inner`, in `inner_field`.
  Message& message(uint32_t field, uint32_t inner_field, const Message& inner);
  Message& fields_of(const Message& other);

  size_t size() const { return size_; }
  // How many messages lie within each other in it.
  uint32_t depth() const { return depth_; }
  std::string bytes() const;
  bool same_as(const Message& other) const;

 private:
  struct Insert;

  char* room_for(size_t bytes);
  void advance_to(const char* end);
  void insert(const Message& other, uint32_t levels);
  void lay_out(char* out) const;

  char* data_ = nullptr;
  uint32_t used_ = 0;
  uint32_t capacity_ = 0;
  uint32_t depth_ = 0;
  size_t size_ = 0;
  const Insert* last_insert_ = nullptr;
};

[[noreturn]] void fail_too_large();
[[noreturn]] void fail_malformed(std::string_view why);

// The fields of one message that is being read. Its inner messages are parsed only when they are asked for.
class Fields {
 public:
  Fields() = default;
  explicit Fields(std::string_view bytes);

  // Refuses any other field, since it may bear on the meaning. `name` is the message's.
  const Fields& only(std::string_view name, std::initializer_list<uint32_t> known) const;
  bool has(uint32_t field) const { return find(field) != nullptr; }
  // The one field that it has, apart from these. 0 if there is none.
  uint32_t choice(std::initializer_list<uint32_t> others = {}) const;

  // An absent field is 0 or empty.
  int64_t number(uint32_t field) const;
  double real(uint32_t field) const;
  std::string_view bytes(uint32_t field) const;
  std::string_view text(uint32_t field) const;
  Fields message(uint32_t field) const { return Fields(bytes(field)); }

  List<int64_t> numbers(uint32_t field) const;
  List<std::string_view> all_bytes(uint32_t field) const;
  List<std::string_view> texts(uint32_t field) const;
  List<Fields> messages(uint32_t field) const;

 private:
  struct Entry {
    uint32_t field;
    uint8_t wire_type;
    uint64_t number;
    std::string_view bytes;
  };

  const Entry* find(uint32_t field) const;

  List<Entry> entries_;
};

}  // namespace tufa::core::substrait
