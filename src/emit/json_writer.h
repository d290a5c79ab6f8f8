#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tufa::core {

// Writes JSON as it goes: building a document first costs more than planning, and recurses without a check.
class JsonWriter {
 public:
  // A key or a word is one of tufa's own, and needs no escaping.
  JsonWriter& key(std::string_view name) {
    word(name);
    out_ += ':';
    needs_comma_ = false;
    return *this;
  }
  void word(std::string_view text) { start().append("\"").append(text) += '"'; }
  void text(std::string_view text);
  void number(int64_t value);
  void real(double value);
  void boolean(bool value) { start() += value ? "true" : "false"; }
  void null() { start() += "null"; }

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

  std::string finish() { return std::move(out_); }

 private:
  std::string& start() {
    if (needs_comma_) out_ += ',';
    needs_comma_ = true;
    return out_;
  }
  void open(char bracket) {
    start() += bracket;
    needs_comma_ = false;
  }
  void close(char bracket) {
    out_ += bracket;
    needs_comma_ = true;
  }

  std::string out_;
  bool needs_comma_ = false;
};

}  // namespace tufa::core
