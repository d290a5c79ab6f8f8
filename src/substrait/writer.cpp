#include "substrait/writer.h"

#include <cmath>
#include <unordered_set>

namespace tufa::core::substrait {
namespace {

// clang-format off
std::string_view name_without_relation(const lowered::Unnest& /*op*/) { return "UNNEST"; }
std::string_view name_without_relation(const lowered::Recursion& /*op*/) { return "a recursive WITH"; }
std::string_view name_without_relation(const lowered::WorkingScan& /*op*/) { return "a recursive WITH"; }
std::string_view name_without_relation(const lowered::Write& /*op*/) { return "a write"; }
std::string_view name_without_relation(const lowered::Custom& op) { return keep(format("the engine's own operator {}", op.traits->name)); }
std::string_view name_without_relation(const lowered::ConnectorScan& /*op*/) { return "a connector's table"; }
std::string_view name_without_relation(const lowered::Apply& /*op*/) { return "a correlated subquery"; }
// clang-format on

}  // namespace

Rel Writer::lower(const lowered::Node& node) {
  Workspace::check_stack();
  Vec<Rel> inputs;
  inputs.reserve(node.inputs.size());
  for (const lowered::Node* input : node.inputs) inputs.push_back(lower(*input));
  return lower(node, inputs.list());
}

// Its own frame, so that a deep plan takes little stack.
[[gnu::noinline]] Rel Writer::lower(const lowered::Node& node, List<Rel> inputs) {
  return std::visit(
      [&](const auto& op) -> Rel {
        if constexpr (requires { name_without_relation(op); }) {
          target.cannot_say(name_without_relation(op));
        } else {
          return lower(op, node, inputs);
        }
      },
      node.op);
}

List<RelColumn> Writer::columns_of(const lowered::Node& node) const {
  Vec<RelColumn> columns;
  columns.reserve(node.output.size());
  for (const lowered::Column& column : node.output)
    columns.push_back({column.id, plan_.type_of(column.id), column.nullable || !target.is_specification});
  return columns.list();
}

Rel Writer::scan_by_name(const lowered::Scan& scan, const lowered::Node& node, List<std::string_view> path) {
  Message names;
  Message types;
  const auto add = [&](const TableColumn& column) {
    names.text(pb::named_struct::names, column.name.text);
    add_inner_names(column.type, pb::named_struct::names, names);
    types.message(pb::first, terms.type(column.type, true));
  };
  for (const uint32_t ordinal : scan.stored) add(scan.table->columns[ordinal]);
  if (!scan.stored.empty()) return named_table(path, schema(names, types), columns_of(node));
  const auto any =
      std::ranges::find_if(scan.table->columns, [&](const TableColumn& each) { return terms.has_type(each.type); });
  if (any == scan.table->columns.end()) target.cannot_say("a table with no column of a known type");
  add(*any);
  return named_table(path, schema(names, types), keep({RelColumn{new_id(), any->type}}));
}

Rel Writer::scan_by_position(const lowered::Scan& scan, const lowered::Node& node, List<std::string_view> path) {
  constexpr size_t bytes_per_column = 24;
  Message names(bytes_per_column * (scan.table->columns.size() + 2));
  Message types(bytes_per_column * (scan.table->columns.size() + 2) / 2);
  for (const TableColumn& column : scan.table->columns) {
    const bool is_known = terms.has_type(column.type);
    names.text(pb::named_struct::names, column.name.text);
    if (is_known && column.type.is_nested()) add_inner_names(column.type, pb::named_struct::names, names);
    types.message(pb::first, is_known ? terms.type(column.type, !column.not_null || !target.is_specification)
                                      : terms.unknown_type());
  }
  Vec<RelColumn> columns(columns_of(node));
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!terms.has_type(columns[i].type)) target.cannot_say(format("the type {}", excerpt(to_string(columns[i].type))));
    columns[i].nullable = !scan.table->columns[scan.stored[i]].not_null || !target.is_specification;
  }
  Ordinals stored = scan.stored;
  if (stored.empty()) {
    const auto any =
        std::ranges::find_if(scan.table->columns, [&](const TableColumn& each) { return terms.has_type(each.type); });
    if (any == scan.table->columns.end()) target.cannot_say("a table with no column of a known type");
    stored = keep({static_cast<uint32_t>(any - scan.table->columns.begin())});
    columns.push_back({new_id(), any->type, !any->not_null || !target.is_specification});
  }
  Rel rel = named_table(path, schema(names, types), columns.list());
  rel.emit = stored;
  return rel;
}

