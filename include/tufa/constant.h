#pragma once

#include <tufa/view.h>

#include <string>
#include <variant>
#include <vector>

namespace tufa {

// A value that owns its text. NULL is std::monostate. A list is an array's items, a row's fields, or the list of an IN.
struct Constant
    : std::variant<std::monostate, bool, int64_t, view::Decimal, double, std::string, std::vector<std::byte>,
                   view::Date, view::Time, view::Timestamp, view::Interval, std::vector<Constant>> {
  using variant::variant;
};

}  // namespace tufa
