-- what: tables named like the aliases in the sink's statements
-- setup
CREATE TABLE excluded (id int PRIMARY KEY, v text);
CREATE TABLE latest (id int PRIMARY KEY, seq text);
CREATE TABLE given (hash text, copies int);
INSERT INTO excluded VALUES (1, 'a');
INSERT INTO latest VALUES (1, 'a');
INSERT INTO given VALUES ('a', 1), ('b', 2);
-- changes
UPDATE excluded SET v = 'b';
UPDATE latest SET seq = 'b';
DELETE FROM given WHERE copies = 1;