// Engines ignore a ReadRel's filter on some tables, so it is a relation of its own.
Rel Writer::lower(const lowered::Scan& scan, const lowered::Node& node, List<Rel> /*inputs*/) {
  Vec<std::string_view> path;
  for (const Name& part : scan.path()) path.push_back(part.text);
  const Rel rel =
      target.finds_columns_by_name ? scan_by_name(scan, node, path.list()) : scan_by_position(scan, node, path.list());
  offer_table(rel, scan.table->rows.value_or(HUGE_VAL));
  const Rel rows = filtered(rel, scan.conjuncts);
  return scan.limit != nullptr && target.moves_filters ? limited_by_window(rows, {}, scan.limit, nullptr)
                                                       : limited(rows, scan.limit, nullptr);
}

Rel Writer::lower(const lowered::Values& op, const lowered::Node& node, List<Rel> /*inputs*/) {
  const List<RelColumn> columns = columns_of(node);
  Vec<List<Term>> rows;
  for (const Exprs row : op.rows) {
    Vec<Term> items;
    for (const Expr* item : row) items.push_back(terms.cast(terms.lower(*item), columns[items.size()].type));
    rows.push_back(items.list());
  }
  return values(columns, rows.list());
}

Rel Writer::lower(const lowered::Receive& receive, const lowered::Node& node, List<Rel> /*inputs*/) {
  const List<RelColumn> columns = columns_of(node);
  Message names;
  Message types;
  for (size_t i = 0; i < columns.size(); ++i) {
    names.text(pb::named_struct::names, plan_.name_of(receive.from->root->output[i].id));
    add_inner_names(columns[i].type, pb::named_struct::names, names);
    types.message(pb::first, terms.type(columns[i].type, columns[i].nullable));
  }
  const Rel rel = named_table({{receive.name}}, schema(names, types), columns);
  offer_table(rel, receive.from->estimated_rows);
  return rel;
}

Rel Writer::lower(const lowered::SharedScan& scan, const lowered::Node& node, List<Rel> /*inputs*/) {
  const auto position = static_cast<size_t>(scan.from - plan_.plan->stages.data());
  if (shared_[position] == nullptr) {
    Rel* rel = make<Rel>(lower(*scan.from->root));
    if (target.is_specification) {
      references_.push_back(finished(*rel));
      *rel = {pb::rel::reference, Message().number(pb::first, static_cast<int64_t>(references_.size()) - 1),
              rel->columns};
    } else if (scan.from->must_run_once) {
      target.cannot_say("a WITH that is read twice, and may give other rows each time,");
    }
    // An engine gets a copy for each reader, and each needs names of its own.
    if (rel->names == Rel::Names::Unique) rel->names = Rel::Names::OfTable;
    shared_[position] = rel;
  }
  return select(*shared_[position], scan.sources, node.output_columns());
}

Rel Writer::filtered(const Rel& input, Exprs conjuncts) {
  if (conjuncts.empty()) return input;
  terms.read_from(input.columns);
  return filter(input, terms.conjunction(conjuncts));
}

Rel Writer::guarded(const Rel& input, const lowered::Node& node, Exprs exprs) {
  // A limit below is written as a filter too.
  return target.moves_filters && (node.may_drop_rows || !input.is_repeatable) &&
                 std::ranges::any_of(exprs, may_fail_in_engine)
             ? fence(input)
             : input;
}

Rel Writer::lower(const lowered::Filter& op, const lowered::Node& node, List<Rel> inputs) {
  const bool is_volatile = !all_movable(op.conjuncts) && target.moves_filters;
  return filtered(is_volatile ? fence(inputs[0]) : guarded(inputs[0], *node.inputs[0], op.conjuncts), op.conjuncts);
}

Rel Writer::lower(const lowered::Project& op, const lowered::Node& node, List<Rel> inputs) {
  // A filter above it would take these expressions along.
  const Rel input = is_at_top(node) ? inputs[0] : guarded(inputs[0], *node.inputs[0], op.values);
  terms.read_from(input.columns);
  Vec<NamedTerm> columns;
  columns.reserve(op.values.size());
  for (const Expr* value : op.values) columns.push_back({node.output[columns.size()].id, terms.lower(*value)});
  const Rel rel = project(input, columns.list());
  return op.needs_fence ? fence(rel) : rel;
}

