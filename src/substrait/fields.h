#pragma once

#include "base/failure.h"
#include "substrait/wire.h"

namespace tufa::core::substrait {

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
    WireType wire_type;
    uint64_t number;
    std::string_view bytes;
  };

  const Entry* find(uint32_t field) const;

  List<Entry> entries_;
};

}  // namespace tufa::core::substrait
