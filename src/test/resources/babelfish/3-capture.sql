-- Capture is a row trigger that is deferred to the commit, so LSNs follow commit order.
SET check_function_bodies = off;

-- A table's columns, each with the type that it gets in a change table.
CREATE OR REPLACE FUNCTION sys.shim_columns(obj int)
RETURNS TABLE (column_id int, name sys.sysname, pgname text, ddl sys.nvarchar, type_name sys.sysname, key_ordinal int)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT a.attnum::int,
           c.name,
           a.attname::text COLLATE "default",
           pg_catalog.concat(t.name::text, CASE
               WHEN t.name::text COLLATE "C" IN ('char', 'varchar', 'binary', 'varbinary', 'nchar', 'nvarchar') THEN
                   pg_catalog.concat('(', CASE
                       WHEN c.max_length < 0 THEN 'max'
                       WHEN starts_with(t.name::text COLLATE "C", 'n') THEN (c.max_length::int / 2)::text
                       ELSE c.max_length::text END, ')')
               WHEN t.name::text COLLATE "C" IN ('decimal', 'numeric') THEN
                   pg_catalog.format('(%s,%s)', c.precision, c.scale)
               WHEN t.name::text COLLATE "C" IN ('datetime2', 'datetimeoffset', 'time') THEN
                   pg_catalog.format('(%s)', c.scale)
           END)::sys.nvarchar,
           t.name::sys.sysname,
           (SELECT array_position(k.conkey, a.attnum) FROM pg_constraint k
            WHERE k.conrelid = a.attrelid AND k.contype = 'p')
    FROM pg_attribute a
    JOIN sys.columns c ON c.object_id = obj AND c.column_id = a.attnum
    JOIN sys.types t ON t.user_type_id = c.system_type_id
    WHERE a.attrelid = obj::oid AND a.attnum > 0 AND NOT a.attisdropped;
END $$;

-- Those that a @captured_column_list names, plain or in brackets. NULL names them all.
CREATE OR REPLACE FUNCTION sys.shim_captured(obj int, list sys.nvarchar)
RETURNS TABLE (column_id int, name sys.sysname, pgname text, ddl sys.nvarchar, type_name sys.sysname, key_ordinal int)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT c.* FROM sys.shim_columns(obj) c
    WHERE list IS NULL OR pg_catalog.lower(c.name::text COLLATE "C") IN (
        SELECT pg_catalog.lower(coalesce(pg_catalog.replace(m[1], ']]', ']'), pg_catalog.btrim(m[2])))
        FROM pg_catalog.regexp_matches(list::text COLLATE "C", '\s*(?:\[((?:[^\]]|\]\])+)\]|([^,\[\s][^,]*))', 'g') m);
END $$;

-- The transaction's commit LSN and its next command id. The lock lasts until the commit, so that transactions
-- become visible in LSN order.
CREATE OR REPLACE FUNCTION sys.shim_commit_lsn(sch text, OUT lsn sys.bbf_binary, OUT cmd int) LANGUAGE plpgsql AS $$
DECLARE
    serial text := nullif(current_setting('cdcshim.lsn', true), '');
BEGIN
    IF serial IS NULL THEN
        PERFORM pg_advisory_xact_lock(4242, 1);
        serial := nextval('sys.shim_lsn')::text;
        PERFORM set_config('cdcshim.lsn', serial, true);
        PERFORM set_config('cdcshim.cmd', '0', true);
        EXECUTE pg_catalog.format(
            'INSERT INTO %I.lsn_time_mapping VALUES ($1, now()::timestamp, clock_timestamp()::timestamp, $2, $1)', sch)
        USING sys.shim_mk_lsn(serial::bigint), int8send(txid_current())::sys.bbf_varbinary;
    END IF;
    lsn := sys.shim_mk_lsn(serial::bigint);
    cmd := current_setting('cdcshim.cmd')::int + 1;
    PERFORM set_config('cdcshim.cmd', cmd::text, true);
END $$;

-- Its arguments are the schema cdc, the change table, the captured columns and the key columns.
CREATE OR REPLACE FUNCTION sys.shim_capture() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    captured text[] := TG_ARGV[2]::text[];
    mask_bytes int := (cardinality(captured) + 7) / 8;
    mask bytea := decode(repeat('00', mask_bytes), 'hex');
    whole boolean := TG_OP <> 'UPDATE';
    changed boolean := false;
    old_row jsonb;
    new_row jsonb;
    key_column text;
    place record;
    seqval sys.bbf_binary;
    insertion text;
