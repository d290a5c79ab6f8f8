#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "base/limits.h"
#include "base/name.h"
#include "parser/scanner.h"

// What a statement of a script is, and which names it changes and reads. Whether it is valid is for others to say.
namespace tufa::core {

// A table, a view or a type, as a statement names it.
struct ObjectName {
  std::vector<std::string> parts;
  Span span;
  bool is_type = false;

  List<Name> path() const;
  std::string shown() const { return excerpt(join(parts, ".")); }
};

struct NameChange {
  enum class Effect : uint8_t { Make, Alter, Drop };

  Effect effect;
  ObjectName name;
};

struct NameRead {
  ObjectName name;
  bool is_needed = true;  // Otherwise the statement may do without it, or may mean something else by it.
};

struct TransactionStep {
  enum class Kind : uint8_t { None, Begin, Commit, Rollback, Savepoint, Release, RollbackTo };

  Kind kind = Kind::None;
  bool begins = false;    // Also COMMIT AND CHAIN does.
  std::string savepoint;  // In lower case.
};

struct Outline {
  enum class Kind : uint8_t { Query, CreateTableAs, CreateView, Drop, OtherDefinition, PassedOver };

  Kind kind = Kind::Query;
  uint32_t begin = 0;  // Past the SET statements.
  bool is_materialized = false;
  bool is_temporary = false;
  bool if_not_exists = false;
  bool lists_columns = false;
  bool needs_its_tables = false;  // A catalog file may change a table that is not there. A script may not.
  Span query;                     // Of a CREATE VIEW or a CREATE TABLE AS.
  std::vector<NameChange> changes;
  std::vector<ObjectName> dropped_schemas;
  TransactionStep transaction;
  Span next_statement;  // The first word of one that it runs into, for lack of a semicolon.

  bool is_definition() const { return kind != Kind::Query && kind != Kind::PassedOver; }
};

// It scans no query, and does not fail: of a broken statement, it gives what is before the fault.
Outline outline_of(std::string_view statement);

// Those of its reads whose last part `is_of_interest`. A statement that has no such word is not parsed.
std::vector<NameRead> reads_of(std::string_view statement, const Outline& outline, const Limits& limits,
                               FunctionRef<bool(const Name&, bool is_type)> is_of_interest);

}  // namespace tufa::core
