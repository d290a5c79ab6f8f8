#include "planner/api/definitions.h"

#include <algorithm>

#include "catalog/catalog.h"

namespace tufa::core {
namespace {

List<uint32_t> ordinals_of(const Table& table, const std::vector<std::string>& names) {
  Vec<uint32_t> ordinals;
  for (const std::string& name : names) ordinals.push_back(get_column(table, Name(name), {}));
  return ordinals.list();
}

// These names are written into SQL and JSON as they are.
std::string_view plain_word(const std::string& name) {
  const auto is_plain = [](char c) { return to_lower(c) != to_upper(c) || is_digit(c) || c == '_'; };
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_plain)) {
    fail(Code::BadCatalog, {}, format("'{}' is not a word of letters, digits and underscores", excerpt(name)));
  }
  return keep(upper(name));
}

template <class Definition>
Function* declare(const Definition& definition, Declaration declaration) {
  Vec<Type> parameters;
  for (const std::string& type : definition.argument_types) parameters.push_back(parse_type(type));
  declaration.parameters = parameters.list();
  declaration.result = parse_type(definition.return_type);
  return make<Function>(Function{
      .name = plain_word(definition.name), .nulls = Nulls::Any, .declaration = make<Declaration>(declaration)});
}

}  // namespace

Table make_table(List<Name> path, const TableDefinition& definition) {
  Vec<Name> own_path;
  for (const Name& part : path) own_path.push_back(Name(keep(part.text)));
  Vec<TableColumn> columns;
  for (const ColumnDefinition& column : definition.columns) {
    TableColumn typed = column_of_type(column.name, column.type);
    typed.not_null = !column.nullable;
    typed.statistics = {column.distinct, column.nulls, column.min, column.max};
    columns.push_back(typed);
  }
  Table table{.path = own_path.list(),
              .columns = columns.list(),
              .rows = definition.rows,
              .replicated = definition.replicated,
              .use_approximate_function = definition.use_approximate_function};
  index_columns(table, {});
  Vec<List<uint32_t>> keys;
  for (const std::vector<std::string>& key : definition.unique_keys) {
    const List<uint32_t> ordinals = ordinals_of(table, key);
    const auto compares_bytes = [&](uint32_t ordinal) { return is_hashable(table.columns[ordinal].type); };
    if (!key.empty() && std::ranges::all_of(ordinals, compares_bytes)) keys.push_back(ordinals);
  }
  table.keys = keys.list();
  table.partitioned_by = ordinals_of(table, definition.partitioned_by);
  Vec<std::string_view> filters;
  for (const std::string& name : definition.scan.filters) filters.push_back(keep(upper(name)));
  table.scan = {filters.list(), definition.scan.columns, definition.scan.limit, definition.scan.fields};
  return table;
}

const Function* make_function(const ScalarFunction& definition) {
  Function* function = declare(definition, {});
  function->is_volatile = definition.is_volatile;
  function->fails = definition.never_fails ? Fails::Never : Fails::ForSomeValues;
  if (definition.follows_null) function->nulls = Nulls::Propagate;
  return function;
}

const Function* make_function(const AggregateFunction& definition) {
  if (definition.state_bytes.value_or(0) < 0) fail(Code::BadCatalog, {}, "state_bytes cannot be negative");
  Function* function = declare(definition, {.intermediate = parse_type(definition.intermediate_type),
                                            .state_bytes = definition.state_bytes.value_or(INT64_MAX)});
  function->kind = Function::Kind::Aggregate;
  if (!definition.intermediate_format.empty())
    function->intermediate.format = plain_word(definition.intermediate_format);
  return function;
}

}  // namespace tufa::core
