#include "binder/built.h"

#include "binder/bind.h"
#include "parser/request.h"
#include "plan/rename.h"

namespace tufa::core {
namespace {

BoundSyntax* new_bound_syntax(Span span, ast::Exprs args) {
  return make<BoundSyntax>(
      BoundSyntax{{.kind = ast::Expr::Kind::Operator, .op = Op::Column, .span = span, .args = args}});
}

// A builder names no column, so this does what binding a name would have.
void note_built_columns(const Expr& value, Block& reader) {
  for (Block* block = &reader; block != nullptr; block = block->scope.outer) {
    block->outer_references |= block->built_input != nullptr ? value.columns - *block->built_input : value.columns;
    // The column is still in the plan, where it would take the place of the outer one that may have been meant.
    if (block->built_hidden != nullptr && value.columns.intersects(*block->built_hidden)) {
      const ColumnId hidden = (value.columns & *block->built_hidden).first();
      fail(Code::UnknownColumn, {},
           format("the input has dropped column {}", excerpt(reader.query.column(hidden).name)),
           "for an outer query's column, make the subquery from a copy()");
    }
  }
}

Parsed parse_scanned(const Scanned& text, Query& query) {
  const auto first_slot = static_cast<Slot>(query.literals.values().size());
  for (const Value& literal : text.literals) query.literals.constant(literal);
  return parse_query(text, 0, first_slot, query.options.nesting);
}

Scanned scan_one_statement(std::string_view sql, const Query& query) {
  check_text_size(sql, query.options);
  Scanner scanner(keep(sql));
  Scanned text = scanner.next_statement();
  const auto rest = static_cast<uint32_t>(scanner.position());
  if (!scanner.at_end()) fail(Code::Syntax, {rest, rest + 1}, "there is more than one statement");
  text.has_exact_names = query.options.exact_quoted_names;
  return text;
}

}  // namespace

const ast::Expr* as_syntax(const Expr* value, Span span) {
  BoundSyntax* syntax = new_bound_syntax(span, {});
  syntax->value = value;
  return syntax;
}

const ast::Expr* bound_later(const ast::Expr* syntax, BindNoting bind, Type& noted) {
  BoundSyntax* later = new_bound_syntax(syntax->span, keep({syntax}));
  later->bind = bind;
  later->noted = &noted;
  return later;
}

const ast::Expr* with_parameters(const ast::Expr* syntax, ast::Exprs parameters) {
  BoundSyntax* later = new_bound_syntax(syntax->span, keep({syntax}));
  later->parameters = parameters;
  return later;
}

const Expr* bind_bound_syntax(const ast::Expr& syntax, Block& block) {
  const auto& own = static_cast<const BoundSyntax&>(syntax);
  Binding& binding = block.scope.binding;
  if (own.value != nullptr) {
    if (binding.is_building && !own.span.known()) note_built_columns(*own.value, block);
    return own.value;
  }
  if (own.bind != nullptr) return own.bind(*own.args[0], *own.noted, block);
  const ast::Exprs outer = std::exchange(binding.parameters, own.parameters);
  const Expr* value = bind_expr(*own.args[0], block);
  binding.parameters = outer;
  return value;
}

const ast::Query* as_syntax(const Bound& bound, bool is_copied) {
  return make<BuiltQuery>(BuiltQuery{{.kind = ast::Query::Kind::Built}, nullptr, bound, is_copied});
}

Bound bind_built_query(const ast::Query& syntax, Scope scope) {
  const auto& built = static_cast<const BuiltQuery&>(syntax);
  if (built.make != nullptr) return (*built.make)(scope);
  return built.is_copied ? copy_of(built.bound, scope.binding.query) : built.bound;
}

Bound copy_of(const Bound& bound, Query& query) {
  Vec<ColumnId> new_ids(query.column_count(), 0);
  Vec<Renaming> renamings;
  for (const ColumnId id : columns_defined_in(*bound.plan))
    renamings.push_back({id, new_ids[id] = query.copy_column(id)});
  Vec<OutputColumn> columns(bound.columns);
  for (OutputColumn& column : columns) column.id = new_ids[column.id];
  Vec<SortKey> order(bound.order);
  for (SortKey& key : order) key.value = query.reference(new_ids[key.value->id]);
  return {rename_everywhere(*bound.plan, renamings.list(), query), columns.list(), order.list()};
}

Parsed parse_fixed_query(std::string_view sql, Query& query) {
  return parse_scanned(scan_one_statement(sql, query), query);
}

// The grammar reads queries, so the expression is read as the condition of one.
ParsedExpr parse_fixed_expr(std::string_view sql, Query& query) {
  Scanned text = scan_one_statement(sql, query);
  Vec<Token> tokens;
  for (const Tok word : {Tok::SELECT, Tok::NULL_, Tok::WHERE})
    tokens.push_back({.kind = word, .keyword = true, .span = {0, 0}});
  tokens.append(text.tokens.list());
  for (uint32_t position = 0; position < tokens.size(); ++position) {
    if (tokens[position].mask == 0) tokens[position].slot = position;
  }
  text.tokens = std::move(tokens);
  const Parsed parsed = parse_scanned(text, query);
  const ast::Query& read = *parsed.query;
  if (read.kind != ast::Query::Kind::Select || !read.select->group_by.empty() || read.select->group_by_all ||
      read.select->having != nullptr || read.select->qualify != nullptr || !read.select->windows.empty() ||
      !read.order.empty() || read.limit != nullptr || read.offset != nullptr)
    fail(Code::Syntax, read.span, "this is more than one expression");
  return {read.select->where, parsed};
}

}  // namespace tufa::core
