#pragma once

#include "plan/node.h"

namespace tufa::core {

// The group keys that are expressions. Once there are many, they are found by a hash. That reads their literals, so a
// cached plan then serves only the same ones.
class ComputedKeys {
 public:
  std::optional<ColumnId> find(const Expr& value, Literals& literals) const;
  void add(Computed key, Literals& literals);

  bool empty() const { return keys_.empty(); }
  List<Computed> list() const { return keys_.list(); }

 private:
  Vec<Computed> keys_;
  Vec<uint32_t> hashes_;   // Of each key.
  Vec<uint32_t> buckets_;  // Open addressing. Each is a key's position plus one, or zero.
};

}  // namespace tufa::core
