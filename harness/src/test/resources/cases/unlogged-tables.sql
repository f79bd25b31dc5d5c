-- what: unlogged tables, one there from the start and one created while streaming, are filled without row events and then made logged
-- setup
CREATE TABLE steady (id int PRIMARY KEY, v text);
CREATE UNLOGGED TABLE warm (id int PRIMARY KEY, v text);
INSERT INTO steady VALUES (1, 'a');
INSERT INTO warm VALUES (1, 'a'), (2, 'b');
-- changes
INSERT INTO warm VALUES (3, 'unlogged');
DELETE FROM warm WHERE id = 2;
ALTER TABLE warm SET LOGGED;
INSERT INTO warm VALUES (4, 'logged');
CREATE UNLOGGED TABLE loaded (id int PRIMARY KEY, v text);
INSERT INTO loaded SELECT g, 'unlogged' FROM generate_series(1, 5) g;
ALTER TABLE loaded SET LOGGED;
UPDATE loaded SET v = 'logged' WHERE id = 1;
INSERT INTO steady VALUES (2, 'b');
