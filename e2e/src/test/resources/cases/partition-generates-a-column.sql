-- kind: partitions
-- what: rows go on arriving from a partition that generates a column which its parent does not
-- until: 15
-- before
CREATE TABLE app.readings (id int PRIMARY KEY, raw int, scaled int) PARTITION BY RANGE (id);
CREATE TABLE app.readings_all (id int PRIMARY KEY, raw int, scaled int GENERATED ALWAYS AS (raw * 2) STORED);
ALTER TABLE app.readings ATTACH PARTITION app.readings_all DEFAULT;
-- during
INSERT INTO app.readings (id, raw) VALUES (1, 1);
INSERT INTO app.readings (id, raw) VALUES (2, 2);
