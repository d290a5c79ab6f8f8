#pragma once

#include <tufa/algebra.h>
#include <tufa/plan.h>

#include <functional>

namespace tufa {

// A source of tables that can do part of a query itself. docs/connectors.md is the guide.
//
// What it takes on becomes one ConnectorScan of the plan. Each callback is given that part as it would then be: a tree
// of operators over its own Scans. They are called from several threads, and must depend on nothing but their
// arguments. All but `tables` may be left out.
struct Connector {
  enum class Filtering {
    No,
    Inexact,  // It may leave rows that fail, so the plan checks them again.
    Exact,
  };

  std::string name;
  // For a table of the catalog, by its path: the source's own path for it, or nothing if it is not there. A name that
  // DDL wrote without quotes is in lower case.
  std::function<std::optional<std::vector<std::string>>(const std::vector<std::string>& path)> tables;

  // Whether it can apply one conjunct to `rows`.
  std::function<Filtering(const Expression& conjunct, const Operator& rows)> filters = {};
  // Whether it can do `top`, a Project, Aggregate, Sort or Join whose inputs it does already.
  std::function<bool(const Operator& top)> absorbs = {};
  // The partitions to read, or nothing for all. `rows` is a Scan under any Filter, whether or not it takes that.
  std::function<std::optional<std::vector<std::string>>(const Operator& rows)> partitions = {};
  // Nothing leaves the estimate to tufa.
  std::function<std::optional<double>(const Operator& pushed)> estimated_rows = {};
  // Text for the engine, once all is decided.
  std::function<std::string(const Operator& pushed)> handle = {};
  // With one, the plan has the pushed part as a query, and nothing is offered that the dialect cannot say.
  std::optional<Dialect> dialect = {};
  // Each worker can read its own share of a table. Otherwise, and for an aggregate, a sort or a join, one reads all.
  bool is_parallel = false;
};

}  // namespace tufa
