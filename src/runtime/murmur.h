#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

// MurmurHash3, x64 and 128 bits, with DataSketches' seed. It is part of the HLL format.
namespace tufa::runtime::detail {

struct Hash128 {
  uint64_t h1 = 9001;
  uint64_t h2 = 9001;
};

constexpr uint64_t murmur_c1 = 0x87c37b91114253d5;
constexpr uint64_t murmur_c2 = 0x4cf5ad432745937f;

constexpr uint64_t avalanche(uint64_t bits) {
  bits = (bits ^ (bits >> 33)) * 0xff51afd7ed558ccd;
  bits = (bits ^ (bits >> 33)) * 0xc4ceb9fe1a85ec53;
  return bits ^ (bits >> 33);
}

constexpr uint64_t scramble_low(uint64_t word) { return std::rotl(word * murmur_c1, 31) * murmur_c2; }
constexpr uint64_t scramble_high(uint64_t word) { return std::rotl(word * murmur_c2, 33) * murmur_c1; }

// `low` and `high` are the bytes after the last whole block, padded with zeros.
constexpr Hash128 finish_murmur(Hash128 hash, uint64_t low, uint64_t high, uint64_t length) {
  uint64_t h1 = hash.h1 ^ scramble_low(low) ^ length;
  uint64_t h2 = hash.h2 ^ scramble_high(high) ^ length;
  h1 += h2;
  h2 = avalanche(h2 + h1);
  h1 = avalanche(h1) + h2;
  return {h1, h2 + h1};
}

constexpr Hash128 murmur(uint64_t word) { return finish_murmur({}, word, 0, sizeof(word)); }

inline Hash128 murmur(std::string_view bytes) {
  Hash128 hash;
  std::array<uint64_t, 2> block{};
  std::string_view rest = bytes;
  for (; rest.size() >= sizeof(block); rest.remove_prefix(sizeof(block))) {
    std::memcpy(block.data(), rest.data(), sizeof(block));
    hash.h1 = (std::rotl(hash.h1 ^ scramble_low(block[0]), 27) + hash.h2) * 5 + 0x52dce729;
    hash.h2 = (std::rotl(hash.h2 ^ scramble_high(block[1]), 31) + hash.h1) * 5 + 0x38495ab5;
  }
  block = {};
  if (!rest.empty()) std::memcpy(block.data(), rest.data(), rest.size());
  return finish_murmur(hash, block[0], block[1], bytes.size());
}

// Equal numbers have equal words: there is one zero and one NaN.
inline uint64_t word_of(double value) {
  return std::isnan(value) ? 0x7ff8000000000000 : std::bit_cast<uint64_t>(value + 0.0);
}
inline uint64_t word_of(int64_t value) { return static_cast<uint64_t>(value); }

}  // namespace tufa::runtime::detail
