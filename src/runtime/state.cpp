#include "runtime/state.h"

namespace tufa::runtime::detail {
namespace {

using core::Code;

static_assert(sizeof(State) + sizeof(Accumulator) <= core::accumulator_bytes);

template <class T>
concept Exact = std::is_same_v<T, ValueSet> || std::is_same_v<T, ValueList>;

State::Form empty_sketch(const Recipe& recipe) {
  const auto size = static_cast<int>(recipe.tuning.size);
  if (recipe.family == Family::Hll) return Hll(size);
  return recipe.family == Family::Kll ? State::Form(Kll(size)) : TDigest(size);
}

template <class Sketch>
void add_to_sketch(Sketch& sketch, const Batch& values, Account& account) {
  if constexpr (std::is_same_v<Sketch, Hll>) {
    sketch.add(values, account);
  } else if (const auto* integers = std::get_if<Integers>(&values)) {
    for (const int64_t unscaled : integers->values) {
      const double value = to_double(unscaled, integers->scale);
      sketch.add({&value, 1}, account);
    }
  } else {
    sketch.add(std::get<Doubles>(values), account);
  }
}

// Returns what is left once it holds one value more than the threshold.
template <Exact Values>
std::optional<Batch> add_exactly(Values& exact, Batch values, Account& account) {
  if (exact.size() > 0 && exact.kind() != ValueKind::of(values))
    core::fail(Code::TypeMismatch, {}, core::format("{} is given values of two types", account.recipe().name));
  const auto threshold = static_cast<size_t>(account.recipe().tuning.threshold);
  for (size_t left = size_of(values); threshold == 0 || exact.size() <= threshold;) {
    if (left == 0) return std::nullopt;
    const size_t count = threshold == 0 ? left : std::min(left, threshold + 1 - exact.size());
    exact.add(slice_of(values, 0, count), account);
    values = slice_of(values, count, left -= count);
  }
  return values;
}

// A SMART state checks even once it is a sketch, so that failing does not depend on the order of the rows.
void check_lengths(Texts texts, const Recipe& recipe) {
  if (!recipe.starts_exact || recipe.max_value_bytes <= 0) return;
  for (const std::string_view text : texts) {
    if (std::ssize(text) <= recipe.max_value_bytes) continue;
    core::fail(Code::LimitExceeded, {},
               core::format("{} is given a value of {} bytes, and its maxValueBytes is {}", recipe.name, text.size(),
                            recipe.max_value_bytes),
               "raise maxValueBytes, or declare the column's length");
  }
}

[[noreturn]] void fail_other_format(const Recipe& recipe) {
  core::fail(Code::BadState, {}, core::format("{} cannot merge a state of another format", recipe.name));
}

}  // namespace

State::State(std::shared_ptr<Recipe> recipe) : account(std::move(recipe)) {
  account.charge(sizeof(State) + sizeof(Accumulator));
  if (!account.recipe().starts_exact) {
    form = empty_sketch(account.recipe());
  } else if (!counts()) {
    form = ValueList();
  }
}

// For a moment both are held, and both are charged.
void State::convert() {
  const int64_t exact_bytes = account.bytes() - static_cast<int64_t>(sizeof(State) + sizeof(Accumulator));
  const Form exact = std::exchange(form, empty_sketch(account.recipe()));
  std::visit(
      [&]<class T>(const T& values) {
        if constexpr (Exact<T>) values.visit_values([&](const Batch& batch) { add(batch); });
      },
      exact);
  account.charge(-exact_bytes);
}

void State::add(const Batch& values) {
  if (size_of(values) == 0) return;
  if (!counts() && std::holds_alternative<Texts>(values))
    core::fail(Code::TypeMismatch, {}, core::format("{} takes numbers, not bytes", account.recipe().name));
  if (const auto* texts = std::get_if<Texts>(&values)) check_lengths(*texts, account.recipe());
  const std::optional<Batch> rest = std::visit(
      [&]<class T>(T& state) -> std::optional<Batch> {
        if constexpr (Exact<T>) {
          return add_exactly(state, values, account);
        } else {
          return add_to_sketch(state, values, account), std::nullopt;
        }
      },
      form);
  if (!rest) return;
  convert();
  add(*rest);
}

template <class Sketch>
void State::merge_sketch(const Sketch& other) {
  const Recipe& recipe = account.recipe();
  if (!std::holds_alternative<Sketch>(empty_sketch(recipe)) || (recipe.starts_exact && recipe.tuning.threshold == 0))
    fail_other_format(recipe);
  if (is_exact()) convert();
  std::get<Sketch>(form).merge(other, account);
}

void State::merge(const State& other) {
  if (&other == this) return merge_serialized(serialize());
  if (other.counts() != counts()) fail_other_format(account.recipe());
  std::visit(
      [&]<class T>(const T& theirs) {
        if constexpr (Exact<T>) {
          theirs.visit_values([&](const Batch& values) { add(values); });
        } else {
          merge_sketch(theirs);
        }
      },
      other.form);
}

void State::merge_serialized(std::string_view bytes) {
  const Recipe& recipe = account.recipe();
  if (recipe.starts_exact && (recipe.tuning.threshold == 0 || is_collection(bytes)))
    return read_collection(collection(), bytes, [&](const Batch& values) { add(values); });
  switch (recipe.family) {
    case Family::Hll: return merge_sketch(Hll::read(bytes));
    case Family::Kll: return merge_sketch(Kll::read(bytes));
    case Family::TDigest: return merge_sketch(TDigest::read(bytes));
  }
}

std::string State::serialize() const {
  std::string bytes;
  std::visit(
      [&]<class T>(const T& state) {
        if constexpr (Exact<T>) {
          state.visit_values([&](const Batch& values) { bytes = write_collection(collection(), values); });
        } else {
          bytes = state.write();
        }
      },
      form);
  return bytes;
}

int64_t State::distinct_count() const {
  if (!counts())
    core::fail(Code::BadCall, {}, core::format("{} keeps quantiles, and has no distinct count", account.recipe().name));
  if (const auto* set = std::get_if<ValueSet>(&form)) return static_cast<int64_t>(set->size());
  return std::llround(std::min(std::get<Hll>(form).estimate(), 9e18));
}

std::optional<Quantile> State::quantile(double rank, double out_of) const {
  if (counts())
    core::fail(Code::BadCall, {},
               core::format("{} counts distinct values, and has no quantile", account.recipe().name));
  if (!std::isfinite(rank + out_of) || out_of <= 0 || rank < 0 || rank > out_of)
    core::fail(Code::BadCall, {}, core::format("a rank is from 0 to {}, not {}", out_of, rank));
  const auto position_among = [&](uint64_t count) {
    return std::min(static_cast<uint64_t>(std::min(static_cast<double>(count) * rank / out_of, 9e18)), count - 1);
  };
  const auto estimated = [&](const auto& sketch) {
    return sketch.count() == 0 ? std::nullopt
                               : std::optional(Quantile{sketch.value_at(position_among(sketch.count()))});
  };
  if (const auto* list = std::get_if<ValueList>(&form))
    return list->size() == 0 ? std::nullopt : std::optional(list->value_at(position_among(list->size())));
  const auto* kll = std::get_if<Kll>(&form);
  return kll != nullptr ? estimated(*kll) : estimated(std::get<TDigest>(form));
}

}  // namespace tufa::runtime::detail
