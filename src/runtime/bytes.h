#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "base/failure.h"

// Every format here is little-endian, and is copied to and from memory as it is.
namespace tufa::runtime::detail {

static_assert(std::endian::native == std::endian::little);

template <class... T>
void put(std::string& out, const T&... values) {
  (out.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}

template <class T>
void put_all(std::string& out, std::span<const T> values) {
  if (!values.empty()) out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

class ByteReader {
 public:
  ByteReader(std::string_view bytes, std::string_view format) : rest_(bytes), format_(format) {}

  void require(bool holds, std::string_view fault) const {
    if (!holds) core::fail(core::Code::BadState, {}, core::format("the bytes are not {}: {}", format_, fault));
  }
  void require_end() const { require(rest_.empty(), "there are more than its header says"); }

  std::string_view take(size_t count, size_t item_size = 1) {
    require(count <= rest_.size() / item_size, "they end too soon");
    const std::string_view taken = rest_.substr(0, count * item_size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T read() {
    std::array<char, sizeof(T)> bytes{};
    take(sizeof(T)).copy(bytes.data(), bytes.size());
    return std::bit_cast<T>(bytes);
  }

  template <class T>
  std::vector<T> read_all(size_t count) {
    const std::string_view bytes = take(count, sizeof(T));
    std::vector<T> values(count);
    if (count > 0) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
  std::string_view format_;
};

}  // namespace tufa::runtime::detail
