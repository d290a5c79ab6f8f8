#include "substrait/relations.h"

#include <array>
#include <charconv>

namespace tufa::core::substrait {

namespace {

// Whether its type depends on its arguments', or is one with parameters.
bool has_variable_type(const Term& term) {
  return !term.ordinal && term.constant == nullptr &&
         (term.is_choice || term.type.is(TypeId::Decimal) || term.type.is(TypeId::Timestamp));
}

}  // namespace

Term Relations::column_of(const Rel& rel, size_t ordinal, size_t first) {
  return Terms::column(static_cast<uint32_t>(first + ordinal), rel.columns[ordinal].type,
                       rel.columns[ordinal].nullable);
}

Vec<NamedTerm> Relations::all_of(const Rel& rel) {
  Vec<NamedTerm> columns;
  columns.reserve(rel.columns.size() + 1);
  for (const RelColumn& column : rel.columns) columns.push_back({column.id, column_of(rel, columns.size())});
  return columns;
}

Columns Relations::ids_in(const Rel& rel) {
  Vec<ColumnId> ids;
  ids.reserve(rel.columns.size());
  for (const RelColumn& column : rel.columns) ids.push_back(column.id);
  return ids.list();
}

Message Relations::finished(const Rel& rel) {
  if (!rel.emit) return Message().message(rel.kind, rel.body);
  return Message()
      .message(pb::any_rel::common, pb::common::emit, Message().numbers(pb::first, *rel.emit))
      .fields_of(rel.body)
      .enclose(rel.kind);
}

Rel Relations::with_explicit_choice(Rel rel) {
  if (rel.emit) return rel;
  Vec<uint32_t> all;
  while (all.size() < rel.columns.size()) all.push_back(static_cast<uint32_t>(all.size()));
  rel.emit = all.list();
  return rel;
}

// Substrait cannot state the names or the types of columns within a plan. But a union takes them from its first input,
// which can be one with no rows.
Message Relations::as_input(const Rel& rel, Rel::Names most_alike) {
  if (!rel.has_lost_types && (!target.names_columns_by_text || rel.names <= most_alike)) return finished(rel);
  return finished(set_operation(pb::SetOp::UnionAll, {&rel, 1}, {}));
}

Rel Relations::without_rows(List<RelColumn> columns) {
  if (!target.is_minimal || any_table_ == nullptr) return virtual_table(columns, {});
  Vec<NamedTerm> nulls;
  for (const RelColumn& column : columns) nulls.push_back({column.id, terms.null(column.type)});
  return project(filter(*any_table_, terms.truth(false)), nulls.list());
}

// The consumer cannot drop this one. With it first, a union's columns can all be NULL; without, the consumer's planner
// and its operators disagree on which can.
Rel Relations::found_empty_when_run(List<RelColumn> columns) {
  Message row;
  for (const RelColumn& column : columns) row.message(pb::first, terms.bare_literal(Value::null(), column.type));
  const Rel nulls = virtual_table(columns, Message().message(pb::virtual_table::values, row));
  return filter(nulls, terms.test("IS_NOT_NULL", {column_of(nulls, 0)}));
}

// One engine renames only an input that chooses its columns. Another needs them all to be chosen from the same places.
Message Relations::as_branch(const Rel& rel) const {
  if (target.is_specification) return finished(rel);
  if (target.names_columns_by_text) return finished(with_explicit_choice(rel));
  return finished(
      with_explicit_choice({pb::rel::project, Message().message(pb::any_rel::input, finished(rel)), rel.columns}));
}

Message Relations::schema(Message& names, Message& types) {
  constexpr uint32_t nullability = 3;
  return names.message(pb::named_struct::types, types.number(nullability, pb::Required));
}

Rel Relations::named_table(List<std::string_view> path, const Message& schema, List<RelColumn> columns) {
  Message names;
  for (const std::string_view part : path) names.text(pb::first, part);
  return {pb::rel::read, Message().message(pb::read::base_schema, schema).message(pb::read::named_table, names),
          columns, Rel::Names::OfTable};
}

void Relations::offer_table(const Rel& table, double rows) {
  if (!target.loses_computed_types || (any_table_ != nullptr && rows >= rows_of_any_table_)) return;
  any_table_ = make<Rel>(table);
  rows_of_any_table_ = rows;
}

Rel Relations::virtual_table(List<RelColumn> columns, const Message& rows) {
  if (target.is_minimal) target.cannot_say("a relation that reads no table");
  Message names;
  Message types;
  for (const RelColumn& column : columns) {
    std::array<char, 12> name{'c'};
    names.text(pb::named_struct::names,
               {name.data(), std::to_chars(name.data() + 1, name.data() + name.size(), names_given_++).ptr});
    add_inner_names(column.type, pb::named_struct::names, names);
    types.message(pb::first, terms.type(column.type, column.nullable || !target.is_specification));
  }
  return {pb::rel::read,
          Message().message(pb::read::base_schema, schema(names, types)).message(pb::read::virtual_table, rows),
          columns};
}

Rel Relations::values(List<RelColumn> columns, List<List<Term>> rows) {
  if (columns.empty()) {
    const List<Term> zero = keep({terms.integer(0)});
    return values(keep({RelColumn{new_id(), TypeId::BigInt}}), Vec<List<Term>>(rows.size(), zero).list());
  }
  const auto is_literal = [](const Term& term) { return term.constant != nullptr && !term.type.is_nested(); };
  Message written;
  Vec<Rel> parts;
  for (const List<Term> row : rows) {
    Message fields;
    if (target.has_counts_as_expressions()) {
      for (const Term& term : row) fields.message(pb::first, term.message);
      written.message(pb::virtual_table::expressions, fields);
    } else if (std::ranges::all_of(row, is_literal)) {
      for (const Term& term : row) fields.message(pb::first, terms.bare_literal(*term.constant, term.type));
      written.message(pb::virtual_table::values, fields);
    } else {
      Vec<NamedTerm> computed;
      for (const Term& term : row) computed.push_back({columns[computed.size()].id, term});
      parts.push_back(project(values({}, keep({List<Term>()})), computed.list()));
    }
  }
  parts.push_back(virtual_table(columns, written));
  if (parts.size() == 1) return parts[0];
  return set_operation(pb::SetOp::UnionAll, parts.list(), ids_in(parts[0]));
}

Rel Relations::over(const Rel& input, uint32_t kind, const Message& body, List<RelColumn> columns) {
  return {.kind = kind,
          .body = Message()
                      .message(pb::any_rel::input,
                               as_input(input, kind == pb::rel::project ? Rel::Names::OfCalls : Rel::Names::OfTable))
                      .fields_of(body),
          .columns = columns,
          .names = Rel::Names::Derived,
          .is_repeatable = input.is_repeatable};
}

Rel Relations::project(const Rel& input, List<NamedTerm> columns) {
  if (columns.empty()) return project(input, {{{input.columns[0].id, column_of(input, 0)}}});
  Message expressions;
  Vec<RelColumn> output;
  Vec<uint32_t> emit;
  output.reserve(columns.size());
  emit.reserve(columns.size());
  BitSet passed;
  bool repeats_a_column = false;
  auto width = static_cast<uint32_t>(input.columns.size());
  for (const auto& [id, term] : columns) {
    output.push_back({id, term.type, term.nullable});
    emit.push_back(term.ordinal ? *term.ordinal : width++);
    if (!term.ordinal) expressions.message(pb::project::expressions, term.message);
    repeats_a_column |= passed.contains(emit.back());
    passed.add(emit.back());
  }
  const bool keeps_all = emit.size() == width && !repeats_a_column && std::ranges::is_sorted(emit);
  Rel rel = expressions.size() > 0 ? over(input, pb::rel::project, expressions, {}) : input;
  rel.columns = output.list();
  rel.has_lost_types |=
      target.loses_computed_types && std::ranges::any_of(columns, has_variable_type, &NamedTerm::term);
  // Restoring them mixes the rows.
  rel.order = rel.has_lost_types ? List<SortKey>() : input.order;
  if (repeats_a_column) rel.names = Rel::Names::Derived;
  if (keeps_all) return rel;
  // A reference has no choice of its own.
  if (rel.kind == pb::rel::reference)
    rel = over(input, pb::rel::filter, Message().message(pb::filter::condition, terms.truth(true).message),
               output.list());
  if (rel.emit) {
    for (uint32_t& ordinal : emit) ordinal = (*rel.emit)[ordinal];
  }
  rel.emit = emit.list();
  return rel;
}

Rel Relations::select(const Rel& input, Columns ids, Columns new_ids) {
  terms.read_from(input.columns);
  Vec<NamedTerm> columns;
  columns.reserve(ids.size());
  for (size_t i = 0; i < ids.size(); ++i)
    columns.push_back({new_ids.empty() ? ids[i] : new_ids[i], terms.column_with(ids[i])});
  return project(input, columns.list());
}

Rel Relations::filter(const Rel& input, const Term& condition) {
  Rel rel = over(input, pb::rel::filter, Message().message(pb::filter::condition, condition.message), input.columns);
  rel.names = input.names == Rel::Names::OfTable ? input.names : Rel::Names::Unique;
  return rel;
}

Message Relations::sort_field(const SortTerm& key) {
  const pb::Direction direction = key.descending
                                      ? (key.nulls_first ? pb::DescendingNullsFirst : pb::DescendingNullsLast)
                                      : (key.nulls_first ? pb::AscendingNullsFirst : pb::AscendingNullsLast);
  return Message().message(pb::sort_field::expr, key.value.message).number(pb::sort_field::direction, direction);
}

Rel Relations::sort(const Rel& input, List<SortTerm> keys) {
  Message fields;
  for (const SortTerm& key : keys) fields.message(pb::sort::sorts, sort_field(key));
  Rel rel = over(input, pb::rel::sort, fields, input.columns);
  rel.names = input.names == Rel::Names::OfTable ? input.names : Rel::Names::Unique;
  return rel;
}

std::pair<int64_t, int64_t> Relations::literal_counts(const std::optional<Term>& count,
                                                      const std::optional<Term>& offset) const {
  const auto number = [&](const std::optional<Term>& term, int64_t otherwise) {
    if (term && term->constant == nullptr) target.cannot_say("a LIMIT or an OFFSET that is no literal");
    return term && !term->constant.is_null() ? static_cast<int64_t>(term->constant->exact) : otherwise;
  };
  const int64_t skipped = number(offset, 0);
  return {skipped, std::min(number(count, INT64_MAX), INT64_MAX - skipped)};
}

Rel Relations::fetch(const Rel& input, const std::optional<Term>& count, const std::optional<Term>& offset) {
  Message fields;
  if (target.has_counts_as_expressions()) {
    if (offset) fields.message(pb::fetch::offset_expr, offset->message);
    if (count) fields.message(pb::fetch::count_expr, count->message);
  } else {
    const auto [skipped, kept] = literal_counts(count, offset);
    fields.number(pb::fetch::offset, skipped).number(pb::fetch::count, kept);
  }
  Rel rel = over(input, pb::rel::fetch, fields, input.columns);
  rel.names = input.names == Rel::Names::OfTable ? input.names : Rel::Names::Unique;
  rel.order = input.order;
  rel.is_repeatable = false;
  return rel;
}

Rel Relations::join(const Rel& left, const Rel& right, pb::JoinType type, const std::optional<Term>& condition) {
  using enum pb::JoinType;
  Message body;
  body.message(pb::any_rel::input, as_input(left, Rel::Names::Unique))
      .message(pb::any_rel::right, as_input(right, Rel::Names::Unique));
  if (condition)
    body.message(pb::join::expression, condition->message).number(pb::join::type, static_cast<int64_t>(type));
  Rel rel{.kind = condition ? pb::rel::join : pb::rel::cross,
          .body = body,
          .columns = left.columns,
          .is_repeatable = left.is_repeatable && right.is_repeatable};
  if (type == LeftSemi || type == LeftAnti) return rel;
  Vec<RelColumn> columns(concat(left.columns, right.columns));
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i].nullable |= type == Outer || (type == Left && i >= left.columns.size());
  rel.columns = columns.list();
  return rel;
}

Rel Relations::set_operation(pb::SetOp op, List<Rel> inputs, Columns ids) {
  Rel rel{.kind = pb::rel::set, .body = {}, .columns = {}};
  Vec<RelColumn> columns(inputs[0].columns);
  for (size_t i = 0; i < ids.size(); ++i) columns[i].id = ids[i];
  if (target.names_columns_by_text && !ids.empty()) {
    rel.body.message(pb::set::inputs, as_branch(found_empty_when_run(columns.list())));
  } else if (target.names_columns_by_text || inputs[0].has_lost_types) {
    rel.body.message(pb::set::inputs, as_branch(without_rows(columns.list())));
  }
  for (const Rel& input : inputs) {
    rel.body.message(pb::set::inputs, as_branch(input));
    rel.is_repeatable &= input.is_repeatable;
    for (size_t i = 0; i < columns.size(); ++i) columns[i].nullable |= input.columns[i].nullable;
  }
  rel.body.number(pb::set::op, static_cast<int64_t>(op));
  rel.columns = columns.list();
  return rel;
}

}  // namespace tufa::core::substrait
