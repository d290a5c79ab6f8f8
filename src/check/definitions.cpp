#include "check/definitions.h"

#include <algorithm>

#include "binder/describe.h"
#include "catalog/ddl/cursor.h"
#include "catalog/ddl/loader.h"

namespace tufa::core {
namespace {

// The plan must not outlive the catalog.
std::shared_ptr<const Catalog> borrowed(const Catalog& catalog) { return {std::shared_ptr<void>(), &catalog}; }

// Its query alone does not show that it has too many names for columns, or that it now reads itself.
void check_view_can_be_read(const Catalog& catalog, List<Name> path, Span span, const Options& options,
                            const RuleSet& rules, const CompileMode& mode) {
  const auto quoted = [](const Name& part) { return quote(part.text, '"'); };
  try {
    compile("SELECT * FROM " + join(path, ".", quoted), borrowed(catalog), options, rules, mode);
  } catch (Failure& failure) {
    failure.span = span;
    throw;
  }
}

}  // namespace

std::shared_ptr<const CompiledPlan> compile_statement(std::string_view statement, const Outline& outline,
                                                      const Catalog& catalog, const Snapshot& snapshot,
                                                      const CompileMode& mode) {
  if (outline.kind != Outline::Kind::CreateView)
    return compile(statement, borrowed(catalog), snapshot.options, *snapshot.rules, mode);
  // Every byte keeps its offset, so a span means the same in both texts.
  std::string query(statement.substr(0, outline.query.end));
  std::fill(query.begin() + outline.begin, query.begin() + outline.query.begin, ' ');
  auto plan = compile(query, borrowed(catalog), snapshot.options, *snapshot.rules, mode);
  if (!plan->query->parameter_types.empty()) fail(Code::InvalidQuery, outline.query, "a view cannot have parameters");
  return plan;
}

void apply_definition(Catalog& catalog, std::string_view statement, const Outline& outline, const Snapshot& snapshot,
                      List<const Table*> hidden) {
  Arena arena;
  const Workspace workspace(arena, static_cast<size_t>(snapshot.options.stack_bytes));
  const Options options = apply_options(scan_request(statement), snapshot.options).options;
  const bool is_view = outline.kind == Outline::Kind::CreateView;
  const bool had_namesake = is_view && catalog.find_exactly(outline.changes[0].name.path()) != nullptr;
  for (const NameChange& change : outline.changes) {
    if (outline.needs_its_tables && change.effect != NameChange::Effect::Make && hidden.empty() &&
        catalog.find_declared(change.name.path(), change.name.span) == nullptr)
      catalog.get(change.name.path(), change.name.span);
  }
  const auto describe = [&](const Catalog& /*same*/, const Table& view) {
    for (const Table* table : hidden) catalog.update(*table);
    const List<TableColumn> columns = describe_view(view, catalog, options);
    for (const Table* table : hidden) catalog.remove(table->id);
    return columns;
  };
  load_ddl(catalog, {.text = statement, .is_strict = true, .describe = describe});
  if (is_view && (had_namesake ? !outline.if_not_exists : outline.lists_columns || !outline.query.known())) {
    const ObjectName& name = outline.changes[0].name;
    check_view_can_be_read(catalog, name.path(), name.span, options, *snapshot.rules, {.last_phase = {}});
  }
}

void check_stored_view(const Catalog& catalog, const Table& view, std::string_view statement, const Outline& outline,
                       const Snapshot& snapshot) {
  Arena arena;
  const Workspace workspace(arena);
  const Options options = apply_options({.options = options_of(statement, outline)}, snapshot.options).options;
  check_view_can_be_read(catalog, view.path, outline.changes[0].name.span, options, *snapshot.rules, {});
}

std::string without_dropped_names(std::string statement, const Outline& outline,
                                  FunctionRef<bool(const ObjectName&)> is_left_out) {
  const std::string written = statement;
  std::fill(statement.begin() + outline.changes.front().name.span.begin,
            statement.begin() + outline.changes.back().name.span.end, ' ');
  Span previous;
  for (const NameChange& change : outline.changes) {
    if (is_left_out(change.name)) continue;
    if (previous.known()) statement[previous.end] = ',';
    previous = change.name.span;
    statement.replace(previous.begin, previous.end - previous.begin, written, previous.begin,
                      previous.end - previous.begin);
  }
  return statement;
}

List<QueryOption> options_of(std::string_view statement, const Outline& outline) {
  // The statement itself may be beyond the scanner.
  return scan_request(keep(format("{}SELECT", statement.substr(0, outline.begin)))).options;
}

void check_non_query(std::string_view statement, const Outline& outline, const Snapshot& snapshot) {
  check_text_size(statement, snapshot.options);
  Arena arena;
  const Workspace workspace(arena);
  const List<QueryOption> options = options_of(statement, outline);
  apply_options({.options = options}, snapshot.options);
  for (const QueryOption& option : options) {
    // LOCAL or SESSION may come before the key.
    if (is_one_of(option.key.substr(option.key.find(' ') + 1), "search_path schema") &&
        !is_default_schema(Name(option.value))) {
      fail(Code::Unsupported, option.span, "a search path is not supported in a script",
           "write the schema in each name, or give the file as a catalog");
    }
  }
  // The outline ends at the first fault of this kind, such as a string that is never closed.
  Scanner(statement, outline.begin).next_statement();
  if (const Span next = outline.next_statement; next.known()) {
    fail(Code::Syntax, next, format("unexpected {}", statement.substr(next.begin, next.end - next.begin)),
         "end the statement before it with ;");
  }
}

}  // namespace tufa::core
