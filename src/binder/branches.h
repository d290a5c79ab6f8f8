#pragma once

#include "binder/block.h"

namespace tufa::core {

// Binds the parts of a CASE or a COALESCE, each of which is evaluated only for the rows that reach it. A subquery in
// one becomes a step that runs for every row, so whatever can fail in it is told which rows those are.
class Branches {
 public:
  using Bind = FunctionRef<const Expr*()>;

  explicit Branches(Block& block) : block_(block) {}

  // A part for the rows that have taken no branch so far.
  const Expr* unless_taken(Bind bind) { return bind_part(nullptr, bind); }
  // The branch that those of them take for which `condition` is true.
  const Expr* take_where(const Expr* condition, Bind bind);
  void take_where_not_null(const Expr* value) { taken_.push_back({value, true}); }

 private:
  struct Taken {
    const Expr* value;
    bool where_not_null;  // Or else where it is true.
  };

  const Expr* bind_part(const Expr* condition, Bind bind);
  const Expr* reaches(const Expr* condition) const;
  void guard_steps(size_t first, const Expr* condition);

  Block& block_;
  Vec<Taken> taken_;
};

}  // namespace tufa::core
