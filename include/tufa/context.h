#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

// Who asks for a plan, and what they may see. docs/policies.md is the guide.
namespace tufa {

// Planning stops soon after either, with DEADLINE_EXCEEDED or CANCELLED.
struct Cancellation {
  std::optional<std::chrono::steady_clock::time_point> deadline = {};
  std::stop_token stop = {};
};

struct QueryContext {
  std::string user = {};  // For policies, and the value of CURRENT_USER.
  // The schemas in which a table's bare name is sought, before the default one. If there are none, it may be in any.
  std::vector<std::string> search_path = {};
  Cancellation cancellation = {};
};

// What one user sees of a table or a view. Each expression is SQL over its stored columns, and may have subqueries.
struct Policy {
  struct Mask {
    std::string column;
    std::string value;  // Read in place of the column, and converted to its type.

    bool operator==(const Mask&) const = default;
  };

  std::string row_filter = {};  // Empty shows all rows.
  std::vector<Mask> masks = {};

  bool operator==(const Policy&) const = default;
};

// `table` is any schema and then the name, as the catalog has them, in lower case. It is asked from several threads,
// for each table and view of each query, also where the plan is cached.
using PolicyProvider = std::function<Policy(const std::string& user, const std::vector<std::string>& table)>;

}  // namespace tufa
