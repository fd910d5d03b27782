-- A compressed part of a set of rows or changes. A set belongs to the baseline, journal entry or shipment that names it.
CREATE TABLE dbo.ChangeStreaming_Blocks (
    SetId     nvarchar(32)   NOT NULL,
    Part      int            NOT NULL,
    IsLast    bit            NOT NULL,
    CreatedAt datetime2(3)   NOT NULL,
    Body      varbinary(max) NOT NULL,
    CONSTRAINT ChangeStreaming_Blocks_Key PRIMARY KEY (SetId, Part)
);

-- A table's baseline is the rows of SetId with its journal applied. SetId is NULL until the first has been taken.
-- Columns lists those that it can vouch for. Token changes with every write. RestoredLsn is set after a restore.
CREATE TABLE dbo.ChangeStreaming_Baselines (
    TableId     int           NOT NULL PRIMARY KEY,
    SetId       nvarchar(32)  NULL,
    ColumnIds   nvarchar(max) NOT NULL,
    TableRows   bigint        NOT NULL,
    ComparedAt  datetime2(3)  NULL,
    RestoredLsn varbinary(10) NULL,
    Token       bigint        NOT NULL
);

-- The changes that were shipped since a table's baseline was last written, in the order of EntryId.
CREATE TABLE dbo.ChangeStreaming_Journal (
    EntryId bigint IDENTITY(1,1) NOT NULL PRIMARY KEY,
    TableId int           NOT NULL,
    ToLsn   varbinary(10) NOT NULL,
    SetId   nvarchar(32)  NOT NULL,
    Changes bigint        NOT NULL
);

-- Each comparison of a table with its baseline. Cause is first, routine, gap, restore or column.
-- FromLsn to ToLsn are the commits that its differences stand for.
CREATE TABLE dbo.ChangeStreaming_Reconciliations (
    ReconciliationId bigint IDENTITY(1,1) NOT NULL PRIMARY KEY,
    TableId    int          NOT NULL,
    Cause      nvarchar(10) NOT NULL,
    FromTime   datetime2(3) NULL,
    ToTime     datetime2(3) NOT NULL,
    FromLsn    varbinary(10) NULL,
    ToLsn      varbinary(10) NULL,
    FinishedAt datetime2(3) NOT NULL,
    TableRows  bigint       NOT NULL,
    Inserted   bigint       NOT NULL,
    Updated    bigint       NOT NULL,
    Deleted    bigint       NOT NULL
);

-- One row, which CDC captures. When a write to it has been captured, so has all that was committed before.
CREATE TABLE dbo.ChangeStreaming_Heartbeat (
    HeartbeatId int    NOT NULL PRIMARY KEY,
    Beat        bigint NOT NULL
);

-- BodyId names the set of its changes. Recovered: they come from a comparison. Lacking: a record lacks a listed column.
ALTER TABLE dbo.ChangeStreaming_Shipments ADD BodyId nvarchar(32) NULL;
ALTER TABLE dbo.ChangeStreaming_Shipments ADD Recovered bit NULL;
ALTER TABLE dbo.ChangeStreaming_Shipments ADD Lacking bit NULL;

ALTER TABLE dbo.ChangeStreaming_Install ADD MaintenanceSince datetime2(3) NULL;
