#include "runtime/hll.h"

#include <numbers>

#include "runtime/bytes.h"
#include "runtime/murmur.h"

namespace tufa::runtime::detail {
namespace {

constexpr int index_bits = 26;
constexpr uint32_t index_mask = (1U << index_bits) - 1;
constexpr uint8_t highest_rank = 63;
constexpr size_t longest_list = 7;

enum class HllMode : uint8_t { List, Set, Registers };
enum class Packing : uint8_t { FourBits, SixBits, EightBits };

struct HllHeader {
  static constexpr uint8_t empty = 4;
  static constexpr uint8_t compact = 8;
  static constexpr uint8_t merged = 16;  // Readers then estimate from the registers alone.
  static constexpr uint8_t stale_sums = 32;

  uint8_t words;
  uint8_t version = 1;
  uint8_t family = 7;
  uint8_t log2;
  uint8_t log2_slots = 0;
  uint8_t flags = compact;
  uint8_t count_or_least = 0;
  uint8_t mode_and_packing;
};

constexpr std::array<uint8_t, 3> header_words{2, 3, 10};

HllHeader header_for(HllMode mode, uint8_t log2) {
  return {.words = header_words[static_cast<size_t>(mode)],
          .log2 = log2,
          .mode_and_packing = static_cast<uint8_t>(static_cast<int>(mode) | static_cast<int>(Packing::EightBits) << 2)};
}

uint32_t coupon_of(Hash128 hash) {
  return static_cast<uint32_t>(std::countl_zero(hash.h2 | 2) + 1) << index_bits |
         (static_cast<uint32_t>(hash.h1) & index_mask);
}

// SSE2's pmaxub, or NEON's umax. There are never fewer than 16 registers.
void keep_larger(uint8_t* into, const uint8_t* from, size_t count) {
  using Lanes = uint8_t __attribute__((vector_size(16)));
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i += sizeof(Lanes)) {
    Lanes a;
    Lanes b;
    std::memcpy(&a, into + i, sizeof(Lanes));
    std::memcpy(&b, from + i, sizeof(Lanes));
    a = a > b ? a : b;
    std::memcpy(into + i, &a, sizeof(Lanes));
  }
}

// A register's index is the low bits of the hash, so more registers fold onto fewer.
void fold_into(std::vector<uint8_t>& into, const std::vector<uint8_t>& from) {
  for (size_t first = 0; first < from.size(); first += into.size())
    keep_larger(into.data(), from.data() + first, into.size());
}

using RankCounts = std::array<uint32_t, 256>;

RankCounts count_ranks(const std::vector<uint8_t>& registers) {
  RankCounts counts{};
  for (const uint8_t rank : registers) ++counts[rank];
  return counts;
}

double inverse_powers(const RankCounts& counts, int first, int end) {
  double sum = 0;
  for (int rank = first; rank < end; ++rank) sum += std::ldexp(counts[rank], -rank);
  return sum;
}

std::vector<uint8_t> read_four_bit(ByteReader& in, const HllHeader& header, uint32_t exceptions) {
  constexpr uint8_t see_exceptions = 15;
  std::vector<uint8_t> registers(size_t{1} << header.log2);
  const std::string_view packed = in.take(registers.size() / 2);
  const auto nibble = [&](size_t i) { return static_cast<uint8_t>(packed[i / 2]) >> (i % 2 * 4) & 15; };
  in.require(header.count_or_least <= highest_rank, "the least register is too large");
  // 255 is refused later, unless an exception replaces it.
  for (size_t i = 0; i < registers.size(); ++i)
    registers[i] = static_cast<uint8_t>(nibble(i) == see_exceptions ? 255 : nibble(i) + header.count_or_least);
  for (const uint32_t entry : in.read_all<uint32_t>(in.left() / 4)) {
    if (entry == 0 && (header.flags & HllHeader::compact) == 0) continue;
    const size_t index = entry & index_mask;
    in.require(exceptions-- > 0 && index < registers.size() && registers[index] == 255, "an exception is out of place");
    registers[index] = static_cast<uint8_t>(entry >> index_bits);
  }
  in.require(exceptions == 0, "they end too soon");
  return registers;
}

std::vector<uint8_t> read_six_bit(ByteReader& in, size_t count) {
  const std::vector<uint8_t> packed = in.read_all<uint8_t>(count * 3 / 4 + 1);
  std::vector<uint8_t> registers(count);
  for (size_t i = 0; i < count; ++i)
    registers[i] = static_cast<uint8_t>((packed[6 * i / 8] | packed[6 * i / 8 + 1] << 8) >> (6 * i % 8) & 63);
  return registers;
}

std::vector<uint8_t> read_registers(ByteReader& in, const HllHeader& header) {
  in.read<double>();
  const auto low_sum = in.read<double>();
  const auto high_sum = in.read<double>();
  in.read<uint32_t>();
  const auto exceptions = in.read<uint32_t>();
  const size_t count = size_t{1} << header.log2;
  const auto packing = static_cast<Packing>(header.mode_and_packing >> 2);
  std::vector<uint8_t> registers = packing == Packing::EightBits ? in.read_all<uint8_t>(count)
                                   : packing == Packing::SixBits ? read_six_bit(in, count)
                                                                 : read_four_bit(in, header, exceptions);
  const RankCounts counts = count_ranks(registers);
  in.require(std::all_of(counts.begin() + highest_rank + 1, counts.end(), std::logical_not()),
             "a register is too large");
  // The format has no checksum, but the header's sum is nearly one.
  const double difference = inverse_powers(counts, 0, highest_rank + 1) - (low_sum + high_sum);
  in.require((header.flags & HllHeader::stale_sums) != 0 || std::abs(difference) < 1e-9,
             "the registers do not match their sum");
  return registers;
}

std::vector<uint32_t> read_coupons(ByteReader& in, const HllHeader& header, HllMode mode) {
  const size_t count = mode == HllMode::List ? header.count_or_least : in.read<uint32_t>();
  in.require(header.log2_slots <= index_bits && ((header.flags & HllHeader::empty) != 0) == (count == 0),
             "its header contradicts itself");
  const bool is_bare = (header.flags & HllHeader::compact) != 0 || (count == 0 && in.left() == 0);
  std::vector<uint32_t> coupons = in.read_all<uint32_t>(is_bare ? count : size_t{1} << header.log2_slots);
  std::erase(coupons, 0);
  std::ranges::sort(coupons);
  in.require(coupons.size() == count && std::ranges::adjacent_find(coupons) == coupons.end() &&
                 (count == 0 || coupons[0] > index_mask),
             "the coupons do not match their count");
  return coupons;
}

}  // namespace

