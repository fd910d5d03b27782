-- A version of a rule has judged the table's changes from FromLsn to ToLsn, both included. OnRequest is 1 if an operator
-- asked for that. LogEndedAt is set when the table goes on in another log, whose LSNs mean other changes.
CREATE TABLE dbo.ChangeStreaming_Judgements (
    JudgementId bigint IDENTITY(1,1) NOT NULL,
    TableId     int           NOT NULL,
    RuleName    nvarchar(100) NOT NULL,
    [Version]   nvarchar(12)  NULL,
    FromLsn     varbinary(10) NOT NULL,
    ToLsn       varbinary(10) NOT NULL,
    FirstCommit datetime2(3)  NULL,
    OnRequest   int           NOT NULL,
    LogEndedAt  datetime2(3)  NULL,
    CONSTRAINT ChangeStreaming_Judgements_Key PRIMARY KEY (TableId, RuleName, JudgementId)
);

-- Of the time before, only the progress is known.
INSERT INTO dbo.ChangeStreaming_Judgements (TableId, RuleName, FromLsn, ToLsn, OnRequest)
SELECT TableId, RuleName, StartLsn, ProgressLsn, 0 FROM dbo.ChangeStreaming_Progress WHERE StartLsn < ProgressLsn;

-- Each time that the daemon found a rule new, changed or, without a Version, gone.
CREATE TABLE dbo.ChangeStreaming_RuleEdits (
    RuleEditId int IDENTITY(1,1) NOT NULL PRIMARY KEY,
    RuleName   nvarchar(100) NOT NULL,
    [Version]  nvarchar(12)  NULL,
    EventType  nvarchar(100) NULL,
    Shadow     bit           NOT NULL,
    Definition nvarchar(max) NULL,
    EditedAt   datetime2(3)  NOT NULL
);

ALTER TABLE dbo.ChangeStreaming_Rules ADD Version nvarchar(12) NULL;

-- The names that this database had in the workspace before each restore, and where each table stood as it was restored.
-- NewLog says that the table's LSNs began anew.
CREATE TABLE dbo.ChangeStreaming_Sources (
    Source  nvarchar(32)  NOT NULL,
    TableId int           NOT NULL,
    LastLsn varbinary(10) NOT NULL,
    NewLog  int           NOT NULL,
    EndedAt datetime2(3)  NOT NULL,
    CONSTRAINT ChangeStreaming_Sources_Key PRIMARY KEY (Source, TableId)
);

-- For a decision that gives changes up, the stretch that holds them.
ALTER TABLE dbo.ChangeStreaming_Decisions ADD GapTableId int NULL;
ALTER TABLE dbo.ChangeStreaming_Decisions ADD GapFromLsn varbinary(10) NULL;
ALTER TABLE dbo.ChangeStreaming_Decisions ADD GapToLsn varbinary(10) NULL;
ALTER TABLE dbo.ChangeStreaming_Decisions ADD GapFrom datetime2(3) NULL;
ALTER TABLE dbo.ChangeStreaming_Decisions ADD GapUntil datetime2(3) NULL;

-- The id of an event's inbox row. The site's inbox statement writes it, with OUTPUT ... INTO.
CREATE TABLE dbo.ChangeStreaming_InboxRows (
    EventId bigint        NOT NULL,
    InboxId nvarchar(100) NOT NULL,
    CONSTRAINT ChangeStreaming_InboxRows_Key PRIMARY KEY (EventId, InboxId)
);

-- Thousands of events can have one ChangeId. With Subject, storing another is one seek whichever index the server picks.
CREATE INDEX ChangeStreaming_Events_Change ON dbo.ChangeStreaming_Events (ChangeId, Subject);

-- Events that were finished before this time may have been purged. Earlier versions kept them for 90 days.
ALTER TABLE dbo.ChangeStreaming_Install ADD PurgedBefore datetime2(3) NULL;

-- They did not note whether they had purged any. A passing row shows the next id, and with no id missing they had not.
INSERT INTO dbo.ChangeStreaming_Events
    (Subject, ChangeId, EventType, ShadowRule, RuleName, CommitLsn, GroupId, OldValue, NewValue, EventJson, State, StateSince, Attempts)
SELECT N'', N'next id', N'', N'', N'', 0x00, N'', N'', N'', N'', N'', GETUTCDATE(), 0 FROM dbo.ChangeStreaming_Install;
UPDATE dbo.ChangeStreaming_Install SET PurgedBefore = DATEADD(day, -90, GETUTCDATE())
WHERE (SELECT MAX(EventId) - COUNT(*) FROM dbo.ChangeStreaming_Events) > 0;
DELETE FROM dbo.ChangeStreaming_Events WHERE ChangeId = N'next id';
