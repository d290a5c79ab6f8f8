#include "base/files.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/failure.h"

namespace tufa::core {
namespace {

[[noreturn]] void fail_io(std::string_view verb, const std::string& path, int code) {
  fail(Code::Io, {}, format("cannot {} {}: {}", verb, path, std::generic_category().message(code)));
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail_io("read", path, errno);
  if (std::filesystem::is_directory(path)) fail_io("read", path, EISDIR);
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void replace_file(const std::string& path, std::string_view content) {
  const std::filesystem::path target = std::filesystem::canonical(path);
  const std::string draft = target.string() + ".tufa-new";
  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  if (!file) fail_io("write", draft, errno);
  std::filesystem::permissions(draft, std::filesystem::status(target).permissions());
  std::filesystem::rename(draft, target);
}

}  // namespace tufa::core
