#pragma once

#include <string>
#include <string_view>

#include "types/decomposition.h"
#include "types/fold.h"
#include "types/sketch.h"

namespace tufa::core {

// Which part of an aggregate's work is meant.
enum class AggregateStep : uint8_t { Whole, Accumulate, Merge };

// A call, as a function's own code sees it.
struct CallFacts {
  List<Type> types;
  List<const Value*> constants;  // Null, but for the parameters that must be constant.
  Span span;
  AggregateStep step = AggregateStep::Whole;

  std::string_view text(size_t index, std::string_view absent = {}) const {
    return index < constants.size() ? constants[index]->text : absent;
  }
};

using ReturnType = Type (*)(const CallFacts& call);

// DuckDB's spelling of a call: a pattern, or code that makes one. With none, it is the function's name.
//   $1 ... $9  an argument     $*  all of them     $T  the result's type
//   $<  DISTINCT, if any       $>  ORDER BY and IGNORE NULLS, if any       $@  FILTER and OVER, if any
struct SqlPattern {
  std::string_view pattern;
  std::string (*write)(const CallFacts& call) = nullptr;

  constexpr SqlPattern() = default;
  constexpr SqlPattern(const char* text) : pattern(text) {}
  constexpr SqlPattern(std::string (*writer)(const CallFacts&)) : write(writer) {}
};

// How an aggregate's state for one group grows.
enum class Growth : uint8_t {
  Fixed,           // The size of its intermediate type.
  AllValues,       // With every row.
  DistinctValues,  // With every new value.
  Sketch,          // Up to the sketch's size. With a threshold, as one of the two above until then.
};

// What a sketch tells.
enum class Estimate : uint8_t { Nothing, DistinctCount, Quantile };

// One engine's spelling of a function that the table of sketches defines.
struct EnginePattern {
  std::string_view engine;
  std::string_view pattern;  // With the codes $1 to $9 alone. Its calls have no DISTINCT, FILTER or OVER.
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
  Follow,        // NULL if and only if an argument is. An aggregate is NULL over no values, and only then.
  FollowOrMake,  // NULL if an argument is, and perhaps otherwise.
  Skip,          // NULL only if every argument is.
  Never,         // An aggregate is 0 over no rows.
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
  List<Type> parameters;
  Type result;
  Type intermediate;
  int64_t state_bytes = 0;  // INT64_MAX where it has no bound.
};

// All that tufa knows of a function. The binder, the rules, the memory bound and the emitters read this row.
struct Function {
  enum class Kind : uint8_t { Scalar, Aggregate, Window };

  std::string_view name;
  std::string_view signature;  // See signature.h.
  ReturnType returns;          // It also checks the constant arguments.
  SqlPattern sql = {};
  Nulls nulls = Nulls::Follow;
  Kind kind = Kind::Scalar;
  std::string_view aliases = {};  // Separated by spaces.
  Fold fold = nullptr;
  bool is_volatile = false;
  bool reads_clock = false;  // It has one value throughout a query, and another in the next.
  Fails fails = Fails::Never;
  bool takes_bare_unit = false;  // Its first argument may be a word, as in EXTRACT(YEAR FROM d).

  // For aggregates. One with no intermediate format needs all the rows of a group in one place.
  Intermediate intermediate = {};
  bool ignores_duplicates = false;
  bool adds_values = false;            // Its result can overflow.
  bool order_matters = false;          // It keeps all values, in the order of the call.
  bool takes_first_value = false;      // It keeps one: the first, if the call has an order.
  std::string_view bounded_form = {};  // What the approximate rewrite makes of it.
  // It promises an estimate and no particular way to it, so any stored sketch of that kind may answer it.
  Estimate estimates = Estimate::Nothing;

  // For window functions.
  bool reads_frame = false;
  bool can_ignore_nulls = false;

  const Declaration* declaration = nullptr;
  // For a function that writes or reads a cube's sketch: all the engines that have it. See engine_pattern.
  std::optional<List<EnginePattern>> engine_sql = {};
  TextLength length = TextLength::Unknown;

  // Its answer is a serialized sketch.
  bool is_raw() const { return intermediate.sketch != nullptr && sql.write == nullptr && !engine_sql; }
};

// For a function with `engine_sql`. It refuses an engine that lacks the function.
std::string_view engine_pattern(const Function& function, std::string_view engine);

}  // namespace tufa::core
