-- The rule has judged every change of the table after StartLsn up to ProgressLsn.
-- LeftAt is set while the config does not have this rule read this table.
CREATE TABLE dbo.ChangeStreaming_Progress (
    RuleName    nvarchar(100) NOT NULL,
    TableId     int           NOT NULL,
    StartLsn    varbinary(10) NOT NULL,
    ProgressLsn varbinary(10) NOT NULL,
    LeftAt      datetime2(3)  NULL,
    CONSTRAINT ChangeStreaming_Progress_Key PRIMARY KEY (TableId, RuleName)
);

-- Only the config says which tables a rule reads. The next cycle takes up those rows, and prunes the others as long gone.
INSERT INTO dbo.ChangeStreaming_Progress (RuleName, TableId, StartLsn, ProgressLsn, LeftAt)
SELECT r.RuleName, t.TableId,
       CASE WHEN r.StartLsn < t.CheckpointLsn THEN r.StartLsn ELSE t.CheckpointLsn END,
       CASE WHEN r.ProgressLsn < t.CheckpointLsn THEN r.ProgressLsn ELSE t.CheckpointLsn END,
       CAST('2000-01-01' AS datetime2(3))
FROM dbo.ChangeStreaming_Rules r CROSS JOIN dbo.ChangeStreaming_Tables t;

ALTER TABLE dbo.ChangeStreaming_Rules DROP COLUMN StartLsn;
ALTER TABLE dbo.ChangeStreaming_Rules DROP COLUMN ProgressLsn;

-- ChangesAtOnce is set once a query of the rule has timed out, and LeftAt while the rule is not in the config.
ALTER TABLE dbo.ChangeStreaming_Rules ADD EventType nvarchar(100) NULL;
ALTER TABLE dbo.ChangeStreaming_Rules ADD ChangesAtOnce bigint NULL;
ALTER TABLE dbo.ChangeStreaming_Rules ADD LeftAt datetime2(3) NULL;

-- Where the backlog began that the shipment was cut from, and how often its upload has broken off since the last whole one.
ALTER TABLE dbo.ChangeStreaming_Shipments ADD CycleStartLsn varbinary(10) NULL;
ALTER TABLE dbo.ChangeStreaming_Shipments ADD Attempts int NULL;