void Hll::add(const Batch& values, Account& account) {
  const auto add_numbers = [&](auto numbers) {
    for (const auto number : numbers) add_coupon(coupon_of(murmur(word_of(number))), account);
  };
  if (const auto* integers = std::get_if<Integers>(&values)) return add_numbers(integers->values);
  if (const auto* doubles = std::get_if<std::span<const double>>(&values)) return add_numbers(*doubles);
  for (const std::string_view bytes : std::get<std::span<const std::string_view>>(values)) {
    // As in every other writer of this format.
    if (!bytes.empty()) add_coupon(coupon_of(murmur(bytes)), account);
  }
}

inline void Hll::add_coupon(uint32_t coupon, Account& account) {
  if (registers_.empty()) return add_sparse(coupon, account);
  uint8_t& rank = registers_[coupon & (registers_.size() - 1)];
  const auto offered = static_cast<uint8_t>(coupon >> index_bits);
  if (offered > rank) rank = offered;
}

void Hll::add_sparse(uint32_t coupon, Account& account) {
  const uint64_t hash = CouponHash()(coupon);
  if (coupons_.contains(hash, [&](uint32_t known) { return known == coupon; })) return;
  // Where the format changes mode. With 16 registers, a longer list would outgrow them.
  const size_t most = log2_ < 8 ? std::min(longest_list, (size_t{3} << log2_) / 16) : (size_t{3} << log2_) / 32;
  if (coupons_.size() < most) return coupons_.insert(hash, coupon, account);
  use_registers(log2_, account);
  uint8_t& rank = registers_[coupon & (registers_.size() - 1)];
  rank = std::max(rank, static_cast<uint8_t>(coupon >> index_bits));
}

