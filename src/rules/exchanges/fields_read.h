#pragma once

#include "plan/query.h"

namespace tufa::core {

// Which fields of its STRUCT columns a query reads. A column that is compared, returned or handed on under another id
// is read whole.
class FieldsRead {
 public:
  explicit FieldsRead(Query& query);

  // For the scan's columns that are not read whole. No path is within another.
  List<FieldPath> paths_in(const Scan& scan) const;

 private:
  struct Access {
    ColumnId column;
    List<std::string_view> names;
  };

  void add_tree(const Node& root);
  const Expr* without_accesses(const Expr* expr);

  Query& query_;
  ColumnSet whole_;
  Vec<Access> accesses_;
};

}  // namespace tufa::core
