#pragma once

#include <string>

#include "base/text.h"

namespace tufa::test {

inline std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  return bytes;
}

inline std::string to_hex(const std::string& bytes) {
  return core::join(bytes, "", [](char byte) { return core::format("{:02x}", static_cast<uint8_t>(byte)); });
}

}  // namespace tufa::test
