#pragma once

#ifdef TUFA_IN_DUCKDB_EXTENSION
#include <duckdb_extension.h>
DUCKDB_EXTENSION_EXTERN
#else
#include <duckdb.h>
#endif
#include <tufa/error.h>

#include <optional>
#include <string>
#include <vector>

// DuckDB's C API, with owners.
namespace engine {

// Ends one plan.
struct Failure {
  tufa::Error error;
};

[[noreturn]] inline void fail(std::string code, std::string message, std::string hint = {}) {
  throw Failure{{std::move(code), std::move(message), std::move(hint)}};
}

template <class T>
T checked(tufa::Result<T> result) {
  if (!result) throw Failure{result.error()};
  return std::move(result).value();
}

inline void checked(const tufa::Result<void>& result) {
  if (!result) throw Failure{result.error()};
}

// In an extension of DuckDB, each of its functions is a pointer that is set on loading. So this takes a reference.
template <class Handle, auto& destroy>
struct Owned {
  explicit Owned(Handle owned = {}) : handle(owned) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { destroy(&handle); }
  operator Handle() const { return handle; }

  Handle handle;
};

using LogicalType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;

inline bool is_valid(duckdb_vector vector, idx_t row) {
  return duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row);
}

template <class T>
T& item(duckdb_vector vector, idx_t row) {
  return static_cast<T*>(duckdb_vector_get_data(vector))[row];
}

inline std::string_view view_of(duckdb_string_t& text) {
  return {duckdb_string_t_data(&text), duckdb_string_t_length(text)};
}

inline std::string quoted(const std::string& text, char mark = '"') {
  std::string sql(1, mark);
  for (const char c : text) sql.append(c == mark ? 2 : 1, c);
  return sql + mark;
}

// Text, NULL, or a list of cells.
struct Cell {
  std::optional<std::string> text;
  std::optional<std::vector<Cell>> items;
};

using Rows = std::vector<std::vector<Cell>>;

inline Cell cell_at(duckdb_vector vector, idx_t row) {
  if (!is_valid(vector, row)) return {};
  if (duckdb_get_type_id(LogicalType(duckdb_vector_get_column_type(vector))) != DUCKDB_TYPE_LIST)
    return {std::string(view_of(item<duckdb_string_t>(vector, row)))};
  const auto [first, count] = item<duckdb_list_entry>(vector, row);
  std::vector<Cell> items;
  for (idx_t i = first; i < first + count; ++i) items.push_back(cell_at(duckdb_list_vector_get_child(vector), i));
  return {.items = std::move(items)};
}

class Connection {
 public:
  explicit Connection(duckdb_database database) {
    if (duckdb_connect(database, &connection_.handle) != DuckDBSuccess)
      fail("ENGINE_ERROR", "cannot connect to DuckDB");
  }

  operator duckdb_connection() const { return connection_; }

  void execute(const std::string& sql) { run(sql, nullptr); }
  // For a query whose columns are all VARCHAR, or lists of it.
  Rows query(const std::string& sql) {
    Rows rows;
    run(sql, &rows);
    return rows;
  }

 private:
  void run(const std::string& sql, Rows* rows) {
    if (sql.find('\0') != std::string::npos)
      fail("UNSUPPORTED_BY_WORKERS", "DuckDB's C API takes no SQL with a NUL in it");
    Owned<duckdb_result, duckdb_destroy_result> result;
    if (duckdb_query(connection_, sql.c_str(), &result.handle) != DuckDBSuccess)
      fail("ENGINE_ERROR", duckdb_result_error(&result.handle));
    while (rows != nullptr) {
      const Owned<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk(duckdb_fetch_chunk(result));
      if (chunk.handle == nullptr) break;
      for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk); ++row) {
        rows->emplace_back();
        for (idx_t column = 0; column < duckdb_data_chunk_get_column_count(chunk); ++column)
          rows->back().push_back(cell_at(duckdb_data_chunk_get_vector(chunk, column), row));
      }
    }
  }

  Owned<duckdb_connection, duckdb_disconnect> connection_;
};

}  // namespace engine
