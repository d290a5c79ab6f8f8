#include "planner/requester.h"

#include "base/callback.h"
#include "parser/scanner.h"

namespace tufa::core {

std::string identity_of(const QueryContext& context) {
  if (context.user.empty() && context.search_path.empty()) return {};
  std::string identity = quote(context.user, '"');
  for (const std::string& schema : context.search_path) identity += '.' + quote(schema, '"');
  return identity;
}

ContextRequester::ContextRequester(const QueryContext& context, std::shared_ptr<const PolicyProvider> provider,
                                   const Options& process)
    : identity(identity_of(context)), context_{context.user, context.search_path}, provider_(std::move(provider)) {
  for (const std::string& schema : context_.search_path) {
    check_utf8(schema);
    if (schema.empty()) fail(Code::BadSetting, {}, "a schema of the search path has no name");
    schemas_.emplace_back(schema);
  }
  has_provider = provider_ != nullptr;
  user = context_.user;
  search_path = schemas_;
  process_options = process;
}

ContextRequester::ContextRequester(const ContextRequester& other)
    : ContextRequester(other.context_, other.provider_, other.process_options) {
  answers_ = other.answers_;
}

Policy ContextRequester::ask(const std::vector<std::string>& table, Span span) const {
  return call_back({Code::CallbackFailed, "the policy provider", {}, span},
                   [&] { return (*provider_)(context_.user, table); });
}

TablePolicy ContextRequester::policy_of(const Table& table, Span span) {
  if (provider_ == nullptr) return {};
  // In lower case whatever was written, so that no spelling escapes a policy.
  std::vector<std::string> path;
  for (const Name& part : table.path) path.push_back(lower(part.text));
  auto known = answers_.find(path);
  if (known == answers_.end()) known = answers_.emplace(path, ask(path, span)).first;
  Vec<std::pair<Name, std::string_view>> masks;
  for (const Policy::Mask& mask : known->second.masks) masks.push_back({Name(mask.column), mask.value});
  return {known->second.row_filter, masks.list()};
}

bool ContextRequester::has_same_policies() const {
  return std::ranges::all_of(answers_, [&](const auto& answer) { return ask(answer.first, {}) == answer.second; });
}

}  // namespace tufa::core
