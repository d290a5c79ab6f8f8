#pragma once

#include "physical/plan.h"
#include "substrait/expressions.h"
#include "substrait/schema.h"

namespace tufa::core::substrait {

using lowered::Ordinals;

// A relation that is being written. It stays open, so that choosing among its columns takes no other.
struct Rel {
  // What its columns are called in a consumer that names them by text.
  enum class Names : uint8_t {
    Unique,   // Nothing else in the plan has them.
    OfTable,  // Another scan may.
    OfCalls,  // After aggregates or windows. They differ from each other, which is enough for a projection.
    Derived,  // After expressions, so they may clash with any.
  };

  uint32_t kind;
  Message body;
  List<RelColumn> columns;  // Never empty. It may have more than tufa's operator has, and in another order.
  Names names = Names::Unique;
  std::optional<Ordinals> emit = {};
  List<SortKey> order = {};     // One that its rows are known to have.
  bool is_repeatable = true;    // Written twice, it gives the same rows twice.
  bool has_lost_types = false;  // The consumer does not know those of some of its columns.
};

struct NamedTerm {
  ColumnId id;
  Term term;
};

struct SortTerm {
  Term value;
  bool descending = false;
  bool nulls_first = false;
};

// Writes relations just as they are asked for. Their terms read the columns of their inputs, side by side.
class Relations {
 public:
  Relations(const Target& consumer, List<Value> values, size_t plan_columns, StencilNotes* notes)
      : target(consumer), terms(consumer, values, notes), next_id_(static_cast<ColumnId>(plan_columns)) {}

  // For a column that tufa's plan does not have.
  ColumnId new_id() { return next_id_++; }
  static Term column_of(const Rel& rel, size_t ordinal, size_t first = 0);
  static Vec<NamedTerm> all_of(const Rel& rel);
  static Columns ids_in(const Rel& rel);

  // A NamedStruct. It uses up both.
  static Message schema(Message& names, Message& types);
  static Rel named_table(List<std::string_view> path, const Message& schema, List<RelColumn> columns);
  // Without virtual tables, a relation with no rows is made of the smallest of these.
  void offer_table(const Rel& table, double rows);
  // The rows hold terms that read no column.
  Rel values(List<RelColumn> columns, List<List<Term>> rows);

  Rel project(const Rel& input, List<NamedTerm> columns);
  // Keeps the columns with these ids, in this order, and perhaps under others.
  Rel select(const Rel& input, Columns ids, Columns new_ids = {});
  Rel filter(const Rel& input, const Term& condition);
  Rel sort(const Rel& input, List<SortTerm> keys);
  Rel fetch(const Rel& input, const std::optional<Term>& count, const std::optional<Term>& offset);
  // The rows to skip and to keep. Their sum does not overflow.
  std::pair<int64_t, int64_t> literal_counts(const std::optional<Term>& count, const std::optional<Term>& offset) const;
  // Without a condition, it is a cross product.
  Rel join(const Rel& left, const Rel& right, pb::JoinType type, const std::optional<Term>& condition);
  // Without `ids`, it has one input and only restates that.
  Rel set_operation(pb::SetOp op, List<Rel> inputs, Columns ids);
  // `body` has all but the input.
  Rel over(const Rel& input, uint32_t kind, const Message& body, List<RelColumn> columns);

  static Rel with_explicit_choice(Rel rel);
  static Message sort_field(const SortTerm& key);
  // As a Rel, with any choice among its columns.
  static Message finished(const Rel& rel);

  const Target& target;
  Expressions terms;

 private:
  Message as_input(const Rel& rel, Rel::Names most_alike);
  Message as_branch(const Rel& rel) const;
  Rel found_empty_when_run(List<RelColumn> columns);
  Rel without_rows(List<RelColumn> columns);
  Rel virtual_table(List<RelColumn> columns, const Message& rows);

  const Rel* any_table_ = nullptr;
  double rows_of_any_table_ = 0;
  ColumnId next_id_;
  uint32_t names_given_ = 0;
};

}  // namespace tufa::core::substrait
