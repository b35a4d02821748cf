-- weight 5
\set from random_gaussian(1, 150000, 4)
\set to random(1, 150000)
\set amount random(1, 100)
BEGIN;
SELECT balance, "branch ""no""" AS branch FROM "Accounts" WHERE id = :from FOR UPDATE \gset
SELECT balance FROM "Accounts" WHERE id = :to;
UPDATE "Accounts" SET balance = balance - :amount WHERE id = :from;
UPDATE "Accounts" SET balance = balance + :amount WHERE id = :to;
\if :amount > 80
  UPDATE branches SET total = total + :amount WHERE id = :branch;
\endif
INSERT INTO audit.accounts (account, amount) VALUES (:from, :amount);
END;
