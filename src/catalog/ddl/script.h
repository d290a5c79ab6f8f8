#pragma once

#include <string>
#include <vector>

#include "base/failure.h"

namespace tufa::core {

struct ScriptStatement {
  Span span;
  bool is_client_command = false;  // Such as psql's \connect, or DELIMITER.
  bool is_rolled_back = false;
  bool is_mysql = false;  // By what the script has shown so far.
  bool has_into = false;
  bool is_in_comment = false;  // One of MySQL's, which it runs.

  // CREATE OR REPLACE VIEW has a verb, two modifiers and an object. Only CREATE, ALTER, DROP and RENAME have objects.
  std::string_view verb;
  std::vector<std::string_view> modifiers;
  std::string_view object;
  uint32_t rest = 0;  // Where the text after those words starts.

  bool has_modifier(std::string_view words) const;
  // It defines code, whose own statements do not run now.
  bool is_routine() const;
};

struct Script {
  // With blanks or plain quotes in place of what tufa's scanner would trip over. Offsets stay as they were.
  std::string text;
  std::vector<ScriptStatement> statements;
};

// Cuts a dump or a migration into statements, as psql, mysql or sqlcmd would.
Script split_script(std::string_view written);

}  // namespace tufa::core
