#include "parser/classifier.h"
#include "types/calendar.h"

namespace tufa::core {

void Classifier::reserved_word() {
  const Tok kind = next_->kind;
  const Tok after = ahead(1).kind;
  switch (kind) {
    case Tok::CASE: enter(Role::Case); break;
    case Tok::END:
      if (inside(Role::Case)) open_.pop_back();
      break;
    case Tok::IN:
      if (inside(Role::Position)) return emit(Tok::FROM);
      return emit(after == Tok::OPEN || after == Tok::LIST ? Tok::IN : Tok::IN_ARRAY);
    case Tok::LEFT:
      if (ahead(2).kind == Tok::JOIN && (is("SEMI", 1) || is("ANTI", 1)))
        return emit(is("SEMI", 1) ? Tok::SEMI : Tok::ANTI, 2);
      [[fallthrough]];
    case Tok::RIGHT: return emit(after == Tok::OPEN ? Tok::NAME : kind);
    case Tok::BETWEEN:
      // There SYMMETRIC can only be a column.
      if (is_any(ahead(2).kind, {Tok::AND, Tok::DOT, Tok::STAR, Tok::SLASH, Tok::PERCENT, Tok::BARS, Tok::COLONS}))
        break;
      if (is("SYMMETRIC", 1)) return emit(Tok::BETWEEN_SYMMETRIC, 2);
      return emit(kind, is("ASYMMETRIC", 1) ? 2 : 1);
    case Tok::WITH: return with();
    case Tok::EXCEPT:
      if (after == Tok::OPEN && ahead(2).kind == Tok::NAME && star_change()) return;
      break;
    case Tok::FROM:
      if (star_depth_ == open_.size()) star_depth_.reset();
      break;
    case Tok::VALUES:
      // FROM VALUES (1), (2) gets the parentheses that it lacks.
      if (after == Tok::OPEN && is_any(previous(), {Tok::FROM, Tok::JOIN})) {
        enter(Role::BareValues);
        insert(Tok::QUERY_OPEN);
      }
      break;
    case Tok::AS:
      emit(kind);
      // Whether a WITH clause is computed once is the planner's choice.
      if (is("MATERIALIZED") && ahead(1).kind == Tok::OPEN) ++next_;
      if (next_->kind == Tok::NOT && is("MATERIALIZED", 1)) next_ += 2;
      return;
    default: break;
  }
  emit(kind);
}

void Classifier::with() {
  if (previous() == Tok::CLOSE && is("ORDINALITY", 1)) return emit(Tok::WITH_ORDINALITY, 2);
  if (is("TIME", 1) && is("ZONE", 2)) return emit(Tok::TYPE_WORDS, 3);
  if (previous() == Tok::NAME && is("TIES", 1)) return emit(Tok::WITH_TIES, 2);
  emit(Tok::WITH);
  if (is("RECURSIVE") && ahead(1).kind == Tok::NAME) emit(Tok::RECURSIVE);
}

void Classifier::unreserved_word() {
  const Tok before = previous();
  const Tok after = ahead(1).kind;
  if (is("BY")) {
    if (is_any(before, {Tok::GROUP, Tok::ORDER, Tok::PARTITION})) return emit(Tok::BY);
    const Tok operation = is_any(before, {Tok::ALL, Tok::DISTINCT}) ? previous(2) : before;
    if (is("NAME", 1) && is_any(operation, {Tok::UNION, Tok::INTERSECT, Tok::EXCEPT})) return emit(Tok::BY_NAME, 2);
  }
  if (before == Tok::OPEN && after == Tok::NAME && is_any(ahead(2).kind, {Tok::ON, Tok::USING}) &&
      (is("PIVOT") || is("UNPIVOT")))
    refuse(next_->span, "PIVOT or UNPIVOT as a statement", "write FROM t PIVOT (aggregate FOR column IN (values))");
  if (is("PARTITION") && is("BY", 1)) return emit(Tok::PARTITION);
  if (is("GROUPING") && is("SETS", 1) && ahead(2).kind == Tok::OPEN) {
    ++next_;
    return emit(Tok::NAME);
  }
  if (is("INTERVAL") && interval()) return;
  if (inside(Role::Window) && is_frame()) return emit(Tok::FRAME);
  if (before == Tok::OPEN && previous_is("TRIM", 2) && (is("BOTH") || is("LEADING") || is("TRAILING"))) {
    return emit(Tok::TRIM_SIDE);
  }
  if (after == Tok::OPEN && is("TRY_CAST") && !lists_names(1)) return emit(Tok::TRY_CAST);
  if (after == Tok::OPEN_BRACE && is("MAP")) return emit(Tok::MAP);
  if (after == Tok::NAME && before == Tok::COMMA && inside(Role::Call) && is("LAMBDA") &&
      is_any(ahead(2).kind, {Tok::COLON, Tok::COMMA})) {
    emit(Tok::LAMBDA);
    while (next_->kind == Tok::NAME || next_->kind == Tok::COMMA) emit(next_->kind);
    return;
  }
  if (after == Tok::JOIN && (is("SEMI") || is("ANTI"))) return emit(is("SEMI") ? Tok::SEMI : Tok::ANTI);
  if (after == Tok::JOIN && is("ASOF")) return emit(Tok::ASOF);
  if ((before == Tok::STAR || star_depth_) && star_change()) return;
  if (ends_operand(before) ||
      is_any(before, {Tok::ASC, Tok::DESC, Tok::APPROXIMATE, Tok::WITH_ORDINALITY, Tok::HINT}) ||
      (before == Tok::ALL && previous(2) == Tok::BY))
    return word_after_operand();
  if (before == Tok::NOT && is("SIMILAR") && is("TO", 1)) return emit(Tok::SIMILAR_TO, 2);
  emit(Tok::NAME);
}

void Classifier::word_after_operand() {
  const Tok after = ahead(1).kind;
  if (is("NULLS") && (is("FIRST", 1) || is("LAST", 1))) {
    return emit(is("FIRST", 1) ? Tok::NULLS_FIRST : Tok::NULLS_LAST, 2);
  }
  if (is("IGNORE") && is("NULLS", 1))
    return is("OVER", 2) ? emit(Tok::IGNORE_NULLS_OVER, 3) : emit(Tok::IGNORE_NULLS, 2);
  if (is("RESPECT") && is("NULLS", 1)) {
    next_ += 2;  // It is the default.
    return;
  }
  if (previous() == Tok::CLOSE || previous() == Tok::APPROXIMATE) {
    if (is("FILTER") && ahead(2).kind == Tok::WHERE) return emit(Tok::FILTER);
    if (is("OVER") && (after == Tok::OPEN || after == Tok::NAME)) return emit(Tok::OVER);
    if (is("WITHIN") && after == Tok::GROUP && !is("BY", 2)) return emit(Tok::WITHIN_GROUP, 2);
    if (is("APPROXIMATE")) return emit(Tok::APPROXIMATE);
  }
  // After the hint of a SELECT stands a value.
  if (previous() == Tok::HINT && previous(2) == Tok::SELECT) return emit(Tok::NAME);
  if (operator_word() || table_word()) return;
  if (is("WITHOUT") && is("TIME", 1) && is("ZONE", 2)) return emit(Tok::TYPE_WORDS, 3);
  const bool continues_type = (is("PRECISION") && previous_is("DOUBLE")) ||
                              (is("VARYING") && (previous_is("CHARACTER") || previous_is("CHAR")));
  emit(continues_type ? Tok::TYPE_WORDS : Tok::NAME);
}

bool Classifier::operator_word() {
  const Tok after = ahead(1).kind;
  if (is("ESCAPE") && (is_any(after, {Tok::STRING, Tok::PARAMETER, Tok::NULL_}) || is_named_parameter(1))) {
    emit(Tok::ESCAPE);
  } else if (is("ISNULL") || is("NOTNULL")) {
    emit(is("ISNULL") ? Tok::ISNULL : Tok::NOTNULL);
  } else if (is("AT") && is("TIME", 1) && is("ZONE", 2)) {
    emit(Tok::AT_TIME_ZONE, 3);
  } else if (is("SIMILAR") && is("TO", 1)) {
    emit(Tok::SIMILAR_TO, 2);
  } else if (is("COLLATE") && after == Tok::NAME && !is("SEMI", 1) && !is("ANTI", 1)) {
    emit(Tok::COLLATE);
  } else if (is("PLACING") && inside(Role::Call)) {
    emit(Tok::COMMA);
  } else {
    return false;
  }
  return true;
}

// Any of these words is an alias where something else follows it.
bool Classifier::table_word() {
  const Tok after = ahead(1).kind;
  const bool says_nulls = (is("INCLUDE", 1) || is("EXCLUDE", 1)) && is("NULLS", 2);
  if (is("ASOF") && (is_any(after, {Tok::LEFT, Tok::RIGHT, Tok::FULL, Tok::INNER}) || is("SEMI", 1) || is("ANTI", 1))) {
    emit(Tok::ASOF);
  } else if (after == Tok::OPEN && (is("MATCH_CONDITION") || is("PIVOT")) && !lists_names(1)) {
    emit(is("PIVOT") ? Tok::PIVOT : Tok::MATCH_CONDITION);
  } else if (is("UNPIVOT") && ((after == Tok::OPEN && !lists_names(1)) || says_nulls)) {
    emit(is("INCLUDE", 1) ? Tok::UNPIVOT_WITH_NULLS : Tok::UNPIVOT, says_nulls ? 3 : 1);
  } else if (is_minus(0)) {
    emit(Tok::EXCEPT);
  } else {
    return false;
  }
  return true;
}

bool Classifier::star_change() {
  // In a * REPLACE(...), the star multiplies.
  const bool follows_star = previous() == Tok::STAR && !ends_operand(previous(2));
  const bool follows_change = star_depth_ == open_.size() && ends_operand(previous());
  if ((!follows_star && !follows_change) || !is_any(ahead(1).kind, {Tok::OPEN, Tok::NAME})) return false;
  const Tok kind = is("EXCLUDE") || is("EXCEPT") ? Tok::EXCLUDE
                   : is("REPLACE")               ? Tok::REPLACE
                   : is("RENAME")                ? Tok::RENAME
                                                 : Tok::NAME;
  if (kind == Tok::NAME) return false;
  star_depth_ = open_.size();
  emit(kind);
  return true;
}

bool Classifier::is_frame() const {
  return (is("ROWS") || is("RANGE") || is("GROUPS")) &&
         (ends_operand(previous()) ||
          is_any(previous(), {Tok::OPEN, Tok::ASC, Tok::DESC, Tok::NULLS_FIRST, Tok::NULLS_LAST})) &&
         is_any(ahead(1).kind,
                {Tok::BETWEEN, Tok::NAME, Tok::NUMBER, Tok::STRING, Tok::PARAMETER, Tok::OPEN, Tok::COLON});
}

bool Classifier::is_unit(size_t count) const {
  return ahead(count).keyword && interval_unit_named(statement_.text_of(ahead(count).span));
}

bool Classifier::interval() {
  const size_t sign = is_any(ahead(1).kind, {Tok::MINUS, Tok::PLUS}) ? 1 : 0;
  const Tok count = ahead(1 + sign).kind;
  if (count == Tok::OPEN && sign == 0) {
    emit(Tok::INTERVAL);
    return true;
  }
  const bool is_named = is_named_parameter(1 + sign);
  const bool is_counted =
      (is_named || count == Tok::NUMBER || count == Tok::PARAMETER) && is_unit((is_named ? 3 : 2) + sign);
  if (count != Tok::STRING && !is_counted) return false;
  emit(Tok::INTERVAL);
  if (sign == 1) emit(next_->kind);
  step();
  units();
  return true;
}

// DAY, or DAY(3) TO SECOND(6). The precisions say nothing about the value.
void Classifier::units() {
  const auto unit = [&] {
    const bool has_precision = ahead(1).kind == Tok::OPEN && ahead(2).mask == 'i' && ahead(3).kind == Tok::CLOSE;
    emit(Tok::UNITS);
    if (has_precision) next_ += 3;
  };
  if (!is_unit(0)) return;
  unit();
  if (!is("TO") || !is_unit(1)) return;
  ++next_;
  unit();
}

}  // namespace tufa::core
