#pragma once

#include "runtime/exact.h"
#include "runtime/hll.h"
#include "runtime/kll.h"
#include "runtime/t_digest.h"

namespace tufa::runtime::detail {

// Every format is a case of the SMART ones: a plain sketch starts converted, and a set or a list never converts.
struct State {
  explicit State(std::shared_ptr<Recipe> recipe);

  void add(const Batch& values);
  void merge(const State& other);
  void merge_serialized(std::string_view bytes);
  std::string serialize() const;
  int64_t distinct_count() const;
  std::optional<Quantile> quantile(double rank, double out_of) const;
  bool is_exact() const { return form.index() < 2; }

  using Form = std::variant<ValueSet, ValueList, Hll, Kll, TDigest>;

  Account account;
  Form form;

 private:
  bool counts() const { return account.recipe().family == Family::Hll; }
  Collection collection() const { return counts() ? Collection::Set : Collection::List; }
  void convert();
  template <class Sketch>
  void merge_sketch(const Sketch& other);
};

}  // namespace tufa::runtime::detail
