UPDATE dbo.ChangeStreaming_Lease SET Holder = ?, ExpiresAt = ? WHERE Holder IS NULL OR Holder = ? OR ExpiresAt <= ?
UPDATE dbo.ChangeStreaming_Lease SET Holder = ? WHERE Holder = ?
UPDATE dbo.ChangeStreaming_Lease SET Holder = NULL, ExpiresAt = NULL WHERE Holder = ?
