#include "substrait/wire.h"

#include <bit>
#include <cstring>

#include "parser/scanner.h"

namespace tufa::core::substrait {
namespace {

enum WireType : uint8_t { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 };

constexpr size_t most_varint_bytes = 10;
constexpr size_t most_header_bytes = 2 + most_varint_bytes;

static_assert(std::endian::native == std::endian::little, "fixed-width numbers are copied as they are");

char* put_varint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

char* put_tag(char* out, uint32_t field, WireType type) { return put_varint(out, field << 3 | type); }

size_t varint_bytes(uint64_t value) { return (static_cast<size_t>(std::bit_width(value | 1)) + 6) / 7; }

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

struct Message::Insert {
  uint32_t offset;  // In the outer message's own bytes.
  Message inner;
  const Insert* previous;
};

char* Message::room_for(size_t bytes) {
  if (used_ + bytes > capacity_) {
    constexpr size_t least_capacity = 48;
    const size_t capacity = std::max(least_capacity, size_t{2} * used_ + bytes);
    if (used_ + bytes > most_substrait_bytes) fail_too_large();
    char* larger = allocate<char>(capacity);
    if (used_ > 0) std::memcpy(larger, data_, used_);
    data_ = larger;
    capacity_ = static_cast<uint32_t>(capacity);
  }
  return data_ + used_;
}

void Message::advance_to(const char* end) {
  const auto used = static_cast<uint32_t>(end - data_);
  size_ += used - used_;
  used_ = used;
}

Message& Message::number(uint32_t field, int64_t value) {
  advance_to(put_varint(put_tag(room_for(most_header_bytes), field, Varint), static_cast<uint64_t>(value)));
  return *this;
}

Message& Message::numbers(uint32_t field, List<uint32_t> values) {
  size_t length = 0;
  for (const uint32_t value : values) length += varint_bytes(value);
  char* out = put_varint(put_tag(room_for(most_header_bytes + length), field, Delimited), length);
  for (const uint32_t value : values) out = put_varint(out, value);
  advance_to(out);
  return *this;
}

Message& Message::real(uint32_t field, float value) {
  char* out = put_tag(room_for(most_header_bytes), field, Fixed32);
  advance_to(std::ranges::copy(std::bit_cast<std::array<char, sizeof value>>(value), out).out);
  return *this;
}

Message& Message::real(uint32_t field, double value) {
  char* out = put_tag(room_for(most_header_bytes), field, Fixed64);
  advance_to(std::ranges::copy(std::bit_cast<std::array<char, sizeof value>>(value), out).out);
  return *this;
}

Message& Message::text(uint32_t field, std::string_view bytes) {
  char* out = put_varint(put_tag(room_for(most_header_bytes + bytes.size()), field, Delimited), bytes.size());
  advance_to(std::ranges::copy(bytes, out).out);
  return *this;
}

void Message::insert(const Message& other, uint32_t levels) {
  constexpr size_t most_copied_bytes = 256;
  depth_ = std::max(depth_, other.depth_ + levels);
  if (other.size_ <= most_copied_bytes) {
    advance_to(std::copy_n(other.data_, other.used_, room_for(other.used_)));
    return;
  }
  last_insert_ = make<Insert>(Insert{used_, other, last_insert_});
  size_ += other.size_;
  if (size_ > most_substrait_bytes) fail_too_large();
}

Message& Message::message(uint32_t field, const Message& inner) {
  advance_to(put_varint(put_tag(room_for(most_header_bytes), field, Delimited), inner.size_));
  insert(inner, 1);
  return *this;
}

Message& Message::message(uint32_t field, uint32_t inner_field, const Message& inner) {
  const size_t length = varint_bytes(inner_field << 3) + varint_bytes(inner.size_) + inner.size_;
  char* out = put_varint(put_tag(room_for(2 * most_header_bytes), field, Delimited), length);
  advance_to(put_varint(put_tag(out, inner_field, Delimited), inner.size_));
  insert(inner, 2);
  return *this;
}

Message& Message::fields_of(const Message& other) {
  insert(other, 0);
  return *this;
}

// From the end, since each insert knows the one before it.
void Message::lay_out(char* out) const {
  Workspace::check_stack();
  char* end = out + size_;
  uint32_t own_end = used_;
  for (const Insert* each = last_insert_; each != nullptr; each = each->previous) {
    end = std::copy_backward(data_ + each->offset, data_ + own_end, end) - each->inner.size_;
    each->inner.lay_out(end);
    own_end = each->offset;
  }
  std::copy_n(data_, own_end, out);
}

std::string Message::bytes() const {
  std::string all(size_, '\0');
  lay_out(all.data());
  return all;
}

bool Message::same_as(const Message& other) const {
  if (size_ != other.size_) return false;
  if (last_insert_ != nullptr || other.last_insert_ != nullptr) return bytes() == other.bytes();
  return std::string_view(data_, used_) == std::string_view(other.data_, used_);
}

void fail_too_large() {
  fail(Code::LimitExceeded, {}, format("the Substrait plan is larger than {} MB", most_substrait_bytes >> 20));
}

void fail_malformed(std::string_view why) {
  fail(Code::BadPlan, {}, format("this is no valid Substrait plan: {}", why));
}

Fields::Fields(std::string_view bytes) {
  Workspace::check_stack();
  Vec<Entry> entries;
  while (!bytes.empty()) {
    const uint64_t tag = take_varint(bytes);
    if (tag >> 3 == 0 || tag > UINT32_MAX) fail_malformed("a field has no valid number");
    Entry entry{static_cast<uint32_t>(tag >> 3), static_cast<uint8_t>(tag & 7), 0, {}};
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
    std::memcpy(&value, entry->bytes.data(), sizeof value);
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
