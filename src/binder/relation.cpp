#include "binder/relation.h"

#include <algorithm>

#include "binder/dialect.h"

namespace tufa::core {
namespace {

constexpr ColumnId not_scanned = UINT32_MAX;

[[noreturn]] void fail_ambiguous(Relations relations, const Name& column, Span span) {
  Vec<std::string_view> candidates;
  for (const Relation* relation : relations) {
    relation->find(column, [&](uint32_t position) {
      const std::string_view spelling = relation->column_name(position).text;
      if (!relation->name.empty()) candidates.push_back(keep(format("{}.{}", relation->name.text, spelling)));
    });
  }
  const bool can_qualify = candidates.size() > 1 && candidates[0] != candidates[1];
  fail(Code::AmbiguousName, span, format("column {} is ambiguous", excerpt(column.text)),
       can_qualify ? format("write {}", join(candidates, " or ")) : "give the columns different names");
}

int64_t probe_ends_in_space(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const auto ends_in_space = [](const Value& value) {
    return value.kind == Value::Kind::Text && value.text.ends_with(' ');
  };
  return std::ranges::any_of(values[0].is_nested() ? values[0].items : values, ends_in_space) ? 1 : 0;
}

// PostgreSQL compares a CHAR(n) without trailing spaces, and so must a plan for it that compares two literals on such
// a column's behalf. Where no literal has any, the column can stay plain text, about which rules know more.
bool padding_shows(Query& query) {
  if (query.options.sql_target != Target::Postgres) return false;
  for (Slot slot = 0; slot < query.literals.values().size(); ++slot) {
    if (query.literals.observe(probe_ends_in_space, {&slot, 1}, "whether it ends in a space") != 0) return true;
  }
  return false;
}

}  // namespace

Relation::Relation(Scan& scan, Query& query)
    : name(scan.table->path.back()),
      scan_(&scan),
      query_(&query),
      ids_(scan.table->columns.size(), not_scanned),
      index_(scan.table->column_index) {
  scan.alias = name.text;
}

Relation::Relation(List<OutputColumn> columns) {
  ids_.reserve(columns.size());
  names_.reserve(columns.size());
  for (const OutputColumn& column : columns) {
    ids_.push_back(column.id);
    names_.push_back(column.name);
  }
  build_index();
}

void Relation::build_index() {
  Vec<NamePosition> index;
  index.reserve(size());
  for (uint32_t i = 0; i < size(); ++i) index.push_back({names_[i].hash, i});
  std::ranges::sort(index);
  index_ = index.list();
}

void Relation::apply(const ast::Alias& alias) {
  if (!alias.name.empty()) {
    name = alias.name.name;
    span = alias.name.span;
    aliased_ = true;
    if (scan_ != nullptr) scan_->alias = name.text;
  }
  if (alias.columns.empty()) return;
  if (alias.columns.size() > size()) {
    fail(Code::InvalidQuery, alias.columns[size()].span,
         format("{} has {} columns, but {} names for them", excerpt(name.text), size(), alias.columns.size()));
  }
  Vec<Name> names;
  for (size_t i = 0; i < size(); ++i)
    names.push_back(i < alias.columns.size() ? alias.columns[i].name : column_name(i));
  names_ = std::move(names);
  build_index();
}

bool Relation::answers_to(List<ast::Identifier> qualifier) const {
  if (!(qualifier.back().name == name)) return false;
  if (qualifier.size() == 1) return true;
  if (scan_ == nullptr || aliased_) return false;
  const List<Name> path = scan_->table->path;
  if (path.size() == 1)
    return qualifier.size() == 2 &&
           (is_default_schema(qualifier[0].name) || qualifier[0].name == scan_->table->implied_schema);
  return path.size() >= qualifier.size() &&
         std::ranges::equal(path.last(qualifier.size()), qualifier, {}, {}, &ast::Identifier::name);
}

const Name& Relation::column_name(size_t position) const {
  return names_.empty() ? scan_->table->columns[position].name : names_[position];
}

void Relation::find(const Name& column, FunctionRef<void(uint32_t)> found) const {
  for (const NamePosition& entry : candidates(index_, column)) {
    if (column_name(entry.position) == column) found(entry.position);
  }
  if (!synonym.empty() && column == synonym) found(0);
}

ColumnId Relation::id(size_t position) {
  if (ids_[position] != not_scanned) return ids_[position];
  const TableColumn& stored = scan_->table->columns[position];
  const Type type = query_->options.dialect == InputDialect::Postgres || (stored.is_padded && padding_shows(*query_))
                        ? postgres_type_of(stored)
                        : stored.type;
  ids_[position] = query_->add_column({stored.name.text, type, name.text, scan_->table, &stored});
  scanned_.push_back(ids_[position]);
  ordinals_.push_back(static_cast<uint32_t>(position));
  scan_->columns = scanned_.list();
  scan_->ordinals = ordinals_.list();
  return ids_[position];
}

std::optional<ColumnPlace> find_column(Relations relations, List<ast::Identifier> path, Span span,
                                       bool* known_qualifier) {
  const Name& column = path.back().name;
  const List<ast::Identifier> qualifier = path.first(path.size() - 1);
  std::optional<ColumnPlace> place;
  for (Relation* relation : relations) {
    if (!qualifier.empty() && !relation->answers_to(qualifier)) continue;
    if (!qualifier.empty() && known_qualifier != nullptr) *known_qualifier = true;
    relation->find(column, [&](uint32_t position) {
      if (qualifier.empty() && relation->merged.contains(position)) return;
      if (place) fail_ambiguous(relations, column, span);
      place = {relation, position};
    });
  }
  return place;
}

List<ColumnPlace> all_columns(Relations relations) {
  Vec<ColumnPlace> places;
  for (Relation* relation : relations) {
    for (uint32_t position = 0; position < relation->size(); ++position) {
      if (!relation->merged.contains(position) && !relation->is_invisible(position))
        places.push_back({relation, position});
    }
  }
  return places.list();
}

}  // namespace tufa::core
