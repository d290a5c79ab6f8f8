#include "emit/dialects/dialect_writer.h"

namespace tufa::core {
namespace {

[[noreturn]] void refuse_in(Target target, std::string_view what, std::string_view hint) {
  refuse({}, format("{} in the SQL of {}", what, name_of(target)), hint);
}

}  // namespace

void DialectWriter::cannot_say(std::string_view what, std::string_view hint) const { refuse_in(target, what, hint); }

std::string DialectWriter::count(const Expr& expr) {
  if (expr.op != Op::Literal) return text(expr, Level::Atom);
  if (target != Target::DuckDb && target != Target::Postgres && value_of(expr).exact > INT32_MAX)
    cannot_say("a LIMIT or OFFSET of more than 31 bits");
  return to_string(value_of(expr), expr.type);
}

std::string DialectWriter::expand(std::string_view pattern, const Function* function, Exprs args, Type result,
                                  const Parts& parts) {
  std::string sql;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      sql += pattern[i];
      continue;
    }
    switch (const char code = pattern[++i]) {
      case '$': sql += code; break;
      case '*': sql += join(args, ", ", [&](const Expr* arg) { return argument(*arg, Level::Any, function); }); break;
      case '<': sql += parts.prefix; break;
      case '>': sql += parts.inner_suffix; break;
      case '@': sql += parts.suffix; break;
      case 'T': sql += type_name(result); break;
      case 'O': sql += "ORDER BY " + keys(parts.order.empty() ? keep({SortKey{args[0]}}) : parts.order); break;
      case 'P': sql += format("{:.12g}", 100 * value_of(*args[1]).to_double()); break;
      default: sql += argument(*args[static_cast<size_t>(code - '1')], Level::Atom, function);
    }
  }
  // A pattern that repeats an argument doubles it at each level of nesting.
  if (static_cast<int64_t>(sql.size()) > options_.planning_bytes / 8)
    fail(Code::LimitExceeded, {}, "the SQL of an expression is too long to write");
  return sql;
}

std::string quoted_name(std::string_view name, Target target) {
  if (target != Target::Spark) return quote(name, '"');
  if (name.find("${") != std::string_view::npos)
    refuse_in(target, format("the name {}", excerpt(name)), "Spark would take ${ for a variable");
  return quote(name, '`');
}

std::string stored_name(const Name& name, Target target) {
  return quoted_name(target == Target::Postgres && name.is_bare ? lower(name.text) : name.text, target);
}

}  // namespace tufa::core
