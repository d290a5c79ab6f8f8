#pragma once

#include "base/function_ref.h"
#include "catalog/catalog.h"

namespace tufa::core {

// Whether two names that tufa takes for one may be two in the engine, as "a" and "A" are in PostgreSQL.
inline bool may_differ_by_case(const Name& a, const Name& b) {
  const auto stored = [](const Name& name) { return name.is_bare ? lower(name.text) : std::string(name.text); };
  return a.text != b.text && stored(a) != stored(b);
}

struct Constraint {
  // Others say nothing that a rule uses. They are kept so that dropping one is not taken for dropping a key.
  enum class Kind : uint8_t { NotNull, PrimaryKey, Unique, UniqueIndex, Other };
  enum class Holds : uint8_t { Always, AtCommit, ForNewRows, Never };

  Kind kind = Kind::Other;
  Holds holds = Holds::Always;
  Name name;
  bool is_unnamed = false;         // Then `name` is the one that PostgreSQL would give it.
  bool passes_to_children = true;  // Not by NO INHERIT, nor by ONLY.
  List<uint32_t> columns;          // Their ids.
  List<uint32_t> included;         // Not of the key, yet its index goes with any of them.

  // PostgreSQL cuts names short.
  bool is_named(const Name& other) const {
    return equal_ignoring_case(name.text.substr(0, 63), other.text.substr(0, 63));
  }
  bool is_key() const { return kind == Kind::PrimaryKey || kind == Kind::Unique || kind == Kind::UniqueIndex; }
  bool forbids_null() const {
    return kind == Kind::NotNull ? holds == Holds::Always
                                 : kind == Kind::PrimaryKey && (holds == Holds::Always || holds == Holds::AtCommit);
  }
};

struct DeclaredForeignKey {
  ForeignKey key;
  Name name;  // Empty if the DDL gave none.
  Constraint::Holds holds = Constraint::Holds::Always;
};

struct TableOptions {
  bool is_partitioned = false;  // Its children are partitions, which its keys cover.
  bool is_temporary = false;
  bool enforces_keys = true;
  bool enforces_not_null = true;
  bool enforces_foreign_keys = true;
  bool is_mysql = false;       // It reads a REFERENCES among a column's clauses, and ignores it.
  std::string_view collation;  // Of text that states none.
  uint32_t of_type = 0;        // The id of the type whose fields are its columns.
};

// What DDL said of a table. The keys and the NOT NULLs that rules may trust are derived from it.
struct TableDeclaration {
  List<Constraint> constraints;
  List<TableId> parents;
  List<TableId> children;
  TableOptions options;
  uint32_t last_column_id = 0;
  List<DeclaredForeignKey> foreign_keys = {};
  bool is_enforced_below = true;  // No foreign or unusable table is among its descendants.
};

// A table while DDL changes it. Putting each version in the catalog would copy all its columns for each statement.
class TableDraft {
 public:
  explicit TableDraft(const Table& from);

  const std::vector<TableColumn>& columns() const { return columns_; }
  TableColumn* find(const Name& column);
  TableColumn& get(const Name& column, Span span);
  TableColumn& add_column(TableColumn column, Span span);
  void drop_column(const Name& column);
  void rename_column(const Name& column, const Name& new_name, Span span);
  // To the front, if `after` is empty.
  void move_column(const Name& column, const Name& after, Span span);
  // Gives it the type of `like`. What was measured or hashed under the old type no longer holds.
  void retype_column(TableColumn& column, const TableColumn& like);

  // It gets a name if it has none.
  void add_constraint(Constraint constraint);
  void allow_null(const TableColumn& column);
  // The constraints that this name may mean, among those that `is_candidate`. Engines name the unnamed ones as they
  // like, so a name that is not known may mean any of them, unless the statement allows that there is none.
  std::vector<Constraint*> constraints_named(const Name& name, bool may_be_absent,
                                             bool (*is_candidate)(const Constraint&));
  std::vector<Constraint*> constraints_where(FunctionRef<bool(const Constraint&)> matches);
  void drop_constraints(const std::vector<Constraint*>& dropped);
  // Those that the name may mean. That is all of them, unless some constraint has this very name.
  void drop_foreign_keys(const Name& name);
  // Its own, and those that refer to it.
  void end_foreign_keys();
  List<Name> names_of(List<uint32_t> column_ids) const;

  // With the facts that hold for all the rows that a query of it reads. Its children must be up to date in `catalog`.
  Table finish(const Catalog& catalog) const;

  Table table;  // Its columns and keys are stale.
  std::vector<Constraint> constraints;
  std::vector<DeclaredForeignKey> foreign_keys;
  std::vector<TableId> parents;
  std::vector<TableId> children;
  TableOptions options;

 private:
  bool is_key_of_each_child(const Constraint& key, const Catalog& catalog) const;
  void index_names();
  void forget_facts_of(uint32_t column_id);
  void check_new_name(const Name& name, Span span);

  std::vector<TableColumn> columns_;
  std::unordered_map<Name, uint32_t, NameHash> positions_;
  std::vector<uint32_t> position_of_id_;
  std::vector<uint32_t> partitioned_by_;  // Ids, as are the next.
  std::vector<uint32_t> sorted_by_;
};

}  // namespace tufa::core
