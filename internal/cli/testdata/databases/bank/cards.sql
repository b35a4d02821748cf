-- weight 2
\set account random(1, 20000)
\set card random(1, 90000)
SELECT count(holder) FROM "cards; --" WHERE account = :account;
UPDATE "cards; --" SET account = :account WHERE number = :card;
