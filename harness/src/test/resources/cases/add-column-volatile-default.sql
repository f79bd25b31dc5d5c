-- what: columns added with defaults whose values cannot be recomputed elsewhere
-- setup
CREATE TABLE members (id int PRIMARY KEY);
INSERT INTO members SELECT generate_series(1, 5);
-- changes
ALTER TABLE members ADD joined timestamptz DEFAULT now();
ALTER TABLE members ADD ref uuid NOT NULL DEFAULT gen_random_uuid();
INSERT INTO members (id) VALUES (6);
