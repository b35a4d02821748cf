-- weight 3
\set token CASE WHEN random(1, 10) <= 8 THEN random(1, 600) ELSE random(601, 60000) END
INSERT INTO sessions VALUES (:token, 1, 'a private token') ON CONFLICT (token) DO UPDATE SET seen = sessions.seen + 1;
