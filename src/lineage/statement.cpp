#include "lineage/statement.h"

#include "binder/binder.h"
#include "binder/references.h"
#include "catalog/ddl/views.h"
#include "lineage/trace.h"

namespace tufa::core {
namespace {

struct ViewStatement {
  List<Name> path;
  bool is_temporary;
  List<TableColumn> columns = {};
  Span name_span = {};     // With the names of the columns.
  Scanned statement = {};  // Without any clause that follows the query, such as WITH CHECK OPTION.
  size_t query_token = 0;
};

Scanned up_to_end_of_query(DdlCursor in) {
  const Scanned& whole = in.statement();
  const size_t begin = in.peek().span.begin;
  const size_t end = begin + read_query_text(in, false).size();
  const auto is_kept = [&](const Token& token) { return token.span.end <= end || token.kind == Tok::FINISH; };
  return {whole.text, Vec<Token>(filter_list(whole.tokens.list(), is_kept)), Vec<Value>(whole.literals.list())};
}

std::optional<ViewStatement> read_view_statement(const Scanned& statement) {
  DdlCursor in(statement);
  if (!in.take({"CREATE"})) return std::nullopt;
  in.take({"OR", "REPLACE"});
  const bool is_temporary = in.take_any("TEMP TEMPORARY");
  in.take({"MATERIALIZED"});
  if (!in.take({"VIEW"})) return std::nullopt;
  in.take({"IF", "NOT", "EXISTS"});
  const Span start = in.peek().span;
  ViewStatement view{in.path(), is_temporary};
  if (in.peek().kind == Tok::OPEN) view.columns = read_column_names(in);
  view.name_span = in.since(start);
  if (in.take(Tok::WITH)) in.skip();
  in.expect(Tok::AS);
  view.statement = up_to_end_of_query(in);
  view.query_token = in.position();
  return view;
}

// Rights on what is replaced are kept under the catalog's spelling. What is temporary replaces nothing that lasts.
std::string name_of_created(List<Name> path, bool is_temporary, const Catalog& catalog, Span span) {
  const Table* old = is_temporary ? nullptr : find_namesake(path, catalog, span);
  return qualified_name(old != nullptr ? old->path : path);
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
  if (const WriteTarget* write = query.write; write != nullptr && write->mode == WriteMode::Insert) {
    lineage.target = {Lineage::Target::Kind::Insert, qualified_name(write->table->path)};
  } else if (write != nullptr) {
    lineage.target = {Lineage::Target::Kind::CreateTable,
                      name_of_created(write->table->path, write->temporary, catalog, parsed.write->table_span())};
  }
  return lineage;
}

Lineage lineage_of_view(const ViewStatement& view, const Catalog& catalog, const Options& options) {
  const Parsed parsed = parse_query(view.statement, view.query_token, 0, options.nesting);
  Lineage lineage = bind_and_trace(parsed, view.statement, catalog, options);
  lineage.target = {Lineage::Target::Kind::CreateView,
                    name_of_created(view.path, view.is_temporary, catalog, view.name_span)};
  if (view.columns.size() > lineage.columns.size()) {
    fail(Code::InvalidQuery, view.name_span,
         format("{} has {} columns, but {} names for them", excerpt(lineage.target->name), lineage.columns.size(),
                view.columns.size()));
  }
  for (size_t i = 0; i < view.columns.size(); ++i) lineage.columns[i].name = view.columns[i].name.text;
  return lineage;
}

}  // namespace

Lineage lineage_of(const Request& request, const Catalog& catalog, const Options& options) {
  if (const std::optional<ViewStatement> view = read_view_statement(request.statement))
    return lineage_of_view(*view, catalog, options);
  const Parsed parsed = parse_statement(request.statement, request.first_token, options.nesting);
  return bind_and_trace(parsed, request.statement, catalog, options);
}

}  // namespace tufa::core
