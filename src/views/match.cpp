#include "views/match.h"

#include <algorithm>

#include "plan/guards.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

// Puts the equalities into `equal`, and gives the others. A column of an outer query joins no class.
Exprs split_off_equalities(const SelectProjectJoin& form, EqualColumns& equal, const Query& query) {
  ColumnSet own;
  for (const SelectProjectJoin::Source& source : form.sources()) own |= output_of(*source.node);
  const Exprs others = filter_list(form.conjuncts(), [&](const Expr* conjunct) {
    const bool is_equality = EqualColumns::is_equality(*conjunct) && conjunct->columns.subset_of(own);
    if (is_equality) equal.add(*conjunct);
    return !is_equality;
  });
  return map_list(others, [&](const Expr* conjunct) { return equal.canonical(conjunct, query); });
}

Exprs with_null_tests(Exprs conjuncts, const EqualColumns& equal, const Query& query) {
  Vec<const Expr*> tests;
  for (const ColumnSet& each : equal.classes())
    tests.push_back(make_test(Op::IsNotNull, {query.reference(each.first())}));
  return concat(conjuncts, tests.list());
}

class Matcher {
 public:
  Matcher(const StoredView& view, const QueryPart& part, bool trusts_foreign_keys,
          FunctionRef<const Node*(Match&)> answer)
      : view_(view),
        part_(part),
        query_(part.query),
        trusts_foreign_keys_(trusts_foreign_keys),
        answer_(answer),
        chosen_(view.sources.size(), left_out) {}

  // Tries each of the part's tables that the view's source `next` may stand for, and then leaving that source out.
  const Node* assign(size_t next) {
    if (tries_left_ <= 0) return nullptr;
    if (next == view_.sources.size()) return try_assignment();
    Workspace::check_stack();
    const StoredSource& own = view_.sources[next];
    const List<SelectProjectJoin::Source> sources = part_.form.sources();
    bool has_tried = false;
    for (uint32_t i = 0; i < sources.size(); ++i) {
      const Scan* scan = sources[i].scan();
      if (scan == nullptr || scan->table != own.scan->table || (sources[i].on && !own.on) ||
          std::ranges::count(chosen_.list().first(next), i) > 0)
        continue;
      chosen_[next] = i;
      has_tried = true;
      if (const Node* plan = assign(next + 1)) return plan;
    }
    chosen_[next] = left_out;
    if (own.is_optional && (own.on || trusts_foreign_keys_)) return assign(next + 1);
    tries_left_ -= has_tried ? 0 : 1;
    return nullptr;
  }

 private:
  static constexpr uint32_t left_out = UINT32_MAX;

  const Node* try_assignment() {
    --tries_left_;
    Match match{view_, part_, Importer(view_, query_)};
    if (!map_columns(match) || !has_same_left_joins(match) || !can_keep_the_rest(match) || !has_all_rows(match))
      return nullptr;
    return answer_(match);
  }

  // Where a parent table is left out, its key is read from the child. Gives the column that is read, and its source.
  std::pair<ColumnId, size_t> resolve(ColumnId column) const {
    const auto has_it = [&](const StoredSource& each) { return std::ranges::count(each.scan->columns, column) > 0; };
    size_t source = std::ranges::find_if(view_.sources, has_it) - view_.sources.begin();
    while (chosen_[source] == left_out) {
      const List<KeyColumns> key = view_.sources[source].foreign_key;
      const auto pair = std::ranges::find(key, column, &KeyColumns::parent);
      if (pair == key.end()) break;
      column = pair->child;
      source = view_.sources[source].child;
    }
    return {column, source};
  }

  bool map_columns(Match& match) const {
    for (size_t source = 0; source < chosen_.size(); ++source) {
      if (chosen_[source] == left_out) continue;
      match.covered.add(chosen_[source]);
      const Scan& own = *view_.sources[source].scan;
      const Scan& theirs = *part_.form.sources()[chosen_[source]].scan();
      for (size_t i = 0; i < own.columns.size(); ++i) {
        const auto same = std::ranges::find(theirs.ordinals, own.ordinals[i]);
        if (same == theirs.ordinals.end()) continue;
        const Expr* column = query_.reference(theirs.columns[same - theirs.ordinals.begin()]);
        // Another input dialect gives some columns other types.
        if (column->type != view_.definition->column(own.columns[i]).type) return false;
        match.import.map(own.columns[i], column);
      }
    }
    for (size_t source = 0; source < chosen_.size(); ++source) {
      if (chosen_[source] != left_out) continue;
      for (const KeyColumns pair : view_.sources[source].foreign_key)
        match.import.map(pair.parent, match.import.mapped(resolve(pair.parent).first));
    }
    return true;
  }

  // Null if the query does not name one of its columns.
  const Expr* canonical(const Expr* stored, Match& match) const {
    const Expr* imported = match.import(stored);
    return imported != nullptr ? part_.canonical(imported) : nullptr;
  }

