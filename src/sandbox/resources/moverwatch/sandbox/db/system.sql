-- What a SQL Server with CDC has before any table is made, as far as the sandbox imitates it.
CREATE TABLE sys.databases (name nvarchar(128) NOT NULL, is_cdc_enabled bit NOT NULL);
INSERT INTO sys.databases VALUES ('sandbox', 1);

-- enabled_lsn and readable are the sandbox's own: where the instance begins, and whether the login may read it.
CREATE TABLE cdc.change_tables (
    object_id int PRIMARY KEY, source_object_id int NOT NULL, capture_instance nvarchar(128) NOT NULL,
    start_lsn binary(10), end_lsn binary(10), supports_net_changes bit DEFAULT 0, role_name nvarchar(128),
    create_date datetime2(3) NOT NULL, enabled_lsn binary(10) NOT NULL, readable bit DEFAULT 1);
CREATE TABLE cdc.captured_columns (
    object_id int NOT NULL, column_name nvarchar(128) NOT NULL, column_id int NOT NULL,
    column_type nvarchar(128) NOT NULL, column_ordinal int NOT NULL, is_computed bit NOT NULL);
CREATE TABLE cdc.lsn_time_mapping (
    start_lsn binary(10) PRIMARY KEY, tran_begin_time datetime2(3), tran_end_time datetime2(3), tran_id varbinary(10));

CREATE TABLE sandbox.settings (name varchar PRIMARY KEY, setting varchar NOT NULL);

-- The stand-in for the transaction log: rows that changed and await capture. An image is indexed by column id.
CREATE TABLE sandbox.log (
    seq bigint PRIMARY KEY, txn bigint NOT NULL, statement bigint NOT NULL, source int NOT NULL,
    written bigint NOT NULL, deferred bit NOT NULL, before_image varchar ARRAY, after_image varchar ARRAY);

GRANT SELECT, INSERT, UPDATE, DELETE ON SCHEMA dbo TO moverwatch;
GRANT SELECT ON SCHEMA cdc TO moverwatch;
GRANT SELECT ON SCHEMA sys TO moverwatch;
GRANT INSERT ON sandbox.log TO moverwatch;