void Hll::use_registers(int log2_registers, Account& account) {
  const size_t count = size_t{1} << log2_registers;
  const auto coupons = coupons_;
  coupons_.clear(account);
  account.charge(static_cast<int64_t>(count) - std::ssize(registers_));
  const std::vector<uint8_t> finer = std::exchange(registers_, std::vector<uint8_t>(count));
  log2_ = static_cast<uint8_t>(log2_registers);
  fold_into(registers_, finer);
  coupons.for_each([&](uint32_t coupon) { add_coupon(coupon, account); });
}

void Hll::merge(const Hll& other, Account& account) {
  other.coupons_.for_each([&](uint32_t coupon) { add_coupon(coupon, account); });
  if (other.registers_.empty()) return;
  if (registers_.empty() || other.log2_ < log2_) use_registers(std::min(log2_, other.log2_), account);
  fold_into(registers_, other.registers_);
}

// Ertl's estimator, "New cardinality estimation algorithms for HyperLogLog sketches", which needs no table of
// corrections. It reads the registers alone, so the answer does not depend on how the rows were split.
double Hll::estimate() const {
  if (registers_.empty()) {
    const auto count = static_cast<double>(coupons_.size());
    return count + count * (count - 1) / (6.0 * (1 << index_bits));
  }
  const RankCounts counts = count_ranks(registers_);
  const auto size = static_cast<double>(registers_.size());
  double power = counts[0] / size;
  if (power == 1) return 0;
  double sigma = power;
  for (int i = 0; power > 0; ++i) sigma += std::ldexp(power *= power, i);
  return size * size / (2 * std::numbers::ln2) / (size * sigma + inverse_powers(counts, 1, highest_rank + 1));
}

std::string Hll::write() const {
  std::string out;
  if (!registers_.empty()) {
    HllHeader header = header_for(HllMode::Registers, log2_);
    header.flags |= HllHeader::merged;
    const RankCounts counts = count_ranks(registers_);
    put(out, header, 0.0, inverse_powers(counts, 0, 32), inverse_powers(counts, 32, highest_rank + 1), counts[0],
        uint32_t{0});
    put_all<uint8_t>(out, registers_);
    return out;
  }
  std::vector<uint32_t> coupons;
  coupons_.for_each([&](uint32_t coupon) { coupons.push_back(coupon); });
  std::ranges::sort(coupons);
  if (coupons.size() <= longest_list) {
    HllHeader header = header_for(HllMode::List, log2_);
    header.log2_slots = 3;
    header.count_or_least = static_cast<uint8_t>(coupons.size());
    if (coupons.empty()) header.flags |= HllHeader::empty;
    put(out, header);
  } else {
    HllHeader header = header_for(HllMode::Set, log2_);
    for (header.log2_slots = 5; 4 * coupons.size() > size_t{3} << header.log2_slots;) ++header.log2_slots;
    put(out, header, static_cast<uint32_t>(coupons.size()));
  }
  put_all<uint32_t>(out, coupons);
  return out;
}

Hll Hll::read(std::string_view bytes) {
  ByteReader in(bytes, "a DataSketches HLL");
  const auto header = in.read<HllHeader>();
  const size_t mode = header.mode_and_packing & 3;
  in.require(header.family == 7 && mode < header_words.size() && header.words == header_words[mode] &&
                 header.mode_and_packing >> 2 <= static_cast<int>(Packing::EightBits),
             "they are of another format");
  in.require(header.version == 1, "its version is unknown");
  in.require(header.log2 >= core::sketches::hll.smallest && header.log2 <= core::sketches::hll.largest,
             "lgK is out of range");
  Hll sketch(header.log2);
  Account scratch;
  if (static_cast<HllMode>(mode) == HllMode::Registers) {
    sketch.registers_ = read_registers(in, header);
  } else {
    // They stay coupons, however many, so that they merge into a finer sketch without loss.
    for (const uint32_t coupon : read_coupons(in, header, static_cast<HllMode>(mode)))
      sketch.coupons_.insert(CouponHash()(coupon), coupon, scratch);
  }
  in.require_end();
  return sketch;
}

}  // namespace tufa::runtime::detail
