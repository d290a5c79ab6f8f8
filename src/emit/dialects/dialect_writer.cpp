#include "emit/dialects/dialect_writer.h"

namespace tufa::core {

std::string DialectWriter::count(const Expr& expr) {
  if (expr.op != Op::Literal) return text(expr, Level::Atom);
  if (!dialect_.has_64_bit_limits && value_of(expr).exact > INT32_MAX)
    cannot_say("a LIMIT or OFFSET of more than 31 bits");
  return to_string(value_of(expr), expr.type);
}

std::string DialectWriter::pattern_text(const Pattern& pattern, Exprs args) const {
  if (pattern.write == nullptr) return std::string(pattern.text);
  Vec<Type> types;
  Vec<const Value*> constants;
  for (const Expr* arg : args) {
    types.push_back(arg->type);
    constants.push_back(arg->op == Op::Literal ? &value_of(*arg) : nullptr);
  }
  return pattern.write({types.list(), constants.list(), {}});
}

std::string_view DialectWriter::sketch_pattern(const Function& function) const {
  for (const EnginePattern& each : function.engine_sql.value_or(List<EnginePattern>())) {
    if (each.engine == name_of(dialect_.target)) return each.pattern;
  }
  cannot_say(
      function.name,
      "it cannot read the cube's sketch: make it a --reader of the cube, or SET skipPlannerRules = 'AnswerFromCube'");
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
      case '/': sql += dialect_.integer_division; break;
      case 'N': sql += lower(parts.name); break;
      case 'U': sql += quote(lower(parts.unit), '\''); break;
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

}  // namespace tufa::core
