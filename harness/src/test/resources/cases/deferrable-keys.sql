-- what: deferrable primary keys and unique constraints, under which two rows hold one value until the statement or transaction ends
-- setup
CREATE TABLE seats (pos int PRIMARY KEY DEFERRABLE, guest text);
ALTER TABLE seats REPLICA IDENTITY FULL;
CREATE TABLE lanes (id int PRIMARY KEY, place int NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE stubs (id int PRIMARY KEY DEFERRABLE, v text);
INSERT INTO seats VALUES (1, 'ant'), (2, 'bee'), (3, 'cat'), (4, 'doe');
INSERT INTO lanes VALUES (1, 1), (2, 2), (3, 3);
INSERT INTO stubs VALUES (1, 'a'), (2, 'b');
-- changes
UPDATE seats SET pos = pos + 1;
UPDATE seats SET pos = 5 - pos WHERE pos IN (2, 3);
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO seats VALUES (5, 'eel');
DELETE FROM seats WHERE guest = 'doe';
UPDATE lanes SET place = 3 WHERE id = 1;
UPDATE lanes SET place = 1 WHERE id = 3;
COMMIT;
UPDATE stubs SET v = 'z' WHERE id = 1;
DELETE FROM stubs WHERE id = 2;
