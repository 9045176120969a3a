-- Makes a temporary function that computes one generated column with the rights of its table's
-- owner, for a role that cannot act as that owner. All of its body comes from the catalog, so the
-- caller can have nothing else run with those rights.
CREATE OR REPLACE FUNCTION @schema@.lend(leaf oid, number int, digest text, function name) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER @settings@ SET check_function_bodies = off AS $$
DECLARE
  c pg_class := @schema@.class_of(leaf);
  tree pg_node_tree;
  result text;
  inputs text;
  schemas text;
  adoption text := @writer_settings@;
  computed text;
BEGIN
  SELECT adbin, format_type(t.oid, CASE WHEN typmodin = 0 THEN -1 ELSE (base ->> 'typmod')::int END) INTO STRICT tree, result
    FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum,
         @schema@.resolve(atttypid, atttypmod) base, pg_type t
   WHERE adrelid = leaf AND adnum = number AND attgenerated <> '' AND t.oid = (base ->> 'oid')::oid
     AND left(encode(sha256(convert_to(adbin::text, 'SQL_ASCII')), 'hex'), 16) = digest;
  SELECT string_agg(format('$1[%s]::%s %s AS %I', place, format_type(t.oid, -1),
                           'COLLATE ' || nullif(attcollation, 0)::regcollation, attname), ', '),
         string_agg(DISTINCT typnamespace::regnamespace::text, ', ') INTO inputs, schemas
    FROM (SELECT *, row_number() OVER (ORDER BY attnum) AS place FROM pg_attribute WHERE attrelid = leaf
             AND attnum IN (SELECT m[1]::int2 FROM regexp_matches(tree::text, ':varattno (-?[0-9]+)', 'g') m)) a
    JOIN pg_type t ON t.oid = (@schema@.resolve(atttypid, -1) ->> 'oid')::oid;
  computed := format('SELECT (%s)::%s AS value FROM (SELECT %s) inputs OFFSET 0', pg_get_expr(tree, leaf), result,
                     concat_ws(', ', inputs, adoption || ' AS "icemirror settings" OFFSET 0'));
  IF adoption IS NOT NULL THEN
    computed := format('SELECT value, %s FROM (%s) computed OFFSET 0', @restore_settings@, computed);
  END IF;
  EXECUTE format(
    'CREATE FUNCTION pg_temp.%1$I(text[]) RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = %2$s AS %3$L;'
    ' GRANT EXECUTE ON FUNCTION pg_temp.%1$I(text[]) TO PUBLIC; ALTER FUNCTION pg_temp.%1$I(text[]) OWNER TO %4$s',
    function,
    concat_ws(', ', 'pg_catalog', @writer_path@, c.relnamespace::regnamespace, 'public',
              to_regnamespace(c.relowner::regrole::text), schemas, 'pg_temp'),
    format('SELECT CASE WHEN num_nulls(value) = 0 THEN pg_catalog.concat(value) END FROM (%s) result', computed),
    c.relowner::regrole);
END $$;
