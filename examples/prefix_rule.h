#pragma once

#include <tufa/tufa.h>

// x LIKE 'abc%' is STARTS_WITH(x, 'abc') where that % is the pattern's only wildcard.
inline tufa::Rule prefix_rule() {
  const auto rewrite = [](const tufa::Operator& filter, tufa::Rewriter& rewriter) {
    return rewriter.replace_expressions(filter, [&](const tufa::Expression& like) -> std::optional<tufa::Expression> {
      const std::vector<tufa::Expression> args = like.args();
      if (like.name() != "LIKE" || args.size() != 2 || args[1].name() != "LITERAL") return std::nullopt;
      const std::string pattern = rewriter.value_of(args[1]);
      if (!pattern.ends_with('%') || pattern.find_first_of("%_") != pattern.size() - 1) return std::nullopt;
      return rewriter.call("STARTS_WITH",
                           {args[0], rewriter.literal(pattern.substr(0, pattern.size() - 1), "VARCHAR")});
    });
  };
  return {.name = "LikeToPrefix", .phase = "PRUNE", .matches = "Filter", .rewrite = rewrite};
}
