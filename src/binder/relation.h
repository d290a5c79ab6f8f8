#pragma once

#include "parser/ast.h"
#include "plan/query.h"

namespace tufa::core {

struct OutputColumn {
  Name name;
  ColumnId id;
};

// A bound query. Its plan may have more columns than it names.
struct Bound {
  const Node* plan;
  List<OutputColumn> columns;
  List<SortKey> order;
};

// Something in FROM whose columns can be named.
class Relation {
 public:
  Relation(Scan& scan, Query& query);
  explicit Relation(List<OutputColumn> columns);

  // Takes the alias's name, if it has one, and its names for the leading columns.
  void apply(const ast::Alias& alias);
  // Whether `qualifier.column` can mean it.
  bool answers_to(List<ast::Identifier> qualifier) const;
  // If so, its schema can tell it from another table of the same name.
  bool differs_in_schema(const Relation& other) const {
    return scan_ != nullptr && other.scan_ != nullptr && !aliased_ && !other.aliased_ &&
           scan_->table != other.scan_->table;
  }

  size_t size() const { return ids_.size(); }
  const Name& column_name(size_t position) const;
  bool is_invisible(size_t position) const { return scan_ != nullptr && scan_->table->columns[position].is_invisible; }
  // Calls `found` with the position of each column of that name.
  void find(const Name& column, FunctionRef<void(uint32_t)> found) const;
  ColumnId id(size_t position);
  void replace_id(size_t position, ColumnId id) { ids_[position] = id; }

  Name name;
  Span span;
  Name synonym;   // Another name for its first column.
  BitSet merged;  // Columns that USING has replaced: only a qualified name finds them.

 private:
  void build_index();

  Scan* scan_ = nullptr;
  Query* query_ = nullptr;
  bool aliased_ = false;
  Vec<ColumnId> ids_;
  Vec<Name> names_;  // Empty where they are the table's.
  List<NamePosition> index_;
  Vec<ColumnId> scanned_;
  Vec<uint32_t> ordinals_;
};

using Relations = List<Relation*>;

struct ColumnPlace {
  Relation* relation;
  uint32_t position;

  ColumnId id() const { return relation->id(position); }
  const Name& name() const { return relation->column_name(position); }
};

// Fails where the name is ambiguous. With a qualifier that one of the relations has, `known_qualifier` is set.
std::optional<ColumnPlace> find_column(Relations relations, List<ast::Identifier> path, Span span,
                                       bool* known_qualifier = nullptr);

// What * stands for.
List<ColumnPlace> all_columns(Relations relations);

}  // namespace tufa::core
