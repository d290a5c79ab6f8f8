#pragma once

#include <array>
#include <memory>
#include <vector>

namespace tufa::core {

// Copies share one value until one of them changes it. The copy that it was made from must outlive the change.
template <class T>
class CopyOnWrite {
 public:
  const T& get() const {
    static const T empty{};
    return value_ != nullptr ? *value_ : empty;
  }
  T& edit() {
    if (value_.use_count() != 1) value_ = std::make_shared<T>(get());
    return *value_;
  }
  bool is_shared_with(const CopyOnWrite& other) const { return value_ == other.value_; }

 private:
  std::shared_ptr<T> value_;
};

// A vector whose copies share each chunk of it in that way.
template <class T>
class ChunkedVector {
 public:
  size_t size() const { return size_; }
  const T& operator[](size_t index) const { return chunks_[index / chunk].get()[index % chunk]; }
  T& edit(size_t index) { return chunks_[index / chunk].edit()[index % chunk]; }
  void push_back(T item) {
    if (size_ % chunk == 0) chunks_.emplace_back();
    edit(size_++) = std::move(item);
  }

  // Visits each index of either vector, but for those in the chunks that they share.
  template <class Visit>
  void for_each_unshared(const ChunkedVector& other, Visit&& visit) const {
    const size_t longer = std::max(size_, other.size_);
    for (size_t first = 0; first < longer; first += chunk) {
      const bool is_in_both = first < std::min(size_, other.size_);
      if (is_in_both && chunks_[first / chunk].is_shared_with(other.chunks_[first / chunk])) continue;
      for (size_t index = first; index < std::min(first + chunk, longer); ++index) visit(index);
    }
  }

 private:
  static constexpr size_t chunk = 64;

  std::vector<CopyOnWrite<std::array<T, chunk>>> chunks_;
  size_t size_ = 0;
};

}  // namespace tufa::core
