#pragma once

#include <string>
#include <vector>

#include "base/failure.h"

namespace tufa::core {

inline constexpr std::string_view routine_objects = "FUNCTION PROCEDURE PROC TRIGGER EVENT";

struct ScriptStatement {
  Span span;
  bool is_client_command = false;  // Such as psql's \connect, or DELIMITER.
  bool is_undone = false;          // By ROLLBACK, or as the way down of a migration.
  bool is_conditional = false;     // Under psql's \if.
                                // By what the script has shown so far. Other engines have its quotes and escapes too.
  bool is_mysql = false;
  bool is_surely_mysql = false;
  std::string_view schema;  // Of the CREATE SCHEMA that it is a part of.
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

// Sets its verb, modifiers and object from its first words and symbols, which are parts of `text`.
void read_head(ScriptStatement& statement, const std::vector<std::string_view>& head, std::string_view text);

// Cuts a dump or a migration into statements, as psql, mysql or sqlcmd would.
Script split_script(std::string_view written);

}  // namespace tufa::core
