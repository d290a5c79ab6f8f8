-- Materialized views over the sample shop.
CREATE MATERIALIZED VIEW daily_sales AS
SELECT DATE_TRUNC('day', placed) AS day, quantity, COUNT(*) AS orders, SUM(total) AS revenue FROM orders GROUP BY 1, 2;

CREATE MATERIALIZED VIEW by_product AS
SELECT product_id, quantity, COUNT(*) AS orders, SUM(total) AS revenue FROM orders GROUP BY 1, 2;

CREATE MATERIALIZED VIEW by_quantity AS SELECT quantity, COUNT(*) AS orders FROM orders GROUP BY 1;

CREATE MATERIALIZED VIEW large_orders AS
SELECT order_id, o.customer_id, country, total FROM orders o JOIN customers c ON o.customer_id = c.customer_id WHERE total > 1000;

CREATE MATERIALIZED VIEW huge_copy AS SELECT * FROM products;
