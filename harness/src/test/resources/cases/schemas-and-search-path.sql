-- what: unqualified DDL under a non-default search_path, same-named tables in two schemas, and a schema dropped by cascade
-- setup
CREATE SCHEMA annex;
CREATE SCHEMA doomed;
CREATE TABLE public.shelves (id int PRIMARY KEY);
CREATE TABLE annex.shelves (id int PRIMARY KEY);
CREATE TABLE doomed.leftovers (id int PRIMARY KEY);
INSERT INTO public.shelves VALUES (1);
INSERT INTO annex.shelves VALUES (2);
INSERT INTO doomed.leftovers VALUES (3);
-- changes
SET search_path = annex;
ALTER TABLE shelves ADD depth int;
CREATE TABLE bins (id int PRIMARY KEY);
INSERT INTO shelves VALUES (4, 40);
INSERT INTO bins VALUES (5);
RESET search_path;
DROP SCHEMA doomed CASCADE;
INSERT INTO public.shelves VALUES (6);
