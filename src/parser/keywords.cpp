#include "parser/keywords.h"

#include <array>

namespace tufa::core {
namespace {

#define TUFA_TOKEN_TEXT(name, text) text,
constexpr auto spellings = std::to_array<std::string_view>({"the end of the query", TUFA_TOKENS(TUFA_TOKEN_TEXT)});
#undef TUFA_TOKEN_TEXT

constexpr std::string_view unreserved_words =
    "ANTI APPROXIMATE ASOF ASYMMETRIC AT BIGINT BINARY BLOB BOOL BOOLEAN BOTH BY BYTEA BYTES CENTURY CHAR CHARACTER "
    "COLLATE CREATE CURRENT CURRENT_DATE CURRENT_TIMESTAMP DATE DATETIME DAY DAYS DEC DECADE DECIMAL DOUBLE DOW DOY "
    "EPOCH "
    "ESCAPE EXCLUDE FILTER FIRST FLOAT FLOAT4 FLOAT8 FOLLOWING GROUPING GROUPS HOUR HOURS IGNORE INSERT INT INT2 INT4 "
    "INT8 "
    "INTEGER INTERVAL ISNULL ISODOW ISOYEAR LAMBDA LAST LEADING LONG MAP MATCH_CONDITION MATERIALIZED MICROSECOND "
    "MICROSECONDS MILLENNIUM MILLISECOND MILLISECONDS MINUS MINUTE MINUTES MONTH MONTHS NEXT NO NOTNULL NULLS NUMERIC "
    "ONLY ORDINALITY OTHERS OVER PARTITION PIVOT PLACING PRECEDING PRECISION QUARTER QUARTERS RANGE REAL RECURSIVE "
    "RENAME REPLACE RESPECT ROW ROWS SECOND SECONDS SEMI SETS SIMILAR SMALLINT STRING SYMMETRIC TEXT TIES TIME "
    "TIMESTAMP TINYINT TO TRAILING TRY_CAST UNBOUNDED UNKNOWN UNPIVOT VARBINARY VARCHAR VARYING WEEK WEEKS WITHIN "
    "WITHOUT YEAR YEARS ZONE ";

struct Entry {
  const char* text = nullptr;
  uint32_t hash = 0;
  uint8_t size = 0;
  Tok kind = Tok::FINISH;
};

constexpr size_t table_size = 1024;
constexpr size_t home_of(uint32_t hash) { return (hash * 0x9E3779B1U) >> 22; }

constexpr auto keyword_table = [] {
  std::array<Entry, table_size> entries{};
  const auto add = [&](std::string_view word, Tok kind) {
    const uint32_t hash = Name(word).hash;
    size_t index = home_of(hash);
    while (entries[index].size != 0) index = (index + 1) % table_size;
    entries[index] = {word.data(), hash, static_cast<uint8_t>(word.size()), kind};
  };
  for (size_t i = 0; i < spellings.size(); ++i) {
    if (is_reserved(static_cast<Tok>(i))) add(spellings[i], static_cast<Tok>(i));
  }
  for (size_t begin = 0, end = 0; end < unreserved_words.size(); ++end) {
    if (unreserved_words[end] != ' ') continue;
    add(unreserved_words.substr(begin, end - begin), Tok::NAME);
    begin = end + 1;
  }
  return entries;
}();

}  // namespace

std::string_view spelling_of(Tok kind) { return spellings[static_cast<size_t>(kind)]; }

std::optional<Tok> find_keyword(const Name& word) {
  for (size_t index = home_of(word.hash); keyword_table[index].size != 0; index = (index + 1) % table_size) {
    const Entry& entry = keyword_table[index];
    if (entry.hash == word.hash && word.is({entry.text, entry.size})) return entry.kind;
  }
  return std::nullopt;
}

}  // namespace tufa::core
