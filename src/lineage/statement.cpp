#include "lineage/statement.h"

#include "binder/binder.h"
#include "binder/references.h"
#include "catalog/ddl_cursor.h"
#include "lineage/trace.h"

namespace tufa::core {
namespace {

// What stands before the query in a CREATE VIEW.
struct ViewHeading {
  List<Name> path;
  Vec<ast::Identifier> columns = {};
  size_t query_token = 0;
};

std::optional<ViewHeading> read_view_heading(const Scanned& statement) {
  DdlCursor in(statement);
  if (!in.take({"CREATE"})) return std::nullopt;
  in.take({"OR", "REPLACE"});
  for (const std::string_view word : {"TEMP", "TEMPORARY", "MATERIALIZED"}) in.take({word});
  if (!in.take({"VIEW"})) return std::nullopt;
  in.take({"IF", "NOT", "EXISTS"});
  ViewHeading heading{in.path()};
  if (in.take(Tok::OPEN)) {
    do {
      const Span span = in.peek().span;
      heading.columns.push_back({in.name(), span});
    } while (in.take(Tok::COMMA));
    in.expect(Tok::CLOSE);
  }
  if (in.take(Tok::WITH)) in.skip();
  in.expect(Tok::AS);
  heading.query_token = in.position();
  return heading;
}

// The statement up to any WITH DATA or WITH CHECK OPTION.
Scanned without_view_options(const Scanned& statement) {
  Scanned rest{statement.text, Vec<Token>(statement.tokens.list()), Vec<Value>(statement.literals.list())};
  const auto drop_ending = [&](std::initializer_list<std::string_view> words) {
    if (rest.tokens.size() <= words.size()) return;
    const size_t first = rest.tokens.size() - 1 - words.size();
    const auto is_word = [&](const Token& token, std::string_view word) { return rest.is_word(token, word); };
    if (!std::ranges::equal(rest.tokens.list().subspan(first, words.size()), words, is_word)) return;
    rest.tokens[first] = rest.tokens.back();
    rest.tokens.truncate(first + 1);
  };
  drop_ending({"WITH", "DATA"});
  drop_ending({"WITH", "NO", "DATA"});
  drop_ending({"WITH", "CHECK", "OPTION"});
  drop_ending({"WITH", "LOCAL", "CHECK", "OPTION"});
  drop_ending({"WITH", "CASCADED", "CHECK", "OPTION"});
  return rest;
}

Lineage bind_and_trace(const Parsed& parsed, const Scanned& statement, const Catalog& catalog, const Options& options) {
  References references;
  Query query(options);
  query.references = &references;
  query.literals = Literals(statement.literals.list(), false);
  // Nothing is placed, so a target's layout is no reason to refuse a write.
  query.options.single_node = true;
  bind(parsed, catalog, query);
  Lineage lineage = trace_lineage(query);
  if (const WriteTarget* write = query.write) {
    using enum Lineage::Target::Kind;
    lineage.target = {write->mode == WriteMode::Insert ? Insert : CreateTable, qualified_name(write->table->path)};
  }
  return lineage;
}

Lineage lineage_of_view(const ViewHeading& view, const Scanned& statement, const Catalog& catalog,
                        const Options& options) {
  const Scanned definition = without_view_options(statement);
  Lineage lineage =
      bind_and_trace(parse_query(definition, view.query_token, 0, options.nesting), definition, catalog, options);
  lineage.target = {Lineage::Target::Kind::CreateView, qualified_name(view.path)};
  if (view.columns.size() > lineage.columns.size()) {
    fail(Code::InvalidQuery, view.columns[lineage.columns.size()].span,
         format("{} has {} columns, but {} names for them", excerpt(lineage.target->name), lineage.columns.size(),
                view.columns.size()));
  }
  for (size_t i = 0; i < view.columns.size(); ++i) lineage.columns[i].name = view.columns[i].name.text;
  return lineage;
}

}  // namespace

Lineage lineage_of(const Request& request, const Catalog& catalog, const Options& options) {
  if (const std::optional<ViewHeading> view = read_view_heading(request.statement))
    return lineage_of_view(*view, request.statement, catalog, options);
  const Parsed parsed = parse_statement(request.statement, request.first_token, options.nesting);
  return bind_and_trace(parsed, request.statement, catalog, options);
}

}  // namespace tufa::core
