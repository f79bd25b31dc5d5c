-- what: a table with no usable replica identity that the application goes on updating
-- setup
CREATE TABLE keyed (id int PRIMARY KEY, v text);
CREATE TABLE scratch (n int, v text);
INSERT INTO keyed VALUES (1, 'a');
INSERT INTO scratch VALUES (1, 'a'), (2, 'b');
-- changes
INSERT INTO scratch VALUES (3, 'c');
UPDATE scratch SET v = 'z' WHERE n = 1;
DELETE FROM scratch WHERE n = 2;
INSERT INTO keyed VALUES (2, 'b');
