#pragma once

#include "views/candidates.h"

namespace tufa::core {

// Walks a query from the top, and tries the index's views on each part of it.
class QueryViews final : public StoredViews {
 public:
  QueryViews(const ViewIndex& index, Query& query) : index_(index), query_(query) {}

  std::optional<Rows> read(const Table& view) override;
  bool answer(const Allowed& allowed) override;

 private:
  struct Part;

  const Node* rewrite(const Node* node, const ColumnSet& needed);
  const Node* rewrite_down_to(Nodes leaves, const Node* node, const ColumnSet& needed);
  const Node* rewrite_inputs(const Node& node, const ColumnSet& needed,
                             FunctionRef<const Node*(const Node*, const ColumnSet&)> rewrite_input);
  const Node* answer_part(const Part& part, bool& is_whole);
  bool has_views_over(const Node& plan) const;
  std::string_view why_forbidden(const StoredView& view) const;
  void note(const StoredView& view, std::string_view verb, std::string_view text);
  void note_left_out();
  void explain_misfits();

  const ViewIndex& index_;
  Query& query_;
  Allowed allowed_{};
  Misfits misfits_;
  Vec<const Table*> up_to_date_;  // Stored tables that are read together with newer facts.
};

}  // namespace tufa::core
