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
void check_view_can_be_read(const Catalog& catalog, const ObjectName& name, const Options& options,
                            const RuleSet& rules) {
  const auto quoted = [](const std::string& part) { return quote(part, '"'); };
  try {
    compile("SELECT 1 FROM " + join(name.parts, ".", quoted), borrowed(catalog), options, rules, {.last_phase = {}});
  } catch (Failure& failure) {
    failure.span = name.span;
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
  check_text_size(statement, snapshot.options);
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
  if (is_view && (had_namesake ? !outline.if_not_exists : outline.lists_columns || !outline.query.known()))
    check_view_can_be_read(catalog, outline.changes[0].name, options, *snapshot.rules);
}

void check_passed_over(std::string_view statement, const Outline& outline, const Snapshot& snapshot) {
  check_text_size(statement, snapshot.options);
  Arena arena;
  const Workspace workspace(arena);
  const Scanned scanned = Scanner(statement, outline.begin).next_statement();
  const List<Token> tokens = scanned.tokens.list();
  // Privileges have the names of statements.
  bool lists_privileges = scanned.is_word(tokens[0], "GRANT") || scanned.is_word(tokens[0], "REVOKE");
  for (size_t i = 1; i < tokens.size(); ++i) {
    const std::string_view word = scanned.text_of(tokens[i].span);
    lists_privileges = lists_privileges && !is_one_of(word, "TO FROM");
    // A name may follow a dot, and SHARE UPDATE is a mode of LOCK.
    if (lists_privileges || !is_one_of(word, "SELECT INSERT UPDATE DELETE CREATE ALTER DROP") ||
        is_one_of(scanned.text_of(tokens[i - 1].span), ". SHARE"))
      continue;
    fail(Code::Syntax, tokens[i].span, format("unexpected {}", word), "end the statement before it with ;");
  }
}

}  // namespace tufa::core
