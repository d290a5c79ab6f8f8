#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/text.h"

namespace tufa::core {

// An identifier that compares without regard to the case of ASCII letters.
struct Name {
  std::string_view text;
  uint32_t hash = 0;
  bool is_bare = false;   // It was written in SQL without quotes, so PostgreSQL has it in lower case.
  bool is_exact = false;  // It was quoted under sql.exactQuotedNames, so its case counts.

  constexpr Name() = default;
  constexpr explicit Name(std::string_view spelling) : text(spelling) {
    for (const char c : text) hash = extend(hash, c);
  }

  static constexpr uint32_t extend(uint32_t so_far, char c) { return so_far * 31 + (static_cast<uint8_t>(c) | 0x20U); }

  constexpr bool empty() const { return text.empty(); }
  constexpr bool operator==(const Name& other) const {
    return hash == other.hash && (text == other.text || matches_in_another_case(other));
  }
  constexpr bool matches_in_another_case(const Name& other) const {
    const auto is_as_postgres_stores = [](const Name& bare, const Name& quoted) {
      return bare.is_bare && std::ranges::all_of(quoted.text, [](char c) { return c == to_lower(c); });
    };
    return equal_ignoring_case(text, other.text) &&
           (!(is_exact || other.is_exact) || is_as_postgres_stores(*this, other) ||
            is_as_postgres_stores(other, *this));
  }
  constexpr bool is(std::string_view word) const { return equal_ignoring_case(text, word); }
};

struct NameHash {
  size_t operator()(const Name& name) const { return name.hash; }
};

// One entry of an index over a list of names. The index is sorted, so equal names keep their order.
struct NamePosition {
  uint32_t hash;
  uint32_t position;

  auto operator<=>(const NamePosition&) const = default;
};

// The entries whose name may be `name`.
inline std::span<const NamePosition> candidates(std::span<const NamePosition> index, const Name& name) {
  // A search by hash has no pattern for a processor to predict, so this one has no branch on it.
  size_t first = 0;
  for (size_t size = index.size(); size > 1; size -= size / 2)
    first += index[first + size / 2 - 1].hash < name.hash ? size / 2 : 0;
  size_t end = first;
  while (end < index.size() && index[end].hash == name.hash) ++end;
  return index.subspan(first, end - first);
}

}  // namespace tufa::core
