-- kind: keys
-- what: a row keyed by NaN can be updated and deleted
-- widens: yes
-- before
CREATE TABLE app.buckets (edge numeric(6,2) PRIMARY KEY, n int);
INSERT INTO app.buckets VALUES ('NaN', 1), (1, 2);
-- during
UPDATE app.buckets SET n = n + 1;
DELETE FROM app.buckets WHERE edge = 'NaN';
