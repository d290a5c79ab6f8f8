#pragma once

#include <array>

#include "binder/dialect.h"

// Pinot's scalar functions, where standard SQL lacks them or means something else by them.
namespace tufa::core {

// Another name, and the one that the definitions use.
inline constexpr auto pinot_synonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ARRAYCONCATDOUBLE", "ARRAY_CONCAT"},
    {"ARRAYCONCATFLOAT", "ARRAY_CONCAT"},
    {"ARRAYCONCATINT", "ARRAY_CONCAT"},
    {"ARRAYCONCATLONG", "ARRAY_CONCAT"},
    {"ARRAYCONCATSTRING", "ARRAY_CONCAT"},
    {"ARRAYCONTAINSINT", "ARRAY_CONTAINS"},
    {"ARRAYCONTAINSSTRING", "ARRAY_CONTAINS"},
    {"ARRAYDISTINCTSTRING", "ARRAYDISTINCTINT"},
    {"ARRAYELEMENTATDOUBLE", "ARRAYELEMENTATINT"},
    {"ARRAYELEMENTATFLOAT", "ARRAYELEMENTATINT"},
    {"ARRAYELEMENTATLONG", "ARRAYELEMENTATINT"},
    {"ARRAYINDEXOFSTRING", "ARRAYINDEXOFINT"},
    {"ARRAYREVERSEINT", "ARRAY_REVERSE"},
    {"ARRAYREVERSESTRING", "ARRAY_REVERSE"},
    {"ARRAYREMOVESTRING", "ARRAYREMOVEINT"},
    {"ARRAYUNIONSTRING", "ARRAYUNIONINT"},
    {"ARRAYSLICELONG", "ARRAYSLICEINT"},
    {"ARRAYSLICESTRING", "ARRAYSLICEINT"},
    {"ARRAYSORTINT", "ARRAY_SORT"},
    {"ARRAYSORTSTRING", "ARRAY_SORT"},
    {"ARRAYSOVERLAP", "ARRAY_HAS_ANY"},
    {"ARRAYSUMINT", "ARRAYSUMLONG"},
    {"BITSHIFTRIGHTLOGICAL", "BITSHIFTRIGHTUNSIGNED"},
    {"CODEPOINT", "UNICODE"},
    {"DIV", "DIVIDE"},
    {"DOW", "DAYOFWEEK"},
    {"DOY", "DAYOFYEAR"},
    {"DAYOFMONTH", "DAY"},
    {"MONTHOFYEAR", "MONTH"},
    {"WEEKOFYEAR", "WEEK"},
    {"YOW", "YEAROFWEEK"},
    {"DATEADD", "TIMESTAMPADD"},
    {"DATEDIFF", "TIMESTAMPDIFF"},
    {"EXTRACTBIT", "BITEXTRACT"},
    {"LEFTSUBSTR", "LEFT"},
    {"RIGHTSUBSTR", "RIGHT"},
    {"LEVENSHTEINDISTANCE", "LEVENSHTEIN"},
    {"SHA", "SHA1"},
    {"STRINGTOARRAY", "SPLIT"},
});

