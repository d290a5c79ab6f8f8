#include <algorithm>

#include "catalog/ddl/cursor.h"
#include "catalog/ddl/script.h"

// What kind of statement it is, by its first words. Most are skipped on that alone, and never scanned.
namespace tufa::core {

void read_head(ScriptStatement& statement, const std::vector<std::string_view>& head, std::string_view text) {
  constexpr std::string_view objects = "TABLE VIEW INDEX FUNCTION PROCEDURE PROC TRIGGER EVENT";
  constexpr std::string_view modifiers =
      "OR REPLACE ALTER GLOBAL LOCAL TEMP TEMPORARY UNIQUE CLUSTERED NONCLUSTERED MATERIALIZED ONLINE IGNORE FORCE "
      "NOFORCE SECURE";
  statement.verb = head[0];
  statement.modifiers.clear();
  size_t last = 0;
  if (is_one_of(head[0], "CREATE ALTER DROP RENAME")) {
    // MySQL's clauses hold names and symbols of any kind.
    bool in_clauses = false;
    for (last = 1; last < head.size() && !is_one_of(head[last], objects); ++last) {
      in_clauses |= is_one_of(head[last], "ALGORITHM DEFINER SQL");
      const bool precedes_object =
          last + 1 < head.size() && is_one_of(head[last + 1], "TABLE VIEW INDEX FUNCTION TRIGGER") &&
          !is_one_of(head[last],
                     "TYPE DOMAIN SCHEMA DATABASE POLICY ROLE USER GROUP SEQUENCE RULE PUBLICATION STATISTICS");
      if (!in_clauses && !precedes_object && !is_one_of(head[last], modifiers)) break;
      statement.modifiers.push_back(head[last]);
    }
    statement.object = last < head.size() ? head[last] : "";
    last = std::min(last, head.size() - 1);
  }
  statement.rest = static_cast<uint32_t>(head[last].data() + head[last].size() - text.data());
}

bool ScriptStatement::has_modifier(std::string_view words) const {
  return std::ranges::any_of(modifiers, [&](std::string_view modifier) { return is_one_of(modifier, words); });
}

bool ScriptStatement::is_routine() const {
  return is_one_of(verb, "CREATE ALTER") && is_one_of(object, routine_objects);
}

}  // namespace tufa::core
