-- what: the primary key gains a column, moves to another column or is dropped while streaming, and the old key's values then repeat
-- setup
CREATE TABLE tickets (id int PRIMARY KEY, desk int NOT NULL, v text);
CREATE TABLE parcels (id int PRIMARY KEY, code text NOT NULL, v text);
CREATE TABLE pings (id int PRIMARY KEY, v text);
INSERT INTO tickets VALUES (1, 1, 'a'), (2, 1, 'b');
INSERT INTO parcels VALUES (1, 'p', 'a'), (2, 'q', 'b');
INSERT INTO pings VALUES (1, 'a'), (2, 'b');
-- changes
UPDATE tickets SET v = 'under the old key' WHERE id = 1;
ALTER TABLE tickets DROP CONSTRAINT tickets_pkey, ADD PRIMARY KEY (desk, id);
INSERT INTO tickets VALUES (1, 2, 'same id'), (2, 2, 'same id');
UPDATE tickets SET v = 'under the new key' WHERE id = 1 AND desk = 1;
DELETE FROM tickets WHERE id = 2 AND desk = 1;
BEGIN;
INSERT INTO parcels VALUES (3, 'r', 'c');
ALTER TABLE parcels DROP CONSTRAINT parcels_pkey, ADD PRIMARY KEY (code);
UPDATE parcels SET id = 1 WHERE code = 'r';
DELETE FROM parcels WHERE code = 'q';
COMMIT;
ALTER TABLE pings REPLICA IDENTITY FULL;
ALTER TABLE pings DROP CONSTRAINT pings_pkey;
INSERT INTO pings VALUES (1, 'a'), (2, 'other');
DELETE FROM pings WHERE v = 'b';
