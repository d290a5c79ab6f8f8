#include <tufa/runtime.h>

#include "base/errors.h"
#include "runtime/bytes.h"
#include "runtime/murmur.h"

// A split block Bloom filter, as Parquet has: a key sets one bit in each word of one block, and so touches one cache
// line.
namespace tufa::runtime {
namespace {

constexpr std::array<uint32_t, 8> bloom_salts{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                              0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
constexpr std::string_view bloom_magic = "TB";
constexpr uint16_t bloom_version = 1;

size_t first_word_of(uint64_t hash, size_t words) {
  return ((hash >> 32) * (words / bloom_salts.size()) >> 32) * bloom_salts.size();
}

uint32_t bit_of(uint64_t hash, size_t word) { return 1U << (static_cast<uint32_t>(hash) * bloom_salts[word] >> 27); }

template <class Use>
void for_each_hash(const Batch& keys, Use use) {
  if (const auto* integers = std::get_if<Integers>(&keys)) {
    for (const int64_t key : integers->values) use(detail::murmur(detail::word_of(key)).h1);
  } else if (const auto* doubles = std::get_if<std::span<const double>>(&keys)) {
    for (const double key : *doubles) use(detail::murmur(detail::word_of(key)).h1);
  } else {
    for (const std::string_view key : std::get<std::span<const std::string_view>>(keys)) use(detail::murmur(key).h1);
  }
}

uint32_t bloom_checksum(std::string_view bytes) { return static_cast<uint32_t>(detail::murmur(bytes).h1); }

}  // namespace

Result<BloomFilter> BloomFilter::create(int64_t bytes) {
  return core::guarded({}, [&] {
    if (bytes <= 0 || bytes % int64_t{sizeof(bloom_salts)} != 0 || bytes > int64_t{1} << 30)
      core::fail(core::Code::BadCall, {},
                 core::format("a Bloom filter has a multiple of 32 bytes up to 1 GiB, not {}", bytes));
    return BloomFilter(static_cast<size_t>(bytes) / sizeof(uint32_t));
  });
}

void BloomFilter::add(const Batch& keys) {
  for_each_hash(keys, [&](uint64_t hash) {
    const size_t first = first_word_of(hash, words_.size());
    for (size_t word = 0; word < bloom_salts.size(); ++word) words_[first + word] |= bit_of(hash, word);
  });
}

Result<std::vector<size_t>> BloomFilter::candidates(const Batch& keys) const {
  return core::guarded({}, [&] {
    std::vector<size_t> positions;
    size_t position = 0;
    for_each_hash(keys, [&](uint64_t hash) {
      const size_t first = first_word_of(hash, words_.size());
      uint32_t missing = 0;
      for (size_t word = 0; word < bloom_salts.size(); ++word) missing |= bit_of(hash, word) & ~words_[first + word];
      if (missing == 0) positions.push_back(position);
      ++position;
    });
    return positions;
  });
}

Result<std::string> BloomFilter::serialize() const {
  return core::guarded({}, [&] {
    std::string bytes(bloom_magic);
    detail::put(bytes, bloom_version, static_cast<uint32_t>(words_.size()));
    detail::put_all<uint32_t>(bytes, words_);
    detail::put(bytes, bloom_checksum(bytes));
    return bytes;
  });
}

Result<void> BloomFilter::merge_serialized(std::string_view bytes) {
  return core::guarded({}, [&] {
    detail::ByteReader in(bytes, "a Bloom filter like this one");
    in.require(in.take(bloom_magic.size()) == bloom_magic, "they do not start as one");
    in.require(in.read<uint16_t>() == bloom_version, "they are of another version");
    in.require(in.read<uint32_t>() == words_.size(), "its size differs");
    const std::vector<uint32_t> theirs = in.read_all<uint32_t>(words_.size());
    const uint32_t checksum = bloom_checksum(bytes.substr(0, bytes.size() - in.left()));
    in.require(in.read<uint32_t>() == checksum, "the checksum differs");
    in.require_end();
    for (size_t word = 0; word < words_.size(); ++word) words_[word] |= theirs[word];
  });
}

}  // namespace tufa::runtime
