-- Each query must give the same rows as written, as rewritten and in stages. One that ends with a line
-- starting ORDER BY must also give them in the same order.

-- Joins.
SELECT * FROM loose l JOIN keyed k ON l.a = k.a AND l.b < k.b;
SELECT l.a, k.s FROM loose l LEFT JOIN keyed k ON l.a = k.a AND l.b = 1 AND k.b = 1;
SELECT l.a FROM loose l LEFT JOIN keyed k ON l.a = k.a WHERE k.a IS NULL;
SELECT l.a FROM loose l LEFT JOIN keyed k ON l.a = k.a;
SELECT l.a FROM loose l LEFT JOIN spread p ON l.a = p.a;
SELECT l.a, p.b FROM loose l RIGHT JOIN spread p ON l.a = p.a WHERE l.b > 0 OR l.b IS NULL;
SELECT l.a, p.a FROM loose l FULL JOIN spread p ON l.a < p.b;
SELECT l.a, p.a FROM loose l FULL JOIN spread p ON l.a = p.a WHERE p.b > 1;
SELECT a, l.b, c.b FROM loose l FULL JOIN copied c USING (a);
SELECT a, b, s FROM loose NATURAL JOIN keyed;
SELECT c.a, p.a FROM copied c LEFT JOIN spread p ON c.a = p.a;
SELECT p.a, COUNT(*) FROM keyed k LEFT JOIN spread p ON k.a = p.a GROUP BY p.a;
SELECT COUNT(*) FROM loose, vacant;
SELECT * FROM loose l LEFT JOIN (keyed k JOIN spread p ON k.a = p.a) ON l.b = k.b;
SELECT l.a FROM loose l, keyed k, spread p WHERE l.a = k.a AND k.a = p.a AND p.a = l.b;
SELECT l.a, k.a FROM loose l JOIN keyed k ON l.a = k.a AND l.b = 1 OR l.a = k.a AND k.s = 'y';
SELECT l.a FROM loose l JOIN spread p ON l.a IS NOT DISTINCT FROM p.a;
SELECT l.a FROM loose l SEMI JOIN spread p ON l.a = p.a ANTI JOIN copied c ON c.b = l.b + 1;
SELECT l.a, k.b FROM loose l LEFT JOIN (SELECT a, 7 AS b FROM keyed) k ON l.a = k.a WHERE k.b IS NULL;
SELECT l.a, k.a FROM loose l LEFT JOIN keyed k ON 1 = 0;

-- Aggregates.
SELECT COUNT(*), COUNT(a), SUM(a), AVG(a), MIN(s), MAX(s), COUNT(DISTINCT a), SUM(DISTINCT a) FROM vacant;
SELECT s, COUNT(DISTINCT a), AVG(DISTINCT b), SUM(a) FILTER (WHERE b > 1), BIT_XOR(a), BOOL_OR(a > 1) FROM loose GROUP BY s;
SELECT VAR_SAMP(km), STDDEV_POP(km), COVAR_POP(km, fare), COVAR_SAMP(km, id), CORR(km, id), REGR_SXX(id, km), REGR_SYY(fare, id), REGR_COUNT(km, fare) FROM trips;
SELECT city, VAR_SAMP(fare), STDDEV(fare), VAR_POP(id) FROM trips GROUP BY 1;
SELECT STRING_AGG(s, '/' ORDER BY a DESC, s), ARRAY_AGG(a ORDER BY a) FROM loose;
SELECT s, PERCENTILE_CONT(0.3) WITHIN GROUP (ORDER BY a), PERCENTILE_DISC(0.3) WITHIN GROUP (ORDER BY a DESC) FROM spread GROUP BY s;
SELECT a, s, GROUPING(a, s), COUNT(*), COUNT(DISTINCT b), SUM(a) FROM spread GROUP BY CUBE (a, s);
SELECT a, COUNT(*) FROM vacant GROUP BY ROLLUP (a);
SELECT a, COUNT(*) FROM loose GROUP BY GROUPING SETS (a, a, (), ());
SELECT a, COUNT(*) FROM spread GROUP BY ROLLUP (a) HAVING a IS NULL;
SELECT a, s, STRING_AGG(s, '' ORDER BY s) FROM spread GROUP BY a, ROLLUP (s);
SELECT a + b + 1 AS total, COUNT(*) AS n FROM loose GROUP BY a + b HAVING n > 0;
SELECT s, SUM(a) FROM loose GROUP BY ALL;
SELECT SUM(a) AS a FROM loose GROUP BY s HAVING a > 1;
SELECT a + 1 AS a FROM loose GROUP BY a HAVING a > 1;
SELECT DISTINCT a, b FROM keyed;
SELECT 1 FROM loose HAVING 1 = 0;
SELECT COUNT(*) FROM (SELECT MAX(a) FROM vacant) t;
SELECT * FROM city_totals WHERE fares > 10;

