#pragma once

#include <tufa/physical.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>

// The JSON name of each member of the structs in tufa/physical.h, in the order in which they are written. Whatever
// reads or writes the JSON plan takes its names from here.
namespace tufa::physical {

template <class Struct, class Member>
struct Field {
  std::string_view key;
  Member Struct::* member;
};

template <class Struct>
inline constexpr auto fields_of = nullptr;

template <>
inline constexpr auto fields_of<Expression> =
    std::tuple{Field{"column", &Expression::column},    Field{"parameter", &Expression::parameter},
               Field{"literal", &Expression::literal},  Field{"call", &Expression::call},
               Field{"args", &Expression::args},        Field{"variable", &Expression::variable},
               Field{"type", &Expression::type},        Field{"collation", &Expression::collation},
               Field{"declared", &Expression::declared}};
template <>
inline constexpr auto fields_of<Column> =
    std::tuple{Field{"name", &Column::name}, Field{"type", &Column::type}, Field{"collation", &Column::collation},
               Field{"nullable", &Column::nullable}};
template <>
inline constexpr auto fields_of<SortKey> =
    std::tuple{Field{"value", &SortKey::value}, Field{"descending", &SortKey::descending},
               Field{"nullsFirst", &SortKey::nulls_first}};
template <>
inline constexpr auto fields_of<Sketch> =
    std::tuple{Field{"size", &Sketch::size}, Field{"threshold", &Sketch::threshold},
               Field{"expectedError", &Sketch::expected_error}, Field{"errorKind", &Sketch::error_kind}};
template <>
inline constexpr auto fields_of<Frame> = std::tuple{
    Field{"unit", &Frame::unit}, Field{"start", &Frame::start},          Field{"startOffset", &Frame::start_offset},
    Field{"end", &Frame::end},   Field{"endOffset", &Frame::end_offset}, Field{"exclude", &Frame::exclude}};
template <>
inline constexpr auto fields_of<Call> = std::tuple{Field{"function", &Call::function},
                                                   Field{"declared", &Call::declared},
                                                   Field{"name", &Call::name},
                                                   Field{"type", &Call::type},
                                                   Field{"collation", &Call::collation},
                                                   Field{"args", &Call::args},
                                                   Field{"distinct", &Call::distinct},
                                                   Field{"filter", &Call::filter},
                                                   Field{"withinGroup", &Call::within_group},
                                                   Field{"params", &Call::params},
                                                   Field{"intermediate", &Call::intermediate},
                                                   Field{"sketch", &Call::sketch},
                                                   Field{"maxValueBytes", &Call::max_value_bytes},
                                                   Field{"ignoreNulls", &Call::ignore_nulls},
                                                   Field{"orderBy", &Call::order_by},
                                                   Field{"frame", &Call::frame}};
template <>
inline constexpr auto fields_of<Scan> = std::tuple{Field{"table", &Scan::table},
                                                   Field{"columns", &Scan::columns},
                                                   Field{"filter", &Scan::filter},
                                                   Field{"limit", &Scan::limit},
                                                   Field{"fields", &Scan::fields},
                                                   Field{"partitions", &Scan::partitions},
                                                   Field{"partitionedBy", &Scan::partitioned_by},
                                                   Field{"replicated", &Scan::replicated}};
template <>
inline constexpr auto fields_of<Scan::FieldPath> =
    std::tuple{Field{"column", &Scan::FieldPath::column}, Field{"path", &Scan::FieldPath::path}};
template <>
inline constexpr auto fields_of<Values> = std::tuple{Field{"columns", &Values::columns}, Field{"rows", &Values::rows}};
template <>
inline constexpr auto fields_of<Receive> =
    std::tuple{Field{"stage", &Receive::stage}, Field{"name", &Receive::name}, Field{"mergeBy", &Receive::merge_by}};
template <>
inline constexpr auto fields_of<Filter> = std::tuple{Field{"condition", &Filter::condition}};
template <>
inline constexpr auto fields_of<Project::Item> =
    std::tuple{Field{"name", &Project::Item::name}, Field{"value", &Project::Item::value}};
template <>
inline constexpr auto fields_of<Project> = std::tuple{Field{"columns", &Project::columns}};
template <>
inline constexpr auto fields_of<Aggregate::Memory> =
    std::tuple{Field{"bounded", &Aggregate::Memory::bounded}, Field{"groups", &Aggregate::Memory::groups},
               Field{"bytesPerGroup", &Aggregate::Memory::bytes_per_group}, Field{"bytes", &Aggregate::Memory::bytes},
               Field{"maxKeyBytes", &Aggregate::Memory::max_key_bytes}};
template <>
inline constexpr auto fields_of<Aggregate> = std::tuple{
    Field{"mode", &Aggregate::mode}, Field{"keys", &Aggregate::keys}, Field{"groupingSets", &Aggregate::grouping_sets},
    Field{"calls", &Aggregate::calls}, Field{"memory", &Aggregate::memory}};
template <>
inline constexpr auto fields_of<Window> =
    std::tuple{Field{"partitionBy", &Window::partition_by}, Field{"calls", &Window::calls}};
template <>
inline constexpr auto fields_of<Sort> =
    std::tuple{Field{"keys", &Sort::keys}, Field{"limit", &Sort::limit}, Field{"offset", &Sort::offset}};
template <>
inline constexpr auto fields_of<Unnest> =
    std::tuple{Field{"arrays", &Unnest::arrays}, Field{"ordinality", &Unnest::ordinality}};
template <>
inline constexpr auto fields_of<Join::Key> = std::tuple{
    Field{"left", &Join::Key::left}, Field{"right", &Join::Key::right}, Field{"nullsMatch", &Join::Key::nulls_match}};
template <>
inline constexpr auto fields_of<Join> =
    std::tuple{Field{"type", &Join::type}, Field{"keys", &Join::keys}, Field{"condition", &Join::condition},
               Field{"build", &Join::build}, Field{"bloomFilterBytes", &Join::bloom_filter_bytes}};
template <>
inline constexpr auto fields_of<SetOp> =
    std::tuple{Field{"type", &SetOp::type}, Field{"all", &SetOp::all}, Field{"columns", &SetOp::columns},
               Field{"sources", &SetOp::sources}};
template <>
inline constexpr auto fields_of<Recursion> =
    std::tuple{Field{"name", &Recursion::name}, Field{"all", &Recursion::all}, Field{"columns", &Recursion::columns},
               Field{"sources", &Recursion::sources}};
template <>
inline constexpr auto fields_of<WorkingScan> =
    std::tuple{Field{"name", &WorkingScan::name}, Field{"columns", &WorkingScan::columns}};
template <>
inline constexpr auto fields_of<Write> =
    std::tuple{Field{"table", &Write::table}, Field{"mode", &Write::mode}, Field{"temporary", &Write::temporary},
               Field{"columns", &Write::columns}};
template <>
inline constexpr auto fields_of<Custom> = std::tuple{Field{"name", &Custom::name},
                                                     Field{"args", &Custom::args},
                                                     Field{"columns", &Custom::columns},
                                                     Field{"passesInput", &Custom::passes_input},
                                                     Field{"tableFunction", &Custom::table_function},
                                                     Field{"payload", &Custom::payload}};
template <>
inline constexpr auto fields_of<ConnectorScan> =
    std::tuple{Field{"connector", &ConnectorScan::connector}, Field{"name", &ConnectorScan::name},
               Field{"columns", &ConnectorScan::columns},     Field{"pushed", &ConnectorScan::pushed},
               Field{"handle", &ConnectorScan::handle},       Field{"sql", &ConnectorScan::sql}};
template <>
inline constexpr auto fields_of<Node> =
    std::tuple{Field{"op", &Node::op}, Field{"inputs", &Node::inputs}, Field{"hints", &Node::hints},
               Field{"sortedInput", &Node::sorted_input}};
template <>
inline constexpr auto fields_of<Stage::Input> =
    std::tuple{Field{"stage", &Stage::Input::stage}, Field{"name", &Stage::Input::name},
               Field{"distribution", &Stage::Input::distribution}, Field{"keys", &Stage::Input::keys}};
template <>
inline constexpr auto fields_of<Stage> =
    std::tuple{Field{"id", &Stage::id},         Field{"parallel", &Stage::parallel},
               Field{"inputs", &Stage::inputs}, Field{"schema", &Stage::schema},
               Field{"root", &Stage::root},     Field{"estimatedRows", &Stage::estimated_rows},
               Field{"sql", &Stage::sql},       Field{"accumulatorSql", &Stage::accumulator_sql}};
template <>
inline constexpr auto fields_of<Approximation> = std::tuple{Field{"original", &Approximation::original},
                                                            Field{"function", &Approximation::function},
                                                            Field{"level", &Approximation::level},
                                                            Field{"threshold", &Approximation::threshold},
                                                            Field{"expectedError", &Approximation::expected_error},
                                                            Field{"errorKind", &Approximation::error_kind}};
template <>
inline constexpr auto fields_of<Memory::Blame> =
    std::tuple{Field{"call", &Memory::Blame::call}, Field{"remedy", &Memory::Blame::remedy}};
template <>
inline constexpr auto fields_of<Memory> = std::tuple{Field{"bounded", &Memory::bounded},
                                                     Field{"bytes", &Memory::bytes},
                                                     Field{"unbounded", &Memory::unbounded},
                                                     Field{"numGroupsLimit", &Memory::num_groups_limit},
                                                     Field{"errorOnNumGroupsLimit", &Memory::error_on_num_groups_limit},
                                                     Field{"maxValueBytes", &Memory::max_value_bytes},
                                                     Field{"maxAggregationBytes", &Memory::max_aggregation_bytes}};
template <>
inline constexpr auto fields_of<Option> = std::tuple{Field{"name", &Option::name}, Field{"value", &Option::value}};
template <>
inline constexpr auto fields_of<Plan> =
    std::tuple{Field{"version", &Plan::version},
               Field{"resultSchema", &Plan::result_schema},
               Field{"parameters", &Plan::parameters},
               Field{"parameterNames", &Plan::parameter_names},
               Field{"approximateFunctionApplied", &Plan::approximate_function_applied},
               Field{"approximations", &Plan::approximations},
               Field{"memory", &Plan::memory},
               Field{"warnings", &Plan::warnings},
               Field{"options", &Plan::options},
               Field{"stages", &Plan::stages}};

using Op = decltype(Node::op);
using OtherOp = decltype(Node::other_op)::value_type;
inline constexpr size_t op_count = std::variant_size_v<Op>;
// The alternatives of Op, and then those of OtherOp.
inline constexpr std::array<std::string_view, op_count + std::variant_size_v<OtherOp>> op_names{
    "Scan",   "Values", "Receive", "Filter",    "Project",     "Aggregate", "Window", "Sort",
    "Unnest", "Join",   "SetOp",   "Recursion", "WorkingScan", "Write",     "Custom", "ConnectorScan"};

template <class Operator>
inline constexpr size_t op_index = []<class... Ops, class... Others>(std::type_identity<std::variant<Ops...>>,
                                                                     std::type_identity<std::variant<Others...>>) {
  constexpr std::array is_it{std::is_same_v<Operator, Ops>..., std::is_same_v<Operator, Others>...};
  return static_cast<size_t>(std::ranges::find(is_it, true) - is_it.begin());
}(std::type_identity<Op>(), std::type_identity<OtherOp>());

template <class Operator>
inline constexpr std::string_view op_name = op_names[op_index<Operator>];

inline std::string_view op_name_of(const Node& node) {
  return op_names[node.other_op ? op_count + node.other_op->index() : node.op.index()];
}

// Makes the node the operator at that place in op_names.
template <size_t index>
auto& emplace_op(Node& node) {
  if constexpr (index < op_count) {
    return node.op.emplace<index>();
  } else {
    return std::get<index - op_count>(node.other_op.emplace(std::in_place_index<index - op_count>));
  }
}

template <class Struct, class Member>
consteval std::string_view key_of(Member Struct::* member) {
  std::string_view key;
  const auto consider = [&]<class Other>(const Field<Struct, Other>& field) {
    if constexpr (std::is_same_v<Other, Member>) {
      if (field.member == member) key = field.key;
    }
  };
  std::apply([&](const auto&... fields) { (consider(fields), ...); }, fields_of<Struct>);
  return key;
}

// The field `op`, for which a node has two members.
template <class MaybeConstNode>
struct OpOf {
  MaybeConstNode& node;
};

// Calls `visit(key, member)` for each, on a T that may be const. The fields of a node's operator follow its inputs.
template <class T, class Visit>
void for_each_field(T& it, Visit&& visit) {
  using Struct = std::remove_const_t<T>;
  const auto visit_one = [&]<class Member>(auto& owner, const Field<Struct, Member>& field) {
    if constexpr (std::is_same_v<Member, Op>) {
      OpOf<T> op{owner};
      visit(field.key, op);
    } else {
      visit(field.key, owner.*field.member);
    }
    if constexpr (std::is_same_v<Struct, Node> && std::is_same_v<Member, std::vector<Node>>) {
      const auto visit_op = [&](auto& op) { for_each_field(op, visit); };
      owner.other_op ? std::visit(visit_op, *owner.other_op) : std::visit(visit_op, owner.op);
    }
  };
  std::apply([&](const auto&... fields) { (visit_one(it, fields), ...); }, fields_of<Struct>);
}

}  // namespace tufa::physical
