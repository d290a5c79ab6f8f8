#include <tufa/error.h>

#include "emit/json_writer.h"

namespace tufa {

std::string Error::to_json() const {
  core::JsonWriter json;
  json.object([&] {
    json.key("error").object([&] {
      json.key("code").text(code);
      json.key("message").text(message);
      json.key("line").number(static_cast<int64_t>(line));
      json.key("column").number(static_cast<int64_t>(column));
      json.key("length").number(static_cast<int64_t>(length));
      if (!hint.empty()) json.key("hint").text(hint);
    });
  });
  return json.finish();
}

}  // namespace tufa
