-- By country, how many orders for books were over twice the customer's average?
SELECT c.country, COUNT(*) AS big_orders
FROM orders o, customers c, products p
WHERE o.customer_id = c.customer_id AND o.product_id = p.product_id AND p.category = 'books'
  AND o.total > (SELECT 2 * AVG(total) AS bar FROM orders mine WHERE mine.customer_id = o.customer_id)
GROUP BY c.country;