inline constexpr auto pinot_definitions = std::to_array<Definition>({
    // Numbers. ROUND makes buckets of time.
    {"ROUND(long n, long width)", "n / width * width"},
    {"ROUNDDECIMAL(double x)", "FLOOR(x) + CASE WHEN x - FLOOR(x) >= 0.5e0 THEN 1 ELSE 0 END"},
    // These two go by the shortest digits of x, so x is compared with the DOUBLE that is nearest to the boundary.
    {"ROUNDDECIMAL(double x, int32 n)",
     "CASE WHEN n < 0 THEN ROUND(x, n) WHEN ABS(x) * POWER(10, n) < 4e15 THEN SIGN(x) * (FLOOR(ABS(x) * POWER(10, n)) "
     "+ "
     "CASE WHEN ABS(x) >= (FLOOR(ABS(x) * POWER(10, n)) + 0.5e0) / POWER(10, n) THEN 1 ELSE 0 END) / POWER(10, n) "
     "ELSE x END"},
    {"TRUNCATE(double x, int32 n)",
     "CASE WHEN n < 0 THEN TRUNC(x, n) WHEN ABS(x) * POWER(10, n) < 4e15 THEN SIGN(x) * (ROUND(ABS(x) * POWER(10, n)) "
     "- "
     "CASE WHEN ABS(x) < ROUND(ABS(x) * POWER(10, n)) / POWER(10, n) THEN 1 ELSE 0 END) / POWER(10, n) ELSE x END"},
    {"LOG(double x)", "LN(x)"},
    {"DIVIDE(double a, double b)", "a / b"},
    {"DIVIDE(double a, double b, double otherwise)", "CASE WHEN b = 0 THEN otherwise ELSE a / b END"},
    {"INTDIV(double a, double b)", "CAST(FLOOR(a / b) AS BIGINT)"},
    {"NEGATE(any x)", "-x"},

    // NULL.
    {"ISNULL(any x)", "x IS NULL"},
    {"ISNOTNULL(any x)", "x IS NOT NULL"},
    {"ISDISTINCTFROM(any a, any b)", "a IS DISTINCT FROM b"},
    {"ISNOTDISTINCTFROM(any a, any b)", "a IS NOT DISTINCT FROM b"},

    // Bits. As in Java, a shift takes its count modulo the width, and drops the bits that leave.
    {"BITAND(integer a, integer b)", "a & b"},
    {"BITOR(integer a, integer b)", "a | b"},
    {"BITXOR(integer a, integer b)", "XOR(a, b)"},
    {"BITNOT(integer a)", "~a"},
    {"BITMASK(integer n)",
     "CASE WHEN n BETWEEN 0 AND 62 THEN CAST(1 AS BIGINT) << (n & 63) WHEN n = 63 THEN -9223372036854775808 "
     "WHEN n IS NOT NULL THEN 0 END"},
    {"BITEXTRACT(int32 a, integer n)",
     "CAST(CASE WHEN n BETWEEN 0 AND 31 THEN (a >> n) & 1 ELSE (a & n) * 0 END AS INTEGER)"},
    {"BITEXTRACT(long a, integer n)",
     "CAST(CASE WHEN n BETWEEN 0 AND 63 THEN (a >> n) & 1 ELSE (a & n) * 0 END AS INTEGER)"},
    {"BITSHIFTRIGHT(int32 a, int32 n)", "a >> (n & 31)"},
    {"BITSHIFTRIGHT(long a, int32 n)", "a >> (n & 63)"},
    {"BITSHIFTRIGHTUNSIGNED(int32 a, int32 n)",
     "CASE WHEN (n & 31) = 0 THEN a ELSE (a >> (n & 31)) & (2147483647 >> ((n & 31) - 1)) END"},
    {"BITSHIFTRIGHTUNSIGNED(long a, int32 n)",
     "CASE WHEN (n & 63) = 0 THEN a ELSE (a >> (n & 63)) & (9223372036854775807 >> ((n & 63) - 1)) END"},
    // The bits below the new sign are shifted, and then the sign is set.
    {"BITSHIFTLEFT(int32 a, int32 n)",
     "((a & (2147483647 >> (n & 31))) << (n & 31)) | (((a >> (31 - (n & 31))) & 1) * (-2147483647 - 1))"},
    {"BITSHIFTLEFT(long a, int32 n)",
     "((a & (9223372036854775807 >> (n & 63))) << (n & 63)) | (((a >> (63 - (n & 63))) & 1) * -9223372036854775808)"},

    // Text. Positions count from 0, and negative ones from the end.
    {"CONCAT(string a, string b)", "a || b"},
    {"CONCAT(string a, string b, string between_them)", "a || between_them || b"},
    {"SUBSTR(string s, int32 start)",
     "SUBSTRING(s, CASE WHEN start < 0 THEN GREATEST(LENGTH(s) + start, 0) ELSE start END + 1)"},
    {"SUBSTR(string s, int32 start, int32 stop)",
     "SUBSTRING(LEFT(s, CASE WHEN stop = -1 THEN LENGTH(s) ELSE stop END), "
     "CASE WHEN start < 0 THEN GREATEST(LENGTH(s) + start, 0) ELSE start END + 1)"},
    {"SUBSTRING(string s, positive start)", "SUBSTRING(s, start)"},
    {"SUBSTRING(string s, positive start, positive n)", "SUBSTRING(s, start, n)"},
    {"SUBSTRING(string s, int32 start)",
     "SUBSTRING(s, CASE WHEN start < 1 THEN GREATEST(LENGTH(s) + start, 1) ELSE start END)"},
    {"SUBSTRING(string s, int32 start, int32 n)",
     "SUBSTRING(LEFT(s, start - 1 + n), CASE WHEN start < 1 THEN GREATEST(LENGTH(s) + start, 1) ELSE start END)"},
    {"STRPOS(string s, string part)", "CAST(STRPOS(s, part) - 1 AS INTEGER)"},
    {"STRPOS(string s, string part, int32 n)",
     "CAST(CASE WHEN s || part || n IS NOT NULL THEN COALESCE(ARRAY_FILTER(RANGE(LENGTH(s)), i -> "
     "STARTS_WITH(SUBSTRING(s, i + 1), part))[CASE WHEN n > 0 THEN n END], -1) END AS INTEGER)"},
    {"STRRPOS(string s, string part)",
     "CAST(CASE WHEN NOT CONTAINS(s, part) THEN -1 "
     "ELSE LENGTH(s) - LENGTH(part) + 1 - STRPOS(REVERSE(s), REVERSE(part)) END AS INTEGER)"},
    {"STRCMP(string a, string b)",
     "CAST(COALESCE(ARRAY_FILTER(ARRAY_TRANSFORM(RANGE(LEAST(LENGTH(a), LENGTH(b))), i -> UNICODE(a[i + 1]) - "
     "UNICODE(b[i + 1])), gap -> gap <> 0)[1], LENGTH(a) - LENGTH(b)) AS INTEGER)"},
    {"HAMMINGDISTANCE(string a, string b)",
     "CAST(CASE WHEN LENGTH(a) <> LENGTH(b) THEN -1 ELSE CARDINALITY(ARRAY_FILTER(RANGE(LENGTH(a || b) / 2), i -> a[i "
     "+ 1] <> b[i + 1])) END AS INTEGER)"},
    {"LEFT(string s, int32 n)", "LEFT(s, CASE WHEN n < 0 THEN 0 ELSE n END)"},
    {"RIGHT(string s, int32 n)", "RIGHT(s, CASE WHEN n < 0 THEN 0 ELSE n END)"},
    {"LPAD(string s, int32 n, string pad)",
     "CASE WHEN LENGTH(s) >= n AND pad IS NOT NULL THEN s ELSE LPAD(s, n, CASE WHEN pad = '' THEN ' ' ELSE pad END) "
     "END"},
    {"RPAD(string s, int32 n, string pad)",
     "CASE WHEN LENGTH(s) >= n AND pad IS NOT NULL THEN s ELSE RPAD(s, n, CASE WHEN pad = '' THEN ' ' ELSE pad END) "
     "END"},
    {"LTRIM(string s)", "LTRIM(s, ' \t\n\v\f\r')"},
    {"RTRIM(string s)", "RTRIM(s, ' \t\n\v\f\r')"},
    {"REMOVE(string s, string part)", "REPLACE(s, part, '')"},
    {"REPEAT(string s, string between_them, int32 n)",
     "SUBSTRING(REPEAT(between_them || s, n), LENGTH(between_them) + 1)"},
    // A run of delimiters counts as one, and there is no empty piece but the last.
    {"SPLIT(string s, string delimiter)",
     "ARRAY_CONCAT(ARRAY_FILTER(STRING_SPLIT(s, delimiter), piece -> piece <> ''), "
     "CASE WHEN ENDS_WITH(s, delimiter) THEN ARRAY[''] END)"},
    {"SPLITPART(string s, string delimiter, int32 n)",
     "CASE WHEN s || delimiter || n IS NOT NULL THEN COALESCE(ARRAY_CONCAT(ARRAY_FILTER(STRING_SPLIT(s, delimiter), "
     "piece -> piece <> ''), CASE WHEN ENDS_WITH(s, delimiter) THEN ARRAY[''] END)[CASE WHEN n < 0 THEN n ELSE n + 1 "
     "END], "
     "'null') END"},
    {"REGEXP_LIKE(string s, text pattern, text flags)", "REGEXP_MATCHES(s, pattern, flags)"},
    {"REGEXP_REPLACE(string s, text pattern, java_replacement other)", "REGEXP_REPLACE(s, pattern, other, 'g')"},
    {"REGEXP_REPLACE(any s, any pattern, any other)", "", "the replacement must be a literal"},
    {"REGEXP_EXTRACT(string s, text pattern, integer n, string otherwise)",
     "CASE WHEN NOT REGEXP_LIKE(s, pattern) THEN otherwise ELSE REGEXP_EXTRACT(s, pattern, n) END"},
    {"ENCODEURL(string s)", "REPLACE(REPLACE(REPLACE(URL_ENCODE(s), '%20', '+'), '~', '%7E'), '%2A', '*')"},
    {"DECODEURL(string s)", "URL_DECODE(REPLACE(s, '+', ' '))"},
    {"TOUTF8(string s)", "UNHEX(HEX(s))"},
    {"FROMUTF8(bytes b)", "URL_DECODE(REGEXP_REPLACE(HEX(b), '..', '%\\0', 'g'))"},
    {"BYTESTOHEX(bytes b)", "LOWER(HEX(b))"},
    {"HEXTOBYTES(text s)", "UNHEX(s)"},

    // Times.
    {"TOTIMESTAMP(timestamp t)", "t"},
    {"FROMTIMESTAMP(long millis)", "millis"},
    // Before its origin, a time is rounded towards it.
    {"DATEBIN(text width, timestamp t, timestamp origin)",
     "CASE WHEN t >= origin THEN DATEBIN(width, t, origin) "
     "ELSE origin + (origin - DATEBIN(width, origin + (origin - t), origin)) END"},

    // JSON.
    {"ISJSON(string s)", "JSON_VALID(s)"},
    {"JSONPATHEXISTS(text j, text path)", "JSON_EXISTS(j, path)"},
    {"JSONPATHSTRING(text j, text path)", "JSON_EXTRACT_STRING(j, path)"},
    {"JSONPATHSTRING(text j, text path, string otherwise)",
     "COALESCE(CASE WHEN JSON_VALID(j) THEN JSON_EXTRACT_STRING(j, path) END, otherwise)"},
    {"JSONPATHLONG(text j, text path, long otherwise)",
     "COALESCE(CASE WHEN JSON_VALID(j) THEN TRY_CAST(TRUNC(TRY_CAST(JSON_EXTRACT_STRING(j, path) AS DECIMAL(38, 18))) "
     "AS BIGINT) END, otherwise)"},
    {"JSONPATHDOUBLE(text j, text path, double otherwise)",
     "COALESCE(CASE WHEN JSON_VALID(j) THEN TRY_CAST(JSON_EXTRACT_STRING(j, path) AS DOUBLE) END, otherwise)"},

    // Arrays.
    {"ARRAYTOMV(any a)", "", "it can stand in a comparison, IN or BETWEEN. To group by the items, use UNNEST"},
    {"ARRAYSUM(array a)", "CASE WHEN a IS NOT NULL THEN COALESCE(CAST(LIST_SUM(a) AS DOUBLE), 0) END"},
    {"ARRAYSUMLONG(array a)", "CASE WHEN a IS NOT NULL THEN COALESCE(CAST(LIST_SUM(a) AS BIGINT), 0) END"},
    {"ARRAYAVERAGE(array a)", "CAST(LIST_SUM(a) AS DOUBLE) / CARDINALITY(a)"},
    {"ARRAYMIN(array a)", "LIST_MIN(a)"},
    {"ARRAYMAX(array a)", "LIST_MAX(a)"},
    {"ARRAYINDEXOFINT(array a, any item)", "CASE WHEN a IS NOT NULL THEN COALESCE(ARRAY_POSITION(a, item), 0) - 1 END"},
    {"ARRAYELEMENTATINT(array a, int32 n)", "CASE WHEN n < 1 OR n > CARDINALITY(a) THEN 0 ELSE a[n] END"},
    {"ARRAYELEMENTATSTRING(array a, int32 n)", "CASE WHEN n < 1 OR n > CARDINALITY(a) THEN '' ELSE a[n] END"},
    {"ARRAYSLICEINT(array a, int32 start, int32 stop)", "a[start + 1 : stop]"},
    {"ARRAYREMOVEINT(array a, any item)", "ARRAY_FILTER(a, (other, n) -> n IS DISTINCT FROM ARRAY_POSITION(a, item))"},
    {"ARRAYUNIONINT(array a, array b)", "ARRAY_FILTER(a || b, (item, n) -> ARRAY_POSITION(a || b, item) = n)"},
    {"ARRAYDISTINCTINT(array a)", "ARRAY_FILTER(a, (item, n) -> ARRAY_POSITION(a, item) = n)"},
});

}  // namespace tufa::core
