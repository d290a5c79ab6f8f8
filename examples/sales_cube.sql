-- For tufa cube, over shop.sql.
CREATE MATERIALIZED VIEW sales_hourly AS
SELECT DATE_TRUNC('hour', placed) AS hour, category,
       SUM(total) AS revenue, AVG(quantity) AS basket, APPROX_COUNT_DISTINCT(customer_id) AS buyers,
       APPROX_PERCENTILE(total, 0.5) AS p50, APPROX_PERCENTILE(total, 0.99) AS p99
FROM orders JOIN products USING (product_id)
GROUP BY 1, 2;
