#pragma once

#include <tufa/runtime.h>

#include "runtime/flat_set.h"

namespace tufa::runtime::detail {

// DataSketches' HyperLogLog. It keeps coupons, each a value's register and rank at 26 bits of precision, until
// a byte for each register takes less room.
class Hll {
 public:
  explicit Hll(int log2_registers) : log2_(static_cast<uint8_t>(log2_registers)) {}
  static Hll read(std::string_view bytes);

  void add(const Batch& values, Account& account);
  // The result has the fewer registers of the two.
  void merge(const Hll& other, Account& account);
  std::string write() const;
  double estimate() const;

 private:
  struct CouponHash {
    uint64_t operator()(uint32_t coupon) const { return (coupon * 0x9E3779B97F4A7C15) >> 32; }
  };

  void add_coupon(uint32_t coupon, Account& account);
  void add_sparse(uint32_t coupon, Account& account);
  void use_registers(int log2_registers, Account& account);

  std::vector<uint8_t> registers_;  // Empty while there are coupons.
  FlatSet<uint32_t, CouponHash> coupons_;
  uint8_t log2_;
};

}  // namespace tufa::runtime::detail
