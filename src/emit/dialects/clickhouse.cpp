#include "emit/dialects/sql_dialect.h"

namespace tufa::core {

constexpr SqlDialect clickhouse_dialect{.target = Target::ClickHouse, .title = "ClickHouse"};

}  // namespace tufa::core
