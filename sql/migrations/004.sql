-- The matches of further rules for an event that still waits, in case the rules' event types part.
CREATE TABLE dbo.ChangeStreaming_SharedMatches (
    EventId   bigint        NOT NULL,
    RuleName  nvarchar(100) NOT NULL,
    OldValue  nvarchar(200) NOT NULL,
    NewValue  nvarchar(200) NOT NULL,
    EventJson nvarchar(max) NOT NULL,
    CONSTRAINT ChangeStreaming_SharedMatches_Key PRIMARY KEY (EventId, RuleName)
);
