#pragma once

#include <tufa/runtime.h>

#include "base/function_ref.h"
#include "runtime/flat_set.h"
#include "runtime/murmur.h"

// The states that keep every value.
namespace tufa::runtime::detail {

using Doubles = std::span<const double>;
using Texts = std::span<const std::string_view>;
using VisitBatch = core::FunctionRef<void(const Batch&)>;

size_t size_of(const Batch& batch);
Batch slice_of(const Batch& batch, size_t first, size_t count);

// What all the values of a set or a list have in common.
struct ValueKind {
  uint8_t alternative = 0;  // Of Batch.
  uint8_t scale = 0;

  static ValueKind of(const Batch& batch);
  bool operator==(const ValueKind&) const = default;
  // Gives numbers that are held as their 64 bits.
  void visit_words(std::span<const uint64_t> words, VisitBatch visit) const;
};

class ValueSet {
 public:
  void add(const Batch& values, Account& account);
  size_t size() const { return words_.size() + texts_.size() + (has_zero_ ? 1 : 0); }
  ValueKind kind() const { return kind_; }
  // In an order that does not depend on how they came.
  void visit_values(VisitBatch visit) const;

 private:
  // A length of four bytes, and then the text.
  using Text = std::unique_ptr<char[]>;
  static std::string_view view_of(const Text& text);

  struct SlotHash {
    uint64_t operator()(uint64_t word) const { return avalanche(word); }
    uint64_t operator()(const Text& text) const { return std::hash<std::string_view>()(view_of(text)); }
  };

  void add_word(uint64_t word, Account& account);
  void add_text(std::string_view text, Account& account);

  FlatSet<uint64_t, SlotHash> words_;
  FlatSet<Text, SlotHash> texts_;
  bool has_zero_ = false;
  ValueKind kind_;
};

class ValueList {
 public:
  void add(const Batch& values, Account& account);
  size_t size() const { return words_.size(); }
  ValueKind kind() const { return kind_; }
  void visit_values(VisitBatch visit) const { kind_.visit_words(words_, visit); }
  // In ascending order with NaN last, counted from 0.
  Quantile value_at(size_t position) const;

 private:
  std::vector<uint64_t> words_;
  ValueKind kind_;
};

double to_double(int64_t unscaled, int scale);

// tufa's own format for a set or a list, which docs/runtime.md describes.
enum class Collection : uint8_t { Set = 1, List = 2 };
bool is_collection(std::string_view bytes);
std::string write_collection(Collection collection, const Batch& values);
// It calls `visit` once, when all the bytes have been checked.
void read_collection(Collection collection, std::string_view bytes, VisitBatch visit);

}  // namespace tufa::runtime::detail
