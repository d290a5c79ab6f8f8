#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "types/decomposition.h"
#include "types/fold.h"
#include "types/signature.h"
#include "types/sketch.h"

namespace tufa::core {

// Which part of an aggregate's work is meant.
enum class AggregateStep : uint8_t { Whole, Accumulate, Merge };

// How an aggregate's state for one group grows.
enum class Growth : uint8_t {
  Fixed,           // The size of its intermediate type.
  AllValues,       // With every row.
  DistinctValues,  // With every new value.
  Sketch,          // Up to the sketch's size. With a threshold, as one of the two above until then.
};

// What an aggregate or a sketch tells of its values, where that can be estimated.
enum class Estimate : uint8_t { Nothing, DistinctCount, Quantile };

// One engine's spelling of a function that the table of sketches defines.
struct EnginePattern {
  std::string_view engine;
  std::string_view pattern;  // $1 and so on are the arguments. Its calls have no DISTINCT, FILTER or OVER.
};

// What passes from LEAF to FINAL.
struct Intermediate {
  std::string_view format;
  Type (*type)(Type argument, Type result) = nullptr;
  Growth growth = Growth::Fixed;
  const Sketch* sketch = nullptr;
  Tuning tuning = {};
  const Decomposition* decomposition = nullptr;
};

enum class Nulls : uint8_t {
  Propagate,           // NULL if and only if an argument is. An aggregate is NULL over no values, and only then.
  PropagateOrProduce,  // NULL if an argument is, and perhaps otherwise.
  Skip,                // NULL only if every argument is.
  Never,               // An aggregate is 0 over no rows.
  Any,
};

// When a function raises an error, overflow aside.
enum class Fails : uint8_t {
  Never,
  ForSomeValues,
  ForSomeLaterArguments,  // After the first: a pattern, a position, a divisor. A literal fails for all rows or none.
};

// The most characters that a function's text can have. For an array, it is about the items.
enum class TextLength : uint8_t {
  Unknown,
  One,
  HexDigest,        // 32.
  First,            // Those of the first argument. Changing case maps one character to one, of any width.
  Longest,          // Those of the longest argument that is text.
  Sum,              // Those of all the arguments.
  Separated,        // The same, with the first between each two of the others.
  FirstCutToCount,  // As First, and no more than the second argument unless that is negative.
  Substring,        // As First, and likewise for any third argument.
  Count,            // The second argument.
  Repeated,         // The first, as often as the second says.
  Replaced,         // The third for each character of the first.
  MatchesReplaced,  // The same for matches, which may be empty and which the third may quote.
};

// What an engine says of a function of its own, in place of a signature and of code.
struct Declaration {
  enum class Generic : uint8_t { No, Any, T, ArrayOfT };

  // The engine's code that gives a call its type, or nothing if it does not take the arguments.
  class Typer {
   public:
    virtual ~Typer() = default;
    virtual std::optional<Type> type_of(List<Type> arguments) const = 0;
  };

  List<Type> parameters;
  Type result;
  Type intermediate;
  int64_t state_bytes = 0;                // INT64_MAX where it has no bound.
  List<Generic> generic_parameters = {};  // Empty if none is.
  Generic generic_result = Generic::No;
  bool is_variadic = false;
  const Typer* typer = nullptr;
  bool has_built_in_namesake = false;
  bool overloads_built_in = false;  // Otherwise it hides any.

  Generic generic_at(size_t parameter) const {
    return generic_parameters.empty() ? Generic::No : generic_parameters[parameter];
  }
};

// What a function does with the date in its last argument.
enum class DateUse : uint8_t { None, Extracts, Truncates };

// All that tufa knows of a function's meaning. The binder, the rules, the memory bound and the emitters read this row,
// and none of them looks into the name. How an engine spells the function is in that engine's dialect.
struct Function {
  enum class Kind : uint8_t { Scalar, Aggregate, Window };
  // What binds a call of a scalar function. For any but the first, the signatures only describe it.
  enum class Binder : uint8_t { BySignature, Special, Nested, Conversion };

