#pragma once

#include <cstdint>

namespace tufa::core {

// What a statement that writes does about its table. All but Insert are CREATE TABLE AS.
enum class WriteMode : uint8_t { Insert, Create, CreateOrReplace, CreateIfNotExists };

}  // namespace tufa::core
