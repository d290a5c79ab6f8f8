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

// Writing one again for each use would double the work at each level of nesting, and a long one would double the SQL.
std::vector<DialectWriter::Repeated> DialectWriter::repeated_arguments(std::string_view pattern,
                                                                       const Function* function, Exprs args) {
  constexpr size_t few_terms = 8;
  constexpr size_t long_sql = 1000;
  std::vector<Repeated> repeated;
  if (std::ranges::all_of(args, [](const Expr* arg) { return arg->size < few_terms; })) return repeated;
  std::vector<int> uses(args.size());
  for (size_t i = 0; i + 1 < pattern.size(); ++i) {
    if (pattern[i] != '$') continue;
    const char code = pattern[++i];
    if (code == '*') std::ranges::for_each(uses, [](int& count) { ++count; });
    if (is_digit(code)) ++uses[static_cast<size_t>(code - '1')];
  }
  const bool can_name = !dialect_.let.empty() && !pattern.starts_with(' ') &&
                        (function == nullptr || function->kind == Function::Kind::Scalar);
  repeated.resize(args.size());
  for (size_t i = 0; i < args.size(); ++i) {
    if (uses[i] < 2 || args[i]->size < few_terms) continue;
    repeated[i].sql = argument(*args[i], Level::Atom, function);
    if (can_name && args[i]->op != Op::Lambda && repeated[i].sql.size() > long_sql)
      repeated[i].name = format("once_{}", i + 1);
  }
  return repeated;
}

std::string DialectWriter::expand(std::string_view pattern, const Function* function, Exprs args, Type result,
                                  const Parts& parts) {
  const std::vector<Repeated> repeated = repeated_arguments(pattern, function, args);
  const auto use = [&](size_t index, Level level) {
    if (repeated.empty() || repeated[index].sql.empty()) return argument(*args[index], level, function);
    const auto& [written, name] = repeated[index];
    if (!name.empty()) return name;
    Workspace::charge(written.size());
    const bool has_spare_brackets =
        level == Level::Any && level_of(*args[index]) < Level::Atom && written.ends_with(')');
    return has_spare_brackets ? written.substr(1, written.size() - 2) : written;
  };
  std::string sql;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      sql += pattern[i];
      continue;
    }
    switch (const char code = pattern[++i]) {
      case '$': sql += code; break;
      case '*':
        for (size_t index = 0; index < args.size(); ++index)
          sql.append(index > 0 ? ", " : "") += use(index, Level::Any);
        break;
      case '<': sql += parts.prefix; break;
      case '>': sql += parts.inner_suffix; break;
      case '@': sql += parts.suffix; break;
      case '/': sql += dialect_.integer_division; break;
      case 'N': sql += lower(parts.name); break;
      case 'U': sql += quote(lower(parts.unit), '\''); break;
      case 'T': sql += type_name(result); break;
      case 'O': sql += "ORDER BY " + keys(parts.order.empty() ? keep({SortKey{args[0]}}) : parts.order); break;
      case 'P': sql += format("{:.12g}", 100 * value_of(*args[1]).to_double()); break;
      default: sql += use(static_cast<size_t>(code - '1'), Level::Atom);
    }
  }
  for (const auto& [written, name] : repeated) {
    if (!name.empty()) sql = fmt::format(fmt::runtime(dialect_.let), written, name, sql);
  }
  if (static_cast<int64_t>(sql.size()) > options_.planning_bytes / 8)
    fail(Code::LimitExceeded, {}, "the SQL of an expression is too long to write");
  return sql;
}

}  // namespace tufa::core
