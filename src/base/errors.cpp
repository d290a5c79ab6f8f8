#include "base/errors.h"

#include <algorithm>
#include <system_error>

#include "base/failure.h"

namespace tufa {
namespace core {
namespace {

bool starts_character(char c) { return (c & 0xC0) != 0x80; }
size_t characters_in(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, starts_character));
}

// The line around the span, cut short on both sides.
std::string caret_lines(std::string_view text, size_t begin, size_t end) {
  constexpr size_t reach = 70;
  const size_t line_begin = begin == 0 ? 0 : text.find_last_of("\r\n", begin - 1) + 1;
  const size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());
  size_t from = std::max(line_begin, begin - std::min(begin, reach));
  size_t to = std::min(line_end, begin + reach);
  while (from < begin && !starts_character(text[from])) ++from;
  while (to > begin && to < line_end && !starts_character(text[to])) --to;
  const auto shown = [&](size_t first, size_t last) {
    std::string part(without_byte_order_mark(text.substr(first, last - first)));
    std::ranges::replace(part, '\t', ' ');
    return printable(part);
  };
  const std::string before = (from > line_begin ? "..." : "") + shown(from, begin);
  const size_t carets = std::max<size_t>(characters_in(shown(begin, std::clamp(end, begin, to))), 1);
  return format("{}{}{}\n{}{}", before, shown(begin, to), to < line_end ? "..." : "",
                std::string(characters_in(before), ' '), std::string(carets, '^'));
}

Error to_error(const Failure& failure, std::string_view text) {
  Error error{std::string(name_of(failure.code)), failure.message, failure.hint};
  if (text.data() == nullptr || (!failure.span.known() && failure.code != Code::LimitExceeded)) return error;
  const size_t begin = failure.span.known() ? std::min<size_t>(failure.span.begin, text.size()) : 0;
  const size_t end = failure.span.known() ? std::clamp<size_t>(failure.span.end, begin, text.size()) : 0;
  TextPosition position;
  position.advance(text.substr(0, begin));
  error.line = position.line;
  error.column = position.column;
  error.length = characters_in(text.substr(begin, end - begin));
  if (failure.code != Code::BadEncoding) error.excerpt = caret_lines(text, begin, end);
  return error;
}

}  // namespace

void TextPosition::advance(std::string_view text) {
  text = without_byte_order_mark(text);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i, 2) != "\r\n")) {
      ++line;
      column = 1;
    } else if (starts_character(text[i])) {
      ++column;
    }
  }
}

Error placed_error(const Failure& failure, std::string_view text) { return to_error(failure, text); }

Error current_error(std::string_view text) {
  try {
    throw;
  } catch (const Failure& failure) {
    return to_error(failure, text);
  } catch (const Interrupted& stop) {
    return to_error(
        {stop.code, {}, stop.code == Code::Cancelled ? "the query was cancelled" : "the query's deadline has passed"},
        {});
  } catch (const std::bad_alloc&) {
    return to_error({Code::LimitExceeded, {}, "there is not enough memory"}, {});
  } catch (const std::system_error& error) {
    return to_error({Code::Io, {}, error.what()}, {});
  } catch (const std::exception& error) {
    return to_error({Code::Internal, {}, error.what(), "please report this"}, {});
  } catch (...) {
    return to_error({Code::Internal, {}, "a callback threw what is not a std::exception"}, {});
  }
}

}  // namespace core

std::string Error::to_string() const {
  std::string place = file.empty() ? "" : file + ":";
  if (line > 0) place += core::format("{}:{}:", line, column);
  std::string text = core::printable(core::format("{}{}{}: {}", place, place.empty() ? "" : " ", code, message));
  if (!excerpt.empty()) text += "\n" + excerpt;
  return hint.empty() ? text : text + "\nhint: " + core::printable(hint);
}

}  // namespace tufa
