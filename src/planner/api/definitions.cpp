#include "planner/api/definitions.h"

#include <algorithm>

#include "base/callback.h"
#include "catalog/catalog.h"
#include "parser/scanner.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

List<uint32_t> ordinals_of(const Table& table, const std::vector<std::string>& names) {
  Vec<uint32_t> ordinals;
  for (const std::string& name : names) ordinals.push_back(get_column(table, Name(name), {}));
  return ordinals.list();
}

class CallbackTyper final : public Declaration::Typer {
 public:
  CallbackTyper(std::string name, ReturnTypeOf callback) : name_(std::move(name)), callback_(std::move(callback)) {}

  std::optional<Type> type_of(List<Type> arguments) const override {
    std::vector<std::string> names;
    for (const Type type : arguments) names.push_back(to_string(type));
    return call_back({Code::CallbackFailed, "return_type_of of", name_}, [&] {
      const std::optional<std::string> name = callback_(names);
      return name ? std::optional(parse_type(keep(*name))) : std::nullopt;
    });
  }

 private:
  std::string name_;
  ReturnTypeOf callback_;
};

Declaration::Generic generic_named(const std::string& type) {
  using enum Declaration::Generic;
  const std::string name = upper(trim(type));
  return name == "ANY" ? Any : name == "T" ? T : name == "T ARRAY" || name == "T[]" ? ArrayOfT : No;
}

template <class Definition>
Function* declare(const Definition& definition, Declaration declaration, Catalog& catalog) {
  using enum Declaration::Generic;
  declare_parameters(definition.argument_types, definition.is_variadic, declaration);
  declaration.generic_result = generic_named(definition.return_type);
  if (definition.return_type_of) {
    catalog.typers.push_back(std::make_shared<CallbackTyper>(definition.name, definition.return_type_of));
    declaration.typer = catalog.typers.back().get();
  } else if (declaration.generic_result == No) {
    declaration.result = parse_type(definition.return_type);
  } else if (declaration.generic_result == Any || std::ranges::none_of(declaration.generic_parameters, [](auto each) {
               return each == T || each == ArrayOfT;
             })) {
    fail(Code::BadCatalog, {},
         format("no argument of {} says what its return type {} is", excerpt(definition.name), definition.return_type),
         "give it a return_type_of");
  }
  declaration.has_built_in_namesake =
      definition.if_built_in != IfBuiltIn::Refuse && !find_functions(definition.name).empty();
  declaration.overloads_built_in = declaration.has_built_in_namesake && definition.if_built_in == IfBuiltIn::Overload;
  return make<Function>(Function{
      .name = plain_word(definition.name), .nulls = Nulls::Any, .declaration = make<Declaration>(declaration)});
}

}  // namespace

void check_plain_word(const std::string& name, Code code) {
  const auto is_plain = [](char c) { return to_lower(c) != to_upper(c) || is_digit(c) || c == '_'; };
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_plain))
    fail(code, {}, format("'{}' is not a word of letters, digits and underscores", excerpt(name)));
}

std::string_view plain_word(const std::string& name) {
  check_plain_word(name, Code::BadCatalog);
  return keep(upper(name));
}

void declare_parameters(const std::vector<std::string>& types, bool is_variadic, Declaration& into) {
  if (is_variadic && types.empty()) fail(Code::BadCatalog, {}, "a variadic function needs the type that repeats");
  Vec<Type> parameters;
  Vec<Declaration::Generic> generics;
  for (const std::string& type : types) {
    generics.push_back(generic_named(type));
    parameters.push_back(generics.back() == Declaration::Generic::No ? parse_type(type) : Type());
  }
  into.parameters = parameters.list();
  into.generic_parameters = generics.list();
  into.is_variadic = is_variadic;
}

List<TableColumn> typed_columns(const std::vector<ColumnDefinition>& columns) {
  Vec<TableColumn> typed;
  for (const ColumnDefinition& column : columns) {
    check_utf8(column.name);
    if (column.name.empty()) fail(Code::BadCatalog, {}, "a column needs a name");
    typed.push_back({Name(keep(column.name)), parse_type(keep(column.type)), !column.nullable});
  }
  return typed.list();
}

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
  table.sorted_by = ordinals_of(table, definition.sorted_by);
  Vec<std::string_view> filters;
  for (const std::string& name : definition.scan.filters) filters.push_back(keep(upper(name)));
  table.scan = {filters.list(), definition.scan.columns, definition.scan.limit, definition.scan.fields};
  return table;
}

const Function* make_function(const ScalarFunction& definition, Catalog& catalog) {
  Function* function = declare(definition, {}, catalog);
  function->is_volatile = definition.is_volatile;
  function->fails = definition.never_fails ? Fails::Never : Fails::ForSomeValues;
  if (definition.follows_null) function->nulls = Nulls::Propagate;
  return function;
}

const Function* make_function(const AggregateFunction& definition, Catalog& catalog) {
  if (definition.state_bytes.value_or(0) < 0) fail(Code::BadCatalog, {}, "state_bytes cannot be negative");
  Function* function = declare(definition,
                               {.intermediate = parse_type(definition.intermediate_type),
                                .state_bytes = definition.state_bytes.value_or(INT64_MAX)},
                               catalog);
  function->kind = Function::Kind::Aggregate;
  if (!definition.intermediate_format.empty())
    function->intermediate.format = plain_word(definition.intermediate_format);
  return function;
}

}  // namespace tufa::core
