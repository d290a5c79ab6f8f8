#pragma once

#include <tufa/planner.h>

#include "base/errors.h"
#include "binder/built.h"
#include "planner/engine.h"

namespace tufa::core {

// What a handle knows of an operator beyond its node: the columns that it shows, their names and the rows' order.
struct BuiltRelation {
  Bound bound;
  const WriteTarget* write = nullptr;
};

// The query to which a builder and its handles belong. In a rule or a connector, that is the one being planned.
class Workbench {
 public:
  // What a builder outside any rule has besides.
  struct FrontEnd {
    explicit FrontEnd(size_t most_bytes) : arena(most_bytes) {}

    Arena arena;
    std::shared_ptr<const Snapshot> snapshot;
    QueryContext context;
    std::shared_ptr<ContextRequester> requester;
    void (*raise)(const Error&) = nullptr;
  };

  // Every call of the public API goes through this. `text` is any SQL that the caller gave.
  template <class Work>
  auto run(Work&& work, std::string_view text = {}) const {
    if (query == nullptr) throw BadResult({"INVALID_QUERY", "this handle belongs to an earlier call"});
    Error error;
    try {
      // A call within a call goes on with what is left of the stack.
      if (front_end == nullptr || Workspace::is_open_on(front_end->arena)) return work();
      const Workspace workspace(front_end->arena, static_cast<size_t>(front_end->snapshot->options.stack_bytes));
      return work();
    } catch (const Failure& failure) {
      // A rule cannot recover from this.
      if (front_end == nullptr && failure.code == Code::LimitExceeded) throw;
      error = placed_error(failure, text);
    }
    if (front_end != nullptr) front_end->raise(error);
    throw BadResult(error);
  }

  Query* query = nullptr;
  RuleContext* rule = nullptr;
  std::unique_ptr<FrontEnd> front_end = {};
};

// Turns the planner's objects into handles of one workbench, and back.
struct Handles {
  template <class Handle>
  static Handles of(const Handle& handle) {
    return {handle.bench_};
  }

  static Handles of(const Rewriter& rewriter) { return of<Builder>(rewriter); }

  Query& query() const { return *bench->query; }

  Expression wrap(const Expr* expr, const ast::Expr* syntax = nullptr) const;
  std::optional<Expression> wrap_optional(const Expr* expr) const;
  std::vector<Expression> wrap(Exprs exprs) const;
  std::vector<Expression> wrap(Columns columns) const;
  Operator wrap(const Node& node) const;
  Operator wrap(const Bound& bound, const WriteTarget* write = nullptr) const;
  Builder builder() const { return Builder(bench); }
  Rewriter rewriter() const { return Rewriter(bench); }

  // These fail for a handle of another query.
  const Expr* expr_of(const Expression& handle) const;
  // Also for one with a subquery, which only a Builder's operators can hold.
  const Expr* plain(const Expression& handle) const;
  Exprs plain(const std::vector<Expression>& handles) const;
  ColumnId column_of(const Expression& handle) const;
  const ast::Expr* syntax_of(const Expression& handle) const;
  ast::Exprs syntax_of(const std::vector<Expression>& handles) const;
  const Node* node_of(const Operator& handle) const;
  Bound bound_of(const Operator& handle) const;
  BuiltRelation relation_of(const Operator& handle) const;

  std::shared_ptr<Workbench> bench;
};

// Handles for one call of a rule or a connector. Any that the host keeps for longer can only fail.
struct LentHandles : Handles {
  explicit LentHandles(Query& lent, RuleContext* rule = nullptr) : Handles{std::make_shared<Workbench>()} {
    bench->query = &lent;
    bench->rule = rule;
  }
  LentHandles(const LentHandles&) = delete;
  LentHandles& operator=(const LentHandles&) = delete;
  ~LentHandles() { bench->query = nullptr; }
};

// Fails for a use of the API that has no meaning.
void require_of_caller(bool holds, std::string_view message);

// For a name that a caller gives.
Name checked_name(const std::string& name, const Query& query);

// Binds what a builder asks for. That has standard SQL's meaning, though views keep that of the planner's dialect.
class Building {
 public:
  enum class Meaning : uint8_t { Standard, OfTheDialect };

  explicit Building(Query& query, Meaning meaning = Meaning::Standard);
  Building(const Building&) = delete;
  Building& operator=(const Building&) = delete;
  // A hint in one relation must not change the settings of all the others.
  ~Building() { binding.query.options = options_; }

  Scope scope() { return {binding}; }
  // One whose expressions read the columns of these inputs. Any others are an outer query's.
  Block& block(Clause clause, std::initializer_list<Bound> inputs);
  // The same where none is dropped.
  Block& block_over(Clause clause, const ColumnSet& columns);

  Binding binding;

 private:
  Options options_;
};

}  // namespace tufa::core
