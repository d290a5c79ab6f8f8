#include "views/query_views.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/extensions.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/rule.h"
#include "views/answers.h"
#include "views/stored_scan.h"

namespace tufa::core {
namespace {

std::string_view kind_of_view(bool is_cube) { return is_cube ? "Cube" : "View"; }

// `root` has only filters and projections above `old`.
const Node* with_replaced(const Node* root, const Node* old, const Node* replacement) {
  Workspace::check_stack();
  return root == old ? replacement : with_input(*root, with_replaced(root->input(), old, replacement));
}

}  // namespace

// Joined and filtered sources, perhaps with an aggregate above them and filters and projections above that.
struct QueryViews::Part {
  const Node* root;
  const ColumnSet& needed;
  const SelectProjectJoin& top;
  const Aggregate* aggregate;
  const SelectProjectJoin& facts;  // The same as `top`, where there is no aggregate.
};

std::string_view QueryViews::why_forbidden(const StoredView& view) const {
  const auto has_policy = [&](const Table* table) { return !query_.requester->policy_of(*table, {}).empty(); };
  if (query_.requester != nullptr && std::ranges::any_of(view.reads, has_policy))
    return "a policy applies to what it is made of";
  // A statement that fills it must read the facts, and not what it had before.
  const auto is_written = [&](const StoredTable& each) {
    return each.table->path.back() == query_.write->table->path.back();
  };
  if (query_.write != nullptr && std::ranges::any_of(view.tables, is_written)) return "the statement writes to it";
  if (view.complete_until && !query_.options.multistage) return "its newer rows need the multi-stage engine";
  return "";
}

void QueryViews::note(const StoredView& view, std::string_view verb, std::string_view text) {
  std::string line = format("{}: {} {}", kind_of_view(view.is_cube), verb, text);
  if (view.complete_until) {
    const TableColumn& column = view.tables[0].table->columns[view.tables[0].time_column];
    line += format("; from {} {} on, from the facts", column.name.text, to_string(*view.complete_until, column.type));
    for (const StoredTable& each : view.tables) up_to_date_.push_back(each.table);
  }
  if (std::ranges::find(query_.view_notes, line) == query_.view_notes.end()) query_.view_notes.push_back(keep(line));
}

std::optional<StoredViews::Rows> QueryViews::read(const Table& view) {
  const StoredView* stored = index_.stored_for(view);
  if (stored == nullptr || !why_forbidden(*stored).empty()) return std::nullopt;
  const StoredTable& table = stored->tables[0];
  StoredScan scan(*stored, table, query_);
  Vec<ColumnId> columns;
  for (uint32_t ordinal = 0; ordinal < table.table->columns.size(); ++ordinal) columns.push_back(scan.column(ordinal));
  query_.tables.push_back(table.table);
  note(*stored, "read from", stored->name);
  return Rows{scan.build(), columns.list()};
}

const Node* QueryViews::answer_part(const Part& part, bool& is_whole) {
  const Aggregate* aggregate = part.aggregate;
  const Node& rows = aggregate != nullptr ? *aggregate->input() : *part.root;
  const QueryPart facts(part.facts, *part.root, query_);
  const ColumnSet of_result = part.needed & output_of(*part.root);
  const ColumnSet of_rows = aggregate != nullptr ? used_columns(*aggregate) & output_of(rows) : of_result;

  std::optional<QueryGroups> groups;
  Candidates::Columns read{columns_of(part.facts.conjuncts()), {}};
  for (const SelectProjectJoin::Source& source : part.facts.sources())
    read.detail |= columns_of(source.on.value_or(Exprs()));
  if (aggregate != nullptr) {
    groups.emplace(*aggregate, facts);
    read.detail |= columns_of(groups->keys);
    for (const Call& call : groups->calls) read.any |= call.is_grouping() ? ColumnSet() : used_columns(call);
  } else {
    of_rows.for_each([&](ColumnId id) { read.detail |= part.facts.normalize(query_.reference(id))->columns; });
  }
  read.any |= read.detail;

  Outcome outcome;
  const auto make_plan = [&](Match& match) -> const Node* {
    const StoredView& view = match.view;
    is_whole = match.is_whole();
    if (!view.is_grouped || !groups) {
      const Node* plan = answer_with_rows(match, of_rows, outcome);
      return plan != nullptr ? with_replaced(part.root, &rows, plan) : nullptr;
    }
    const Node* plan = view.is_cube ? nullptr : answer_with_groups(match, *groups, part.top, of_result, outcome);
    if (plan != nullptr || !view.having.empty()) return plan;
    plan = answer_by_rolling_up(match, *groups, outcome);
    return plan != nullptr ? with_replaced(part.root, aggregate, plan) : nullptr;
  };
  Candidates candidates(index_, facts, read, aggregate != nullptr, misfits_);
  while (const StoredView* view = candidates.next()) {
    Workspace::check_interrupt();
    if (!(view->is_cube ? allowed_.cubes : allowed_.views)) continue;
    outcome = {};
    // Whoever gives the catalog a cube wants its sketches, whatever they cost.
    const std::string_view obstacle =
        !view->is_cube && candidates.is_dearer_than_facts() ? "the facts cost less to read" : why_forbidden(*view);
    if (const Node* plan = obstacle.empty() ? find_match(*view, facts, allowed_.foreign_keys, make_plan) : nullptr) {
      note(*view, "answered from", outcome.answered_from);
      return plan;
    }
    misfits_.add(*view, obstacle.empty() ? outcome.why_not : obstacle, true);
  }
  return nullptr;
}

bool QueryViews::has_views_over(const Node& plan) const {
  const auto* scan = plan.as<Scan>();
  return scan != nullptr && !index_.groups_under(scan->table).empty();
}

const Node* QueryViews::rewrite_inputs(const Node& node, const ColumnSet& needed,
                                       FunctionRef<const Node*(const Node*, const ColumnSet&)> rewrite_input) {
  Workspace::check_stack();
  ColumnSet& below = *make<ColumnSet>(used_columns(node));
  if (!passed_inputs(node).empty()) below |= needed;
  if (node.kind == Kind::Apply) below |= outer_columns(*node.right());
  return with_inputs(node, map_list(node.inputs, [&](const Node* input) { return rewrite_input(input, below); }));
}

const Node* QueryViews::rewrite_down_to(Nodes leaves, const Node* node, const ColumnSet& needed) {
  if (std::ranges::find(leaves, node) != leaves.end()) return node->kind == Kind::Scan ? node : rewrite(node, needed);
  return rewrite_inputs(
      *node, needed, [&](const Node* input, const ColumnSet& below) { return rewrite_down_to(leaves, input, below); });
}

const Node* QueryViews::rewrite(const Node* node, const ColumnSet& needed) {
  // What is behind a barrier belongs to a policy.
  if ((node->kinds & mask_of(Kind::Scan, Kind::SharedScan)) == 0 || node->kind == Kind::Barrier) return node;
  if (node->kind == Kind::SetOp && node->input()->kind == Kind::Filter) {
    const auto* older = node->input()->input()->as<Scan>();
    if (older != nullptr && std::ranges::count(up_to_date_, older->table) > 0) return node;
  }
  const auto& top = *make<SelectProjectJoin>(*node, query_);
  const Aggregate* aggregate = top.aggregate();
  if (aggregate == nullptr && top.sources()[0].node == node && node->kind != Kind::Scan)
    return rewrite_inputs(*node, needed,
                          [&](const Node* input, const ColumnSet& below) { return rewrite(input, below); });
  const SelectProjectJoin& facts =
      aggregate != nullptr ? *make<SelectProjectJoin>(*aggregate->input(), query_, SelectProjectJoin::Opens::OfTables)
                           : top;
  const auto has_views = [&](const SelectProjectJoin::Source& source) { return has_views_over(*source.node); };
  if (std::ranges::any_of(facts.sources(), has_views)) {
    bool is_whole = false;
    // Another view may cover the sources that are left.
    if (const Node* plan = answer_part({node, needed, top, aggregate, facts}, is_whole))
      return is_whole ? plan : rewrite(plan, needed);
  }
  return rewrite_down_to(facts.leaves(), node, needed);
}

void QueryViews::note_left_out() {
  for (const Table* table : query_.tables) {
    for (auto [entry, end] = index_.left_out_over(table->path.back()); entry != end; ++entry) {
      const ViewIndex::LeftOut& view = entry->second;
      if (view.is_broken) {
        query_.warn(format("the {} {} is left out: {}", view.is_cube ? "cube" : "materialized view", excerpt(view.name),
                           view.why));
      } else if (misfits_.is_full()) {
        break;
      } else {
        misfits_.add({view.name, view.is_cube, view.why}, false);
      }
    }
  }
}

void QueryViews::explain_misfits() {
  const auto add = [&](std::string_view line) { query_.view_notes.push_back(keep(line)); };
  for (const Misfits::Misfit& misfit : misfits_.first()) {
    if (misfit.is_cube ? allowed_.cubes : allowed_.views)
      add(format("{}: {} does not fit: {}", kind_of_view(misfit.is_cube), misfit.name, misfit.why));
  }
  const std::string_view kind = kind_of_view(!allowed_.views);
  if (!query_.view_notes.empty()) {
    if (misfits_.is_full()) add(format("{}: no other fits either", kind));
  } else if (query_.has_barriers) {
    add(format("{}: none is used for a table to which a policy applies", kind));
  } else if (allowed_.views && !query_.tables.empty()) {
    add("View: none is over only tables that the query joins");
  }
}

bool QueryViews::answer(const Allowed& allowed) {
  allowed_ = allowed;
  const auto has_views = [&](const Table* table) { return !index_.groups_under(table).empty(); };
  const auto rewrite_root = [&](const Node* root, const Shared* shared) {
    return rewrite(root, shared != nullptr ? ColumnSet(shared->columns) : result_columns(query_));
  };
  const bool changed = std::ranges::any_of(query_.tables, has_views) && rewrite_open_roots(query_, rewrite_root);
  note_left_out();
  if (query_.view_notes.empty()) explain_misfits();
  return changed;
}

}  // namespace tufa::core
