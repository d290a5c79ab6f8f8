-- plan-1.substrait is this query over tests/rows/schema.sql, for the target spec with version 1 of tufa's extension.
WITH totals AS (SELECT city, MONTH(day) AS m, SUM(fare) AS paid, MEDIAN(km) AS km FROM trips GROUP BY ROLLUP (1, 2))
SELECT a.city, LPAD(b.city, 8, '.'), a.paid * 2, b.km, RANK() OVER (ORDER BY a.paid DESC)
FROM totals a LEFT JOIN totals b ON a.m = b.m AND b.city ILIKE 'o%'
