#pragma once

#include "plan/query.h"

namespace tufa::core {

// A part of a plan in select-project-join form: sources and conditions, however the query nests and orders them.
// Its rows are those of the inner sources' product, left-joined with the others in order, and then filtered.
class SelectProjectJoin {
 public:
  struct Source {
    const Node* node;         // A scan, or any operator that is no filter, projection or inner or left join.
    std::optional<Exprs> on;  // For the right side of a left join.

    const Scan* scan() const { return node->as<Scan>(); }
  };

  // Which shared plans it takes apart as well.
  enum class Opens : uint8_t { None, OfTables, All };

  SelectProjectJoin(const Node& root, Query& query, Opens opens = Opens::None);

  List<Source> sources() const { return sources_.list(); }
  // Over the sources' columns, and simplified. One that can fail comes after those that guard it.
  Exprs conjuncts() const { return conjuncts_; }
  const ColumnSet& not_null() const { return not_null_; }
  // False if some sources cannot be replaced and the others kept, as where hints say how they are joined.
  bool is_divisible() const { return is_divisible_; }
  // The one source, if that is an aggregate.
  const Aggregate* aggregate() const { return sources_.size() == 1 ? sources_[0].node->as<Aggregate>() : nullptr; }
  // The operators at which it ends, as the plan has them.
  Nodes leaves() const { return leaves_.list(); }

  // In terms of the sources' columns, and simplified.
  const Expr* normalize(const Expr* expr) const;
  Call normalize(const Call& call) const;

 private:
  void add(const Node& node, Vec<const Expr*>& conjuncts, bool is_shared);
  bool is_part(const Node& node) const;
  void add_source(const Node& node, bool is_shared);
  void define(ColumnId id, const Expr* value);
  const Expr* inlined(const Expr* expr) const;
  Exprs normalize(Exprs conjuncts) const;

  Query* query_;
  Opens opens_;
  Vec<Source> sources_;
  Vec<const Node*> leaves_;
  Exprs conjuncts_;
  ColumnSet not_null_;
  Vec<Computed> definitions_;
  ColumnSet defined_;
  Vec<const Shared*> opened_;
  size_t operators_ = 0;
  bool is_divisible_ = true;
  bool is_too_large_ = false;
};

// COUNT(*) for a count of what is never NULL, so that the two match. Any other call as it is.
Call without_needless_argument(Call call, const ColumnSet& not_null);

}  // namespace tufa::core
