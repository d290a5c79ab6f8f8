#include "substrait/reader.h"

#include "binder/bind.h"
#include "plan/properties.h"
#include "substrait/target.h"

namespace tufa::core::substrait {
namespace {

// Producers give a URN, a whole URL, the folder's, or only a file's name.
bool is_standard_file(std::string_view file) {
  return file.starts_with("extension:io.substrait:") ||
         file.find("/substrait-io/substrait/") != std::string_view::npos ||
         (file.starts_with("/functions_") && file.ends_with(".yaml"));
}

size_t inner_names_of(Type type) {
  size_t count = type.fields().size();
  for (const Field& child : type.children()) count += inner_names_of(child.type);
  return count;
}

// In a plan, an instant and a timestamp convert as in UTC, whatever zone the session has.
class InUtc {
 public:
  explicit InUtc(Options& options) : options_(options), zone_(std::exchange(options.time_zone, "UTC")) {}
  InUtc(const InUtc&) = delete;
  InUtc& operator=(const InUtc&) = delete;
  ~InUtc() { options_.time_zone = zone_; }

 private:
  Options& options_;
  std::string_view zone_;
};

}  // namespace

void check_no_enhancement(const Fields& message, uint32_t field) {
  const Fields extension = message.message(field);
  if (extension.has(pb::advanced::enhancement))
    refuse({}, format("the Substrait enhancement {}",
                      excerpt(extension.message(pb::advanced::enhancement).text(pb::first))));
}

const Value* Reader::constant_of(const Expression& value) const {
  const Expr* expr = handles_.expr_of(value);
  return expr->op == Op::Literal ? &handles_.query().literals.values()[expr->id] : nullptr;
}

Operator Reader::shown(const Rows& rows) {
  return rows.fields == rows.op.columns() ? rows.op
                                          : builder_.project(rows.op, {rows.fields.begin(), rows.fields.end()});
}

void Reader::read_extensions(const Fields& plan) {
  const auto files_in = [&](uint32_t field) {
    std::map<int64_t, std::string_view> files;
    for (const Fields& file : plan.messages(field))
      files[file.number(pb::extension_file::anchor)] = file.text(pb::extension_file::name);
    return files;
  };
  const auto uris = files_in(pb::plan::extension_uris);
  const auto urns = files_in(pb::plan::extension_urns);
  for (const Fields& extension : plan.messages(pb::plan::extensions)) {
    if (!extension.has(pb::declaration::function)) continue;
    const Fields function = extension.message(pb::declaration::function);
    const auto urn = urns.find(function.number(pb::declared::urn));
    const auto uri = uris.find(function.number(pb::declared::uri));
    const std::string_view file = urn != urns.end() ? urn->second : uri != uris.end() ? uri->second : "";
    const Origin origin =
        is_standard_file(file) ? Origin::Standard
        : file == tufa_urn     ? Origin::Tufa
        : (file.empty() && is_from_datafusion_) || file == extension_name(Extension::DataFusion, false)
            ? Origin::DataFusion
            : Origin::Unknown;
    const std::string_view name = function.text(pb::declared::name);
    if (!functions_
             .try_emplace(function.number(pb::declared::anchor), origin, file, lower(name.substr(0, name.find(':'))))
             .second)
      fail_malformed("two functions have one anchor");
  }
}

Reader::Rows Reader::read_reference(int64_t ordinal) {
  if (ordinal < 0 || std::cmp_greater_equal(ordinal, relations_.size()))
    fail_malformed("a reference is to no relation");
  Query& query = handles_.query();
  const auto [entry, is_new] = referred_.try_emplace(ordinal);
  Referred& referred = entry->second;
  if (is_new) {
    const Fields& listed = relations_[static_cast<size_t>(ordinal)];
    // It has one result, so it cannot read the row of a query around its reader.
    std::vector<OuterRow> outer = std::exchange(outer_rows_, {});
    const Fields rel = listed.has(pb::plan_rel::root) ? listed.message(pb::plan_rel::root).message(pb::root::input)
                                                      : listed.message(pb::plan_rel::rel);
    referred.bound = handles_.bound_of(shown(read_rel(rel)));
    outer_rows_ = std::move(outer);
    ColumnSet columns;
    for (const OutputColumn& column : referred.bound.columns) columns.add(column.id);
    for (const SortKey& key : referred.bound.order) columns.add(key.value->id);
    referred.shared = query.share(referred.bound.plan, columns.list(), keep(format("relation_{}", ordinal)));
  }
  if (referred.shared == nullptr) fail_malformed("its references form a cycle");
  return all_of(handles_.wrap(read_under_new_ids(referred.shared, referred.bound, query)));
}

Operator Reader::read_root(const Fields& root) {
  const Rows rows = read_rel(root.only("RelRoot", {pb::root::input, pb::root::names}).message(pb::root::input));
  const List<std::string_view> names = root.texts(pb::root::names);
  // Not every producer lists the fields within a column.
  const bool lists_fields = names.size() != rows.fields.size();
  std::vector<NamedValue> columns;
  size_t next = 0;
  for (const Expression& field : rows.fields) {
    columns.emplace_back(field, next < names.size() ? std::string(names[next]) : "");
    next += 1 + (lists_fields ? inner_names_of(type_of(field)) : 0);
  }
  if (!names.empty() && next != names.size())
    fail_malformed(format("its root has {} names, for {} fields", names.size(), next));
  return builder_.project(rows.op, columns);
}

Operator Reader::read(std::string_view bytes) {
  if (bytes.size() > most_substrait_bytes) fail_too_large();
  // A binary plan has this byte before its relations.
  if (trim(without_byte_order_mark(bytes)).starts_with('{') && trim(bytes).ends_with('}') &&
      bytes.find('\x1a') == std::string_view::npos)
    refuse({}, "a Substrait plan as JSON", "give it in the binary format");
  const Fields plan(keep(bytes));
  plan.only("Plan",
            {pb::plan::extension_uris, pb::plan::extensions, pb::plan::relations, pb::plan::advanced_extensions,
             pb::plan::expected_type_urls, pb::plan::version, pb::plan::extension_urns, pb::plan::execution_behavior});
  check_no_enhancement(plan, pb::plan::advanced_extensions);
  const Fields version = plan.message(pb::plan::version);
  version_ = version.number(pb::version::minor_number);
  is_from_datafusion_ = version.text(pb::version::producer) == "datafusion";
  read_extensions(plan);
  relations_ = plan.messages(pb::plan::relations);
  session_zone_ = handles_.query().options.time_zone;
  const InUtc in_utc(handles_.query().options);
  const List<Fields> roots = filter_list(relations_, [](const Fields& each) { return each.has(pb::plan_rel::root); });
  if (roots.size() > 1) refuse({}, "a Substrait plan with several roots");
  if (roots.empty() && relations_.size() != 1) fail_malformed("it has no root relation");
  return roots.empty() ? shown(read_rel(relations_[0].message(pb::plan_rel::rel)))
                       : read_root(roots[0].message(pb::plan_rel::root));
}

}  // namespace tufa::core::substrait
