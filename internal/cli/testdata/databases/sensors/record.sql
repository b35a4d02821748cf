-- weight 3
\set device random(1, 40000)
INSERT INTO readings (device, value, raw) VALUES (:device, random(), '');
