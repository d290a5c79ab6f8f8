#include "base/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "base/failure.h"

namespace tufa::core {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail_io(std::string_view verb, const std::string& path, int code) {
  fail(Code::Io, {}, format("cannot {} {}: {}", verb, path, std::generic_category().message(code)));
}

// Where it returns false, errno says why.
bool write_to_disk(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0) return false;
    content.remove_prefix(static_cast<size_t>(written));
  }
  return fsync(file) == 0;
}

}  // namespace

// A stream would take a failed read for the end of the file.
std::string read_file(const std::string& path) {
  const OpenFile file(std::fopen(path.c_str(), "rbe"));
  if (file == nullptr) fail_io("read", path, errno);
  std::string content;
  std::array<char, 4096> buffer{};
  while (std::feof(file.get()) == 0) {
    const size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) fail_io("read", path, errno);
    content.append(buffer.data(), size);
  }
  return content;
}

void replace_file(const std::string& path, std::string_view old_content, std::string_view content) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) fail_io("write", path, errno);
  if (!S_ISREG(status.st_mode)) fail(Code::Io, {}, format("cannot write {}: it is not a regular file", path));
  if (read_file(path) != old_content)
    fail(Code::Io, {}, format("cannot write {}: it has changed since it was read", path));
  const std::filesystem::path target = std::filesystem::canonical(path);
  std::string draft = target.parent_path() / ".tufa-XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) fail_io("write", path, errno);
  const bool is_replaced = fchmod(file, status.st_mode & ALLPERMS) == 0 && write_to_disk(file, content) &&
                           std::rename(draft.c_str(), target.c_str()) == 0;
  const int cause = errno;
  close(file);
  if (is_replaced) return;
  unlink(draft.c_str());
  fail_io("write", path, cause);
}

}  // namespace tufa::core
