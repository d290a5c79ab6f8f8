#pragma once

#include <unordered_map>

#include "base/function_ref.h"
#include "base/name.h"
#include "catalog/ddl/script.h"

namespace tufa::core {

// The functions and procedures of one file. Their languages are many, so their DDL is found by its words alone.
class Routines {
 public:
  // From the routine's name on.
  void remember(std::string_view definition);
  // Gives each statement that may end a fact or make a type: in `code`, in its strings, or in a routine that it calls.
  void for_each_statement(std::string_view code,
                          FunctionRef<void(const ScriptStatement&, std::string_view text)> use) const;

 private:
  std::unordered_multimap<Name, std::string_view, NameHash> definitions_;
};

}  // namespace tufa::core
