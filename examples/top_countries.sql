SELECT c.country, COUNT(DISTINCT o.customer_id) AS buyers, SUM(o.total) AS revenue
FROM orders o JOIN customers c USING (customer_id)
WHERE o.placed >= DATE '2025-01-01'
GROUP BY c.country
ORDER BY revenue DESC
LIMIT 10;
