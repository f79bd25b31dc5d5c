-- what: attaching a filled table and truncating, detaching and dropping leaves, all of which change the parent's rows without row events
-- setup
CREATE TABLE ledger (id int, yr int, PRIMARY KEY (id, yr)) PARTITION BY LIST (yr);
CREATE TABLE ledger_1 PARTITION OF ledger FOR VALUES IN (1);
CREATE TABLE ledger_2 PARTITION OF ledger FOR VALUES IN (2);
CREATE TABLE ledger_3 PARTITION OF ledger FOR VALUES IN (3);
CREATE TABLE ledger_4 PARTITION OF ledger FOR VALUES IN (4);
INSERT INTO ledger SELECT g, g % 4 + 1 FROM generate_series(1, 20) g;
-- changes
CREATE TABLE ledger_5 (id int, yr int, PRIMARY KEY (id, yr));
INSERT INTO ledger_5 VALUES (50, 5), (51, 5);
ALTER TABLE ledger ATTACH PARTITION ledger_5 FOR VALUES IN (5);
TRUNCATE ledger_1;
ALTER TABLE ledger DETACH PARTITION ledger_2;
DROP TABLE ledger_3;
INSERT INTO ledger VALUES (60, 1), (61, 5);
