#pragma once

#include <tufa/api.h>

#include <optional>
#include <string>
#include <vector>

namespace tufa {

// What a statement reads as it is written, and where its result comes from. docs/lineage.md is the guide.
// Names are spelled as in the catalog. All lists but `columns` are sorted, and have no repeats.
struct TUFA_API Lineage {
  // Of a table or a view.
  struct Column {
    std::string table;  // With any schema. A part that has a dot or a double quote is quoted.
    std::string name;

    // As table.name, with the name quoted likewise.
    std::string to_string() const;
    bool operator==(const Column&) const = default;
  };

  enum class Role { Filter, Group, Join, Order };

  // A column that chooses, matches or arranges rows.
  struct Indirect {
    Column column;
    std::vector<Role> roles;
  };

  struct ResultColumn {
    std::string name;
    std::vector<Column> sources;     // The stored columns that its values are made from.
    std::vector<Indirect> indirect;  // Any others that bear on it, besides those that bear on the whole result.
  };

  // What the statement's own text names. The text of a view does not count.
  struct Named {
    std::vector<std::string> tables;
    std::vector<std::string> views;
    std::vector<Column> columns;   // Of those tables and views.
    std::vector<Column> excluded;  // Named only to be left out of a *.
  };

  struct Target {
    enum class Kind { Insert, CreateTable, CreateView };

    Kind kind = Kind::Insert;
    std::string name;
  };

  std::optional<Target> target;  // None for a query.
  // These three count what views name too, and what has no bearing on the result.
  std::vector<std::string> tables;
  std::vector<std::string> views;
  std::vector<Column> reads;
  Named named;
  std::vector<ResultColumn> columns;  // In the result's order. With a target, they have its names.
  std::vector<Indirect> indirect;     // What decides which rows there are, and their order.

  std::string to_json() const;
  std::string to_text() const;
  std::string to_dot() const;
};

}  // namespace tufa
