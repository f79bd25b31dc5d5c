-- what: temporary tables, a concurrent materialized view refresh, and DDL by an ordinary role while DDL capture is installed
-- setup
DO $$ BEGIN IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'case51_app') THEN CREATE ROLE case51_app; END IF; END $$;
CREATE TABLE sales (id int PRIMARY KEY, n int);
ALTER TABLE sales OWNER TO case51_app;
INSERT INTO sales VALUES (1, 1);
CREATE MATERIALIZED VIEW sales_view AS SELECT * FROM sales;
CREATE UNIQUE INDEX ON sales_view (id);
-- changes
SET ROLE case51_app;
CREATE TEMP TABLE workpad (id int);
INSERT INTO workpad VALUES (2);
INSERT INTO sales SELECT id, 2 FROM workpad;
DROP TABLE workpad;
ALTER TABLE sales ADD memo text;
RESET ROLE;
REFRESH MATERIALIZED VIEW CONCURRENTLY sales_view;
INSERT INTO sales VALUES (3, 3, 'after');
