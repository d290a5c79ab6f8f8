#include "views/stored_rows.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "rules/simplify/simplifier.h"
#include "views/grain.h"

namespace tufa::core {

StoredRows::StoredRows(const StoredTable& stored, Match& match)
    : table(stored), match_(match), query_(match.part.query), scan_(match.view, stored, query_) {
  const auto add_dimension = [&](ColumnId id, const Expr* value) {
    dimensions_.push_back({id, match.part.canonical(value)});
    if (value->is_column()) copies_.push_back({id, value});
  };
  for (uint32_t ordinal = 0; ordinal < table.columns.size(); ++ordinal) {
    const Expr* dimension = table.columns[ordinal].dimension;
    if (const Expr* value = dimension != nullptr ? match.import(dimension) : nullptr)
      add_dimension(column(ordinal), value);
  }
  for (const Computed& fixed : match.constants) {
    constants_.push_back({query_.copy_column(fixed.id), fixed.value});
    add_dimension(constants_.back().id, query_.reference(fixed.id));
  }
  kept_ = match.part.outer;
  const List<SelectProjectJoin::Source> sources = match.part.form.sources();
  for (uint32_t i = 0; i < sources.size(); ++i) {
    if (match.covered.contains(i)) continue;
    others_.push_back(sources[i]);
    kept_ |= output_of(*sources[i].node);
  }
  can_compensate_ = compensate();
}

const Expr* StoredRows::translate(const Expr* expr) const {
  const Expr* over = over_dimensions(expr, dimensions_.list(), kept_, query_);
  // A row of a grouped view stands for all the values that are equal to its own.
  return over != nullptr && (!match_.view.is_grouped || respects_equality(*over, over->columns - kept_)) ? over
                                                                                                         : nullptr;
}

bool StoredRows::translate(Exprs exprs, Vec<const Expr*>& into) const {
  for (const Expr* expr : exprs) into.push_back(translate(match_.part.canonical(expr)));
  return std::ranges::count(into, nullptr) == 0;
}

// A class of the query's may consist of several of the view's, and of columns that are kept. One of each is compared.
bool StoredRows::equate(const ColumnSet& columns) {
  if (match_.equal_in_view.class_of(columns.first()) == columns) return true;
  const Expr* previous = nullptr;
  for (ColumnSet rest = columns; !rest.empty();) {
    const ColumnSet equal = match_.equal_in_view.class_of(rest.first());
    rest -= equal;
    const Computed* copy =
        std::ranges::find_if(copies_, [&](const Computed& each) { return equal.contains(each.value->id); });
    if (copy == copies_.end() && !keeps(equal.first())) return false;
    const Expr* column = query_.reference(copy != copies_.end() ? copy->id : equal.first());
    if (previous != nullptr) conjuncts_.push_back(make_test(Op::Equal, {previous, column}));
    previous = column;
  }
  return true;
}

bool StoredRows::compensate() {
  for (SelectProjectJoin::Source& other : others_) {
    if (!other.on) continue;
    Vec<const Expr*> on;
    if (!translate(*other.on, on)) return false;
    other.on = on.list();
  }
  return std::ranges::all_of(match_.part.equal.classes(), [&](const ColumnSet& each) { return equate(each); }) &&
         translate(match_.compensation, conjuncts_);
}

bool StoredRows::reads_only_older_rows() {
  const Expr* moment = match_.view.complete_until ? match_.import(table.columns[table.time_column].dimension) : nullptr;
  if (moment == nullptr) return false;
  const Expr* is_older = simplify(make_test(Op::Less, {match_.part.canonical(moment), scan_.time()}), query_.literals);
  return match_.part.premises.imply(is_older);
}

const Node* StoredRows::build() {
  const Node* plan = make_project(reads_only_older_rows() ? scan_.build_stored() : scan_.build(), constants_.list());
  // A left join's condition may now read any inner source, in place of a column that is equal.
  for (const SelectProjectJoin::Source& other : others_) {
    if (!other.on) plan = make_join(JoinType::Inner, plan, other.node);
  }
  for (const SelectProjectJoin::Source& other : others_) {
    if (other.on) plan = make_join(JoinType::Left, plan, other.node, *other.on);
  }
  return make_guarded_filter(plan, conjuncts_.list());
}

}  // namespace tufa::core
