-- weight 6
\set product 1 + permute(random_zipfian(0, 29999, 1.1), 30000)
\set first random(1, 29900)
SELECT title FROM products WHERE id = :product;
SELECT avg(price) FROM products WHERE id BETWEEN :first AND :first + 49;