-- Subqueries.
SELECT a FROM loose WHERE a NOT IN (SELECT a FROM spread);
SELECT a FROM loose WHERE a NOT IN (SELECT a FROM keyed);
SELECT a FROM loose WHERE a NOT IN (SELECT a FROM vacant);
SELECT a FROM loose l WHERE a NOT IN (SELECT p.a FROM spread p WHERE p.s = l.s);
SELECT a, a IN (SELECT a FROM spread), a IN (SELECT a FROM vacant), a > ALL (SELECT b FROM keyed), a <> ANY (SELECT b FROM spread) FROM loose;
SELECT a, (SELECT COUNT(*) FROM spread p WHERE p.a = l.a), (SELECT SUM(b) + l.b FROM spread p WHERE p.a < l.a) FROM loose l;
SELECT a, (SELECT COUNT(*) FROM spread p WHERE p.a = l.a HAVING COUNT(*) < 2) FROM loose l;
SELECT a, (SELECT s FROM keyed k WHERE k.a = l.b) FROM loose l;
SELECT a, (SELECT p.b FROM spread p WHERE p.a <= l.a ORDER BY p.b DESC NULLS LAST LIMIT 1 OFFSET 1) FROM loose l;
SELECT a FROM keyed k WHERE k.a IN (1, 3) AND (SELECT p.b FROM spread p WHERE p.a = k.a) > 1;
SELECT a FROM loose l WHERE EXISTS (SELECT 1 FROM keyed k WHERE EXISTS (SELECT 1 FROM spread p WHERE p.a = k.a AND p.b = l.b));
SELECT a FROM loose l WHERE l.b = 0 OR EXISTS (SELECT a FROM keyed WHERE a = l.a INTERSECT SELECT b FROM spread WHERE s = l.s);
SELECT s, (SELECT MAX(l.a) + k.b FROM keyed k WHERE k.a = 1) FROM loose l GROUP BY s;
SELECT l.a, t.* FROM loose l LEFT JOIN LATERAL (SELECT k.a, RANK() OVER (ORDER BY k.b) FROM keyed k WHERE k.a > l.a) t ON TRUE;
WITH t AS (SELECT s, SUM(b) AS n FROM spread GROUP BY s) SELECT x.s, y.s FROM t x JOIN t y ON x.n > y.n;
WITH t AS (SELECT a FROM loose ORDER BY a LIMIT 4) SELECT a FROM t UNION ALL SELECT COUNT(*) FROM t;

-- Set operations.
SELECT a FROM loose UNION SELECT b FROM copied UNION ALL SELECT NULL;
SELECT a, s FROM loose INTERSECT ALL SELECT a, s FROM spread;
SELECT a FROM loose EXCEPT ALL SELECT a FROM keyed EXCEPT SELECT a FROM vacant;
SELECT * FROM (SELECT a FROM loose EXCEPT SELECT a FROM copied) t WHERE a IS NULL;
SELECT COUNT(*) FROM (SELECT a FROM copied UNION ALL SELECT a FROM spread UNION ALL VALUES (1), (2)) t;

-- Windows.
SELECT id, SUM(fare) OVER w, LAG(fare, 1, 0) OVER w, NTILE(2) OVER w FROM trips WINDOW w AS (PARTITION BY city ORDER BY id);
SELECT id, COUNT(*) OVER (ORDER BY day RANGE BETWEEN INTERVAL '1' MONTH PRECEDING AND CURRENT ROW EXCLUDE TIES) FROM trips;
SELECT id, LAST_VALUE(fare IGNORE NULLS) OVER (ORDER BY id ROWS 1 PRECEDING), CUME_DIST() OVER (ORDER BY fare DESC) FROM trips;
SELECT a, s FROM spread QUALIFY RANK() OVER (PARTITION BY s ORDER BY a DESC) = 1;
SELECT * FROM (SELECT a, s, COUNT(*) OVER (PARTITION BY s) AS n FROM spread) t WHERE s = 'x' AND a = 2;
SELECT s, SUM(SUM(b)) OVER (ORDER BY s) FROM spread GROUP BY s;

