#include "substrait/fields.h"

#include <cstring>

#include "parser/scanner.h"

namespace tufa::core::substrait {
namespace {

using enum WireType;

uint64_t take_varint(std::string_view& rest) {
  uint64_t value = 0;
  for (size_t i = 0; i < std::min(rest.size(), most_varint_bytes); ++i) {
    value |= uint64_t{static_cast<uint8_t>(rest[i]) & 0x7fU} << (7 * i);
    if (static_cast<uint8_t>(rest[i]) >= 0x80) continue;
    rest.remove_prefix(i + 1);
    return value;
  }
  fail_malformed("a number is cut short, or too long");
}

std::string_view take_bytes(std::string_view& rest, uint64_t count) {
  if (count > rest.size()) fail_malformed("it is cut short");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

void require_wire_type(bool holds) {
  if (!holds) fail_malformed("a field holds the wrong kind of value");
}

}  // namespace

void fail_malformed(std::string_view why) {
  fail(Code::BadPlan, {}, format("this is no valid Substrait plan: {}", why));
}

Fields::Fields(std::string_view bytes) {
  Workspace::check_stack();
  Vec<Entry> entries;
  while (!bytes.empty()) {
    const uint64_t tag = take_varint(bytes);
    if (tag >> 3 == 0 || tag > UINT32_MAX) fail_malformed("a field has no valid number");
    Entry entry{static_cast<uint32_t>(tag >> 3), static_cast<WireType>(tag & 7), 0, {}};
    switch (entry.wire_type) {
      case Varint: entry.number = take_varint(bytes); break;
      case Fixed64: entry.bytes = take_bytes(bytes, sizeof(double)); break;
      case Fixed32: entry.bytes = take_bytes(bytes, sizeof(float)); break;
      case Delimited: entry.bytes = take_bytes(bytes, take_varint(bytes)); break;
      default: fail_malformed("it is not in the binary format");
    }
    entries.push_back(entry);
  }
  entries_ = entries.list();
}

const Fields& Fields::only(std::string_view name, std::initializer_list<uint32_t> known) const {
  for (const Entry& entry : entries_) {
    if (std::ranges::find(known, entry.field) == known.end())
      refuse({}, format("field {} of Substrait's {}", entry.field, name));
  }
  return *this;
}

uint32_t Fields::choice(std::initializer_list<uint32_t> others) const {
  uint32_t chosen = 0;
  for (const Entry& entry : entries_) {
    if (std::ranges::find(others, entry.field) != others.end()) continue;
    if (chosen != 0) fail_malformed("a message has two of its alternatives");
    chosen = entry.field;
  }
  return chosen;
}

const Fields::Entry* Fields::find(uint32_t field) const {
  const auto found = std::ranges::find(entries_, field, &Entry::field);
  if (found == entries_.end()) return nullptr;
  if (std::ranges::find(found + 1, entries_.end(), field, &Entry::field) != entries_.end())
    fail_malformed("a single field is there twice");
  return &*found;
}

int64_t Fields::number(uint32_t field) const {
  const Entry* entry = find(field);
  require_wire_type(entry == nullptr || entry->wire_type == Varint);
  return entry != nullptr ? static_cast<int64_t>(entry->number) : 0;
}

double Fields::real(uint32_t field) const {
  const Entry* entry = find(field);
  if (entry == nullptr) return 0;
  require_wire_type(entry->wire_type == Fixed32 || entry->wire_type == Fixed64);
  const auto read = [&](auto value) {
    entry->bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    return static_cast<double>(value);
  };
  return entry->wire_type == Fixed32 ? read(0.0F) : read(0.0);
}

std::string_view Fields::bytes(uint32_t field) const {
  const Entry* entry = find(field);
  require_wire_type(entry == nullptr || entry->wire_type == Delimited);
  return entry != nullptr ? entry->bytes : std::string_view();
}

std::string_view Fields::text(uint32_t field) const {
  check_utf8(bytes(field), {});
  return bytes(field);
}

List<int64_t> Fields::numbers(uint32_t field) const {
  Vec<int64_t> all;
  for (const Entry& entry : entries_) {
    if (entry.field != field) continue;
    require_wire_type(entry.wire_type == Varint || entry.wire_type == Delimited);
    if (entry.wire_type == Varint) all.push_back(static_cast<int64_t>(entry.number));
    for (std::string_view packed = entry.bytes; !packed.empty();)
      all.push_back(static_cast<int64_t>(take_varint(packed)));
  }
  return all.list();
}

List<std::string_view> Fields::all_bytes(uint32_t field) const {
  Vec<std::string_view> all;
  for (const Entry& entry : entries_) {
    if (entry.field != field) continue;
    require_wire_type(entry.wire_type == Delimited);
    all.push_back(entry.bytes);
  }
  return all.list();
}

List<std::string_view> Fields::texts(uint32_t field) const {
  const List<std::string_view> all = all_bytes(field);
  for (const std::string_view each : all) check_utf8(each, {});
  return all;
}

List<Fields> Fields::messages(uint32_t field) const {
  Vec<Fields> all;
  for (const std::string_view each : all_bytes(field)) all.push_back(Fields(each));
  return all.list();
}

}  // namespace tufa::core::substrait
