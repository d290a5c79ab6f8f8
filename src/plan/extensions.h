#pragma once

#include "plan/query.h"
#include "types/engine.h"

// What the planner asks of an engine's callbacks. src/extensions implements these over the public API.
namespace tufa::core {

// tufa/connector.h explains each.
class Connector {
 public:
  enum class Filtering : uint8_t { No, Inexact, Exact };

  virtual ~Connector() = default;
  virtual std::optional<List<Name>> path_of(const Table& table, Span span) const = 0;
  virtual Filtering filters(const Expr& conjunct, const Node& rows, Query& query) const = 0;
  virtual bool absorbs(const Node& top, Query& query) const = 0;
  virtual std::optional<List<std::string_view>> partitions(const Node& rows, Query& query) const = 0;
  virtual std::optional<double> estimated_rows(const Node& pushed, Query& query) const = 0;
  // `columns` are those of `pushed` that are read.
  virtual std::string_view handle(const Node& pushed, Columns columns, Query& query) const = 0;

  std::string_view name;
  std::optional<Target> dialect;
  bool is_parallel = false;
};

class TableFunction {
 public:
  virtual ~TableFunction() = default;
  // For a call with these converted arguments.
  virtual List<TableColumn> columns(Exprs args, Span span, Query& query) const = 0;

  const Function* signature = nullptr;
  double rows = 0;
};

struct TablePolicy {
  std::string_view row_filter;
  List<std::pair<Name, std::string_view>> masks;

  bool empty() const { return row_filter.empty() && masks.empty(); }
};

// Who a query is planned for.
class Requester {
 public:
  virtual ~Requester() = default;
  // The same throughout one query.
  virtual TablePolicy policy_of(const Table& table, Span span) = 0;

  bool has_provider = false;  // Of policies.
  std::string_view user;
  List<Name> search_path;
  Options process_options;  // A policy is read under these, so that no query can change its meaning.
};

}  // namespace tufa::core
