-- Rolling back a block releases the locks that it took. The rows that it returned are kept.
CREATE FUNCTION "spillway"."read_and_unlock"(query text) RETURNS SETOF jsonb
LANGUAGE plpgsql SET lock_timeout = '50ms' AS $$
BEGIN
  RETURN QUERY EXECUTE query;
  RAISE SQLSTATE 'SPUNL';
EXCEPTION WHEN SQLSTATE 'SPUNL' THEN
  RETURN;
END $$;
