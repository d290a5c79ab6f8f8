#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/time_zones.h"
#include "types/date_part.h"
#include "types/registry.h"
#include "types/time_format.h"

// Calls that stand for other expressions.
namespace tufa::core {
namespace {

void require_arguments(const ast::Expr& syntax, const Function& function, size_t count) {
  if (syntax.args.size() == count) return;
  fail(Code::BadCall, syntax.span, format("{} takes {} argument{}", function.name, count, count == 1 ? "" : "s"),
       format("expected {}", join(describe_signatures(function), " or ")));
}

const Expr* call_builtin(std::string_view name, std::initializer_list<const Expr*> args, Span span, Query& query) {
  return make_call(keep({&builtin(name)}), keep(args), span, query);
}

// As a CASE, it evaluates only the branch that a row takes.
const Expr* bind_if(const ast::Expr& syntax, const Function& function, Block& block) {
  require_arguments(syntax, function, 3);
  const ast::Exprs parts = keep<const ast::Expr*>({nullptr, syntax.args[0], syntax.args[1], syntax.args[2]});
  return bind_expr(*make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Case, .span = syntax.span, .args = parts}),
                   block);
}

const Expr* bind_date(const ast::Expr& syntax, const Function& function, Block& block) {
  require_arguments(syntax, function, 1);
  return explicit_cast(bind_expr(*syntax.args[0], block), TypeId::Date, block.query, syntax.span);
}

const Expr* bind_date_add(const ast::Expr& syntax, const Function& function, Block& block) {
  if (syntax.args.size() == 3) {
    fail(Code::BadCall, syntax.span, "DATE_ADD takes a date and an interval",
         "write d + n * INTERVAL '1' DAY, or TIMESTAMPADD(DAY, n, d)");
  }
  require_arguments(syntax, function, 2);
  const Expr* start = bind_expr(*syntax.args[0], block);
  if (is_string_literal(*start)) start = coerce(start, TypeId::Timestamp, block.query, syntax.span);
  return arithmetic(Op::Add, start, bind_expr(*syntax.args[1], block), syntax.span, block.query);
}

// A bare word is a unit only if it is written out: `s` or `ms` is more likely a column.
const Expr* bind_date_part(const ast::Expr& syntax, const Function& function, Block& block) {
  require_arguments(syntax, function, 2);
  const ast::Expr& written = *syntax.args[0];
  const bool is_bare_unit = written.kind == ast::Expr::Kind::Name && written.path.size() == 1 &&
                            date_part_written_out(written.path[0].name.text);
  const Expr* unit =
      is_bare_unit ? block.query.text(keep(lower(written.path[0].name.text))) : bind_expr(written, block);
  const bool is_null = unit->op == Op::Null;
  // DuckDB would compute it first, and the result's type would depend on its value.
  if (unit->op != Op::Literal && !is_null && unit->columns.empty() && unit->type.is(TypeId::Varchar))
    refuse(written.span, "a part of a date that is a parameter or is computed from constants",
           "write it as a literal, as in DATE_PART('day', d)");
  const Function& chosen = unit->op == Op::Literal ? builtin("EXTRACT") : function;
  return make_call(keep({&chosen}), keep({unit, bind_expr(*syntax.args[1], block)}), syntax.span, block.query);
}

// With one argument, it is the age at the start of today.
const Expr* bind_age(const ast::Expr& syntax, const Function& function, Block& block) {
  Exprs args = bind_all(syntax.args, block).list();
  if (args.size() == 1) args = keep({bind_clock({Name("CURRENT_DATE"), syntax.span}, block), args[0]});
  return make_call(keep({&function}), args, syntax.span, block.query);
}

const Expr* formatted_piece(const Expr* moment, const FormatPiece& piece, Span span, Query& query) {
  if (piece.pattern.empty()) return make_cast(call_builtin("QUARTER", {moment}, span, query), TypeId::Varchar);
  const Expr* text = call_builtin("STRFTIME", {moment, query.text(keep(piece.pattern))}, span, query);
  if (piece.letters != FormatPiece::Letters::AsWritten)
    text = call_builtin(piece.letters == FormatPiece::Letters::Upper ? "UPPER" : "LOWER", {text}, span, query);
  if (!piece.is_padded) return text;
  return call_builtin("RPAD", {text, query.integer(padded_name_length, TypeId::Integer), query.text(" ")}, span, query);
}

const Expr* bind_to_char(const ast::Expr& syntax, const Function& function, Block& block) {
  const Exprs args = map_list(bind_all(syntax.args, block).list(), [&](const Expr* arg) {
    return is_instant(arg->type) ? local_time(arg, block.query) : arg;
  });
  if (!args.empty() && args[0]->type.is_number())
    refuse(syntax.span, "TO_CHAR of a number", "use FORMAT, as in FORMAT('{:,.2f}', x)");
  const ResolvedCall call = resolve_call(keep({&function}), args, syntax.span, block.query);
  const std::vector<FormatPiece> pieces = translate_to_char_format(call.arguments.text(1), syntax.span);
  const Expr* moment = pieces.size() > 1 ? block.evaluated_once(call.args[0]) : call.args[0];
  Vec<const Expr*> texts;
  for (const FormatPiece& piece : pieces) texts.push_back(formatted_piece(moment, piece, syntax.span, block.query));
  return texts.size() == 1 ? texts[0] : make_expr(Op::Concat, TypeId::Varchar, texts.list());
}

const Expr* bind_to_date(const ast::Expr& syntax, const Function& function, Block& block) {
  Query& query = block.query;
  const ResolvedCall call = resolve_call(keep({&function}), bind_all(syntax.args, block).list(), syntax.span, query);
  const Expr* pattern = query.text(keep(translate_to_date_format(call.arguments.text(1), syntax.span)));
  return make_cast(call_builtin("STRPTIME", {call.args[0], pattern}, syntax.span, query), TypeId::Date);
}

struct SpecialCall {
  std::string_view name;
  const Expr* (*bind)(const ast::Expr& syntax, const Function& function, Block& block);
};

constexpr auto special_calls = std::to_array<SpecialCall>({
    {"IF", bind_if},
    {"DATE", bind_date},
    {"DATE_ADD", bind_date_add},
    {"DATE_PART", bind_date_part},
    {"AGE", bind_age},
    {"TO_CHAR", bind_to_char},
    {"TO_DATE", bind_to_date},
});

}  // namespace

const Expr* bind_special_call(const ast::Expr& syntax, List<const Function*> candidates, Block& block) {
  const auto* special = std::ranges::find(special_calls, candidates[0]->name, &SpecialCall::name);
  if (special == special_calls.end()) refuse(syntax.span, candidates[0]->name);
  return special->bind(syntax, *candidates[0], block);
}

}  // namespace tufa::core
