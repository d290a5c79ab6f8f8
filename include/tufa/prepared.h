#pragma once

#include <tufa/constant.h>
#include <tufa/context.h>
#include <tufa/plan.h>

#include <memory>
#include <string>
#include <vector>

namespace tufa {

namespace core {
class PreparedQuery;
}

// A query that waits for the values of its parameters. It is cheap to copy, safe to share between threads, and outlives
// its Planner. It follows that planner's catalog, settings and policies as they change.
class TUFA_API Prepared {
 public:
  struct Parameter {
    std::string name;  // Empty unless the query names them.
    std::string type;
  };

  // As they were when it was prepared. After a change of catalog, ask the bound plan for its schema.
  std::vector<Parameter> parameters() const;
  std::vector<ResultColumn> result_schema() const;

  // The plan for these values, with no parameter left in it. It reuses an earlier plan unless a value would change a
  // choice that was made in it. Text is read as a string literal would be. A value that its type cannot hold is an
  // error.
  Result<Plan> bind(const std::vector<Constant>& values, const Cancellation& cancellation = {}) const;

 private:
  friend class Planner;
  explicit Prepared(std::shared_ptr<core::PreparedQuery> query) : query_(std::move(query)) {}

  std::shared_ptr<core::PreparedQuery> query_;
};

}  // namespace tufa
