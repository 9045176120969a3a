-- kind: partitions
-- what: a concurrent detach times out behind a reader; the parent no longer shows that partition
-- before
CREATE EXTENSION IF NOT EXISTS dblink SCHEMA public;
CREATE TABLE app.t (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE app.t1 PARTITION OF app.t FOR VALUES FROM (0) TO (10);
CREATE TABLE app.t2 PARTITION OF app.t FOR VALUES FROM (10) TO (20);
INSERT INTO app.t VALUES (1), (11);
-- during
SELECT dblink_connect('other', format('host=127.0.0.1 port=%s dbname=%s user=%s options=-cstatement_timeout=1500', current_setting('port'), current_database(), current_user));
BEGIN;
SELECT count(*) FROM app.t;
SELECT dblink_exec('other', 'ALTER TABLE app.t DETACH PARTITION app.t1 CONCURRENTLY', false);
COMMIT;
INSERT INTO app.t VALUES (12);
