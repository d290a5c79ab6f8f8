#pragma once

#include <string>
#include <string_view>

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

// What passes from LEAF to FINAL.
struct Intermediate {
  std::string_view format;
  Type (*type)(Type argument, Type result) = nullptr;
  Growth growth = Growth::Fixed;
  const Sketch* sketch = nullptr;
  Tuning tuning = {};
};

enum class Nulls : uint8_t {
  Follow,        // NULL if and only if an argument is. An aggregate is NULL over no values, and only then.
  FollowOrMake,  // NULL if an argument is, and perhaps otherwise.
  Skip,          // NULL only if every argument is.
  Never,         // An aggregate is 0 over no rows.
  Any,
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
  bool takes_bare_unit = false;  // Its first argument may be a word, as in EXTRACT(YEAR FROM d).

  // For aggregates. One with no intermediate format needs all the rows of a group in one place.
  Intermediate intermediate = {};
  bool ignores_duplicates = false;
  bool order_matters = false;
  std::string_view bounded_form = {};  // What the approximate rewrite makes of it.

  // For window functions.
  bool reads_frame = false;
  bool can_ignore_nulls = false;

  const Declaration* declaration = nullptr;

  // Its answer is a serialized sketch.
  bool is_raw() const { return intermediate.sketch != nullptr && sql.write == nullptr; }
};

}  // namespace tufa::core
