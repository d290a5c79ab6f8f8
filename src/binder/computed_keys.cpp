#include "binder/computed_keys.h"

namespace tufa::core {
namespace {

constexpr size_t most_keys_without_index = 64;

uint32_t hash_with_literals(const Expr& expr, Literals& literals) {
  if (expr.op == Op::Literal) {
    const Value value = literals.pin(expr.id, "its value, among so many group keys");
    return static_cast<uint32_t>(std::hash<std::string>()(to_string(value, expr.type)));
  }
  Workspace::check_stack();
  uint32_t hash = expr.shape;
  for (const Expr* arg : expr.args) hash = hash * 31 + hash_with_literals(*arg, literals);
  return hash;
}

}  // namespace

std::optional<ColumnId> ComputedKeys::find(const Expr& value, Literals& literals) const {
  if (buckets_.empty()) {
    for (const Computed& key : keys_) {
      if (same_expr(*key.value, value, literals)) return key.id;
    }
    return std::nullopt;
  }
  const uint32_t hash = hash_with_literals(value, literals);
  for (size_t i = hash % buckets_.size(); buckets_[i] != 0; i = (i + 1) % buckets_.size()) {
    const Computed& key = keys_[buckets_[i] - 1];
    if (hashes_[buckets_[i] - 1] == hash && same_expr(*key.value, value, literals)) return key.id;
  }
  return std::nullopt;
}

void ComputedKeys::add(Computed key, Literals& literals) {
  keys_.push_back(key);
  if (keys_.size() <= most_keys_without_index) return;
  size_t first_new = hashes_.size();
  while (hashes_.size() < keys_.size()) hashes_.push_back(hash_with_literals(*keys_[hashes_.size()].value, literals));
  if (2 * keys_.size() > buckets_.size()) {
    buckets_ = Vec<uint32_t>(4 * keys_.size() + 1, 0);
    first_new = 0;
  }
  for (size_t position = first_new; position < keys_.size(); ++position) {
    size_t i = hashes_[position] % buckets_.size();
    while (buckets_[i] != 0) i = (i + 1) % buckets_.size();
    buckets_[i] = static_cast<uint32_t>(position + 1);
  }
}

}  // namespace tufa::core
