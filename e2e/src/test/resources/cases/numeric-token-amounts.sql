-- kind: types
-- what: 18-decimal token amounts in a plain numeric
-- widens: yes
-- before
CREATE TABLE app.t (id int PRIMARY KEY, amount numeric);
INSERT INTO app.t VALUES (1, 1.000000000000000001);
-- during
INSERT INTO app.t VALUES (2, 0.000000000000021000);
