-- kind: keys
-- what: a history table whose current row ends at infinity
-- widens: yes
-- before
CREATE TABLE app.history (id int, until timestamptz DEFAULT 'infinity', v text, PRIMARY KEY (id, until));
INSERT INTO app.history (id, v) VALUES (1, 'a');
-- during
UPDATE app.history SET until = '2024-01-01 00:00+00';
INSERT INTO app.history (id, v) VALUES (1, 'b');
