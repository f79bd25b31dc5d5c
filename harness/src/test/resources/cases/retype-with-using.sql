-- what: a type change whose USING expression rewrites every stored value without row events
-- setup
CREATE TABLE fares (id int PRIMARY KEY, price numeric(8,2), paid text);
INSERT INTO fares VALUES (1, 2.75, 'settled'), (2, 10.10, 'open');
-- changes
INSERT INTO fares VALUES (3, 0.99, 'settled');
ALTER TABLE fares ALTER price TYPE bigint USING (price * 100)::bigint, ALTER paid TYPE boolean USING paid = 'settled';
INSERT INTO fares VALUES (4, 500, false);
