-- weight 4
\set device random_zipfian(1, 40000, 1.05)
SELECT label FROM devices WHERE id = :device;
SELECT max(value) FROM readings WHERE device = :device;
