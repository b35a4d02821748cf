-- weight 1
\set first random(1, 200000)
SELECT count(*) FROM readings WHERE id BETWEEN :first AND :first + 999;
