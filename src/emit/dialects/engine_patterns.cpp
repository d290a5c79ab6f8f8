#include "emit/dialects/engine_patterns.h"

#include <algorithm>

#include "base/text.h"

namespace tufa::core::engine_patterns {
namespace {

bool has_plain_count(const CallArguments& call) {
  const Value* count = call.constants[1];
  return count != nullptr && count->exact >= 0 && count->exact < call.types[0].bits() - 1;
}

bool is_plain(Type type) {
  return type.is_number() || type.has_date() || type.is(TypeId::Varchar) || type.is(TypeId::Boolean);
}

// Whether an argument has one value in all the rows that have the other.
std::string has_one_value(int argument, int other) {
  return format("min(CASE WHEN ${1} IS NOT NULL THEN ${0} END)$@ = max(CASE WHEN ${1} IS NOT NULL THEN ${0} END)$@",
                argument, other);
}

}  // namespace

std::string correlation(std::string_view not_a_number) {
  return format("CASE WHEN {} OR {} THEN {} ELSE corr($<$*)$@ END", has_one_value(1, 2), has_one_value(2, 1),
                not_a_number);
}

std::string slope(std::string_view not_a_number) {
  return format("CASE WHEN {} THEN {} ELSE regr_slope($<$*)$@ END", has_one_value(2, 1), not_a_number);
}

std::string if_plain_values(const CallArguments& call, std::string_view pattern) {
  return is_plain(call.types[1]) ? if_plain_value(call, pattern) : "";
}

std::string if_plain_value(const CallArguments& call, std::string_view pattern) {
  return std::string(is_plain(call.types[0]) ? pattern : "");
}

std::string if_double_result(const CallArguments& call, std::string_view pattern) {
  return std::string(call.types[0].is_integer() || call.types[0].is(TypeId::Double) ? pattern : "");
}

std::string if_plain_shift(const CallArguments& call, std::string_view pattern) {
  return std::string(has_plain_count(call) ? pattern : "");
}

std::string shift_left(const CallArguments& call) {
  return has_plain_count(call) ? format("($1 * CAST({} AS $T))", int64_t{1} << call.constants[1]->exact) : "";
}

std::string formatted_moment(const CallArguments& call, std::string_view function, std::string_view timestamp_type,
                             List<FormatCode> codes) {
  // No engine reads a meaning into these, nor does a pattern or a string literal.
  constexpr std::string_view separators = " -/:.,_";
  const size_t moment = call.types[0].has_date() ? 0 : 1;
  if (!call.types[moment].has_date() || call.text(1 - moment).empty()) return "";
  std::string translated;
  for (std::string_view rest = call.text(1 - moment); !rest.empty();) {
    if (separators.find(rest[0]) != std::string_view::npos) {
      translated += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    const auto found =
        std::ranges::find_if(codes, [&](const FormatCode& each) { return rest.substr(1).starts_with(each.code); });
    if (rest[0] != '%' || found == codes.end()) return "";
    // The engine would read MM and MM as one code.
    if (!translated.empty() && to_upper(translated.back()) == to_upper(found->spelling[0])) return "";
    translated += found->spelling;
    rest.remove_prefix(1 + found->code.size());
  }
  return format("{}(CAST(${} AS {}), '{}')", function, moment + 1, timestamp_type, translated);
}

}  // namespace tufa::core::engine_patterns
