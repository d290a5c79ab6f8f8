#pragma once

#include <variant>

#include "base/failure.h"
#include "plan/options.h"

namespace tufa::core {

struct Setting {
  std::string_view key;
  std::variant<bool Options::*, int64_t Options::*, double Options::*, std::string_view Options::*,
               InputDialect Options::*, NullOrder Options::*, std::optional<Target> Options::*>
      field;
  bool is_query_option = false;  // A query may SET it. Limits that protect the host are not.
  int64_t least = 0;
  int64_t most = INT64_MAX;
  void (*check)(std::string_view value) = nullptr;
  std::string_view other_key = {};
};

List<Setting> all_settings();
// Takes a key in any letter case, with or without pinot.broker. before it.
const Setting* find_setting(std::string_view key);
// The key that an unknown one was probably meant to be, or nothing.
std::string_view nearest_setting(std::string_view key);

// Checks the value. Text stays where it is, so it must outlive `options`.
void apply_setting(const Setting& setting, std::string_view value, SettingLevel level, Span span, Options& options);

// Fails if the query's options or hints have changed a setting that the process locks.
void check_locked_settings(const Options& process, const Options& query, Span span);

}  // namespace tufa::core
