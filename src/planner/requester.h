#pragma once

#include <tufa/context.h>

#include <map>
#include <memory>

#include "plan/extensions.h"

namespace tufa::core {

// Equal for two contexts only if their users and search paths are. Empty if it has neither.
std::string identity_of(const QueryContext& context);

// One query's context, and the policies that it was planned under.
class ContextRequester final : public Requester {
 public:
  // `provider` may be null.
  ContextRequester(const QueryContext& context, std::shared_ptr<const PolicyProvider> provider, const Options& process);
  // A copy goes on from the same answers.
  ContextRequester(const ContextRequester& other);
  ContextRequester& operator=(const ContextRequester&) = delete;

  TablePolicy policy_of(const Table& table, Span span) override;
  // Asks the provider again, so that no stored plan outlives a right.
  bool has_same_policies() const;

  const std::string identity;

 private:
  Policy ask(const std::vector<std::string>& table, Span span) const;

  QueryContext context_;
  std::vector<Name> schemas_;
  std::shared_ptr<const PolicyProvider> provider_;
  std::map<std::vector<std::string>, Policy> answers_;
};

}  // namespace tufa::core
