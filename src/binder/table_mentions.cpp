#include "binder/table_mentions.h"

#include <algorithm>

namespace tufa::core {
namespace {

class MentionSearch {
 public:
  explicit MentionSearch(const Name& name) : name_(name) {}

  bool in(const ast::Query& query) const {
    for (const ast::With& clause : query.with) {
      if (clause.alias.name.name == name_) return !clause.recursive && in(clause.query);
      if (in(clause.query)) return true;
    }
    return in_any(query.select, query.rows, query.operands.list(), query.order, query.limit, query.offset);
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
      if (source->kind == ast::Source::Kind::Table) return source->path.size() == 1 && source->path[0].name == name_;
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

  const Name& name_;
};

}  // namespace

bool mentions_table(const ast::Query& query, const Name& name) { return MentionSearch(name).in(query); }

}  // namespace tufa::core
