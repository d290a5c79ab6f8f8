#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tufa::core {

// Writes JSON as it goes: building a document first costs more than planning, and recurses without a check.
class JsonWriter {
 public:
  JsonWriter() = default;
  explicit JsonWriter(size_t expected_bytes) { resize(expected_bytes); }

  // A key or a word is one of tufa's own, and needs no escaping.
  [[gnu::always_inline]] JsonWriter& key(std::string_view name) {
    char* out = start(name.size() + 3);
    *out++ = '"';
    std::memcpy(out, name.data(), name.size());
    end_ = out + name.size();
    *end_++ = '"';
    *end_++ = ':';
    needs_comma_ = false;
    return *this;
  }
  // A piece of JSON that was written before, and ends where a value is to come.
  void resume(std::string_view json) {
    needs_comma_ = false;
    raw(json);
    needs_comma_ = false;
  }
  size_t size() const { return static_cast<size_t>(end_ - out_.data()); }
  void word(std::string_view text);
  void text(std::string_view text);
  void number(int64_t value);
  void real(double value);
  // What a reader makes of a real that was written.
  static double as_written(double value);
  void boolean(bool value) { raw(value ? "true" : "false"); }
  void null() { raw("null"); }

  template <class Fields>
  void object(Fields&& write_fields) {
    open('{');
    write_fields();
    close('}');
  }
  template <class Items, class Write>
  void array(const Items& items, Write&& write_item) {
    open('[');
    for (const auto& item : items) write_item(item);
    close(']');
  }
  // An array with one object for each item.
  template <class Items, class Write>
  void objects(const Items& items, Write&& write_fields) {
    array(items, [&](const auto& item) { object([&] { write_fields(item); }); });
  }

  std::string finish() {
    out_.resize(end_ - out_.data());
    return std::move(out_);
  }

 private:
  void grow(size_t bytes);
  void resize(size_t bytes);
  void raw(std::string_view json);

  // Writes any comma, and gives room for so many bytes. The caller moves `end_`.
  [[gnu::always_inline]] char* start(size_t bytes) {
    if (static_cast<size_t>(limit_ - end_) <= bytes) grow(bytes + 1);
    char* out = end_;
    *out = ',';
    out += needs_comma_ ? 1 : 0;
    needs_comma_ = true;
    return out;
  }
  [[gnu::always_inline]] void open(char bracket) {
    char* out = start(1);
    *out = bracket;
    end_ = out + 1;
    needs_comma_ = false;
  }
  [[gnu::always_inline]] void close(char bracket) {
    needs_comma_ = false;
    open(bracket);
    needs_comma_ = true;
  }

  std::string out_;  // Written up to `end_`.
  char* end_ = out_.data();
  char* limit_ = end_;
  bool needs_comma_ = false;
};

}  // namespace tufa::core
