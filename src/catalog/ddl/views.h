#pragma once

#include "catalog/ddl/cursor.h"
#include "catalog/ddl/history.h"

// The text of a view is read when a query uses it, so that one view in another engine's SQL spoils nothing else.
namespace tufa::core {

// From the opening parenthesis on.
List<TableColumn> read_column_names(DdlCursor& in);
// The rest of the statement, without the clauses that may follow a query, such as WITH CHECK OPTION.
std::string_view read_query_text(DdlCursor& in, bool is_mysql);
// The tokens up to position `end`, as a query with MySQL's meaning. What has no translation is refused.
std::string translate_mysql_query(DdlCursor& in, size_t end);

// The names that stand where a table may, found by the tokens alone. Those of WITH clauses are left out.
List<List<Name>> names_in_from(std::string_view query);
// Those of them that mean a table now.
List<ViewSource> sources_of(History& history, std::string_view query);

}  // namespace tufa::core
