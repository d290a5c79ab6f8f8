#include "binder/bind.h"
#include "plan/build.h"
#include "substrait/reader.h"
#include "substrait/target.h"
#include "types/coercion.h"

// ReadRel.
namespace tufa::core::substrait {

// A table of its own for each scan, since two may list different columns.
Reader::Rows Reader::scan_unlisted(List<Name> path, List<TableColumn> schema) {
  Query& query = handles_.query();
  const Workbench::FrontEnd* front_end = handles_.bench->front_end.get();
  // It could be another name of a table that has a policy.
  if (front_end == nullptr || front_end->snapshot->policies != nullptr)
    fail(Code::UnknownTable, {}, format("unknown table {}", dotted(path)),
         "under policies, a plan may read only the catalog's tables");
  auto* table = make<Table>();
  table->path = path;
  table->columns = schema;
  index_columns(*table, {});
  auto* scan = make_node<Scan>();
  scan->table = table;
  auto* relation = make<Relation>(*scan, query);
  relation->apply({});
  Vec<OutputColumn> columns;
  for (const ColumnPlace& place : all_columns(keep({relation}))) columns.push_back({place.name(), place.id()});
  return all_of(handles_.wrap(Bound{scan, columns.list()}));
}

Reader::Rows Reader::read_named_table(const Fields& table, List<TableColumn> schema) {
  check_no_enhancement(table.only("NamedTable", {pb::first, pb::any_rel::advanced_extension}),
                       pb::any_rel::advanced_extension);
  Query& query = handles_.query();
  std::vector<std::string> names;
  Vec<Name> path;
  for (const std::string_view name : table.texts(pb::first))
    path.push_back(checked_name(names.emplace_back(name), query));
  if (path.empty()) fail_malformed("a table has no name");
  if (find_table(path.list(), {}, Building(query).binding) == nullptr) return scan_unlisted(path.list(), schema);
  // A view means what it does in SQL.
  const std::string_view utc = std::exchange(query.options.time_zone, session_zone_);
  Rows rows{builder_.scan({names.begin(), names.end() - 1}, names.back()), {}};
  query.options.time_zone = utc;
  const List<OutputColumn> stored = handles_.bound_of(rows.op).columns;
  Vec<NamePosition> index;
  for (const OutputColumn& column : stored) index.push_back({column.name.hash, static_cast<uint32_t>(index.size())});
  std::ranges::sort(index);
  for (const TableColumn& column : schema) {
    const List<NamePosition> found = candidates(index.list(), column.name);
    const auto place =
        std::ranges::find(found, column.name, [&](const NamePosition& each) { return stored[each.position].name; });
    if (place == found.end())
      fail(Code::UnknownColumn, {},
           format("the plan's table {} has a column {}, and the catalog's has not", dotted(path.list()),
                  excerpt(column.name.text)));
    const Expression value = handles_.wrap(query.reference(stored[place->position].id));
    // The catalog knows what is stored. But an integer does not divide as a decimal does, nor an enum sort as text.
    const Type own = type_of(value);
    if (column.type.is(TypeId::Opaque) || own.id == column.type.id ||
        (operand_kind(own) == operand_kind(column.type) && own.is_number())) {
      rows.fields.push_back(value);
    } else if ((own.is_number() && column.type.is_number() && !column.type.is_integer()) ||
               (own.is_text_like() && column.type.is(TypeId::Varchar))) {
      rows.fields.push_back(cast(value, column.type));
    } else {
      fail(Code::TypeMismatch, {},
           format("column {} of {} is {} in the plan, and {} in the catalog", excerpt(column.name.text),
                  dotted(path.list()), to_string(column.type), to_string(own)));
    }
  }
  return computed(rows);
}

Reader::Rows Reader::read_virtual_table(const Fields& table, List<TableColumn> schema) {
  table.only("VirtualTable", {pb::virtual_table::values, pb::virtual_table::expressions});
  std::vector<std::string> names;
  for (const TableColumn& column : schema) names.emplace_back(column.name.text);
  std::vector<Values> rows;
  for (const Fields& row : table.messages(pb::virtual_table::values)) {
    rows.emplace_back();
    for (const Fields& item : row.messages(pb::first)) rows.back().push_back(read_literal(item));
  }
  Rows no_input{builder_.values({}, {{}}), {}};
  for (const Fields& row : table.messages(pb::virtual_table::expressions))
    rows.push_back(read_all(row.messages(pb::first), no_input));
  const bool is_empty = rows.empty();
  if (rows.empty()) rows.emplace_back(schema.size(), builder_.literal({}));
  for (Values& row : rows) {
    if (row.size() != schema.size()) fail_malformed("a row of a virtual table does not fit its schema");
    for (size_t i = 0; i < row.size(); ++i) {
      if (!schema[i].type.is(TypeId::Opaque)) row[i] = cast(row[i], without_length(schema[i].type));
    }
  }
  const Operator values = builder_.values(names, rows);
  return all_of(is_empty ? builder_.filter(values, {builder_.literal(false)}) : values);
}

Reader::Rows Reader::read_table(const Fields& rel) {
  using namespace pb::read;
  if (rel.has(local_files) || rel.has(extension_table) || rel.has(iceberg_table))
    refuse({},
           format("a ReadRel of {}", rel.has(local_files)     ? "local files"
                                     : rel.has(iceberg_table) ? "an Iceberg table"
                                                              : "an extension table"),
           "name the table");
  rel.only("ReadRel", {pb::any_rel::common, base_schema, filter, projection, virtual_table, named_table,
                       pb::any_rel::advanced_extension, best_effort_filter});
  List<std::string_view> names = rel.message(base_schema).texts(pb::named_struct::names);
  Vec<TableColumn> schema;
  const List<Fields> types = rel.message(base_schema).message(pb::named_struct::types).messages(pb::first);
  for (const Fields& type : types) {
    TableColumn column;
    column.name = checked_name(std::string(take_name(names)), handles_.query());
    column.type = read_type(type, &names).value_or(Type::opaque("UNKNOWN"));
    column.not_null = is_required(type);
    schema.push_back(column);
  }
  if (!names.empty()) fail_malformed("a schema has more names than fields");
  Rows rows = rel.has(virtual_table) ? read_virtual_table(rel.message(virtual_table), schema.list())
                                     : read_named_table(rel.message(named_table), schema.list());
  if (rel.has(filter)) rows = filtered(rows, rel.message(filter));
  if (!rel.has(projection)) return rows;
  Vec<int64_t> places;
  const List<Fields> items = rel.message(projection).message(pb::first).messages(pb::first);
  for (const Fields& item : items) places.push_back(item.only("StructItem", {pb::first}).number(pb::first));
  return {rows.op, chosen(rows.fields, places.list())};
}

}  // namespace tufa::core::substrait
