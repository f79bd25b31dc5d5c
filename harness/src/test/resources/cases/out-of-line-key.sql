-- what: the key value itself is stored out of line, so an update that leaves it alone omits it from the new row
-- setup
CREATE TABLE links (url text PRIMARY KEY, hits int);
CREATE TABLE link_days (url text, day_no int, hits int, PRIMARY KEY (url, day_no));
ALTER TABLE links ALTER url SET STORAGE EXTERNAL;
ALTER TABLE link_days ALTER url SET STORAGE EXTERNAL;
INSERT INTO links SELECT repeat('u', 2300) || g, g FROM generate_series(1, 4) g;
INSERT INTO link_days SELECT repeat('d', 2300) || g, 1, g FROM generate_series(1, 3) g;
-- changes
UPDATE links SET hits = 10 WHERE hits = 1;
UPDATE links SET url = url || 'x' WHERE hits = 2;
DELETE FROM links WHERE hits = 3;
BEGIN;
INSERT INTO links VALUES (repeat('n', 2300), 5);
UPDATE links SET hits = hits + 100;
COMMIT;
UPDATE link_days SET day_no = 2 WHERE hits = 1;
UPDATE link_days SET hits = 20 WHERE hits = 2;
DELETE FROM link_days WHERE hits = 3;
