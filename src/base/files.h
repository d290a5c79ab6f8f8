#pragma once

#include <string>
#include <string_view>

namespace tufa::core {

std::string read_file(const std::string& path);
// A reader sees the old content or the new, never a part, even if this process dies.
// It fails where the file no longer holds `old_content`, and a failure leaves nothing behind.
void replace_file(const std::string& path, std::string_view old_content, std::string_view content);

}  // namespace tufa::core
