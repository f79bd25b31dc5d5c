-- what: serial, free-standing and descending sequences advance while streaming
-- setup
CREATE SEQUENCE voucher_no START 40;
CREATE SEQUENCE refund_no INCREMENT -1;
CREATE TABLE vouchers (id bigint PRIMARY KEY DEFAULT nextval('voucher_no'), line serial, refund bigint DEFAULT nextval('refund_no'), memo text);
INSERT INTO vouchers (memo) SELECT 'before' FROM generate_series(1, 20);
-- changes
INSERT INTO vouchers (memo) SELECT 'after' FROM generate_series(1, 80);
