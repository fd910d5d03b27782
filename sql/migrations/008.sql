-- What an event needs to follow its row. RowDigest stands for the table and the key. Origin is the row before the event's
-- change, as JSON, until the event is raised or released. SeenLsn and SeenOrdinal are the row's last change that it has
-- taken in. Follows is 1 from when the brake holds it or its rule schedules it.
ALTER TABLE dbo.ChangeStreaming_Events ADD TableId int NULL;
ALTER TABLE dbo.ChangeStreaming_Events ADD RowDigest nvarchar(32) NULL;
ALTER TABLE dbo.ChangeStreaming_Events ADD Origin nvarchar(max) NULL;
ALTER TABLE dbo.ChangeStreaming_Events ADD SeenLsn varbinary(10) NULL;
ALTER TABLE dbo.ChangeStreaming_Events ADD SeenOrdinal bigint NULL;
ALTER TABLE dbo.ChangeStreaming_Events ADD Follows int NULL;
CREATE INDEX ChangeStreaming_Events_Row ON dbo.ChangeStreaming_Events (RowDigest);

-- A rule's events that follow rows of a table have taken in all changes up to FollowedLsn. Hashing is a digest of
-- which columns were hashed then, and with which key.
CREATE TABLE dbo.ChangeStreaming_Following (
    RuleName    nvarchar(100) NOT NULL,
    TableId     int           NOT NULL,
    FollowedLsn varbinary(10) NOT NULL,
    Hashing     nvarchar(32)  NULL,
    Revision    bigint        NOT NULL,
    CONSTRAINT ChangeStreaming_Following_Key PRIMARY KEY (TableId, RuleName)
);
