-- Where engines differ. scripts/engines/compare.py runs these on the real ones.
SELECT -7 / a, a % 2, -7 % nullif(a, 0), a / 2.0, 1.5 * b FROM keyed WHERE a > 0;
SELECT SUM(a) / COUNT(*), SUM(b) / 4, AVG(a), AVG(b), MIN(s), MAX(s), ANY_VALUE(1) FROM spread;
SELECT CAST(x AS INTEGER), CAST(CAST(x AS DOUBLE) AS INTEGER), ROUND(x), ROUND(CAST(x AS DOUBLE)), ROUND(CAST(x AS DOUBLE) / 7, 2) FROM (VALUES (0.5), (1.5), (2.5), (-2.5), (2.7)) v (x);
SELECT FLOOR(x), CEIL(x), TRUNC(x), SIGN(x), ABS(x), FLOOR(CAST(x AS DOUBLE)), CEIL(CAST(x AS DOUBLE)), TRUNC(CAST(x AS DOUBLE)) FROM (VALUES (0.5), (-2.5), (3.0)) v (x);
SELECT CAST(id AS VARCHAR), CAST(day AS VARCHAR), CAST(started AS VARCHAR), CAST(fare * 2.0 AS VARCHAR), CAST(shared AS VARCHAR), CAST(shared AS INTEGER), CAST(id - 1 AS BOOLEAN) FROM trips;
SELECT x FROM (VALUES ('a'), ('B'), ('_'), ('é'), (NULL), ('a b'), ('ab')) v (x) WHERE x > 'A' OR x IS NULL
ORDER BY x;
SELECT MIN(x), MAX(x), UPPER(MAX(x)), GREATEST(MIN(x), 'Z'), LEAST(MIN(x), NULL) FROM (VALUES ('a'), ('B'), ('é')) v (x);
SELECT x, x LIKE 'a\%', x LIKE 'a!%' ESCAPE '!', x ILIKE 'A%', x LIKE x, x || 'x''${env:HOME}\n' FROM (VALUES ('a\b'), ('a%'), ('it''s')) v (x);
SELECT LENGTH(s), SUBSTRING(s, 2), SUBSTRING(s, 2, 2), LEFT(s, 2), RIGHT(s, 2), RIGHT(s, 0), LPAD(s, 5, '*'), RPAD(s, 2, '*'), REPEAT(s, 2), REVERSE(s), MD5(s) FROM (VALUES (' héé '), (''), (NULL)) v (s);
SELECT TRIM(s), LTRIM(s), RTRIM(s), TRIM(s, ' h'), LTRIM(s, ' h'), RTRIM(s, ' é'), REPLACE(s, 'é', 'e'), REPLACE(s, '', 'e'), CONCAT(s, 'x', NULL), CONCAT_WS('-', s, 'x', NULL) FROM (VALUES (' héé '), (''), (NULL)) v (s);
SELECT STARTS_WITH(city, 'O'), ENDS_WITH(city, 'a'), CONTAINS(city, 'im'), STRPOS(city, 'l'), POSITION('a' IN city), LOWER(city) FROM trips;
SELECT day + 1, day - id, day - DATE '2024-01-01', day + INTERVAL '1' MONTH, day - INTERVAL '1 year 2 days', started + INTERVAL '90' MINUTE, day + INTERVAL '1' HOUR FROM trips;
SELECT YEAR(day), QUARTER(day), MONTH(day), WEEK(day), DAY(day), DAYOFYEAR(day), HOUR(started), MINUTE(started), SECOND(started), HOUR(day) FROM trips;
SELECT EXTRACT(DOW FROM day), EXTRACT(ISODOW FROM day), EXTRACT(ISOYEAR FROM day), DATE_TRUNC('week', day), DATE_TRUNC('Hours', started), CAST(started AS DATE) FROM trips;
SELECT shared IS TRUE, shared IS FALSE, shared IS NOT DISTINCT FROM (id > 3), stops[1], stops[-1], stops[0], stops[9], ARRAY_LENGTH(stops), ARRAY[id, 1] FROM trips;
SELECT SQRT(id), CBRT(id), EXP(id), LN(id), LOG10(id), LOG2(id), POWER(id, 2), PI(), SIN(id), COT(id), ATAN2(id, 2), DEGREES(id), MOD(id, 4) FROM trips;
SELECT a, s, COUNT(*), GROUPING(s, a), SUM(b) FROM vacant GROUP BY ROLLUP (a, s);
SELECT a, s, COUNT(*), GROUPING(s, a), SUM(a) FROM loose GROUP BY CUBE (a, s);
SELECT VAR_POP(km), STDDEV_SAMP(km), COVAR_POP(km, id), CORR(km, id), REGR_COUNT(km, fare), REGR_AVGX(km, fare), REGR_AVGY(km, fare), REGR_SXX(km, fare), REGR_SYY(km, fare), REGR_SXY(km, fare) FROM trips;
SELECT BOOL_AND(shared), BOOL_OR(shared), MIN(shared), BIT_AND(id), BIT_OR(id), STRING_AGG(city, '|' ORDER BY id DESC) FROM trips;
SELECT PERCENTILE_CONT(0.3) WITHIN GROUP (ORDER BY id), PERCENTILE_DISC(0.3) WITHIN GROUP (ORDER BY id DESC) FROM trips;
SELECT id, SUM(fare) FILTER (WHERE shared) OVER (ORDER BY id), COUNT(*) OVER (), LAG(city, 2, 'none') OVER (ORDER BY id), NTILE(4) OVER (ORDER BY id), RANK() OVER () FROM trips;
SELECT id, LAST_VALUE(fare IGNORE NULLS) OVER (ORDER BY id) FROM trips;
SELECT id AS "an ""odd"" `name`", city AS "select" FROM trips t WHERE (SELECT k.b FROM keyed k WHERE k.b = t.id + 2) > 0;
SELECT id, x, n FROM trips, UNNEST(stops) WITH ORDINALITY AS u (x, n);
