#pragma once

#include <array>
#include <limits>

#include "substrait/known_value.h"
#include "substrait/message.h"
#include "substrait/target.h"
#include "types/value.h"

namespace tufa::core::substrait {

// An expression as it is written, and the type that it has in the consumer.
struct Term {
  Message message;
  Type type;
  bool nullable = true;
  std::optional<uint32_t> ordinal = {};  // If it is a column and no more.
  KnownValue constant = {};              // If it is a literal.
  bool is_choice = false;                // It is one of its arguments.
};

using TermList = std::initializer_list<Term>;

// A function, its arguments and its result, which each kind of call has in fields of other numbers.
struct Invocation {
  uint32_t anchor = 0;
  std::string_view words;  // See Spelling.
  List<Term> args;
  Type result;
  unsigned flags = 0;  // See Spelling.
};

// Writes types and the parts of expressions just as they are asked for, and declares the functions in them.
class Terms {
 public:
  explicit Terms(const Target& consumer) : target(consumer) {}

  // These two refuse a type that the target lacks.
  Message type(Type type, bool nullable) const;
  Term literal(const Value& value, Type type) const;
  // As a Literal, and not as an Expression.
  Message bare_literal(const Value& value, Type type) const;
  bool has_type(Type type) const;
  // For a column that is not read.
  Message unknown_type();

  static Term column(uint32_t ordinal, Type type, bool nullable);
  Term null(Type type) const { return literal(Value::null(), type); }
  Term truth(bool value) const { return literal(Value::of_boolean(value), TypeId::Boolean); }
  Term integer(Int128 value, Type type = TypeId::BigInt) const { return literal(Value::of_integer(value), type); }
  Term real(double value, Type type = TypeId::Double) const { return literal(Value::of_floating(value), type); }
  Term nan(Type type) const { return real(std::numeric_limits<double>::quiet_NaN(), type); }
  Term text(std::string_view value) const { return literal(Value::of_text(value), TypeId::Varchar); }

  // The consumer's own cast. The first leaves out one that changes nothing.
  Term cast(const Term& value, Type to) const;
  Term forced_cast(const Term& value, Type to, bool or_null = false) const;
  // Pairs of a condition and a result, then the result where none holds.
  static Term choose(List<Term> parts);
  static Term choose(TermList parts) { return choose(List<Term>(parts)); }

  // Each goes by tufa's name for the function, and gives a result of that type.
  Term call(std::string_view name, Type result, List<Term> args);
  Term call(std::string_view name, Type result, TermList args) { return call(name, result, List<Term>(args)); }
  Term test(std::string_view name, TermList args) { return call(name, TypeId::Boolean, args); }
  // AND or OR of any number of operands.
  Term connect(std::string_view name, List<Term> operands);
  // A function of tufa's extension, even if there is a standard one of that name.
  Term own_call(std::string_view name, Type result, List<Term> args);

  // One that the catalog declares.
  Term declared_call(std::string_view name, Type result, List<Term> args);

  Invocation invoke_declared(std::string_view name, Type result, List<Term> args);
  // Without a spelling, it is tufa's own function, or refused.
  Invocation invoke(const Spelling* spelling, std::string_view name, Type result, List<Term> args);
  // In the fields with these numbers.
  void add_arguments(const Invocation& invocation, uint32_t arguments, uint32_t options, Message& call) const;
  // The result of a call as a value of tufa's type.
  Term converted(const Term& result, const Invocation& invocation, Type wanted) const;

  // Adds the extensions that are used to a Plan.
  void declare_in(Message& plan) const;

  const Target& target;

 private:
  struct Declared {
    Extension extension;
    std::string_view name;
    std::string_view signature;
  };

  Message written_type(Type type, bool nullable) const;
  uint32_t anchor_of(Extension extension, std::string_view name, std::string_view signature);
  Term scalar_call(const Invocation& invocation, Type wanted, List<Term> args) const;

  Vec<Declared> functions_;
  mutable std::array<std::array<const Message*, 2>, static_cast<size_t>(TypeId::Opaque) + 1>
      flat_types_{};  // Once written.
  bool has_unknown_type_ = false;
};

// The names of the fields within a type, depth first, as a schema lists them after the column's own.
void add_inner_names(Type type, uint32_t field, Message& into);

}  // namespace tufa::core::substrait
