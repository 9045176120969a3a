-- kind: keys
-- what: of rows that compare equal, the very one is deleted
-- before
CREATE TABLE app.r (tag text, x real, l float8[]);
INSERT INTO app.r VALUES ('a', 0, '{0}'), ('b', '-0', '{-0}'), ('c', 0, '{0,0}');
CREATE TABLE app.k (tag text, x float8, PRIMARY KEY (tag, x));
INSERT INTO app.k VALUES ('a', 0), ('b', '-0'), ('c', 0);
CREATE TABLE app.u (tag text, x float8);
INSERT INTO app.u VALUES ('a', 0), ('a', 0), ('b', '-0'), ('z', 1);
CREATE TABLE app.i (s interval, l interval[]);
INSERT INTO app.i VALUES ('1 mon', '{1 day}'), ('30 days', '{1 day}'), ('1 mon', '{24:00}'), ('-1 year +2 days -3 s', NULL);
-- during
DELETE FROM app.r WHERE tag = 'b';
DELETE FROM app.k WHERE tag = 'b';
UPDATE app.u SET x = '-0' WHERE ctid = '(0,1)';
UPDATE app.u SET x = 0 WHERE tag = 'b';
DELETE FROM app.i WHERE s::text = '30 days';