-- Arrays.
SELECT id, stop, n FROM trips, UNNEST(stops) WITH ORDINALITY AS u (stop, n) WHERE id < 5 AND stop <> 1;
SELECT id, stop FROM trips LEFT JOIN UNNEST(stops) AS u (stop) ON TRUE;
SELECT id, stops[1], 2 = ANY (stops), 2 <> ALL (stops), ARRAY[id, NULL] FROM trips;
SELECT id = ANY (stops), COUNT(*) FROM trips GROUP BY id = ANY (stops);
SELECT id <> ALL (stops), COUNT(*) FROM trips GROUP BY id <> ALL (stops) HAVING (id <> ALL (stops)) IS NOT NULL;
SELECT CASE WHEN 2 = ANY (stops) THEN city END, SUM(CASE WHEN 2 = ANY (stops) THEN id END) FROM trips GROUP BY CASE WHEN 2 = ANY (stops) THEN city END;
SELECT 2 = ANY (stops), COUNT(*) FROM trips GROUP BY stops, 2 = ANY (stops) AND shared;
SELECT 2 <> ALL (stops), stops, COUNT(*) FROM trips GROUP BY GROUPING SETS ((2 <> ALL (stops)), (stops));

-- Expressions.
SELECT 7 / 2, -7 / 2, 7 % -2, 7.0 / 2, 7e0 / 2, 1.5 * 1.5, 2147483647 + 3000000000, - -1, 1 - (2 - 3), 'a' || 1;
SELECT id / 2, fare / 2, km / 2, -id * -2, fare * id - 1, id - (id - 1), ROUND(fare, 1), CEIL(fare), MOD(id, 4) FROM trips;
SELECT day + INTERVAL '1' MONTH, day - 1, day - DATE '2024-01-01', started + INTERVAL '90' MINUTE, started - day FROM trips;
SELECT DATE '2024-01-31' + INTERVAL '1' MONTH, TIMESTAMP '2024-01-01 00:00:00' - INTERVAL '1 day 2 hours';
SELECT EXTRACT(DOW FROM day), DATE_TRUNC('month', started), YEAR(day), EXTRACT(EPOCH FROM started) FROM trips;
SELECT id FROM trips WHERE day IN ('2024-02-29', '2024-03-01') OR started < '2024-01-01' OR fare IN (12.5, 3) OR km IN (1000000, 0.1);
SELECT TRIM(LEADING 'O' FROM city), SUBSTRING(city FROM 2 FOR 2), POSITION('s' IN city), LPAD(city, 6, '*'), LEFT(city, id) FROM trips;
SELECT city LIKE 'O%', city NOT ILIKE 'o!%' ESCAPE '!', city = 'O''Hare "2"', shared IS NOT TRUE, NOT shared FROM trips;
SELECT CASE id WHEN 1 THEN 'one' WHEN NULL THEN 'none' END, id::VARCHAR, CAST(fare AS INTEGER), id NOT IN (1, NULL) FROM trips;
SELECT a FROM loose WHERE (a, s) IN ((1, 'x'), (2, 'x'));
SELECT a, b FROM keyed WHERE (a, b) >= (2, 1);

-- Order and limits.
SELECT COUNT(*) FROM (SELECT id + 1 FROM trips WHERE id < 6 LIMIT 3 OFFSET 1) t;
SELECT a, b FROM spread
ORDER BY a DESC, b;
SELECT s FROM spread
ORDER BY a NULLS FIRST, b + 1 DESC LIMIT 3 OFFSET 2;
SELECT city AS id, SUM(fare) FROM trips GROUP BY city
ORDER BY 2 DESC, id FETCH FIRST 2 ROWS ONLY;
SELECT a FROM loose UNION SELECT a FROM keyed
ORDER BY a DESC;
SELECT a + 1 FROM (SELECT a FROM keyed ORDER BY a DESC LIMIT 3) t
ORDER BY a;

-- Ranges, lists, CASE and casts.
SELECT a FROM loose WHERE a >= 1 AND a > 0 AND a <= 1 AND b IN (1, 2, 3) AND b <> 2 AND b IS NOT NULL;
SELECT a FROM loose WHERE (a > 2 AND a < 1) OR (a IN (1, 2, 4) AND a NOT IN (2, 7)) OR (b IS NULL AND b > 0);
SELECT a = 1 OR b = 1 OR a IN (4, 5), CASE WHEN a > 1 THEN 1 ELSE 0 END = 0, CAST(a AS BIGINT) < 2 FROM loose;
SELECT CASE WHEN a = 1 THEN b ELSE CASE WHEN a = 2 THEN 7 WHEN a = 4 THEN a ELSE a END END FROM loose;
SELECT id, day >= TIMESTAMP '2024-02-29 00:00:00', day >= TIMESTAMP '2024-02-29 00:00:01' FROM trips;

