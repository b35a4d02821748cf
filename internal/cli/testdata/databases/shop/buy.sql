-- weight 2
\set customer random(1, 10000 * :scale)
\set product random_zipfian(1, 30000, 1.2)
BEGIN;
INSERT INTO orders (customer_id, note) VALUES (:customer, 'a private note') RETURNING id \gset
INSERT INTO order_lines VALUES (:id, 0, :product, 1), (:id, 1, :product, 2);
COMMIT;
