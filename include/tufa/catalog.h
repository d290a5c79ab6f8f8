#pragma once

#include <tufa/error.h>

#include <memory>
#include <string>
#include <string_view>

namespace tufa {

namespace core {
class Catalog;
struct Access;
}  // namespace core

// Tables, views and their statistics. Copies are cheap, and independent of each other.
class Catalog {
 public:
  Catalog();

  // A new catalog from one file.
  static Result<Catalog> load(const std::string& path);

  // Each adds to what is there, or fails and changes nothing. A file is DDL, or JSON if it starts with a brace.
  Result<void> add_file(const std::string& path);
  Result<void> add_ddl(std::string_view ddl);
  Result<void> add_json(std::string_view json);

 private:
  friend struct core::Access;
  std::shared_ptr<const core::Catalog> tables_;
};

}  // namespace tufa
