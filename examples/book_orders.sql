SELECT o.placed, p.title
FROM orders o JOIN products p USING (product_id)
WHERE p.category = 'books' AND o.total > 100;
