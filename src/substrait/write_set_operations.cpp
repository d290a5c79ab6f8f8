#include "substrait/writer.h"

namespace tufa::core::substrait {

// Engines lack INTERSECT and EXCEPT, or miscount in them. So the rows of both inputs are grouped, each with its side.
Rel Writer::by_grouping(const Rel& first, const Rel& second, const lowered::SetOp& op, Columns ids) {
  Vec<Rel> sides;
  for (const Rel& input : {first, second}) {
    // The nth copy of a row then meets only the other side's nth.
    if (op.all && target.is_minimal) target.cannot_say("INTERSECT ALL or EXCEPT ALL");
    const Rel rows = op.all ? numbered(input, ids_in(input), {}) : input;
    Vec<NamedTerm> columns = all_of(rows);
    columns.push_back({new_id(), terms.integer(sides.size(), TypeId::Integer)});
    sides.push_back(project(rows, columns.list()));
  }
  Vec<ColumnId> all_ids(ids);
  while (all_ids.size() < sides[0].columns.size()) all_ids.push_back(new_id());
  const Rel both = set_operation(pb::SetOp::UnionAll, sides.list(), all_ids.list());
  Calls calls(*this, both);
  Vec<Term> keys;
  for (size_t i = 0; i + 1 < all_ids.size(); ++i) keys.push_back(calls.operand(terms.as_key(column_of(both, i))));
  calls.start_results_at(static_cast<uint32_t>(keys.size()));
  const auto side = [&](std::string_view extreme) {
    return calls.measure(extreme, TypeId::Integer, {{column_of(both, keys.size())}});
  };
  const Term last = side("MAX");
  const Term is_kept = op.type == core::SetOp::Type::Except
                           ? terms.compare(Op::Equal, last, terms.integer(0, TypeId::Integer))
                           : terms.compare(Op::Less, side("MIN"), last);
  return select(filter(grouped(calls.operands(), keys.list(), {}, calls, all_ids.list()), is_kept), ids);
}

Rel Writer::lower(const lowered::SetOp& op, const lowered::Node& node, List<Rel> inputs) {
  using enum pb::SetOp;
  Columns ids = node.output_columns();
  Vec<Rel> aligned;
  for (size_t i = 0; i < inputs.size(); ++i) {
    terms.read_from(inputs[i].columns);
    Vec<NamedTerm> columns;
    for (const ColumnId id : node.input_columns(op.sources[i], i))
      columns.push_back({new_id(), terms.cast(terms.column_with(id), plan_.type_of(ids[columns.size()]))});
    if (ids.empty()) columns.push_back({new_id(), terms.integer(0)});
    aligned.push_back(project(inputs[i], columns.list()));
  }
  if (ids.empty()) ids = keep({new_id()});
  if (aligned.size() == 1) return select(aligned[0], ids_in(aligned[0]), ids);
  if (op.type == core::SetOp::Type::Union) return set_operation(UnionAll, aligned.list(), ids);
  if (target.is_specification) {
    const bool intersects = op.type == core::SetOp::Type::Intersect;
    return set_operation(intersects ? (op.all ? IntersectionMultisetAll : IntersectionMultiset)
                                    : (op.all ? MinusPrimaryAll : MinusPrimary),
                         aligned.list(), ids);
  }
  Rel rel = aligned[0];
  for (const Rel& next : aligned.list().subspan(1)) rel = by_grouping(rel, next, op, ids);
  return rel;
}

}  // namespace tufa::core::substrait
