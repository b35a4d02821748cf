-- weight 2
\set customer random_exponential(1, 40000, 8)
SELECT id FROM customers WHERE email = md5(:customer::text) || '@example.org' \gset known_
SELECT * FROM purchases WHERE customer_id = :known_id ORDER BY placed DESC;
