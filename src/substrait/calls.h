#pragma once

#include "substrait/relations.h"

namespace tufa::core::substrait {

// Gathers the calls of one aggregate or window. One of tufa's may take several of the consumer's, columns for their
// arguments below, and an expression over their results above.
class Calls {
 public:
  Calls(Relations& relations, const Rel& input);
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls();

  // The place of a term over the input, among the columns that the calls read.
  Term operand(const Term& term);
  // Those columns. After this, no more can be added.
  Rel operands();
  // The number of the columns that come before the results. Set it before adding a call.
  void start_results_at(uint32_t ordinal) { first_result_ = ordinal; }
  uint32_t first_result() const { return first_result_; }

  // Each reads the input, and gives tufa's value as a term over the results.
  Term aggregate(const lowered::Call& call);
  // `over` has the partition, the order and the frame.
  Term window_call(const lowered::Call& call, const Message& over);
  Term row_number(const Message& over);
  // One of the consumer's aggregates, by tufa's name for it.
  Term measure(std::string_view name, Type result, List<Term> args);

  // The rows that count. Set it where some are only there to make a group, and have NULL in every operand.
  std::optional<Term> is_real_row;

  struct Result {
    Message function;
    Message filter;
    RelColumn column;
  };
  List<Result> results() const { return results_.list(); }
  bool depends_on_row_order() const { return adds_floats_; }

 private:
  Term add_result(const Invocation& invocation, Type wanted, bool nullable);
  Term standard_call(const lowered::Call& call, List<Term> args);
  Term engine_call(const lowered::Call& call, List<Term> args);
  Term split_call(const lowered::Call& call, const Term& value);
  Term sum(const Term& value, Type result);
  Term average(const Term& total, const Term& count);
  Term extreme(std::string_view name, const Term& value);
  List<Term> all_operands(List<Term> args);

  Relations& relations_;
  Expressions& terms_;
  const Target& target_;
  Rel input_;
  Vec<NamedTerm> operands_;
  Vec<uint32_t> place_of_column_;  // Among those, by its ordinal in the input.
  Vec<Result> results_;
  uint32_t first_result_ = 0;
  bool adds_floats_ = false;

  // Of the call that is being written.
  const Message* over_ = nullptr;
  bool is_distinct_ = false;
  pb::Phase phase_ = pb::InitialToResult;
  Message filter_;
  Message order_;
};

}  // namespace tufa::core::substrait
