-- weight 2
\set first random(180000, 239000)
SELECT k.name, count(*) FROM readings r JOIN devices d ON d.id = r.device JOIN kinds k ON k.id = d.kind
WHERE r.id >= :first AND r.id < :first + 12 GROUP BY k.name;
