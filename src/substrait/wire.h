#pragma once

#include <tufa/plan.h>

#include <bit>

#include "base/failure.h"
#include "base/workspace.h"

// Protocol Buffers' wire format, as much of it as Substrait uses. message.h writes it, and fields.h reads it.
namespace tufa::core::substrait {

enum class WireType : uint8_t { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 };

inline constexpr size_t most_varint_bytes = 10;

static_assert(std::endian::native == std::endian::little, "fixed-width numbers are copied as they are");

[[noreturn]] inline void fail_too_large() {
  fail(Code::LimitExceeded, {}, format("the Substrait plan is larger than {} MB", most_substrait_bytes >> 20));
}

}  // namespace tufa::core::substrait