  // A left join of the view also serves an inner one of the query, whose conjuncts then drop the padded rows.
  bool has_same_left_joins(Match& match) const {
    for (size_t source = 0; source < chosen_.size(); ++source) {
      const std::optional<Exprs>& on = view_.sources[source].on;
      if (!on || chosen_[source] == left_out) continue;
      const Exprs own = map_list(*on, [&](const Expr* each) { return match.import(each); });
      if (std::ranges::count(own, nullptr) > 0) return false;
      const SelectProjectJoin::Source& theirs = part_.form.sources()[chosen_[source]];
      const bool fits = theirs.on ? are_equivalent(own, *theirs.on)
                                  : null_rejected_by(part_.form.conjuncts()).intersects(output_of(*theirs.node)) &&
                                        std::ranges::all_of(own, [&](const Expr* each) { return is_ensured(each); });
      if (!fits) return false;
    }
    return true;
  }

  bool are_equivalent(Exprs a, Exprs b) const {
    const auto imply = [&](Exprs conjuncts, Exprs goals) {
      const Premises premises(map_list(conjuncts, [&](const Expr* each) { return part_.canonical(each); }),
                              query_.literals);
      return std::ranges::all_of(goals, [&](const Expr* goal) { return premises.imply(part_.canonical(goal)); });
    };
    return imply(a, b) && imply(b, a);
  }

  // The other sources are joined before any filter, so the condition of a left join would lose its guards.
  bool can_keep_the_rest(const Match& match) const {
    if (match.is_whole()) return true;
    const List<SelectProjectJoin::Source> sources = part_.form.sources();
    for (uint32_t i = 0; i < sources.size(); ++i) {
      if (!match.covered.contains(i) && any_needs_guard(sources[i].on.value_or(Exprs()))) return false;
    }
    return part_.form.is_divisible();
  }

  // Whether all the part's rows satisfy it.
  bool is_ensured(const Expr* conjunct) const {
    if (EqualColumns::is_equality(*conjunct))
      return part_.equal.class_of(conjunct->arg(0).id).contains(conjunct->arg(1).id);
    return part_.premises.imply(part_.canonical(conjunct));
  }

  // The join with a parent that is left out only drops the rows that lack a key. Null if there are none.
  const Expr* without_parents(const Expr* conjunct) const {
    if (!EqualColumns::is_equality(*conjunct)) return conjunct;
    const auto [column, source] = resolve(conjunct->arg(0).id);
    if (column != resolve(conjunct->arg(1).id).first) return conjunct;
    const Scan& scan = *view_.sources[source].scan;
    if (scan.table->columns[scan.ordinals[position_in(scan.columns, column)]].not_null) return nullptr;
    return make_test(Op::IsNotNull, {view_.definition->reference(column)});
  }

  // The view has a row that satisfies one operand of its OR, whatever the others read.
  bool ensures_an_operand(const Expr& stored, Match& match) const {
    if (stored.op != Op::Or) return false;
    Vec<const Expr*> known;
    for (const Expr* operand : stored.args) {
      if (const Expr* imported = canonical(operand, match)) known.push_back(imported);
    }
    return !known.empty() && part_.premises.imply(make_or(known.list()));
  }

  bool has_all_rows(Match& match) const {
    Vec<const Expr*> in_view;
    for (const Expr* written : view_.conjuncts) {
      const Expr* stored = without_parents(written);
      if (stored == nullptr) continue;
      const Expr* conjunct = match.import(stored);
      if (conjunct != nullptr ? !is_ensured(conjunct) : !ensures_an_operand(*stored, match)) return false;
      if (conjunct == nullptr) continue;
      if (EqualColumns::is_equality(*conjunct)) {
        match.equal_in_view.add(*conjunct);
        in_view.push_back(make_test(Op::IsNotNull, {part_.canonical(conjunct->args[0])}));
        continue;
      }
      in_view.push_back(part_.canonical(conjunct));
      if (fixes_a_column(*conjunct)) match.constants.push_back({conjunct->arg(0).id, conjunct->args[1]});
    }
    const Premises ensured(in_view.list(), query_.literals);
    match.compensation = filter_list(part_.conjuncts, [&](const Expr* each) { return !ensured.imply(each); });
    return true;
  }

  static bool fixes_a_column(const Expr& conjunct) {
    if (conjunct.op != Op::Equal || !conjunct.arg(0).is_column() || !conjunct.arg(1).is_constant()) return false;
    const Type type = conjunct.arg(0).type;
    return type.is_primitive() && equal_means_identical(type) && same_representation(type, conjunct.arg(1).type);
  }

  const StoredView& view_;
  const QueryPart& part_;
  Query& query_;
  bool trusts_foreign_keys_;
  FunctionRef<const Node*(Match&)> answer_;
  Vec<uint32_t> chosen_;  // For each of the view's sources, the part's.
  // Self-joins have a factorial number of assignments.
  int tries_left_ = 120;
};

}  // namespace

QueryPart::QueryPart(const SelectProjectJoin& part, const Node& root, Query& of)
    : form(part),
      query(of),
      outer(outer_columns(root)),
      conjuncts(split_off_equalities(form, equal, query)),
      premises(with_null_tests(conjuncts, equal, query), query.literals) {}

Call QueryPart::canonical(const Call& call) const {
  if (call.is_grouping()) return call;
  return without_needless_argument(map_exprs(call, [&](const Expr* expr) { return canonical(expr); }), form.not_null());
}

const Node* find_match(const StoredView& view, const QueryPart& part, bool trusts_foreign_keys,
                       FunctionRef<const Node*(Match&)> answer) {
  return Matcher(view, part, trusts_foreign_keys, answer).assign(0);
}

}  // namespace tufa::core
