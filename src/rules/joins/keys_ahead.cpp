#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/filters/origins.h"

// A join keeps only the groups whose key the other side has. Where that side's keys all come from a small filtered
// table, a semi-join with a copy of it spares the aggregate the other groups.
namespace tufa::core {
namespace {

struct KeySource {
  const Filter* filter = nullptr;  // Over a Scan.
  ColumnId key = 0;
};

const Node* keep_keys_of(const KeySource& source, const Node* input, ColumnId key, Query& query) {
  const Scan& original = source.filter->input()->to<Scan>();
  Scan* scan = copy_node(original);
  const Columns read = (columns_of(source.filter->conjuncts) | ColumnSet{source.key}).list();
  scan->columns = map_list(read, [&](ColumnId id) { return query.copy_column(id); });
  scan->ordinals = map_list(read, [&](ColumnId id) { return original.ordinals[position_in(original.columns, id)]; });
  const auto copy_of = [&](ColumnId id) { return query.reference(scan->columns[position_in(read, id)]); };
  const Exprs conjuncts =
      map_list(source.filter->conjuncts, [&](const Expr* each) { return substitute(each, each->columns, copy_of); });
  return make_join(JoinType::Semi, input, make_filter(scan, conjuncts),
                   keep({make_test(Op::Equal, {query.reference(key), copy_of(source.key)})}));
}

class KeySender {
 public:
  explicit KeySender(Query& query) : query_(query) {}

  const Node* rewrite(const Join& join) {
    if (join.type == JoinType::Full || !join.contains(Kind::Aggregate)) return &join;
    const Node* left = join.left();
    const Node* right = join.right();
    for_each_equated(join, [&](ColumnId a, ColumnId b) {
      right = restrict(right, b, *join.left(), a);
      if (!keeps_unmatched_left_rows(join.type)) left = restrict(left, a, *join.right(), b);
    });
    return left == join.left() && right == join.right() ? &join : with_inputs(join, keep({left, right}));
  }

 private:
  // Adds a semi-join below an aggregate in `node`, to drop rows whose `key` cannot match `other_key` of `other`.
  const Node* restrict(const Node* node, ColumnId key, const Node& other, ColumnId other_key) {
    if (!node->contains(Kind::Aggregate)) return node;
    Workspace::check_stack();
    if (const auto* join = node->as<Join>()) {
      const bool on_left = output_of(*join->left()).contains(key);
      if (join->type == JoinType::Full || (!on_left && join->type != JoinType::Inner)) return node;
      return with_inputs(*node, map_list(node->inputs, [&](const Node* input) {
        return (input == node->left()) == on_left ? restrict(input, key, other, other_key) : input;
      }));
    }
    if (!passes_column(*node, key)) return node;
    if (node->kind != Kind::Aggregate) return with_input(*node, restrict(node->input(), key, other, other_key));
    const KeySource source = best_source(*node->input(), key, other, other_key);
    return source.filter == nullptr ? node : with_input(*node, keep_keys_of(source, node->input(), key, query_));
  }

  KeySource best_source(const Node& grouped, ColumnId key, const Node& other, ColumnId other_key) {
    KeySource best;
    double least_share = 0.25;
    origins_.for_each(other_key, other, [&](const Filter& filter, ColumnId there) {
      const auto* scan = filter.input()->as<Scan>();
      if (scan == nullptr || !scan->table->rows || !all_movable(filter.conjuncts)) return;
      const Distinct keys = estimate_distinct(key, grouped, query_);
      const double share = estimate_distinct(there, filter, query_).present / keys.present;
      // Reading the table again must cost less than it saves.
      const bool is_small = stored_rows(*scan->table) <= keys.table_rows / 2 &&
                            estimate_rows(filter, query_) <= static_cast<double>(query_.options.broadcast_rows);
      if (!keys.measured || !is_small || share > least_share) return;
      least_share = share;
      best = {&filter, there};
    });
    return best;
  }

  Query& query_;
  OriginSearch origins_;
};

}  // namespace

bool send_keys_ahead(RuleContext& cx) {
  KeySender sender(cx.query);
  cx.decline("no aggregate is joined on its key with a small filtered table, by the statistics");
  return rewrite_roots(cx.query, [&](const Node* root) {
    if (!root->contains(Kind::Aggregate)) return root;
    return transform_up(root, mask_of(Kind::Join), [&](const Node* node) { return sender.rewrite(node->to<Join>()); });
  });
}

}  // namespace tufa::core