  std::string_view name = {};
  List<Signature> signatures = {};
  ReturnType returns = {};
  std::string_view aliases = {};  // Separated by spaces.
  Nulls nulls = Nulls::Propagate;
  Kind kind = Kind::Scalar;
  Binder binder = Binder::BySignature;
  Fails fails = Fails::Never;
  Fold fold = nullptr;  // Its arguments may be nested or NULL. Its result is neither.
  TextLength length = TextLength::Unknown;
  std::optional<Op> same_as = {};  // An operator that gives the same.
  bool compares_values = false;    // Its result depends on how its arguments sort.
  bool is_volatile = false;
  bool reads_clock = false;       // It has one value throughout a query, and another in the next.
  bool reads_instant = false;     // It takes a TIMESTAMPTZ as it is in UTC, and not in the session's zone.
  bool prints_arguments = false;  // It makes text of values that keep their types.
  bool takes_bare_unit = false;   // Its first argument may be a word, as in EXTRACT(YEAR FROM d).
  DateUse date_use = DateUse::None;
  std::string_view date_part = {};  // See date_part.h. Empty where the first argument names it.

  // For aggregates. One with no intermediate format needs all the rows of a group in one place.
  Intermediate intermediate = {};
  bool ignores_duplicates = false;
  bool counts_values = false;             // It counts those that are not NULL, or the rows if it has no argument.
  bool adds_values = false;               // Its result can overflow.
  bool returns_lone_value = false;        // Over one row, it is its argument.
  bool order_matters = false;             // It keeps all values, in the order of the call.
  bool takes_first_value = false;         // It keeps one. If the call has an order, that decides which.
  bool is_ordered_set = false;            // Its value is the one key of its WITHIN GROUP.
  bool may_be_ordered_set = false;        // The same, if it is given no argument.
  bool is_exact_quantile = false;         // No rewrite approximates it: an estimate would differ in type or in rank.
  bool is_grouping = false;               // It tells which keys the row's grouping set has, and reads no value.
  bool takes_only_arrays = false;         // It aggregates their items.
  bool returns_sketch = false;            // Its answer is the serialized sketch.
  Estimate measures = Estimate::Nothing;  // Exactly or not.
  // It promises an estimate and no particular way to it, so any stored sketch of that kind may answer it.
  Estimate estimates = Estimate::Nothing;
  std::string_view bounded_form = {};  // What the approximate rewrite makes of it, if it is exact.
  std::string_view bound_as = {};      // The aggregate that a call of it becomes, with the converted arguments.
  std::string_view window_form = {};   // The window function that it is under OVER, unless the call has an order.

  // For window functions.
  bool reads_frame = false;
  bool can_ignore_nulls = false;

  const Declaration* declaration = nullptr;
  // For a function that writes or reads a cube's sketch: all the engines that have it.
  std::optional<List<EnginePattern>> engine_sql = {};

  // Whether `test` holds for a parameter of any signature.
  template <class Test>
  bool has_parameter(Test test) const {
    return std::ranges::any_of(signatures, [&](Signature signature) { return std::ranges::any_of(signature, test); });
  }
  bool takes_percent() const {
    return has_parameter([](const Parameter& parameter) { return parameter.literal == LiteralRule::Percent; });
  }
  // It is COUNT(DISTINCT x) by another name.
  bool counts_distinct_exactly() const {
    return measures == Estimate::DistinctCount && !bounded_form.empty() && !takes_only_arrays;
  }
};

constexpr std::string_view name_of(Function::Kind kind) {
  switch (kind) {
    case Function::Kind::Scalar: return "scalar";
    case Function::Kind::Aggregate: return "aggregate";
    case Function::Kind::Window: return "window";
  }
  return {};
}

}  // namespace tufa::core
