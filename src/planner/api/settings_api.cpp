#include <tufa/settings.h>

#include "base/errors.h"
#include "base/files.h"
#include "parser/scanner.h"
#include "planner/setting_table.h"

namespace tufa::core {
namespace {

void put(std::map<std::string, std::string>& values, std::string_view key, std::string_view value,
         Settings::UnknownKeys unknown, Span span) {
  const Setting* setting = find_setting(key);
  if (setting == nullptr) {
    const std::string_view meant = nearest_setting(key);
    if (meant.empty() && unknown == Settings::UnknownKeys::Ignore) return;
    fail(Code::BadSetting, span, format("unknown setting {}", excerpt(key)),
         meant.empty() ? "" : format("did you mean {}?", meant));
  }
  Arena arena;
  const Workspace workspace(arena);
  Options trial;
  apply_setting(*setting, value, SettingLevel::Process, span, trial);
  values[std::string(setting->key)] = value;
}

// One entry of a properties file, with its continuation lines joined and its escapes undone.
std::string read_entry(std::string_view text, size_t& position) {
  std::string entry;
  for (; position < text.size() && text[position] != '\n' && text[position] != '\r'; ++position) {
    if (text[position] == '\\' && position + 1 < text.size()) {
      ++position;
      if (text[position] == '\n' || text[position] == '\r') {
        position += text.substr(position, 2) == "\r\n" ? 2 : 1;
        position = std::min(text.find_first_not_of(" \t", position), text.size()) - 1;
        continue;
      }
    }
    entry += text[position];
  }
  return entry;
}

// People quote a value that has semicolons, as they would in a shell.
std::string_view unquoted(std::string_view value) {
  const bool is_quoted = value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

Result<Settings> Settings::parse(std::string_view properties, UnknownKeys unknown) {
  return core::guarded(properties, [&] {
    core::check_not_wide(properties);
    Settings settings;
    size_t position = properties.size() - core::without_byte_order_mark(properties).size();
    while ((position = properties.find_first_not_of(" \t\f\r\n", position)) != std::string_view::npos) {
      if (properties[position] == '#' || properties[position] == '!') {
        position = properties.find_first_of("\r\n", position);
        continue;
      }
      const auto begin = static_cast<uint32_t>(position);
      const std::string entry = core::read_entry(properties, position);
      const std::string_view key = std::string_view(entry).substr(0, entry.find_first_of("=: \t"));
      std::string_view value = core::trim(std::string_view(entry).substr(key.size()));
      if (value.starts_with('=') || value.starts_with(':')) value = core::trim(value.substr(1));
      core::put(settings.values_, core::without_byte_order_mark(key), core::unquoted(value), unknown,
                {begin, static_cast<uint32_t>(position)});
    }
    return settings;
  });
}

Result<Settings> Settings::load(const std::string& path, UnknownKeys unknown) {
  const Result<std::string> text = core::guarded({}, [&] { return core::read_file(path); });
  if (!text) return text.error();
  Result<Settings> settings = parse(*text, unknown);
  if (settings) return settings;
  Error error = settings.error();
  error.file = path;
  return error;
}

Result<void> Settings::set(std::string_view key, std::string_view value, UnknownKeys unknown) {
  return core::guarded({}, [&] { core::put(values_, core::trim(key), value, unknown, {}); });
}

void Settings::override_with(const Settings& stronger) {
  for (const auto& [key, value] : stronger.values_) values_[key] = value;
}

}  // namespace tufa
