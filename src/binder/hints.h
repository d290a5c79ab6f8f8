#pragma once

#include "parser/ast.h"
#include "plan/query.h"

namespace tufa::core {

// `plan` with the hints of its SELECT on the operators that they are for. `nested` are the plans of its subqueries,
// which only a hint for set operations reaches.
const Node* with_hints(const Node* plan, List<ast::Hint> hints, Nodes nested, Span span, Query& query);

// The table as a scan with these hints may take it to be laid out.
const Table* hinted_table(const Table& table, List<ast::Hint> hints, Span span, Query& query);

// For hints that stand where they can have no effect.
void ignore_hints(List<ast::Hint> hints, std::string_view why, Query& query);

}  // namespace tufa::core
