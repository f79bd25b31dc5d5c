-- what: a run of tiny rows followed by large ones, and single values above the usual one-megabyte record limit
-- setup
CREATE TABLE uploads (id int PRIMARY KEY, body text);
INSERT INTO uploads SELECT g, 'x' FROM generate_series(1, 2000) g;
INSERT INTO uploads SELECT g, repeat(md5(g::text), 6000) FROM generate_series(2001, 2040) g;
INSERT INTO uploads VALUES (3000, repeat('snapshot', 300000));
-- changes
INSERT INTO uploads SELECT g, repeat(md5(g::text), 6000) FROM generate_series(4001, 4040) g;
INSERT INTO uploads VALUES (5000, repeat('streamed', 300000));
INSERT INTO uploads VALUES (5001, 'small again');
