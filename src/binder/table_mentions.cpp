#include "binder/table_mentions.h"

#include <algorithm>

namespace tufa::core {
namespace {

class MentionSearch {
 public:
  explicit MentionSearch(FunctionRef<bool(const ast::Source&)> is_wanted) : is_wanted_(is_wanted) {}

  bool in(const ast::Query& query) const {
    const size_t outer_names = defined_.size();
    for (const ast::With& clause : query.with) {
      if (clause.recursive) defined_.push_back(clause.alias.name.name);
      if (in(clause.query)) return true;
      if (!clause.recursive) defined_.push_back(clause.alias.name.name);
    }
    const bool found = in_any(query.select, query.rows, query.operands.list(), query.order, query.limit, query.offset);
    defined_.truncate(outer_names);
    return found;
  }

 private:
  template <class... Parts>
  bool in_any(const Parts&... parts) const {
    return (in(parts) || ...);
  }

  template <class T>
  bool in(const T* part) const {
    Workspace::check_stack();
    return part != nullptr && in(*part);
  }

  template <class T>
  bool in(List<T> parts) const {
    return std::ranges::any_of(parts, [&](const T& part) { return in(part); });
  }

  bool in(const ast::Select& select) const {
    return in_any(select.from.list(), select.distinct_on, select.items.list(), select.where, select.group_by,
                  select.having, select.windows.list(), select.qualify);
  }

  bool in(const ast::Source& first) const {
    // A run of joins leans left, and can be longer than the stack is deep.
    for (const ast::Source* source = &first; source != nullptr; source = source->left) {
      if (source->kind == ast::Source::Kind::Table) return !is_defined(*source) && is_wanted_(*source);
      if (in_any(source->args, source->query, source->right, source->on, source->match_condition, source->pivot))
        return true;
    }
    return false;
  }

  bool in(const ast::Expr& expr) const { return in_any(expr.args, expr.query, expr.call); }
  bool in(const ast::Call& call) const { return in_any(call.order, call.filter, call.over); }
  bool in(const ast::Window& window) const { return in_any(window.partition, window.order, window.frame); }
  bool in(const ast::NamedWindow& named) const { return in(named.window); }
  bool in(const ast::Frame& frame) const { return in_any(frame.start.offset, frame.end.offset); }
  bool in(const ast::SortItem& item) const { return in(item.value); }
  bool in(const ast::SelectItem& item) const { return in_any(item.value, item.changes); }
  bool in(const ast::StarChanges& changes) const { return in(changes.replaced.list()); }
  bool in(const ast::Pivot& pivot) const { return in_any(pivot.values, pivot.columns.list(), pivot.group_by); }
  bool in(const ast::PivotColumn& column) const { return in(column.items); }
  bool in(const ast::PivotItem& item) const { return in(item.value); }

  bool is_defined(const ast::Source& table) const {
    return table.path.size() == 1 && std::ranges::find(defined_, table.path[0].name) != defined_.end();
  }

  FunctionRef<bool(const ast::Source&)> is_wanted_;
  mutable Vec<Name> defined_;  // By the WITH clauses in reach.
};

}  // namespace

bool mentions_table(const ast::Query& query, const Name& name) {
  const auto has_name = [&](const ast::Source& table) { return table.path.size() == 1 && table.path[0].name == name; };
  return MentionSearch(has_name).in(query);
}

void for_each_table_mention(const ast::Query& query, FunctionRef<void(const ast::Source&)> visit) {
  const auto visit_and_go_on = [&](const ast::Source& table) {
    visit(table);
    return false;
  };
  MentionSearch(visit_and_go_on).in(query);
}

}  // namespace tufa::core