BEGIN
    -- A change of the key is a delete and an insert.
    IF NOT whole THEN
        old_row := to_jsonb(OLD);
        new_row := to_jsonb(NEW);
        FOREACH key_column IN ARRAY TG_ARGV[3]::text[] LOOP
            whole := whole OR old_row -> key_column IS DISTINCT FROM new_row -> key_column;
        END LOOP;
    END IF;
    FOR i IN 0..cardinality(captured) - 1 LOOP
        IF whole OR old_row -> captured[i + 1] IS DISTINCT FROM new_row -> captured[i + 1] THEN
            mask := set_bit(mask, (mask_bytes - 1 - i / 8) * 8 + i % 8, 1);
            changed := true;
        END IF;
    END LOOP;
    IF NOT changed THEN
        RETURN NULL;
    END IF;

    -- A change has the same seqval in both of a table's capture instances. Their triggers fire one after the other.
    place := sys.shim_commit_lsn(TG_ARGV[0]);
    seqval := sys.shim_seqval(pg_catalog.concat(TG_RELID, TG_OP, CASE WHEN TG_OP = 'DELETE' THEN OLD.ctid ELSE NEW.ctid END));
    SELECT pg_catalog.format('INSERT INTO %I.%I SELECT $1, NULL, $2, $3, $4, %s, $5', TG_ARGV[0], TG_ARGV[1],
                             pg_catalog.string_agg(pg_catalog.format('($6).%I', name), ','))
    INTO insertion FROM unnest(captured) name;
    IF TG_OP <> 'INSERT' THEN
        EXECUTE insertion
        USING place.lsn, seqval, CASE WHEN whole THEN 1 ELSE 3 END, mask::sys.bbf_varbinary, place.cmd, OLD;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        EXECUTE insertion
        USING place.lsn, seqval, CASE WHEN whole THEN 2 ELSE 4 END, mask::sys.bbf_varbinary, place.cmd, NEW;
    END IF;
    RETURN NULL;
END $$;

-- A new seqval, unless the last one was for the same change.
CREATE OR REPLACE FUNCTION sys.shim_seqval(change text) RETURNS sys.bbf_binary LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('cdcshim.change', true) COLLATE "C" IS DISTINCT FROM change COLLATE "C" THEN
        PERFORM set_config('cdcshim.change', change, true);
        PERFORM set_config('cdcshim.seqval', nextval('sys.shim_lsn')::text, true);
    END IF;
    RETURN sys.shim_mk_lsn(current_setting('cdcshim.seqval')::bigint);
END $$;

-- Creates or drops a capture instance's trigger.
CREATE OR REPLACE FUNCTION sys.shim_trigger(obj int, ci sys.sysname, enable int, list sys.nvarchar) RETURNS int
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    instance text := pg_catalog.lower(ci::text);
    trigger_name text := pg_catalog.concat('cdcshim_', instance);
    captured text[];
    keys text[];
BEGIN
    IF enable = 0 THEN
        EXECUTE pg_catalog.format('DROP TRIGGER %I ON %s', trigger_name, obj::oid::regclass);
        RETURN 0;
    END IF;
    SELECT array_agg(pgname ORDER BY column_id), coalesce(array_agg(pgname) FILTER (WHERE key_ordinal IS NOT NULL), '{}')
    INTO captured, keys FROM sys.shim_captured(obj, list);
    EXECUTE pg_catalog.format(
        'CREATE CONSTRAINT TRIGGER %I AFTER INSERT OR UPDATE OR DELETE ON %s DEFERRABLE INITIALLY DEFERRED
         FOR EACH ROW EXECUTE FUNCTION sys.shim_capture(%L, %L, %L, %L)',
        trigger_name, obj::oid::regclass, sys.shim_schema(), pg_catalog.concat(instance, '_ct'), captured, keys);
    -- Babelfish checks the trigger's writes against the login that fired it, such as the daemon's with its heartbeat.
    EXECUTE pg_catalog.format(
        'GRANT INSERT ON %1$I.lsn_time_mapping, %1$I.%2$I TO PUBLIC', sys.shim_schema(), pg_catalog.concat(instance, '_ct'));
    RETURN 0;
END $$;
