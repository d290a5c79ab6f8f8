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

constexpr KindMask can_gain = mask_of(Kind::Aggregate, Kind::SharedScan);
constexpr double most_share = 0.25;

struct KeySource {
  const Filter* filter = nullptr;  // Over a Scan.
  ColumnId key = 0;
  double share = 1;  // Of the keys that there are.
};

// One reader of a shared plan needs only these values of one of its columns.
struct KeyRequest {
  const SharedScan* reader;
  ColumnId column;
  KeySource source;
};

// A copy of the source, and its key.
std::pair<const Node*, ColumnId> copy_of_source(const KeySource& source, Query& query) {
  const Scan& original = source.filter->input()->to<Scan>();
  Scan* scan = copy_node(original);
  const Columns read = (columns_of(source.filter->conjuncts) | ColumnSet{source.key}).list();
  scan->columns = map_list(read, [&](ColumnId id) { return query.copy_column(id); });
  scan->ordinals = map_list(read, [&](ColumnId id) { return original.ordinals[position_in(original.columns, id)]; });
  const auto copy_of = [&](ColumnId id) { return query.reference(scan->columns[position_in(read, id)]); };
  const Exprs conjuncts =
      map_list(source.filter->conjuncts, [&](const Expr* each) { return substitute(each, each->columns, copy_of); });
  return {make_filter(scan, conjuncts), copy_of(source.key)->id};
}

// The semi-join goes below any aggregate by that key.
const Node* keep_keys_of(List<KeySource> sources, const Node* input, ColumnId key, Query& query) {
  Workspace::check_stack();
  if (input->contains(Kind::Aggregate) && passes_column(*input, key))
    return with_input(*input, keep_keys_of(sources, input->input(), key, query));
  Vec<const Node*> branches;
  Vec<Columns> columns;
  for (const KeySource& source : sources) {
    const auto [rows, column] = copy_of_source(source, query);
    branches.push_back(rows);
    columns.push_back(keep({column}));
  }
  const ColumnId any = sources.size() == 1 ? columns[0][0] : query.copy_column(columns[0][0]);
  const Node* keys = sources.size() == 1 ? branches[0] : make_union(branches.list(), keep({any}), columns.list());
  return make_join(JoinType::Semi, input, keys,
                   keep({make_test(Op::Equal, {query.reference(key), query.reference(any)})}));
}

class KeySender {
 public:
  explicit KeySender(Query& query) : query_(query) {}

  const Node* rewrite(const Join& join) {
    if (join.type == JoinType::Full || (join.kinds & can_gain) == 0) return &join;
    const Node* left = join.left();
    const Node* right = join.right();
    for_each_equated(join, [&](ColumnId a, ColumnId b) {
      right = restrict(right, b, *join.left(), a);
      if (!keeps_unmatched_left_rows(join.type)) left = restrict(left, a, *join.right(), b);
    });
    return left == join.left() && right == join.right() ? &join : with_inputs(join, keep({left, right}));
  }

  // A shared plan must still make the rows that any reader needs.
  const Node* restrict_shared(const Node* root, const Shared& shared) {
    for (const KeyRequest& first : requests_) {
      if (first.reader->shared != &shared) continue;
      Vec<const SharedScan*> served;
      Vec<KeySource> sources;
      double share = 0;
      for (const KeyRequest& each : requests_) {
        if (each.reader->shared != &shared || each.column != first.column ||
            std::ranges::find(served, each.reader) != served.end())
          continue;
        served.push_back(each.reader);
        sources.push_back(each.source);
        share += each.source.share;
      }
      if (served.size() == shared.readers && share <= 2 * most_share)
        return keep_keys_of(sources.list(), root, first.column, query_);
    }
    return root;
  }

 private:
  // Adds a semi-join below an aggregate in `node`, to drop rows whose `key` cannot match `other_key` of `other`.
  const Node* restrict(const Node* node, ColumnId key, const Node& other, ColumnId other_key) {
    if ((node->kinds & can_gain) == 0) return node;
    Workspace::check_stack();
    if (const auto* reader = node->as<SharedScan>()) {
      const KeySource source = best_source(*node, key, other, other_key);
      if (source.filter != nullptr)
        requests_.push_back({reader, reader->sources[position_in(reader->columns, key)], source});
      return node;
    }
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
    return source.filter == nullptr ? node : with_input(*node, keep_keys_of({&source, 1}, node->input(), key, query_));
  }

  KeySource best_source(const Node& grouped, ColumnId key, const Node& other, ColumnId other_key) {
    KeySource best;
    double least_share = most_share;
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
      best = {&filter, there, share};
    });
    return best;
  }

  Query& query_;
  OriginSearch origins_;
  Vec<KeyRequest> requests_;
};

}  // namespace

bool send_keys_ahead(RuleContext& cx) {
  KeySender sender(cx.query);
  cx.decline("no aggregate or shared plan is joined on its key with a small filtered table, by the statistics");
  const bool has_changed = rewrite_roots(cx.query, [&](const Node* root) {
    if ((root->kinds & can_gain) == 0) return root;
    return transform_up(root, mask_of(Kind::Join), [&](const Node* node) { return sender.rewrite(node->to<Join>()); });
  });
  return rewrite_open_roots(cx.query,
                            [&](const Node* root, const Shared* shared) {
                              return shared != nullptr ? sender.restrict_shared(root, *shared) : root;
                            }) ||
         has_changed;
}

}  // namespace tufa::core
