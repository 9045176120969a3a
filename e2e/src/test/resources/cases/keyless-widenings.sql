-- kind: keys
-- what: keyless rows are found again after columns of many types have become text
-- widens: yes
-- before
CREATE TABLE app.t (id int, n numeric, d timestamptz[], s text[], b bytea[], j jsonb[], v interval[], ts timestamp, nl numeric[], bo bool[], c char(4)[]);
INSERT INTO app.t SELECT i, 1.50, '{infinity,"0044-03-15 10:00 BC"}', '{"a b","",NULL,"null"}', '{"\\x00ff"}', ARRAY['{"a": 1}'::jsonb], '{"-1 day +1 hour"}', '0044-03-15 BC', '{1.10,100}', '{t,f}', '{a,"b c"}' FROM generate_series(1, 3) i;
COMMENT ON COLUMN app.t.n IS 'it''s n';
-- during
INSERT INTO app.t SELECT 4, n, d, s, b, j, v, ts, nl, bo, c FROM app.t WHERE id = 1;
INSERT INTO app.t VALUES (5, 'NaN', '{{epoch}}', '{{a}}', '{{a}}', '{{1}}', '{{1 day}}', '294276-01-01', '{NaN}', '[0:0]={t}', '{{a}}');
DELETE FROM app.t WHERE id IN (1, 4);
UPDATE app.t SET id = 7 WHERE id = 2;
