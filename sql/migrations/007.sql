-- A release at a pace: its events are scheduled, and PacedAt is the time up to which they have had their turns.
ALTER TABLE dbo.ChangeStreaming_Decisions ADD PerHour int NULL;
ALTER TABLE dbo.ChangeStreaming_Decisions ADD PacedAt datetime2(3) NULL;
