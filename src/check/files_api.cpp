#include <sys/stat.h>
#include <tufa/check.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/errors.h"
#include "base/failure.h"
#include "base/files.h"

namespace tufa {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

class SqlFileReader {
 public:
  explicit SqlFileReader(const std::vector<std::string>& catalog_paths) {
    for (const std::string& path : catalog_paths) {
      if (struct stat status{}; stat(path.c_str(), &status) == 0) catalogs_.emplace(status.st_dev, status.st_ino);
    }
  }

  void add_given(const std::string& path) {
    const size_t before = found_;
    add(path, true);
    if (found_ == before) core::fail(core::Code::Io, {}, core::format("{} has no *.sql file", path));
  }

  std::vector<SqlFile> files;

 private:
  static bool is_sql(const std::filesystem::path& path) {
    return core::equal_ignoring_case(path.extension().native(), ".sql");
  }

  [[noreturn]] static void fail_to_read(const std::string& path, int cause) {
    core::fail(core::Code::Io, {}, core::format("cannot read {}: {}", path, std::generic_category().message(cause)));
  }

  // Links are followed, so a file or a folder may be met twice.
  void add(const std::filesystem::path& path, bool is_given) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      const int cause = errno;
      if (is_given || is_sql(path) || (cause != ENOENT && cause != ELOOP)) fail_to_read(path, cause);
      return;
    }
    const bool is_folder = S_ISDIR(status.st_mode);
    if (!is_given && !is_folder && (!S_ISREG(status.st_mode) || !is_sql(path))) return;
    const FileIdentity identity(status.st_dev, status.st_ino);
    const bool is_new = seen_.insert(identity).second;
    if (!is_folder || (is_given && !is_new)) ++found_;
    if (!is_new) return;
    if (is_folder) return add_folder(path);
    files.push_back({path, core::read_file(path), catalogs_.contains(identity)});
  }

  void add_folder(const std::filesystem::path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error))
      names.push_back(entry.path().filename());
    if (error) fail_to_read(folder, error.value());
    std::ranges::sort(names);
    // Hidden names are those of version control, of installed packages, and of editors' locks.
    for (const std::string& name : names) {
      if (!name.starts_with('.')) add(folder == "." ? std::filesystem::path(name) : folder / name, false);
    }
  }

  std::set<FileIdentity> catalogs_;
  std::set<FileIdentity> seen_;
  size_t found_ = 0;
};

}  // namespace

Result<std::vector<SqlFile>> read_sql_files(const std::vector<std::string>& paths,
                                            const std::vector<std::string>& catalog_paths) {
  return core::guarded({}, [&] {
    SqlFileReader reader(catalog_paths);
    for (const std::string& path : paths) reader.add_given(path);
    return std::move(reader.files);
  });
}

}  // namespace tufa