-- Inferred filters.
SELECT l.a, p.s FROM loose l LEFT JOIN spread p ON l.a = p.a JOIN keyed k ON k.a = l.a WHERE k.a > 1;
SELECT l.a, p.s FROM loose l LEFT JOIN spread p ON l.a = p.a AND p.a > 1;
SELECT l.a, k.b FROM loose l JOIN keyed k ON l.a = k.a WHERE (l.s = 'x' AND k.b = 1) OR (l.s = 'y' AND k.b < 3);
SELECT k.a, t.n FROM keyed k JOIN (SELECT a, COUNT(*) AS n FROM loose GROUP BY a) t ON t.a = k.a WHERE k.b = 1;

-- Keys, and rows whose number does not matter.
SELECT l.s FROM loose l LEFT JOIN spread p ON l.a = p.a WHERE p.s IS NULL;
SELECT l.s FROM loose l LEFT JOIN spread p ON l.a = p.a WHERE p.b IS NULL;
SELECT DISTINCT l.s FROM loose l LEFT JOIN spread p ON l.a = p.a;
SELECT l.s FROM loose l JOIN (SELECT DISTINCT a FROM spread) p ON l.a = p.a;
SELECT k.a, k.b, k.s, SUM(k.b), COUNT(*) FROM keyed k JOIN loose l ON l.a = k.a GROUP BY k.a, k.b, k.s HAVING SUM(k.b) > k.b;
SELECT a, s, COUNT(*) FROM loose WHERE a = 9 AND s = 'x' GROUP BY a, s;
SELECT a, COUNT(s), SUM(b), MAX(s), COUNT(*) FROM keyed GROUP BY a;
SELECT SUM(CASE WHEN a = 1 THEN b END), COUNT(DISTINCT CASE WHEN b > 1 THEN s END) FROM loose;
SELECT a FROM (SELECT a FROM loose UNION SELECT a FROM keyed) t UNION SELECT b FROM vacant;
SELECT a, b, s FROM keyed
ORDER BY a DESC, b, s LIMIT 3;

-- Limits.
SELECT a FROM (SELECT a FROM keyed ORDER BY a LIMIT 4 OFFSET 1) t
ORDER BY a LIMIT 2;
SELECT a FROM keyed UNION ALL SELECT a FROM copied
ORDER BY a DESC LIMIT 3 OFFSET 1;
SELECT k.a FROM keyed k LEFT JOIN loose l ON l.a = k.a
ORDER BY k.a LIMIT 3 OFFSET 2;
SELECT b, COUNT(*) FROM loose GROUP BY b
ORDER BY b NULLS LAST LIMIT 2;
SELECT COUNT(*) FROM (SELECT a FROM loose LIMIT 0) t;

-- Aggregates in two steps, and subplans computed once.
SELECT k.s, SUM(l.b), COUNT(*), MAX(k.b) FROM loose l JOIN keyed k ON k.a = l.a GROUP BY k.s;
SELECT COUNT(l.s) FROM loose l JOIN vacant v ON v.a = l.a;
SELECT s, COUNT(*), MIN(a) FROM (SELECT a, s FROM loose UNION ALL SELECT a, s FROM spread) t GROUP BY s;
SELECT s, COUNT(DISTINCT b), SUM(a) FROM spread GROUP BY s;
SELECT COUNT(DISTINCT a), COUNT(*) FROM spread;
SELECT COUNT(DISTINCT b) FROM vacant;
SELECT x.s, x.n, y.m FROM (SELECT s, COUNT(*) AS n, MAX(a) AS top FROM loose GROUP BY s) x
JOIN (SELECT s, COUNT(*) AS m FROM loose GROUP BY s) y ON x.top > y.m;
SELECT a FROM keyed WHERE b IN (SELECT b FROM loose);
SELECT y + 1, x FROM (SELECT a + b AS x, 2 AS y FROM (SELECT * FROM loose WHERE a > 0) t WHERE b > 0) u;
SELECT a, ARRAY_CONTAINS(ARRAY[b, 1, NULL], a), LIST_CONTAINS(ARRAY[s], 'a') FROM loose;
SELECT ARRAY_CONTAINS(ARRAY[1, NULL], 1.0), ARRAY_CONTAINS(ARRAY[1, NULL], 2), ARRAY_CONTAINS(ARRAY[1, NULL], NULL),
  ARRAY_CONTAINS(ARRAY[ARRAY[1, NULL]], ARRAY[1, NULL]), ARRAY_CONTAINS(ARRAY[ARRAY[1, NULL]], ARRAY[1]),
  ARRAY_CONTAINS(ARRAY[TRUE, NULL], FALSE), ARRAY_CONTAINS(ARRAY[0e0], -0e0),
  ARRAY_CONTAINS(ARRAY[INTERVAL '1' MONTH], INTERVAL '30' DAY);

