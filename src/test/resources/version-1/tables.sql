-- One row for each version of these objects that was installed.
CREATE TABLE dbo.ChangeStreaming_Schema (
    SchemaVersion int NOT NULL PRIMARY KEY
)
GO
-- One row: this database's name in the workspace, and whether inbox writes are paused.
CREATE TABLE dbo.ChangeStreaming_Install (
    InstallId    int          NOT NULL PRIMARY KEY,
    Source       nvarchar(32) NOT NULL,
    RecoveryFork nvarchar(36) NULL,
    Paused       bit          NOT NULL
)
GO
-- One row: the replica that does the work. Like all times in these tables, ExpiresAt is UTC.
CREATE TABLE dbo.ChangeStreaming_Lease (
    LeaseId   int           NOT NULL PRIMARY KEY,
    Holder    nvarchar(200) NULL,
    ExpiresAt datetime2(3)  NULL
)
GO
-- One row for each tracked table. Every change up to CheckpointLsn has been sent.
-- Until Started is set the table waits for its capture instance, or for StartTime.
CREATE TABLE dbo.ChangeStreaming_Tables (
    TableId        int IDENTITY(1,1) NOT NULL PRIMARY KEY,
    ObjectId       int           NOT NULL,
    SchemaName     nvarchar(128) NOT NULL,
    TableName      nvarchar(128) NOT NULL,
    CheckpointLsn  varbinary(10) NOT NULL,
    CheckpointTime datetime2(3)  NULL,
    Started        bit           NOT NULL,
    StartTime      datetime2(3)  NULL,
    ColumnIds      nvarchar(max) NOT NULL,
    RecoveryFork   nvarchar(36)  NULL,
    Revision       bigint        NOT NULL,
    CONSTRAINT ChangeStreaming_Tables_Name UNIQUE (SchemaName, TableName)
)
GO
-- One table's changes from FromLsn to ToLsn, both included. State is open, sent, confirmed or accepted.
CREATE TABLE dbo.ChangeStreaming_Shipments (
    TableId     int           NOT NULL,
    FromLsn     varbinary(10) NOT NULL,
    ToLsn       varbinary(10) NOT NULL,
    ShipmentId  nvarchar(32)  NOT NULL,
    Shape       nvarchar(32)  NOT NULL,
    State       nvarchar(10)  NOT NULL,
    ChangeCount bigint        NOT NULL,
    FirstCommit datetime2(3)  NOT NULL,
    LastCommit  datetime2(3)  NOT NULL,
    Sends       int           NOT NULL,
    CreatedAt   datetime2(3)  NOT NULL,
    SentAt      datetime2(3)  NOT NULL,
    Revision    bigint        NOT NULL,
    CONSTRAINT ChangeStreaming_Shipments_Key PRIMARY KEY (TableId, FromLsn),
    CONSTRAINT ChangeStreaming_Shipments_State UNIQUE (State, ShipmentId)
)
GO
-- The rule has judged every change after StartLsn up to ProgressLsn.
-- CheckedQuery is a digest of the text Kusto last accepted.
CREATE TABLE dbo.ChangeStreaming_Rules (
    RuleName     nvarchar(100) NOT NULL PRIMARY KEY,
    StartLsn     varbinary(10) NOT NULL,
    ProgressLsn  varbinary(10) NOT NULL,
    CheckedQuery nvarchar(32)  NULL
)
GO
-- A rule's match. State is pending, held, raised, discarded, failed or shadow.
-- ShadowRule is empty except on a shadow rule's matches, which it keeps apart from the real key.
-- DecisionId is the release or discard, if any. Delivery marks the rows that one transaction raised.
CREATE TABLE dbo.ChangeStreaming_Events (
    EventId    bigint IDENTITY(1,1) NOT NULL PRIMARY KEY,
    Subject    nvarchar(100)  NOT NULL,
    ChangeId   nvarchar(60)   NOT NULL,
    EventType  nvarchar(100)  NOT NULL,
    ShadowRule nvarchar(100)  NOT NULL,
    RuleName   nvarchar(100)  NOT NULL,
    CommitLsn  varbinary(10)  NOT NULL,
    GroupId    nvarchar(12)   NOT NULL,
    OldValue   nvarchar(200)  NOT NULL,
    NewValue   nvarchar(200)  NOT NULL,
    EventJson  nvarchar(max)  NOT NULL,
    State      nvarchar(10)   NOT NULL,
    StateSince datetime2(3)   NOT NULL,
    DecisionId int            NULL,
    Delivery   bigint         NULL,
    Attempts   int            NOT NULL,
    RetryAt    datetime2(3)   NULL,
    Failure    nvarchar(1000) NULL,
    CONSTRAINT ChangeStreaming_Events_Key UNIQUE (Subject, ChangeId, EventType, ShadowRule),
    CONSTRAINT ChangeStreaming_Events_State UNIQUE (State, StateSince, EventId)
)
GO
-- What operators decided, and why: release, discard, pause, resume and accept-gap.
CREATE TABLE dbo.ChangeStreaming_Decisions (
    DecisionId int IDENTITY(1,1) NOT NULL PRIMARY KEY,
    Command    nvarchar(20)   NOT NULL,
    Detail     nvarchar(2000) NOT NULL,
    DecidedBy  nvarchar(200)  NOT NULL,
    Reason     nvarchar(1000) NOT NULL,
    DecidedAt  datetime2(3)   NOT NULL
)
GO