Rel Writer::sorted(const Rel& input, List<SortKey> keys) {
  const auto is_same = [](const SortKey& a, const SortKey& b) {
    return a.value->id == b.value->id && a.descending == b.descending && a.nulls_first == b.nulls_first;
  };
  if (std::ranges::mismatch(keys, input.order, is_same).in1 == keys.end()) return input;
  terms.read_from(input.columns);
  Vec<SortTerm> written;
  Vec<NamedTerm> columns = target.places_all_nulls_alike ? all_of(input) : Vec<NamedTerm>();
  // Such a consumer also sorts only by columns, and puts NaN beside NULL.
  const auto add = [&](const Term& value, bool descending) {
    if (!value.ordinal) columns.push_back({new_id(), value});
    written.push_back(
        {value.ordinal ? value : Terms::column(static_cast<uint32_t>(columns.size()) - 1, value.type, true),
         descending});
  };
  for (const SortKey& key : keys) {
    const Term value = terms.as_key(terms.lower(*key.value));
    if (!target.places_all_nulls_alike) {
      written.push_back({value, key.descending, key.nulls_first});
      continue;
    }
    if (key.nulls_first) add(terms.is_null(value), true);
    if (key.descending && value.type.is_floating()) add(terms.test("ISNAN", {value}), true);
    add(value, key.descending);
  }
  Rel rel = sort(columns.empty() ? input : project(input, columns.list()), written.list());
  rel.order = keys;
  return rel;
}

Rel Writer::limited(const Rel& input, const Expr* count, const Expr* offset) {
  if (count == nullptr && offset == nullptr) return input;
  const auto lowered = [&](const Expr* expr) {
    return expr != nullptr ? std::optional(terms.lower(*expr)) : std::nullopt;
  };
  // Such a consumer cuts only rows that have some order.
  const bool needs_order = target.is_minimal && input.order.empty();
  return fetch(needs_order ? sort(input, {{{column_of(input, 0)}}}) : input, lowered(count), lowered(offset));
}

Rel Writer::lower(const lowered::Sort& op, const lowered::Node& node, List<Rel> inputs) {
  if (target.moves_filters && !is_at_top(node)) return limited_by_window(inputs[0], op.keys, op.limit, op.offset);
  return limited(sorted(inputs[0], op.keys), op.limit, op.offset);
}

Message Writer::root(const Rel& rows, List<std::string_view> names) {
  Vec<NamedTerm> columns = all_of(rows);
  // The consumer takes the name t.c of a bare column for that column's own, c.
  for (size_t i = 0; i < names.size(); ++i) {
    Term& term = columns[i].term;
    if (target.names_columns_by_text && names[i].find('.') != std::string_view::npos)
      term = terms.only_if(terms.test("IS_NOT_NULL", {term}), term);
  }
  const Rel rel = project(rows, columns.list());
  Message root = Message().message(pb::root::input, finished(rel));
  std::unordered_set<std::string_view> taken;
  for (size_t i = 0; i < names.size(); ++i) {
    std::string_view name = names[i];
    while (target.names_columns_by_text && !taken.insert(name).second) name = keep(format("{}_{}", name, i + 1));
    root.text(pb::root::names, name);
    add_inner_names(rel.columns[i].type, pb::root::names, root);
  }
  return root;
}

std::string Writer::write(const lowered::Stage& stage) {
  top_.push_back(stage.root);
  while (std::holds_alternative<lowered::Project>(top_.back()->op)) top_.push_back(top_.back()->inputs[0]);
  Rel rel = lower(*stage.root);
  Vec<std::string_view> names;
  Vec<ColumnId> ids;
  if (&stage != &plan_.plan->stages.back()) {
    ids.append(stage.root->output_columns());
    for (const ColumnId id : ids) names.push_back(plan_.name_of(id));
  } else {
    if (!plan_.plan->has_stages) rel = sorted(rel, plan_.plan->order);
    for (const ResultColumn& column : plan_.plan->result) {
      ids.push_back(plan_.plan->has_stages ? stage.root->output[ids.size()].id : column.id);
      names.push_back(column.name);
    }
  }
  const Message result = root(select(rel, ids.list()), names.list());
  Message whole;
  whole.message(pb::plan::version,
                Message().number(pb::version::minor_number, target.version).text(pb::version::producer, "tufa"));
  if (target.is_specification) whole.message(pb::plan::execution_behavior, Message().number(pb::first, pb::PerPlan));
  terms.declare_in(whole);
  for (const Message& reference : references_) whole.message(pb::plan::relations, pb::plan_rel::rel, reference);
  whole.message(pb::plan::relations, pb::plan_rel::root, result);
  if (whole.depth() > target.most_depth)
    target.cannot_say(format("a plan that nests more than {} messages", target.most_depth));
  return whole.bytes();
}

}  // namespace tufa::core::substrait
