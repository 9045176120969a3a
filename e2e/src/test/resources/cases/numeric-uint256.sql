-- kind: types
-- what: a 256-bit allowance in a plain numeric
-- widens: yes
-- before
CREATE TABLE app.t (id int PRIMARY KEY, wei numeric);
INSERT INTO app.t VALUES (1, 2::numeric ^ 256 - 1);
-- during
INSERT INTO app.t VALUES (2, 1e29);
