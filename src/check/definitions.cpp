#include "check/definitions.h"

#include <algorithm>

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

void apply_definition(Catalog& catalog, std::string_view statement, const Outline& outline, const Snapshot& snapshot) {
  check_text_size(statement, snapshot.options);
  Arena arena;
  const Workspace workspace(arena, static_cast<size_t>(snapshot.options.stack_bytes));
  const Options options = apply_options(scan_request(statement), snapshot.options).options;
  const bool is_view = outline.kind == Outline::Kind::CreateView;
  const bool had_namesake = is_view && catalog.find_exactly(outline.changes[0].name.path()) != nullptr;
  load_ddl(catalog, statement);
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
    const auto is_it = [&](std::string_view word) { return scanned.is_word(tokens[i], word); };
    lists_privileges = lists_privileges && !is_it("TO") && !is_it("FROM");
    if (lists_privileges || tokens[i - 1].kind == Tok::DOT ||
        std::ranges::none_of(std::array{"SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP"}, is_it) ||
        // LOCK TABLE t IN SHARE UPDATE EXCLUSIVE MODE
        scanned.is_word(tokens[i - 1], "SHARE"))
      continue;
    fail(Code::Syntax, tokens[i].span, format("unexpected {}", scanned.text_of(tokens[i].span)),
         "end the statement before it with ;");
  }
}

}  // namespace tufa::core
