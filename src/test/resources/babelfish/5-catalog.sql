-- Catalog views, where Babelfish has a constant, no row, or a name in lower case.

-- Babelfish keeps a name's original spelling in the options of its table or column.
CREATE OR REPLACE FUNCTION sys.shim_spelling(folded name, options text[]) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(
    (SELECT pg_catalog.substr(o, pg_catalog.strpos(o COLLATE "C", '=') + 1) FROM unnest(options) o
     WHERE starts_with(o COLLATE "C", 'bbf_original_name=') OR starts_with(o COLLATE "C", 'bbf_original_rel_name=')),
    folded::text COLLATE "default");

-- A column counts as masked once it has a row here. Its values stay as they are.
CREATE TABLE IF NOT EXISTS sys.shim_masks (masked_object int NOT NULL, masked_column int NOT NULL);

CREATE OR REPLACE FUNCTION sys.shim_mask(obj int, col int) RETURNS int LANGUAGE sql SECURITY DEFINER
BEGIN ATOMIC
    INSERT INTO sys.shim_masks VALUES (obj, col) RETURNING masked_column;
END;

DO $$
DECLARE
    patch record;
    definition text;
BEGIN
    FOR patch IN SELECT * FROM (VALUES
        ('sys.databases', '(0)::sys."bit" AS is_cdc_enabled',
         $x$(SELECT count(*) FROM pg_catalog.pg_namespace n
             WHERE n.nspname = pg_catalog.concat(d.name, '_cdc')::name)::int::sys."bit" AS is_cdc_enabled$x$),
        ('sys.tables', '(0)::sys."bit" AS is_tracked_by_cdc',
         $x$(SELECT count(*) FROM pg_catalog.pg_trigger g
             WHERE g.tgrelid = t.oid AND g.tgfoid = 'sys.shim_capture'::regproc)::int::sys."bit" AS is_tracked_by_cdc$x$),
        ('sys.tables', '(t.relname)::sys._ci_sysname AS name',
         'sys.shim_spelling(t.relname, t.reloptions)::sys._ci_sysname AS name'),
        ('sys.columns', 'out_is_masked AS is_masked',
         $x$(SELECT count(*) FROM sys.shim_masks m
             WHERE m.masked_object = out_object_id AND m.masked_column = out_column_id)::int::sys."bit" AS is_masked$x$)
    ) p (view, stock, patched) LOOP
        definition := pg_catalog.replace(pg_get_viewdef(patch.view::regclass), patch.stock, patch.patched);
        EXECUTE format('CREATE OR REPLACE VIEW %s AS %s', patch.view, definition);
    END LOOP;

    -- sys.columns reads a PL/pgSQL function that lists every column of the server. As plain SQL it can be
    -- inlined, so that a query for one table reads only that table's.
    SELECT substring(prosrc FROM 'RETURN QUERY(.*;)\s*END') INTO definition
    FROM pg_proc WHERE oid = 'sys.columns_internal'::regproc;
    IF definition IS NOT NULL THEN
        EXECUTE format(
            'CREATE OR REPLACE FUNCTION sys.columns_internal() RETURNS %s LANGUAGE sql STABLE BEGIN ATOMIC %s END',
            pg_get_function_result('sys.columns_internal'::regproc),
            pg_catalog.replace(definition, 'CAST(a.attname AS', 'CAST(sys.shim_spelling(a.attname, a.attoptions) AS'));
    END IF;
END $$;

-- A database's recovery fork changes with each row that it gets here.
CREATE TABLE IF NOT EXISTS sys.shim_restores (database_id int NOT NULL);

CREATE OR REPLACE FUNCTION sys.shim_new_recovery_fork() RETURNS int LANGUAGE sql SECURITY DEFINER
BEGIN ATOMIC
    INSERT INTO sys.shim_restores VALUES (sys.db_id()) RETURNING database_id;
END;

CREATE OR REPLACE VIEW sys.database_recovery_status AS
SELECT d.dbid::int AS database_id,
       NULL::sys.uniqueidentifier AS database_guid,
       NULL::sys.uniqueidentifier AS family_guid,
       0::numeric(25, 0) AS last_log_backup_lsn,
       md5(pg_catalog.concat(d.name, (SELECT count(*) FROM sys.shim_restores r WHERE r.database_id = d.dbid)))
           ::uuid::text::sys.uniqueidentifier AS recovery_fork_guid,
       NULL::sys.uniqueidentifier AS first_recovery_fork_guid,
       0::numeric(25, 0) AS fork_point_lsn
FROM sys.babelfish_sysdatabases d;

INSERT INTO sys.babelfish_configurations (configuration_id, name, value, value_in_use)
SELECT 1536, 'max text repl size (B)', 65536, 65536
WHERE NOT EXISTS (SELECT FROM sys.babelfish_configurations WHERE configuration_id = 1536);

CREATE OR REPLACE FUNCTION sys.shim_text_limit(bytes int) RETURNS int LANGUAGE sql SECURITY DEFINER
BEGIN ATOMIC
    UPDATE sys.babelfish_configurations SET value = bytes, value_in_use = bytes WHERE configuration_id = 1536
    RETURNING bytes;
END;

-- Other readers ask whether the Agent runs and capture has scanned.
CREATE OR REPLACE VIEW sys.dm_server_services AS
SELECT 'SQL Server Agent (MSSQLSERVER)'::sys.nvarchar(256) AS servicename, 4 AS status;
CREATE OR REPLACE VIEW sys.dm_cdc_log_scan_sessions AS
SELECT 1 AS session_id, '00000000:00000000:0000'::sys.nvarchar(23) AS start_lsn;
GRANT SELECT ON sys.dm_server_services, sys.dm_cdc_log_scan_sessions TO PUBLIC;

-- Babelfish has no UPDATE STATISTICS, which the benchmarks need after filling a table.
CREATE OR REPLACE FUNCTION sys.shim_analyze(obj int) RETURNS int LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    EXECUTE pg_catalog.format('ANALYZE %s', obj::oid::regclass);
    RETURN 0;
END $$;
