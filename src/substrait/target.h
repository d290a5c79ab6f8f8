#pragma once

#include <string_view>

#include "types/type.h"

// What a consumer of Substrait has and lacks. docs/substrait.md tells what is written in place of what it lacks.
namespace tufa::core::substrait {

// The file that declares a function.
enum class Extension : uint8_t {
  AggregateApprox,
  AggregateGeneric,
  Arithmetic,
  ArithmeticDecimal,
  Boolean,
  Comparison,
  Datetime,
  Logarithmic,
  Rounding,
  String,
  Arrow,       // Any of Arrow's compute functions that needs no options.
  DataFusion,  // It goes by names alone.
  Tufa,
  Declared,  // The functions that the engine has declared in the catalog.
};

// Its URN, or in versions before those its URI.
std::string extension_name(Extension extension, bool as_urn);
inline constexpr std::string_view tufa_urn = "extension:tufa:functions";

// Kinds of types, to be combined.
enum Operand : uint8_t {
  Integers = 1 << 0,
  Floats = 1 << 1,
  Decimals = 1 << 2,
  Texts = 1 << 3,
  Booleans = 1 << 4,
  Dates = 1 << 5,
  Timestamps = 1 << 6,
  OtherTypes = 1 << 7,
};

Operand operand_kind(Type type);

// A function of the consumer's that has tufa's meaning.
struct Spelling {
  enum Flag : uint8_t {
    NeverNull = 1 << 0,       // Otherwise a scalar function may be NULL where an argument may.
    MayBeNull = 1 << 1,       // Whatever its arguments are.
    ChecksOverflow = 1 << 2,  // By an option.
    AcceptsNulls = 1 << 3,    // Likewise.
    NarrowCounts = 1 << 4,    // Its later integer arguments have 32 bits.
    AnyResult = 1 << 5,       // The type of its result is not tufa's, nor worth knowing.
    IsToldItsType = 1 << 6,   // By its first argument. An extension file cannot say how tufa derives one.
    LosesNull = 1 << 7,       // The consumer folds some calls to a constant, though an argument may be NULL.
  };

  std::string_view name;  // As the JSON plan has it, with a word after it for a variant.
  unsigned operands;      // The kinds that its first argument may be of.
  Extension extension;
  std::string_view spelled;
  unsigned flags = 0;
  std::string_view signature = {};  // Where that is not a list of the arguments' types.
  std::string_view words = {};      // Constant arguments that come first, separated by spaces.
  TypeId result = TypeId::Null;     // Where that may not be tufa's.
};

struct Target {
  std::string_view name;
  uint32_t version;  // The minor number. It says which fields there are.
  List<Spelling> spellings;
  uint32_t most_depth = UINT32_MAX;  // Of messages within each other.

  // It follows the specification, and takes tufa's own functions for those that the standard ones lack. Otherwise it is
  // an engine, with no phases, no references to subplans, and only the simplest types, casts and set operations.
  bool is_specification = false;

  bool names_columns_by_text = false;     // It calls a column after its expression, and two of one name clash.
  bool finds_columns_by_name = false;     // So a table's schema need list only those that are read.
  bool moves_filters = false;             // Even those that can fail.
  bool wraps_integers = false;            // On overflow of +, - and *.
  bool rounds_decimals = false;           // In a cast to fewer digits. Otherwise that fails.
  bool mistakes_null_in_case = false;     // In a condition, if the CASE has only one or gives a truth value.
  bool loses_computed_types = false;      // Of some columns of a projection, and crashes on a relation that reads one.
  bool miscasts_to_fewer_digits = false;  // If a decimal keeps its scale: it adds one in the last place.
  bool maps_case_by_context = false;      // And one letter to several.
  bool evaluates_all_branches = false;    // Of a CASE.
  bool groups_nans_apart = false;         // If there are several keys.
  bool casts_unchecked = false;           // A number that does not fit wraps around.
  bool merges_lists = false;              // Two IN lists of one value, and it forgets that the value may be NULL.
  bool limits_decimals = false;           // It fails where a result could have more than 38 digits.
  bool orders_floats_by_bits = false;     // Otherwise an engine follows IEEE 754, where NaN equals nothing.
  bool joins_on_one_equality = false;     // And has no anti join.
  bool places_all_nulls_alike = false;    // In one sort.
  bool is_minimal = false;  // It has no virtual table, IN list, LIKE, window, DISTINCT, interval or nested type.

  bool has_urns() const { return version >= 85; }
  bool has_grouping_references() const { return version >= 88; }
  bool has_counts_as_expressions() const { return version >= 98; }
  bool has_precision_timestamps() const { return version >= 50; }

  const Spelling* find(std::string_view function, Type first_argument) const;
  [[noreturn]] void cannot_say(std::string_view what) const;
};

extern const Target specification;
extern const Target datafusion;
extern const Target acero;

}  // namespace tufa::core::substrait