-- What can fail.
SELECT k.id, n FROM kinds k, LATERAL (SELECT SUM(CAST(txt AS INTEGER)) AS n FROM readings r WHERE r.kind_id = k.id AND r.id < 5) t WHERE k.name = 'good';

-- Recursion and ASOF.
WITH RECURSIVE r (n, m) AS (SELECT a, b FROM loose UNION ALL SELECT k.a, m + k.b FROM r JOIN keyed k ON k.a = n + 1) SELECT * FROM r;
WITH RECURSIVE r (n) AS (SELECT a FROM spread UNION SELECT k.b FROM r JOIN keyed k ON k.a = n) SELECT n, s FROM r LEFT JOIN copied ON a = n;
WITH RECURSIVE r (n) AS (SELECT a FROM vacant UNION SELECT COALESCE(MAX(n), 0) % 3 + 1 FROM r) SELECT n FROM r;
SELECT l.a, r.a FROM keyed l ASOF LEFT JOIN keyed r ON l.b > r.a;

-- Functions of a date as ranges.
SELECT id FROM trips WHERE YEAR(started) = 2024 AND CAST(started AS DATE) <> DATE '2024-01-01';
SELECT id FROM trips WHERE DATE_TRUNC('month', started) <= TIMESTAMP '2024-01-15 00:00:00' OR YEAR(day) > 2023;
SELECT id FROM trips WHERE NOT (YEAR(started) = 2024) OR CAST(started AS DATE) >= DATE '2024-02-29';

-- Long lists of rows.
SELECT a, b FROM loose WHERE (a, b) IN ((0, 0), (2, 0), (4, 0), (1, 1), (3, 1), (0, 2), (2, 2), (4, 2), (1, 3), (3, 3), (0, 4), (2, 4), (4, 4), (1, 5), (3, 5), (0, 6), (2, 6));
-- This is NOT IN, which DuckDB's own would not give for a row with a NULL.
SELECT a, b FROM loose WHERE NOT (a = 0 AND b = 0 OR a = 2 AND b = 0 OR a = 4 AND b = 0 OR a = 1 AND b = 1 OR a = 3 AND b = 1 OR a = 0 AND b = 2 OR a = 2 AND b = 2 OR a = 4 AND b = 2 OR a = 1 AND b = 3 OR a = 3 AND b = 3 OR a = 0 AND b = 4 OR a = 2 AND b = 4 OR a = 4 AND b = 4 OR a = 1 AND b = 5 OR a = 3 AND b = 5 OR a = 0 AND b = 6 OR a = 2 AND b = 6);

-- Less work for subqueries and shared plans.
SELECT l.a, k.b FROM loose l JOIN keyed k ON l.b = k.b WHERE l.a <= (SELECT id FROM kinds WHERE name = 'bad');
WITH g AS MATERIALIZED (SELECT a, b, COUNT(*) AS n FROM loose GROUP BY a, b) SELECT x.a, x.n, y.n FROM g x LEFT JOIN g y ON x.a = y.a AND y.b = 2 WHERE x.b = 1;
SELECT * FROM (SELECT COUNT(*) AS n, MAX(s) AS last FROM loose WHERE a < 2) x, (SELECT AVG(b) AS mean, COUNT(a) AS m FROM loose WHERE b > 99) y;
WITH j AS (SELECT l.a, l.b, l.s FROM loose l JOIN keyed k ON l.a = k.a WHERE k.s <> 'x') SELECT j.a, j.s, top FROM j JOIN (SELECT s, MAX(b) AS top FROM j GROUP BY s) m ON j.s = m.s;
SELECT p.a, top FROM spread p JOIN (SELECT b, MAX(a) AS top FROM spread GROUP BY b) m ON p.b = m.b;
SELECT k.s, AVG(l.b), VAR_SAMP(l.b), STDDEV_POP(l.b) FROM loose l JOIN keyed k ON l.a = k.a GROUP BY k.s;
SELECT DISTINCT k.s FROM keyed k JOIN loose l ON k.a = l.a JOIN spread p ON p.b = l.b WHERE p.s <> 'x';
SELECT k.a, l.b FROM keyed k LEFT JOIN loose l ON k.a = l.a WHERE k.b = 1;
SELECT a, b FROM (SELECT a, b, RANK() OVER (PARTITION BY a ORDER BY b DESC) AS place FROM loose) t WHERE place <= 2;
