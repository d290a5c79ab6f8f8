#include "emit/json_writer.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace tufa::core {

void JsonWriter::text(std::string_view text) {
  start() += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void JsonWriter::number(int64_t value) { start() += std::to_string(value); }
void JsonWriter::real(double value) { start() += format("{:.4g}", value); }

}  // namespace tufa::core
