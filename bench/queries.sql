-- Over examples/shop.sql, for bench/instructions.py.

-- name: point
SELECT name, country FROM customers WHERE customer_id = 42;

-- name: list
SELECT title FROM products WHERE product_id IN (3, 14, 15, 92, 65, 35, 89, 79, 32, 38, 46, 26) ORDER BY price LIMIT 5;

-- name: top
SELECT page, COUNT(*) AS n, APPROX_COUNT_DISTINCT(user_id), AVG(latency_ms) FROM visits
WHERE day BETWEEN DATE '2025-01-01' AND DATE '2025-01-01' + INTERVAL '3' MONTH AND page LIKE '/shop/%'
GROUP BY page ORDER BY n DESC LIMIT 10;

-- name: star
SELECT country, p.category, SUM(o.total * o.quantity) FROM customers c, orders o, products p, visits v, orders earlier, products other
WHERE c.customer_id = o.customer_id AND o.product_id = p.product_id AND v.user_id = c.customer_id
  AND earlier.customer_id = c.customer_id AND earlier.product_id = other.product_id AND other.price > p.price
  AND (country = 'NO' AND v.is_mobile OR country = 'PE' AND v.latency_ms > 500)
GROUP BY country, p.category;

-- name: subqueries
SELECT name, (SELECT MAX(total) FROM orders o WHERE o.customer_id = c.customer_id) FROM customers c
WHERE customer_id NOT IN (SELECT user_id FROM visits WHERE is_mobile)
  AND EXISTS (SELECT 1 FROM orders o JOIN products USING (product_id) WHERE o.customer_id = c.customer_id AND price > 100);

-- name: report
WITH monthly AS (SELECT DATE_TRUNC('month', placed) AS month, category, SUM(total) AS sold
                 FROM orders JOIN products USING (product_id) GROUP BY ROLLUP (DATE_TRUNC('month', placed), category))
SELECT category, sold, RANK() OVER (PARTITION BY month ORDER BY sold DESC) FROM monthly
UNION ALL SELECT 'all', AVG(sold), 0 FROM monthly;
