-- what: a generated column whose inputs are out of line across a key change, and whose function relies on the search path
-- setup
CREATE FUNCTION inner_size(text) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT length($1)';
CREATE FUNCTION outer_size(text) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN inner_size($1); END';
CREATE TABLE pages (id int PRIMARY KEY, front text, back text, size int GENERATED ALWAYS AS (outer_size(front || back)) STORED);
ALTER TABLE pages ALTER front SET STORAGE EXTERNAL, ALTER back SET STORAGE EXTERNAL;
INSERT INTO pages VALUES (1, repeat('f', 5000), repeat('b', 5000));
-- changes
BEGIN;
UPDATE pages SET front = repeat('F', 7000);
UPDATE pages SET id = 2;
COMMIT;
