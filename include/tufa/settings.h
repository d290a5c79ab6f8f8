#pragma once

#include <tufa/error.h>

#include <map>
#include <string>
#include <string_view>

namespace tufa {

namespace core {
struct Access;
}

// One level of configuration, with every value already checked. docs/settings.md lists the keys.
class TUFA_API Settings {
 public:
  // A cluster's config has keys for other programs. Ignore skips them, but still refuses a near miss of tufa's own.
  enum class UnknownKeys { Refuse, Ignore };

  // From the text of a Java properties file.
  static Result<Settings> parse(std::string_view properties, UnknownKeys unknown = UnknownKeys::Refuse);
  static Result<Settings> load(const std::string& path, UnknownKeys unknown = UnknownKeys::Refuse);

  // Fails and changes nothing if the key or the value is bad.
  Result<void> set(std::string_view key, std::string_view value, UnknownKeys unknown = UnknownKeys::Refuse);
  // Takes every value that `stronger` has.
  void override_with(const Settings& stronger);

  bool operator==(const Settings&) const = default;

 private:
  friend struct core::Access;
  std::map<std::string, std::string> values_;
};

}  // namespace tufa
