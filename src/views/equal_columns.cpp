#include "views/equal_columns.h"

#include <algorithm>

namespace tufa::core {

bool EqualColumns::is_equality(const Expr& conjunct) {
  if (conjunct.op != Op::Equal || !conjunct.arg(0).is_column() || !conjunct.arg(1).is_column()) return false;
  const Type type = conjunct.arg(0).type;
  return conjunct.arg(0).id != conjunct.arg(1).id && type.is_primitive() && equal_means_identical(type) &&
         same_representation(type, conjunct.arg(1).type);
}

void EqualColumns::add(const Expr& equality) {
  ColumnSet merged = equality.columns;
  size_t kept = 0;
  for (const ColumnSet& each : classes_) {
    if (each.intersects(equality.columns)) {
      merged |= each;
    } else {
      classes_[kept++] = each;
    }
  }
  classes_.truncate(kept);
  classes_.push_back(merged);
  members_ |= equality.columns;
}

ColumnSet EqualColumns::class_of(ColumnId column) const {
  if (!members_.contains(column)) return {column};
  return *std::ranges::find_if(classes_, [&](const ColumnSet& each) { return each.contains(column); });
}

const Expr* EqualColumns::canonical(const Expr* expr, const Query& query) const {
  return substitute(expr, members_, [&](ColumnId column) { return query.reference(class_of(column).first()); });
}

}  // namespace tufa::core
