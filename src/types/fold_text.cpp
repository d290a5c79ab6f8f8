#include <string>

#include "types/fold_functions.h"

namespace tufa::core {
namespace {

// Engines differ on what a character is beyond ASCII, on what counts as a space, and on counts below 0.
bool are_plain_texts_and_counts(List<Value> arguments) {
  return std::ranges::all_of(arguments, [](const Value& value) {
    if (value.kind == Value::Kind::Exact) return value.exact >= 0 && value.exact <= INT32_MAX;
    return value.kind == Value::Kind::Text &&
           std::ranges::all_of(value.text, [](char c) { return c >= ' ' && c <= '~'; });
  });
}

size_t count_in(const Value& value) { return static_cast<size_t>(value.exact); }

std::optional<Value> trimmed(List<Value> arguments, bool at_start, bool at_end) {
  if (!are_plain_texts_and_counts(arguments)) return std::nullopt;
  std::string_view text = arguments[0].text;
  const std::string_view unwanted = arguments.size() > 1 ? arguments[1].text : " ";
  if (at_start) text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  if (at_end) text = text.substr(0, text.find_last_not_of(unwanted) + 1);
  return Value::of_text(text);
}

}  // namespace

std::optional<Value> fold_length(List<Value> arguments, Type /*result*/) {
  if (!are_plain_texts_and_counts(arguments)) return std::nullopt;
  return Value::of_integer(std::ssize(arguments[0].text));
}

std::optional<Value> fold_concat_present(List<Value> arguments, Type result) {
  return fold_concat(filter_list(arguments, [](const Value& value) { return !value.is_null(); }), result);
}

std::optional<Value> fold_substring(List<Value> arguments, Type /*result*/) {
  if (!are_plain_texts_and_counts(arguments) || arguments[1].exact == 0) return std::nullopt;
  const std::string_view text = arguments[0].text;
  return Value::of_text(text.substr(std::min(count_in(arguments[1]) - 1, text.size()),
                                    arguments.size() > 2 ? count_in(arguments[2]) : text.size()));
}

std::optional<Value> fold_left(List<Value> arguments, Type /*result*/) {
  if (!are_plain_texts_and_counts(arguments)) return std::nullopt;
  return Value::of_text(arguments[0].text.substr(0, count_in(arguments[1])));
}

std::optional<Value> fold_right(List<Value> arguments, Type /*result*/) {
  if (!are_plain_texts_and_counts(arguments)) return std::nullopt;
  const std::string_view text = arguments[0].text;
  return Value::of_text(text.substr(text.size() - std::min(count_in(arguments[1]), text.size())));
}

std::optional<Value> fold_trim(List<Value> arguments, Type /*result*/) { return trimmed(arguments, true, true); }
std::optional<Value> fold_left_trim(List<Value> arguments, Type /*result*/) { return trimmed(arguments, true, false); }
std::optional<Value> fold_right_trim(List<Value> arguments, Type /*result*/) { return trimmed(arguments, false, true); }

std::optional<Value> fold_replace(List<Value> arguments, Type /*result*/) {
  // Nested calls multiply the length, and must not build a giant when planning.
  constexpr size_t longest = 4096;
  if (!are_plain_texts_and_counts(arguments) || arguments[1].text.empty()) return std::nullopt;
  std::string_view rest = arguments[0].text;
  std::string text;
  for (size_t found = 0; (found = rest.find(arguments[1].text)) != std::string_view::npos;) {
    text.append(rest.substr(0, found)).append(arguments[2].text);
    if (text.size() > longest) return std::nullopt;
    rest.remove_prefix(found + arguments[1].text.size());
  }
  return Value::of_text(keep(text.append(rest)));
}

std::optional<Value> fold_strpos(List<Value> arguments, Type /*result*/) {
  if (!are_plain_texts_and_counts(arguments)) return std::nullopt;
  const size_t found = arguments[0].text.find(arguments[1].text);
  return Value::of_integer(found == std::string_view::npos ? 0 : found + 1);
}

std::optional<Value> fold_starts_with(List<Value> arguments, Type /*result*/) {
  if (!are_plain_texts_and_counts(arguments)) return std::nullopt;
  return Value::of_boolean(arguments[0].text.starts_with(arguments[1].text));
}

std::optional<Value> fold_ends_with(List<Value> arguments, Type /*result*/) {
  if (!are_plain_texts_and_counts(arguments)) return std::nullopt;
  return Value::of_boolean(arguments[0].text.ends_with(arguments[1].text));
}

}  // namespace tufa::core
