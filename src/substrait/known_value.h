#pragma once

#include "types/literals.h"

namespace tufa::core::substrait {

using ValueTest = bool (*)(const Value&);

// What the writer notes of the query's literals while it writes a stencil. See stencil.h.
struct StencilNotes {
  // The bytes depend on the outcome of the test, or without one on the value.
  struct Reading {
    Slot slot;
    ValueTest test = nullptr;
  };
  // A literal, or the items of a list, for which a mark was written.
  struct Gap {
    Slot slot;
    Type type;
    bool is_list;
  };

  const Literals& literals;
  Vec<Reading> readings = {};
  Vec<Gap> gaps = {};
};

// Points to the value of a literal, if a term is one. It notes each look at a value that a stencil leaves open.
class KnownValue {
 public:
  KnownValue() = default;
  KnownValue(const Value* value, StencilNotes* notes = nullptr, Slot slot = 0)
      : value_(value), notes_(notes), slot_(slot) {}

  bool operator==(std::nullptr_t) const { return value_ == nullptr; }
  const Value& operator*() const {
    note(nullptr);
    return *value_;
  }
  const Value* operator->() const { return &**this; }
  bool passes(ValueTest test) const {
    note(test);
    return test(*value_);
  }
  // A stencil takes no value of another kind, so this needs no note.
  bool is_null() const { return value_->is_null(); }

 private:
  void note(ValueTest test) const {
    if (notes_ != nullptr) notes_->readings.push_back({slot_, test});
  }

  const Value* value_ = nullptr;
  StencilNotes* notes_ = nullptr;
  Slot slot_ = 0;
};

}  // namespace tufa::core::substrait
