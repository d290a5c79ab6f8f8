#include "check/file_statements.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/errors.h"
#include "catalog/ddl/cursor.h"
#include "catalog/ddl/script.h"
#include "check/savepoints.h"

namespace tufa::core {
namespace {

void mark_rollbacks(std::vector<FileStatement>& statements) {
  Savepoints<size_t> savepoints;
  // The first statement of each run that is undone, and its rollback. An outer one takes in those within it.
  std::vector<std::pair<size_t, size_t>> undone;
  for (FileStatement& statement : statements) {
    const std::optional<size_t> start = savepoints.follow(statement.outline.transaction, statement.index);
    if (!start) continue;
    statement.rolls_back_to = start;
    statements[*start].is_rolled_back_to = true;
    while (!undone.empty() && undone.back().first >= *start) undone.pop_back();
    undone.emplace_back(*start, statement.index);
  }
  for (const auto& [start, rollback] : undone) {
    for (size_t i = start + 1; i < rollback; ++i) statements[i].undone_from = start;
  }
}

}  // namespace

std::vector<FileStatement> split_file(const SqlFile& file, size_t position) {
  StatementReader reader;
  reader.feed(file.text);
  reader.finish();
  PendingOptions options;
  std::vector<FileStatement> statements;
  while (std::optional<Statement> statement = reader.next()) {
    StatementWithOptions sql = options.pass(std::exchange(statement->text, {}));
    Outline outline = outline_of(sql.text);
    statements.push_back({position, statements.size(), std::move(*statement), std::move(sql), std::move(outline)});
  }
  mark_rollbacks(statements);
  return statements;
}

std::vector<LoadedView> loaded_views(const SqlFile& file, size_t position, const Catalog& catalog) {
  Arena arena;
  const Workspace workspace(arena);
  const Script script = split_script(file.text);
  std::vector<LoadedView> views;
  std::unordered_set<const Table*> claimed;
  // From the end, since a later statement may have replaced a view.
  for (const ScriptStatement& statement : script.statements | std::views::reverse) {
    if (statement.is_undone || !is_one_of(statement.verb, "CREATE") || !is_one_of(statement.object, "VIEW")) continue;
    const size_t size = statement.span.end - statement.span.begin;
    std::string scannable = script.text.substr(statement.span.begin, size);
    Outline outline = outline_of(scannable);
    if (outline.kind != Outline::Kind::CreateView) continue;
    const List<Name> path = outline.changes[0].name.path();
    const bool is_rewritten = statement.is_surely_mysql || statement.has_modifier("ALGORITHM DEFINER SQL RECURSIVE");
    const auto is_it = [&](const Table* table) {
      const bool is_elsewhere = path.size() == 2 && table->path.size() == 2 && !(table->path[0] == path[0]);
      if (table->view.empty() || is_elsewhere || claimed.contains(table)) return false;
      return is_rewritten ||
             (outline.query.known() &&
              table->view == scannable.substr(outline.query.begin, outline.query.end - outline.query.begin));
    };
    const std::vector<const Table*> named = catalog.tables_named(path.back());
    const auto found = std::ranges::find_if(named, is_it);
    if (found == named.end()) continue;
    claimed.insert(*found);
    views.push_back(
        {{position, statement.span.begin, {}, {file.text.substr(statement.span.begin, size)}, std::move(outline)},
         std::move(scannable),
         *found});
  }
  std::ranges::reverse(views);
  TextPosition place;
  size_t offset = 0;
  for (LoadedView& each : views) {
    const size_t begin = each.statement.index;
    place.advance(std::string_view(file.text).substr(offset, begin - offset));
    offset = begin;
    each.statement.start = {{}, place.line, place.column};
  }
  return views;
}

}  // namespace tufa::core
